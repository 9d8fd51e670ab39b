"""How unlike its mirror image the lesion is, in contour, colour and structure, about axes through its centre."""

from dataclasses import dataclass

import cv2
import numpy as np

from dermapp.features.arrays import halve, sample, squared_length
from dermapp.features.lesion import Feature, Lesion
from dermapp.images import Floats

ASPECTS = ("contour", "colour", "structure")
AXES = 24
_RAYS = 2 * AXES
_STEPS, _RINGS = 64, 10
_MIRRORED = (2 * np.arange(AXES)[:, None] - np.arange(_RAYS)) % _RAYS

_MEANING = {
    "contour": "the share of the area that has no mirror image",
    "colour": "the mean CIELAB distance between mirrored places",
    "structure": "the mean difference in fine detail between mirrored places",
}
_SUMMARIES = {"best": np.min, "mean": np.mean, "worst": np.max}
FEATURES = {
    f"asymmetry_{aspect}_{summary}": Feature(
        f"Asymmetry of {aspect}, {summary} axis", f"Folded along an axis, {meaning}; the {summary} of {AXES}.", "shape"
    )
    for aspect, meaning in _MEANING.items()
    for summary in _SUMMARIES
}


@dataclass(frozen=True, eq=False)
class Folds:
    """`AXES` evenly spaced axes. The first is the lesion's long axis, and axis i + AXES/2 is square to axis i."""

    mismatch: Floats  # AXES × ASPECTS
    ends: Floats  # AXES × 2 points on the square


def fold(lesion: Lesion) -> Folds:
    """Colour and structure are compared at equal fractions of the way to the edge, so contour plays no part in them."""
    angles = lesion.principal[1] + np.arange(_RAYS) * 2 * np.pi / _RAYS
    rays = np.column_stack([np.cos(angles), np.sin(angles)]) / lesion.stretch
    farthest = np.linalg.norm((lesion.contour - lesion.centre) * lesion.stretch, axis=1).max() + lesion.stretch.max()
    radii = (np.arange(_STEPS) + 0.5) * farthest / _STEPS
    inside = sample(lesion.mask.astype(np.float32), lesion.centre + rays[:, None] * radii[:, None], cv2.BORDER_CONSTANT)
    wedges = inside @ radii + radii[0]
    contour = np.abs(wedges - wedges[_MIRRORED]).sum(axis=1) / (2 * wedges.sum())

    edge = rays * ((inside > 0.5) * radii).max(axis=1)[:, None]
    fractions = 0.9 * np.sqrt((np.arange(_RINGS) + 0.5) / _RINGS)  # rings of equal area
    places = (lesion.centre + edge[:, None] * fractions[:, None] - 0.5) / 2
    detail = np.abs(lesion.lightness - cv2.GaussianBlur(lesion.lightness, (0, 0), 2))
    colours, details = (sample(_regional(lesion, image), places) for image in (lesion.smooth, detail))
    colour = np.sqrt(squared_length(colours - colours[_MIRRORED])).mean(axis=(1, 2))
    structure = np.abs(details - details[_MIRRORED]).mean(axis=(1, 2))
    ends = lesion.centre + np.stack([edge[:AXES], edge[AXES:]], axis=1)
    return Folds(np.column_stack([contour, colour, structure]), ends)


def _regional(lesion: Lesion, image: Floats) -> Floats:
    """Half size, and averaged over a neighbourhood that grows with the lesion."""
    return cv2.GaussianBlur(halve(image), (0, 0), 0.5 + np.sqrt(np.count_nonzero(lesion.mask)) / 70)


def row(folds: Folds) -> dict[str, float]:
    return {
        f"asymmetry_{aspect}_{name}": summary(values)  # type: ignore[operator]
        for aspect, values in zip(ASPECTS, folds.mismatch.T, strict=True)
        for name, summary in _SUMMARIES.items()
    }
