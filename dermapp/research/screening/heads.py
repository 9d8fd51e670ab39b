"""From labelled features to the screen's heads and thresholds."""

from dataclasses import replace

import numpy as np
import pandas as pd
import safetensors.numpy
from sklearn.linear_model import LogisticRegression

from dermapp.images import Floats
from dermapp.screening import FAULTS, HEADS, Heads, Usual

#: The share of validation and held-out dermoscopy that each head may fire on.
FALSE_RATES = {"bare_skin": 0.001, "blurred": 0.001, "not_skin": 0.001, "clinical": 0.025}
#: Familiar clinics alone would allow far lower thresholds. With ISIC 2019 left out of the fit, those refused
#: about 3% of its images. Bare skin's is high, since the outline's second opinion catches nearly all that it misses.
FLOORS = {"bare_skin": 1.0, "blurred": 0.5, "not_skin": 5.0, "clinical": -np.inf}
#: A few sample photos can't span all that isn't skin, so that head also counts the distance from skin.
_STRANGENESS_WEIGHT = 3.0
_EMBEDDING, _AXES = 960, 256
#: The pixel measures are few, so they are held back less than the network's features.
_MEASURE_GAIN = 4


def _usual(embeddings: Floats, scale: Floats) -> Usual:
    variances, axes = np.linalg.eigh(np.cov((embeddings / scale).T))
    stored = axes[:, -_AXES:].astype(np.float16).astype(np.float32)
    return Usual(embeddings.mean(axis=0), scale, stored, np.append(variances[-_AXES:], variances[:-_AXES].mean()))


def fit(features: Floats, facts: pd.DataFrame) -> Heads:
    """Fit on the rows of `facts` whose split is train, and set thresholds on the other untouched dermoscopy."""
    training = (facts["split"] == "train").to_numpy()
    x, labels = features[training], facts["label"].to_numpy(str)[training]
    centre, scale = x.mean(axis=0), x.std(axis=0) + 0.02
    scale[_EMBEDDING:] /= _MEASURE_GAIN
    standard, lesion = (x - centre) / scale, ~np.isin(labels, list(FAULTS))

    classes = np.select([labels == fault for fault in FAULTS], list(range(1, len(FAULTS) + 1)))
    faults = LogisticRegression(C=0.003, max_iter=500).fit(standard, classes)
    clinical = LogisticRegression(C=0.005, class_weight="balanced", max_iter=500)
    clinical.fit(standard[lesion], labels[lesion] == "clinical")
    # A fault's score is its log odds against "a lesion".
    weights = (np.vstack([faults.coef_[1:] - faults.coef_[0], clinical.coef_]) / scale).T
    biases = np.append(faults.intercept_[1:] - faults.intercept_[0], clinical.intercept_) - centre @ weights

    usual = _usual(x[lesion | (labels == "bare_skin"), :_EMBEDDING], scale[:_EMBEDDING])
    strangeness = np.array([_STRANGENESS_WEIGHT * (head == "not_skin") for head in HEADS])
    heads = Heads(usual, weights, biases, strangeness, np.array([FLOORS[head] for head in HEADS]))
    checks = heads.scores(features[~training & (facts["recipe"] == "plain") & (facts["label"] == "dermoscopy")])
    allowed = [np.quantile(scores, 1 - FALSE_RATES[head]) for head, scores in zip(HEADS, checks.T, strict=True)]
    return replace(heads, thresholds=np.maximum(heads.thresholds, allowed).round(3))


def to_bytes(heads: Heads) -> bytes:
    """Every array but the thresholds, which the manifest holds."""
    arrays = vars(heads.usual) | {name: getattr(heads, name) for name in ("weights", "biases", "strangeness_weights")}
    return safetensors.numpy.save(
        {name: np.ascontiguousarray(a, np.float16 if name == "axes" else np.float32) for name, a in arrays.items()}
    )
