"""Ways to turn one picture into another example: cropped, blurred, framed or enlarged."""

import cv2
import numpy as np
from numpy.random import Generator

from dermapp import artefacts
from dermapp.images import Floats, Pixels
from dermapp.inputs import SIDE, square
from dermapp.research.screening.drawn import as_pixels, clouds, words


def crop(rgb: Pixels, rng: Generator, smallest: float) -> Pixels:
    """A random part, whose sides are at least `smallest` of the whole's."""
    share = np.exp(rng.uniform(np.log(smallest), 0))
    height, width = (round(side * min(1, share * rng.uniform(1, 1.3))) for side in rgb.shape[:2])
    top, left = rng.integers(rgb.shape[0] - height + 1), rng.integers(rgb.shape[1] - width + 1)
    return rgb[top : top + height, left : left + width]


def close_up(rgb: Pixels, mask: Pixels, rng: Generator) -> Pixels:
    """A crop that the lesion fills, or overflows."""
    left, top, width, height = cv2.boundingRect(mask)
    side = int(np.clip(max(width, height) * rng.uniform(0.55, 1.3), 80, SIDE))
    x, y = np.clip(np.array([left + width / 2, top + height / 2]) - side / 2, 0, SIDE - side).astype(int)
    return rgb[y : y + side, x : x + side]


def _tiled(part: Floats, angle: float, zoom: float) -> Floats:
    """A frame of a crop and its mirror images. `warpAffine`'s own border smears once past the first reflection."""
    sheet = np.pad(part, ((SIDE * 3 // 4,) * 2,) * 2 + ((0, 0),), "reflect")
    centre = np.array(sheet.shape[1::-1]) / 2
    turn = cv2.getRotationMatrix2D(centre.tolist(), angle, zoom)
    turn[:, 2] += SIDE / 2 - centre
    return cv2.warpAffine(sheet, turn, (SIDE, SIDE), flags=cv2.INTER_CUBIC)


def enlarged(part: Pixels, rng: Generator) -> Pixels:
    """A crop at full size. Most get their own fine detail tiled back in, since a crop of an original is sharp."""
    whole = cv2.resize(part, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    if rng.random() < 0.35:
        return whole
    detail = part - cv2.GaussianBlur(part.astype(np.float32), (0, 0), rng.uniform(1, 3))
    tiled = _tiled(detail, rng.uniform(0, 360), rng.uniform(1, 1.5))
    return as_pixels(whole + np.clip(tiled, -12, 12) * rng.uniform(0.4, 1.2))


def quilted(part: Pixels, rng: Generator) -> Pixels:
    """A full frame of a crop's texture at about its own scale, from two tilings so that no symmetry shows."""
    first, second = (_tiled(part, angle, rng.uniform(1, 2.2)) for angle in rng.uniform(0, 360, 2))
    share = np.clip(0.5 + 2 * clouds(rng, 6), 0, 1)
    return cv2.blendLinear(first, second, share, 1 - share)


def spread_out(part: Pixels, rng: Generator) -> Pixels:
    """A full frame from a crop of skin, quilted or enlarged."""
    return (quilted if rng.random() < 0.6 else enlarged)(part, rng)


def roughened(rgb: Pixels, rng: Generator) -> Pixels:
    """With the skin's texture brought out, as a harder lens does, and at times the gel's air bubbles."""
    texture = rgb - cv2.GaussianBlur(rgb.astype(np.float32), (0, 0), rng.uniform(1.5, 6))
    rough = as_pixels(rgb + np.clip(texture, -15, 15) * rng.uniform(0, 2))
    if rng.random() < 0.4:
        strength = rng.uniform(0.3, 1)
        return cv2.addWeighted(artefacts.bubbles(rough, rng), strength, rough, 1 - strength, 0)
    return rough


def off_centre(rgb: Pixels, rng: Generator) -> Pixels:
    """With the soft edge of the dermoscope's field across one corner, as a crop from the side of an image has."""
    radius, angle = SIDE * rng.uniform(0.9, 2.5), rng.integers(4) * np.pi / 2 + rng.uniform(0.3, 1.27)
    x, y = (radius - SIDE * rng.uniform(0.35, 0.6)) * np.array([np.cos(angle), np.sin(angle)])
    grid = np.arange(SIDE) - SIDE / 2
    beyond = (np.hypot(grid + x, grid[:, None] + y) - radius) / rng.uniform(6, 22)
    return as_pixels(rgb * (1 - rng.uniform(0.5, 0.85) * (0.5 + 0.5 * np.tanh(beyond)))[..., None])


def grainy(rgb: Pixels, rng: Generator) -> Pixels:
    """With a sensor's noise."""
    return as_pixels(rgb + 0.5 + rng.standard_normal((*rgb.shape[:2], 1), np.float32) * rng.uniform(0.3, 2.5))


def blurred(rgb: Pixels, rng: Generator) -> Pixels:
    """Out of focus or shaken, so badly that no dermoscopic structure is left: a spread of 1.1% to 5% of the frame."""
    spread = max(rgb.shape[:2]) * np.exp(rng.uniform(np.log(0.011), np.log(0.05)))
    style = rng.integers(4)
    if style < 2:
        return cv2.GaussianBlur(rgb, (0, 0), spread)
    reach = round(spread * (2 if style == 2 else 3))
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.uint8)
    axes = reach, (reach if style == 2 else 0)
    cv2.ellipse(kernel, (reach, reach), axes, rng.uniform(0, 180) * (rng.random() < 0.7), 0, 360, 1, -1)
    return cv2.filter2D(rgb, -1, kernel / kernel.sum())


def framed(rgb: Pixels, rng: Generator) -> Pixels:
    """As some clinics save a square image: inside a narrow field of view or margins, beside a sticker, or captioned."""
    style = rng.integers(4)
    if style == 0:
        margin = int(rng.integers(0, 70))
        wide = square(cv2.copyMakeBorder(rgb, margin, margin, margin, margin, cv2.BORDER_REFLECT_101))
        return artefacts.ring(wide, rng, 0.45)[0]
    if style == 1:
        down, across = rng.permutation([rng.integers(4, 60), rng.integers(0, 25) * rng.integers(2)]).tolist()
        shade = [int(rng.choice([0, 0, 255]))] * 3
        return square(cv2.copyMakeBorder(rgb, down, down, across, across, cv2.BORDER_CONSTANT, value=shade))
    if style == 2:
        return artefacts.stickers(rgb, rng)
    corner, shade = (int(rng.integers(2, 120)), int(rng.choice([14, SIDE - 6]))), [int(rng.choice([0, 255]))] * 3
    return cv2.putText(
        rgb.copy(), words(rng, 3), corner, cv2.FONT_HERSHEY_SIMPLEX, rng.uniform(0.2, 0.4), shade, 1, cv2.LINE_AA
    )
