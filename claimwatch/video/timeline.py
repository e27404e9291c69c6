"""A video's segments as one HTML file, with no script and nothing to fetch."""

from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

from claimwatch.classifiers.taxonomy import CLAIMS
from claimwatch.rounding import percent
from claimwatch.store.segments import OPPOSE_MEANS, Segment, Video
from claimwatch.video.sentences import SEGMENT_SECONDS, clock

_STYLE = Path(__file__).with_name("timeline.css")
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STANCES = {"support": "support", "neutral": "neutral", "oppose": "oppose (negative framing)"}
_SOURCES = {
    "subtitles": "words from a subtitle file",
    "embedded": "words from its subtitle track",
    "whisper": "words transcribed by Whisper",
    "none": "no words",
}


def html(video: Video, segments: Sequence[Segment]) -> Iterator[str]:
    counts = Counter(segment.stance for segment in segments)
    name = escape(video.name)
    yield f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{name} · claimwatch</title>
<style>{_STYLE.read_text("utf-8")}</style>
<header>
<h1>{name}</h1>
<p>{clock(video.seconds)} · a segment every {SEGMENT_SECONDS} seconds ·
{_SOURCES[video.transcript]}</p>
<p>Every label is a model's estimate. {escape(OPPOSE_MEANS)}</p>
"""
    yield from (f'<p class="note">{escape(note)}</p>\n' for note in video.notes)
    yield '</header>\n<nav aria-label="Timeline"><div class="strip">'
    for number, segment in enumerate(segments):
        labels = _labels(segment)
        kinds = " ".join(kind for kind, _ in labels)
        title = escape(" · ".join([clock(segment.start), *(words for _, words in labels)]))
        yield f'<a href="#s{number}" class="{kinds}" title="{title}" tabindex="-1"></a>'
    yield f'</div><p class="axis"><span>0:00</span><span>{clock(video.seconds)}</span></p><p>'
    yield "Segments: "
    yield from (_chip(stance, f"{counts[stance]} {words}") for stance, words in _STANCES.items())
    yield _chip("claim", f"{sum(bool(s.contrarian) for s in segments)} with a contrarian claim")
    yield _chip("hate", f"{sum(bool(s.hate) for s in segments)} with hate")
    yield "</p></nav>\n<main>\n"
    for number, segment in enumerate(segments):
        frame = f'<img src="{segment.thumbnail}" alt="The frame">' if segment.thumbnail else ""
        words = escape(segment.text) or "<i>Nothing is said.</i>"
        chips = "".join(_chip(*label) for label in _labels(segment))
        yield (
            f'<article id="s{number}"><time>{clock(segment.start)}</time>{frame}'
            f'<div><p dir="auto">{words}</p><p>{chips}</p></div></article>\n'
        )
    models = escape(f"Stance by {video.stance_model}. Claims and hate by {video.model}.")
    yield f"</main>\n<footer>{models}</footer>\n</html>\n"


def _labels(segment: Segment) -> list[tuple[str, str]]:
    """Each label's class and words."""
    labels = []
    if segment.stance:
        chance = getattr(segment, f"p_{segment.stance}")
        labels.append((segment.stance, f"{_STANCES[segment.stance]} {percent(chance, 0)}"))
    if segment.contrarian and segment.claim:
        labels.append(("claim", f"claim {segment.claim}: {CLAIMS[segment.claim]}"))
    if segment.hate:
        labels.append(("hate", f"hate: {segment.hate_target}"))
    if segment.not_scored == "language":
        labels.append(("unread", "not English, so not scored"))
    return labels


def _chip(kind: str, words: str) -> str:
    return f'<span class="chip {kind}">{escape(words)}</span> '
