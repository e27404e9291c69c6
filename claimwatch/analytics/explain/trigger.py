"""What probably set a spike off, among the four kinds of the Augmented CARDS paper."""

import math
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Literal

from claimwatch.analytics.explain.periods import BOTH, NOW, Periods
from claimwatch.analytics.sql import NAME
from claimwatch.rounding import percent
from claimwatch.store.connection import Store
from claimwatch.store.rollups import TERM_ID
from claimwatch.times import storable_range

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
_LONGEST_SPIKE = 31  # days
_LEAST_RISE = 0.05  # of voices
_LEAST_VOICES = 10
_LEAST_Z = 3.0
_CLEAR_LEAD = 1.5
_AS_MANY = 0.8

# "cop" stands for the numbered climate summits, and not for a police officer.
_SUMMITS = [f"cop{space}{number:02}" for space in ("", " ") for number in range(100)]
_KIND_OF: dict[str, Kind] = {
    term.replace("_", " "): kind
    for kind, words in _TOPICS.items()
    for word in words.split()
    for term in (_SUMMITS if word == "cop" else [word])
}

# A voice is one account on one day, so that no account can outvote the rest by posting more.
_VOICES = """
SELECT
    subject, sumIf(voices, now) AS all_now, sumIf(voices, NOT now) AS all_before,
    sumIf(dissent, now) AS contrarian_now, sumIf(dissent, NOT now) AS contrarian_before
FROM (
    SELECT subject, now, uniqExact(account) AS voices, uniqExactIf(account, against) AS dissent
    FROM ({}) GROUP BY subject, day, now
)
GROUP BY subject
"""
_EVERYONE = _VOICES.format(f"SELECT '' AS subject, * FROM ({BOTH})")
# The rollup has whole days, and a stretch of hours has few posts.
_IDS = f"arrayMap(term -> {TERM_ID}, %(terms)s)"
_ON_TOPIC = _VOICES.format(f"""
SELECT
    arrayJoin([transform(id, {_IDS}, %(terms)s, ''), transform(id, {_IDS}, %(kinds)s, '')])
        AS subject,
    *
FROM (
    SELECT
        id, day, day BETWEEN %(first)s AND %(last)s AS now, among = 'contrarian' AS against,
        arrayJoin(accounts) AS account
    FROM term_counts FINAL
    WHERE dataset = %(dataset)s AND ((now AND %(whole_days)s) OR day IN %(baseline)s)
        AND id IN (SELECT arrayJoin({_IDS}))
    UNION ALL
    SELECT {TERM_ID}, day, now, against, toUInt32(account) FROM ({NOW}) ARRAY JOIN terms AS term
    WHERE NOT %(whole_days)s AND term IN %(terms)s
)
""")
# The accounts that posts mention, answer or repost. On X, an answer or a repost mentions its
# target. A Bluesky address holds its author.
_PARENT = """multiIf(
    platform = 'x' AND notEmpty(mentions), '', repost_of != '', repost_of, reply_to
)"""
_TARGETS = f"""
SELECT subject, own, day, now, against, account FROM (
    SELECT *, lower({NAME}) AS own, {_PARENT} AS parent FROM ({{posts}})
) AS answers
LEFT ANY JOIN (
    SELECT platform, id AS parent, lower({NAME}) AS parent_author FROM current_posts
    WHERE dataset = %(dataset)s AND day BETWEEN %(since)s AND %(until)s
        AND id IN (SELECT {_PARENT} AS wanted FROM ({{posts}}) WHERE wanted != '')
) AS parents USING (platform, parent)
ARRAY JOIN arrayPushBack(
    mentions, if(parent_author != '', parent_author, extract(parent, '^at://([^/]+)'))
) AS subject
WHERE subject != ''
"""
_BUSY = f"""
SELECT subject FROM ({_TARGETS.format(posts=NOW)}) GROUP BY subject
HAVING count() >= {_LEAST_VOICES}
    AND (count() >= %(all)s OR countIf(against) >= greatest({_LEAST_VOICES}, %(contrarian)s))
ORDER BY count() DESC, subject LIMIT 200
"""
_ADDRESSED = _VOICES.format(
    f"{_TARGETS.format(posts=BOTH)} AND subject != own AND subject IN %(busy)s"
)
_ANSWERED_WITHIN = timedelta(days=7)  # an older post's author is not looked up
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
        return f"{percent(self.now, 0)} of {who}, against {percent(self.before, 0)} before"


def suggest(store: Store, periods: Periods) -> Trigger:
    if not periods.before.posts:
        return Trigger("unclear", ["There are no other days to compare with."])
    if periods.days > _LONGEST_SPIKE:
        return Trigger("unclear", [f"No one trigger is sought for over {_LONGEST_SPIKE} days."])
    (totals,) = store.rows(_EVERYONE, **periods.values)
    words = {"terms": list(_KIND_OF), "kinds": list(_KIND_OF.values())}
    used = {row["subject"]: row for row in store.rows(_ON_TOPIC, **periods.values, **words)}
    topics: list[tuple[float, Kind, str]] = []
    for kind in _TOPICS:
        if kind in used and (rise := _rise("", used[kind], totals)):
            rows = {term: row for term, row in used.items() if _KIND_OF.get(term) == kind}
            named = ", ".join(each.subject for each in _ranked(rows, totals)[:3])
            evidence = f"Words for a {kind}{named and f' ({named})'} were used by {rise}."
            topics.append((rise.size, kind, evidence))
    topics.sort(reverse=True)
    clues = [evidence for *_, evidence in topics]
    lead, runner_up, *_ = [size for size, *_ in topics] + [0, 0]

    if addressed := _ranked(_addressed(store, periods, totals), totals):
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


def _addressed(store: Store, periods: Periods, totals: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Seldom has any account enough posts about it to be worth counting the baseline for."""

    def values(days: list[date]) -> dict[str, Any]:
        since, until = storable_range(min(days) - _ANSWERED_WITHIN, max(days))
        return periods.values | {"since": since, "until": until}

    days = [periods.values["first"], periods.values["last"]]
    least = {among: _LEAST_RISE * totals[f"{among}_now"] for among in ("all", "contrarian")}
    if not (busy := [row["subject"] for row in store.rows(_BUSY, **values(days), **least)]):
        return {}
    rows = store.rows(_ADDRESSED, **values(days + periods.values["baseline"]), busy=busy)
    return {row["subject"]: row for row in rows}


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
