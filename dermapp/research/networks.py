"""The Keras networks. Each takes `network_input` pixels, 0 to 255."""

from itertools import takewhile
from pathlib import Path
from typing import Any

import keras
import keras_hub
import numpy as np
import safetensors.numpy
from keras import layers, ops

from dermapp.classes import CLASSES
from dermapp.files import write_whole
from dermapp.images import Floats
from dermapp.inputs import SIDE
from dermapp.research import convnext

#: Where each backbone's pretrained weights come from.
PRESETS = {
    "efficientnet": "hf://timm/efficientnet_b0.ra_in1k",
    "mobilenet": "hf://timm/mobilenetv3_large_100.ra_in1k",
    "dinov2": "hf://facebook/dinov2-small",
    "dinov2_base": "hf://facebook/dinov2-base",
}
#: The served transformer reads 14 × 14 patches instead of 16 × 16, for three quarters of the time.
_TRANSFORMER_SIDES = {"dinov2": 196, "dinov2_base": SIDE}
_MEAN, _STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def normalised(pixels: Any) -> Any:
    return layers.Rescaling((1 / (255 * _STD)).tolist(), (-_MEAN / _STD).tolist(), dtype="float32")(pixels)


def _convolutional(name: str) -> keras.Model:
    backbone = keras_hub.models.Backbone.from_preset(PRESETS[name])
    for layer in backbone._flatten_layers():
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.95  # the presets' statistics would lag a short run
    return backbone


def _feature_map(name: str, pixels: Any) -> Any:
    x = normalised(pixels)
    if name == "convnext":
        return convnext.backbone()(x)
    if name not in _TRANSFORMER_SIDES:
        return _convolutional(name)(x)
    side = _TRANSFORMER_SIDES[name]
    backbone = keras_hub.models.Backbone.from_preset(PRESETS[name], image_shape=(side, side, 3))
    x = layers.Resizing(side, side, dtype="float32")(x)
    return layers.Reshape((side // 14, side // 14, -1))(backbone({"images": x})[:, 1:])


def classifier(name: str) -> keras.Model:
    """Pixels → logits and the last feature map. Average pooling and one linear head make Grad-CAM a product."""
    pixels = keras.Input((SIDE, SIDE, 3))
    return with_head(pixels, _feature_map(name, pixels), name)


def with_head(pixels: Any, features: Any, name: str) -> keras.Model:
    pooled = layers.GlobalAveragePooling2D(dtype="float32")(features)
    head = layers.Dense(
        len(CLASSES), kernel_initializer=keras.initializers.RandomNormal(0, 0.01), dtype="float32", name="head"
    )
    return keras.Model(pixels, [head(pooled), features], name=name)


def _tokens(network: keras.Model) -> Any:
    resized = next(layer for layer in network.layers if isinstance(layer, layers.Resizing)).output
    return transformer(network).embeddings(resized)


def on_half_the_patches(network: keras.Model) -> list[Any]:
    """A transformer's outputs from a random half of its patches, which trains it on twice the images an hour."""
    backbone = transformer(network)
    features = backbone.layernorm(backbone.encoder(HalfOfPatches()(_tokens(network)))[0])
    return [network.get_layer("head")(ops.mean(features[:, 1:], axis=1)), features]


class HalfOfPatches(layers.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.seeds = keras.random.SeedGenerator()

    def call(self, tokens: Any) -> Any:
        patches = tokens.shape[1] - 1
        kept = ops.argsort(keras.random.uniform((patches,), seed=self.seeds))[: patches // 2]
        return ops.concatenate([tokens[:, :1], ops.take(tokens[:, 1:], kept, axis=1)], axis=1)


def transformer(network: keras.Model) -> keras.Model:
    return next(layer for layer in network.layers if hasattr(layer, "encoder"))


def after_blocks(network: keras.Model, depths: tuple[int, ...]) -> keras.Model:
    """Pixels → a transformer's normalised feature maps at these depths, side by side. Later blocks are left out."""
    backbone, maps = transformer(network), []
    tokens = _tokens(network)
    for depth, block in enumerate(backbone.encoder.layers[: max(depths)], start=1):
        tokens = block(tokens)
        if depth in depths:
            maps.append(layers.LayerNormalization(center=False, scale=False)(tokens[:, 1:]))
    rows, columns = network.outputs[1].shape[1:3]
    return keras.Model(network.input, layers.Reshape((rows, columns, -1))(layers.Concatenate()(maps)))


def freeze_early_layers(network: keras.Model) -> None:
    """Fix the half of the backbone that is nearest the pixels, which doubles a CPU's pace."""
    backbone = next(layer for layer in network.layers if isinstance(layer, keras.Model))
    early = (
        [backbone.embeddings, *backbone.encoder.layers[: len(backbone.encoder.layers) // 2]]
        if hasattr(backbone, "encoder")
        else takewhile(lambda layer: not layer.name.startswith("block4"), backbone.layers)
    )
    for layer in early:
        layer.trainable = False


def served(network: keras.Model, maps: int = 1, usual: Floats | None = None) -> keras.Model:
    """A classifier as it ships: pixels → logits, embedding, and each class's evidence in each cell.

    Of several feature maps side by side, the last is embedded: it finds lesions of the same kind most often.
    The evidence is counted from that of the `usual` feature map, where there is one.
    """
    logits, features = network.outputs
    kernel, dense = network.get_layer("head").get_weights()[0], layers.Dense(len(CLASSES), use_bias=False)
    evidence = dense(features) if usual is None else dense(features) - (usual @ kernel)[None]
    dense.kernel.assign(kernel)
    embedding = layers.GlobalAveragePooling2D()(features)[:, -features.shape[-1] // maps :]
    return keras.Model(network.input, [logits, embedding, evidence])


def embedder() -> keras.Model:
    """Pixels → the pooled features of an ImageNet network that has never been tuned on skin."""
    pixels = keras.Input((SIDE, SIDE, 3))
    return keras.Model(pixels, layers.GlobalAveragePooling2D()(_feature_map("mobilenet", pixels)), name="screen")


def outliner() -> keras.Model:
    """Pixels → lesion logits at half resolution: EfficientNet-B0 under a narrow feature pyramid."""
    backbone = _convolutional("efficientnet")
    levels = ("block6b_add", "block5c_add", "block3b_add", "block2b_add", "block1a_project_bn")
    encoder = keras.Model(backbone.input, [backbone.get_layer(name).output for name in levels], name="encoder")

    pixels = keras.Input((SIDE, SIDE, 3))
    x, *skips = encoder(normalised(pixels))
    x = layers.Conv2D(96, 1, activation="relu")(x)
    for skip, width in zip(skips, (96, 48, 24, 12), strict=True):
        x = layers.UpSampling2D(interpolation="bilinear")(layers.Conv2D(width, 1)(x)) + layers.Conv2D(width, 1)(skip)
        x = layers.Conv2D(width, 3, padding="same", use_bias=False)(x)
        x = layers.ReLU()(layers.BatchNormalization(momentum=0.95)(x))
    return keras.Model(pixels, layers.Conv2D(1, 1, dtype="float32")(x), name="outline")


def save_variables(variables: list[Any], path: Path, note: str = "") -> None:
    """Save by position, which is the same on every Keras backend."""
    stored = {str(index): np.array(ops.convert_to_numpy(each), order="C") for index, each in enumerate(variables)}
    write_whole(path, safetensors.numpy.save(stored, {"version": "1", "note": note}))


def load_variables(variables: list[Any], path: Path) -> str:
    """Restore what `save_variables` wrote, and return its note."""
    with safetensors.safe_open(path, "numpy") as file:
        if len(file.keys()) != len(variables):
            raise ValueError(f"{path} holds {len(file.keys())} arrays, and this network has {len(variables)}.")
        for index, variable in enumerate(variables):
            variable.assign(file.get_tensor(str(index)).astype(variable.dtype))
        return str(file.metadata()["note"])
