"""ABCD against Inception: benign or malignant, trained on ten balanced resamples and tested on PH2."""

from functools import partial

import numpy as np
import pandas as pd

from dermapp.classes import CANCERS
from dermapp.datasets import true_aspect
from dermapp.images import Floats, Pixels
from dermapp.papers import descriptors, sectors
from dermapp.research.papers import learners, neural, sampling
from dermapp.research.papers.cache import each
from dermapp.research.papers.experiment import Budget, Experiment, Fold, Source, Split

CLASSES = ("BEN", "MAL")
RESAMPLES = 10
_BENIGN_SHARE = 0.65  # of the benign images, in each resample
_COPIES = 3  # of each training image, the image itself included, where the network is fine-tuned


def _binary(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(label=np.where(table["label"].isin(CANCERS), "MAL", "BEN"))


def _folds(budget: Budget, copies: int) -> list[Fold]:
    """The first resample also meets the leaderboard's test set."""
    table = _binary(sampling.dataset("development"))
    malignant = sampling.take(table[table["label"] == "MAL"], budget.malignant, budget.seed)
    benign = sampling.take(table[table["label"] == "BEN"], round(len(malignant) / _BENIGN_SHARE), budget.seed)
    folds = []
    for index in range(RESAMPLES):
        seed = (budget.seed, index)
        drawn = pd.concat([malignant, sampling.take(benign, len(malignant), seed)])
        validating = sampling.assign_folds(drawn, 10, seed) < 3
        train = sampling.grown(drawn[~validating], copies * int((~validating).sum()), seed)
        tests = {"ph2": _binary(sampling.dataset("ph2"))}
        if index == 0:
            tests["isic2018"] = sampling.melanoma_or_nevus("isic2018_test")
        folds.append(Fold(train, drawn[validating], tests))
    return folds


def _features(rgb: Pixels, row: pd.Series) -> Floats:
    return sectors.describe(rgb, true_aspect(rgb.shape[1], rgb.shape[0], row["aspect"]))


def experiments(budget: Budget) -> list[Experiment]:
    def split(copies: int) -> Split:
        data = "HAM10000 and ISIC 2019; melanoma, BCC and AKIEC are malignant"
        method = "ten balanced resamples, each 70% training and 30% validation by lesion; a separate test set"
        return Split(data, method, CLASSES, partial(_folds, budget, copies))

    size = f"{2 * budget.malignant:,} images" if budget.malignant else "every malignant image and as many benign"
    departures = (
        "The paper's resamples hold 19,932 images, 1,011 of them from a set that is available only on request.",
        "Images with pen marks or coloured patches stay in; the paper removes 220.",
    )
    trees = Experiment(
        "trees",
        split(1),
        Source("sectors", _features, {"sectors": np.stack}),
        {"sectors": None},
        learners.adaboost,
        "Homology outline, 20 shape and colour features, boosted trees",
        f"{size} a resample",
        (
            *departures,
            "Cubical Ripser computes the homology, at 96 px. The paper uses Ripser.py.",
            "Where homology finds no lesion clear of the border, the features describe the whole frame.",
            "The paper names no settings for its trees: these are MATLAB's Boosted Trees preset.",
            "The paper gives no values for its six reference colours: ours are plain sRGB swatches.",
        ),
        budget.seed,
    )
    side = budget.inception_side
    if budget.fine_tune:
        name, block, learner = "pixels", each(partial(descriptors.shrunk, side=side)), neural.fine_tuned("inception")
        note = f"Each image has {_COPIES - 1} fixed augmented copies, turned by up to 20° where the paper turns by 90°."
    else:
        name, block, learner = "inception", neural.frozen("inception", side), learners.softmax_head
        note = "The network is frozen and only its output layer trains, unaugmented. The paper fine-tunes at 299 px."
    inception = Experiment(
        "inception",
        split(_COPIES if budget.fine_tune else 1),
        Source("inception", lambda rgb, _: descriptors.shrunk(rgb, side), {name: block}),
        {name: None},
        learner,
        f"Inception-v3, {'fine-tuned' if budget.fine_tune else 'frozen'}",
        f"{size} a resample, at {side} px",
        (*departures, note),
        budget.seed,
    )
    return [trees, inception]
