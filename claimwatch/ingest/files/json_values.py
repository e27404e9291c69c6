"""The objects of a JSON file, one at a time: lines, an array, or indented objects end to end."""

import json
import re
from collections.abc import Iterator

from claimwatch.ingest.files.text import Text
from claimwatch.ingest.formats.values import Json, rejection
from claimwatch.records import Rejected

MAX_RECORD_LENGTH = 32 * 2**20  # a page of 500 tweets with every expansion is about a tenth of it
MAX_DEPTH = 200

_AHEAD = 1 << 16
_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"[\s,;\x00\x1a\x1e\ufeff]*")
_ARRAY = re.compile(r"\[(?=\s*(?:\[\s*)?[{\]])")
_INDENTED = re.compile(r"\{\r?\n([ \t]+)")
_FIRST_KEY = re.compile(r'\{\s*"[^"\n]{0,100}"')
_LINE_END = re.compile(r"\n")
_TOO_DEEP = f"the record is nested more than {MAX_DEPTH} levels deep"


class JsonValues:
    """Yields (line, object). After a bad record it picks up at the next, wherever that starts."""

    def __init__(self, text: Text, start: int = 0) -> None:
        self._text = text
        self._buffer, self._at, self._line = "", 0, 1
        self._arrays = 0  # that are open around the next record
        self._fill(_AHEAD)
        self._advance(start)

    def __iter__(self) -> Iterator[tuple[int, Json | Rejected]]:
        while self._skip_separators():
            if self._arrays and self._buffer[self._at] == "]":
                self._arrays -= 1
                self._at += 1
            elif _ARRAY.match(self._buffer, self._at):
                self._arrays += 1
                self._at += 1
            else:
                line = self._line
                try:
                    yield line, self._decode()
                except ValueError as error:
                    yield line, rejection(error, self._skip_record())
        if self._arrays and not self._text.damage:
            self._text.damage = "its array is never closed"

    def _decode(self) -> Json:
        if self._buffer[self._at] != "{":
            raise ValueError("not a JSON object")
        while True:
            try:
                value: Json
                value, end = _DECODER.raw_decode(self._buffer, self._at)
                break
            except RecursionError:
                raise ValueError(_TOO_DEEP) from None
            except json.JSONDecodeError as error:
                held = len(self._buffer) - self._at
                ran_out = error.msg.startswith("Unterm") or error.pos > len(self._buffer) - 16
                if ran_out and held >= MAX_RECORD_LENGTH:
                    end = len(self._buffer) + 1
                    break
                if not (ran_out and self._fill(min(4 * held, MAX_RECORD_LENGTH))):
                    raise ValueError(f"not valid JSON: {error.msg.removesuffix(' at')}") from None
        if end - self._at > MAX_RECORD_LENGTH:
            raise ValueError(f"the record is longer than {MAX_RECORD_LENGTH:,} characters")
        brackets = self._buffer.count("{", self._at, end) + self._buffer.count("[", self._at, end)
        if brackets > MAX_DEPTH and _too_deep(value):
            raise ValueError(_TOO_DEEP)
        self._advance(end)
        return value

    def _skip_record(self) -> str:
        """Move past a record that cannot be parsed, judging its end by the layout."""
        end = _LINE_END
        if indented := _INDENTED.match(self._buffer, self._at):
            shallower = rf"\n[ \t]{{0,{len(indented[1]) - 1}}}"
            end = re.compile(shallower + r"(?:\}|(?=[{\]]))")
        elif self._arrays and (key := _FIRST_KEY.match(self._buffer, self._at)):
            end = re.compile(rf"\n|,(?=\s*{re.escape(key[0])})|(?=\]\s*\Z)")
        elif self._arrays:
            end = re.compile(r"\n|,|(?=\]\s*\Z)")
        start = self._buffer[self._at : self._at + _AHEAD]
        skipped = 0
        while not (found := end.search(self._buffer, self._at + 1)):
            stop = max(self._at, len(self._buffer) - 256)  # the end may straddle two pieces
            skipped += stop - self._at
            self._advance(stop)
            if not self._fill(_AHEAD):
                break
        stop = found.end() if found else len(self._buffer)
        skipped += stop - self._at
        self._advance(stop)
        return start[:skipped].rstrip()

    def _skip_separators(self) -> bool:
        while True:
            if len(self._buffer) - self._at < _AHEAD:
                self._fill(2 * _AHEAD)
            gap = _BETWEEN.match(self._buffer, self._at)
            if not gap or gap.end() == self._at:
                return self._at < len(self._buffer)
            self._advance(gap.end())

    def _advance(self, to: int) -> None:
        self._line += self._buffer.count("\n", self._at, to)
        self._at = to

    def _fill(self, wanted: int) -> bool:
        """Read on until `wanted` characters lie ahead. False if the file had no more."""
        pieces, held = [], len(self._buffer) - self._at
        for piece in self._text.pieces:
            pieces.append(piece)
            held += len(piece)
            if held >= wanted:
                break
        if pieces:
            self._buffer, self._at = "".join([self._buffer[self._at :], *pieces]), 0
        return bool(pieces)


def _too_deep(value: Json) -> bool:
    level: list[Json | list[object]] = [value]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
    return bool(level)
