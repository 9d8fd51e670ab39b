"""Faults that hide melanomas from the models. An image that has one can still be flagged, but never cleared.

Refusing all such images would refuse some large blue-black melanomas, which look like the first fault.
"""

import cv2
import numpy as np

from dermapp.crowding import is_crowded
from dermapp.images import PALETTE, Pixels
from dermapp.inputs import MIDDLE, Frame, exposure
from dermapp.occlusion import is_covered, is_cut_off

COLD = (
    "The image is bluish or greenish throughout, which hides melanomas. "
    "Check that it is no negative, and that it was saved as RGB, and not in OpenCV's BGR."
)
GLARE = "Glare or overexposure has turned much of the image white, which hides melanomas: retake it with less light."
DARK = (
    "The image is too dark to show its colours: retake it with more light. "
    "If it is a 16-bit file, export it so that it uses the whole range."
)
INDEXED = (
    f"The image has {PALETTE} colours or fewer, as an indexed or optimised PNG does, which hides melanomas: "
    "use the camera's own file."
)
TINTED = "The image is all shades of one colour, like a sepia print, which hides melanomas: use a full-colour one."
SEVERAL = (
    "The image seems to hold several lesions or panels, and a harmless one can hide a melanoma beside it: "
    "crop it to one lesion."
)
COVERED = (
    "A box or a patch of flat colour covers part of the image's middle, which can hide a melanoma: use the original."
)
CUT_OFF = "The lesion is cut off at one side, which can hide a melanoma: use a picture with the lesion in the middle."

#: A clear step in warmth, which is the log of red over blue.
_WARM = 0.1
#: The level of a burnt-out pixel, and the share of the middle that about one real image in ten thousand passes.
_WHITE, _MOST_WHITE = 250, 0.1
#: The `exposure`, after `Frame` has brightened it, of a picture with about a sixth of the usual light.
_DARKEST = 80
#: In 8-bit levels. The plainest of 11,120 real images strays 1.06 from one hue.
_LEAST_VARIETY = 0.8


def doubts(frame: Frame, few_colours: bool = False) -> tuple[str, ...]:
    """`few_colours` is the `Picture`'s."""
    middle = cv2.resize(frame.posed[MIDDLE], (34, 34), interpolation=cv2.INTER_AREA).reshape(-1, 3)
    cold = (COLD,) if _seems_swapped(middle) or _lacks_red(middle) else ()
    glare = (GLARE,) if np.mean(middle.min(axis=1) >= _WHITE) > _MOST_WHITE else ()
    # Wrong colours make steps and flat patches of their own, and mislead the outline network.
    return glare + ((cold + _lost_colours(frame.posed, few_colours)) or _framing(frame))


def _framing(frame: Frame) -> tuple[str, ...]:
    """The first cause alone, since a gutter is a flat patch too, and either can cut a lesion."""
    for sentence, is_present in ((SEVERAL, is_crowded), (COVERED, is_covered), (CUT_OFF, is_cut_off)):
        if is_present(frame):
            return (sentence,)
    return ()


def _lost_colours(squared: Pixels, few_colours: bool) -> tuple[str, ...]:
    """The first cause alone, since each can bring the later ones with it."""
    if exposure(squared) < _DARKEST:
        return (DARK,)
    if few_colours:
        return (INDEXED,)
    return (TINTED,) if _has_one_hue(squared) else ()


def _has_one_hue(squared: Pixels) -> bool:
    """On a coarse grid, where JPEG's noise in the hue averages out."""
    colours = cv2.resize(squared.astype(np.float32), (28, 28), interpolation=cv2.INTER_AREA).reshape(-1, 3)
    chroma = colours - colours.mean(axis=1, keepdims=True)
    _, across, _ = np.linalg.eigvalsh(chroma.T @ chroma / len(chroma))
    return bool(across < _LEAST_VARIETY**2)


def _seems_swapped(colours: Pixels) -> bool:
    """Under a blue light melanin is still warmer than the skin, and around a blue nevus the skin is still warm."""
    red, green, blue = colours.T + 8.0  # near black, a ratio is noise
    warmth = np.log(red / blue)
    dark, pale = np.percentile(green, (5, 90))
    pigment, skin = np.median(warmth[green <= dark]), np.median(warmth[green >= pale])
    return bool(pigment < skin - _WARM and np.percentile(warmth, 98) < _WARM)


def _lacks_red(colours: Pixels) -> bool:
    """Blood and melanin both take more green than red, so somewhere a lesion is redder than green. No negative is."""
    return bool(np.percentile(colours[:, 0].astype(int) - colours[:, 1], 98) < 0)
