"""Take account names out of text."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable

import wordninja

from claimwatch.analytics.accounts.selection import MENTION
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
_WORD = re.compile(r"\w+(?:[.-]\w+)*")
_PART = re.compile(r"\w+")
_BARE_USES_A_HANDLE = 10  # "cop27" is some account's name, but far more often it is not

_USES = f"""
WITH %(words)s AS words
SELECT word FROM (
    SELECT word, 1 AS named, 0 AS bare FROM current_posts
    ARRAY JOIN arrayPushBack(extractAll(lower(text), '{MENTION}'), lowerUTF8(author)) AS handle
    ARRAY JOIN arrayDistinct([handle, extract(handle, '^[^@.]*')]) AS word
    WHERE dataset = %(dataset)s AND word IN words
    UNION ALL
    SELECT term, 0, posts FROM term_counts FINAL
    WHERE dataset = %(dataset)s AND among = 'all' AND term IN words
)
GROUP BY word HAVING sum(named) * {_BARE_USES_A_HANDLE} > sum(bare)
"""


def readable(text: str) -> str:
    """As its author saw it, without the marks that could reorder the text around it."""
    text = re.sub(r"&(?:amp|lt|gt);", lambda entity: html.unescape(entity[0]), text)
    return "".join(
        char
        for char in " ".join(text.split())
        if unicodedata.category(char) not in ("Cc", "Cf") or char == "\u200d"
    )


def anonymiser(store: Store, dataset: str, texts: Iterable[str]) -> Callable[[str], str]:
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
    handles = {row["word"] for row in store.rows(_USES, dataset=dataset, words=unusual or [""])}

    def hide(word: re.Match[str]) -> str:
        return ACCOUNT if word[0].lower() in handles else word[0]

    def anonymise(text: str) -> str:
        return _RUN.sub("[accounts]", _PART.sub(hide, _WORD.sub(hide, _unmarked(text))))

    return anonymise


def _unmarked(text: str) -> str:
    text = text.translate({0xFF20: "@", 0xFE6B: "@"})
    return _HANDLE.sub(ACCOUNT, _ADDRESS.sub(LINK, text))


def _is_ordinary(word: str) -> bool:
    return word.isdigit() or (word.isalpha() and wordninja.split(word) == [word])
