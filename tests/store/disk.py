"""Search a data folder for text, inside ClickHouse's compressed blocks too."""

import os
import re
import struct
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

# A block is a checksum, a byte for the codec, its size, its size unpacked, and then the data.
_CODECS = {0x82: "lz4_raw", 0x90: "zstd"}


def files_with(home, word):
    found = []
    # The engine moves parts meanwhile, which os.walk puts up with and rglob does not.
    for path in (Path(folder, name) for folder, _, names in os.walk(home) for name in names):
        with suppress(FileNotFoundError):
            if any(word.encode() in data.lower() for data in _contents(path.read_bytes())):
                found.append(path)
    return found


def _contents(data):
    yield data
    for block in re.finditer(rb"[\x82\x90]", data):
        with suppress(OSError, ValueError, struct.error):
            codec, size, unpacked = struct.unpack_from("<BII", data, block.start())
            if 9 < size <= len(data) - block.start() and unpacked < 10_000_000:
                packed = data[block.start() + 9 : block.start() + size]
                yield pa.decompress(packed, unpacked, _CODECS[codec], asbytes=True)
