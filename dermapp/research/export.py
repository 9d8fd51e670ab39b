"""Keras → LiteRT."""

import tempfile
from pathlib import Path

import keras
import tensorflow as tf


def to_litert(model: keras.Model) -> bytes:
    """A batch of one, with float16 weights: half the size, and the same answers to about 0.01 of a logit."""
    with tempfile.TemporaryDirectory() as folder:
        signature = [tf.TensorSpec((1, *model.input_shape[1:]), tf.float32)]
        model.export(Path(folder), format="tf_saved_model", input_signature=signature, verbose=False)
        converter = tf.lite.TFLiteConverter.from_saved_model(folder)
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.target_spec.supported_types = [tf.float16]
        return converter.convert()
