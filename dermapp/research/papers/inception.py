"""Inception-v3 in Keras from timm's ImageNet weights, which keras-hub does not convert."""

from typing import Any

import numpy as np
import safetensors.numpy
from huggingface_hub import hf_hub_download
from keras import layers

REPOSITORY = "timm/inception_v3.tv_in1k"


def inception_v3(pixels: Any) -> Any:
    """Pixels, 0 to 255 → the last feature map. Each batch normalisation is folded into its convolution."""
    weights = safetensors.numpy.load_file(hf_hub_download(REPOSITORY, "model.safetensors"))

    def conv(x: Any, name: str, stride: int = 1, padding: str = "same") -> Any:
        gain = weights[f"{name}.bn.weight"] / np.sqrt(weights[f"{name}.bn.running_var"] + 1e-3)
        kernel = weights[f"{name}.conv.weight"].transpose(2, 3, 1, 0) * gain
        layer = layers.Conv2D(
            len(gain), kernel.shape[:2], stride, padding, activation="relu", kernel_initializer="zeros"
        )
        x = layer(x)
        layer.set_weights([kernel, weights[f"{name}.bn.bias"] - weights[f"{name}.bn.running_mean"] * gain])
        return x

    def branch(x: Any, name: str, length: int, halves: bool = False) -> Any:
        for index in range(1, length + 1):
            x = conv(x, f"{name}_{index}", 2, "valid") if halves and index == length else conv(x, f"{name}_{index}")
        return x

    def forked(x: Any, name: str) -> Any:
        return layers.Concatenate()([conv(x, f"{name}a"), conv(x, f"{name}b")])

    def mixed(x: Any, name: str, *branches: Any) -> Any:
        pooled = layers.AveragePooling2D(3, 1)(layers.ZeroPadding2D(1)(x))  # PyTorch averages the padding in
        return layers.Concatenate()([conv(x, f"{name}.branch1x1"), *branches, conv(pooled, f"{name}.branch_pool")])

    def halved(x: Any, *branches: Any) -> Any:
        return layers.Concatenate()([*branches, layers.MaxPooling2D(3, 2)(x)])

    x = conv(layers.Rescaling(2 / 255, -1)(pixels), "Conv2d_1a_3x3", 2, "valid")
    x = layers.MaxPooling2D(3, 2)(conv(conv(x, "Conv2d_2a_3x3", 1, "valid"), "Conv2d_2b_3x3"))
    x = layers.MaxPooling2D(3, 2)(conv(conv(x, "Conv2d_3b_1x1"), "Conv2d_4a_3x3", 1, "valid"))
    for name in ("Mixed_5b", "Mixed_5c", "Mixed_5d"):
        x = mixed(x, name, branch(x, f"{name}.branch5x5", 2), branch(x, f"{name}.branch3x3dbl", 3))
    x = halved(x, conv(x, "Mixed_6a.branch3x3", 2, "valid"), branch(x, "Mixed_6a.branch3x3dbl", 3, True))
    for name in ("Mixed_6b", "Mixed_6c", "Mixed_6d", "Mixed_6e"):
        x = mixed(x, name, branch(x, f"{name}.branch7x7", 3), branch(x, f"{name}.branch7x7dbl", 5))
    x = halved(x, branch(x, "Mixed_7a.branch3x3", 2, True), branch(x, "Mixed_7a.branch7x7x3", 4, True))
    for name in ("Mixed_7b", "Mixed_7c"):
        single = forked(branch(x, f"{name}.branch3x3", 1), f"{name}.branch3x3_2")
        x = mixed(x, name, single, forked(branch(x, f"{name}.branch3x3dbl", 2), f"{name}.branch3x3dbl_3"))
    return x
