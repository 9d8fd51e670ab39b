"""The inside of a lesion, magnified for the CNN's second look."""

from dataclasses import replace

import cv2
import numpy as np

from dermapp import segment
from dermapp.field import Field
from dermapp.images import Floats, Pixels
from dermapp.inputs import SIDE, Frame

#: The box's side, in standard deviations of the lesion's spread. A round lesion is four across.
_SPREADS = 3.6
#: As a share of the field's side. The CNN learnt from few views that were magnified more.
_SMALLEST = 0.5


def _box(chances: Floats) -> tuple[Floats, float]:
    """The box's top left corner and its side, as shares of the field's sides.

    They come from moments, since an outline's extent can jump when a file is saved again.
    """
    weights = np.clip(2 * chances / chances.max() - 0.5, 0, 1)
    places = (np.arange(len(weights)) + 0.5) / len(weights)
    profiles = np.stack([weights.sum(axis=0), weights.sum(axis=1)]) / weights.sum()
    centre = profiles @ places
    side = float(np.clip(_SPREADS * np.sqrt((profiles @ places**2 - centre**2).max()), _SMALLEST, 1))
    return np.clip(centre - side / 2, 0, 1 - side), side


def network_input(frame: Frame) -> Pixels:
    """Cut from the frame's own input, so that the skin around sets its colours and an original is read as its copy."""
    corner, side = _box(frame.pose.apply(segment.probability(frame)))
    to_frame = np.column_stack([side * np.eye(2), SIDE * corner + (side - 1) / 2])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(frame.network_input, to_frame, (SIDE, SIDE), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def field(frame: Frame) -> Field:
    """Where `network_input` lies in the image."""
    corner, side = _box(segment.probability(frame))
    ends = frame.field.origin + np.rint([corner, corner + side] * np.array(frame.field.size)).astype(int)
    columns, rows = (slice(*pair) for pair in ends.T.tolist())
    return replace(frame.field, rows=rows, columns=columns)
