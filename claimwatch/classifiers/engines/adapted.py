"""An encoder from the model hub, changed by a low-rank adapter (LoRA), under claimwatch's heads."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.utils import parametrize
from transformers import AutoModel

from claimwatch.classifiers.engines import hub
from claimwatch.classifiers.engines.compact import mean_of_tokens
from claimwatch.classifiers.taxonomy import OUTPUTS

_RANK = 16
_GAIN = 2.0


class Adapted(nn.Module):
    def __init__(self, encoder: str) -> None:
        super().__init__()
        self.encoder = hub.model(AutoModel, encoder).requires_grad_(False)
        self.encoder.pooler = None
        self._linears = [part for part in self.encoder.modules() if isinstance(part, nn.Linear)]
        for linear in self._linears:
            change = _LowRank(linear.out_features, linear.in_features)
            parametrize.register_parametrization(linear, "weight", change, unsafe=True)
        self.head = nn.Linear(self.encoder.config.hidden_size, OUTPUTS)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        logits: Tensor = self.head(mean_of_tokens(states, mask))
        return logits

    def save(self, path: Path) -> None:
        """Write what was trained. The adapter's matrices are stored as bytes, with their scales."""
        saved = {}
        for name, value in self._trained().items():
            value = value.detach().cpu()
            if name.startswith("head."):
                saved[name] = value
            else:
                scale = value.abs().amax(dim=int(name.endswith("down")), keepdim=True) / 127
                saved[f"{name}.scale"] = scale = scale.clamp(min=1e-12)
                saved[name] = (value / scale).round().to(torch.int8)
        save_file(saved, path)

    def load(self, path: Path) -> "Adapted":
        saved = load_file(path)
        with torch.no_grad():
            for name, value in self._trained().items():
                value.copy_(saved[name] * saved.get(f"{name}.scale", 1))
        return self

    def merged(self) -> "Adapted":
        """Add the adapter into the encoder's weights for good, so that it costs no time."""
        for linear in self._linears:
            parametrize.remove_parametrizations(linear, "weight")
        return self

    def _trained(self) -> dict[str, Tensor]:
        return {name: value for name, value in self.named_parameters() if value.requires_grad}


class _LowRank(nn.Module):
    def __init__(self, outputs: int, inputs: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.empty(_RANK, inputs).uniform_(-1, 1) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(outputs, _RANK))

    def forward(self, weight: Tensor) -> Tensor:
        return torch.addmm(weight, self.up, self.down, alpha=_GAIN)
