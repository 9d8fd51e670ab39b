"""Fitting the limits of asymmetry and colour to PH2's dermatologists, and scoring them out of fold."""

from itertools import product

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold
from tqdm import tqdm

from dermapp import analysis, datasets, images, store
from dermapp.features import COLORS, abcd, colour, symmetry
from dermapp.features.lesion import Lesion
from dermapp.files import write_whole
from dermapp.images import Floats
from dermapp.research import manifest

FOLDS = 10
#: Candidates for contour, colour and structure. Each range is bounded, so that each aspect can decide alone.
_ASYMMETRY_GRID = np.array(
    list(product(np.geomspace(0.2, 0.6, 8), np.geomspace(5, 20, 30), np.geomspace(0.75, 3, 6)))
).round(3)
_COLOR_GRID = np.array([0.01, 0.02, 0.05, 0.1, 0.2, 0.3])
#: The limits are the mean of this many best candidates, which varies less between samples than the single best.
_BEST = 20


def _measure() -> tuple[pd.DataFrame, Floats, Floats]:
    """PH2's labels, and under the app's own outline each image's mismatches and colour shares."""
    table = datasets.ph2()
    mismatches, shares = [], []
    for path in tqdm(table["path"], desc="Measuring PH2", unit="image"):
        reading = analysis.read(images.load(path))
        lesion = Lesion(reading.measured, reading.mask).cleaned()
        mismatches.append(symmetry.fold(lesion).mismatch)
        shares.append(colour.color_map(lesion)[1])
    return table, np.array(mismatches), np.array(shares)


def _asymmetry(mismatches: Floats, limits: Floats) -> Floats:
    return abcd.asymmetric(abcd.calmest_axes(mismatches, limits)[1]).sum(axis=-1)


def _kappas(truth: Floats, rated: Floats) -> Floats:
    """Quadratic weighted kappa of each row of ratings, all at once. For yes or no, it equals plain kappa."""
    truth, rated = truth.astype(float), rated.astype(float)
    by_chance = rated.var(axis=1) + truth.var() + np.square(rated.mean(axis=1) - truth.mean())
    return 1 - np.square(rated - truth).mean(axis=1) / by_chance


def fit_asymmetry(mismatches: Floats, truth: Floats) -> Floats:
    kappas = _kappas(truth, np.array([_asymmetry(mismatches, limits) for limits in _ASYMMETRY_GRID]))
    best = _ASYMMETRY_GRID[np.argsort(-kappas, kind="stable")[:_BEST]]
    return (1 / (1 / best).mean(axis=0)).round(3)


def fit_colors(shares: Floats, truth: Floats) -> Floats:
    rated = np.array([abcd.counted(shares, limit) for limit in _COLOR_GRID])
    return _COLOR_GRID[[_kappas(truth[:, index], rated[..., index]).argmax() for index in range(len(COLORS))]]


def fit() -> None:
    """Record the limits that ship, fitted on all of PH2."""
    table, mismatches, shares = _measure()
    asymmetry = fit_asymmetry(mismatches, table["asymmetry"].to_numpy())
    colors = fit_colors(shares, table[list(COLORS)].to_numpy())
    manifest.record(
        abcd={
            "asymmetry_limits": dict(zip(symmetry.ASPECTS, asymmetry.tolist(), strict=True)),
            "color_limits": dict(zip(COLORS, colors.tolist(), strict=True)),
        }
    )


def out_of_fold(table: pd.DataFrame, mismatches: Floats, shares: Floats) -> pd.DataFrame:
    """Each image's labels, beside its ratings under limits that were fitted without it."""
    asymmetry_true, colors_true = table["asymmetry"].to_numpy(), table[list(COLORS)].to_numpy()
    asymmetry, colors = np.empty_like(asymmetry_true), np.empty_like(colors_true)
    for seen, unseen in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(table, asymmetry_true):
        asymmetry[unseen] = _asymmetry(mismatches[unseen], fit_asymmetry(mismatches[seen], asymmetry_true[seen]))
        colors[unseen] = abcd.counted(shares[unseen], fit_colors(shares[seen], colors_true[seen]))
    columns = {"image": table["image"], "asymmetry_true": asymmetry_true, "asymmetry": asymmetry}
    for index, name in enumerate(COLORS):
        columns |= {f"{name}_true": colors_true[:, index], name: colors[:, index]}
    return pd.DataFrame(columns)


def evaluate() -> None:
    write_whole(store.EVALUATIONS / "abcd_ph2.csv", out_of_fold(*_measure()).to_csv(index=False))
