"""Compose text from the lists in `phrases/`."""

import re
import tomllib
from pathlib import Path
from random import Random

_PHRASES = Path(__file__).with_name("phrases")
_CHOICE = re.compile(r"\(([^()]*)\)")
_LIST = re.compile(r"\{(\w+)\}")
_SENTENCE_START = re.compile(r"(^(?:@\w+ )?|[.?!] )(?!https:)([a-z])")


class Phrasebook:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._used: set[str] = set()
        self._lists: dict[str, list[str]] = {}
        for path in _PHRASES.glob("*.toml"):
            self._lists |= tomllib.loads(path.read_text("utf-8"))

    def phrase(self, name: str) -> str:
        template = self._random.choice(self._lists[name])
        chosen = _CHOICE.sub(lambda found: self._random.choice(found[1].split("|")), template)
        return _LIST.sub(lambda found: self.phrase(found[1]), chosen)

    def unused(self, name: str) -> str:
        """A phrase that this method has not given before. The list must have some to spare."""
        while (text := " ".join(self.phrase(name).split())) in self._used:
            pass
        self._used.add(text)
        return text

    def post(self, name: str) -> str:
        return _SENTENCE_START.sub(lambda found: found[1] + found[2].upper(), self.unused(name))
