"""Two visits of one lesion: aligned, colour-matched, and what changed. It can show growth, and never rules it out."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from dermapp import alignment
from dermapp.analysis import Reading
from dermapp.images import Floats, Mask, Pixels, brightest

#: A change of area below this share may come from the outline or the scale alone.
NOISE = 0.15
#: CIELAB distance at the top of the change map.
FULL_CHANGE = 30.0


@dataclass(frozen=True, eq=False)
class Aligned:
    """The earlier visit, in the later one's frame and light."""

    pixels: Pixels
    mask: Mask
    change: Floats  # CIELAB distance at each pixel, and 0 where only one image shows it


@dataclass(frozen=True, eq=False)
class Comparison:
    aligned: Aligned | None
    areas: tuple[float, float] | None  # mm², where both visits have a scale
    obstacle: str | None  # why growth can't be measured
    in_part: bool  # the later lesion runs off the frame, so its area and growth are lower bounds

    @property
    def growth(self) -> float | None:
        """The relative change of area."""
        return None if self.obstacle or self.areas is None else self.areas[1] / self.areas[0] - 1

    @property
    def grew(self) -> bool:
        return self.growth is not None and self.growth >= NOISE

    @property
    def sentence(self) -> str:
        if self.growth is None:
            return f"Growth was not measured: {self.obstacle}."
        if self.in_part:
            return f"The area is at least {self.growth:.0%} larger at the later visit, where it runs off the frame."
        if abs(self.growth) >= NOISE:
            return f"The area is {abs(self.growth):.0%} {'larger' if self.grew else 'smaller'} at the later visit."
        return (
            f"The area differs by {self.growth:+.0%}, which is within measurement error. This does not exclude change."
        )


def _millimetres(reading: Reading) -> float | None:
    """The side of one of the reading's pixels."""
    return reading.picture.mm_per_pixel and reading.picture.mm_per_pixel * reading.picture.shrink


def _at_zoom(matrix: Floats, zoom: float, mask: Mask) -> Floats:
    """With a known zoom, about the lesion's centre. Details alone would take a lesion's growth for a closer camera."""
    centre = np.argwhere(mask).mean(axis=0)[::-1]
    linear = matrix[:, :2] * zoom / np.hypot(*matrix[:, 0])
    return np.column_stack([linear, matrix @ np.r_[centre, 1] - linear @ centre])


def _lab(rgb: Pixels) -> Floats:
    return cv2.cvtColor(cv2.GaussianBlur(rgb, (0, 0), max(rgb.shape[:2]) / 200) / np.float32(255), cv2.COLOR_RGB2LAB)


def _align(earlier: Reading, later: Reading, zoom: float | None) -> Aligned | None:
    matrix = alignment.transform(earlier, later)
    if matrix is None:
        return None
    matrix = _at_zoom(matrix, zoom, earlier.mask) if zoom else matrix
    pixels, mask = alignment.moved(earlier, matrix, later)
    seen = cv2.warpAffine(np.ones(earlier.mask.shape, np.uint8), matrix, mask.shape[::-1])
    shared = cv2.erode(seen, np.ones((15, 15), np.uint8)) > 0
    if (mask & later.mask).sum() <= 0.5 * min(mask.sum(), later.mask.sum()):
        return None  # the skin matches, but the two outlines are not of one lesion
    # The light is matched on the skin, since matching the lesion would hide its change.
    skin = shared & ~mask & ~later.mask & (np.minimum(brightest(pixels), brightest(later.pixels)) > 60)
    if skin.sum() > 100:
        gain = np.median(later.pixels[skin], axis=0) / np.maximum(np.median(pixels[skin], axis=0), 1)
        pixels = np.clip(pixels * gain, 0, 255).astype(np.uint8)
    return Aligned(pixels, mask, np.linalg.norm(_lab(pixels) - _lab(later.pixels), axis=2) * shared)


def compare(earlier: Reading, later: Reading) -> Comparison:
    before, after = _millimetres(earlier), _millimetres(later)
    aligned = _align(earlier, later, before / after if before and after else None)
    areas = (earlier.mask.sum() * before**2, later.mask.sum() * after**2) if before and after else None
    was_cut, is_cut = (visit.measurements.abcd.incomplete for visit in (earlier, later))
    seen = Comparison(aligned, areas, None, is_cut)
    obstacles = {
        "the images could not be aligned, so they may not show the same lesion": aligned is None,
        "it needs a scale on both images": areas is None,
        "the lesion runs off the frame": was_cut or (is_cut and not seen.grew),
    }
    return replace(seen, obstacle=next((text for text, holds in obstacles.items() if holds), None))
