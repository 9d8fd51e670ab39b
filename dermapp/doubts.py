"""Faults that hide melanomas from the models. An image that has one can still be flagged, but never cleared.

Refusing all such images would refuse some large blue-black melanomas, which look like the first fault.
"""

import cv2
import numpy as np

from dermapp.images import Pixels
from dermapp.inputs import SIDE, Frame

SWAPPED = (
    "The image is bluish throughout, as if its red and blue were swapped, which hides melanomas. "
    "Check that it was saved as RGB, and not in OpenCV's BGR."
)
GLARE = "Glare or overexposure has turned much of the image white, which hides melanomas: retake it with less light."

#: The frame's middle three fifths, which a ring leaves clear.
_MIDDLE = np.s_[SIDE // 5 : -SIDE // 5, SIDE // 5 : -SIDE // 5]
#: A clear step in warmth, which is the log of red over blue.
_WARM = 0.1
#: The level of a burnt-out pixel, and the share of the middle that about one real image in ten thousand passes.
_WHITE, _MOST_WHITE = 250, 0.1


def doubts(frame: Frame) -> tuple[str, ...]:
    middle = cv2.resize(frame.posed[_MIDDLE], (34, 34), interpolation=cv2.INTER_AREA).reshape(-1, 3)
    found = {SWAPPED: _seems_swapped(middle), GLARE: np.mean(middle.min(axis=1) >= _WHITE) > _MOST_WHITE}
    return tuple(sentence for sentence, present in found.items() if present)


def _seems_swapped(colours: Pixels) -> bool:
    """Under a blue light melanin is still warmer than the skin, and around a blue nevus the skin is still warm."""
    red, green, blue = colours.T + 8.0  # near black, a ratio is noise
    warmth = np.log(red / blue)
    dark, pale = np.percentile(green, (5, 90))
    pigment, skin = np.median(warmth[green <= dark]), np.median(warmth[green >= pale])
    return bool(pigment < skin - _WARM and np.percentile(warmth, 98) < _WARM)
