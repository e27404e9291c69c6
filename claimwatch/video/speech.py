"""Transcribe sound with Whisper, half a minute at a time."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from claimwatch.video import hub
from claimwatch.video.subtitles import Cue

RATE = 16_000

Samples = NDArray[np.float32]

_WINDOW = 30 * RATE  # all that Whisper hears at once
_BREATH = RATE // 5
_LATEST_BREATHS = 30  # a window ends at the quietest of these, so as not to cut a word
# Whisper invents words for silence, and dates the first real ones from where the silence began.
_SILENCE = 1e-3  # of full scale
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
    whisper = hub.load(WhisperForConditionalGeneration, model, dtype=torch.float32)
    task = {"task": "transcribe"} if whisper.generation_config.is_multilingual else {}
    passed = 0
    for window in windows(sound):
        if len(loud := np.flatnonzero(np.abs(window) > _SILENCE)):
            first = max(int(loud[0]) - _BREATH, 0)
            samples = window[first : loud[-1] + _BREATH]
            start, seconds = (passed + first) / RATE, len(samples) / RATE
            heard = processor(
                samples, sampling_rate=RATE, return_tensors="pt", return_attention_mask=True
            )
            torch.manual_seed(0)
            found = whisper.generate(
                **heard, **task, **_DOUBTS, return_timestamps=True, return_segments=True
            )
            for part in found["segments"][0]:
                text = processor.decode(part["tokens"], skip_special_tokens=True)
                begins, ends = float(part["start"]), min(float(part["end"]), seconds)
                if begins < ends:
                    yield Cue(start + begins, start + ends, [text])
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
