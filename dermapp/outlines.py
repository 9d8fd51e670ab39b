"""A clinician's corrections to an outline. Points are (x, y) in the mask's pixels."""

import cv2
import numpy as np

from dermapp.errors import DermappError
from dermapp.images import Floats, Mask

_LEAST_AREA = 25


def _filled(points: Floats, shape: tuple[int, ...]) -> Mask:
    """The largest piece inside a closed line, without holes."""
    canvas = cv2.fillPoly(np.zeros(shape[:2], np.uint8), [np.rint(points).astype(np.int32)], (1,))
    pieces, _ = cv2.findContours(canvas, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    largest = max(pieces, key=cv2.contourArea, default=None)
    if largest is None or cv2.contourArea(largest) < _LEAST_AREA:
        raise DermappError("That outline would hold almost nothing: click further apart.")
    return cv2.drawContours(np.zeros_like(canvas), [largest], -1, (1,), cv2.FILLED) > 0


def pulled(mask: Mask, point: Floats) -> Mask:
    """Move the nearest part of the outline to `point`. The further it moves, the more of the outline follows."""
    contour = max(cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)[:, 0]
    gaps = point - contour
    nearest, count = np.linalg.norm(gaps, axis=1).argmin(), len(contour)
    along = np.abs((np.arange(count) - nearest + count / 2) % count - count / 2)
    reach = min(max(2 * np.linalg.norm(gaps[nearest]), count / 12), count / 2)
    share = np.cos(np.minimum(along / reach, 1) * np.pi / 2) ** 2
    return _filled(contour + share[:, None] * gaps[nearest], mask.shape)


def through(points: Floats, shape: tuple[int, ...]) -> Mask:
    """A smooth closed line through three or more points, in the order that they were clicked."""
    from scipy.interpolate import CubicSpline  # a quarter of a second, which only this needs

    distinct = points[np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1) >= 1]
    if len(distinct) < 3:
        raise DermappError("An outline needs at least three different points.")
    closed = np.vstack([distinct, distinct[:1]])
    # Spacing by the root of each step keeps the curve from looping where clicks are uneven.
    knots = np.r_[0, np.sqrt(np.linalg.norm(np.diff(closed, axis=0), axis=1)).cumsum()]
    return _filled(CubicSpline(knots, closed, bc_type="periodic")(np.linspace(0, knots[-1], 400)), shape)
