"""SRT and WebVTT files, and the words in any cues, each once and with its time."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from claimwatch.errors import UserError
from claimwatch.ingest.files.text import Text

MAX_BYTES = 32 * 2**20
_MAX_LINE = 10_000
_MAX_CUE_LINES = 100

_CLOCK = r"(?:(\d{1,3}):)?(\d{1,2}):(\d{1,2})(?:[.,](\d{1,9}))?"
_TIMING = re.compile(rf"\s*{_CLOCK}\s*--?>\s*{_CLOCK}(?:\s|$)")
_LIKE_A_TIMING = re.compile(r"\s*-?\d+:\d.*--?>")
_NOT_A_CUE = re.compile(r"WEBVTT|NOTE(?:\s|$)|(?:STYLE|REGION)\s*$")
_WORD_TIME = re.compile(r"<(\d[\d:]{3,8}\.\d{3})>")
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|\{\\[^{}]*\}")
_ENGLISH = re.compile(r"(?:en|eng|english)(?![a-z])", re.IGNORECASE)

_MOMENT = 0.1  # seconds. YouTube joins its rolling cues with others that last a hundredth
_STILL_ROLLING = 2.0  # seconds of blank screen, after which a line that returns is said anew
_LONGEST_WORD = 1.0  # a rolling cue stays on the screen long after its last word


class Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


class Word(NamedTuple):
    start: float
    end: float
    text: str


def is_english(language_tag: str) -> bool:
    return bool(_ENGLISH.match(language_tag))


def beside(video: Path) -> Path | None:
    """CLIP.srt or CLIP.vtt, or else an English one as yt-dlp names it, such as CLIP.en-GB.vtt."""
    tags = {
        path: path.stem[len(video.stem) + 1 :]
        for path in video.parent.iterdir()
        if path.suffix.lower() in (".srt", ".vtt") and path.name.startswith(f"{video.stem}.")
    }
    usable = [path for path, tag in tags.items() if not tag or is_english(tag)]
    return min(usable, key=lambda path: (len(tags[path]), path), default=None)


def read(path: Path, encoding: str | None = None) -> list[Cue]:
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is over {MAX_BYTES >> 20} MiB, which is too much for subtitles.")
    with path.open("rb") as stream:
        try:
            cues = list(_cues(Text(stream, encoding).lines(_MAX_LINE)))
        except ValueError as error:
            raise UserError(f"{path}, {error}.") from None
    if not cues:
        raise UserError(
            f"{path} has no SRT or WebVTT cue, with times such as 00:00:01,000 --> 00:00:04,000. "
            "--transcribe uses the sound instead."
        )
    return cues


def _cues(lines: Iterable[str]) -> Iterator[Cue]:
    """Only a timing starts a cue: YouTube puts blank lines inside cues, and people omit them."""
    cue: Cue | None = None
    in_comment, previous = False, ""
    for number, line in enumerate(lines, 1):
        if len(line) > _MAX_LINE:
            raise ValueError(f"line {number}: it is longer than {_MAX_LINE:,} characters")
        line = line.strip("\ufeff\0\x1a").strip()
        if timing := _TIMING.match(line):
            start, end = _seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:])
            if end < start:
                raise ValueError(f"line {number}: the cue ends before it starts")
            if cue:
                yield cue._replace(lines=_without_next_name(cue.lines))
            cue, in_comment = Cue(start, end, []), False
        elif _LIKE_A_TIMING.match(line):
            raise ValueError(f"line {number}: cannot read the times in {line[:60]!r}")
        elif not previous and _NOT_A_CUE.match(line):
            in_comment = True
        elif cue and not in_comment and (line or previous):
            cue.lines.append(line)
            if len(cue.lines) > _MAX_CUE_LINES:
                raise ValueError(f"line {number}: the cue has over {_MAX_CUE_LINES} lines")
        previous = line
    if cue:
        yield cue


def _without_next_name(lines: list[str]) -> list[str]:
    """A cue's number or name stands above its timing, and so was read with the cue before."""
    is_name = lines and (lines[-1].isdigit() or lines[-2:-1] == [""])
    return lines[:-1] if is_name else lines


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return int(hours or 0) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction or 0}")


def words(cues: Iterable[Cue]) -> list[Word]:
    """In time order, without markup and without the lines that rolling captions show again."""
    spoken = list(_new_lines(sorted(cues, key=lambda cue: cue.start)))
    found: list[Word] = []
    for index, cue in enumerate(spoken, 1):
        # Automatic captions overlap: a line stays up while the next is spoken.
        if index < len(spoken) and cue.start < spoken[index].start < cue.end:
            cue = cue._replace(end=spoken[index].start)
        found.extend(_timed(cue))
    return found


def _new_lines(cues: Iterable[Cue]) -> Iterator[Cue]:
    shown = Cue(0, 0, [])
    for cue in cues:
        lines = [line for line in cue.lines if _plain(line)]
        now = cue._replace(lines=[_plain(line) for line in lines])
        new = _added(shown.lines, now.lines, lines)
        is_brief = min(cue.end - cue.start, shown.end - shown.start) < _MOMENT
        said_again = now.lines == shown.lines and cue.start > shown.start and not is_brief
        rolled = 0 < len(new) < len(lines)
        if said_again or cue.start > shown.end + (_STILL_ROLLING if rolled else _MOMENT):
            new = lines
        if new:
            yield cue._replace(lines=new)
        shown = now


def _added(before: list[str], plain: list[str], lines: list[str]) -> list[str]:
    """What `lines` add to the end of those before. Live captions grow a line word by word."""
    for kept in range(min(len(before), len(plain)), 0, -1):
        if plain[:kept] == before[-kept:]:
            return lines[kept:]
        *above, last = plain[:kept]
        grew = above == before[-kept:-1] and last.startswith(f"{before[-1]} ")
        if grew and not _WORD_TIME.search(lines[kept - 1]):
            return [html.escape(last.removeprefix(before[-1])), *lines[kept:]]
    return lines


def _plain(line: str) -> str:
    bare = _MARKUP.sub("", _WORD_TIME.sub("", line))
    return " ".join(html.unescape(re.sub(r"&#\d{8,};?|\\[Nh]", " ", bare)).split())


def _timed(cue: Cue) -> Iterator[Word]:
    """Words are spread evenly between whatever times the cue gives."""
    pieces = _WORD_TIME.split(" ".join(cue.lines))
    marks = [cue.start]
    for stamp in pieces[1::2]:
        clock = re.fullmatch(_CLOCK, stamp)
        marks.append(min(max(_seconds(*clock.groups()) if clock else 0, marks[-1]), cue.end))
    for piece, (start, end) in zip(pieces[::2], pairwise([*marks, cue.end]), strict=True):
        texts = _plain(piece).split()
        if len(pieces) > 1:
            end = min(end, start + _LONGEST_WORD * len(texts))
        for place, text in enumerate(texts):
            each = (end - start) / len(texts)
            yield Word(start + place * each, start + (place + 1) * each, text)
