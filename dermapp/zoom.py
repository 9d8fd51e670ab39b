"""Closes in on a small lesion, since a wide-angle camera shows lesions smaller than the models learnt them."""

from dataclasses import replace

import cv2
import numpy as np

from dermapp import segment
from dermapp.field import Field
from dermapp.images import Mask
from dermapp.inputs import Frame

#: The box's side, as a share of the field's. Sizes and places come in steps, so that a re-save seldom moves the box.
_SIDES = (0.35, 0.5, 0.7)
_PLACES = 6
#: The lesion covers at most this share of the box's area, and of its width and height.
_AREA, _SPAN = 0.3, 0.75
#: Another spot stays in the box if it has this share of the largest one's area.
_COMPANION = 0.2


def _span(lines: slice, side: float, middle: float) -> slice:
    """The share `side` of some lines, about the share `middle` of the way along. A mirror gives the mirrored span."""
    length = lines.stop - lines.start
    inset = round((1 - side) * length / 2)
    step = max(1, round(side * length / _PLACES))
    shift = int(np.clip(step * round((middle - 0.5) * length / step), -inset, inset))
    return slice(lines.start + inset + shift, lines.stop - inset + shift)


def _around(field: Field, lesion: Mask) -> Field:
    """The closest box with room for a mask that lies over `field`, which may be `field` itself."""
    height, width = lesion.shape
    left, top, across, down = cv2.boundingRect(lesion.astype(np.uint8))
    needed = max(np.sqrt(lesion.mean() / _AREA), across / width / _SPAN, down / height / _SPAN)
    side = next((side for side in _SIDES if side >= needed), None)
    if side is None:
        return field
    rows = _span(field.rows, side, (top + down / 2) / height)
    return replace(field, rows=rows, columns=_span(field.columns, side, (left + across / 2) / width))


def holding(lesion: Mask, near: Frame, frame: Frame) -> Frame:
    """`near`, unless its box cuts or touches the lesion where `frame` shows more."""
    grown = cv2.dilate(lesion.astype(np.uint8), np.ones((3, 3), np.uint8))
    return near if near.field.cut(grown).sum() == frame.field.cut(grown).sum() else frame


def close_in(frame: Frame) -> Frame:
    """The frame that the models read: `frame` itself, unless a closer box holds the whole lesion."""
    near = frame.within(_around(frame.field, segment.spots(frame, _COMPANION)))
    return frame if near is frame else holding(segment.outline(near), near, frame)
