"""Follow-up visits made from one real image with a known growth, and real retakes. We have no dated series."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from dermapp import analysis, artefacts, change, datasets, images
from dermapp.images import Mask, Picture, Pixels
from dermapp.research import trials
from dermapp.research.journal import Row

GROWTHS = (0.0, 0.3)
_MM_PER_PIXEL = 0.02
_SCALE_ERROR = 0.02  # the SD of a clinician's scale


def grown(rgb: Pixels, mask: Mask, growth: float) -> Pixels:
    """Stretch the lesion about its centre until its area is `growth` larger. The skin further out stays in place."""
    centre = np.argwhere(mask).mean(axis=0)[:, None, None]
    offsets = np.indices(mask.shape) - centre
    stretch, distance = np.sqrt(1 + growth), np.hypot(*offsets)
    edge = distance[mask].max() * stretch
    factor = np.interp(distance, [edge, 1.6 * edge], [1 / stretch, 1])
    rows, columns = (centre + offsets * factor).astype(np.float32)
    return cv2.remap(rgb, columns, rows, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT_101)


def revisit(picture: Picture, mask: Mask, growth: float, rng: Generator) -> Picture:
    """The lesion after `growth`, turned, shifted, zoomed, relit and re-saved, with a slightly wrong scale."""
    size, zoom = np.array(mask.shape[::-1]), rng.uniform(0.85, 1.05)
    matrix = cv2.getRotationMatrix2D((size / 2).tolist(), rng.uniform(-25, 25) + 180 * rng.integers(2), zoom)
    matrix[:, 2] += rng.normal(0, 0.02, 2) * size
    moved = cv2.warpAffine(grown(picture.pixels, mask, growth), matrix, size.tolist(), borderMode=cv2.BORDER_REPLICATE)
    relit = moved * np.exp(rng.normal(0, 0.06, 3)) + rng.normal(0, 2, moved.shape)
    assert picture.mm_per_pixel
    scale = picture.mm_per_pixel / zoom * (1 + rng.normal(0, _SCALE_ERROR))
    return replace(picture, pixels=images.resave(np.clip(relit, 0, 255).astype(np.uint8), 85), mm_per_pixel=scale)


def with_lens_marks(picture: Picture) -> Picture:
    """With a ruler and a caption that are the same in every picture, as one dermoscope's are."""
    ruled = artefacts.ruler(picture.pixels, np.random.default_rng(0))
    captioned = cv2.putText(ruled, "Polarised 20x  1 mm", (20, 35), cv2.FONT_HERSHEY_SIMPLEX, 0.9, (255, 255, 255), 2)
    return replace(picture, pixels=captioned)


def _pairs(job: Row) -> dict[str, tuple[Picture, Picture]]:
    first, other = (replace(images.load(job[key]), mm_per_pixel=_MM_PER_PIXEL) for key in ("path", "other"))
    if job["retake"]:
        size = images.WORKING_SIDE, round(images.WORKING_SIDE / job["aspect"])
        first, other = (images.load(cv2.resize(p.pixels, size, interpolation=cv2.INTER_CUBIC)) for p in (first, other))
        return {"A real retake": (first, other)}
    mask = cv2.resize(datasets.read_mask(job["mask"]).astype(np.uint8), first.pixels.shape[1::-1]) > 0
    rng = trials.generator(job)
    pairs = {f"{growth:.0%} growth": (first, revisit(first, mask, growth, rng)) for growth in GROWTHS}
    return pairs | {"Another lesion": (first, other)}


def visits(job: Row) -> list[Row]:
    """What the comparison says after each growth, and of the image `other`: a `retake`, or else another lesion."""
    rows = []
    read, marked = cache(analysis.read), cache(with_lens_marks)  # the first visit is in every pair
    for kind, pair in _pairs(job).items():
        for marks, shown in (("", pair), (", with marks", map(marked, pair))):
            found = change.compare(*map(read, shown))
            aligned, grew = int(bool(found.aligned)), int(found.grew)
            rows.append({"kind": kind + marks, "aligned": aligned, "growth": found.growth, "grew": grew})
    return rows
