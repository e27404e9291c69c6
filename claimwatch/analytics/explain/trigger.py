"""What probably set a spike off, among the four kinds of the Augmented CARDS paper."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from claimwatch.analytics.accounts.selection import NAME
from claimwatch.analytics.explain.periods import BOTH, Periods
from claimwatch.analytics.explain.repeats import MENTIONED
from claimwatch.store.connection import Store

Kind = Literal[
    "natural event", "political event", "contrarian influencer", "convinced influencer", "unclear"
]

# Kinds of event and institutions, and no names of storms or people, which would date.
_TOPICS: dict[Kind, str] = {
    "natural event": "hurricane hurricanes typhoon cyclone tornado tornadoes storm storms landfall "
    "flood floods flooding flooded monsoon rainfall drought wildfire wildfires bushfire bushfires "
    "fires smoke heatwave heatwaves heat_wave heat_dome extreme_heat record_heat blizzard snow "
    "snowstorm snowfall cold_snap polar_vortex freezing landslide mudslide earthquake tsunami "
    "volcano eruption evacuation evacuations evacuate",
    "political event": "senate senator senators congress parliament president prime_minister "
    "chancellor minister ministers governor white_house supreme_court scotus court ruling lawsuit "
    "bill legislation executive_order declare declares declaration vote votes voted election "
    "elections referendum debate summit treaty negotiations united_nations epa regulation "
    "regulations veto protest protesters davos g7 g20 cop",
}
_LEAST_RISE = 0.05  # of voices
_LEAST_VOICES = 10
_LEAST_Z = 3.0
_CLEAR_LEAD = 1.5
_AS_MANY = 0.8

_VOICES = """
    uniqExactIf(voice, now) AS all_now, uniqExactIf(voice, NOT now) AS all_before,
    uniqExactIf(voice, now AND against) AS contrarian_now,
    uniqExactIf(voice, NOT now AND against) AS contrarian_before
"""
# "cop" stands for the numbered climate summits, and not for a police officer.
_ON_TOPIC = f"""
SELECT term, {_VOICES} FROM (
    SELECT voice, now, against, arrayFilter(
        term -> (term IN %(terms)s AND term != 'cop')
            OR (has(%(terms)s, 'cop') AND match(term, '^cop ?[0-9]{{2}}$')),
        terms
    ) AS found
    FROM ({BOTH}) WHERE notEmpty(found)
)
ARRAY JOIN arrayPushFront(found, '') AS term GROUP BY term
"""
# The accounts that posts mention, answer or repost. A Bluesky address holds its author.
_ADDRESSED = f"""
SELECT target, {_VOICES} FROM (
    SELECT voice, now, against, lower({NAME}) AS own, {MENTIONED} AS mentioned, platform,
        if(repost_of != '', repost_of, reply_to) AS parent
    FROM ({BOTH})
) AS answers
LEFT ANY JOIN (
    SELECT platform, id AS parent, lower({NAME}) AS parent_author FROM current_posts
    WHERE dataset = %(dataset)s
        AND id IN (SELECT arrayJoin([repost_of, reply_to]) FROM ({BOTH}))
) AS parents USING (platform, parent)
ARRAY JOIN arrayConcat(
    mentioned, [if(parent_author != '', parent_author, extract(parent, '^at://([^/]+)'))]
) AS target
WHERE target NOT IN ('', own)
GROUP BY target HAVING all_now >= {_LEAST_VOICES} ORDER BY all_now DESC, target LIMIT 200
"""
_OWN_POSTS = f"""
SELECT
    uniqExactIf(text, contrarian IS NOT NULL) AS scored,
    uniqExactIf(text, ifNull(contrarian, false)) AS against,
    uniqExactIf(text, NOT ifNull(contrarian, true) AND ifNull(stance, '') != 'oppose') AS others
FROM ({BOTH})
WHERE if(is_repost, startsWith(lower(text), %(reposted)s), lower({NAME}) = %(name)s)
"""


@dataclass(frozen=True)
class Trigger:
    kind: Kind
    evidence: list[str]


@dataclass(frozen=True)
class _Rise:
    subject: str
    among: str
    now: float
    before: float

    @property
    def size(self) -> float:
        return self.now - self.before

    def __str__(self) -> str:
        who = "accounts" if self.among == "all" else "accounts with contrarian posts"
        return f"{self.now:.0%} of {who}, against {self.before:.0%} before"


def suggest(store: Store, periods: Periods) -> Trigger:
    if not periods.before.posts:
        return Trigger("unclear", ["There are no other days to compare with."])
    (totals,) = store.rows(f"SELECT {_VOICES} FROM ({BOTH})", **periods.values)
    topics: list[tuple[float, Kind, str]] = []
    for kind, words in _TOPICS.items():
        terms = [word.replace("_", " ") for word in words.split()]
        rows = {row["term"]: row for row in store.rows(_ON_TOPIC, **periods.values, terms=terms)}
        if "" in rows and (rise := _rise("", rows.pop(""), totals)):
            named = ", ".join(each.subject for each in _ranked(rows, totals)[:3])
            evidence = f"Words for a {kind}{named and f' ({named})'} were used by {rise}."
            topics.append((rise.size, kind, evidence))
    topics.sort(reverse=True)
    clues = [evidence for *_, evidence in topics]
    lead, runner_up, *_ = [size for size, *_ in topics] + [0, 0]

    rows = {row["target"]: row for row in store.rows(_ADDRESSED, **periods.values)}
    if addressed := _ranked(rows, totals):
        top = addressed[0]
        clue = f"{top.subject} was mentioned, answered or reposted by {top}."
        # If one account draws about as many people as a topic does, it brought the topic up.
        kind, own_posts = _side(store, periods, top.subject)
        if top.size >= lead * (1 if kind == "unclear" else _AS_MANY):
            return Trigger(kind, [clue, own_posts, *clues])
        clues.append(clue)
    if lead > runner_up * _CLEAR_LEAD:
        return Trigger(topics[0][1], clues)
    return Trigger("unclear", clues or ["No kind of event and no one account stands out."])


def _ranked(rows: dict[str, dict[str, Any]], totals: dict[str, Any]) -> list[_Rise]:
    rises = (_rise(subject, row, totals) for subject, row in rows.items())
    return sorted(filter(None, rises), key=lambda rise: (-rise.size, rise.subject))


def _rise(subject: str, row: dict[str, Any], totals: dict[str, Any]) -> _Rise | None:
    """The larger of its rises among all accounts and among contrarian ones, if either is real."""
    rises = []
    for among in ("all", "contrarian"):
        hits, earlier_hits = row[f"{among}_now"], row[f"{among}_before"]
        n, earlier_n = totals[f"{among}_now"], totals[f"{among}_before"]
        if hits >= _LEAST_VOICES and earlier_n:
            rise = _Rise(subject, among, hits / n, earlier_hits / earlier_n)
            pooled = (hits + earlier_hits) / (n + earlier_n)
            error = math.sqrt(pooled * (1 - pooled) * (1 / n + 1 / earlier_n))
            if rise.size >= max(_LEAST_RISE, _LEAST_Z * error):
                rises.append(rise)
    return max(rises, key=lambda rise: rise.size, default=None)


def _side(store: Store, periods: Periods, name: str) -> tuple[Kind, str]:
    (own,) = store.rows(_OWN_POSTS, **periods.values, name=name, reposted=f"rt @{name}:")
    if not own["scored"]:
        return "unclear", "It may be an influencer, but no scored post of its own shows its side."
    evidence = f"The model calls {own['against']} of its {own['scored']} scored texts contrarian."
    if own["against"] * 2 >= own["scored"]:
        return "contrarian influencer", evidence
    is_convinced = own["others"] >= 0.8 * own["scored"]
    return "convinced influencer" if is_convinced else "unclear", evidence
