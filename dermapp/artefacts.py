"""Draws what clinics' images contain besides skin. Each function returns a new RGB uint8 image."""

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from dermapp.images import PALETTE, WORKING_SIDE, Floats, Mask, Pixels, brightest
from dermapp.inputs import SIDE


def paint(rgb: Pixels, cover: Pixels, colour: Floats) -> Pixels:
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
    return paint(rgb, cover, rng.uniform(0, 22) + rng.uniform(0, 8, 3)), beyond < 0


def margin(rgb: Pixels, share: float, colour: tuple[int, int, int]) -> Pixels:
    """A flat margin on every side, as in a slide or an export. Each is `share` of the picture's side."""
    down, across = (round(share * side) for side in rgb.shape[:2])
    return cv2.copyMakeBorder(rgb, down, down, across, across, cv2.BORDER_CONSTANT, value=colour)


def panels(rows: list[list[Pixels]], gutter: int = 0) -> Pixels:
    """Pictures in one figure, each at the first one's size and in a white frame of `gutter` pixels."""
    size, around = rows[0][0].shape[1::-1], ((gutter, gutter), (gutter, gutter), (0, 0))
    return np.vstack(
        [np.hstack([np.pad(cv2.resize(rgb, size), around, constant_values=255) for rgb in row]) for row in rows]
    )


def boxed(rgb: Pixels, rng: Generator) -> Pixels:
    """With a filled box near the middle, as a redaction or a label leaves."""
    size = np.array(rgb.shape[1::-1])
    centre, half = size * rng.uniform(0.4, 0.6, 2), size * rng.uniform(0.07, 0.18, 2)
    colour = rng.choice([[0, 0, 0], [255, 255, 255], [128, 128, 128], [230, 30, 30], [20, 60, 200]])
    first, last = np.rint([centre - half, centre + half]).astype(int).tolist()
    return cv2.rectangle(rgb.copy(), first, last, colour.tolist(), cv2.FILLED)


def off_target(rgb: Pixels, lesion: Mask) -> Pixels:
    """As if the camera had slipped: a crop with the lesion's centre a tenth of the picture's width from one side."""
    height, width = lesion.shape
    centre = np.nonzero(lesion)[1].mean() / width
    kept = min(max(centre, 1 - centre) + 0.1, 1)
    across, down = round(kept * width), round((1 - kept) * height / 2)
    return rgb[down : height - down, -across:] if centre < 0.5 else rgb[down : height - down, :across]


def close_up(rgb: Pixels) -> Pixels:
    """The middle of the picture, as at twice the magnification."""
    down, across = (side // 4 for side in rgb.shape[:2])
    return rgb[down:-down, across:-across]


def wide_angle(rgb: Pixels, lesion: Mask) -> Pixels:
    """The picture amid reflections of its own skin, as at half the magnification."""
    unit, brightness = max(rgb.shape[:2]) / SIDE, brightest(rgb)
    near = cv2.dilate(lesion.astype(np.uint8), np.ones((round(15 * unit) | 1,) * 2, np.uint8)) > 0
    skin = (~near & (brightness > 90)) | (brightness >= np.percentile(brightness, 95))
    bare = cv2.inpaint(rgb, (~skin).astype(np.uint8), 3 * unit, cv2.INPAINT_TELEA)
    smooth = cv2.GaussianBlur(bare, (0, 0), 5 * unit).astype(np.float32)
    grain = np.roll((bare - smooth) * skin[..., None], np.array(skin.shape) // 2, (0, 1)).clip(-8, 8)
    bare = np.where(skin[..., None], rgb, (smooth + grain).clip(0, 255).astype(np.uint8))
    around = [(side // 2,) * 2 for side in skin.shape]
    inside, beyond = np.pad(rgb, [*around, (0, 0)], "edge"), np.pad(bare, [*around, (0, 0)], "reflect")
    kept = cv2.GaussianBlur(np.pad(near, around).astype(np.float32), (0, 0), 3 * unit)
    return cv2.blendLinear(inside, beyond, kept, 1 - kept)


def oval(rgb: Pixels, colour: tuple[int, int, int]) -> Pixels:
    """The largest oval of the picture, on a flat colour."""
    x, y = (np.linspace(-1, 1, side, dtype=np.float32) for side in rgb.shape[1::-1])
    return paint(rgb, _outside(np.hypot(x, y[:, None]) - 1, 0.01), np.array(colour))


def haze(rgb: Pixels, kept: float, level: float = 200) -> Pixels:
    """Behind a grey veil, as a dry or misted contact plate gives. `kept` is the share of the contrast that is left."""
    return cv2.convertScaleAbs(rgb, alpha=kept, beta=(1 - kept) * level)


def glare(rgb: Pixels, rng: Generator) -> Pixels:
    """The lamp's reflection near the middle: a soft white spot about a third of the frame across."""
    x, y = (np.linspace(-1, 1, side, dtype=np.float32) - rng.uniform(-0.3, 0.3) for side in rgb.shape[1::-1])
    return paint(rgb, _outside(0.4 - np.hypot(x, y[:, None]), 0.25), np.full(3, 255))


def bubbles(rgb: Pixels, rng: Generator) -> Pixels:
    """Air in the immersion fluid: bright rims or glints, some with a shadow. They are drawn enlarged, being so fine."""
    size = np.rint(np.array(rgb.shape[1::-1]) * WORKING_SIDE / max(rgb.shape[:2])).astype(int)
    shadow, shine = np.zeros((2, *size[::-1]), np.uint8)
    largest, strength, shade = rng.uniform(8, 32), rng.uniform(110, 255), rng.uniform(0, 110)
    for centre in rng.random((rng.integers(8, 70), 2)) * size:
        radii = largest ** rng.uniform(0.25, 1) * rng.uniform(0.85, 1.15, 2)
        turn = rng.uniform(0, 2 * np.pi) + np.linspace(0, 2 * np.pi, 25)
        _stroke(shadow, centre + _unit(turn) * (radii + 2), shade * rng.uniform(0.5, 1), 2)
        lit = turn[: rng.choice([7, 14, 25, 25])]
        _stroke(shine, centre + _unit(lit) * radii, strength * rng.uniform(0.6, 1), rng.uniform(1, 3))
    dark, bright = (cv2.resize(cover, rgb.shape[1::-1], interpolation=cv2.INTER_AREA) for cover in (shadow, shine))
    return paint(paint(rgb, dark, np.zeros(3)), bright, rng.uniform(230, 255) - rng.uniform(0, 15, 3))


def glints(rgb: Pixels, rng: Generator) -> Pixels:
    """Patches of white specks, where dry skin reflects the lamp."""

    def noise(across: float, down: float) -> Floats:
        values = cv2.GaussianBlur(rng.normal(size=(SIDE, SIDE)), (0, 0), across, sigmaY=down)
        return cv2.resize(values / values.std(), rgb.shape[1::-1])

    height = noise(*rng.uniform(0.5, 1.5, 2)) + 0.8 * noise(20, 20) - rng.uniform(2, 3)
    return paint(rgb, np.clip(300 * height, 0, 255), np.full(3, 250))


def stickers(rgb: Pixels, rng: Generator) -> Pixels:
    """One or two coloured discs at the frame's edge, as some studies stick beside a lesion."""
    size = np.array(rgb.shape[1::-1])
    colours = np.array(
        [[20, 120, 190], [230, 210, 40], [120, 220, 210], [240, 120, 30], [140, 150, 220], [200, 40, 50]]
    )
    for _ in range(rng.integers(1, 3)):
        centre = size * (0.5 + 0.67 * _unit(rng.uniform(0, 2 * np.pi)))
        axes = size * rng.uniform([0.4, 0.54], [0.62, 0.76])
        cover = cv2.ellipse(np.zeros(rgb.shape[:2], np.uint8), (centre, axes, 0), (255,), cv2.FILLED, cv2.LINE_AA)
        rgb = paint(rgb, cover, rng.choice(colours))
    return rgb


def faded(rgb: Pixels, kept: float) -> Pixels:
    """With this share of its colour left."""
    return cv2.addWeighted(rgb, kept, cv2.merge([cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)] * 3), 1 - kept, 0)


def indexed(rgb: Pixels) -> Pixels:
    """In the colours of an indexed PNG."""
    return np.asarray(Image.fromarray(rgb).quantize(PALETTE).convert("RGB"))


def sepia(rgb: Pixels) -> Pixels:
    return cv2.transform(faded(rgb, 0), np.diag([1.12, 0.95, 0.78]))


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
    return paint(rgb, cover, np.full(3, rng.uniform(0, 50) if rng.random() < 0.85 else 245))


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
    return paint(rgb, soft, rng.choice(colours) + rng.uniform(-18, 18, 3))


def hair(rgb: Pixels, rng: Generator, count: int) -> Pixels:
    """`count` curved dark hairs."""
    size = np.array(rgb.shape[1::-1])
    t = np.linspace(0, 1, 24)[:, None]
    cover = np.zeros(rgb.shape[:2], np.uint8)
    for _ in range(count):
        start, bend, end = rng.uniform(-0.2, 1.2, (3, 2)) * size
        curve = (1 - t) ** 2 * start + 2 * t * (1 - t) * bend + t**2 * end
        _stroke(cover, curve, rng.uniform(130, 245), size.max() * rng.uniform(0.002, 0.005))
    return paint(rgb, cover, np.array([45, 32, 26]) * rng.uniform(0.4, 1.6))
