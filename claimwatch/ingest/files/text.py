"""Bytes as text, a piece at a time, up to the point where a damaged file gives out."""

import codecs
import json
import re
from collections.abc import Iterator
from io import BufferedIOBase
from itertools import chain

from claimwatch.ingest.files.containers import DAMAGE

_PIECE = 1 << 16
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1a\ufffd]")
_STRAY = re.compile(r"[\udc80-\udcff]+")


class Text:
    """A file's text, to be read once. `damage` says afterwards why it ended early, if it did."""

    def __init__(self, stream: BufferedIOBase, encoding: str | None) -> None:
        self.damage = ""
        self.stray_bytes = 0  # that were not UTF-8, where no encoding was named
        pieces = self._pieces(stream)
        first = b""
        while len(first) < _PIECE and (piece := next(pieces, b"")):
            first += piece
        name = encoding or json.detect_encoding(first)  # by a byte order mark, or by zeros
        if not encoding and name.endswith(("-le", "-be")) and first.count(0) < len(first) / 4:
            name = "utf-8"  # with a NUL among its first bytes
        errors = "surrogateescape" if not encoding and name.startswith("utf-8") else "replace"
        decoded = map(self._mended, codecs.iterdecode(chain([first], pieces), name, errors))
        self.head = next(decoded, "").removeprefix("\ufeff")
        self.pieces = chain([self.head], decoded)

    @property
    def is_binary(self) -> bool:
        """Whether this is no text at all, such as a picture or a tar file."""
        start = self.head[:512]
        return len(_UNPRINTABLE.findall(start)) > 16 + len(start) // 32

    def _mended(self, piece: str) -> str:
        try:
            piece.encode()  # far quicker than a search
        except UnicodeEncodeError:
            return _STRAY.sub(self._stray, piece)
        return piece

    def _stray(self, run: re.Match[str]) -> str:
        """Only these bytes are read another way, so one pasted line cannot garble the others."""
        raw = run[0].encode(errors="surrogateescape")
        try:
            return raw.decode(errors="surrogatepass")  # Java and MySQL write an emoji in halves
        except UnicodeDecodeError:
            self.stray_bytes += len(raw)
            return raw.decode("cp1252", "replace")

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
