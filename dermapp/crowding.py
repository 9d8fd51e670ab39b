"""Whether a picture shows several lesions, as a figure with panels or a follow-up program's comparison does."""

import cv2
import numpy as np

from dermapp import segment
from dermapp.images import Pixels, brightest
from dermapp.inputs import MIDDLE, SIDE, Frame

#: A seam is looked for in this many bands across it, and must show in this share of them.
_BANDS, _SEAM = 28, 2 / 3
#: In pixels: a line narrower than half of the first is a hair or a scale. The second spans a JPEG block of colour.
_LINE, _BESIDE = 5, 19
#: A seam's step is this many times the largest beside it, and this many 8-bit levels more.
_RATIO, _LEVELS = 1.5, 2
#: Another spot is a rival if it has this share of the largest one's area.
_RIVAL = 0.3


def is_crowded(frame: Frame) -> bool:
    """Panels of much the same skin leave no seam, and the outline network misses a faint one, so either sign counts."""
    return _has_seam(frame.posed) or _has_seam(cv2.transpose(frame.posed)) or _has_rivals(frame)


def _has_seam(squared: Pixels) -> bool:
    """A step of colour down one column of the middle three fifths."""
    bands = cv2.resize(squared, (SIDE, _BANDS), interpolation=cv2.INTER_AREA)
    plain = cv2.medianBlur(np.repeat(bands, _LINE, axis=0), _LINE)[_LINE // 2 :: _LINE]  # each band by itself
    steps = brightest(cv2.absdiff(plain[:, 2:], plain[:, :-2]))
    largest = cv2.dilate(steps, np.ones((1, _BESIDE), np.uint8))
    columns, reach = np.arange(SIDE)[MIDDLE[1]], (_BESIDE + _LINE) // 2
    # The quieter side counts, since a gutter's other edge can lie on one.
    beside = np.minimum(largest[:, columns - reach], largest[:, columns + reach])
    return bool(np.mean(steps[:, columns] > _RATIO * beside + _LEVELS, axis=0).max() > _SEAM)


def _has_rivals(frame: Frame) -> bool:
    offsets = segment.off_centre(frame, _RIVAL)
    return len(offsets) > 1 and bool(offsets.min() > segment.CENTRED)
