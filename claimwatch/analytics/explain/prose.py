"""An explanation in words, for a terminal or a message."""

from collections.abc import Callable, Iterator

from claimwatch.analytics.explain.explanation import ClaimShift, Explanation
from claimwatch.analytics.explain.repeats import TOP_ACCOUNTS, Repeat
from claimwatch.analytics.totals import mixed_models
from claimwatch.rounding import percent

_LONGEST_QUOTE = 200
_LEAST_POINTS = 1


def lines(found: Explanation, quote: Callable[[str], str], top: int) -> Iterator[str]:
    """All that came from a post goes through `quote`, which makes it harmless where it is shown."""
    if not found.posts:
        yield "There are no posts in this stretch."
        return
    baseline = found.baseline_days
    yield f"{found.posts:,} posts" + (
        f", against {found.expected_posts:,} at the rate of {len(baseline)} days between "
        f"{baseline[0]} and {baseline[-1]}."
        if baseline
        else ", and no other days to compare them with."
    )
    if warning := mixed_models(found.models):
        yield quote(warning)
    if found.contrarian_share is not None and found.baseline_contrarian_share is not None:
        yield (
            f"Contrarian share: {percent(found.contrarian_share)}, "
            f"against {percent(found.baseline_contrarian_share)} on those days."
        )
    if found.trigger:
        yield f"Suggested trigger: {found.trigger.kind}."
        yield from (f"  {quote(evidence)}" for evidence in found.trigger.evidence)
    for among, spikes in (("all", found.words), ("contrarian", found.contrarian_words)):
        if spikes:
            terms = ", ".join(f"{quote(spike.term)} ({spike.posts:,})" for spike in spikes)
            yield f"Words that rose in {among} posts: {terms}."
    shifts = sorted(found.claims, key=lambda shift: -abs(shift.points))
    if moved := [shift for shift in shifts if abs(shift.points) >= _LEAST_POINTS][: max(top, 3)]:
        yield "Claims that shifted, as shares of contrarian posts:"
        yield from map(_claim, moved)
    for posts, extra in (("posts", found.excess), ("contrarian posts", found.contrarian_excess)):
        if extra:
            few = extra.from_top_accounts
            accounts = f"{percent(few, 0)} from the top {TOP_ACCOUNTS} accounts, " if few else ""
            yield (
                f"{extra.posts:,} {posts} more than usual: "
                f"{accounts}{percent(extra.from_one_text, 0)} copies of one text."
            )
    for title, repeats in (
        ("Most repeated posts", found.texts),
        ("Most shared links", found.links),
        ("Most mentioned accounts", found.mentions),
    ):
        if repeats:
            yield f"{title}:"
            yield from (_repeat(repeat, quote) for repeat in repeats[:top])
    if found.authors:
        names = (f"{quote(_cut(a.value))} ({a.posts:,})" for a in found.authors[:top])
        yield f"Most active accounts: {', '.join(names)}."


def _claim(shift: ClaimShift) -> str:
    change = "new" if shift.per_cent is None else f"{shift.per_cent:+,.0f}%"
    return (
        f"  {shift.claim} {shift.name}: "
        f"{percent(shift.baseline_share)} to {percent(shift.share)} "
        f"({shift.points:+.1f} points, {change})"
    )


def _repeat(repeat: Repeat, quote: Callable[[str], str]) -> str:
    accounts = "1 account" if repeat.accounts == 1 else f"{repeat.accounts:,} accounts"
    return f'  {repeat.posts:,} posts by {accounts}: "{quote(_cut(repeat.value))}"'


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."
