import keras
import keras_hub
import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter

from dermapp import runtime, store
from dermapp.research import export, int8, networks

PIXELS = np.random.default_rng(0).integers(0, 256, (224, 224, 3), np.uint8)
BLOCKS, LAYERS_A_BLOCK = 2, 6


def rounded_shapes(content):
    return [tuple(t["shape"]) for t in Interpreter(model_content=content).get_tensor_details() if t["dtype"] == np.int8]


@pytest.mark.parametrize("biases", ["random", "zero"])
def test_the_blocks_are_rounded_and_the_answers_hardly_move(biases, monkeypatch):
    def small(preset, image_shape):
        return keras_hub.models.DINOV2Backbone(
            14, BLOCKS, 64, 2, 256, image_shape=image_shape, position_embedding_shape=(224, 224)
        )

    keras.utils.set_random_seed(0)
    monkeypatch.setattr(keras_hub.models.Backbone, "from_preset", small)
    network, rng = networks.classifier("dinov2"), np.random.default_rng(0)
    for variable in network.weights:
        if variable.name == "kernel" and len(variable.shape) == 2:  # outputs of unlike sizes, and a dead one
            variable.assign(rng.normal(0, 0.1, variable.shape) * np.linspace(0, 2, variable.shape[1]) ** 2)
        if variable.name == "bias" and biases == "random":
            variable.assign(rng.normal(0, 1, variable.shape))
    exported = export.to_litert(networks.served(network))
    rounded = int8.with_int8_blocks(exported)

    assert len(rounded_shapes(rounded)) == BLOCKS * LAYERS_A_BLOCK
    assert len(exported) - len(rounded) > 0.5 * sum(map(np.prod, rounded_shapes(rounded)))
    before, after = (runtime.Network(content)(PIXELS) for content in (exported, rounded))
    for old, new in zip(before, after, strict=True):
        assert 0 < np.linalg.norm(new - old) < 0.03 * np.linalg.norm(old)
    logits, _, evidence = after
    np.testing.assert_allclose(logits - evidence.mean(axis=(0, 1)), network.get_layer("head").bias, atol=0.002)


def test_the_shipped_transformer_has_its_ten_blocks_rounded():
    assert len(rounded_shapes(store.read("dinov2.tflite"))) == 10 * LAYERS_A_BLOCK
