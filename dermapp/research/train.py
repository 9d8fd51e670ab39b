"""`dermapp train`: the stages from datasets to `models/`."""

import sys
from collections.abc import Callable
from pathlib import Path

import keras
import pandas as pd

from dermapp import datasets, store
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
from dermapp.research.screening.examples import clinical_photos

#: The stages that read a set of their own, which `dermapp data` does not bring: its folder, and how it is listed.
_OWN_SETS: dict[str, tuple[str, Callable[[], object]]] = {
    "abcd": ("ph2", datasets.ph2),
    "screening": ("clinical_photos", clinical_photos),
}
_NEED_MASKS = ("outline", "screening")


def _lack(stage: str, table: pd.DataFrame) -> str | None:
    """What a stage needs and the user does not have. A set that is there but damaged raises now, and not hours in."""
    if stage in _NEED_MASKS and splits.masked(table).empty:
        return "lesion masks, named ID_segmentation.png"
    if stage in _OWN_SETS:
        folder, listing = _OWN_SETS[stage]
        if not (datasets.root() / folder).is_dir():
            return f"the folder {folder} in DERMAPP_DATA"
        listing()
    return None


def possible(stages: list[str], table: pd.DataFrame, named: bool) -> list[str]:
    """The stages that the user's data allow. The others keep what is in `models/`, or are an error if `named`."""
    lacks = {stage: f"The stage {stage} needs {lack}." for stage in stages if (lack := _lack(stage, table))}
    if lacks and named:
        raise DermappError(" ".join(lacks.values()))
    for sentence in lacks.values():
        print(f"{sentence} It is left out, and its part of {store.MODELS} stays as it is.", file=sys.stderr)
    return [stage for stage in stages if stage not in lacks]


def train(
    stages: list[str], named: bool, work: Path, seed: int, minutes: float, batch_size: int | None, start: Path | None
) -> None:
    table = splits.for_training()
    stages = possible(stages, table, named)
    if start and (absent := [s for s in stages if s in SERVED and not (start / f"{s}.json").exists()]):
        raise DermappError(f"{start} holds no finished {' or '.join(absent)} to start from.")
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
