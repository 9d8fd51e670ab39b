"""Draws measurements on an image. Lines have a dark edge to show on any skin, and differ by form as well as colour."""

import cv2
import numpy as np
from PIL import ImageColor

from dermapp.features import SWATCHES, Abcd
from dermapp.field import Field
from dermapp.images import WORKING_SIDE, Floats, Mask, Pixels, fit

_WHITE, _ORANGE, _SKY, _EDGE = (255, 255, 255), (255, 176, 0), (110, 200, 255), (20, 20, 20)
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_PALETTE = np.array([ImageColor.getrgb(swatch) for swatch in SWATCHES.values()], np.uint8)
#: The share of a close view's width or height that the lesion spans, and the least share of the image's in that view.
_SPAN, _CLOSEST = 0.68, 1 / 8


def _bounds(lesion: Mask) -> Floats:
    """The top left corner, and the width and height."""
    return np.reshape(cv2.boundingRect(lesion.astype(np.uint8)), (2, 2))


def needed(lesion: Mask) -> float:
    """The share of the image's sides that shows the lesion up close, with room for labels. It may be 1."""
    return float(np.clip((_bounds(lesion)[1] / lesion.shape[::-1]).max() / _SPAN, _CLOSEST, 1))


def around(lesion: Mask, share: float | None = None) -> Field:
    """A view of the lesion in the image's proportions: this `share` of its sides, or else what is `needed`."""
    (corner, extent), size = _bounds(lesion), np.array(lesion.shape[::-1])
    side = np.ceil(size * (share or needed(lesion))).astype(int)
    first = np.clip(corner + (extent - side) // 2, 0, size - side)
    columns, rows = map(slice, first.tolist(), (first + side).tolist())
    return Field(lesion.shape, rows, columns)


class _Canvas:
    """An image, or a `view` of it, at one size so that lines are equally sharp on all.

    Takes points in the whole image's pixels.
    """

    def __init__(self, rgb: Pixels, view: Field | None = None) -> None:
        view = view or Field.whole(rgb.shape)
        self.pixels = fit(view.cut(rgb), WORKING_SIDE)
        self.side, self._origin = max(view.size), view.origin

    def _place(self, points: Floats) -> Floats:
        return (np.asarray(points, float) - self._origin + 0.5) * WORKING_SIDE / self.side - 0.5

    def line(self, points: Floats, colour: tuple[int, int, int], width: int = 2, dashed: bool = False) -> None:
        placed = self._place(points)
        pieces = [np.rint(piece * 8).astype(np.int32) for piece in (_dashes(placed) if dashed else [placed])]
        for ink, extra in ((_EDGE, 2), (colour, 0)):
            cv2.polylines(self.pixels, pieces, False, ink, width + extra, cv2.LINE_AA, 3)

    def outline(self, mask: Mask, dashed: bool = False) -> None:
        for piece in cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
            even = cv2.approxPolyDP(piece, 0.9, True)[:, 0]
            self.line(np.vstack([even, even[:1]]), _ORANGE if dashed else _WHITE, dashed=dashed)

    def badge(self, point: Floats, text: str, colour: tuple[int, int, int]) -> None:
        x, y = np.clip(self._place(point), 18, np.array(self.pixels.shape[1::-1]) - 18).astype(int).tolist()
        (width, height), _ = cv2.getTextSize(text, _FONT, 0.8, 2)
        cv2.circle(self.pixels, (x, y), 18, _EDGE, cv2.FILLED, cv2.LINE_AA)
        cv2.putText(self.pixels, text, (x - width // 2, y + height // 2), _FONT, 0.8, colour, 2, cv2.LINE_AA)


def _dashes(points: Floats, length: int = 11) -> list[Floats]:
    walked = np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()]
    marks = np.arange(0, walked[-1] + 2 * length, length)
    even = np.column_stack([np.interp(marks, walked, axis) for axis in points.T])
    return [even[start : start + 2] for start in range(0, len(even) - 1, 2)]


def outline(
    rgb: Pixels, mask: Mask, dashed: bool = False, box: Field | None = None, view: Field | None = None
) -> Pixels:
    canvas = _Canvas(rgb, view)
    if box:
        canvas.line(np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) * box.size + box.origin - 0.5, _SKY, dashed=True)
    canvas.outline(mask, dashed)
    return canvas.pixels


def two_outlines(rgb: Pixels, solid: Mask, dashed: Mask, view: Field | None = None) -> Pixels:
    canvas = _Canvas(rgb, view)
    canvas.outline(solid)
    canvas.outline(dashed, dashed=True)
    return canvas.pixels


def axes(rgb: Pixels, abcd: Abcd, view: Field) -> Pixels:
    """Solid orange where the halves differ, dashed blue where they match."""
    canvas = _Canvas(rgb, view)
    for number, axis in enumerate(abcd.axes, 1):
        colour = _ORANGE if axis.asymmetric else _SKY
        canvas.line(axis.line, colour, 5 if axis.asymmetric else 3, dashed=not axis.asymmetric)
        canvas.badge(axis.line[0], str(number), colour)
    return canvas.pixels


def sectors(rgb: Pixels, abcd: Abcd, view: Field) -> Pixels:
    """Solid orange where the pigment ends abruptly, dashed blue where it fades, and a question mark out of view."""
    canvas = _Canvas(rgb, view)
    centre = np.vstack([sector.points for sector in abcd.sectors]).mean(axis=0)
    for number, sector in enumerate(abcd.sectors, 1):
        colour = _WHITE if sector.on_frame else _ORANGE if sector.abrupt else _SKY
        canvas.line(np.array([centre + 0.8 * (sector.points[0] - centre), sector.points[0]]), _WHITE, 2)
        canvas.line(sector.points, colour, 6 if sector.abrupt else 3, dashed=not sector.abrupt)
        outward = sector.points[len(sector.points) // 2] - centre
        beyond = 1 + 0.05 * canvas.side / max(float(np.linalg.norm(outward)), 1)
        canvas.badge(centre + outward * beyond, "?" if sector.on_frame else str(number), colour)
    return canvas.pixels


def colours(rgb: Pixels, abcd: Abcd, view: Field) -> Pixels:
    """The lesion, repainted in the nearest of the six reference colours."""
    names = view.cut(abcd.color_map)
    inside = names >= 0
    return outline(cv2.copyTo(_PALETTE.take(names, axis=0), inside.astype(np.uint8), view.cut(rgb).copy()), inside)


def diameter(rgb: Pixels, abcd: Abcd, view: Field) -> Pixels:
    canvas = _Canvas(rgb, view)
    start, end = abcd.diameter_line
    across = (end - start)[::-1] * [1, -1] * 0.025 * canvas.side / max(float(np.linalg.norm(end - start)), 1)
    canvas.line(np.array([start + across, start - across, start, end, end + across, end - across]), _WHITE, 3)
    return canvas.pixels


def cross(rgb: Pixels, point: Floats) -> Pixels:
    canvas = _Canvas(rgb)
    for arm in np.eye(2) * canvas.side / 50:
        canvas.line(np.array([point - arm, point + arm]), _WHITE)
    return canvas.pixels


def ramp(levels: Floats) -> Pixels:
    """Values from 0 to 1 in viridis, which colour-blind readers can order."""
    steps = (np.clip(levels, 0, 1) * 255).astype(np.uint8)
    return cv2.cvtColor(cv2.applyColorMap(steps, cv2.COLORMAP_VIRIDIS), cv2.COLOR_BGR2RGB)
