"""`dermapp train`: the stages from datasets to `models/`."""

import json
import sys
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
    manifest,
    network_stages,
    networks,
    similar,
    splits,
)
from dermapp.research.network_stages import SERVED
from dermapp.research.screening import training as screening


def export_networks(table: pd.DataFrame, work: Path) -> None:
    """Convert the trained networks to LiteRT, and record how they were trained."""
    records = {stage: work / f"{stage}.json" for stage in SERVED}
    if unfinished := [stage for stage, record in records.items() if not record.exists()]:
        raise DermappError(f"Train first: dermapp train {' '.join(unfinished)}")
    files = {}
    for name in SERVED:
        network = networks.outliner() if name == "outline" else networks.classifier(name)
        networks.load_variables(network.weights, work / f"{name}.safetensors")
        files[f"{name}.tflite"] = export.to_litert(network if name == "outline" else networks.served(network))
    training = {stage: json.loads(record.read_text()) for stage, record in records.items()}
    images = {split: int(count) for split, count in table["split"].value_counts().items()}
    manifest.record(files, outline={"file": "outline.tflite"}, training=training | {"images": images})


def train(stages: list[str], work: Path, seed: int, minutes: float, batch_size: int | None, start: Path | None) -> None:
    if start and (absent := [s for s in stages if s in SERVED and not (start / f"{s}.json").exists()]):
        raise DermappError(f"{start} holds no finished {' or '.join(absent)} to start from.")
    table = splits.development()
    for stage in stages:
        print(f"Stage: {stage}", file=sys.stderr)
        keras.utils.set_random_seed(seed)
        if stage in network_stages.STAGES:
            network_stages.train(stage, table, work, seed, minutes, batch_size, start)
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
