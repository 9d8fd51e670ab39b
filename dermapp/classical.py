"""The classical model: an ensemble of small perceptrons that reads only the handcrafted features."""

from functools import cache

import numpy as np
import safetensors.numpy

from dermapp import store
from dermapp.classes import CLASSES
from dermapp.errors import DermappError
from dermapp.features import FEATURES, Measurements
from dermapp.features.texture import LBP_BINS
from dermapp.images import Floats

FILE = "classical.safetensors"
#: The measures that have a spread on record: the row, then what the page shows besides.
REFERENCED = (*FEATURES, "asymmetry", "border", "colors", *(f"lbp_{index}" for index in range(LBP_BINS)))
REFERENCE_CLASSES = ("NV", "MEL")
REFERENCE_PERCENTILES = (5, 25, 50, 75, 95)
#: A feature counts as at most this many standard deviations from typical, so one odd value can't decide.
LIMIT = 4.0

#: `centre` and `scale` by feature; then, by member, `hidden`, `hidden_bias`, `output` and `output_bias`.
Weights = dict[str, Floats]


def referenced(measurements: Measurements) -> list[float]:
    """The values that `REFERENCED` names."""
    abcd = measurements.abcd
    return [*measurements.row.values(), abcd.asymmetry, abcd.border, abcd.colors, *measurements.lbp]


def standardise(values: Floats, weights: Weights) -> Floats:
    return np.clip((values - weights["centre"]) / weights["scale"], -LIMIT, LIMIT).astype(np.float32)


def forward(values: Floats, weights: Weights) -> Floats:
    """Images × features, standardised, to images × classes: the mean of the members' logits."""
    hidden = np.maximum(values @ weights["hidden"] + weights["hidden_bias"][:, None], 0)
    return (hidden @ weights["output"] + weights["output_bias"][:, None]).mean(axis=0)


def logits(row: dict[str, float]) -> Floats:
    """In the order of `CLASSES`."""
    return forward(standard(row)[None], _weights())[0].astype(float)


def drivers(row: dict[str, float], label: str) -> list[tuple[str, float]]:
    """Each feature's push towards the class, the largest in size first, by integrated gradients.

    They add up to how far the class's logit, less the mean logit, has moved from a lesion typical in every feature.
    """
    weights, values = _weights(), standard(row)
    start, change = weights["hidden_bias"], values @ weights["hidden"]
    # The share of the straight path from the typical lesion over which each unit is active.
    rise = np.maximum(start + change, 0) - np.maximum(start, 0)
    active = np.divide(rise, change, out=(start > 0).astype(np.float32), where=np.abs(change) > 1e-6)
    towards = weights["output"][..., CLASSES.index(label)] - weights["output"].mean(axis=2)
    pushes = values * (weights["hidden"] @ (active * towards)[..., None]).mean(axis=0)[:, 0]
    return sorted(zip(FEATURES, pushes.tolist(), strict=True), key=lambda driver: -abs(driver[1]))


@cache
def reference() -> dict[str, dict[str, list[float]]]:
    """For each measure in `REFERENCED`, its `REFERENCE_PERCENTILES` among the training nevi and melanomas."""
    spreads = _weights()["reference"].tolist()
    return {
        name: dict(zip(REFERENCE_CLASSES, spread, strict=True))
        for name, spread in zip(REFERENCED, spreads, strict=True)
    }


def standard(row: dict[str, float]) -> Floats:
    """Each feature in standard deviations from the training mean."""
    return standardise(np.array([row[name] for name in FEATURES]), _weights())


@cache
def _weights() -> Weights:
    weights = safetensors.numpy.load(store.read(FILE))
    if weights.pop("names").tobytes().decode().split() != list(REFERENCED):
        raise DermappError(f"{FILE} was trained on other features: reinstall dermapp, or run `dermapp train`.")
    return {name: array.astype(np.float32) for name, array in weights.items()}
