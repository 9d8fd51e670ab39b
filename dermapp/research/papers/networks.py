"""The papers' Keras networks: the five-block CNN, and ImageNet backbones that are frozen or fine-tuned."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from dermapp.images import Floats, Pixels
from dermapp.papers.descriptors import shrunk
from dermapp.research.papers.checkpoint import Checkpoint
from dermapp.research.papers.experiment import Budget, Fitted, Sample

PRESETS = {
    "vgg16": "hf://timm/vgg16.tv_in1k",
    "resnet50": "hf://timm/resnet50.a1_in1k",
    "mobilenet": "hf://timm/mobilenetv3_large_100.ra_in1k",
    "densenet121": "hf://timm/densenet121.ra_in1k",
    "densenet201": "hf://timm/densenet201.tv_in1k",
}
_STEM_LAYERS = 6  # layers with weights that fine-tuning leaves alone


def pretrained(name: str, side: int) -> keras.Model:
    """Pixels, 0 to 255 → the pooled last feature map of an ImageNet network."""
    pixels = keras.Input((side, side, 3))
    if name == "inception":
        from dermapp.research.papers.inception import inception_v3

        features = inception_v3(pixels)
    else:
        import keras_hub

        from dermapp.research.networks import normalised

        features = keras_hub.models.Backbone.from_preset(PRESETS[name])(normalised(pixels))
    return keras.Model(pixels, layers.GlobalAveragePooling2D()(features), name=name)


@lru_cache(maxsize=2)
def _frozen(name: str, side: int) -> Callable[[Pixels], Any]:
    model = pretrained(name, side)
    signature = [tf.TensorSpec((None, side, side, 3), tf.float32)]
    return tf.function(lambda pixels: model(pixels, training=False), input_signature=signature)


def activations(name: str, side: int, batch: list[Pixels]) -> Floats:
    return _frozen(name, side)(np.stack([shrunk(rgb, side) for rgb in batch]).astype(np.float32)).numpy()


def five_blocks(side: int, width: int) -> keras.Model:
    """Pixels, 0 to 255 → the flattened layer of the texture-injection paper's CNN."""
    pixels = keras.Input((side, side, 3))
    x = layers.Rescaling(1 / 255)(pixels)
    for multiple in (1, 1, 2, 2, 4):
        # Pooling and LeakyReLU commute, and pooling first is a quarter of the work.
        x = layers.LeakyReLU()(layers.MaxPooling2D()(layers.Conv2D(width * multiple, 3, padding="same")(x)))
        x = layers.BatchNormalization(momentum=0.9)(x)
    return keras.Model(pixels, layers.Flatten()(x), name="five_blocks")


def _inputs(sample: Sample, rows: Any = slice(None)) -> tuple[Floats, Floats]:
    assert sample.pixels is not None
    return sample.pixels[rows].astype(np.float32), sample.features[rows].astype(np.float32)


def _batches(count: int, size: int, total: int, rng: np.random.Generator) -> Iterator[Floats]:
    """Row numbers for `total` images in whole batches, passing over the rows as often as it takes."""
    order = np.concatenate([rng.permutation(count) for _ in range(max(total, size) // count + 1)])
    yield from order[: max(total // size, 1) * size].reshape(-1, size)


def _train(
    trunk: keras.Model,
    optimizer: keras.Optimizer,
    train: Sample,
    validation: Sample,
    work: Path,
    seed: int,
    schedule: tuple[int, int, int | None],
) -> Fitted:
    """Join the features to the trunk's output under one dense layer, and keep the best validation epoch.

    `schedule` is the batch size, the epochs and the images an epoch. A checkpoint follows each epoch.
    """
    batch, epochs, epoch_images = schedule
    injected = keras.Input((train.features.shape[1],))
    head = layers.Dense(int(train.labels.max()) + 1, activation="softmax")
    model = keras.Model([trunk.input, injected], head(layers.Concatenate()([trunk.output, injected])))
    optimizer.build(model.trainable_variables)
    loss = keras.losses.SparseCategoricalCrossentropy()
    forward = tf.function(lambda inputs: model(inputs, training=False), reduce_retracing=True)

    @tf.function  # type: ignore[untyped-decorator]
    def step(inputs: Any, labels: Any) -> None:
        with tf.GradientTape() as tape:
            value = loss(labels, model(inputs, training=True))
        optimizer.apply(tape.gradient(value, model.trainable_variables), model.trainable_variables)

    def predict(sample: Sample) -> Floats:
        starts = range(0, len(sample.labels), batch)
        return np.concatenate([forward(_inputs(sample, slice(start, start + batch))) for start in starts])

    checkpoint = Checkpoint(work / "checkpoint.safetensors", model.weights, optimizer.variables)
    for epoch in range(len(checkpoint.losses), epochs):
        rng = np.random.default_rng([seed, epoch])
        for rows in _batches(len(train.labels), batch, epoch_images or len(train.labels), rng):
            step(_inputs(train, rows), train.labels[rows])
        checkpoint.add(float(loss(validation.labels, predict(validation))))
    model.set_weights(checkpoint.best)
    arrays = {f"trunk.{index}": value for index, value in enumerate(trunk.get_weights())}
    return Fitted(
        predict, checkpoint.converged, arrays | dict(zip(("kernel", "bias"), head.get_weights(), strict=True))
    )


def train_five_blocks(budget: Budget, train: Sample, validation: Sample, work: Path, seed: int) -> Fitted:
    keras.utils.set_random_seed(seed)
    schedule = budget.batch, budget.epochs, budget.epoch_images
    trunk = five_blocks(budget.side, budget.width)
    return _train(trunk, keras.optimizers.Adam(1e-3), train, validation, work, seed, schedule)


def fine_tune(name: str, epochs: int, train: Sample, validation: Sample, work: Path, seed: int) -> Fitted:
    """All but the stem, by SGD at 0.001 in batches of 16."""
    keras.utils.set_random_seed(seed)
    trunk = pretrained(name, _inputs(train, [0])[0].shape[1])
    leaves = [layer for layer in trunk._flatten_layers() if layer.weights and len(layer._flatten_layers()) == 1]
    for layer in leaves[:_STEM_LAYERS]:
        layer.trainable = False
    optimizer = keras.optimizers.SGD(1e-3, momentum=0.9, global_clipnorm=1.0)
    return _train(trunk, optimizer, train, validation, work, seed, (16, epochs, None))
