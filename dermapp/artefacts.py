"""Draws what clinics' images contain besides skin. Each function returns a new RGB uint8 image."""

import cv2
import numpy as np
from numpy.random import Generator

from dermapp.images import Floats, Mask, Pixels


def _paint(rgb: Pixels, cover: Pixels, colour: Floats) -> Pixels:
    """Blend a flat colour in, by `cover` from 0 to 255."""
    weight = cover.astype(np.float32) / 255
    flat = cv2.merge([np.full(rgb.shape[:2], value, np.uint8) for value in colour.astype(int)])
    return cv2.blendLinear(flat, rgb, weight, 1 - weight)


def _stroke(cover: Pixels, points: Floats, value: float, width: float) -> None:
    cv2.polylines(cover, [np.rint(points * 8).astype(np.int32)], False, value, max(1, round(width)), cv2.LINE_AA, 3)


def _unit(angle: float | Floats) -> Floats:
    return np.stack([np.cos(angle), np.sin(angle)], axis=-1)


def _outside(beyond: Floats, softness: float) -> Floats:
    """The cover of everything past an edge, from each pixel's distance `beyond` it."""
    return np.clip(beyond / softness + 0.5, 0, 1) * 255


def ring(rgb: Pixels, rng: Generator, smallest: float = 0.85) -> tuple[Pixels, Mask]:
    """A dermoscope's dark ring, and the field that stays visible. A radius of 1 touches the frame's sides."""
    height, width = rgb.shape[:2]
    radius, stretch = rng.uniform(smallest, 1.3), rng.uniform(0.87, 1.15)
    x = (np.linspace(-1, 1, width, dtype=np.float32) - rng.uniform(-0.05, 0.05)) * stretch
    y = (np.linspace(-1, 1, height, dtype=np.float32) - rng.uniform(-0.05, 0.05)) / stretch
    beyond = np.sqrt(x**2 + y[:, None] ** 2) - radius
    cover = _outside(beyond, rng.choice([0.01, 0.04, 0.12, 0.25]).item())
    return _paint(rgb, cover, rng.uniform(0, 22) + rng.uniform(0, 8, 3)), beyond < 0


def margin(rgb: Pixels, share: float, colour: tuple[int, int, int]) -> Pixels:
    """A flat margin on every side, as in a slide or an export. Each is `share` of the picture's side."""
    down, across = (round(share * side) for side in rgb.shape[:2])
    return cv2.copyMakeBorder(rgb, down, down, across, across, cv2.BORDER_CONSTANT, value=colour)


def close_up(rgb: Pixels) -> Pixels:
    """The middle of the picture, as at twice the magnification."""
    down, across = (side // 4 for side in rgb.shape[:2])
    return rgb[down:-down, across:-across]


def oval(rgb: Pixels, colour: tuple[int, int, int]) -> Pixels:
    """The largest oval of the picture, on a flat colour."""
    x, y = (np.linspace(-1, 1, side, dtype=np.float32) for side in rgb.shape[1::-1])
    return _paint(rgb, _outside(np.hypot(x, y[:, None]) - 1, 0.01), np.array(colour))


def haze(rgb: Pixels, kept: float, level: float = 200) -> Pixels:
    """Behind a grey veil, as a dry or misted contact plate gives. `kept` is the share of the contrast that is left."""
    return cv2.convertScaleAbs(rgb, alpha=kept, beta=(1 - kept) * level)


def glare(rgb: Pixels, rng: Generator) -> Pixels:
    """The lamp's reflection near the middle: a soft white spot about a third of the frame across."""
    x, y = (np.linspace(-1, 1, side, dtype=np.float32) - rng.uniform(-0.3, 0.3) for side in rgb.shape[1::-1])
    return _paint(rgb, _outside(0.4 - np.hypot(x, y[:, None]), 0.25), np.full(3, 255))


def faded(rgb: Pixels, kept: float) -> Pixels:
    """With this share of its colour left."""
    return cv2.addWeighted(rgb, kept, cv2.merge([cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)] * 3), 1 - kept, 0)


def ruler(rgb: Pixels, rng: Generator) -> Pixels:
    """A scale of tick marks, near one side of the frame."""
    size = np.array(rgb.shape[1::-1])
    side = size.max()
    angle = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.25) * (rng.random() < 0.6)
    outward, along = _unit(angle), _unit(angle + np.pi / 2)
    middle = size * (0.5 + outward * rng.uniform(0.3, 0.48))
    reach, tick = side * rng.uniform(0.15, 0.5), side * rng.uniform(0.02, 0.06)
    width, ink = side * rng.uniform(0.003, 0.009), rng.uniform(150, 255)
    cover = np.zeros(rgb.shape[:2], np.uint8)
    for index, offset in enumerate(np.arange(-reach, reach, side * rng.uniform(0.015, 0.08))):
        foot = middle + along * offset
        _stroke(cover, np.array([foot, foot - outward * tick * (1.7 if index % 5 == 0 else 1)]), ink, width)
    if rng.random() < 0.6:
        _stroke(cover, np.array([middle - along * reach, middle + along * reach]), ink, width)
    return _paint(rgb, cover, np.full(3, rng.uniform(0, 50) if rng.random() < 0.85 else 245))


def ink(rgb: Pixels, rng: Generator) -> Pixels:
    """A surgical marker's violet, blue or black dots and arcs around the middle of the frame."""
    size = np.array(rgb.shape[1::-1])
    side = size.max()
    cover = np.zeros(rgb.shape[:2], np.uint8)
    for _ in range(rng.integers(1, 5)):
        angles = rng.uniform(0, 2 * np.pi) + np.linspace(0, rng.choice([0.05, 0.4, 1.2]), 8)
        points = size * (0.5 + _unit(angles) * rng.uniform(0.36, 0.55))
        _stroke(cover, points, rng.uniform(130, 240), side * rng.uniform(0.02, 0.09))
    colours = np.array([[90, 40, 150], [120, 60, 160], [35, 55, 150], [60, 20, 110], [30, 30, 45]])
    soft = cv2.GaussianBlur(cover, (0, 0), side * rng.uniform(0.002, 0.01))
    return _paint(rgb, soft, rng.choice(colours) + rng.uniform(-18, 18, 3))


def hair(rgb: Pixels, rng: Generator, count: int) -> Pixels:
    """`count` curved dark hairs."""
    size = np.array(rgb.shape[1::-1])
    t = np.linspace(0, 1, 24)[:, None]
    cover = np.zeros(rgb.shape[:2], np.uint8)
    for _ in range(count):
        start, bend, end = rng.uniform(-0.2, 1.2, (3, 2)) * size
        curve = (1 - t) ** 2 * start + 2 * t * (1 - t) * bend + t**2 * end
        _stroke(cover, curve, rng.uniform(130, 245), size.max() * rng.uniform(0.002, 0.005))
    return _paint(rgb, cover, np.array([45, 32, 26]) * rng.uniform(0.4, 1.6))
