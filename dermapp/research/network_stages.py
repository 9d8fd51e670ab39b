"""The stages of `dermapp train` that fit a network, on any Keras backend."""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import keras
import pandas as pd

from dermapp.research import distillation, fitting, recipes, steadying


class Stage(NamedTuple):
    recipe: Callable[[recipes.Run], None]
    makes: tuple[str, ...]
    steps: int
    gpu_batch: int
    cpu_batch: int | None  # None for a stage that is left out on a CPU
    mark: str = ""  # for a stage that changes finished networks, the key that it adds to their records

    def finished(self, work: Path) -> list[str]:
        """The records that show this stage as done. The mark of an earlier run, under `after`, does not count."""
        records = filter(Path.exists, (work / f"{made}.json" for made in self.makes))
        return [str(record) for record in records if not self.mark or self.mark in json.loads(record.read_text())]


STAGES = {
    "outline": Stage(recipes.outline, ("outline",), 4000, 64, 8),
    "efficientnet": Stage(partial(recipes.fine_tune, "efficientnet"), ("efficientnet",), 4000, 96, 24),
    "dinov2": Stage(partial(recipes.fine_tune, "dinov2"), ("dinov2",), 4000, 96, 16),
    **{name: Stage(partial(distillation.teach, name), (name,), 2200, 96, None) for name in distillation.TEACHERS},
    "distil": Stage(distillation.distil, recipes.CLASSIFIERS, 14000, 120, None),
    "steady": Stage(steadying.steady, (steadying.NETWORK,), 3000, 32, 32, steadying.MARK),
}
SERVED = ("outline", *recipes.CLASSIFIERS)


def has_gpu() -> bool:
    if keras.backend.backend() == "tensorflow":
        import tensorflow as tf

        return bool(tf.config.list_physical_devices("GPU"))
    return any(device.startswith("gpu") for device in keras.distribution.list_devices())


def train(
    name: str, table: pd.DataFrame, work: Path, seed: int, minutes: float, batch_size: int | None, start: Path | None
) -> None:
    stage, gpu = STAGES[name], has_gpu()
    size = stage.gpu_batch if gpu else stage.cpu_batch
    if size is None or (start and stage.cpu_batch is None):
        print("Left out: this stage needs a GPU, and no --start.", file=sys.stderr)
    elif finished := stage.finished(work):
        print(f"Already trained. Delete {' and '.join(finished)} to train it again.", file=sys.stderr)
    else:
        seed += list(STAGES).index(name)
        keras.utils.set_random_seed(seed)
        keras.mixed_precision.set_global_policy("mixed_bfloat16" if gpu else "float32")
        budget = fitting.Budget(stage.steps, minutes, 40 if gpu else 10)
        try:
            stage.recipe(recipes.Run(table, work, budget, batch_size or size, seed, not gpu, start))
        finally:
            keras.mixed_precision.set_global_policy("float32")
