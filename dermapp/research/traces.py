"""What a sensor, a screen or a program leaves in a picture of the skin. Each function returns a new image."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageOps

from dermapp import artefacts, segment
from dermapp.images import WORKING_SIDE, Pixels
from dermapp.research.screening.drawn import as_pixels

_PENS = np.array([[0, 255, 0], [255, 255, 0], [0, 255, 255], [255, 0, 0], [0, 0, 255], [255, 255, 255], [0, 0, 0]])
#: Lines are drawn at this size, being finer than a training image's pixels.
_SHEET = WORKING_SIDE, WORKING_SIDE


def grain(rgb: Pixels, rng: Generator) -> Pixels:
    """A small sensor's noise, part of it in the brightness alone."""
    white, coloured = rng.normal(0, 1, rgb.shape), rng.uniform(0.2, 1)
    noise = cv2.GaussianBlur(coloured * white + (1 - coloured) * white[..., :1], (0, 0), rng.uniform(0.3, 1.2))
    return cv2.add(rgb, noise * rng.uniform(3, 10) / noise.std(), dtype=cv2.CV_8U)


def moire(rgb: Pixels, rng: Generator) -> Pixels:
    """The bent, coloured bands in a photo of a monitor."""
    y, x = np.indices(rgb.shape[:2]) / max(rgb.shape[:2])
    angle, bands, bend = rng.uniform(0, np.pi), rng.uniform(12, 70), rng.uniform(-0.3, 0.3)
    across = x * np.cos(angle) + y * np.sin(angle) + bend * ((x - rng.random()) ** 2 + (y - rng.random()) ** 2)
    depth, lags = rng.uniform(0.03, 0.1), rng.uniform(0, 2.1) * np.arange(3)
    return as_pixels(rgb * (1 + depth * np.sin(2 * np.pi * bands * across[..., None] + lags)))


def _penned(rgb: Pixels, lines: Pixels, rng: Generator) -> Pixels:
    return artefacts.paint(rgb, cv2.resize(lines, rgb.shape[1::-1], interpolation=cv2.INTER_AREA), rng.choice(_PENS))


def grid(rgb: Pixels, rng: Generator) -> Pixels:
    """A measuring grid over the whole frame."""
    lines, step = np.zeros(_SHEET, np.uint8), rng.integers(35, 130)
    drawn = (np.arange(WORKING_SIDE) + rng.integers(step)) % step < rng.integers(1, 4)
    lines[drawn] = lines[:, drawn] = rng.integers(120, 256)
    return _penned(rgb, lines, rng)


def outlined(rgb: Pixels, rng: Generator) -> Pixels:
    """With a line around the lesion, as a follow-up program exports it."""
    lesion = cv2.resize(segment.outline(rgb).astype(np.uint8), _SHEET)
    edges, _ = cv2.findContours(lesion, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    lines = cv2.drawContours(np.zeros_like(lesion), edges, -1, (255,), int(rng.integers(2, 6)), cv2.LINE_AA)
    return _penned(rgb, lines, rng)


def stretched(rgb: Pixels, rng: Generator) -> Pixels:
    """After a viewer's automatic contrast, on the brightness or on each colour."""
    return np.asarray(ImageOps.autocontrast(Image.fromarray(rgb), rng.random(), preserve_tone=rng.random() < 0.5))


#: These make a melanoma look like a nevus to an untaught model.
HIDING: dict[str, Callable[[Pixels, Generator], Pixels]] = {
    "grain": grain,
    "moiré": moire,
    "grid": grid,
    "drawn outline": outlined,
    "palette": lambda rgb, _: artefacts.indexed(rgb),
}
#: Automatic contrast errs towards a flag, and taking that bias out of a head costs melanomas.
TRACES = HIDING | {"automatic contrast": stretched}
