"""Pictures that show no skin, drawn by code. Each function returns RGB uint8."""

import string

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from dermapp.images import Floats, Pixels
from dermapp.inputs import SIDE

_FALSE_COLOURS = (cv2.COLORMAP_BONE, cv2.COLORMAP_PINK, cv2.COLORMAP_HOT, cv2.COLORMAP_JET, cv2.COLORMAP_VIRIDIS)


def as_pixels(values: Floats) -> Pixels:
    return np.clip(values, 0, 255).astype(np.uint8)


def any_colour(rng: Generator) -> tuple[int, ...]:
    return tuple(rng.integers(0, 256, 3).tolist())


def clouds(rng: Generator, cells: int) -> Floats:
    """Smooth noise of about unit spread, with `cells` bumps across the frame."""
    return cv2.resize(rng.standard_normal((cells, cells), np.float32), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)


def words(rng: Generator, count: int) -> str:
    letters = list(string.ascii_lowercase * 3 + string.ascii_uppercase + string.digits)
    return " ".join("".join(rng.choice(letters, rng.integers(2, 9))) for _ in range(count))


def page(rng: Generator, inset: Pixels) -> Pixels:
    """A window, document or presentation slide: panels, text and charts, and at times `inset` as an illustration."""
    width, height = [(560, 350), (560, 315), (480, 360), (340, 480), (260, 520)][rng.integers(5)]
    paper = np.array([(250, 250, 250), (245, 238, 220), (25, 27, 35), any_colour(rng)][rng.integers(4)])
    ink = (20, 20, 30) if paper.mean() > 120 else (235, 235, 235)
    image = Image.new("RGB", (width, height), tuple(paper.tolist()))
    draw = ImageDraw.Draw(image)
    if rng.random() < 0.6:
        draw.rectangle((0, 0, width, int(rng.integers(12, 60))), any_colour(rng))
    for _ in range(rng.integers(1, 8)):
        x, y = int(rng.integers(width * 2 // 3)), int(rng.integers(height * 4 // 5))
        across, down = int(rng.integers(40, width * 2 // 3)), int(rng.integers(15, height // 2))
        roll = rng.random()
        if roll < 0.4:
            shade = tuple(as_pixels(paper + rng.normal(0, 20)).tolist()) if rng.random() < 0.6 else any_colour(rng)
            draw.rounded_rectangle((x, y, x + across, y + down), int(rng.integers(8)), shade)
        elif roll < 0.5:
            colour = any_colour(rng)
            for left in range(x, x + across, 22):
                draw.rectangle((left, y + int(rng.integers(down)), left + 15, y + down), colour)
        elif roll < 0.6:
            draw.line([(left, y + int(rng.integers(down))) for left in range(x, x + across, 12)], any_colour(rng), 2)
        size = int(rng.choice([7, 9, 12, 18, 28]))
        font, line = ImageFont.load_default(size), words(rng, 3 + across // (2 * size))
        for top in range(y, y + down, size * 3 // 2)[:7]:
            draw.text((x + 5, top), line[rng.integers(8) :], ink, font)
    if rng.random() < 0.35:
        side = int(min(width, height) * rng.uniform(0.2, 0.55))
        corner = int(rng.integers(width - side)), int(rng.integers(height - side))
        image.paste(Image.fromarray(inset).resize((side, side)), corner)
    return np.asarray(image)


def tissue(rng: Generator) -> Pixels:
    """A stained section: eosin's pink fibres, haematoxylin's violet nuclei and clear gaps."""
    fibres = sum(clouds(rng, cells) * rng.uniform(0.05, 0.25) for cells in (5, 16, 50, 140))
    filled = np.clip(4 * (clouds(rng, int(rng.integers(3, 24))) + clouds(rng, 40) / 3 + rng.uniform(0, 2)), 0, 1)
    nuclei = np.zeros((SIDE, SIDE), np.uint8)
    radius, crowding = rng.uniform(0.8, 4.5), clouds(rng, 6)
    for x, y in rng.integers(SIDE, size=(int(rng.uniform(800, 3000) / radius**1.5), 2)).tolist():
        if crowding[y, x] > rng.normal(0, 0.6):
            axes = round(radius * rng.uniform(0.8, 1.7)), round(radius * rng.uniform(0.6, 1))
            cv2.ellipse(nuclei, (x, y), axes, rng.uniform(0, 180), 0, 360, rng.uniform(110, 255), -1, cv2.LINE_AA)
    eosin = np.maximum(fibres + rng.uniform(0.3, 0.9), 0) * filled
    haematoxylin = (nuclei / 255 * (rng.uniform(0.9, 1.8) + fibres) + rng.uniform(0, 0.3)) * filled
    density = eosin[..., None] * [0.1, 0.95, 0.35] + haematoxylin[..., None] * [0.7, 0.8, 0.3]
    return cv2.GaussianBlur(as_pixels(rng.uniform(225, 255) * np.exp(-density)), (0, 0), 0.5)


def radiograph(rng: Generator) -> Pixels:
    """Overlapping shadows of soft tissue and bone on a dark ground, tinted."""
    density = np.zeros((SIDE, SIDE), np.float32)
    for index in range(rng.integers(4, 16)):
        layer = np.zeros((SIDE, SIDE), np.uint8)
        centre, axes = rng.integers(70, 154, 2).tolist(), rng.integers(8, 110, 2).tolist()
        solid = index < 2 or rng.random() < 0.4
        cv2.ellipse(layer, centre, axes, rng.uniform(0, 180), 0, 360, 255, -1 if solid else int(rng.integers(2, 12)))
        density += cv2.GaussianBlur(layer, (0, 0), rng.uniform(0.6, 4)) * rng.uniform(0.3 if index < 2 else -0.3, 0.6)
    density *= 1 + 0.1 * clouds(rng, 30) + 0.05 * clouds(rng, SIDE)
    return tinted(as_pixels(density * 255 / max(density.max(), 1)), rng)


def tinted(grey: Pixels, rng: Generator) -> Pixels:
    """A grey picture as a light box, a sepia print or a viewer's false colours would show it."""
    if rng.random() < 0.25:
        return cv2.cvtColor(cv2.applyColorMap(grey, int(rng.choice(_FALSE_COLOURS))), cv2.COLOR_BGR2RGB)
    tint = np.array([(0.75, 0.9, 1.1), (1.1, 0.9, 0.7), (0.85, 1, 0.9)][rng.integers(3)]) + rng.normal(0, 0.06, 3)
    return as_pixels(grey[..., None] * tint + rng.uniform(0, 25))


def pattern(rng: Generator) -> Pixels:
    """Noise, stripes, checks or a heap of flat shapes."""
    first, second = np.array(any_colour(rng)), np.array(any_colour(rng))
    style = rng.integers(4)
    if style == 0:
        cells = int(rng.choice([8, 30, 100, SIDE, SIDE]))
        noise = np.dstack([clouds(rng, cells) for _ in range(3)])
        return as_pixels((first if rng.random() < 0.5 else 128) + noise * rng.uniform(12, 80))
    if style == 1:
        y, x = np.mgrid[:SIDE, :SIDE] * np.exp(rng.uniform(-4.5, -0.3))
        angle = rng.uniform(0, np.pi) * (rng.random() < 0.5)
        wave = np.sin(x * np.cos(angle) + y * np.sin(angle) + clouds(rng, 5) * rng.choice([0, 0, 2]))
        wave = wave * np.sin(y) if rng.random() < 0.4 else wave
        return as_pixels(first + (second - first) * np.clip(0.5 + wave * rng.choice([0.5, 20]), 0, 1)[..., None])
    canvas = np.full((SIDE, SIDE, 3), first if style == 2 else 250, np.uint8)
    for _ in range(int(np.exp(rng.uniform(0.7, 5)))):
        centre, radius = rng.integers(SIDE, size=2), int(np.exp(rng.uniform(2, 4.4)))
        if rng.random() < 0.4:
            cv2.circle(canvas, centre.tolist(), radius, any_colour(rng), -1, cv2.LINE_AA)
        else:
            corners = centre + rng.integers(-radius, radius, (4, 2))
            cv2.fillPoly(canvas, [corners.astype(np.int32)], any_colour(rng), cv2.LINE_AA)
    return canvas
