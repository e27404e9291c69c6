"""Take account names out of text."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable

import wordninja

from claimwatch.analytics.accounts.selection import IN_DAYS, MENTION
from claimwatch.analytics.selection import Selection
from claimwatch.store.connection import Store

ACCOUNT, LINK = "[account]", "[link]"

# An address often holds a handle, so all of them go.
_ADDRESS = re.compile(r"(?:https?|at)://\S*|\bwww\.\S+|(?<![\w.-])[\w-]+(?:\.[\w-]+)+/\S+", re.I)
# A mention, an email or Mastodon address, a Bluesky handle, or a DID.
_HANDLE = re.compile(
    r"(?:(?<![\w.+-])[\w.+-]+(?=@[\w-]+\.\w))?@\w+(?:[.@-]\w+)*"
    r"|(?<![\w.-])[\w.-]+\.bsky\.social\b|\bdid:\w+:[\w.:%-]+",
    re.I,
)
_RUN = re.compile(rf"{re.escape(ACCOUNT)}(?:\s+{re.escape(ACCOUNT)})+")
_ADDRESSEES = re.compile(rf"^(?:RT )?(?:{re.escape(ACCOUNT)}:? )+")  # a reply starts with them
_WORD = re.compile(r"\w+(?:[.-]\w+)*")
_PART = re.compile(r"\w+")

_PERIOD = f"FROM current_posts WHERE {IN_DAYS}"
# Some account is called cop27, yet the word seldom means it. So a handle stays if it is a hashtag
# ten times as often as it is a name, or if it wrote nothing here and is that often any word.
_HANDLES = rf"""
SELECT word FROM (
    SELECT arrayJoin(arrayDistinct([handle, extract(handle, '^[^@.]*')])) AS word, use FROM (
        SELECT lowerUTF8(author) AS handle, 'author' AS use FROM current_posts
        WHERE dataset = %(dataset)s
        UNION ALL
        SELECT arrayJoin(extractAll(lower(text), '{MENTION}')), 'mention' {_PERIOD}
    )
    UNION ALL
    SELECT trimLeft(token, '#'), if(startsWith(token, '#'), 'hashtag', 'word')
    FROM (SELECT arrayJoin(extractAll(lower(text), '[@#]?\\w+')) AS token {_PERIOD})
)
WHERE word IN %(words)s
GROUP BY word
HAVING (countIf(use IN ('author', 'mention')) AS named) > 0 AND (
    position(word, '_') > 0
    OR 10 * named > countIf(use = 'hashtag') + countIf(use = 'word') * min(use != 'author')
)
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
    rows = store.rows(_HANDLES, **selection.values | {"words": unusual}) if unusual else []
    handles = {row["word"] for row in rows}

    def hide(word: re.Match[str]) -> str:
        return ACCOUNT if word[0].lower() in handles else word[0]

    def anonymise(text: str) -> str:
        own = _ADDRESSEES.sub("", text := _unmarked(text)) or text
        return _RUN.sub("[accounts]", _PART.sub(hide, _WORD.sub(hide, own)))

    return anonymise


def _unmarked(text: str) -> str:
    text = text.translate({0xFF20: "@", 0xFE6B: "@"})
    return _HANDLE.sub(ACCOUNT, _ADDRESS.sub(LINK, text))


def _is_ordinary(word: str) -> bool:
    return word.isdigit() or (word.isalpha() and wordninja.split(word) == [word])
