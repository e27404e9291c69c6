"""The editable list of terms that decides which posts a feed keeps."""

import hashlib
import re
import shutil
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from claimwatch.errors import UserError
from claimwatch.records import Post

DEFAULT = Path(__file__).with_name("climate_terms.txt")
MOST_TERMS = 500
LONGEST_TERM = 100

_TERM = re.compile(r"#[^\s#\"\\()]+|[^#\"\\()*]+")
_FIRST_UNSPACED_SCRIPT = "\u0e00"  # Thai, Chinese and Japanese put no space around a word


class SearchTerms:
    def __init__(self, terms: Iterable[str]) -> None:
        self.terms = sorted({" ".join(_folded(term).split()) for term in terms})
        self._pattern = re.compile("|".join(map(_pattern, self.terms)))

    @property
    def hashtags(self) -> list[str]:
        return sorted({re.sub(r"[\s!-/:-@\[-^`{-~]", "", term) for term in self.terms})

    def match(self, post: Post) -> bool:
        return bool(self._pattern.search(_folded(" #".join((post.text, *post.hashtags)))))

    def digest(self, *scope: str) -> str:
        """Changes with the terms, or with anything else in `scope` that changes what is found."""
        return hashlib.sha256("\n".join((*self.terms, *scope)).encode()).hexdigest()[:6]


def editable_copy(home: Path) -> Path:
    """The user's own list, which starts as the default and which no upgrade then changes."""
    path = home / "terms.txt"
    if not path.exists():
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        shutil.copyfile(DEFAULT, path)
    return path


def read(path: Path) -> SearchTerms:
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise UserError(f"The search terms in {path} must be saved as UTF-8.") from None
    terms = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith(("//", "# ")):
            continue
        term = line.strip('"')
        if len(term) > LONGEST_TERM or not _TERM.fullmatch(term) or not re.search(r"[^\W_]", term):
            raise UserError(
                f"{path}, line {number}: a term is a word, a phrase or one hashtag of up to "
                f"{LONGEST_TERM} characters, with no operators. A comment starts with //."
            )
        terms.append(term)
    if not 0 < len(terms) <= MOST_TERMS:
        raise UserError(f"{path} has {len(terms)} search terms, and needs 1 to {MOST_TERMS}.")
    return SearchTerms(terms)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def _pattern(term: str) -> str:
    words = r"[\s_\u2010-\u2013-]*".join(map(re.escape, re.split(r"[ -]+", term.strip(" -"))))
    before = r"(?<!\w)" if "#" < term[0] < _FIRST_UNSPACED_SCRIPT else ""
    after = r"(?!\w)" if term[-1] < _FIRST_UNSPACED_SCRIPT else ""
    return before + words + after
