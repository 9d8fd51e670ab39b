"""Runs the models that the manifest lists, and gives the one verdict."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dermapp import classical, runtime, store
from dermapp.classes import CLASSES, CONCERNS
from dermapp.explain import GradCam
from dermapp.images import Floats, Pixels
from dermapp.inputs import network_input, posed


@dataclass(frozen=True, eq=False)
class Prediction:
    title: str  # names what ran
    probabilities: dict[str, float]  # calibrated to the research case mix
    label: str  # the class that stands out most against how common it is, so not always the most probable
    track_record: tuple[int, int]  # validation images labelled at this confidence: how many were right, out of how many
    gradcams: tuple[GradCam, ...] = ()  # one for each network, the CNN first; none for the classical model
    drivers: tuple[tuple[str, float], ...] = ()  # features, and how far each pushed towards `label`


@dataclass(frozen=True)
class Verdict:
    """Whether melanoma or carcinoma can't be set aside: their probability is at or above a validated threshold."""

    model: str
    probabilities: dict[str, float]  # by concern
    thresholds: dict[str, float]

    @property
    def flagged_for(self) -> tuple[str, ...]:
        return tuple(name for name, value in self.probabilities.items() if value >= self.thresholds[name])

    @property
    def flagged(self) -> bool:
        return bool(self.flagged_for)

    @property
    def sentence(self) -> str:
        if not self.flagged:
            return "No flag. This does not exclude cancer."
        return f"Flagged: {' and '.join(self.flagged_for)} can't be set aside."


def softmax(logits: Floats) -> Floats:
    powers = np.exp(np.asarray(logits, float) - np.max(logits, axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def calibrated(logits: Floats, model: dict[str, Any]) -> Floats:
    return softmax(logits / model["temperature"] + np.array(model["bias"]))


def label_indices(probabilities: Floats, model: dict[str, Any]) -> Floats:
    """The label rule: the highest probability after weighting each class by its rarity."""
    return np.argmax(probabilities * np.array(model["label_weights"]), axis=-1)


def confidence_band(confidence: Floats | float) -> Floats:
    """0 for under 20%, up to 4 for 80% and over."""
    return np.minimum(np.asarray(confidence) * 5, 4).astype(int)


def run_networks(rgb: Pixels, networks: list[dict[str, Any]]) -> tuple[Floats, tuple[GradCam, ...]]:
    """Each network's logits, a row each, and its Grad-CAM."""
    squared, pose = posed(rgb)
    pixels = network_input(squared)
    outputs = [runtime.network(network["file"])(pixels) for network in networks]
    maps = (GradCam(network["title"], pose.undo(output[-1])) for network, output in zip(networks, outputs, strict=True))
    return np.stack([output[0] for output in outputs]), tuple(maps)


def predict(name: str, rgb: Pixels, row: dict[str, float]) -> Prediction:
    """One model's answer. Networks read the pixels; the classical model reads only the feature `row`."""
    model = store.manifest()["models"][name]
    if "networks" in model:
        each, gradcams = run_networks(rgb, model["networks"])
        logits = each.mean(axis=0)
    else:
        logits, gradcams = classical.logits(row), ()
    probabilities = calibrated(logits, model)
    index = int(label_indices(probabilities, model))
    right, total = model["track_record"][int(confidence_band(probabilities[index]))]
    drivers = () if gradcams else tuple(classical.drivers(row, CLASSES[index]))
    by_class = dict(zip(CLASSES, probabilities.tolist(), strict=True))
    return Prediction(model["title"], by_class, CLASSES[index], (right, total), gradcams, drivers)


def verdict(predictions: dict[str, Prediction], model: str | None = None) -> Verdict:
    """Pass the predictions for the untouched image: the thresholds hold for nothing else."""
    name = model or store.manifest()["verdict_model"]
    probabilities = predictions[name].probabilities
    concerns = {concern: sum(probabilities[label] for label in labels) for concern, labels in CONCERNS.items()}
    return Verdict(name, concerns, store.manifest()["models"][name]["thresholds"])
