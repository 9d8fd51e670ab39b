"""Texture inside the lesion, at the square's fixed scale: LBP, GLCM, and dots and lines of several sizes."""

import cv2
import numpy as np

from dermapp.features.lesion import Feature, Lesion
from dermapp.images import Floats, Mask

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
_MARGIN = 12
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
            table[f"{scale}_{channel}_patchiness"] = (
                f"Patchy {scale} detail in {channel}",
                "High when the detail gathers in a few places, low when it is spread evenly.",
            )
    for scale in _SCALES:
        size = scale.capitalize()
        table[f"{scale}_alignment"] = (f"{size} lines run together", "How parallel neighbouring edges are, 0–1.")
        table[f"{scale}_skin_detail"] = (f"{size} detail in the skin", "Log mean curvature of the skin's lightness.")
        table[f"{scale}_core_detail"] = (f"{size} detail in the core", "Log of the core's detail over the lesion's.")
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


def glcm(lightness: Floats, mask: Mask) -> dict[str, float]:
    """Haralick's properties of one symmetric co-occurrence matrix, pooled over four directions.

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
    p = counts / counts.sum()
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


def _curvatures(channel: Floats, places: Floats) -> tuple[Floats, Floats]:
    """The Hessian's lower and upper eigenvalues at flat positions."""
    xx, yy, xy = (
        cv2.Sobel(channel, -1, dx, dy, scale=0.25).ravel().take(places) for dx, dy in ((2, 0), (0, 2), (1, 1))
    )
    mean, half_gap = (xx + yy) / 2, np.sqrt(np.square((xx - yy) / 2) + np.square(xy))
    return mean - half_gap, mean + half_gap


def _strength(response: Floats) -> float:
    positive = np.maximum(response, 0)
    return float(np.log(np.sqrt(positive @ positive / len(positive)) + _NOISE))


def _alignment(lightness: Floats, places: Floats) -> float:
    x, y = cv2.Sobel(lightness, -1, 1, 0), cv2.Sobel(lightness, -1, 0, 1)
    xx, yy, xy = (cv2.blur(product, (7, 7)).ravel().take(places) for product in (x * x, y * y, x * y))
    return float((np.sqrt(np.square(xx - yy) + 4 * np.square(xy)) / (xx + yy + _NOISE)).mean())


def _places(region: Mask, shrink: int) -> Floats:
    """Flat positions of a region on an image `shrink` times smaller, or a few thousand spread over it."""
    places = np.flatnonzero(region)
    rows, columns = np.divmod(places[:: len(places) // min(6000, 24000 // shrink**2) + 1], region.shape[1])
    return rows // shrink * (region.shape[1] // shrink) + columns // shrink


def _details(lesion: Lesion) -> dict[str, float]:
    deepest = lesion.depth[lesion.body].max()
    inner, core = (lesion.body & (lesion.depth >= depth) for depth in (min(3, deepest), deepest / 2))
    image, result = lesion.smooth, {}
    for level, scale in enumerate(_SCALES):
        if level:
            image = cv2.GaussianBlur(cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), (5, 5), 0.8)
        parts = [_places(region, 2**level) for region in (inner, core, lesion.skin)]
        places, count = np.concatenate(parts), len(parts[0])
        planes, bends = cv2.split(image), {}
        for plane, (channel, (low, high, scales)) in zip(planes, _CHANNELS.items(), strict=True):
            lower, upper = _curvatures(plane, places if channel == "lightness" else parts[0])
            detail = np.abs(lower) + np.abs(upper) + _NOISE
            inside, in_core, in_skin = np.split(detail, [count, count + len(parts[1])])
            lower, upper = lower[:count], upper[:count]
            bends[channel] = lower + upper
            if channel == "lightness":
                result[f"{scale}_core_detail"] = np.log(in_core.mean() / inside.mean())
                result[f"{scale}_skin_detail"] = np.log(np.median(in_skin))
            if scale in scales:
                result[f"{scale}_{low}_dots"] = _strength(lower)
                result[f"{scale}_{high}_dots"] = _strength(-upper)
                result[f"{scale}_{low}_lines"] = _strength(upper - np.abs(lower))
                result[f"{scale}_{high}_lines"] = _strength(-lower - np.abs(upper))
                result[f"{scale}_{channel}_detail"] = np.log(inside.mean())
                result[f"{scale}_{channel}_patchiness"] = np.log(inside).std()
        result[f"{scale}_alignment"] = _alignment(planes[0], parts[0])
        dark = bends.pop("lightness")
        for channel, bend in bends.items():
            floor = count * _NOISE**2
            result[f"{scale}_dark_{channel}"] = -(dark @ bend) / np.sqrt((dark @ dark + floor) * (bend @ bend + floor))
    return result


def row(lesion: Lesion, patterns: Floats, properties: dict[str, float]) -> dict[str, float]:
    """`patterns` and `properties` are the results of `lbp` and `glcm`."""
    return (
        {f"glcm_{name}": value for name, value in properties.items()}
        | {f"lbp_{name}": patterns[start:stop].sum() for name, (start, stop, _, _) in _LBP_GROUPS.items()}
        | _details(lesion)
    )
