"""The one preparation of text, shared by training, inference and word counts."""

import html
import re
import unicodedata
from functools import lru_cache

_LINK = re.compile(
    r"https?://\S*"
    r"|(?<![\w.-])(?:www\.\S+|(?:[a-z0-9-]{1,63}\.){1,4}[a-z]{2,10}/\S+)"
    r"|\bhtt(?:ps?:?/?)?(?:\.\.\.)?$"  # what is left of a link when a repost is cut short
)
# X (@name), Bluesky (@name.host.tld) and Mastodon (@name@host.tld), with a repost's "RT" and ":".
_MENTION = re.compile(r"(?:\bRT )?(?<!\w)@\w+(?:@[\w.-]+\w|(?:[.-][a-z0-9]+)+\b)?:?")
_HUGE_ENTITY = re.compile(r"&#\d{100,};?")  # html.unescape raises on thousands of digits
_HALF_A_PAIR = re.compile("[\ud800-\udfff]")  # of an emoji that was cut; no tokenizer takes it
_PIECE = re.compile(r".{1,2000}", re.DOTALL)  # normalising is quadratic in a run of accents
_HASHTAG = re.compile(r"#(\w+)")
_CASE_CHANGE = re.compile(r"_|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_PLAIN_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")

# Shorter runs are usually one word or a name, and longer ones are noise.
_RUN_ON_LETTERS = range(8, 61)


def prepare(text: str) -> str:
    """Return the author's own words: no links or mentions, and hashtags split into words."""
    text = html.unescape(_HUGE_ENTITY.sub(" ", _HALF_A_PAIR.sub(" ", text)))
    text = _PIECE.sub(lambda piece: unicodedata.normalize("NFKC", piece[0]), text)
    text = text.translate(_PLAIN_QUOTES)
    text = _MENTION.sub(" ", _LINK.sub(" ", text))
    text = _HASHTAG.sub(lambda match: f" {_split_hashtag(match[1])} ", text)
    return " ".join(text.split())


def has_words(prepared: str) -> bool:
    """Whether there is anything to read: digits, emoji and punctuation alone are not."""
    return any(map(str.isalpha, prepared))


@lru_cache(maxsize=20_000)
def _split_hashtag(tag: str) -> str:
    return " ".join(_split_run_on(part) for part in _CASE_CHANGE.split(tag))


def _split_run_on(part: str) -> str:
    if len(part) not in _RUN_ON_LETTERS or not (part.isascii() and part.isalpha()):
        return part
    import wordninja  # loads its word list, which most posts never need

    words: list[str] = wordninja.split(part)
    # A name that the word list lacks comes back in crumbs.
    return " ".join(words) if len(part) / len(words) >= 3 else part
