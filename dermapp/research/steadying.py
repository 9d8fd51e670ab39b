"""The trained CNN learns to see in a badly taken picture what it saw in the clean one.

No label is used. The network knows those by heart, so they would no longer teach it to look past hair or a camera.
"""

from dataclasses import replace
from typing import Any

import keras
import numpy as np
from keras import ops

from dermapp.research import networks, recipes
from dermapp.research.distillation import OnPart, divergence
from dermapp.research.recipes import Run

#: The transformer gains no more from this than its probes already give it.
NETWORK = "efficientnet"
MARK = "steadied"
#: Each array learns at this share of its own size.
_RATE = 3e-4


class Steadying(keras.Model):
    """The twin's answer, its cells and their mean are each held to the original's."""

    def compute_loss(
        self, x: Any = None, y: Any = None, y_pred: Any = None, sample_weight: Any = None, training: bool = True
    ) -> Any:
        (taught, true), (logits, guess) = y_pred
        means = (ops.mean(cells, axis=(1, 2)) for cells in (true, guess))
        return divergence(taught, logits) + _unexplained(true, guess) + _unexplained(*means)


def _unexplained(true: Any, guess: Any) -> Any:
    """The squared error, as a share of how much the images of the batch differ."""
    return ops.mean(ops.square(guess - true)) / (ops.mean(ops.var(true, axis=0)) + keras.config.epsilon())


def steady(run: Run) -> None:
    """Replace the finished CNN's weights in `run.work`, and keep the old ones beside them."""
    recipes.records(run.work, [NETWORK])
    teacher, student = networks.classifier(NETWORK), networks.classifier(NETWORK)
    networks.load_variables(teacher.weights, run.work / f"{NETWORK}.safetensors")
    networks.save_variables(teacher.weights, run.work / f"{NETWORK}-unsteadied.safetensors")
    student.set_weights(teacher.get_weights())
    pairs, pixels = max(2, run.batch_size // 2), keras.Input(student.input_shape[1:])
    parts = OnPart(teacher, slice(pairs), False), OnPart(student, slice(pairs, None), True)
    model = Steadying(pixels, [part(pixels) for part in parts])
    sizes = (np.sqrt(np.mean(ops.convert_to_numpy(v) ** 2)) for v in model.trainable_variables)
    run = replace(run, start=run.work, batch_size=2 * pairs)
    feed = run.feed(recipes.harder_nevi(run.train), twins=pairs, contrasted=True)
    run.fit({NETWORK: student}, model, [_RATE * float(size) for size in sizes], feed, mark=MARK)
