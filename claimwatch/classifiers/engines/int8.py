"""Run a compact model's int8 graph on the CPU."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from claimwatch.classifiers.taxonomy import OUTPUTS
from claimwatch.classifiers.windows import Rows, Windows

_TOKENS_A_RUN = 640  # about as many as keep a layer's activations in a core's cache


class Int8Engine:
    def __init__(self, path: Path, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        # Whole runs side by side use the cores better than one run split among them.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every shape of input
        options.log_severity_level = 3  # errors only: the graph has constants that only torch reads
        # The graph is fused by hand, and the runtime's own SkipLayerNormalization is far slower.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        self._threads = threads

    def logits(self, windows: Windows) -> NDArray[np.float32]:
        """Windows run unpadded, with others of their own length."""
        logits = np.empty((len(windows), OUTPUTS), np.float32)

        def work(run: tuple[Rows, int]) -> None:
            logits[run[0]] = self._session.run(None, {"ids": windows.padded(*run)[0]})[0]

        with ThreadPoolExecutor(self._threads) as pool:
            list(pool.map(work, windows.runs(_TOKENS_A_RUN)))
        return logits
