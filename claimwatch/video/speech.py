"""Transcribe sound with Whisper, half a minute at a time."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from claimwatch.classifiers.engines import hub
from claimwatch.video.subtitles import Cue

RATE = 16_000

Samples = NDArray[np.float32]

_WINDOW = 30 * RATE  # all that Whisper hears at once
_BREATH = RATE // 5
_LATEST_BREATHS = 30  # a window ends at the quietest of these, so as not to cut a word
_VOICE = {"threshold": 0.35, "speech_pad_ms": 400}
_PAUSE = 3 * RATE  # Whisper hears across a shorter one
# Whisper's own tests for a window with no speech, and for one where it repeats itself.
_DOUBTS = {
    "no_speech_threshold": 0.6,
    "logprob_threshold": -1.0,
    "compression_ratio_threshold": 1.35,
    "temperature": (0.0, 0.4, 0.8),
}


def transcribe(
    sound: Iterable[Samples], model: str, on_second: Callable[[int], None]
) -> Iterator[Cue]:
    """In the language spoken. The same sound gives the same words."""
    processor = hub.load(WhisperProcessor, model)
    whisper = hub.model(WhisperForConditionalGeneration, model)
    task = {"task": "transcribe"} if whisper.generation_config.is_multilingual else {}
    for start, samples in _voices(sound, on_second):
        heard = processor(
            samples, sampling_rate=RATE, return_tensors="pt", return_attention_mask=True
        )
        torch.manual_seed(0)
        found = whisper.generate(
            **heard, **task, **_DOUBTS, return_timestamps=True, return_segments=True
        )
        for part in found["segments"][0]:
            text = processor.decode(part["tokens"], skip_special_tokens=True)
            begins, ends = float(part["start"]), min(float(part["end"]), len(samples) / RATE)
            if begins < ends:
                yield Cue(start + begins, start + ends, [text])


def _voices(
    sound: Iterable[Samples], on_second: Callable[[int], None]
) -> Iterator[tuple[float, Samples]]:
    """Each stretch of speech, with its time. Whisper invents words for music and for silence."""
    threads = torch.get_num_threads()
    import silero_vad

    torch.set_num_threads(threads)  # that import leaves torch with one
    detector = silero_vad.load_silero_vad(onnx=True)
    passed = 0
    for window in windows(sound):
        # Joined here, since the detector's own setting for a pause lets every blip through.
        stretches: list[list[int]] = []
        for span in silero_vad.get_speech_timestamps(torch.tensor(window), detector, **_VOICE):
            if stretches and span["start"] - stretches[-1][1] < _PAUSE:
                stretches[-1][1] = span["end"]
            else:
                stretches.append([span["start"], span["end"]])
        yield from (((passed + first) / RATE, window[first:last]) for first, last in stretches)
        passed += len(window)
        on_second(passed // RATE)


def windows(sound: Iterable[Samples]) -> Iterator[Samples]:
    """Every sample once, in order."""
    pieces: list[Samples] = []
    held = 0
    for piece in sound:
        pieces.append(piece)
        held += len(piece)
        while held > _WINDOW:
            samples = np.concatenate(pieces)
            first = _WINDOW - _LATEST_BREATHS * _BREATH
            loudness = np.abs(samples[first:_WINDOW]).reshape(-1, _BREATH).sum(axis=1)
            cut = first + int(loudness.argmin()) * _BREATH + _BREATH // 2
            yield samples[:cut]
            pieces, held = [samples[cut:]], held - cut
    if held:
        yield np.concatenate(pieces)
