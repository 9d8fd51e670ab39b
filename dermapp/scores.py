"""The saved per-image scores of the dashboard's own models."""

from functools import cache

import pandas as pd

from dermapp import store
from dermapp.classes import CLASSES
from dermapp.datasets import TITLES
from dermapp.images import Floats

SETS = {
    "isic2018_test": TITLES["isic2018_test"],
    "ph2": TITLES["ph2"],
    "isic2016_test": TITLES["isic2016_test"],
    "held_out": "Held-out source",
    "validation": "Validation",
}


def sets() -> dict[str, str]:
    """The titles of the sets that were scored. No source is held out where HAM10000's table names no clinics."""
    held_out = (store.EVALUATIONS / "held_out.csv").exists()
    return {name: title for name, title in SETS.items() if held_out or name != "held_out"}


@cache
def read(name: str) -> pd.DataFrame:
    return pd.read_csv(store.EVALUATIONS / f"{name}.csv")


def judged(table: pd.DataFrame) -> pd.DataFrame:
    """Without the refused images, which have no probabilities."""
    return table[table["status"] == "ok"]


def confidence(table: pd.DataFrame, model: str) -> tuple[Floats, Floats]:
    """Each image's highest probability, and whether that class was right."""
    probabilities = table[[f"{model}_{label}" for label in CLASSES]].to_numpy()
    return probabilities.max(axis=1), probabilities.argmax(axis=1) == table["label"].map(CLASSES.index).to_numpy()
