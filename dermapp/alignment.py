"""Lays one photo of a lesion on another.

A dermoscope's ruler, its dust and a burnt-in caption are alike in all of its photos, and often match better than skin
does. So matched details only propose alignments, and the texture between them decides.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from dermapp.analysis import Reading
from dermapp.images import WORKING_SIDE, Floats, Mask, Pixels, brightest, fit, working_scale

_LEAST_MATCHES, _PROPOSALS = 6, 3
_MOST_ZOOM = 3.0
#: Within the lesion, or else on the skin, which still agrees when a lesion has changed. Set on HAM10000, where two
#: different lesions under the same drawn marks stayed below both.
_LEAST_AGREEMENTS = (0.25, 0.4)
#: So much of the frame counts as chance beside each region, since a small one can agree by luck.
_CHANCE = 0.01
#: In 8-bit levels: no texture at all, and the brightest that a ring is.
_FLAT, _UNLIT = 0.02, 25
#: In pixels. Any two lesions' edges are alike, so a band this wide is left out.
_EDGE = 15


def _keypoints(rgb: Pixels) -> tuple[Floats, Floats | None]:
    gray = cv2.createCLAHE(3.0, (4, 4)).apply(cv2.cvtColor(fit(rgb, WORKING_SIDE), cv2.COLOR_RGB2GRAY))
    found, descriptors = cv2.SIFT.create(1500, contrastThreshold=0.015).detectAndCompute(gray, None)
    return np.array([point.pt for point in found], np.float32) * max(rgb.shape[:2]) / WORKING_SIDE, descriptors


def _proposals(earlier: Pixels, later: Pixels) -> Iterator[Floats]:
    """The turn, zoom and shift that most matched details agree on, then that of the remaining ones, and so on."""
    (here, these), (there, those) = _keypoints(earlier), _keypoints(later)
    if these is None or those is None or min(len(here), len(there)) < _LEAST_MATCHES:
        return
    pairs = cv2.BFMatcher().knnMatch(these, those, 2)
    matches = {best.trainIdx: best.queryIdx for best, second in pairs if best.distance < 0.8 * second.distance}
    here, there = here[list(matches.values())], there[list(matches)]
    for _ in range(_PROPOSALS):
        if len(here) < _LEAST_MATCHES:
            return
        matrix, agree = cv2.estimateAffinePartial2D(here, there, ransacReprojThreshold=max(later.shape[:2]) / 120)
        if matrix is None or agree.sum() < _LEAST_MATCHES:
            return
        if 1 / _MOST_ZOOM < np.hypot(*matrix[:, 0]) * max(earlier.shape[:2]) / max(later.shape[:2]) < _MOST_ZOOM:
            yield matrix
        here, there = here[agree[:, 0] == 0], there[agree[:, 0] == 0]


def moved(earlier: Reading, matrix: Floats, later: Reading) -> tuple[Pixels, Mask]:
    """The earlier image and its outline, in the later one's frame. It is black where it shows nothing."""
    size = later.mask.shape[::-1]
    mask = cv2.warpAffine(earlier.mask.astype(np.float32), matrix, size) > 0.5
    return cv2.warpAffine(earlier.pixels, matrix, size), mask


def _texture(rgb: Pixels) -> Floats:
    """1 or −1 where a pixel is lighter or darker than those around, so that a bold mark counts no more than skin."""
    green, unit = rgb[..., 1].astype(np.float32), working_scale(rgb)
    detail = cv2.GaussianBlur(green, (0, 0), 2 * unit) - cv2.GaussianBlur(green, (0, 0), 5 * unit)
    return np.sign(detail) * (np.abs(detail) > _FLAT)


def _agreements(pixels: Pixels, mask: Mask, later: Reading, later_texture: Floats) -> Floats:
    """How alike the texture is within the lesion, and on the skin. Chance is 0, and the same picture nearly 1."""
    alike = _texture(pixels) * later_texture
    field = later.frame.field
    lit = field.paste(field.cut(np.minimum(brightest(pixels), brightest(later.pixels)) > _UNLIT))
    edge = np.ones((round(_EDGE * working_scale(pixels)) | 1,) * 2, np.uint8)
    regions = (cv2.erode(r.astype(np.uint8), edge) > 0 for r in (mask & later.mask, lit & ~mask & ~later.mask))
    return np.array([alike[region].sum() / (region.sum() + _CHANCE * region.size) for region in regions])


def transform(earlier: Reading, later: Reading) -> Floats | None:
    """The turn, zoom and shift that lays the earlier image on the later one, or None if no texture bears one out."""
    matrices, texture = list(_proposals(earlier.pixels, later.pixels)), _texture(later.pixels)
    agreements = (_agreements(*moved(earlier, matrix, later), later, texture) for matrix in matrices)
    support = [max(each / _LEAST_AGREEMENTS) for each in agreements]
    return matrices[np.argmax(support)] if max(support, default=0) >= 1 else None
