"""The preprocessing steps: plain functions from RGB uint8 to RGB uint8, in one table.

Lengths are in pixels of an image whose longer side is 600, and scale with the image.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from dermapp.errors import DermappError
from dermapp.images import Floats, Mask, Pixels, working_scale

MAX_SIGMA = 15.0
_LEVELS = np.arange(256.0)


def hair_mask(rgb: Pixels) -> Mask:
    """Find dark hair as DullRazor does (Lee et al. 1997): close along lines, then keep what is thin and long.

    Dots and globules close up too, but are short, so they stay in the image.
    """
    scale = working_scale(rgb)
    length = max(5, round(13 * scale) | 1)
    red = np.ascontiguousarray(rgb[..., 0])  # pigment is palest in red, while hair stays dark
    lines = (np.ones((1, length), np.uint8), np.ones((length, 1), np.uint8))
    depth = np.maximum(*(cv2.morphologyEx(red, cv2.MORPH_BLACKHAT, line) for line in lines))
    dark = (depth > 20).astype(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(dark)
    width, height, area = stats[:, 2:].T
    span = np.hypot(width, height)
    is_hair = (span > 40 * scale) & (area < 0.2 * span**2)
    is_hair[0] = False
    grow = max(2, round(5 * scale))
    return cv2.dilate(is_hair.astype(np.uint8)[labels], np.ones((grow | 1, grow | 1), np.uint8)) > 0


def remove_hair(rgb: Pixels) -> Pixels:
    return filled_in(rgb, hair_mask(rgb))


def filled_in(rgb: Pixels, missing: Mask) -> Pixels:
    """Replace each missing pixel with the mean of the nearest others. Every other pixel is left as it was."""
    result = rgb.copy()
    if not missing.any():
        return result
    known = (~missing).astype(np.uint8)
    skin = cv2.copyTo(rgb, known)
    rows, columns = np.nonzero(missing)
    sums, counts = cv2.integral(skin), cv2.integral(known)
    reach = max(2, round(5 * working_scale(rgb)))
    while rows.size and known.any():
        top, bottom = np.maximum(rows - reach, 0), np.minimum(rows + reach + 1, rgb.shape[0])
        left, right = np.maximum(columns - reach, 0), np.minimum(columns + reach + 1, rgb.shape[1])
        total, count = (t[bottom, right] - t[top, right] - t[bottom, left] + t[top, left] for t in (sums, counts))
        found = count > 0
        result[rows[found], columns[found]] = np.rint(total[found] / count[found, None])
        rows, columns, reach = rows[~found], columns[~found], reach * 2
    return result


def light(rgb: Pixels, p: int = 6) -> Floats:
    """The light's colour, estimated as each channel's p-norm (Finlayson and Trezzi 2004)."""
    counts = np.stack([cv2.calcHist([rgb], [channel], None, [256], [0, 256]).ravel() for channel in range(3)])
    return np.maximum((counts @ _LEVELS**p / counts[0].sum()) ** (1 / p), 1)


def shades_of_gray(rgb: Pixels, p: int = 6) -> Pixels:
    """Cancel the light's colour."""
    colour = light(rgb, p)
    gain = np.linalg.norm(colour) / (colour * np.sqrt(3))
    return cv2.LUT(rgb, np.clip(np.rint(_LEVELS[:, None, None] * gain), 0, 255).astype(np.uint8))


def equalize(rgb: Pixels, clahe: bool = False) -> Pixels:
    """Equalise CIELAB lightness and leave a* and b* alone, so that hues stay."""
    lightness, a, b = cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2LAB))
    lightness = cv2.createCLAHE(2.0, (8, 8)).apply(lightness) if clahe else cv2.equalizeHist(lightness)
    return cv2.cvtColor(cv2.merge([lightness, a, b]), cv2.COLOR_LAB2RGB)


def gaussian(rgb: Pixels, sigma: float = 1.0) -> Pixels:
    return cv2.GaussianBlur(rgb, (0, 0), sigma * working_scale(rgb))


def sharpen(rgb: Pixels) -> Pixels:
    """A 5 × 5 mean minus the Laplacian."""
    return np.clip(cv2.blur(rgb, (5, 5)) - cv2.Laplacian(rgb, cv2.CV_16S, ksize=1), 0, 255).astype(np.uint8)


@dataclass(frozen=True)
class Step:
    title: str
    help: str
    run: Callable[[Pixels, "Pipeline"], Pixels]


#: In the order that they are applied.
STEPS = {
    "hair": Step(
        "Hair removal",
        "DullRazor: finds dark hairs and fills them from the skin around.",
        lambda rgb, _: remove_hair(rgb),
    ),
    "constancy": Step(
        "Colour constancy",
        "Shades of Gray (p=6): cancels the colour of the camera's light.",
        lambda rgb, _: shades_of_gray(rgb),
    ),
    "equalize": Step(
        "Histogram equalisation",
        "Spreads lightness over its whole range. Hues stay.",
        lambda rgb, pipeline: equalize(rgb, pipeline.clahe),
    ),
    "gaussian": Step(
        "Gaussian blur",
        "Smooths noise, and fine structure with it.",
        lambda rgb, pipeline: gaussian(rgb, pipeline.sigma),
    ),
}
#: With the one that only a paper's pipeline has.
_ALL_STEPS = STEPS | {"sharpen": Step("Mean minus Laplacian", "Sharpens edges.", lambda rgb, _: sharpen(rgb))}


@dataclass(frozen=True)
class Pipeline:
    """Which steps run, and their settings. Build one with `Pipeline.of`, so that equal work compares equal."""

    steps: tuple[str, ...] = ()
    sigma: float = 1.0
    clahe: bool = False

    @classmethod
    def of(cls, steps: str | Iterable[str] = (), sigma: float = 1.0, clahe: bool = False) -> "Pipeline":
        """Take step names in any order, as a sequence or separated by commas."""
        names = {name.strip().lower() for name in (steps.split(",") if isinstance(steps, str) else steps)} - {""}
        if unknown := sorted(names - STEPS.keys()):
            raise DermappError(f"Unknown step {', '.join(unknown)}: choose from {', '.join(STEPS)}.")
        if not 0 < sigma <= MAX_SIGMA:
            raise DermappError(f"The blur's sigma must be above 0 and at most {MAX_SIGMA:g}, not {sigma:g}.")
        ordered = tuple(name for name in STEPS if name in names)
        return cls(ordered, float(sigma) if "gaussian" in names else 1.0, clahe and "equalize" in names)

    @property
    def title(self) -> str:
        """The steps in words, in the order that they run."""
        options = {"equalize": " (CLAHE)" if self.clahe else "", "gaussian": f" (σ {self.sigma:.3g})"}
        return " → ".join(_ALL_STEPS[name].title + options.get(name, "") for name in self.steps) or "Untouched"

    def __call__(self, rgb: Pixels) -> Pixels:
        for name in self.steps:
            rgb = _ALL_STEPS[name].run(rgb, self)
        return rgb
