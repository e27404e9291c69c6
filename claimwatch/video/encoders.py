"""Frozen encoders from the model hub, which turn a text or a frame into a vector."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from transformers import AutoModel, AutoTokenizer

# The package's own export asks for torchvision, though the processors need only Pillow.
from transformers.models.auto.image_processing_auto import AutoImageProcessor

from claimwatch.classifiers.engines import hub

Vectors = NDArray[np.float32]

_MAX_TOKENS = 128
_TEXTS_AT_ONCE = 8


@dataclass(frozen=True)
class TextEncoder:
    """The mean of some layers, over every token. Later layers are never loaded."""

    model: str
    layers: tuple[int, int]  # the first and the last
    hypothesis: str | None = None  # for an inference model, which reads the text in its light

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        network = hub.model(AutoModel, self.model, num_hidden_layers=self.layers[1])
        if network.config.model_type == "deberta-v2":
            for layer in network.encoder.layer:
                attention = layer.attention.self
                attention.disentangled_attention_bias = partial(_position_bias, copy(attention))
        return hub.load(AutoTokenizer, self.model), network

    @torch.inference_mode()
    def encode(self, texts: Sequence[str]) -> Vectors:
        tokenizer, network = self._parts
        distinct = sorted(dict.fromkeys(texts), key=len)  # like lengths need little padding
        vectors: dict[str, Vectors] = {}
        for first in range(0, len(distinct), _TEXTS_AT_ONCE):
            batch = distinct[first : first + _TEXTS_AT_ONCE]
            tokens = tokenizer(
                batch,
                [self.hypothesis] * len(batch) if self.hypothesis else None,
                padding=True,
                truncation=True,
                max_length=_MAX_TOKENS,
                return_tensors="pt",
            )
            states = network(**tokens, output_hidden_states=True).hidden_states
            mask = tokens.attention_mask[..., None]
            means = (torch.stack(states[self.layers[0] :]).mean(0) * mask).sum(1) / mask.sum(1)
            vectors.update(zip(batch, means.numpy(), strict=True))
        return np.stack([vectors[text] for text in texts])


def _position_bias(attention: Any, query: Any, key: Any, gaps: Any, table: Any, scale: Any) -> Any:
    """DeBERTa projects all 512 gaps between tokens in every layer. A sentence has only a few."""
    middle = len(table) // 2
    reach = attention.pos_ebd_size = min(query.size(-2), middle)
    within_reach = table[middle - reach : middle + reach]
    return attention.disentangled_attention_bias(query, key, gaps, within_reach, scale)


@dataclass(frozen=True)
class ImageEncoder:
    """A convolutional network's pooled map, or a vision transformer's class token."""

    model: str
    side: int | None = None  # in pixels, to run a transformer below its own size

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        size = {"size": {"height": self.side, "width": self.side}} if self.side else {}
        processor = hub.load(AutoImageProcessor, self.model, backend="pil", **size)
        return processor, hub.model(AutoModel, self.model).to(memory_format=torch.channels_last)

    @torch.inference_mode()
    def encode(self, images: Sequence[Image.Image]) -> Vectors:
        processor, network = self._parts
        options = {"interpolate_pos_encoding": True} if self.side else {}
        vectors = []
        for image in images:  # on a CPU, a batch only takes more memory
            states = network(**processor(image, return_tensors="pt"), **options).last_hidden_state
            vectors.append((states[0].mean((1, 2)) if states.ndim == 4 else states[0, 0]).numpy())
        return np.stack(vectors)


Encoder = TextEncoder | ImageEncoder
