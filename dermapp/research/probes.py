"""The served transformer's head: a linear probe on each of four middle blocks.

The last two blocks learn the training images by heart, and are then sure and wrong about others, so they don't ship.
"""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from dermapp.classes import CLASSES
from dermapp.images import Floats
from dermapp.inputs import Frame
from dermapp.research import journal, splits, views
from dermapp.runtime import Network

DEPTHS = (4, 6, 8, 10)
#: Each probe's weight in the logits. Together they count twice as much as the CNN, which is more often sure and wrong.
WEIGHT = 0.5
#: Marks and veils mostly move an image between melanoma and nevus, so that contrast is fitted under the firm penalty.
#: The other classes have few images, and it would leave them underfitted.
_FIRM, _LOOSE = 20.0, 3.0
_PAIR = [CLASSES.index("MEL"), CLASSES.index("NV")]
#: How much more is charged for leaning on a direction that a re-save or a mark moves in.
_STEADINESS = 200.0
_USUAL_IMAGES = 200


@cache
def _network(path: Path) -> Network:
    return Network(path.read_bytes())


def _features(path: Path, job: journal.Row) -> Floats:
    return Frame(views.pixels(job)).through(_network(path))[0]


def _pooled(path: Path, job: journal.Row) -> Floats:
    return _features(path, job).mean(axis=(0, 1), dtype=float).round(4)


def _measure_all(jobs: pd.DataFrame, network: Path) -> Floats:
    """The mean features of each job, from a LiteRT file that gives the feature maps at `DEPTHS`."""
    return views.collect(jobs, partial(_pooled, network), network.read_bytes(), network.with_suffix(""))


def fit(values: Floats, shifts: Sequence[Floats], labels: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """One probe's kernel and bias. Each group of `shifts` counts the same, however many rows it has."""
    centre, scale = values.mean(axis=0), values.std(axis=0)
    variances, axes = np.linalg.eigh(sum((group / scale).T @ (group / scale) / len(group) for group in shifts))
    basis = axes / np.sqrt(1 + _STEADINESS * variances) / scale[:, None]
    inputs, emphasis = (values - centre) @ basis, weights / weights.mean()

    def under(penalty: float) -> Floats:
        """The kernel, with the bias as its last row."""
        model = LogisticRegression(C=1 / penalty, max_iter=1000).fit(inputs, labels, sample_weight=emphasis)
        kernel = basis @ model.coef_.T
        return np.vstack([kernel, model.intercept_ - centre @ kernel])

    probe = under(_LOOSE)
    firmer = (under(_FIRM) - probe)[:, _PAIR]
    probe[:, _PAIR] += firmer - firmer.mean(axis=1, keepdims=True)
    return probe[:-1], probe[-1]


def head(jobs: pd.DataFrame, network: Path, seed: int) -> list[Floats]:
    """The kernel and bias of all the probes as one dense layer, fitted on the plain images of `views.plan`."""
    measure_all = partial(_measure_all, network=network)
    values = measure_all(jobs)
    shifts = views.shifts(jobs, values, measure_all, seed), *views.veils(jobs, values, measure_all, seed)
    labels, weights = splits.labels(jobs), splits.sampling_weights(jobs).to_numpy()
    blocks = zip(*(np.hsplit(array, len(DEPTHS)) for array in (values, *shifts)), strict=True)
    kernels, biases = zip(*(fit(block, moves, labels, weights) for block, *moves in blocks), strict=True)
    return [WEIGHT * np.concatenate(kernels), WEIGHT * np.sum(biases, axis=0)]


def usual(jobs: pd.DataFrame, network: Path) -> Floats:
    """The mean feature map of some training images. Middle blocks mostly say where a patch is, which hides the rest."""
    first: Any = jobs.head(_USUAL_IMAGES).to_dict("records")
    return np.mean([_features(network, job) for job in first], axis=0)
