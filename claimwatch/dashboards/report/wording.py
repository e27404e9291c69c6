"""How the bulletin writes numbers, days and filters."""

import re
from datetime import date

from claimwatch.analytics.selection import Selection
from claimwatch.analytics.words import Spike
from claimwatch.classifiers.catalogue import Score
from claimwatch.classifiers.taxonomy import CLAIMS, FAMILIES
from claimwatch.rounding import percent, rounded

_FLAGS = {
    "reposts": ("reposts only", "no reposts"),
    "scored": ("scored posts only", "unscored posts only"),
    "contrarian": ("contrarian posts only", "no contrarian posts"),
    "hate": ("hateful posts only", "no hateful posts"),
    "outliers": ("unusually active accounts only", "no unusually active accounts"),
}
PLATFORMS = {"x": "X", "bluesky": "Bluesky", "mastodon": "Mastodon"}
# By task and set. Only the model-labelled one was sampled as a monitor meets posts.
TESTS = {
    ("detection", "model_labelled_2022"): "Contrarian, in tweets of 2021 and 2022",
    ("detection", "expert_tweets"): "Contrarian, in excerpts of contrarian tweets",
    ("detection", "waterloo"): "Contrarian, in tweets of 2015 to 2018",
    ("detection", "cards"): "Contrarian, in paragraphs from contrarian sites",
    ("detection", "gwsd"): "Contrarian, in sentences from the news",
    ("hate", "model_labelled_2022"): "Hateful, in tweets of 2021 and 2022",
    ("hate", "olid"): "Hateful, in tweets on any topic",
    ("taxonomy", "model_labelled_2022"): "Which claim, in tweets of 2021 and 2022",
    ("taxonomy", "cards"): "Which claim, in paragraphs from contrarian sites",
}
MEASURES = ("precision", "recall", "share_error", "macro_f1")
UNSCORED = {"language": "not in English", "off_topic": "off topic", "empty": "without words"}


def signed(points: float) -> str:
    points = rounded(points, 1)
    return f"{points:+.1f}".replace("-", "\u2212") if points else "0.0"


def rise(spike: Spike) -> str:
    """How many times commoner the term is than in the baseline."""
    if not spike.baseline_share:
        return "new"
    times = spike.share / spike.baseline_share
    return f"{rounded(times, 1):.1f}" if times < 10 else f"{rounded(times):,.0f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def day(one: date) -> str:
    return f"{one.day} {one:%B %Y}"


def days(first: date, last: date) -> str:
    if first == last:
        return day(first)
    if first.year != last.year:
        return f"{day(first)} to {day(last)}"
    month = "" if first.month == last.month else f" {first:%B}"
    return f"{first.day}{month} to {day(last)}"


def listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def peaks(summary: str) -> str:
    """An episode's summary, for readers who do not know the claims' codes."""
    plain = re.sub(r"[Cc]laim \d_\d \((.*?)\)", "\u201c\\1\u201d", summary)
    plain = re.sub(r", expected ([<>]?[\d,.]*\d%?)", r" (expected \1)", plain)
    return plain[:1].lower() + plain[1:]


def topics(spikes: list[Spike]) -> list[str]:
    """The first few terms, less those that mostly occur in another: "ian" in "hurricane ian"."""
    return [
        spike.term
        for spike in spikes
        if not any(
            other is not spike
            and spike.term in other.term.split()
            and 2 * other.posts > spike.posts
            for other in spikes
        )
    ][:5]


def error_rate(score: Score) -> tuple[str, str]:
    """A score and its interval. Precision and recall become the errors that they leave."""
    is_success = score.measure in ("precision", "recall")

    def written(value: float) -> str:
        if is_success:
            return percent(1 - value, 0)
        return signed(100 * value) if "share_error" in score.measure else f"{value:.2f}"

    ends = sorted((end for end in (score.low, score.high) if end is not None), reverse=is_success)
    return written(score.value), " to ".join(map(written, ends))


def filters(selection: Selection, names: bool) -> list[str]:
    return [_filter(name, getattr(selection, name), names) for name in selection.filters]


def _filter(name: str, value: object, names: bool) -> str:
    if name in _FLAGS:
        return _FLAGS[name][not value]
    if name == "account" and not names:
        return "one account"
    if name == "mention":
        return f"mentioning @{value}" if names else "mentioning one account"
    if name == "claim":
        claim = (FAMILIES | CLAIMS).get(str(value))
        return f"the claim \u201c{claim}\u201d" if claim else "no contrarian posts"
    if isinstance(value, tuple | list):
        value = ", ".join(value)
    label = {"search": "containing", "words": "with the words"}.get(name, name.replace("_", " "))
    return f"{label} \u201c{value}\u201d"
