"""The lesion's outline, from a small network."""

import cv2
import numpy as np

from dermapp import runtime, store
from dermapp.images import Floats, Mask, Pixels
from dermapp.inputs import Frame

#: Of the field's sides. A spot this near the middle is the one that the picture was taken of.
CENTRED = 0.15


def probability(frame: Frame) -> Floats:
    """How likely each part of the field is to be lesion, on a small square grid."""
    (logits,) = frame.through(runtime.network(store.manifest()["outline"]["file"]))
    return 0.5 + 0.5 * np.tanh(frame.pose.undo(logits[..., 0]) / 2)


def likely(chances: Floats) -> Pixels:
    """1 from half of the peak up, so that a faint lesion is found too. Refusing bare skin is screening's job."""
    return (chances >= chances.max() / 2).astype(np.uint8)


def _pieces(frame: Frame, share: float) -> tuple[Floats, Mask, Floats]:
    """Each cell's label; and for each label, whether it is one of `spots`, and its centre."""
    _, labels, stats, centres = cv2.connectedComponentsWithStats(likely(probability(frame)))
    areas = stats[1:, cv2.CC_STAT_AREA]
    return labels, np.r_[False, areas >= share * areas.max()], centres


def spots(frame: Frame, share: float) -> Mask:
    """On `probability`'s grid: the largest likely piece, and each other one that has this share of its area."""
    labels, kept, _ = _pieces(frame, share)
    return kept[labels]


def off_centre(frame: Frame, share: float) -> Floats:
    """How far each of `spots` lies from the middle, as a share of the field's side."""
    labels, kept, centres = _pieces(frame, share)
    return np.abs((centres[kept] + 0.5) / len(labels) - 0.5).max(axis=1)


def to_mask(chances: Floats, shape: tuple[int, ...]) -> Mask:
    """One piece without holes, at the image's size: the piece with the most lesion in it, favouring the middle."""
    above = likely(cv2.resize(chances, (shape[1], shape[0]), interpolation=cv2.INTER_LINEAR))
    pieces, _ = cv2.findContours(above, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)

    def claim(piece: Floats) -> float:
        left, top, width, height = cv2.boundingRect(piece)
        off_centre = np.hypot((left + width / 2) / shape[1] - 0.5, (top + height / 2) / shape[0] - 0.5)
        return float((cv2.contourArea(piece) + 1) * np.exp(-((off_centre / 0.35) ** 2)))

    return cv2.drawContours(np.zeros_like(above), [max(pieces, key=claim)], -1, (1,), cv2.FILLED) > 0


def outline(rgb: Pixels | Frame) -> Mask:
    frame = Frame.of(rgb)
    return frame.field.paste(to_mask(probability(frame), frame.field.size[::-1]))
