"""Pixel staging: skin, nevus, atypical nevus or melanoma for single pixels of 150 PH2 images."""

from functools import cache, partial

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier

from dermapp import datasets
from dermapp.images import Floats, Pixels
from dermapp.papers import pixels
from dermapp.research.papers import learners, sampling
from dermapp.research.papers.experiment import Budget, Experiment, Fold, Source, Split

COMPONENTS = 17
_IMAGE_POINTS = 100  # pixels that vote on the class of a leaderboard image
_STRUCTURES = ("network", "dots", "streaks", "regression", "veil")
_STRUCTURE_CODES = {"A": 0, "T": 1, "P": 1, "AT": 2}  # absent, typical, present, atypical
_MLP = MLPClassifier((50, 50, 25), alpha=1e-5, batch_size=32, max_iter=20)
_CLASSIFIERS = {
    "svm": (learners.rbf_svm(1000, 0.01), "RBF SVM, C = 1000, γ = 0.01"),
    "gbt": (
        learners.estimator(
            HistGradientBoostingClassifier(max_iter=150, max_depth=7, early_stopping=False, max_bins=63)
        ),
        "150 rounds of boosted trees of depth 7, at a rate of 0.1",
    ),
    "rf": (learners.estimator(RandomForestClassifier(140, max_depth=7)), "A forest of 140 trees of depth 7"),
    "nb": (learners.estimator(GaussianNB()), "Gaussian naive Bayes"),
    "mlp": (learners.estimator(_MLP), "An MLP of 50, 50 and 25 units, 20 epochs, with L2 in place of L1 decay"),
}


def _points(image: str, count: int) -> tuple[Floats, Floats]:
    """Rows and columns drawn evenly over the frame. A longer draw starts with the same pixels."""
    rows, columns = (sampling.generator(image).random((count, 2)) * (pixels.HEIGHT, pixels.WIDTH)).astype(int).T
    return rows, columns


def _features(count: int, labelled: bool, rgb: Pixels, row: pd.Series) -> Floats:
    values = pixels.features(rgb, *_points(row["image"], count))
    if not labelled:
        return values
    return np.hstack([values, np.tile([_STRUCTURE_CODES[row[name]] for name in _STRUCTURES], (count, 1))])


def _by_pixel(table: pd.DataFrame, count: int) -> pd.DataFrame:
    return table.merge(pd.DataFrame({"point": range(count)}), how="cross")


@cache
def _ph2_pixels(count: int, seed: int) -> pd.DataFrame:
    """Three quarters of each class, with each pixel outside the dermatologist's outline labelled as skin."""
    table = sampling.ph2_by_diagnosis()
    table = table[sampling.assign_folds(table, 4, seed) > 0]
    inside = []
    for image, path in zip(table["image"], table["mask"], strict=True):
        mask, (rows, columns) = datasets.read_mask(path), _points(image, count)
        inside.append(mask[rows * mask.shape[0] // pixels.HEIGHT, columns * mask.shape[1] // pixels.WIDTH])
    table = _by_pixel(table.assign(truth=table["label"]), count)
    table["pixel"] = table["image"] + "/" + table["point"].astype(str)
    return table.assign(label=table["label"].where(np.concatenate(inside), "SKIN"))


def _cross_validation(count: int, unit: str, budget: Budget) -> list[Fold]:
    table = _ph2_pixels(budget.pixels, budget.seed)
    fold = sampling.assign_folds(table.assign(label=table["truth"]), count, budget.seed, unit)
    return [Fold(table[fold != index], table[:0], {"ph2": table[fold == index]}) for index in range(count)]


def _whole(budget: Budget) -> list[Fold]:
    table = _ph2_pixels(budget.pixels, budget.seed)
    return [Fold(table, table[:0], {"isic2018": _by_pixel(sampling.melanoma_or_nevus("isic2018_test"), _IMAGE_POINTS)})]


def experiments(budget: Budget) -> list[Experiment]:
    count = max(budget.pixels, _IMAGE_POINTS)
    with_labels = Source("pixels-labelled", partial(_features, count, True), {"values": np.stack})
    without = Source("pixels", partial(_features, count, False), {"values": np.stack})
    departures = (
        "The paper does not name its 150 images: ours are a seeded three quarters of each class, without augmentation.",
        "Its features add up to 30 and it counts 26: we keep all that it lists, and PCA cuts them to 17.",
        "Its nine texture values are read as range, SD and entropy in windows of 3, 9 and 15 pixels.",
    )
    data = "150 PH2 images"
    protocols = {}
    for folds in (10, 4):
        mixed = f"{folds} folds of pixels, so that every image is on both sides"
        protocols[f"paper{folds}"] = (
            Split(data, mixed, pixels.CLASSES, partial(_cross_validation, folds, "pixel", budget), honest=False),
            with_labels,
        )
        protocols[f"honest{folds}"] = (
            Split(
                data, f"{folds} folds of lesions", pixels.CLASSES, partial(_cross_validation, folds, "lesion", budget)
            ),
            without,
        )
    method = f"a separate test set, where {_IMAGE_POINTS} pixels of each image pool their probabilities"
    protocols["whole"] = (Split(data, method, pixels.CLASSES, partial(_whole, budget)), without)
    unlabelled = ("The dermatologists' five structure labels are left out, since a new image has none.",)
    return [
        Experiment(
            f"{protocol}-{name}",
            split,
            source,
            {"values": COMPONENTS},
            learner,
            model,
            f"{budget.pixels} random pixels an image",
            departures + unlabelled * (source is without),
            budget.seed,
        )
        for protocol, (split, source) in protocols.items()
        for name, (learner, model) in _CLASSIFIERS.items()
    ]
