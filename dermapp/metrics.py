"""Every measure that dermapp reports, and its interval. Inputs are per-image arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dermapp.benchmarks import Figure
from dermapp.images import Floats, Mask

RESAMPLES = 400


def auc(positive: Floats, score: Floats) -> float:
    """scikit-learn's value, by counting pairs, which spares thousands of resamples its input checks."""
    negatives, positives = np.sort(score[~positive]), score[positive]
    below = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(below.mean() / (2 * len(negatives)))


def balanced_accuracy(truth: Floats, label: Floats) -> float:
    """Mean recall over the classes that `truth` has."""
    return float(np.mean([np.mean(label[truth == name] == name) for name in np.unique(truth)]))


def threshold_for(positive_scores: Floats, sensitivity: float) -> float:
    """The highest threshold that at least this share of the positives reach."""
    return float(np.sort(positive_scores)[::-1][int(np.ceil(sensitivity * len(positive_scores) - 1e-9)) - 1])


def specificity_at(positive: Floats, score: Floats, sensitivity: float) -> float:
    return float(np.mean(score[~positive] < threshold_for(score[positive], sensitivity)))


def reliability(confidence: Floats, right: Floats, bins: int = 15) -> tuple[Floats, Floats, Floats]:
    """Mean confidence, share right and count, in each equal-width bin that holds an image."""
    which = np.minimum((confidence * bins).astype(int), bins - 1)
    counts = np.bincount(which)
    used = counts > 0
    return (
        np.bincount(which, confidence)[used] / counts[used],
        np.bincount(which, right)[used] / counts[used],
        counts[used],
    )


def calibration_error(confidence: Floats, right: Floats) -> float:
    said, was, counts = reliability(confidence, right)
    return float(np.average(np.abs(said - was), weights=counts))


def kappa(truth: Floats, rated: Floats, weights: str | None = None) -> float:
    from sklearn import metrics  # seconds to import, which the other measures need not pay

    return float(metrics.cohen_kappa_score(truth, rated, weights=weights))


def dice(a: Mask, b: Mask) -> float:
    return float(2 * (a & b).sum() / (a.sum() + b.sum()))


def draws(measure: Callable[..., Any], *columns: Any, lesions: Any, strata: Any = None) -> list[Any]:
    """`measure(*columns)` on seeded resamples of whole lesions. The same lesions get the same resamples.

    Pass the true labels as `strata` when the measure needs every class: lesions are then drawn within each.
    """
    arrays = [np.asarray(column) for column in columns]
    _, first, lesion_of = np.unique(np.asarray(lesions), return_index=True, return_inverse=True)
    stratum = np.zeros(len(first)) if strata is None else np.asarray(strata)[first]
    pools = [np.flatnonzero(stratum == value) for value in np.unique(stratum)]
    rng, values = np.random.default_rng(0), []
    for _ in range(RESAMPLES):
        times = np.bincount(np.concatenate([rng.choice(pool, len(pool)) for pool in pools]), minlength=len(first))
        rows = np.repeat(np.arange(len(lesion_of)), times[lesion_of])
        values.append(measure(*(array[rows] for array in arrays)))
    return values


def bootstrap(measure: Callable[..., Any], *columns: Any, lesions: Any, strata: Any = None) -> Figure:
    """`measure(*columns)`, with the percentile interval of its `draws`."""
    low, high = np.percentile(draws(measure, *columns, lesions=lesions, strata=strata), [2.5, 97.5])
    return Figure(float(measure(*map(np.asarray, columns))), float(low), float(high), len(lesions))


def share(hits: Any, lesions: Any) -> Figure:
    """A proportion with Wilson's interval, counting each lesion once. Unlike a bootstrap, it holds at 0% and 100%."""
    value, n, z = float(np.mean(hits)), len(set(lesions)), 1.96
    middle, reach = value + z**2 / (2 * n), z * np.sqrt(value * (1 - value) / n + z**2 / (4 * n**2))
    low, high = np.clip(np.array([middle - reach, middle + reach]) / (1 + z**2 / n), 0, 1)
    return Figure(value, float(low), float(high), len(hits))


def rates(positive: Floats, called: Floats) -> dict[str, float]:
    """The measures of a two-by-two table. Precision is 0 where nothing is called positive, as in scikit-learn."""
    tn, fp, fn, tp = np.bincount(2 * positive + called, minlength=4).tolist()
    sensitivity, specificity = tp / (tp + fn), tn / (tn + fp)
    return {
        "accuracy": (tp + tn) / len(positive),
        "sensitivity": sensitivity,
        "specificity": specificity,
        "precision": tp / max(tp + fp, 1),
        "f1": 2 * tp / (2 * tp + fp + fn),
        "balanced_accuracy": (sensitivity + specificity) / 2,
    }
