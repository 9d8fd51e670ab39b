"""The scikit-learn classifiers, each as a `Learner`."""

import copy
import itertools
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.ensemble import AdaBoostClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from dermapp.images import Floats
from dermapp.papers import heads
from dermapp.papers.heads import Arrays
from dermapp.research.papers.experiment import Fitted, Learner, Sample


def projection(name: str, block: Floats, components: int | None) -> Arrays:
    """What `heads.project` needs to standardise a block and cut it by PCA, leaving a mean variance of 1."""
    mean, spread = block.mean(axis=0), block.std(axis=0)
    weights = 1 / np.maximum(spread, 1e-6) * (spread > 1e-6)
    if components:
        pca = PCA(components, svd_solver="covariance_eigh" if len(block) > block.shape[1] else "full")
        pca.fit((block - mean) * weights)
        weights = weights[:, None] * pca.components_.T / np.sqrt(pca.explained_variance_.mean())
    return {f"{name}.mean": mean, f"{name}.weights": weights.astype(np.float32)}


def _fit(model: Any, features: Floats, labels: Floats) -> bool:
    """Fit, and say whether the solver converged."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        model.fit(features, labels)
    return not any(issubclass(warning.category, ConvergenceWarning) for warning in caught)


def _as_arrays(head: Callable[[Arrays, Floats], Floats], arrays: Arrays, converged: bool) -> Fitted:
    return Fitted(lambda sample: head(arrays, sample.features), converged, arrays)


def _loss(probabilities: Floats, sample: Sample) -> float:
    """Cross-entropy with every class counting alike, as it does in the balanced training sets."""
    weights = 1 / np.bincount(sample.labels)[sample.labels]
    shares = probabilities.astype(float) / probabilities.astype(float).sum(axis=1, keepdims=True)
    return float(log_loss(sample.labels, shares, sample_weight=weights, labels=range(shares.shape[1])))


def estimator(template: Any) -> Learner:
    """Any scikit-learn classifier that gives probabilities."""

    def learn(train: Sample, validation: Sample, work: Path, seed: int) -> Fitted:
        model = clone(template)
        if "random_state" in model.get_params():
            model.set_params(random_state=seed)
        converged = _fit(model, train.features, train.labels)
        return Fitted(lambda sample: model.predict_proba(sample.features), converged)

    return learn


def rbf_svm(c: float, gamma: float | None = None) -> Learner:
    """`gamma` defaults to one over the number of features."""

    def learn(train: Sample, validation: Sample, work: Path, seed: int) -> Fitted:
        width = gamma or 1 / train.features.shape[1]
        model = SVC(C=c, kernel="precomputed")  # one matrix product is far quicker than libsvm's own kernel
        converged = _fit(model, rbf_kernel(train.features.astype(float), gamma=width), train.labels)
        owner = train.labels[model.support_]
        dual = np.column_stack(
            [
                model.dual_coef_[second - 1] * (owner == first) + model.dual_coef_[first] * (owner == second)
                for first, second in itertools.combinations(range(len(model.classes_)), 2)
            ]
        )
        sign = -1 if len(model.classes_) == 2 else 1  # for two classes, scikit-learn's margin favours the second
        arrays = {"support": train.features[model.support_].astype(float), "gamma": np.array([width])}
        return _as_arrays(heads.svm, arrays | {"dual": sign * dual, "intercept": sign * model.intercept_}, converged)

    return learn


def linear_svm(c: float) -> Learner:
    def learn(train: Sample, validation: Sample, work: Path, seed: int) -> Fitted:
        model = LinearSVC(C=c, dual=False)
        converged = _fit(model, train.features, train.labels)
        return _as_arrays(heads.linear, {"kernel": 2 * model.coef_.T, "bias": 2 * model.intercept_}, converged)

    return learn


def softmax_head(train: Sample, validation: Sample, work: Path, seed: int) -> Fitted:
    """A new output layer for a frozen network. The validation images choose its weight decay."""
    model, candidates = LogisticRegression(max_iter=300, tol=1e-3, warm_start=True), []
    for c in (0.001, 0.01, 0.1):
        converged = _fit(model.set_params(C=c), train.features, train.labels)
        arrays = {"kernel": model.coef_.T.copy(), "bias": model.intercept_.copy()}
        candidates.append(_as_arrays(heads.linear, arrays, converged))
    return min(candidates, key=lambda fitted: _loss(fitted.predict(validation), validation))


def pattern_network(units: int, patience: int = 6, most_epochs: int = 200) -> Learner:
    """MATLAB's pattern-recognition network: one tanh layer, stopped after `patience` epochs without a gain."""

    def learn(train: Sample, validation: Sample, work: Path, seed: int) -> Fitted:
        model = MLPClassifier((units,), activation="tanh", random_state=np.random.RandomState(seed))
        best, best_loss, best_epoch = model, np.inf, 0
        for epoch in range(most_epochs):
            model.partial_fit(train.features, train.labels, classes=np.unique(train.labels))
            if (loss := _loss(model.predict_proba(validation.features), validation)) < best_loss:
                best, best_loss, best_epoch = copy.deepcopy(model), loss, epoch
            if epoch - best_epoch >= patience:
                break
        names = ("hidden_kernel", "kernel", "hidden_bias", "bias")
        arrays = dict(zip(names, best.coefs_ + best.intercepts_, strict=True))
        return _as_arrays(heads.ann, arrays, epoch - best_epoch >= patience)

    return learn


def adaboost(train: Sample, validation: Sample, work: Path, seed: int) -> Fitted:
    """MATLAB's Boosted Trees preset, for two classes: 30 trees of 20 splits, at a learning rate of 0.1."""
    tree = DecisionTreeClassifier(max_leaf_nodes=21)
    model = AdaBoostClassifier(tree, n_estimators=30, learning_rate=0.1, random_state=seed)
    converged = _fit(model, train.features, train.labels)
    trees = [member.tree_ for member in model.estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    columns: dict[str, list[Floats]] = {name: [] for name in ("feature", "threshold", "left", "right", "vote")}
    for tree, root, weight in zip(trees, roots, model.estimator_weights_, strict=False):
        leaf, own = tree.children_left < 0, np.arange(tree.node_count)
        columns["feature"].append(np.maximum(tree.feature, 0))
        columns["threshold"].append(tree.threshold)
        columns["left"].append(root + np.where(leaf, own, tree.children_left))
        columns["right"].append(root + np.where(leaf, own, tree.children_right))
        columns["vote"].append(weight * (2 * tree.value[:, 0].argmax(axis=1) - 1))
    arrays = {name: np.concatenate(parts) for name, parts in columns.items()}
    arrays |= {"roots": roots, "depth": np.array([max(tree.max_depth for tree in trees)])}
    return _as_arrays(heads.trees, arrays, converged)


def on_first(count: int | None, learner: Learner) -> Learner:
    """A learner that reads only the first `count` features, or all of them for None."""

    def cut(sample: Sample) -> Sample:
        return replace(sample, features=sample.features[:, :count])

    def learn(train: Sample, validation: Sample, work: Path, seed: int) -> Fitted:
        fitted = learner(cut(train), cut(validation), work, seed)
        return Fitted(lambda sample: fitted.predict(cut(sample)), fitted.converged)

    return learn
