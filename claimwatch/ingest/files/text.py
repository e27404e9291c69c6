"""Bytes as text, a piece at a time, up to the point where a damaged file gives out."""

import codecs
import re
from collections.abc import Iterator
from io import BufferedIOBase
from itertools import chain

from claimwatch.ingest.files.containers import DAMAGE

_PIECE = 1 << 16
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1a\ufffd]")
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


class Text:
    """A file's text, to be read once. `damage` says afterwards why it ended early, if it did."""

    def __init__(self, stream: BufferedIOBase, encoding: str | None) -> None:
        self.damage = ""
        pieces = self._pieces(stream)
        first = b""
        while len(first) < _PIECE and (piece := next(pieces, b"")):
            first += piece
        self.encoding = codecs.lookup(encoding or _detect(first)).name
        decoded = codecs.iterdecode(chain([first], pieces), self.encoding, "replace")
        self.head = next(decoded, "").removeprefix("\ufeff")
        self.pieces = chain([self.head], decoded)

    @property
    def is_binary(self) -> bool:
        """Whether this is no text at all, such as a picture or a tar file."""
        start = self.head[:512]
        return len(_UNPRINTABLE.findall(start)) > 16 + len(start) // 10

    def _pieces(self, stream: BufferedIOBase) -> Iterator[bytes]:
        try:
            # Unlike read, read1 never holds back what it has unpacked when it meets damage.
            yield from iter(lambda: stream.read1(_PIECE), b"")
        except DAMAGE as error:
            self.damage = str(error)

    def lines(self, limit: int) -> Iterator[str]:
        """Lines without their last character. One past the limit stays past it, but is cut."""
        # A lone carriage return ends lines only in a file that uses it throughout.
        ending = "\r" if self.head.count("\r") > 2 * self.head.count("\n") else "\n"
        rest = ""
        for piece in self.pieces:
            *whole, rest = (rest[: limit + 1] + piece).split(ending)
            yield from whole
        if rest and not self.damage:  # a row cut short could pass for a whole one
            yield rest


def _detect(head: bytes) -> str:
    import chardet

    # JSON is Unicode by definition, so a stray byte there is damage and not Windows-1252.
    candidates = _ENCODINGS[:-1] if head.lstrip().startswith((b"{", b"[")) else _ENCODINGS
    found = chardet.detect(head, include_encodings=candidates, no_match_encoding=None)["encoding"]
    return found if found and found != "ascii" else "utf-8"
