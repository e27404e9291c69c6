"""The words and two-word phrases that a post is counted under."""

import re
from pathlib import Path

_STOP_WORDS = frozenset(Path(__file__).with_name("stop_words.txt").read_text("utf-8").split())
# A word, or the punctuation that ends a phrase. "1.5c" is one word, "sea-level" is two. Python's \w
# lacks the vowel marks of Indic and Thai scripts, without which their words fall apart.
_LETTER = r"[^\W_]|[\u0300-\u036f\u0900-\u0963\u0966-\u0e7f]"
_TOKEN = re.compile(rf"(?:{_LETTER}|(?<=\d)[.,](?=\d)|(?<=\w)'(?=\w))+|[^\w\s-]|\s-")
_LONGEST_WORD = 40


def terms(prepared: str) -> list[str]:
    """Each term once, in lower case. No phrase spans a stop word or punctuation."""
    found: dict[str, None] = {}
    previous = None
    for token in _TOKEN.findall(prepared.lower()):
        word = token.removesuffix("'s")
        if word in _STOP_WORDS or len(word) > _LONGEST_WORD or not word[0].isalnum():
            previous = None
            continue
        # A lone letter or a bare number only means something in a phrase: "category 4".
        telling = len(word) > 1 and not word.replace(",", "").replace(".", "").isdigit()
        if telling:
            found[word] = None
        if previous and (telling or previous in found):
            found[f"{previous} {word}"] = None
        previous = word
    return list(found)
