"""The ABCD-against-Inception paper's shape and colour features, on a lesion set on its long axis and cut in eight."""

import cv2
import numpy as np

from dermapp.errors import RefusedImage
from dermapp.images import Floats, Mask, Pixels
from dermapp.inputs import SIDE, square
from dermapp.papers import homology

_SIDE = 128
_OFFSETS = np.indices((_SIDE, _SIDE)) - (_SIDE - 1) / 2
_SECTORS = (np.arctan2(*_OFFSETS) // (np.pi / 4)).astype(int) % 8
#: White, black, red, light brown, dark brown and blue-grey, in sRGB.
_REFERENCES = np.array([[255, 255, 255], [0, 0, 0], [204, 51, 51], [153, 102, 51], [51, 25, 0], [51, 102, 153]])


def _aligned(rgb: Pixels, mask: Mask) -> tuple[Pixels, Mask]:
    """Centred, with the long axis level, and scaled to fill a fixed square."""
    points = np.argwhere(mask)[:, ::-1].astype(float)
    centre = points.mean(axis=0)
    points -= centre
    x, y = np.linalg.eigh(points.T @ points)[1][:, 1]
    matrix = np.array([[x, y], [-y, x]]) * (_SIDE / 2 - 2) / (np.linalg.norm(points, axis=1).max() + 1)
    warp = np.column_stack([matrix, (_SIDE - 1) / 2 - matrix @ centre])
    turned = cv2.warpAffine(rgb, warp, (_SIDE, _SIDE), borderMode=cv2.BORDER_REPLICATE)
    return turned, cv2.warpAffine(mask.astype(np.float32), warp, (_SIDE, _SIDE)) >= 0.5


def e_factor(region: Mask) -> float:
    """The normalised E-factor: exposed pixel edges over those of a square of the same area. 0 for no region."""
    padded = np.pad(region, 1)
    edges = np.count_nonzero(padded[1:] != padded[:-1]) + np.count_nonzero(padded[:, 1:] != padded[:, :-1])
    return float(edges / (4 * np.sqrt(max(int(region.sum()), 1))))


def box_dimension(edge: Mask) -> float:
    """The box-counting dimension of a square image whose side is a multiple of 16."""
    sizes = np.array([2, 4, 8, 16])
    counts = [edge.reshape(len(edge) // size, size, -1, size).any(axis=(1, 3)).sum() for size in sizes]
    return float(-np.polyfit(np.log(sizes), np.log(counts), 1)[0])


def _colour_shares(colours: Floats) -> Floats:
    """Three k-means colours, each given to its nearest reference colour."""
    sample = np.resize(colours[:: len(colours) // 600 + 1], (600, 3)).astype(np.float32)
    start = (np.argsort(np.argsort(sample.sum(axis=1))) // 200).astype(np.int32)[:, None]
    stop = (cv2.TERM_CRITERIA_MAX_ITER + cv2.TERM_CRITERIA_EPS, 20, 0.5)
    _, cluster, centres = cv2.kmeans(sample, 3, start, stop, 1, cv2.KMEANS_USE_INITIAL_LABELS)
    nearest = np.linalg.norm(centres[:, None] - _REFERENCES, axis=2).argmin(axis=1)
    return np.bincount(nearest[cluster.ravel()], minlength=len(_REFERENCES)) / len(sample)


def features(rgb: Pixels, mask: Mask) -> Floats:
    """20 values: shape asymmetry (4), irregularity, box dimension, compactness, six colour shares,
    colour asymmetry (4) and each channel's SD. An asymmetry compares one pair of opposite sectors.
    """
    rgb, mask = _aligned(rgb, mask)
    gray = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    parts = [mask & (sector == _SECTORS) for sector in range(8)]
    factors = np.array([e_factor(part) for part in parts])
    histograms = np.array([np.bincount(gray[part] // 8, minlength=32) / max(part.sum(), 1) for part in parts])
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    roundness = 4 * np.pi * mask.sum() / sum(cv2.arcLength(contour, True) for contour in contours) ** 2
    edge = mask & (cv2.erode(mask.astype(np.uint8), np.ones((3, 3), np.uint8)) == 0)
    return np.concatenate(
        [
            np.abs(factors[:4] - factors[4:]),
            [roundness, box_dimension(edge), 1 / roundness],
            _colour_shares(rgb[mask]),
            np.abs(histograms[:4] - histograms[4:]).sum(axis=1),
            rgb[mask].std(axis=0),
        ]
    )


def describe(rgb: Pixels, aspect: float) -> Floats:
    """`features` under the homology outline, or of the whole frame where that fails. `aspect` is width over height."""
    restored = cv2.resize(square(rgb), (SIDE, max(round(SIDE / aspect), 8)), interpolation=cv2.INTER_AREA)
    try:
        mask = homology.outline(restored)
    except RefusedImage:
        mask = np.ones(restored.shape[:2], bool)
    return features(restored, mask)
