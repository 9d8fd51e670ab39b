"""`dermapp train`: the stages from datasets to `models/`."""

import sys
from pathlib import Path

import keras

from dermapp import store
from dermapp.errors import DermappError
from dermapp.research import (
    abcd_agreement,
    calibration,
    classical,
    network_stages,
    shipping,
    similar,
    splits,
)
from dermapp.research.network_stages import SERVED
from dermapp.research.screening import training as screening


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
            shipping.export_networks(table, work, seed)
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
