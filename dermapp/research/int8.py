"""Makes an exported transformer's blocks multiply in 8 bits, which is most of its time.

The converter's own 8-bit mode would round the patch embedding and the heads too.
"""

from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils

from dermapp.classes import CLASSES
from dermapp.images import Floats


def _fill(model: Any, tensor: Any, values: Floats, kind: int) -> None:
    tensor.type, tensor.buffer = kind, len(model.buffers)
    model.buffers.append(schema.BufferT(data=values.ravel().view(np.uint8)))


def _round(model: Any, tensor: Any, weights: Floats) -> None:
    scales = np.maximum(np.abs(weights).max(axis=1), 1e-9) / 127
    tensor.quantization = schema.QuantizationParametersT(scale=scales, zeroPoint=np.zeros(len(scales), np.int64))
    _fill(model, tensor, np.rint(weights / scales[:, None]).astype(np.int8), schema.TensorType.INT8)


def with_int8_blocks(exported: bytes) -> bytes:
    """Round the weights of every dense layer but the heads, in a file from `export.to_litert`.

    Each output has its own scale. LiteRT scales each patch's input as it runs, so no sample images are needed.
    """
    model: Any = flatbuffer_utils.read_model_from_bytearray(exported)
    graph = model.subgraphs[0]

    def operators(kind: str) -> list[Any]:
        return [each for each in graph.operators if flatbuffer_utils.opcode_to_name(model, each.opcodeIndex) == kind]

    layers = [each for each in operators("FULLY_CONNECTED") if graph.tensors[each.inputs[1]].shape[0] != len(CLASSES)]
    kernels, biases = ({layer.inputs[place] for layer in layers} for place in (1, 2))
    for layer in layers:
        layer.builtinOptions.asymmetricQuantizeInputs = True
    for widening in operators("DEQUANTIZE"):
        if (index := widening.outputs[0]) in kernels | biases:
            stored, tensor = graph.tensors[widening.inputs[0]], graph.tensors[index]
            values = np.frombuffer(model.buffers[stored.buffer].data, np.float16).astype(np.float32)
            if index in kernels:
                _round(model, tensor, values.reshape(tensor.shape))
            else:  # an 8-bit layer takes no float16 bias
                _fill(model, tensor, values, schema.TensorType.FLOAT32)
            stored.buffer = 0
            graph.operators.remove(widening)
    for unused in set(range(len(model.buffers))) - {each.buffer for each in (*graph.tensors, *model.metadata)}:
        model.buffers[unused].data = None
    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))
