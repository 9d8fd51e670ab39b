"""Whether much of the lesion is out of sight: beyond one side of the picture, or under a patch of paint."""

import cv2
import numpy as np

from dermapp import segment
from dermapp.features.lesion import Lesion
from dermapp.images import brightest
from dermapp.inputs import MIDDLE, Frame

#: The share of its outline that an off-centre lesion may have on the frame or the ring.
_MOST_CUT = 0.2
#: In 8-bit levels: how far paint varies in its middle, how far JPEG ripples it near its edge, and the least step there.
_FLAT, _RIPPLE, _STEP = 2, 12, 40
#: The share of the frame's middle that a patch's flat part must fill.
_PATCH = 0.01
#: The first spans a flat pixel's neighbours. The second reaches from the flat part across the ripples.
_NEAR, _REACH = np.ones((5, 5), np.uint8), np.ones((31, 31), np.uint8)


def is_cut_off(frame: Frame) -> bool:
    """Centred lesions are left alone, since about one real one in ten overflows the frame as far."""
    if segment.off_centre(frame, 1).min() <= segment.CENTRED:
        return False
    return bool(Lesion(frame, segment.outline(frame)).cut_off.mean() > _MOST_CUT)


def is_covered(frame: Frame) -> bool:
    """One flat colour with a sharp edge. Burnt-out skin and black pigment can be as flat, but fade by degrees."""
    middle = frame.posed[MIDDLE]
    steps = brightest(cv2.morphologyEx(middle, cv2.MORPH_GRADIENT, _NEAR))
    _, labels, stats, _ = cv2.connectedComponentsWithStats((steps <= _FLAT).astype(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA]
    if areas.max(initial=0) <= _PATCH * steps.size:
        return False
    flat = labels == 1 + areas.argmax()
    colour = np.median(middle[flat], axis=0)
    like = cv2.inRange(middle, colour - _RIPPLE, colour + _RIPPLE)
    patch = cv2.morphologyEx(cv2.copyTo(like, cv2.dilate(flat.astype(np.uint8), _REACH)), cv2.MORPH_OPEN, _NEAR)
    edge = cv2.morphologyEx(patch, cv2.MORPH_GRADIENT, _NEAR[:3, :3]) > 0
    return bool(edge.any() and np.median(steps[edge]) > _STEP)
