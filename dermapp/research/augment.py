"""Random views of a training image, as other clinics' cameras might have taken it."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from dermapp import artefacts
from dermapp.images import Floats, Mask, Pixels, brightest, resave
from dermapp.inputs import SIDE
from dermapp.preprocess import equalize

_LUMA = np.array([0.299, 0.587, 0.114])
_GRID = np.linspace(-1, 1, SIDE, dtype=np.float32)
#: Ways in which another camera or lamp leaves a picture paler than those that the models learnt from.
WASHES: dict[str, Callable[[Pixels, Generator], Pixels]] = {
    "hazy": lambda rgb, rng: artefacts.haze(rgb, rng.uniform(0.45, 0.8), rng.uniform(150, 230)),
    "faded": lambda rgb, rng: artefacts.faded(rgb, rng.uniform(0.4, 0.75)),
    "overexposed": lambda rgb, rng: cv2.convertScaleAbs(rgb, alpha=rng.uniform(1.15, 1.6)),
}
#: What can lie on the skin, and lowers a melanoma's probability unless a model is taught to look past it.
CLUTTER = {"bubbles": artefacts.bubbles, "glints": artefacts.glints, "stickers": artefacts.stickers}
VEILS = WASHES | CLUTTER


def view(rgb: Pixels, mask: Pixels, aspect: float, rng: Generator) -> tuple[Pixels, Pixels]:
    """Reframe, recolour and mark a square image. Its mask, 0 or 255, follows."""
    rgb, mask = reframe(rgb, mask, aspect, rng)
    rgb, visible = camera(rgb, rng)
    return rgb, mask * visible


def camera(rgb: Pixels, rng: Generator) -> tuple[Pixels, Mask]:
    """Change everything but the framing. Also returns the field that a ring leaves visible."""
    visible = np.ones((SIDE, SIDE), bool)
    if rng.random() < 0.12:
        rgb = artefacts.hair(rgb, rng, int(rng.integers(1, 16)))
    if rng.random() < 0.12:
        rgb = artefacts.ink(rgb, rng)
    if rng.random() < 0.15:
        rgb = artefacts.ruler(rgb, rng)
    if rng.random() < 0.85:
        rgb = _recolour(rgb, rng)
    if rng.random() < 0.25:
        rgb = _vignette(rgb, rng)
    if rng.random() < 0.22:
        rgb, visible = artefacts.ring(rgb, rng, 0.75)
    if rng.random() < 0.04:
        rgb = equalize(rgb, clahe=rng.random() < 0.6)
    return resample(rgb, rng), visible


def saved_again(rgb: Pixels, rng: Generator) -> Pixels:
    """The same picture after a slight change of sharpness and a trip through JPEG."""
    return resave(_sharpened(rgb, rng.uniform(-0.5, 0.5), 0.7), int(rng.integers(70, 96)))


def marked(rgb: Pixels, rng: Generator) -> Pixels:
    """The same picture with a dark ring, or else with a ruler or ink."""
    if rng.random() < 0.5:
        return artefacts.ring(rgb, rng)[0]
    return (artefacts.ruler if rng.random() < 0.5 else artefacts.ink)(rgb, rng)


def _sharpened(rgb: Pixels, amount: float, sigma: float) -> Pixels:
    return cv2.addWeighted(rgb, 1 + amount, cv2.GaussianBlur(rgb, (0, 0), sigma), -amount, 0)


def bare_skin(rgb: Pixels, mask: Pixels, rng: Generator, smallest: int = 48) -> Pixels | None:
    """A square crop that keeps clear of the lesion and of any dark ring, or None where there is no room."""
    blocked = cv2.dilate(((mask > 0) | (brightest(rgb) < 60)).astype(np.uint8), np.ones((9, 9), np.uint8))
    room = cv2.distanceTransform(np.pad(1 - blocked, 1), cv2.DIST_C, 3)[1:-1, 1:-1]
    half = int(room.max() * rng.uniform(0.8, 1)) - 1
    if 2 * half < smallest:
        return None
    row, column = rng.choice(np.argwhere(room > half))
    return rgb[row - half : row + half, column - half : column + half]


def reframe(rgb: Pixels, mask: Pixels, aspect: float, rng: Generator) -> tuple[Pixels, Pixels]:
    angle = rng.uniform(0, 2 * np.pi) if rng.random() < 0.6 else rng.integers(4) * np.pi / 2
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * [rng.choice([-1, 1]), 1]
    zoom = np.exp(rng.uniform(np.log(0.75), np.log(1.45)))
    centre = np.full(2, (SIDE - 1) / 2)
    target = centre + rng.normal(0, 9, 2)
    left, top, width, height = cv2.boundingRect(mask)
    if width and rng.random() < 0.15:  # close in until the lesion fills the frame
        zoom = np.clip(SIDE / max(width, height) * rng.uniform(0.85, 1.4), 1, 2.3)
        centre = np.array([left + width / 2, top + height / 2])
    linear = (
        zoom
        * np.linalg.inv(_unsquash(rng.choice([4 / 3, 3 / 4, 4 / 3, 3 / 4, 1, 1.5, 2 / 3])))
        @ turn
        @ _unsquash(aspect)
    )
    matrix = np.column_stack([linear, target - linear @ centre])
    sharpness = cv2.INTER_CUBIC if rng.random() < 0.6 else cv2.INTER_LINEAR
    return (
        cv2.warpAffine(rgb, matrix, (SIDE, SIDE), flags=sharpness, borderMode=cv2.BORDER_REFLECT_101),
        cv2.warpAffine(mask, matrix, (SIDE, SIDE), flags=cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT_101),
    )


def _unsquash(aspect: float) -> Floats:
    return np.diag([aspect**0.5, aspect**-0.5])


def _recolour(rgb: Pixels, rng: Generator) -> Pixels:
    saturation = np.exp(rng.uniform(-0.45, 0.4))
    crosstalk = rng.normal(0, 0.07, (3, 3))
    mixing = saturation * np.eye(3) + (1 - saturation) * _LUMA + crosstalk - crosstalk.mean(axis=1, keepdims=True)
    levels = (np.arange(256.0)[:, None, None] / 255) ** np.exp(rng.normal(0, 0.18) + rng.normal(0, 0.05, 3))
    levels = (levels - 0.6) * np.exp(rng.uniform(-0.3, 0.3)) + 0.6
    levels *= np.exp(rng.uniform(-0.25, 0.2) + rng.normal(0, 0.05, 3))
    return cv2.LUT(cv2.transform(rgb, mixing), np.clip(levels * 255 + 0.5, 0, 255).astype(np.uint8))


def _vignette(rgb: Pixels, rng: Generator) -> Pixels:
    distance = (_GRID - rng.uniform(-0.3, 0.3)) ** 2 + (_GRID[:, None] - rng.uniform(-0.3, 0.3)) ** 2
    light = np.clip(255 * (1 - rng.uniform(0.05, 0.3) * distance), 0, 255).astype(np.uint8)
    return cv2.multiply(rgb, cv2.merge([light] * 3), scale=1 / 255)


def resample(rgb: Pixels, rng: Generator) -> Pixels:
    roll = rng.random()
    if roll < 0.15:
        rgb = cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.4, 1.1))
    elif roll < 0.45:
        rgb = _sharpened(rgb, rng.uniform(0.2, 1.3), rng.uniform(0.7, 1.6))
    return resave(rgb, int(rng.integers(55, 98))) if rng.random() < 0.3 else rgb
