"""Samples and summaries of pixels, for every family of features."""

import math

import cv2
import numpy as np

from dermapp.images import Floats
from dermapp.inputs import SIDE

#: The order in which samples take pixels: Roberts's R2 dither, whose first n are evenly spread for any n.
_TURN = (np.add.outer(0.5698402910 * np.arange(SIDE), 0.7548776662 * np.arange(SIDE)) % 1).astype(np.float32).ravel()


def percentiles(values: Floats, *ranks: float) -> Floats:
    """Nearest-rank percentiles along the last axis, several times faster than `np.percentile`."""
    ordered = np.sort(values.astype(np.float32, copy=False))
    return ordered[..., [round(rank / 100 * (values.shape[-1] - 1)) for rank in ranks]]


def typical(values: Floats) -> tuple[Floats, Floats]:
    """Along the last axis, the mean of the middle half, and the distance between the means around each quartile.

    They stand for the median and the interquartile range, which jump when a two-toned region gains a few pixels.
    """
    ordered, count = np.sort(values.astype(np.float32, copy=False)), values.shape[-1]
    low, middle, high = (
        ordered[..., math.floor(start * count) : math.ceil(stop * count)].mean(axis=-1)
        for start, stop in ((0.1, 0.4), (0.25, 0.75), (0.6, 0.9))
    )
    return middle, high - low


def thinned(places: Floats, count: int) -> Floats:
    """At most `count` of some flat positions. A region that changes a little keeps nearly the same ones."""
    return places if len(places) <= count else np.sort(places[np.argpartition(_TURN[places], count)[:count]])


def topped_up(places: Floats, spare: Floats, count: int) -> Floats:
    """`places`, with an even sample of `spare` for as many as they fall short of `count`."""
    return np.concatenate([places, thinned(spare, count - len(places))]) if len(places) < count else places


def halve(image: Floats) -> Floats:
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def squared_length(vectors: Floats) -> Floats:
    return np.square(vectors) @ np.ones(vectors.shape[-1], vectors.dtype)


def sample(image: Floats, points: Floats, border: int = cv2.BORDER_REPLICATE) -> Floats:
    """The image's values at a grid of (x, y) points, interpolated."""
    x, y = (points[..., axis].astype(np.float32) for axis in (0, 1))
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderMode=border)
