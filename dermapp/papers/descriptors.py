"""Whole-image texture and colour values, from `square` pixels."""

import itertools

import cv2
import numpy as np

from dermapp import runtime, screening
from dermapp.features import texture
from dermapp.images import Floats, Pixels
from dermapp.inputs import SIDE

_ROWS, _COLUMNS = np.indices((texture.GLCM_DISTANCE * SIDE,) * 2)
#: Masks of thin stripes at 0°, 45°, 90° and 135°. Under each, only pairs that lie along the stripes are counted.
_STRIPES = [
    across % (period * texture.GLCM_DISTANCE) < texture.GLCM_DISTANCE
    for across, period in ((_ROWS, 2), (_ROWS + _COLUMNS, 3), (_COLUMNS, 2), (_ROWS - _COLUMNS, 3))
]
_FUZZY_CENTRES = np.array(list(itertools.product((20, 42, 64, 86), (4, 24), (0, 22))), np.float32)  # CIELAB


def _gray(rgb: Pixels) -> Pixels:
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)


def shrunk(rgb: Pixels, side: int) -> Pixels:
    return cv2.resize(rgb, (side, side), interpolation=cv2.INTER_AREA if side <= len(rgb) else cv2.INTER_LINEAR)


def _patterns(plane: Pixels) -> Floats:
    return texture.lbp(plane, np.ones(plane.shape, bool))


def lbp(rgb: Pixels) -> Floats:
    """26 uniform local binary patterns."""
    return _patterns(_gray(rgb))


def glcm(rgb: Pixels) -> Floats:
    """Six properties at four angles. The image is enlarged so that the product's pairs are one pixel apart."""
    lightness = _gray(rgb) * np.float32(100 / 255)
    enlarged = cv2.resize(lightness, _ROWS.shape, interpolation=cv2.INTER_NEAREST)
    return np.array([value for stripes in _STRIPES for value in texture.glcm(enlarged, stripes).values()])


def wavelet(rgb: Pixels) -> Floats:
    """The mean, variance and SD of the four bands of a one-level Haar transform."""
    gray = _gray(rgb).astype(np.float32)
    corners = np.stack([gray[row::2, column::2].ravel() for row in (0, 1) for column in (0, 1)])
    haar = np.array([[1, 1], [1, -1]], np.float32)
    bands = np.kron(haar, haar) @ corners / 2
    return np.concatenate([bands.mean(axis=1), bands.var(axis=1), bands.std(axis=1)])


def fuzzy_histogram(rgb: Pixels) -> Floats:
    """Mean fuzzy c-means membership (m = 2) of the pixels in 16 fixed colours."""
    lab = cv2.cvtColor(rgb[::4, ::4] / np.float32(255), cv2.COLOR_RGB2LAB).reshape(-1, 3)
    squared = np.square(_FUZZY_CENTRES).sum(axis=1)[:, None] - 2 * _FUZZY_CENTRES @ lab.T + np.square(lab).sum(axis=1)
    closeness = 1 / np.maximum(squared, 1e-2)
    return (closeness / closeness.sum(axis=0)).mean(axis=1)


def lbp_pyramid(rgb: Pixels) -> Floats:
    """203 values: the patterns of grey at two scales, and of red, green and blue at two smaller ones.

    Each of the eight histograms sums to 1, so five of them leave out their last bin at no loss.
    """
    half, quarter = shrunk(rgb, SIDE // 2), shrunk(rgb, SIDE // 4)
    planes = [_gray(rgb), _gray(quarter), *cv2.split(half), *cv2.split(quarter)]
    return np.concatenate([_patterns(plane)[: None if index < 3 else -1] for index, plane in enumerate(planes)])


def handcrafted(rgb: Pixels) -> Floats:
    """The fused-features paper's 255 values."""
    return np.concatenate([wavelet(rgb), glcm(rgb), fuzzy_histogram(rgb), lbp_pyramid(rgb)])


def mobilenet(rgb: Pixels) -> Floats:
    """The pooled features of a frozen ImageNet MobileNetV3, which ships for screening."""
    return runtime.network(screening.NETWORK_FILE)(rgb)[0]
