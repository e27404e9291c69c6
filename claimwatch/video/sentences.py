"""Join words into sentences, and pair each segment with whole ones, as MultiClimate does."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from claimwatch.video.subtitles import Word

SEGMENT_SECONDS = 5
MAX_WORDS = 40  # automatic captions may have no punctuation at all

_PAUSE = 2.0  # seconds
_LAST_WORD = re.compile(r"""[.?!]["'\u201d\u2019)]*$""")
_NOT_AN_END = re.compile(
    r"(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|vs|[A-HJ-Z]|(?:[a-zA-Z]\.)+[a-zA-Z]|.*\.\.)\."
)
_SOUND = re.compile(r"\[[^\[\]]*\]|\((?:\w+ )?(?:music|applause|laugh\w*)\)|[♪♫]", re.IGNORECASE)
_NEW_SPEAKER = ">>"


class Sentence(NamedTuple):
    start: float
    end: float
    text: str


def sentences(words: Sequence[Word]) -> Iterator[Sentence]:
    run: list[Word] = []
    for word in words:
        if run and _parted(run[-1], word):
            yield from _short(run)
            run = []
        if word.text != _NEW_SPEAKER:
            run.append(word)
    if run:
        yield from _short(run)


def _parted(before: Word, after: Word) -> bool:
    return bool(
        after.start - before.end > _PAUSE
        or after.text == _NEW_SPEAKER
        or (_LAST_WORD.search(before.text) and not _NOT_AN_END.fullmatch(before.text))
        or _is_sound(before) != _is_sound(after)
    )


def _is_sound(word: Word) -> bool:
    return len(word.text) > 4 and bool(_SOUND.fullmatch(word.text))  # "[__]" is a bleeped word


def _short(run: list[Word]) -> Iterator[Sentence]:
    """A run that is too long is cut near its middle, at a comma or else the longest pause."""
    if len(run) <= MAX_WORDS:
        start, end = min(word.start for word in run), max(word.end for word in run)
        yield Sentence(start, end, " ".join(word.text for word in run))
        return
    cut = max(
        range(len(run) // 4, 3 * len(run) // 4),
        key=lambda at: (run[at - 1].text[-1] in ",;:", run[at].start - run[at - 1].start),
    )
    yield from _short(run[:cut])
    yield from _short(run[cut:])


def segment_count(seconds: float) -> int:
    """Sound often outlasts the picture by a moment, which makes no segment of its own."""
    return max(1, math.ceil((seconds - 0.5) / SEGMENT_SECONDS))


def segment_texts(words: Sequence[Word], seconds: float) -> list[str]:
    """What is said in each segment. Every sentence that starts in time is in at least one.

    A sentence goes to the segment that holds its middle, and to any that it half fills. A segment
    that gets none takes the sentence that fills most of it, if that is a second or more.
    """
    count = segment_count(seconds)
    said: list[list[str]] = [[] for _ in range(count)]
    nearest = [(1.0, "")] * count
    for start, end, text in sentences(words):
        if start >= seconds:
            continue
        first, middle, last = (
            min(max(int(at // SEGMENT_SECONDS), 0), count - 1)
            for at in (start, (start + end) / 2, end)
        )
        for index in range(first, last + 1):
            overlap = min(end, (index + 1) * SEGMENT_SECONDS) - max(start, index * SEGMENT_SECONDS)
            nearest[index] = max(nearest[index], (overlap, text))
            if index == middle or overlap >= SEGMENT_SECONDS / 2:
                said[index].append(text)
    return [" ".join(texts) or other for texts, (_, other) in zip(said, nearest, strict=True)]


def speech_only(text: str) -> str:
    """Without the captions of sounds, such as [Music]."""
    return _SOUND.sub(" ", text)


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"
