"""`dermapp train`: the stages from datasets to `models/`."""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import keras
import pandas as pd

from dermapp import store
from dermapp.errors import DermappError
from dermapp.research import (
    abcd_agreement,
    calibration,
    classical,
    export,
    fitting,
    manifest,
    networks,
    recipes,
    screening,
    similar,
    splits,
)

#: Each network stage's recipe and steps, and its batch size on a GPU and on a CPU.
NETWORK_STAGES: dict[str, tuple[Callable[[recipes.Run], None], int, int, int]] = {
    "outline": (recipes.outline, 4000, 64, 8),
    "efficientnet": (partial(recipes.fine_tune, "efficientnet"), 4000, 96, 24),
    "dinov2": (partial(recipes.fine_tune, "dinov2"), 4000, 96, 16),
}


def _has_gpu() -> bool:
    if keras.backend.backend() == "tensorflow":
        import tensorflow as tf

        return bool(tf.config.list_physical_devices("GPU"))
    return any(device.startswith("gpu") for device in keras.distribution.list_devices())


def export_networks(table: pd.DataFrame, work: Path) -> None:
    """Convert the trained networks to LiteRT, and record how they were trained."""
    records = {stage: work / f"{stage}.json" for stage in NETWORK_STAGES}
    if unfinished := [stage for stage, record in records.items() if not record.exists()]:
        raise DermappError(f"Train first: dermapp train {' '.join(unfinished)}")
    files = {}
    for name in (*recipes.CLASSIFIERS, "outline"):
        network = networks.outliner() if name == "outline" else networks.classifier(name)
        networks.load_variables(network.weights, work / f"{name}.safetensors")
        files[f"{name}.tflite"] = export.to_litert(network if name == "outline" else networks.served(network))
    training = {stage: json.loads(record.read_text()) for stage, record in records.items()}
    images = {split: int(count) for split, count in table["split"].value_counts().items()}
    manifest.record(files, outline={"file": "outline.tflite"}, training=training | {"images": images})


def train(stages: list[str], work: Path, seed: int, minutes: float, batch_size: int | None, start: Path | None) -> None:
    if start and (absent := [s for s in stages if s in NETWORK_STAGES and not (start / f"{s}.json").exists()]):
        raise DermappError(f"{start} holds no finished {' or '.join(absent)} to start from.")
    table = splits.development()
    for stage in stages:
        print(f"Stage: {stage}", file=sys.stderr)
        keras.utils.set_random_seed(seed)
        keras.mixed_precision.set_global_policy(
            "mixed_bfloat16" if stage in NETWORK_STAGES and _has_gpu() else "float32"
        )
        if stage in NETWORK_STAGES:
            if (work / f"{stage}.json").exists():
                print(f"Already trained. Delete {work / stage}.json to train it again.", file=sys.stderr)
                continue
            recipe, steps, large, small = NETWORK_STAGES[stage]
            size = batch_size or (large if _has_gpu() else small)
            stage_seed = seed + list(NETWORK_STAGES).index(stage)
            recipe(recipes.Run(table, work, fitting.Budget(steps, minutes), size, stage_seed, not _has_gpu(), start))
        elif stage == "export":
            export_networks(table, work)
        elif stage == "classical":
            classical.train(table, work, seed)
        elif stage == "screening":
            screening.train(table, work, seed)
        elif stage == "abcd":
            abcd_agreement.fit()
        elif stage == "similar":
            similar.build(table, work)
        else:
            calibration.calibrate(table, work)
    print(f"Wrote {store.MODELS}. Run `dermapp evaluate` to bring the scores and figures up to date.", file=sys.stderr)
