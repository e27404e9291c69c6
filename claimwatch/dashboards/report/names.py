"""Take account names out of text."""

import html
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable

import wordninja

from claimwatch.analytics.selection import Selection
from claimwatch.analytics.sql import IN_DAYS
from claimwatch.classifiers.text import prepare
from claimwatch.store.connection import Store
from claimwatch.store.posts import short_lists
from claimwatch.stream_processors.terms import terms

ACCOUNT, LINK = "[account]", "[link]"

# An address often holds a handle, so all of them go.
_ADDRESS = re.compile(r"(?:https?|at)://\S*|\bwww\.\S+|(?<![\w.-])[\w-]+(?:\.[\w-]+)+/\S+", re.I)
# A mention, an email or Mastodon address, a Bluesky handle, a DID, or Reddit's u/name.
_HANDLE = re.compile(
    r"(?:(?<![\w.+-])[\w.+-]+(?=@[\w-]+\.\w))?@\w+(?:[.@-]\w+)*"
    r"|(?<![\w.-])[\w.-]+\.bsky\.social\b|\bdid:\w+:[\w.:%-]+|\bu/[\w-]{3,}",
    re.I,
)
_RUN = re.compile(rf"{re.escape(ACCOUNT)}(?:\s+{re.escape(ACCOUNT)})+")
_WORD = re.compile(r"\w+(?:[.-]\w+)*")
_PART = re.compile(r"\w+")

_PERIOD = f"FROM current_posts WHERE {IN_DAYS}"
# Some account is called climatescam, yet the word seldom means it. So a handle stays if it is a
# hashtag ten times as often as it is a name, or if it wrote nothing here and is that often any
# word. An author's with a digit is seldom a topic, and takes a hundred times.
_HANDLES = rf"""
SELECT word FROM (
    SELECT arrayJoin(arrayDistinct([handle, extract(handle, '^[^@.]*')])) AS word, use FROM (
        SELECT lowerUTF8(author) AS handle, 'author' AS use FROM current_posts
        WHERE dataset = %(dataset)s
        UNION ALL
        SELECT arrayJoin(mentions), 'mention' {_PERIOD}
    )
    UNION ALL
    SELECT trimLeft(token, '#'), if(startsWith(token, '#'), 'hashtag', 'word')
    FROM (SELECT arrayJoin(extractAll(lower(text), '[@#]?\\w+')) AS token {_PERIOD})
)
WHERE word IN %(words)s
GROUP BY word
HAVING (countIf(use IN ('author', 'mention')) AS named) > 0 AND (
    position(word, '_') > 0
    OR if(max(use = 'author') AND match(word, '[0-9]'), 100, 10) * named
        > countIf(use = 'hashtag') + countIf(use = 'word') * min(use != 'author')
)
"""
_USES = f"""
SELECT term, groupArraySample(9, 1)(text) AS texts
FROM (SELECT text, arrayJoin(arrayIntersect(terms, %(terms)s)) AS term {_PERIOD}) GROUP BY term
"""


def readable(text: str) -> str:
    """As its author saw it, without the marks that could reorder the text around it."""
    text = re.sub(r"&(?:amp|lt|gt);", lambda entity: html.unescape(entity[0]), text)
    return "".join(
        char
        for char in " ".join(text.split())
        if unicodedata.category(char) not in ("Cc", "Cf") or char == "\u200d"
    )


def anonymiser(store: Store, selection: Selection, texts: Iterable[str]) -> Callable[[str], str]:
    """A function for these texts. It also finds the dataset's handles where they have no "@".

    Those that are ordinary words stay, and so do people's names.
    """
    words = {
        word.lower()
        for text in texts
        for pattern in (_WORD, _PART)
        for word in pattern.findall(_unmarked(text))
    }
    unusual = sorted(word for word in words if len(word) > 3 and not _is_ordinary(word))
    handles = {
        row["word"]
        for some in short_lists(unusual)
        for row in store.rows(_HANDLES, **selection.values | {"words": some})
    }

    def hide(word: re.Match[str]) -> str:
        return ACCOUNT if word[0].lower() in handles else word[0]

    def anonymise(text: str) -> str:
        return _RUN.sub("[accounts]", _PART.sub(hide, _WORD.sub(hide, _unmarked(text))))

    return anonymise


def uses(store: Store, selection: Selection, wanted: Collection[str]) -> dict[str, list[str]]:
    """For each term, the texts of a few posts that have it, on the selection's days."""
    rows = store.rows(_USES, **selection.values, terms=list(wanted)) if wanted else []
    return {row["term"]: row["texts"] for row in rows}


def is_name(term: str, texts: list[str], anonymise: Callable[[str], str]) -> bool:
    """Terms are cut from text, so "storm chaser" may be what is left of storm_chaser.

    Such a term goes from most of its texts when their names do.
    """
    lost = sum(
        term in terms(prepare(text)) and term not in terms(prepare(anonymise(text)))
        for text in texts
    )
    return anonymise(term) != term or 2 * lost > len(texts)


def _unmarked(text: str) -> str:
    text = text.translate({0xFF20: "@", 0xFE6B: "@"})
    return _HANDLE.sub(ACCOUNT, _ADDRESS.sub(LINK, text))


def _is_ordinary(word: str) -> bool:
    return word.isdigit() or (word.isalpha() and wordninja.split(word) == [word])
