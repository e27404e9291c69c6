"""Where a model runs."""

import logging
import os
import shutil
from typing import Literal

from pydantic import Field

from claimwatch.errors import UserError, needs_extra
from claimwatch.settings import Variables


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Hardware(Variables):
    device: Literal["auto", "cpu", "gpu"] = "auto"
    threads: int = Field(default_factory=_usable_cores, ge=1)

    def torch_device(self) -> str:
        """Either "cuda" or "cpu"."""
        # Importing torch takes seconds, so it is only asked where NVIDIA's driver is installed.
        if self.device == "cpu" or (self.device == "auto" and not shutil.which("nvidia-smi")):
            return "cpu"
        try:
            with needs_extra("torch", "Using the GPU"):
                import loky  # noqa: F401
                import onnx  # noqa: F401
                import torch
            if not torch.cuda.is_available():
                raise UserError("torch finds no GPU.")
        except UserError as error:
            if self.device == "gpu":
                raise
            logging.getLogger(__name__).warning("Running on the CPU. %s", error)
            return "cpu"
        return "cuda"
