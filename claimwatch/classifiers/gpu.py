"""Run the exported weights in torch, since the int8 graph's operators exist only for CPUs."""

import json
from pathlib import Path
from typing import Any

import onnx
import torch
from numpy.typing import NDArray
from onnx import numpy_helper
from transformers import BertConfig, BertModel

from claimwatch.classifiers.network import Network


class TorchGraph:
    tokens_a_run = 65_536

    def __init__(self, path: Path, device: str) -> None:
        model = onnx.load(path)
        config = json.loads({entry.key: entry.value for entry in model.metadata_props}["config"])
        saved = {item.name: numpy_helper.to_array(item) for item in model.graph.initializer}
        network = Network(BertModel(BertConfig.from_dict(config)))
        network.load_state_dict(
            {name: torch.tensor(_as_float(saved, name)) for name in network.state_dict()}
        )
        self._network = network.to(device, torch.float32 if device == "cpu" else torch.half).eval()

    def logits(self, tokens: list[list[int]]) -> dict[str, NDArray[Any]]:
        with torch.inference_mode():
            return {head: out.float().cpu().numpy() for head, out in self._network(tokens).items()}


def available() -> bool:
    return torch.cuda.is_available()


def _as_float(saved: dict[str, NDArray[Any]], name: str) -> Any:
    """Undo what `training.export` did to a parameter."""
    if f"{name}.input_scale" in saved:
        return (saved[name] * saved[f"{name}.scale"]).T * saved[f"{name}.input_scale"]
    return saved[name] * saved.get(f"{name}.scale", 1)
