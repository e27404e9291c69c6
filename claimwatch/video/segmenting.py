"""From a video file to its labelled segments."""

import base64
import hashlib
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from claimwatch.classifiers.classifier import Classifier
from claimwatch.errors import UserError
from claimwatch.progress import Progress
from claimwatch.store.segments import Segment, Video
from claimwatch.video import speech, subtitles
from claimwatch.video.media import Clip
from claimwatch.video.sentences import SEGMENT_SECONDS, clock, segment_texts, speech_only
from claimwatch.video.stance import StanceModel
from claimwatch.video.subtitles import Cue, Word

_THUMBNAIL = (160, 120)
_CLAIM_FIELDS = ("p_contrarian", "contrarian", "claim", "hate", "hate_target", "not_scored")


@dataclass(frozen=True, kw_only=True)
class Transcript:
    """Where to look for the words."""

    file: Path | None = None
    encoding: str | None = None
    from_sound: bool = False  # even if there are subtitles
    whisper: str


def label(
    path: Path,
    transcript: Transcript,
    stance: StanceModel,
    classifier: Classifier,
    progress: Progress,
    thumbnails: bool,
) -> tuple[Video, list[Segment]]:
    clip = Clip(path)
    source, cues = _cues(clip, transcript, progress)
    words = subtitles.words(cues)
    texts = segment_texts(words, clip.seconds)
    pictures: list[str | None] = []

    def frames() -> Iterator[Image.Image | None]:
        for frame in clip.frames(SEGMENT_SECONDS):
            pictures.append(_thumbnail(frame) if frame and thumbnails else None)
            yield frame

    with progress("Labelling segments") as on_progress:
        stances = stance.label([""] * len(texts), texts, frames(), on_progress)
    claims = classifier.classify([speech_only(text) for text in texts])
    segments = [
        Segment(
            start=float(index * SEGMENT_SECONDS),
            end=round(clip.seconds, 3)
            if index + 1 == len(texts)
            else (index + 1.0) * SEGMENT_SECONDS,
            text=text,
            **stances[index],
            **{name: getattr(claims[index], name) for name in _CLAIM_FIELDS},
            thumbnail=pictures[index],
        )
        for index, text in enumerate(texts)
    ]
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    video = Video(
        id=digest[:16],
        name=path.name.encode(errors="replace").decode(),
        seconds=round(clip.seconds, 3),
        transcript=source if words else "none",
        model=classifier.version,
        stance_model=stance.version,
        notes=list(_notes(clip, words, segments)),
    )
    return video, segments


def _cues(clip: Clip, wanted: Transcript, progress: Progress) -> tuple[str, list[Cue]]:
    if not wanted.from_sound:
        if file := wanted.file or subtitles.beside(clip.path):
            return "subtitles", subtitles.read(file, wanted.encoding)
        if any(cue.lines for cue in clip.cues):
            return "embedded", clip.cues
    if not clip.has_sound:
        if wanted.from_sound:
            raise UserError(f"{clip.path} has no sound to transcribe.")
        return "none", []
    with progress("Transcribing") as on_progress:
        heard = speech.transcribe(
            clip.sound(speech.RATE),
            wanted.whisper,
            lambda second: on_progress(second, int(clip.seconds) + 1),
        )
        return "whisper", list(heard)


def _notes(clip: Clip, words: list[Word], segments: list[Segment]) -> Iterator[str]:
    if clip.is_cut_short:
        ends, stated = clock(clip.seconds), clock(clip.stated_seconds)
        yield f"The file is cut short: it ends at {ends} of {stated}."
    elif clip.is_damaged:
        yield "Part of the file is damaged, so some frames or sound may be missing."
    if late := sum(word.start > clip.seconds + SEGMENT_SECONDS for word in words):
        yield (
            f"The subtitles go on to {clock(words[-1].end)}, after the video ends. "
            f"About {late:,} of their {len(words):,} words are left out."
        )
    if not clip.has_picture:
        yield "There is no picture, so each stance rests on the words alone."
    if not words:
        yield (
            f"There {'is no speech' if clip.has_sound else 'is no sound'} and there are no "
            "subtitles, so no claim was looked for. A stance from a frame alone is a weak guess."
        )
    if foreign := sum(segment.not_scored == "language" for segment in segments):
        yield f"Segments that are not in English have no labels: {foreign} of {len(segments)}."


def _thumbnail(frame: Image.Image) -> str:
    small = frame.copy()
    small.thumbnail(_THUMBNAIL)
    small.save(file := io.BytesIO(), "JPEG", quality=70)
    return "data:image/jpeg;base64," + base64.b64encode(file.getvalue()).decode()
