"""What an experiment is made of, and the two budgets that it can run under."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from dermapp.images import Floats, Pixels
from dermapp.papers.heads import Arrays


@dataclass(frozen=True)
class Budget:
    """Every size that the scaled-down run cuts. Rows of one table share one budget."""

    name: str
    side: int  # the input of the five-block CNN, and of the frozen networks that it is compared with
    width: int  # filters in its first block
    batch: int
    epochs: int
    epoch_images: int | None  # None for the whole training set
    malignant: int | None  # images in each balanced resample's malignant half; None for all
    inception_side: int
    resnet_side: int
    per_class: Mapping[str, int]  # training images that each class is cut or augmented to, by dataset
    validation: int | None  # validation images of each class; None for all
    pixels: int  # sampled from each PH2 image
    fine_tune: bool
    seed: int = 0


SCALED = Budget("scaled", 64, 16, 32, 14, 2400, 900, 139, 96, {"ham10000": 500, "ph2": 170}, 60, 20, False)
FULL = Budget("full", 224, 32, 128, 100, None, None, 299, 224, {"ham10000": 4200, "ph2": 1500}, None, 200, True)


@dataclass(frozen=True, eq=False)
class Fold:
    """Tables with the columns of `datasets`, and `copy`: 0 for an image itself, 1 and up for its augmented copies.

    A table with a `point` column has a row for each sampled pixel.
    """

    train: pd.DataFrame
    validation: pd.DataFrame
    tests: Mapping[str, pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Split:
    data: str
    method: str
    classes: tuple[str, ...]
    folds: Callable[[], list[Fold]]
    honest: bool = True  # whether it means to keep each lesion on one side


@dataclass(frozen=True, eq=False)
class Source:
    """Blocks of features that are computed together and cached under `name`."""

    name: str
    prepare: Callable[[Pixels, pd.Series], Floats]  # from an image and its row in the table
    blocks: Mapping[str, Callable[[list[Floats]], Floats]]  # from a batch of what `prepare` gives


@dataclass(frozen=True, eq=False)
class Sample:
    """What a learner reads. `labels` index the split's classes."""

    features: Floats
    pixels: Pixels | None
    labels: Floats


@dataclass(frozen=True, eq=False)
class Fitted:
    predict: Callable[[Sample], Floats]
    converged: bool
    arrays: Arrays = field(default_factory=dict)  # enough to predict without the library, where a model ships


#: Training sample, validation sample, a folder for checkpoints and a seed.
Learner = Callable[[Sample, Sample, Path, int], Fitted]


@dataclass(frozen=True, eq=False)
class Experiment:
    name: str
    split: Split
    source: Source
    #: The blocks that the model reads, each with its number of principal components, or None to keep it whole.
    inputs: Mapping[str, int | None]
    learner: Learner
    model: str
    budget: str
    departures: tuple[str, ...]
    seed: int = 0
