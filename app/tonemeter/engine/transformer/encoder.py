"""A BERT encoder under ONNX Runtime.

The graph is built here from a bundle's arrays, so that a bundle holds no program.
"""

from typing import Any

import numpy as np

from tonemeter.arrays import Array
from tonemeter.bundle.networks import Transformer

_EPSILON = 1e-12
_FUSED = "com.microsoft"  # the domain of ONNX Runtime's own operators


class Encoder:
    def __init__(self, shape: Transformer, arrays: dict[str, Array]) -> None:
        import onnxruntime

        self._embeddings = arrays["embeddings"]
        self._positions = arrays["positions"].astype(np.float32)
        self._scales = arrays["embeddings.scales"].astype(np.float32)[:, None]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for each length
        # At higher levels it fuses each sum with its normalisation, which is several times slower.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        model = _Builder(shape, arrays).model().SerializeToString()
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def __call__(self, ids: list[int]) -> Array:
        """Each piece's state. One text at a time, as activations are scaled by their largest."""
        places = np.array(ids)
        inputs = self._embeddings[places] * self._scales[places] + self._positions[: len(ids)]
        states: Array = self._session.run(None, {"inputs": inputs[None]})[0][0]
        return states


class _Builder:
    def __init__(self, shape: Transformer, arrays: dict[str, Array]) -> None:
        import onnx

        self._onnx, self._shape, self._arrays = onnx, shape, arrays
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def model(self) -> Any:
        helper, norms = self._onnx.helper, self._arrays["norms"].astype(np.float32)
        [x] = self._node("LayerNormalization", "inputs", *norms[0], epsilon=_EPSILON)
        for layer, (first, second) in enumerate(zip(norms[1::2], norms[2::2], strict=True)):
            parts = self._node("Split", self._linear("qkv", layer, x), axis=2, num_outputs=3)
            [attended] = self._node(
                "MultiHeadAttention", *parts, domain=_FUSED, num_heads=self._shape.heads
            )
            x = self._add_and_norm(self._linear("attended", layer, attended), x, first)
            [inner] = self._node("Gelu", self._linear("up", layer, x), domain=_FUSED)
            x = self._add_and_norm(self._linear("down", layer, inner), x, second)
        sizes, floats = [1, "pieces", self._shape.width], self._onnx.TensorProto.FLOAT
        ends = [[helper.make_tensor_value_info(name, floats, sizes)] for name in ("inputs", x)]
        graph = helper.make_graph(self._nodes, "encoder", *ends, self._constants)
        versions = [helper.make_opsetid("", 18), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=8)

    def _linear(self, name: str, layer: int, x: str) -> str:
        scales, bias = self._arrays[f"{name}.columns"][layer].astype(np.float32)
        return self._node(
            "DynamicQuantizeMatMul", x, self._arrays[name][layer], scales, "", bias, domain=_FUSED
        )[0]

    def _add_and_norm(self, x: str, skipped: str, norm: Array) -> str:
        [total] = self._node("Add", x, skipped)
        return self._node("LayerNormalization", total, *norm, epsilon=_EPSILON)[0]

    def _node(self, operator: str, *inputs: str | Array, **attributes: Any) -> list[str]:
        """Returns the names of its outputs."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [f"node{len(self._nodes)}.{n}" for n in range(attributes.get("num_outputs", 1))]
        self._nodes.append(self._onnx.helper.make_node(operator, names, outputs, **attributes))
        return outputs

    def _constant(self, array: Array) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(self._onnx.numpy_helper.from_array(array, name))
        return name
