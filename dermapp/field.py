"""The field of view: the part of a file that the dermoscope saw, without a margin or a wide surround."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from dermapp.images import Floats, Mask, Pixels, brightest

#: In 8-bit levels: how far JPEG moves a flat colour, and how far a picture must differ from its margin.
_FLAT, _STEP = 5, 12
#: Of the frame's side. A thinner margin does no harm, and cameras leave such lines at the edge.
_THINNEST = 0.02
#: A dark surround is this share of the picture's brightness, at most.
_DARK = 0.2
#: The models learnt with dark rings, so a field that keeps this share of the area is left in its ring.
_WIDE_ENOUGH = 0.8
#: Of the field's width and height: this much is never taken for a ring.
_MIDDLE = 0.6
_WHITE = 245
#: The fewest pixels a side that can be judged, so no field is cut smaller.
MIN_SIDE = 96


@dataclass(frozen=True, eq=False)
class Field:
    """A box in an image of `shape`."""

    shape: tuple[int, ...]
    rows: slice
    columns: slice
    white_ring: Mask | None = None  # over the whole image

    @classmethod
    def whole(cls, shape: tuple[int, ...]) -> "Field":
        return cls(shape[:2], slice(0, shape[0]), slice(0, shape[1]))

    @classmethod
    def of(cls, rgb: Pixels) -> "Field":
        """Inside any flat margins, and then inside a ring that leaves a small field."""
        field = replace(cls.whole(rgb.shape), white_ring=_white_ring(rgb))
        while field.white_ring is None and (inner := field._inset(*_margins(field.cut(rgb)))).size != field.size:
            field = inner
        lit = field._inset(*_surround(field.cut(rgb)))
        return lit if lit.share < _WIDE_ENOUGH * field.share else field

    def _inset(self, top: int, bottom: int, left: int, right: int) -> "Field":
        rows = slice(self.rows.start + top, self.rows.stop - bottom)
        inner = replace(self, rows=rows, columns=slice(self.columns.start + left, self.columns.stop - right))
        return inner if min(inner.size) >= MIN_SIDE else self

    @property
    def origin(self) -> tuple[int, int]:
        """As x and y."""
        return self.columns.start, self.rows.start

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.columns.stop - self.columns.start, self.rows.stop - self.rows.start

    @property
    def box(self) -> tuple[int, int, int, int]:
        """Left, top, width and height."""
        return *self.origin, *self.size

    @property
    def share(self) -> float:
        return self.size[0] * self.size[1] / (self.shape[0] * self.shape[1])

    @property
    def is_whole(self) -> bool:
        return self.share == 1 and self.white_ring is None

    def cut(self, array: Floats) -> Floats:
        """The field of an image or a mask. A white ring turns black, which is the ring that the models know."""
        if self.white_ring is not None:
            array = array.copy()
            array[self.white_ring] = 0
        return array[self.rows, self.columns]

    def paste(self, part: Floats) -> Floats:
        """An array of the field's size in its place in the image, with zeros around it."""
        result = np.zeros(self.shape + part.shape[2:], part.dtype)
        result[self.rows, self.columns] = part
        return result

    def changed(self, rgb: Pixels, change: Callable[[Pixels], Pixels]) -> Pixels:
        """The image with its field changed, and the rest as it was."""
        result = rgb.copy()
        result[self.rows, self.columns] = change(self.cut(rgb))
        if self.white_ring is not None:
            result[self.white_ring] = rgb[self.white_ring]
        return result

    def spread(self, grid: Floats, interpolation: int = cv2.INTER_LINEAR) -> Floats:
        """A grid over the field, as an array over the whole image."""
        return self.paste(cv2.resize(grid, self.size, interpolation=interpolation))


def _margin(lines: Pixels) -> int:
    """How many of the first lines are a margin: one flat colour, but for a caption, up to a sharp and straight edge.

    Skin can be flat too, but it is reddish; or it is overexposed, and a lesion rises out of it by degrees.
    """
    skipped = int(_THINNEST * len(lines))
    lines = lines[skipped:]
    colour = np.median(lines[0], axis=0)

    def like(part: Pixels, tolerance: int) -> Mask:
        return cv2.inRange(part, colour - tolerance, colour + tolerance) > 0

    if colour[0] - colour[1] > _STEP or like(lines[:1], _FLAT).mean() < 0.9:
        return 0
    filled = 1 - np.count_nonzero(like(lines, _STEP), axis=1) / lines.shape[1]
    depth = int((filled > 0.75 * filled.max()).argmax())
    if not 0 < depth < len(lines) - 1 or filled.max() < 0.25:
        return 0
    if filled[max(depth - 4, 0)] > 0.4 * filled[depth] or like(lines[:depth], _FLAT).mean() < 0.7:
        return 0
    # Resizing leaves a line that is part margin and part picture.
    return skipped + depth + int(cv2.absdiff(lines[depth], lines[depth + 1]).mean() > _STEP * filled[depth] / 2)


def _margins(rgb: Pixels) -> list[int]:
    """At the top, bottom, left and right."""
    return [_margin(lines[::step]) for lines in (rgb, cv2.transpose(rgb)) for step in (1, -1)]


def _lit(rgb: Pixels) -> Pixels:
    """1 where there is light. Text in the dark does not count."""
    brightness = brightest(rgb)
    counts = np.cumsum(cv2.calcHist([brightness], [0], None, [256], [0, 256]))
    dark = brightness <= _DARK * np.searchsorted(counts, 0.95 * counts[-1])
    width = max(rgb.shape[:2]) // 100 | 3
    return cv2.morphologyEx((~dark).astype(np.uint8), cv2.MORPH_OPEN, np.ones((width, width), np.uint8))


def within_ring(rgb: Pixels) -> Mask:
    """All but a dermoscope's dark ring, found without an outline.

    What a ring leaves is convex and holds the middle, which keeps most of a black lesion that runs into the ring.
    """
    height, width = rgb.shape[:2]
    lit = cv2.ellipse(
        _lit(rgb), (((width - 1) / 2, (height - 1) / 2), (_MIDDLE * width, _MIDDLE * height), 0), (1,), -1
    )
    pieces, _ = cv2.findContours(lit, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.fillConvexPoly(lit, cv2.convexHull(np.concatenate(pieces)), (1,)) > 0


def _surround(rgb: Pixels) -> list[int]:
    """How many lines are dark at the top, bottom, left and right."""
    lit = _lit(rgb)
    sums = (cv2.reduce(lit, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel() for axis in (1, 0))
    return [int((line[::step] > 0.1 * line.max()).argmax()) for line in sums for step in (1, -1)]


def _white_ring(rgb: Pixels) -> Mask | None:
    """The white around a field that was cut out as a true oval. No lesion on overexposed skin is that even."""
    if rgb[np.ix_([0, -1], [0, -1])].min() < _WHITE:
        return None
    coloured = cv2.bitwise_not(cv2.inRange(rgb, np.full(3, _WHITE - _STEP), np.full(3, 255)))
    pieces, _ = cv2.findContours(coloured, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if not pieces:
        return None
    points = max(pieces, key=cv2.contourArea)[:, 0]
    points = points[((points > 0) & (points < np.array(rgb.shape[1::-1]) - 1)).all(axis=1)]
    if len(points) < max(rgb.shape):
        return None
    (x, y), (across, down), angle = cv2.fitEllipse(points)
    if not min(across, down) > 0:  # a straight edge
        return None
    turn = np.radians(angle)
    to_unit = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]) * 2 / [across, down]

    def reach(at: Floats) -> Floats:
        return np.linalg.norm((at - [x, y]) @ to_unit, axis=-1)

    if not np.median(np.abs(reach(points) - 1)) < 0.006:
        return None
    return reach(np.indices(rgb.shape[1::-1]).T) > 0.98
