"""The seeded training loop, which resumes from its last checkpoint."""

import hashlib
import math
import time
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from claimwatch.classifiers.engines.runner import BUCKET, attention_kernels, cpu_has_bfloat16
from claimwatch.classifiers.training.losses import FromTeacher
from claimwatch.classifiers.training.recipe import Recipe
from claimwatch.classifiers.windows import Rows, Windows
from claimwatch.errors import UserError
from claimwatch.progress import OnStep

CHECKPOINT_SECONDS = 120.0
_WARM_UP_SHARE = 0.06


def fit(
    network: nn.Module,
    windows: Windows,
    loss: nn.Module,
    recipe: Recipe,
    checkpoint: Path,
    on_step: OnStep,
    chances: NDArray[np.float64] | None = None,
) -> None:
    """Minimise `loss(logits, rows)`. Each epoch draws each row with its chance, by default 1."""
    batches = _plan_batches(windows, np.ones(len(windows)) if chances is None else chances, recipe)
    if not batches:
        raise UserError("There is nothing to train on. Give more rows, or more --epochs.")
    trained = {name: value for name, value in network.named_parameters() if value.requires_grad}
    device = next(network.parameters()).device
    optimizer = torch.optim.AdamW(trained.values(), recipe.rate_and_rows[0], fused=True)
    warm_up = max(1.0, _WARM_UP_SHARE * len(batches))
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / warm_up, 1 - step / len(batches))
    )
    run = hashlib.sha256(repr(recipe).encode() + windows.ids.tobytes())
    for targets in loss.buffers():
        run.update(targets.numpy().tobytes())

    done = 0
    if checkpoint.exists() and (saved := torch.load(checkpoint, device))["run"] == run.hexdigest():
        network.load_state_dict(saved["trained"], strict=False)
        optimizer.load_state_dict(saved["optimizer"])
        schedule.load_state_dict(saved["schedule"])
        done = saved["done"]

    # With dropout, a model that is to keep its own answers drifts from them, and its shares too.
    network.train(not isinstance(loss, FromTeacher))
    loss.to(device)
    last_saved = time.monotonic()
    for step, rows in enumerate(batches[done:], start=done + 1):
        torch.manual_seed(recipe.seed << 32 | step)  # dropout, the same after a resume
        loss(_logits(network, windows, rows), _on(device, rows)).backward()
        torch.nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if time.monotonic() - last_saved >= CHECKPOINT_SECONDS or step == len(batches):
            state = {"optimizer": optimizer.state_dict(), "schedule": schedule.state_dict()}
            partial = checkpoint.with_suffix(".partial")
            torch.save({"run": run.hexdigest(), "done": step, "trained": trained, **state}, partial)
            partial.replace(checkpoint)
            last_saved = time.monotonic()
        on_step(step, len(batches))
    network.eval()


@torch.no_grad()
def predict(network: nn.Module, windows: Windows) -> Tensor:
    """Each window's logits, on the CPU. Unlike an engine, it leaves the network as it is."""
    runs = [rows for rows, _ in windows.runs(8192, BUCKET)]
    logits = torch.cat([_logits(network, windows, rows) for rows in runs]).cpu()
    return logits[np.concatenate(runs).argsort()]


def _logits(network: nn.Module, windows: Windows, rows: Rows) -> Tensor:
    device = next(network.parameters()).device
    on_gpu = device.type == "cuda"
    longest = int(windows.lengths[rows].max())
    ids, mask = windows.padded(rows, longest + (-longest % BUCKET if on_gpu else 0))
    # The gradient of a CPU's fused attention is several times slower than that of the plain kind.
    kernels = attention_kernels() if on_gpu else sdpa_kernel(SDPBackend.MATH)
    with torch.autocast(device.type, torch.bfloat16, on_gpu or cpu_has_bfloat16()), kernels:
        logits: Tensor = network(_on(device, ids), _on(device, mask)).float()
    return logits


def _on(device: torch.device, values: NDArray[np.generic]) -> Tensor:
    return torch.from_numpy(values).to(device, non_blocking=True)


def _plan_batches(windows: Windows, chances: NDArray[np.float64], recipe: Recipe) -> list[Rows]:
    """Row numbers for every step. Rows of like length go together, which saves most padding."""
    rng = np.random.default_rng(recipe.seed)
    batches = []
    for epoch in range(math.ceil(recipe.epochs)):
        rows = np.flatnonzero(rng.random(len(windows)) < chances * min(1, recipe.epochs - epoch))
        rows = rows[np.argsort(windows.lengths[rows] + 4 * rng.random(len(rows)))]
        starts = rng.permutation(np.arange(0, len(rows), size := recipe.rate_and_rows[1]))
        batches += [rows[start : start + size] for start in starts]
    return batches
