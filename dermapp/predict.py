"""Runs the models that the manifest lists, and gives the one verdict."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import cv2
import numpy as np

from dermapp import classical, closeup, runtime, store
from dermapp.classes import CLASSES, CONCERNS
from dermapp.explain import GradCam
from dermapp.field import within_ring
from dermapp.images import Floats, Pixels
from dermapp.inputs import Frame, Network


@dataclass(frozen=True, eq=False)
class Prediction:
    title: str  # names what ran
    probabilities: dict[str, float]  # calibrated to the research case mix
    label: str  # the class that stands out most against how common it is, so not always the most probable
    track_record: tuple[int, int]  # validation images labelled at this confidence: how many were right, out of how many
    label_record: tuple[int, int] | None = None  # the same among those given this label, if the manifest counts them
    gradcams: tuple[GradCam, ...] = ()  # one for each network and view, the CNN first; only the networks have any
    drivers: tuple[tuple[str, float], ...] = ()  # features, and how far each pushed towards `label`
    embedding: Floats = field(default_factory=lambda: np.empty(0), repr=False)  # only the networks have one


@dataclass(frozen=True)
class Verdict:
    """Whether melanoma or carcinoma can't be set aside: their probability is at or above a validated threshold."""

    model: str
    probabilities: dict[str, float]  # by concern
    thresholds: dict[str, float]
    class_to_explain: str  # the most probable class behind a flag, or else the label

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


class Outputs(NamedTuple):
    logits: Floats  # a weighted mean, by each network's `share`
    gradcams: tuple[GradCam, ...]
    embedding: Floats  # of unit length, with an equal part from each network that reads the whole frame


def _answer(frame: Frame, network: Network, settings: dict[str, Any]) -> list[Floats]:
    """One network's logits, embedding and evidence.

    Its logits are a mean over its cells. With `skips_ring`, a cell counts as far as it lies within the dark ring:
    otherwise the black cells dilute what speaks for a nevus. With `close_up`, it reads the inside of the lesion.
    """
    logits, mean, evidence = frame.through(network, closeup.network_input if settings.get("close_up") else None)
    if not settings.get("skips_ring"):
        return [logits, mean, evidence]
    within = within_ring(frame.posed).astype(np.float32)
    shares = cv2.resize(within, evidence.shape[1::-1], interpolation=cv2.INTER_AREA)
    counted = evidence * (shares / shares.mean())[..., None]
    return [logits + (counted - evidence).mean(axis=(0, 1)), mean, counted]


def run_networks(
    rgb: Pixels | Frame, networks: list[dict[str, Any]], load: Callable[[str], Network] | None = None
) -> Outputs:
    """`networks` are listed as in the manifest. `load` gives the network for a file's name, in place of LiteRT."""
    frame, logits, maps, parts = Frame.of(rgb), [], [], []
    for each in networks:
        answer, mean, evidence = _answer(frame, (load or runtime.network)(each["file"]), each)
        seen = closeup.field(frame) if each.get("close_up") else frame.field
        logits.append(answer)
        maps.append(GradCam(each["title"], frame.pose.undo(evidence), seen))
        if not each.get("close_up"):
            parts.append(mean / np.linalg.norm(mean))
    embedding = np.concatenate(parts) / np.sqrt(len(parts)) if parts else np.empty(0)
    return Outputs(
        np.average(logits, axis=0, weights=[each.get("share", 1) for each in networks]), tuple(maps), embedding
    )


def _prediction(logits: Floats, model: dict[str, Any]) -> Prediction:
    probabilities = calibrated(logits, model)
    index = int(label_indices(probabilities, model))
    label, band = CLASSES[index], int(confidence_band(probabilities[index]))
    own = tuple(model["label_records"][label][band]) if "label_records" in model else None
    by_class = dict(zip(CLASSES, probabilities.tolist(), strict=True))
    return Prediction(model["title"], by_class, label, tuple(model["track_record"][band]), own)


def from_pixels(rgb: Pixels | Frame) -> Prediction:
    """The networks' answer."""
    model = store.manifest()["models"]["cnn"]
    logits, gradcams, embedding = run_networks(rgb, model["networks"])
    return replace(_prediction(logits, model), gradcams=gradcams, embedding=embedding)


def from_features(row: dict[str, float]) -> Prediction:
    """The classical model's answer."""
    prediction = _prediction(classical.logits(row), store.manifest()["models"]["classical"])
    return replace(prediction, drivers=tuple(classical.drivers(row, prediction.label)))


def pooled(probabilities: dict[str, Floats], shares: dict[str, float]) -> Floats:
    """Logits from several models' probabilities: the log of their weighted geometric mean."""
    return np.sum([share * np.log(probabilities[name]) for name, share in shares.items()], axis=0)


def with_combined(predictions: dict[str, Prediction]) -> dict[str, Prediction]:
    """Add the answer of each model that the manifest makes from the others."""
    probabilities = {name: np.array(list(one.probabilities.values())) for name, one in predictions.items()}
    return predictions | {
        name: _prediction(pooled(probabilities, model["shares"]), model)
        for name, model in store.manifest()["models"].items()
        if "shares" in model
    }


def verdict(predictions: dict[str, Prediction], model: str | None = None) -> Verdict:
    """Pass the predictions for the untouched image: the thresholds hold for nothing else."""
    name = model or store.manifest()["verdict_model"]
    probabilities = predictions[name].probabilities
    concerns = {concern: sum(probabilities[label] for label in labels) for concern, labels in CONCERNS.items()}
    judged = Verdict(name, concerns, store.manifest()["models"][name]["thresholds"], predictions[name].label)
    behind = [label for concern in judged.flagged_for for label in CONCERNS[concern]]
    return replace(judged, class_to_explain=max(behind, key=probabilities.__getitem__)) if behind else judged
