"""Texture inside the lesion, at the square's fixed scale: LBP, GLCM, and dots and lines of several sizes."""

import math

import cv2
import numpy as np

from dermapp.features.arrays import halve, thinned, typical
from dermapp.features.lesion import Feature, Lesion
from dermapp.images import Floats, Mask
from dermapp.inputs import SIDE

LBP_POINTS, LBP_RADIUS = 24, 3
LBP_BINS = LBP_POINTS + 2
GLCM_LEVELS, GLCM_DISTANCE = 32, 2
GLCM_PROPERTIES = {
    "contrast": "Mean squared difference between nearby grey levels: 0 when flat.",
    "dissimilarity": "Mean absolute difference between nearby grey levels: 0 when flat.",
    "homogeneity": "How alike nearby grey levels are: 1 when flat.",
    "energy": "How few pairs of grey levels make up the lesion: 1 when flat.",
    "correlation": "How well a grey level predicts one nearby, from −1 to 1.",
    "asm": "Angular second moment, the square of energy.",
}

_LBP_GROUPS = {
    "peaks": (0, 2, "Bright specks", "brighter than nearly all"),
    "ridges": (2, 8, "Bright streaks", "brighter than most"),
    "upper_edges": (8, 12, "Bright side of edges", "brighter than just over half"),
    "slopes": (12, 13, "Smooth shading", "brighter than exactly half"),
    "lower_edges": (13, 17, "Dark side of edges", "darker than just over half"),
    "valleys": (17, 23, "Dark streaks", "darker than most"),
    "pits": (23, 25, "Dark specks", "darker than nearly all"),
    "mixed": (25, 26, "Irregular fine pattern", "by turns brighter and darker than the rest"),
}
_SCALES = ("fine", "medium", "coarse")
#: For each channel of CIELAB, what its low and high values look like, and the scales at which it is read.
_CHANNELS = {
    "lightness": ("dark", "pale", _SCALES),
    "redness": ("greenish", "red", _SCALES[1:]),
    "yellowness": ("blue", "yellow", _SCALES[1:]),
}
_MARGIN = LBP_RADIUS + 1
#: From a 3 × 3 neighbourhood: half the Laplacian, half of xx − yy, and xy.
_SECOND_DERIVATIVES = (
    np.array([[1, 0, 1, 0, -4, 0, 1, 0, 1], [0, -2, 0, 2, 0, 2, 0, -2, 0], [1, 0, -1, 0, 0, 0, -1, 0, 1]], np.float32)
    / 4
)
#: Added before a logarithm: about the response that rounding to 8 bits leaves in a flat area.
_NOISE = 0.02


def _describe() -> dict[str, Feature]:
    table = {f"glcm_{name}": (f"GLCM {name.replace('asm', 'ASM')}", text) for name, text in GLCM_PROPERTIES.items()}
    for name, (_, _, title, text) in _LBP_GROUPS.items():
        table[f"lbp_{name}"] = (f"{title} (LBP)", f"The share of pixels that are {text} of the circle around them.")
    for channel, (low, high, scales) in _CHANNELS.items():
        for scale in scales:
            size = scale.capitalize()
            for look in (low, high):
                for form in ("dots", "lines"):
                    table[f"{scale}_{look}_{form}"] = (
                        f"{size} {look} {form}",
                        f"Log strength of {look} {form}, from the curvature of {channel}.",
                    )
            table[f"{scale}_{channel}_detail"] = (f"{size} detail in {channel}", f"Log mean curvature of {channel}.")
    for scale in _SCALES:
        size = scale.capitalize()
        table[f"{scale}_patchiness"] = (f"Patchy {scale} detail", "High when the detail gathers in a few places.")
        table[f"{scale}_alignment"] = (f"{size} lines run together", "How parallel neighbouring edges are, 0–1.")
        table[f"{scale}_skin_detail"] = (f"{size} detail in the skin", "Log typical curvature of the skin's lightness.")
        table[f"{scale}_core_detail"] = (f"{size} detail in the core", "Log of the core's detail over the lesion's.")
    for scale in _SCALES[1:]:
        for channel in ("redness", "yellowness"):
            table[f"{scale}_dark_{channel}"] = (
                f"{channel.capitalize()} of {scale} dark details",
                f"Correlation of dark details with details in {channel}, from −1 to 1.",
            )
    return {name: Feature(*text, "texture") for name, text in table.items()}


FEATURES = _describe()


def window(lesion: Lesion) -> tuple[slice, slice]:
    """The lesion's bounding box, with room for the filters."""
    left, top, width, height = cv2.boundingRect(lesion.body.astype(np.uint8))
    return slice(max(top - _MARGIN, 0), top + height + _MARGIN), slice(max(left - _MARGIN, 0), left + width + _MARGIN)


def lbp(gray: Floats, mask: Mask) -> Floats:
    """Shares of the rotation-invariant uniform local binary patterns (Ojala et al. 2002) under the mask.

    Bin k counts pixels with one unbroken arc of k neighbours at least as bright; the last bin counts the rest.
    """
    height, width = gray.shape
    padded = cv2.copyMakeBorder(gray.astype(np.float32), *[LBP_RADIUS + 1] * 4, cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
    middle = (np.array(padded.shape[::-1]) - 1) / 2
    level = gray.astype(np.float32) - np.float32(1e-4)  # so that rounding can't break a tie
    angles = np.arange(LBP_POINTS) * 2 * np.pi / LBP_POINTS
    centres = middle + LBP_RADIUS * np.column_stack([np.cos(angles), np.sin(angles)])
    bits = np.stack([cv2.getRectSubPix(padded, (width, height), centre) >= level for centre in centres.tolist()])
    changes = (bits[1:] != bits[:-1]).view(np.uint8).sum(axis=0, dtype=np.uint8)[mask]
    codes = np.where(changes <= 2, bits.view(np.uint8).sum(axis=0, dtype=np.uint8)[mask], LBP_BINS - 1)
    return np.bincount(codes, minlength=LBP_BINS) / len(codes)


def cooccurrence(lightness: Floats, mask: Mask) -> Floats:
    """The shares of one symmetric grey-level co-occurrence matrix, pooled over four directions.

    Lightness runs from 0 to 100. A pair counts when both pixels are under the mask; where the mask is too small
    to hold one, each pixel pairs with itself.
    """
    levels = np.minimum(lightness * (GLCM_LEVELS / 100), GLCM_LEVELS - 1).astype(np.uint8)
    levels[~mask] = GLCM_LEVELS  # beyond the histogram's range
    d = GLCM_DISTANCE
    padded = np.pad(levels, d, constant_values=GLCM_LEVELS)

    def count(down: int, across: int) -> Floats:
        other = padded[d + down :, d + across :][: levels.shape[0], : levels.shape[1]]
        return cv2.calcHist([levels, other], [0, 1], None, [GLCM_LEVELS] * 2, [0, GLCM_LEVELS] * 2).astype(float)

    counts = count(0, d) + count(d, d) + count(d, 0) + count(d, -d)
    counts = counts + counts.T if counts.any() else count(0, 0)
    return counts / counts.sum()


def glcm(lightness: Floats, mask: Mask) -> dict[str, float]:
    """Haralick's properties of `cooccurrence`."""
    p = cooccurrence(lightness, mask)
    i, j = np.indices(p.shape)
    mean = (p * i).sum()
    variance, asm = (p * (i - mean) ** 2).sum(), np.square(p).sum()
    return {
        "contrast": float((p * (i - j) ** 2).sum()),
        "dissimilarity": float((p * np.abs(i - j)).sum()),
        "homogeneity": float((p / (1 + (i - j) ** 2)).sum()),
        "energy": float(np.sqrt(asm)),
        "correlation": float((p * (i - mean) * (j - mean)).sum() / variance) if variance > 1e-12 else 1.0,
        "asm": float(asm),
    }


def _curvatures(plane: Floats, rows: Floats, columns: Floats) -> tuple[Floats, Floats]:
    """The Hessian's lower and upper eigenvalues at some pixels."""
    padded = cv2.copyMakeBorder(plane, 1, 1, 1, 1, cv2.BORDER_REFLECT_101).ravel()
    width = plane.shape[1] + 2
    places = rows * width + columns
    neighbours = np.stack([padded[down * width + across :].take(places) for down in range(3) for across in range(3)])
    mean, stretch, shear = _SECOND_DERIVATIVES @ neighbours
    half_gap = np.sqrt(stretch * stretch + shear * shear)
    return mean - half_gap, mean + half_gap


def _strength(response: Floats) -> float:
    positive = np.maximum(response, 0)
    return math.log(math.sqrt(positive @ positive / len(positive)) + _NOISE)


def _alignment(lightness: Floats, rows: Floats, columns: Floats) -> float:
    """The coherence of gradients within tiles of 8 × 8 pixels."""
    x, y = cv2.Sobel(lightness, -1, 1, 0), cv2.Sobel(lightness, -1, 0, 1)
    xx, yy, xy = (
        cv2.resize(product, None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA) for product in (x * x, y * y, x * y)
    )
    return float((np.hypot(xx - yy, 2 * xy) / (xx + yy + _NOISE))[rows >> 3, columns >> 3].mean())


def _details(lesion: Lesion) -> dict[str, float]:
    parts = lesion.places["inner"], thinned(lesion.places["core"], 1500), thinned(lesion.places["skin"], 1000)
    count, skin_start = len(parts[0]), len(parts[0]) + len(parts[1])
    rows, columns = np.divmod(np.concatenate(parts), SIDE)
    image, result = lesion.smooth, {}
    for level, scale in enumerate(_SCALES):
        if level:
            image = cv2.GaussianBlur(halve(image), (5, 5), 0.8)
            rows, columns = rows >> 1, columns >> 1
        for index, (channel, (low, high, scales)) in enumerate(_CHANNELS.items()):
            if scale not in scales:
                continue
            plane, used = cv2.extractChannel(image, index), count if index else None
            lower, upper = _curvatures(plane, rows[:used], columns[:used])
            detail = np.abs(lower) + np.abs(upper) + _NOISE
            lower, upper, inside = lower[:count], upper[:count], detail[:count]
            result[f"{scale}_{low}_dots"] = _strength(lower)
            result[f"{scale}_{high}_dots"] = _strength(-upper)
            result[f"{scale}_{low}_lines"] = _strength(upper - np.abs(lower))
            result[f"{scale}_{high}_lines"] = _strength(-lower - np.abs(upper))
            result[f"{scale}_{channel}_detail"] = math.log(inside.mean())
            bend = lower + upper
            if channel == "lightness":
                dark = bend
                result[f"{scale}_patchiness"] = np.log(inside).std()
                result[f"{scale}_core_detail"] = math.log(detail[count:skin_start].mean() / inside.mean())
                result[f"{scale}_skin_detail"] = math.log(typical(detail[skin_start:])[0])
                result[f"{scale}_alignment"] = _alignment(plane, rows[:count], columns[:count])
            else:
                floor = count * _NOISE**2
                spread = math.sqrt((dark @ dark + floor) * (bend @ bend + floor))
                result[f"{scale}_dark_{channel}"] = -(dark @ bend) / spread
    return result


def row(lesion: Lesion, patterns: Floats, properties: dict[str, float]) -> dict[str, float]:
    """`patterns` and `properties` are the results of `lbp` and `glcm`."""
    return (
        {f"glcm_{name}": value for name, value in properties.items()}
        | {f"lbp_{name}": patterns[start:stop].sum() for name, (start, stop, _, _) in _LBP_GROUPS.items()}
        | _details(lesion)
    )
