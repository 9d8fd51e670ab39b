"""Fits each model's calibration, label rule, thresholds and track record, on images that no model trained on."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from dermapp import analysis, classical, images, metrics, predict
from dermapp.classes import CLASSES, CONCERNS
from dermapp.images import Floats
from dermapp.inputs import SIDE
from dermapp.research import journal, manifest, splits
from dermapp.research.journal import Row

SENSITIVITY = 0.95
#: The CNN's head learnt with rings, and they don't move it. The transformer's probes saw few.
#: The CNN's two views together count as much as the transformer.
NETWORKS: list[dict[str, Any]] = [
    {"title": "EfficientNet-B0", "file": "efficientnet.tflite"},
    {"title": "DINOv2-small", "file": "dinov2.tflite", "skips_ring": True, "share": 2},
    {"title": "EfficientNet-B0, close up", "file": "efficientnet.tflite", "close_up": True},
]


def network_logits(job: Row) -> list[Row]:
    return [{"logits": predict.run_networks(analysis.read(images.load(job["path"])).near, NETWORKS).logits.tolist()}]


def classical_logits(job: Row) -> list[Row]:
    return [{"logits": classical.logits(analysis.read(images.load(job["path"])).measurements.row).tolist()}]


def _surprise(probabilities: Floats, truth: Floats) -> float:
    return float(-np.log(probabilities[np.arange(len(truth)), truth]).mean())


def fit(logits: Floats, truth: Floats) -> dict[str, Any]:
    """A temperature and a bias for each class by maximum likelihood, which also undoes training's class sampling."""

    def settings(x: Floats) -> dict[str, Any]:
        return {"temperature": float(np.exp(x[0])), "bias": x[1:].tolist()}

    def loss(x: Floats) -> float:
        return _surprise(predict.calibrated(logits, settings(x)), truth) + 1e-4 * float((x[1:] ** 2).sum())

    model = settings(minimize(loss, np.zeros(1 + len(CLASSES))).x.round(4))
    model["label_weights"] = (len(truth) / np.bincount(truth, minlength=len(CLASSES))).round(3).tolist()
    probabilities = predict.calibrated(logits, model)
    model["thresholds"] = {}
    for concern, labels in CONCERNS.items():
        columns = [CLASSES.index(label) for label in labels]
        scores = probabilities[np.isin(truth, columns)][:, columns].sum(axis=1)
        model["thresholds"][concern] = metrics.threshold_for(scores, SENSITIVITY)
    chosen = predict.label_indices(probabilities, model)
    bands = predict.confidence_band(probabilities[np.arange(len(truth)), chosen])

    def record(among: Floats) -> list[list[int]]:
        answers = [(chosen == truth)[among & (bands == band)] for band in range(5)]
        return [[int(right.sum()), len(right)] for right in answers]

    model["track_record"] = record(np.ones(len(truth), bool))
    model["label_records"] = {label: record(chosen == index) for index, label in enumerate(CLASSES)}
    return model


def fit_combined(probabilities: dict[str, Floats], truth: Floats) -> dict[str, Any]:
    """The share of each of the two models by maximum likelihood, and the calibration of their pool."""

    def fitted(share: float) -> dict[str, Any]:
        shares = {"cnn": round(share, 2), "classical": round(1 - share, 2)}
        return {"shares": shares, **fit(predict.pooled(probabilities, shares), truth)}

    def loss(model: dict[str, Any]) -> float:
        return _surprise(predict.calibrated(predict.pooled(probabilities, model["shares"]), model), truth)

    return min(map(fitted, np.linspace(0, 1, 21).tolist()), key=loss)


def calibrate(table: pd.DataFrame, work: Path) -> None:
    unseen = table[table["split"] != "train"]
    truth = splits.labels(unseen)

    def logits(source: Callable[[Row], list[Row]], *prefixes: str) -> Floats:
        key = manifest.fingerprint(*prefixes)
        return np.array(journal.collect(work / f"{source.__name__}-{key}.jsonl", source, unseen)["logits"].tolist())

    networks = logits(network_logits, "outline", *(network["file"] for network in NETWORKS))
    measured = logits(classical_logits, "classical", "outline")
    cnn = {
        "title": " + ".join(network["title"] for network in NETWORKS if not network.get("close_up")),
        "networks": NETWORKS,
        "input": f"the field of view at {SIDE} × {SIDE}, after Shades of Gray, with smoothed hue",
        **fit(networks, truth),
    }
    handcrafted = {
        "title": "Handcrafted features",
        "input": "shape, colour and texture features",
        **fit(measured, truth),
    }
    probabilities = {"cnn": predict.calibrated(networks, cnn), "classical": predict.calibrated(measured, handcrafted)}
    combined = {"title": "Both models, pooled", "input": "their probabilities", **fit_combined(probabilities, truth)}
    models = {"cnn": cnn, "classical": handcrafted, "combined": combined}
    manifest.record(classes=CLASSES, verdict_model="combined", models=models)
