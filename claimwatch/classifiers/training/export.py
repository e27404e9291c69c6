"""Write a trained network as an int8 ONNX graph with fixed scales.

Fixed scales keep a post's result apart from its neighbours in a batch. The graph takes no padding
and no mask: the caller batches texts of equal length. Weights are named for their torch modules.
"""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from claimwatch.classifiers.engines.compact import EPSILON, PAIR_HASH, Compact
from claimwatch.classifiers.taxonomy import OUTPUTS
from claimwatch.classifiers.windows import WINDOW_TOKENS

# AVX2 multiplies bytes in pairs into 16 bits, which overflows if weights use their whole range.
WEIGHT_LIMIT = 64
_RUNTIME_OPS = {"MatMulIntegerToFloat", "MultiHeadAttention"}
_LOWEST_GELU = -0.17


def export(network: Compact) -> onnx.ModelProto:
    graph = _Graph(network)
    states = graph.embed("ids")
    for number, merges in enumerate(network.shape.merges):
        states = graph.layer(states, f"layers.{number}", merges)
    pooled = graph.op("Concat", graph.mean(states), graph.phrases("ids"), axis=1)
    # Gemm adds up in another order for one post than for several. Conv does not.
    weight, bias = graph.weight_and_bias("head")
    weight = graph.op("Unsqueeze", weight, np.array([2]))
    flat = graph.op("Flatten", graph.op("Conv", pooled, weight, bias))
    logits = helper.make_tensor_value_info(flat, TensorProto.FLOAT, ["posts", OUTPUTS])
    ids = helper.make_tensor_value_info("ids", TensorProto.INT64, ["posts", "tokens"])
    model = helper.make_model(
        helper.make_graph(graph.nodes, "claimwatch", [ids], [logits], graph.constants),
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)],
        ir_version=10,
    )
    helper.set_model_props(model, {"shape": json.dumps(asdict(network.shape))})
    return model


class _Graph:
    def __init__(self, network: Compact) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._shape = network.shape
        self._weights = {name: value.numpy() for name, value in network.state_dict().items()}

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [item if isinstance(item, str) else self._constant(item) for item in inputs]
        output = f"{kind}_{len(self.nodes)}"
        domain = "com.microsoft" if kind in _RUNTIME_OPS else ""
        self.nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def weight_and_bias(self, module: str) -> list[str]:
        return [self._parameter(f"{module}.weight"), self._parameter(f"{module}.bias")]

    def embed(self, ids: str) -> str:
        words = self._rows("words.weight", ids)
        length = self.op("Shape", ids, start=1)
        positions = self.op("Slice", self._parameter("positions"), np.array([0]), length)
        return self._add_and_normalise(words, positions, "norm")

    def phrases(self, ids: str) -> str:
        firsts, seconds = (
            self.op("Slice", ids, np.array([start]), np.array([end]), np.array([1]))
            for start, end in ((0, -1), (1, WINDOW_TOKENS))
        )
        hashed = self.op("Add", self.op("Mul", firsts, np.array(PAIR_HASH)), seconds)
        pairs = self.op("Mod", hashed, np.array(self._shape.pairs))
        pairs = self.op("Add", pairs, np.array(self._shape.vocabulary))
        places = self.op("Concat", ids, pairs, axis=1)
        count = self.op("Cast", self.op("Shape", places, start=1), to=TensorProto.FLOAT)
        return self.op("Mul", self.mean(self._rows("phrases", places)), self.op("Sqrt", count))

    def mean(self, states: str) -> str:
        """Over tokens. ReduceMean would add up in another order for one post than for several."""
        return self.op("GlobalAveragePool", self.op("Transpose", states, perm=[0, 2, 1]))

    def layer(self, states: str, name: str, merges: bool) -> str:
        query, key, value = (f"{name}.{part}" for part in ("query", "key", "value"))
        if merges:
            kept = self._merged(states)
            parts = self._linears(kept, query) + self._linears(states, key, value)
        else:
            kept, parts = states, self._linears(states, query, key, value)
        attended = self.op("MultiHeadAttention", *parts, num_heads=self._shape.attention_heads)
        kept = self._project_and_add(attended, kept, f"{name}.mix")
        widened = self.op("Gelu", *self._linears(kept, f"{name}.widen"))
        return self._project_and_add(widened, kept, f"{name}.narrow")

    def _rows(self, name: str, places: str) -> str:
        table, scales = _quantise_rows(self._weights[name], 127)
        found = self.op("Gather", self._constant(table, name), places)
        return self.op(
            "Mul",
            self.op("Cast", found, to=TensorProto.FLOAT),
            self.op("Gather", self._constant(scales[:, None], f"{name}.scale"), places),
        )

    def _merged(self, states: str) -> str:
        """The mean of each pair of tokens. A last one with no partner is paired with itself."""
        length = self.op("Gather", self.op("Shape", states), np.array(1))
        firsts = self.op("Range", np.array(0), length, np.array(2))
        last = self.op("Sub", length, np.array(1))
        seconds = self.op("Min", self.op("Add", firsts, np.array(1)), last)
        halves = [self.op("Gather", states, places, axis=1) for places in (firsts, seconds)]
        return self.op("Mul", self.op("Add", *halves), np.array(0.5, np.float32))

    def _project_and_add(self, value: str, residual: str, name: str) -> str:
        return self._add_and_normalise(self._linears(value, name)[0], residual, f"{name}_norm")

    def _add_and_normalise(self, value: str, other: str, name: str) -> str:
        total = self.op("Add", value, other)
        return self.op("LayerNormalization", total, *self.weight_and_bias(name), epsilon=EPSILON)

    def _linears(self, value: str, *modules: str) -> list[str]:
        """Apply linear layers that share an input. Quantising it, once, also clamps it."""
        lowest = _LOWEST_GELU if modules[0].endswith("narrow") else -self._shape.limit
        step = np.array((self._shape.limit - lowest) / 255, np.float32)
        zero = np.array(np.round(-lowest / step), np.uint8)
        quantised = self.op("QuantizeLinear", value, step, zero)
        outputs = []
        for module in modules:
            table, scales = _quantise_rows(self._weights[f"{module}.weight"], WEIGHT_LIMIT)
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
