"""Handcrafted measures of an outlined lesion: Stolz's ABCD, texture, and the classical model's row."""

from dataclasses import dataclass

from dermapp.features import abcd, border, colour, shape, symmetry, texture
from dermapp.features.abcd import STRUCTURES, TDS_BANDS, TDS_THRESHOLDS, Abcd, Axis, Sector, tds_band
from dermapp.features.colour import COLORS, SWATCHES
from dermapp.features.lesion import Feature, Lesion
from dermapp.images import Floats, Mask, Pixels
from dermapp.inputs import Frame
from dermapp.runtime import one_blas_thread

__all__ = [
    "COLORS",
    "FEATURES",
    "STRUCTURES",
    "SWATCHES",
    "TDS_BANDS",
    "TDS_THRESHOLDS",
    "Abcd",
    "Axis",
    "Feature",
    "Measurements",
    "Sector",
    "measure",
    "tds_band",
]

#: The title, help and family of every key of `Measurements.row`.
FEATURES = shape.FEATURES | symmetry.FEATURES | border.FEATURES | colour.FEATURES | texture.FEATURES


@dataclass(frozen=True, eq=False)
class Measurements:
    abcd: Abcd
    lbp: Floats  # 26 shares that sum to 1
    glcm: dict[str, float]
    row: dict[str, float]  # what the classical model reads, in the order of `FEATURES`


@one_blas_thread()
def measure(
    rgb: Pixels | Frame, mask: Mask, shrink: float = 1.0, mm_per_pixel: float | None = None, aspect: float | None = None
) -> Measurements:
    """Measure the lesion under a bool mask of the image's size.

    `shrink` is the original's pixels to one of `rgb`'s, and `mm_per_pixel` is in the original's pixels.
    For a squashed copy, `aspect` is the width over the height that the camera gave.
    """
    lesion = Lesion(rgb, mask, aspect)
    folds = symmetry.fold(lesion)
    box = texture.window(lesion)
    lbp = texture.lbp(lesion.lightness[box], lesion.body[box])
    glcm = texture.glcm(lesion.lightness[box], lesion.body[box])
    row = (
        shape.row(lesion)
        | symmetry.row(folds)
        | border.row(lesion)
        | colour.row(lesion)
        | texture.row(lesion, lbp, glcm)
    )
    clean = lesion.cleaned()  # a clinician looks past hair and glints, while the classical model learnt with them
    score = abcd.score(clean, folds if clean is lesion else symmetry.fold(clean), shrink, mm_per_pixel)
    return Measurements(score, lbp, glcm, {name: float(row[name]) for name in FEATURES})
