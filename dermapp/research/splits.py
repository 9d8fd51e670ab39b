"""Which lesions train the models, and which choose among them."""

import zlib

import numpy as np
import pandas as pd

from dermapp import datasets
from dermapp.classes import CLASSES
from dermapp.images import Floats

#: HAM10000's scanned slides: no model trains on them, so they stand in for a clinic that we don't have.
HELD_OUT_SOURCE = "vienna_dias"


def fold(lesion: str, folds: int) -> int:
    """A lesion's fold follows from its id alone, so it is the same on every machine and survives adding data."""
    return zlib.crc32(lesion.encode()) % folds


def development() -> pd.DataFrame:
    """HAM10000 and ISIC 2019, with a `split` column: train, validation (a tenth of lesions) or held_out."""
    table = pd.concat([datasets.ham10000(), datasets.isic2019()], ignore_index=True)
    held_out = table["lesion"].isin(table.loc[table["source"] == HELD_OUT_SOURCE, "lesion"])
    validation = table["lesion"].map(lambda lesion: fold(lesion, 10) == 0)
    return table.assign(split=np.select([held_out, validation], ["held_out", "validation"], "train"))


def for_training() -> pd.DataFrame:
    """`development` in each image's true proportions. It opens every file, so an unreadable one raises now."""
    return datasets.with_true_aspects(development())


def masked(table: pd.DataFrame) -> pd.DataFrame:
    """The training images that have a lesion mask. ISIC's downloads bring none."""
    return table[(table["split"] == "train") & table["mask"].notna()]


def labels(table: pd.DataFrame) -> Floats:
    """Each row's place in `CLASSES`."""
    return table["label"].map(CLASSES.index).to_numpy()


def sampling_weights(table: pd.DataFrame) -> pd.Series:
    """How often training draws each image: rare classes and other clinics more, a much-photographed lesion less."""
    weights = table.groupby("label")["label"].transform("size") ** -0.6
    weights *= table.groupby("lesion")["lesion"].transform("size") ** -0.5
    weights *= np.where(table["source"] == "isic2019", 2.5, 1.0)
    return weights / weights.sum()
