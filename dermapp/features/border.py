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


def _profiles(lesion: Lesion, depth: int = REACH) -> Floats:
    """Places from `REACH` outside the outline to `depth` inside it × points of the contour × CIELAB."""
    contour = lesion.contour
    along = np.roll(contour, -5, axis=0) - np.roll(contour, 5, axis=0)
    across = along[:, ::-1] * [1, -1] / np.maximum(np.linalg.norm(along, axis=1, keepdims=True), 1)
    return sample(lesion.smooth, contour + across * np.arange(-REACH, depth + 1)[:, None, None])


def _edge(step: Floats, profiles: Floats) -> Edge:
    change = np.sqrt(squared_length(np.ptp(profiles, axis=0)))
    return Edge(step, step / np.maximum(change, 1))


def _steepest(lesion: Lesion) -> Edge:
    """The largest step of any kind, which is what the classical model learnt from."""
    profiles = _profiles(lesion)
    return _edge(np.sqrt(squared_length(profiles[STEP:] - profiles[:-STEP]).max(axis=0)), profiles)


def lasting(lesion: Lesion) -> Edge:
    """The largest step that parts all before it from all after it. Past a vessel or a freckle the colour comes back.

    The whole change is read further in, or a loose outline would leave out most of a fade and make it look sharp.
    """
    profiles = _profiles(lesion, 2 * REACH)
    near = profiles[: 2 * REACH + 1]
    inwards = near[-REACH:].mean(axis=0) - near[:REACH].mean(axis=0)
    progress = np.einsum("rpc,pc->rp", near, inwards) / np.maximum(np.sqrt(squared_length(inwards)), 1)
    most_before, least_after = np.maximum.accumulate(progress), np.minimum.accumulate(progress[::-1])[::-1]
    return _edge((least_after[STEP:] - most_before[:-STEP]).max(axis=0), profiles)


def row(lesion: Lesion) -> dict[str, float]:
    """Over the true edge. A lesion that fills the field has too little, and is read along the frame as well."""
    edge, points = _steepest(lesion), np.flatnonzero(~lesion.cut_off)
    points = topped_up(points, np.arange(len(lesion.cut_off)), _MIN_POINTS) if lesion.cut_off.any() else points
    result: dict[str, float] = {}
    for name, values in (("edge_step", edge.step), ("edge_sharpness", edge.sharpness)):
        middle, spread = typical(values[points])
        result |= {name: float(middle), f"{name}_spread": float(spread)}
    return result
