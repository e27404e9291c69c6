"""Write a trained network as an int8 ONNX graph whose scales are fixed at export.

Fixed scales keep a post's result apart from its neighbours in a batch. The graph takes no padding
and no mask: the caller batches texts of equal length. Weights are named for their torch modules.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from claimwatch.classifiers.network import Network

# AVX2 multiplies bytes in pairs into 16 bits, which overflows if weights use their whole range.
WEIGHT_LIMIT = 64
_RUNTIME_OPS = {"MatMulIntegerToFloat", "MultiHeadAttention"}
# How much of a channel's size moves from the input into the weights. Chosen on training text.
_SMOOTHING = 0.75

Ranges = dict[str, tuple[Tensor, Tensor]]


def export(network: Network, calibration: Sequence[list[int]]) -> onnx.ModelProto:
    """`calibration` is tokenised training text, from which the range of each input is taken."""
    graph = _Graph(network, _input_ranges(network, calibration))
    states = graph.embed("ids")
    for number in range(network.encoder.config.num_hidden_layers):
        states = graph.layer(states, f"encoder.encoder.layer.{number}")
    # ReduceMean and Gemm add up in another order for one post than for several. These two do not.
    pooled = graph.op("GlobalAveragePool", graph.op("Transpose", states, perm=[0, 2, 1]))
    outputs = []
    for head in network.heads:
        weight, bias = graph.weight_and_bias(f"heads.{head}")
        logits = graph.op("Conv", pooled, graph.op("Unsqueeze", weight, np.array([2])), bias)
        graph.nodes.append(helper.make_node("Flatten", [logits], [head]))
        outputs.append(helper.make_tensor_value_info(head, TensorProto.FLOAT, ["posts", None]))
    ids = helper.make_tensor_value_info("ids", TensorProto.INT64, ["posts", "tokens"])
    model = helper.make_model(
        helper.make_graph(graph.nodes, "claimwatch", [ids], outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)],
        ir_version=10,
    )
    helper.set_model_props(model, {"config": network.encoder.config.to_json_string()})
    return model


def _input_ranges(network: Network, calibration: Sequence[list[int]]) -> Ranges:
    """The lowest and highest value that each channel of each linear layer's input took."""
    ranges: Ranges = {}

    def note(name: str, _module: nn.Module, inputs: tuple[Tensor]) -> None:
        low, high = inputs[0].flatten(end_dim=-2).aminmax(dim=0)
        seen_low, seen_high = ranges.get(name, (low, high))
        ranges[name] = (low.minimum(seen_low), high.maximum(seen_high))

    hooks = [
        module.register_forward_pre_hook(partial(note, name))
        for name, module in network.named_modules()
        if isinstance(module, nn.Linear)
    ]
    with torch.no_grad():
        for tokens in calibration:
            network([tokens])
    for hook in hooks:
        hook.remove()
    return ranges


class _Graph:
    def __init__(self, network: Network, ranges: Ranges) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._config = network.encoder.config
        self._weights = {name: value.numpy() for name, value in network.state_dict().items()}
        self._ranges = ranges

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        output = f"{kind}_{len(self.nodes)}"
        domain = "com.microsoft" if kind in _RUNTIME_OPS else ""
        self.nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def weight_and_bias(self, module: str) -> list[str]:
        return [self._parameter(f"{module}.weight"), self._parameter(f"{module}.bias")]

    def embed(self, ids: str) -> str:
        name = "encoder.embeddings.word_embeddings.weight"
        table, scales = _quantise_rows(self._weights[name], 127)
        words = self.op(
            "Mul",
            self.op(
                "Cast", self.op("Gather", self._constant(table, name), ids), to=TensorProto.FLOAT
            ),
            self.op("Gather", self._constant(scales[:, None], f"{name}.scale"), ids),
        )
        segment, position = (
            self._parameter(f"encoder.embeddings.{kind}_embeddings.weight")
            for kind in ("token_type", "position")
        )
        offsets = self.op(
            "Add",
            self.op("Gather", segment, np.array(0)),
            self.op("Slice", position, np.array([0]), self.op("Shape", ids, start=1)),
        )
        return self._add_and_normalise(words, offsets, "encoder.embeddings")

    def layer(self, states: str, name: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        attended = self.op(
            "MultiHeadAttention",
            *self._linears(states, *parts),
            num_heads=self._config.num_attention_heads,
        )
        states = self._project_and_add(attended, states, f"{name}.attention.output")
        widened = self.op("Gelu", *self._linears(states, f"{name}.intermediate.dense"))
        return self._project_and_add(widened, states, f"{name}.output")

    def _project_and_add(self, value: str, residual: str, name: str) -> str:
        return self._add_and_normalise(self._linears(value, f"{name}.dense")[0], residual, name)

    def _add_and_normalise(self, value: str, other: str, name: str) -> str:
        return self.op(
            "LayerNormalization",
            self.op("Add", value, other),
            *self.weight_and_bias(f"{name}.LayerNorm"),
            epsilon=self._config.layer_norm_eps,
        )

    def _linears(self, value: str, *modules: str) -> list[str]:
        """Apply linear layers that share an input, which is quantised once."""
        low, high = (bound.numpy() for bound in self._ranges[modules[0]])
        weights = [self._weights[f"{module}.weight"] for module in modules]
        # A few channels are far larger than the rest and would use up the byte's range, so part of
        # their size moves into the weights (SmoothQuant, Xiao et al. 2023).
        reach = np.maximum(-low, high).clip(min=1e-3)
        weight_reach = np.abs(np.concatenate(weights)).max(axis=0).clip(min=1e-6)
        shrink = weight_reach ** (1 - _SMOOTHING) / reach**_SMOOTHING
        lowest, highest = min((low * shrink).min(), 0), max((high * shrink).max(), 0)
        step = np.array((highest - lowest) / 255, np.float32)
        zero = np.array(np.round(-lowest / step), np.uint8)
        copies = [self._constant(shrink, f"{module}.weight.input_scale") for module in modules]
        quantised = self.op("QuantizeLinear", self.op("Mul", value, copies[0]), step, zero)
        outputs = []
        for module, weight in zip(modules, weights, strict=True):
            table, scales = _quantise_rows(weight / shrink, WEIGHT_LIMIT)
            outputs.append(
                self.op(
                    "MatMulIntegerToFloat",
                    quantised,
                    self._constant(table.T, f"{module}.weight"),
                    step,
                    self._constant(scales, f"{module}.weight.scale"),
                    zero,
                    "",
                    self._parameter(f"{module}.bias"),
                )
            )
        return outputs

    def _parameter(self, name: str) -> str:
        return self._constant(self._weights[name], name)

    def _constant(self, value: NDArray[Any], name: str | None = None) -> str:
        name = name or f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value, name))
        return name


def _quantise_rows(
    weight: NDArray[np.float32], limit: int
) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = (np.abs(weight).max(axis=1) / limit).clip(min=1e-12).astype(np.float32)
    return np.round(weight / scales[:, None]).astype(np.int8), scales
