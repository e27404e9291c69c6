"""Run a model folder's ONNX graph: prepared texts in, each head's probabilities out."""

import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from claimwatch.classifiers.taxonomy import HEADS

GRAPH_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
# About as many tokens as keep a layer's activations in a core's cache.
_TOKENS_A_RUN = 384

Probabilities = dict[str, NDArray[np.float64]]


class Encoder:
    def __init__(self, folder: Path, threads: int | None = None) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a post is just text
        options = onnxruntime.SessionOptions()
        # Whole runs side by side use the cores better than one run split among them.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # a plan is kept for every input shape
        self._session = onnxruntime.InferenceSession(
            folder / GRAPH_FILE, options, providers=["CPUExecutionProvider"]
        )
        self._threads = threads or _usable_cores()

    def probabilities(self, texts: Sequence[str]) -> Probabilities:
        """A row for each text. Texts run unpadded, with others of their own length."""
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]
        by_length = defaultdict(list)
        for row, ids in enumerate(tokens):
            by_length[len(ids)].append(row)
        runs = []
        for length, rows in by_length.items():
            size = max(1, _TOKENS_A_RUN // length)
            runs += [rows[start : start + size] for start in range(0, len(rows), size)]

        logits = {head: np.empty((len(texts), len(classes))) for head, classes in HEADS.items()}

        def run(rows: list[int]) -> None:
            ids = np.array([tokens[row] for row in rows], np.int64)
            for head, values in zip(
                HEADS, self._session.run(list(HEADS), {"ids": ids}), strict=True
            ):
                logits[head][rows] = values

        with ThreadPoolExecutor(self._threads) as pool:
            list(pool.map(run, runs))
        return {head: _softmax(values) for head, values in logits.items()}


def _softmax(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    odds: NDArray[np.float64] = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
