"""From paths to the files inside them: folders, zips, standard input and compression."""

import bz2
import gzip
import lzma
import os
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from io import BufferedIOBase
from pathlib import Path, PurePath
from typing import Any, cast

from claimwatch.errors import UserError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# What reading raises when a file is cut short or corrupt.
DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)

_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
    b"\x50\x2a\x4d\x18": zstd.open,  # pzstd begins with a frame to skip
    b"BZh": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
}
_COMPRESSED = (".gz", ".zst", ".zstd", ".bz2", ".xz")
_NOT_DATA = {
    *(".jpg", ".jpeg", ".png", ".gif", ".webp", ".svg", ".ico", ".mp4", ".mov", ".mp3", ".pdf"),
    *(".html", ".css", ".md", ".woff", ".woff2", ".ttf", ".eot", ".py", ".r", ".ipynb", ".docx"),
}
_MAX_ZIP_DEPTH = 2
# Posts pack to a fifth or a thirtieth of their size. Only one byte over and over goes past this.
_MAX_ZIP_RATIO = 500
_SMALL_ZIP = 100 * 10**6  # bytes unpacked, below which any ratio is harmless


@dataclass(frozen=True, slots=True)
class Source:
    """One file that may hold posts. It can be opened more than once."""

    name: str
    size: int
    named: bool  # by the user, and not merely found in a folder or zip
    open_raw: Callable[[], AbstractContextManager[Any]]

    @property
    def suffix(self) -> str:
        path = PurePath(self.name.lower())
        return (path.with_suffix("") if path.suffix in _COMPRESSED else path).suffix

    @property
    def may_hold_posts(self) -> bool:
        return self.named or self.suffix not in _NOT_DATA

    @contextmanager
    def open(self) -> Iterator[tuple[BufferedIOBase, Callable[[], int]]]:
        """The decompressed bytes, and a way to ask how much of `size` has been read."""
        with self.open_raw() as raw:
            raw.seek(0)
            magic = raw.read(6)
            raw.seek(0)
            wrap = next((f for m, f in _DECOMPRESSORS.items() if magic.startswith(m)), nullcontext)
            with wrap(raw) as stream:
                yield cast(BufferedIOBase, stream), raw.tell


def sources(path: Path, stack: ExitStack) -> Iterator[Source]:
    """The files at a path. They stay readable until `stack` closes."""
    try:
        if str(path) == "-":
            yield from _unzipped(_spooled("standard input", sys.stdin.buffer, stack), stack)
        elif path.is_dir():
            for file in _walk(path):
                yield from _unzipped(_on_disk(file, named=False), stack)
        elif path.is_file():
            yield from _unzipped(_on_disk(path, named=True), stack)
        else:
            with path.open("rb") as pipe:
                yield from _unzipped(_spooled(str(path), pipe, stack), stack)
    except OSError as error:
        raise UserError(f"Cannot read {error.filename or path}: {error.strerror}.") from None


def _walk(folder: Path) -> Iterator[Path]:
    for entry in sorted(folder.iterdir()):
        if _is_hidden(entry.name):
            continue
        if not entry.is_dir():
            yield entry
        elif not folder.resolve().is_relative_to(entry.resolve()):  # a link may lead back up
            yield from _walk(entry)


def _is_hidden(name: str) -> bool:
    return any(part.startswith((".", "__MACOSX", "~$")) for part in PurePath(name).parts)


def _on_disk(path: Path, named: bool) -> Source:
    name = os.fsencode(path).decode(errors="replace")
    return Source(name, path.stat().st_size, named, partial(path.open, "rb"))


def _spooled(name: str, pipe: Any, stack: ExitStack) -> Source:
    """A pipe is copied first, since a file is checked before any of its posts are let out."""
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(pipe, copy)
    return Source(name, copy.tell(), True, partial(nullcontext, copy))


def _unzipped(source: Source, stack: ExitStack) -> list[Source]:
    files = [source]
    for depth in range(_MAX_ZIP_DEPTH):
        files = [member for file in files for member in _members(file, stack, depth > 0)]
        unpacked = sum(file.size for file in files)
        if unpacked > max(_SMALL_ZIP, _MAX_ZIP_RATIO * source.size):
            raise UserError(
                f"{source.name} unpacks to {unpacked:,} bytes, over {_MAX_ZIP_RATIO} times its "
                "size. If you trust it, unpack it and name the folder."
            )
    return files


def _members(source: Source, stack: ExitStack, is_nested: bool) -> list[Source]:
    """The files in a zip. Any other file is its own only member."""
    if not source.may_hold_posts:
        return [source]
    try:
        with source.open_raw() as raw:
            raw.seek(0)
            if raw.read(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
                return [source]
            archive = zipfile.ZipFile(raw)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UserError(f"Cannot open {source.name}: damaged or locked ({error}).") from None
    if not {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist()):
        return [source]  # a workbook
    open_zip = source.open_raw
    if is_nested:  # opening it again would unpack it again, for every member
        open_zip = partial(nullcontext, stack.enter_context(open_zip()))

    @contextmanager
    def open_member(member: zipfile.ZipInfo) -> Iterator[Any]:
        # Closed between members, since a folder may hold more zips than a process may have open.
        with open_zip() as archive.fp:
            try:
                stream = archive.open(member)
            except RuntimeError as error:  # a password, or a method that Python lacks
                raise zipfile.BadZipFile(error) from None
            with stream:
                yield stream

    return [
        Source(f"{source.name}/{each.filename}", each.file_size, False, partial(open_member, each))
        for each in sorted(archive.infolist(), key=lambda each: each.filename)
        if not each.is_dir() and not _is_hidden(each.filename)
    ]
