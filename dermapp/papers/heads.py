"""Fitted classifiers as plain arrays. The experiments and the Analyze page both predict through these."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy.special import expit, logsumexp, softmax

from dermapp.images import Floats

Arrays = dict[str, Floats]


def project(arrays: Arrays, blocks: Mapping[str, Floats]) -> Floats:
    """Each block of features that the model reads, centred and scaled or cut by PCA, side by side."""
    parts = []
    for name in sorted(blocks):
        if f"{name}.mean" in arrays:
            centred, weights = blocks[name] - arrays[f"{name}.mean"], arrays[f"{name}.weights"]
            parts.append(centred * weights if weights.ndim == 1 else centred @ weights)
    return np.hstack(parts) if parts else np.empty((len(next(iter(blocks.values()))), 0), np.float32)


def svm(arrays: Arrays, x: Floats) -> Floats:
    """One-against-one margins, coupled into shares that sum to 1 (Price et al. 1994). They are not calibrated."""
    support = arrays["support"]  # scikit-learn has this kernel, but takes seconds to import
    squared = np.square(x).sum(axis=1)[:, None] - 2 * x @ support.T + np.square(support).sum(axis=1)
    margins = np.exp(-arrays["gamma"].item() * squared) @ arrays["dual"] + arrays["intercept"]
    count = round((1 + np.sqrt(1 + 8 * margins.shape[1])) / 2)
    first, second = np.triu_indices(count, 1)
    wins = np.zeros((len(x), count, count))
    wins[:, first, second], wins[:, second, first] = margins, -margins
    return softmax(-logsumexp(-2 * wins, axis=2), axis=1)


def _shares(logits: Floats) -> Floats:
    return expit(np.hstack([-logits, logits])) if logits.shape[1] == 1 else softmax(logits, axis=1)


def linear(arrays: Arrays, x: Floats) -> Floats:
    return _shares(x @ arrays["kernel"] + arrays["bias"])


def ann(arrays: Arrays, x: Floats) -> Floats:
    return linear(arrays, np.tanh(x @ arrays["hidden_kernel"] + arrays["hidden_bias"]))


def trees(arrays: Arrays, x: Floats) -> Floats:
    """Boosted trees for two classes, in one table of nodes. A leaf is its own child."""
    nodes = np.tile(arrays["roots"], (len(x), 1))
    for _ in range(arrays["depth"].item()):
        values = np.take_along_axis(x.astype(np.float32), arrays["feature"][nodes], axis=1)
        nodes = np.where(values <= arrays["threshold"][nodes], arrays["left"][nodes], arrays["right"][nodes])
    return _shares(arrays["vote"][nodes].sum(axis=1, keepdims=True))


HEADS: dict[str, Callable[[Arrays, Floats], Floats]] = {"svm": svm, "linear": linear, "ann": ann, "trees": trees}


def melanoma_share(probabilities: Any) -> Any:
    """Melanoma's part of what melanoma and the nevi have together, from probabilities by class."""
    nevi = sum(probabilities[name] for name in ("NV", "ATYP") if name in probabilities)
    return (probabilities["MEL"] + 1e-12) / (probabilities["MEL"] + nevi + 2e-12)
