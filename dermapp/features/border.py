"""How abruptly the pigment ends, all along the outline."""

from dataclasses import dataclass

import numpy as np

from dermapp.features.arrays import sample, squared_length, topped_up, typical
from dermapp.features.lesion import Feature, Lesion
from dermapp.images import Floats

#: In pixels of the square: colour is followed `REACH` to each side of the outline, and a step is `STEP` wide.
REACH, STEP = 10, 4
_MIN_POINTS = 100

FEATURES = {
    name: Feature(title, text, "border")
    for name, (title, text) in {
        "edge_step": ("Steepness of the edge", "The largest short step in colour across the outline, typically."),
        "edge_step_spread": ("Unevenness of the edge", "How much that step varies around the outline."),
        "edge_sharpness": ("Sharpness of the edge", "That step over the whole change across the edge: 1 is a cut."),
        "edge_sharpness_spread": ("Mix of sharp and fading edge", "How much sharpness varies around the outline."),
    }.items()
}


@dataclass(frozen=True, eq=False)
class Edge:
    """One value for each point of the lesion's contour."""

    step: Floats  # CIELAB distance
    sharpness: Floats  # 0–1


def trace(lesion: Lesion) -> Edge:
    contour = lesion.contour
    along = np.roll(contour, -5, axis=0) - np.roll(contour, 5, axis=0)
    across = along[:, ::-1] * [1, -1] / np.maximum(np.linalg.norm(along, axis=1, keepdims=True), 1)
    profiles = sample(lesion.smooth, contour + across * np.arange(-REACH, REACH + 1)[:, None, None])
    step = np.sqrt(squared_length(profiles[STEP:] - profiles[:-STEP]).max(axis=0))
    change = np.sqrt(squared_length(np.ptp(profiles, axis=0)))
    return Edge(step, step / np.maximum(change, 1))


def row(lesion: Lesion, edge: Edge) -> dict[str, float]:
    """Over the true edge. A lesion that fills the field has too little, and is read along the frame as well."""
    points = np.flatnonzero(~lesion.cut_off)
    points = topped_up(points, np.arange(len(lesion.cut_off)), _MIN_POINTS) if lesion.cut_off.any() else points
    result: dict[str, float] = {}
    for name, values in (("edge_step", edge.step), ("edge_sharpness", edge.sharpness)):
        middle, spread = typical(values[points])
        result |= {name: float(middle), f"{name}_spread": float(spread)}
    return result
