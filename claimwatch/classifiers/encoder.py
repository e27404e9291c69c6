"""Run a model folder's graph: prepared texts in, each head's probabilities out."""

import logging
import os
import shutil
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from pydantic import Field
from tokenizers import Tokenizer

from claimwatch.classifiers.taxonomy import HEADS
from claimwatch.errors import UserError, needs_extra
from claimwatch.settings import Variables

GRAPH_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"

Probabilities = dict[str, NDArray[np.float64]]


class Hardware(Variables):
    device: Literal["auto", "cpu", "gpu"] = "auto"
    threads: int | None = Field(None, ge=1)  # by default, one for each core


class Graph(Protocol):
    tokens_a_run: int

    def logits(self, tokens: list[list[int]]) -> dict[str, NDArray[Any]]:
        """Each head's logits for texts of one length."""


class CpuGraph:
    tokens_a_run = 384  # about as many as keep a layer's activations in a core's cache

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        # Whole runs side by side use the cores better than one run split among them.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every shape of input
        options.log_severity_level = 3  # errors only: the graph has constants that only torch reads
        # The graph is fused by hand, and the runtime's own SkipLayerNormalization is far slower.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])

    def logits(self, tokens: list[list[int]]) -> dict[str, NDArray[Any]]:
        outputs = self._session.run(list(HEADS), {"ids": np.array(tokens, np.int64)})
        return dict(zip(HEADS, outputs, strict=True))


class Encoder:
    def __init__(self, folder: Path, threads: int | None = None) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a post is just text
        hardware = Hardware()
        gpu = _gpu_graph(folder / GRAPH_FILE, hardware)
        self._graph = gpu or CpuGraph(folder / GRAPH_FILE)
        self._threads = 1 if gpu else threads or hardware.threads or _usable_cores()

    def probabilities(self, texts: Sequence[str]) -> Probabilities:
        """A row for each text. Texts run unpadded, with others of their own length."""
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]
        by_length = defaultdict(list)
        for row, ids in enumerate(tokens):
            by_length[len(ids)].append(row)
        runs = []
        for length, rows in by_length.items():
            size = max(1, self._graph.tokens_a_run // length)
            runs += [rows[start : start + size] for start in range(0, len(rows), size)]

        logits = {head: np.empty((len(texts), len(classes))) for head, classes in HEADS.items()}

        def run(rows: list[int]) -> None:
            for head, values in self._graph.logits([tokens[row] for row in rows]).items():
                logits[head][rows] = values

        with ThreadPoolExecutor(self._threads) as pool:
            list(pool.map(run, runs))
        return {head: _softmax(values) for head, values in logits.items()}


def _gpu_graph(path: Path, hardware: Hardware) -> Graph | None:
    # Importing torch takes seconds, so it is only asked where NVIDIA's driver is installed.
    if hardware.device == "cpu" or (hardware.device == "auto" and not shutil.which("nvidia-smi")):
        return None
    try:
        with needs_extra("torch", "Using the GPU"):
            from claimwatch.classifiers import gpu
        if not gpu.available():
            raise UserError("torch finds no GPU.")
    except UserError as error:
        if hardware.device == "gpu":
            raise
        logging.getLogger(__name__).warning("Classifying on the CPU. %s", error)
        return None
    return gpu.TorchGraph(path, "cuda")


def _softmax(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    odds: NDArray[np.float64] = np.exp(logits - logits.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
