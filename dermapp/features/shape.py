"""The outline's size and form, in the frame's true proportions."""

import cv2
import numpy as np

from dermapp.features.lesion import Feature, Lesion
from dermapp.images import Floats

FEATURES = {
    name: Feature(title, text, "shape")
    for name, (title, text) in {
        "size": ("Size in the frame", "Square root of the share of the frame that the lesion covers, 0–1."),
        "circularity": ("Roundness", "4π × area / perimeter²: 1 for a disc, lower for a long or ragged outline."),
        "solidity": ("Solidity", "Area over the area of the convex hull: 1 without notches."),
        "axis_ratio": ("Width over length", "The short principal axis over the long one: 1 for a disc."),
        "ellipse_misfit": ("Departure from an oval", "How far the outline strays from its best ellipse: 0 for one."),
        "cut_off": ("Outline out of view", "The share of the outline that lies on the frame or the dark ring."),
    }.items()
}


def diameter(lesion: Lesion) -> tuple[float, Floats]:
    """The longest chord: its length in the image's pixels, and its two ends on the square."""
    hull = cv2.convexHull(lesion.contour)[:, 0]
    lengths = np.linalg.norm((hull[:, None] - hull) * lesion.stretch, axis=2)
    ends = hull[list(np.unravel_index(lengths.argmax(), lengths.shape))]
    # The contour joins pixel centres, so each end lies about half a pixel further out.
    return float(lengths.max() + lesion.stretch.min() / 2), ends


def row(lesion: Lesion) -> dict[str, float]:
    contour = lesion.contour
    # Averaging neighbours takes out the staircase, which would lengthen every slanted edge.
    even = np.mean([np.roll(contour, step, axis=0) for step in range(-2, 3)], axis=0)
    outline = (even * lesion.stretch).astype(np.float32)
    area, pixel = cv2.contourArea(outline), float(lesion.stretch.prod())
    offsets = contour - lesion.centre
    reach = np.sqrt(((offsets @ np.linalg.inv(lesion.covariance)) * offsets).sum(axis=1))
    (short, long), _ = lesion.principal
    return {
        "size": np.sqrt(lesion.mask.mean()),
        "circularity": 4 * np.pi * (area + pixel) / (cv2.arcLength(outline, True) ** 2 + 4 * np.pi * pixel),
        "solidity": (area + pixel) / (cv2.contourArea(cv2.convexHull(outline)) + pixel),
        "axis_ratio": short / long,
        "ellipse_misfit": reach.std() / 2,  # an ellipse's outline lies two standard deviations from its centre
        "cut_off": lesion.cut_off.mean(),
    }
