"""The pixel-staging paper's values for single pixels."""

import cv2
import numpy as np
from scipy.special import entr

from dermapp.images import Floats, Pixels
from dermapp.preprocess import equalize

WIDTH, HEIGHT = 768, 576
CLASSES = ("SKIN", "NV", "ATYP", "MEL")
_WINDOWS = (3, 9, 15)
_DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))


def _texture(patches: Floats) -> list[Floats]:
    """Range, SD and entropy over 32 grey levels, for patches that are one row each."""
    bins = patches // 8 + 32 * np.arange(len(patches))[:, None]
    shares = np.bincount(bins.ravel(), minlength=32 * len(patches)).reshape(-1, 32) / patches.shape[1]
    return [np.ptp(patches, axis=1), patches.std(axis=1), entr(shares).sum(axis=1)]


def features(rgb: Pixels, rows: Floats, columns: Floats) -> Floats:
    """25 values for each pixel of the image at 768 × 576 after CLAHE: 12 of colour, 9 of texture, 4 of morphology."""
    enhanced = equalize(cv2.resize(rgb, (WIDTH, HEIGHT)), clahe=True)
    colours = enhanced[rows, columns][None] / np.float32(255)
    spaces = (cv2.cvtColor(colours, code) for code in (cv2.COLOR_RGB2XYZ, cv2.COLOR_RGB2LAB, cv2.COLOR_RGB2HSV))
    values = list(np.concatenate([colours, *spaces], axis=2)[0].T)
    gray = cv2.cvtColor(enhanced, cv2.COLOR_RGB2GRAY)
    for size in _WINDOWS:
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(gray, size // 2, "reflect"), (size, size))
        values += _texture(windows[rows, columns].reshape(len(rows), -1))
    dilated, eroded = cv2.dilate(gray, _DISC), cv2.erode(gray, _DISC)
    values += [
        plane[rows, columns] for plane in (dilated, eroded, cv2.dilate(eroded, _DISC), cv2.erode(dilated, _DISC))
    ]
    return np.column_stack(values).astype(np.float32)
