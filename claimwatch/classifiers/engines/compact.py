"""The compact network: a small BERT that merges neighbouring tokens as it goes deeper.

A merging layer averages pairs of tokens and lets each pair attend to all the unmerged ones, as in
Funnel-Transformer (Dai et al. 2020). That halves the work of every layer from there on.

Beside it is a table with a row of logits for each token and, hashed, each pair of neighbours.

Every linear layer's input is clamped, in training too. So one byte holds it finely, and the int8
graph and a GPU give nearly the same answers.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnx
import torch
from numpy.typing import NDArray
from onnx import numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from claimwatch.classifiers.taxonomy import OUTPUTS
from claimwatch.classifiers.windows import WINDOW_TOKENS

EPSILON = 1e-12  # BERT's
PAIR_HASH = 2_654_435_761  # Knuth's multiplier
_DROPOUT = 0.1


@dataclass(frozen=True)
class Shape:
    vocabulary: int
    width: int
    attention_heads: int
    inner_width: int
    merges: list[bool]  # one for each layer
    limit: float  # on the size of a linear layer's inputs

    @property
    def pairs(self) -> int:
        """The rows that the table of phrases has for pairs of tokens."""
        return 3 * self.vocabulary


class Compact(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.words = nn.Embedding(shape.vocabulary, shape.width)
        self.positions = nn.Parameter(torch.zeros(WINDOW_TOKENS, shape.width))
        self.norm = nn.LayerNorm(shape.width, EPSILON)
        self.layers = nn.ModuleList(Layer(shape, merges) for merges in shape.merges)
        self.phrases = nn.Buffer(torch.zeros(shape.vocabulary + shape.pairs, OUTPUTS))
        self.head = nn.Linear(shape.width + OUTPUTS, OUTPUTS)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        places, own = self.phrases_in(ids, mask)
        counts = own.sum(dim=1, keepdim=True).to(self.phrases.dtype)
        phrases = mean_of_tokens(self.phrases[places], own) * counts.sqrt()
        states = self.norm(self.words(ids) + self.positions[: ids.shape[1]])
        states = functional.dropout(states, _DROPOUT, self.training)
        for layer in self.layers:
            states, mask = layer(states, mask)
        logits: Tensor = self.head(torch.cat([mean_of_tokens(states, mask), phrases], dim=1))
        return logits

    def phrases_in(self, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Each text's rows in the table of phrases, and their mask."""
        pairs = self.shape.vocabulary + (ids[:, :-1] * PAIR_HASH + ids[:, 1:]) % self.shape.pairs
        return torch.cat([ids, pairs], dim=1), torch.cat([mask, mask[:, 1:]], dim=1)


class Layer(nn.Module):
    def __init__(self, shape: Shape, merges: bool) -> None:
        super().__init__()
        self.merges = merges
        self.limit = shape.limit
        self.attention_heads = shape.attention_heads
        self.query, self.key, self.value, self.mix = (
            nn.Linear(shape.width, shape.width) for _ in range(4)
        )
        self.mix_norm = nn.LayerNorm(shape.width, EPSILON)
        self.widen = nn.Linear(shape.width, shape.inner_width)
        self.narrow = nn.Linear(shape.inner_width, shape.width)
        self.narrow_norm = nn.LayerNorm(shape.width, EPSILON)
        self.dropout = nn.Dropout(_DROPOUT)

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        kept, kept_mask = _merged(states, mask) if self.merges else (states, mask)
        seen = self._clamped(states)
        asking = self._clamped(kept) if self.merges else seen
        query, key, value = (
            part.unflatten(2, (self.attention_heads, -1)).transpose(1, 2)
            for part in (self.query(asking), self.key(seen), self.value(seen))
        )
        attended = functional.scaled_dot_product_attention(query, key, value, mask[:, None, None])
        change = self.mix(self._clamped(attended.transpose(1, 2).flatten(2)))
        kept = self.mix_norm(kept + self.dropout(change))
        change = self.narrow(self._clamped(functional.gelu(self.widen(self._clamped(kept)))))
        return self.narrow_norm(kept + self.dropout(change)), kept_mask

    def _clamped(self, values: Tensor) -> Tensor:
        return functional.hardtanh(values, -self.limit, self.limit)


def mean_of_tokens(states: Tensor, mask: Tensor) -> Tensor:
    own = states.masked_fill(~mask[..., None], 0)
    return (own.sum(dim=-2, dtype=torch.float) / mask.sum(dim=-1, keepdim=True).clamp(min=1)).to(
        states.dtype
    )


def _merged(states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    odd = states.shape[1] % 2
    pairs = functional.pad(states, (0, 0, 0, odd)).unflatten(1, (-1, 2))
    return mean_of_tokens(pairs, functional.pad(mask, (0, odd)).unflatten(1, (-1, 2))), mask[:, ::2]


def load(path: Path) -> Compact:
    """Read the weights out of an int8 graph, whose operators exist only for CPUs."""
    model = onnx.load(path)
    network = Compact(Shape(**json.loads(model.metadata_props[0].value)))
    saved = {item.name: numpy_helper.to_array(item) for item in model.graph.initializer}
    network.load_state_dict(
        {name: torch.tensor(_as_float(saved, name)) for name in network.state_dict()}
    )
    return network


def _as_float(saved: dict[str, NDArray[Any]], name: str) -> Any:
    """Undo what `training.export` did to a parameter."""
    value = saved[name] * saved.get(f"{name}.scale", 1)
    return value.T if name.startswith("layers.") else value
