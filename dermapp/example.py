"""The built-in example: a lesion drawn from seeded noise. It is synthetic, and shows no patient."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from dermapp import artefacts
from dermapp.errors import DermappError
from dermapp.images import Floats, Mask, Pixels

NAME = "Drawn example (synthetic)"
WIDTH, HEIGHT = 600, 450
#: The range of each of a `Drawing`'s settings.
LIMITS = {"asymmetry": (0.0, 1.0), "border": (0.0, 1.0), "colors": (1, 6), "hair": (0, 40), "cast": (-1.0, 1.0)}

_SKIN = np.array([226, 180, 168], np.float32)
_MELANIN = np.array([0.40, 0.68, 0.90], np.float32)  # what one unit absorbs of red, green and blue
_BLOOD = np.array([0.02, 0.16, 0.12], np.float32)
#: Colours four to six, which melanin's depth alone doesn't give: sRGB, centre in lesion radii, size, cover.
_PATCHES = (
    ((112, 114, 132), (0.16, 0.26), 0.36, 0.72),  # blue-grey
    ((190, 88, 88), (-0.42, 0.30), 0.24, 0.70),  # red
    ((232, 218, 218), (-0.20, -0.30), 0.26, 0.82),  # white
)


@dataclass(frozen=True)
class Drawing:
    """What to draw. The same settings always give the same pixels."""

    asymmetry: float = 0.7  # 0 is an oval, evenly coloured
    border: float = 0.6  # 0 is smooth and fades out; 1 is ragged and ends abruptly
    colors: int = 4  # light brown, then dark brown, black, blue-grey, red and white
    hair: int = 4  # how many
    cast: float = 0.0  # the light, from -1 (blue) to 1 (yellow)
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            if not low <= getattr(self, name) <= high:
                raise DermappError(f"The drawing's {name} must be from {low:g} to {high:g}.")


def draw(drawing: Drawing) -> tuple[Pixels, Mask]:
    """The image, and where its lesion is."""
    shape_rng, pigment_rng, skin_rng, hair_rng = np.random.default_rng(drawing.seed).spawn(4)
    x, y = np.meshgrid(
        (np.arange(WIDTH, dtype=np.float32) - WIDTH / 2) / 165, (np.arange(HEIGHT, dtype=np.float32) - HEIGHT / 2) / 135
    )
    depth = _depth(x, y, drawing, shape_rng)
    melanin = _melanin(x, y, depth, drawing, pigment_rng)
    melanin += 0.025 * _noise(skin_rng, 40) + 0.012 * _noise(skin_rng, 4)
    blood = 0.22 * _noise(skin_rng, 50) + 0.12 * _noise(skin_rng, 7) + 0.4 * _step(depth + 0.15, 0.15)
    rgb = _SKIN * np.exp(-melanin[..., None] * _MELANIN - blood[..., None] * _BLOOD)
    rgb += (np.clip(melanin, 0, 4) ** 1.5)[..., None] * np.array([1.2, 2.2, 3.2], np.float32)  # the surface's sheen
    for colour, (across, down), size, cover in _PATCHES[: max(drawing.colors - 3, 0)]:
        patch = _blot(x - across, y - down, size, skin_rng) * _step(depth - 0.12, 0.05)
        weight = np.clip(cover * patch * (1 + 0.12 * _noise(skin_rng, 5)), 0, 1)
        rgb += weight[..., None] * (np.array(colour, np.float32) - rgb)
    bare = np.clip(rgb, 0, 255).astype(np.uint8)
    haired = cv2.addWeighted(artefacts.hair(bare, hair_rng, drawing.hair), 0.75, bare, 0.25, 0)
    light = (1 - 0.028 * (x**2 + y**2))[..., None] * (1 + drawing.cast * np.array([0.08, 0.02, -0.2]))
    grain = 1.6 * _noise(skin_rng, 1.5)[..., None]
    return np.clip(cv2.GaussianBlur(haired, (0, 0), 0.8) * light + grain, 0, 255).astype(np.uint8), depth > 0


def _noise(rng: Generator, grain: float) -> Floats:
    """Smooth noise of about unit spread, with features `grain` pixels across."""
    coarse = rng.standard_normal((round(HEIGHT / grain) + 1, round(WIDTH / grain) + 1), np.float32)
    return cv2.resize(coarse, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)


def _step(value: Floats, softness: float | Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(value / softness)


def _blot(x: Floats, y: Floats, size: float, rng: Generator) -> Floats:
    return _step(size - np.hypot(x, y) + 0.07 * _noise(rng, 34) + 0.035 * _noise(rng, 11), 0.13)


def _depth(x: Floats, y: Floats, drawing: Drawing, rng: Generator) -> Floats:
    """How far inside the lesion each pixel is: 0 on its border, about 1 at its centre."""
    angle = np.arctan2(y, x)
    lobes = 0.17 * np.cos(3 * angle + rng.uniform(0.6, 1.4)) + 0.13 * np.sin(2 * angle) + 0.07 * np.sin(4 * angle + 1)
    notches = 0.07 * _noise(rng, 42) + 0.035 * _noise(rng, 15)
    return 1 - np.hypot(x, y) + drawing.asymmetry * lobes + drawing.border * notches + 0.012 * _noise(rng, 6)


def _melanin(x: Floats, y: Floats, depth: Floats, drawing: Drawing, rng: Generator) -> Floats:
    """The amount of pigment: a mottled wash, a network over it, dots, and darker blotches for more colours."""
    abrupt = drawing.border * _step(x - y + 2 * drawing.border - 1, 0.5)
    inside = _step(depth, 0.17 - 0.145 * abrupt)
    mottle = 0.09 * _noise(rng, 26) + 0.07 * _noise(rng, 9) + 0.05 * _noise(rng, 4)
    network = _network(rng) * np.clip(0.75 + 0.3 * _noise(rng, 55), 0, 1.3)
    dots = cv2.GaussianBlur(_step(_noise(rng, 5) + 0.4 * _noise(rng, 70) - 2.0, 0.25), (0, 0), 1)
    amount = 0.62 + 0.3 * np.clip(depth, 0, 1) + 0.5 * network + 0.8 * dots
    shift = drawing.asymmetry
    dark = _blot(x - 0.42 * shift, y + 0.18 * shift, 0.62, rng)
    black = _blot(x - 0.62 * shift, y + 0.30 * shift, 0.27, rng)
    amount += (drawing.colors >= 2) * 1.15 * dark + (drawing.colors >= 3) * 2.2 * black
    return inside * amount * (1 + mottle)


def _network(rng: Generator) -> Floats:
    """The honeycomb of a pigment network: 1 on the walls between jittered cells, 0 inside them."""
    rows, columns = np.mgrid[0:HEIGHT:9, 0:WIDTH:10]
    columns = columns + 5 * (np.arange(len(rows)) % 2)[:, None]
    centres = np.ones((HEIGHT, WIDTH), np.uint8)
    jitter = rng.integers(-3, 4, (2, *rows.shape))
    centres[(rows + jitter[0]) % HEIGHT, (columns + jitter[1]) % WIDTH] = 0
    return _step(cv2.distanceTransform(centres, cv2.DIST_L2, 5) - 3.9, 1.4)
