"""Texts as the runs of tokens that a model reads. A long text has several, which overlap."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

WINDOW_TOKENS = 160
_OVERLAP = 40  # a long sentence, so that each is whole in some window

Rows = NDArray[np.int64]


@dataclass(frozen=True)
class Windows:
    ids: NDArray[np.int32]  # of all windows, end to end
    lengths: Rows
    texts: Rows  # the number of the text that each window is from

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def _starts(self) -> Rows:
        return np.cumsum(self.lengths) - self.lengths

    def padded(self, rows: Rows, length: int) -> tuple[Rows, NDArray[np.bool_]]:
        """Those windows' ids, filled to `length`, and a mask that is true for their own tokens."""
        places = np.arange(length)
        mask = places < self.lengths[rows, None]
        ids = self.ids.take(self._starts[rows, None] + places, mode="clip")
        return (ids * mask).astype(np.int64), mask

    def runs(self, tokens: int, multiple: int = 1) -> Iterator[tuple[Rows, int]]:
        """Rows of one length, rounded up to `multiple`, and that length. At most `tokens` a run."""
        rounded = -(-self.lengths // multiple) * multiple
        for length in np.unique(rounded)[::-1].tolist():
            rows, size = np.flatnonzero(rounded == length), max(1, tokens // length)
            for start in range(0, len(rows), size):
                yield rows[start : start + size], length


def joined(parts: Sequence[Windows]) -> Windows:
    counts = np.array([part.texts.max(initial=-1) + 1 for part in parts])
    offsets = np.cumsum(counts) - counts
    return Windows(
        np.concatenate([part.ids for part in parts]),
        np.concatenate([part.lengths for part in parts]),
        np.concatenate([part.texts + offset for part, offset in zip(parts, offsets, strict=True)]),
    )


@dataclass(frozen=True)
class TokenizerFile:
    """A tokenizer in a form that is cheap to send to another process, which loads it once."""

    path: Path
    model_version: str  # since a folder may be trained anew

    def load(self) -> Tokenizer:
        return _loaded(self)


@lru_cache(maxsize=4)
def _loaded(file: TokenizerFile) -> Tokenizer:
    return plain(Tokenizer.from_file(str(file.path)))


def plain(tokenizer: Tokenizer) -> Tokenizer:
    """Undo whatever padding and cutting a tokenizer was saved with."""
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # "[SEP]" in a post is just text
    return tokenizer


def tokenise(tokenizer: Tokenizer, texts: Sequence[str], cut_at: int | None = None) -> Windows:
    """With `cut_at`, each text is one window, of at most that many tokens."""
    pieces, owners = [], []
    for number, encoding in enumerate(tokenizer.encode_batch_fast(list(texts))):
        ids = encoding.ids
        for piece in _split(ids, cut_at) if len(ids) > (cut_at or WINDOW_TOKENS) else (ids,):
            pieces.append(piece)
            owners.append(number)
    lengths = np.fromiter(map(len, pieces), np.int64, len(pieces))
    flat = np.fromiter(chain.from_iterable(pieces), np.int32, lengths.sum())
    return Windows(flat, lengths, np.array(owners, np.int64))


def _split(ids: list[int], cut_at: int | None) -> list[list[int]]:
    """Full windows at even steps, each between the text's opening and closing marks."""
    first, *body, last = ids
    size = (cut_at or WINDOW_TOKENS) - 2
    count = 1 if cut_at else math.ceil((len(body) - _OVERLAP) / (size - _OVERLAP))
    starts = np.linspace(0, len(body) - size, count).astype(int)
    return [[first, *body[start : start + size], last] for start in starts]
