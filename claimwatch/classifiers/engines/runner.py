"""Run any of the torch networks. On a GPU: in half precision, with lengths in buckets."""

import logging
import threading
from contextlib import AbstractContextManager

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from claimwatch.classifiers.windows import Rows, Windows
from claimwatch.errors import UserError

BUCKET = 8
_TOKENS_A_RUN = {"cpu": 2048, "cuda": 32_768}
_TOKENS_A_CAPTURED_RUN = 8192  # which costs the same however few of its rows are used


def attention_kernels() -> AbstractContextManager[None]:
    """All but cuDNN's, which compiles anew for every shape of batch."""
    kernels = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    return sdpa_kernel(kernels)


def cpu_has_bfloat16() -> bool:
    """With it, matrix products are about five times as fast. Without, far slower than in float."""
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class TorchEngine:
    def __init__(
        self, network: nn.Module, device: str, *, capture: bool = False, bfloat16: bool = False
    ) -> None:
        """`network(ids, mask)` gives logits. One that never waits for the GPU can be captured.

        `bfloat16` is for a network that is known to bear it. Only a CPU that has it uses it.
        """
        self._device = device
        on_cpu = torch.bfloat16 if bfloat16 and cpu_has_bfloat16() else torch.float
        self._network = network.to(device, torch.half if device == "cuda" else on_cpu).eval()
        self._capture = capture and device == "cuda"
        self._graphs: dict[int, _Captured] = {}
        self._most_tokens = _TOKENS_A_CAPTURED_RUN if self._capture else _TOKENS_A_RUN[device]
        self._tokens_a_run = self._most_tokens
        self._lock = threading.Lock()  # a captured graph has one set of inputs

    def logits(self, windows: Windows) -> NDArray[np.float32]:
        with self._lock, torch.inference_mode(), attention_kernels():
            logits = self._within_memory(windows)
        if not np.isfinite(logits).all():  # which would otherwise be read as "no"
            raise UserError("This model overflows in half precision. Set CLAIMWATCH_DEVICE=cpu.")
        return logits

    def _within_memory(self, windows: Windows) -> NDArray[np.float32]:
        while self._tokens_a_run:
            try:
                return self._all_runs(windows)
            except torch.OutOfMemoryError:
                self._tokens_a_run //= 2
            logging.getLogger(__name__).warning("The GPU is out of memory, so batches are halved.")
            self._graphs.clear()
            torch.cuda.empty_cache()
        self._tokens_a_run = self._most_tokens
        raise UserError("The GPU has no memory left for even one post. Set CLAIMWATCH_DEVICE=cpu.")

    def _all_runs(self, windows: Windows) -> NDArray[np.float32]:
        runs = list(windows.runs(self._tokens_a_run, BUCKET if self._device == "cuda" else 1))
        # Nothing is read back until every run is queued, so the GPU works while the next is padded.
        outputs = torch.cat([self._run(*windows.padded(*run)) for run in runs])
        order = np.concatenate([rows for rows, _ in runs]).argsort()
        return outputs.float().cpu().numpy()[order]

    def _run(self, ids: Rows, mask: NDArray[np.bool_]) -> Tensor:
        inputs = [torch.from_numpy(a).to(self._device, non_blocking=True) for a in (ids, mask)]
        if not self._capture:
            logits: Tensor = self._network(*inputs)
            return logits
        length = ids.shape[1]
        if length not in self._graphs:
            shape = (max(1, self._tokens_a_run // length), length)
            self._graphs[length] = _Captured(self._network, shape, list(self._graphs.values()))
        return self._graphs[length].replay(*inputs)


class _Captured:
    """A CUDA graph for one shape of batch. A post gets the same sums however full it is."""

    def __init__(self, network: nn.Module, shape: tuple[int, int], others: list["_Captured"]):
        self._ids = torch.zeros(shape, dtype=torch.long, device="cuda")
        self._mask = torch.ones(shape, dtype=torch.bool, device="cuda")
        network(self._ids, self._mask)  # libraries set themselves up, which cannot be captured
        self.graph = torch.cuda.CUDAGraph()
        pool = others[0].graph.pool() if others else None
        with torch.cuda.graph(self.graph, pool, capture_error_mode="thread_local"):
            self._logits: Tensor = network(self._ids, self._mask)

    def replay(self, ids: Tensor, mask: Tensor) -> Tensor:
        self._ids[: len(ids)] = ids
        self._mask[: len(ids)] = mask
        self.graph.replay()
        return self._logits[: len(ids)].clone()  # the next graph may write over the pool
