"""Stolz's ABCD rule of dermoscopy, which applies to melanocytic lesions only."""

from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np

from dermapp import store
from dermapp.errors import DermappError
from dermapp.features import border, colour, shape
from dermapp.features.lesion import Lesion
from dermapp.features.symmetry import ASPECTS, AXES, Folds
from dermapp.images import Floats

#: Stolz's cut-offs: a total dermoscopy score is suspicious from the first, and highly suspicious above the second.
TDS_THRESHOLDS = (4.75, 5.45)
TDS_WEIGHTS = {"asymmetry": 1.3, "border": 0.1, "colors": 0.5, "structures": 0.5}
TDS_BANDS = ("low suspicion", "suspicious", "highly suspicious")
#: Stolz's D counts these, and the clinician enters it.
STRUCTURES = ("pigment network", "structureless areas", "branched streaks", "dots", "globules")
SECTORS = 8
#: A sector ends abruptly when half of it has a lasting step at least this large and this sharp.
ABRUPT_STEP, ABRUPT_SHARPNESS = 10.0, 1 / 3
#: A lesion is incomplete when more of its outline than this lies on the frame or the ring.
MAX_CUT_OFF = 0.02


@dataclass(frozen=True, eq=False)
class Axis:
    line: Floats  # two (x, y) points
    asymmetric_in: tuple[str, ...]  # of contour, colour and structure

    @property
    def asymmetric(self) -> bool:
        return bool(self.asymmetric_in)


@dataclass(frozen=True, eq=False)
class Sector:
    points: Floats  # (x, y) along the outline
    abrupt: bool
    on_frame: bool  # mostly on the frame or the ring, and so never abrupt


@dataclass(frozen=True, eq=False)
class Abcd:
    """Points are (x, y) in the measured image's pixels."""

    axes: tuple[Axis, ...]
    sectors: tuple[Sector, ...]
    color_shares: dict[str, float]
    color_names: tuple[str, ...]
    color_map: Floats  # int8 positions in `COLORS`, −1 outside the lesion
    diameter_px: float  # in the original's pixels
    diameter_mm: float | None
    diameter_line: Floats
    incomplete: bool  # the lesion runs out of view, so A, B and the diameter describe only a part of it

    @property
    def asymmetry(self) -> int:
        return sum(axis.asymmetric for axis in self.axes)

    @property
    def border(self) -> int:
        return sum(sector.abrupt for sector in self.sectors)

    @property
    def colors(self) -> int:
        return len(self.color_names)

    def tds(self, structures: int) -> float:
        """The total dermoscopy score, 1.3 A + 0.1 B + 0.5 C + 0.5 D."""
        if not 1 <= structures <= len(STRUCTURES):
            raise DermappError(f"Stolz's D counts 1 to {len(STRUCTURES)} structures, not {structures}.")
        return round(float(np.dot([*TDS_WEIGHTS.values()], [self.asymmetry, self.border, self.colors, structures])), 1)

    @property
    def tds_range(self) -> tuple[float, float]:
        return self.tds(1), self.tds(len(STRUCTURES))


def tds_band(score: float) -> str:
    return TDS_BANDS[int(score >= TDS_THRESHOLDS[0]) + int(score > TDS_THRESHOLDS[1])]


def _limits(kind: str, names: tuple[str, ...]) -> Floats:
    """Fitted to PH2's dermatologists by `research.abcd_agreement`."""
    fitted = store.manifest()["abcd"][kind]
    return np.array([fitted[name] for name in names])


def calmest_axes(mismatch: Floats, limits: Floats) -> tuple[Floats, Floats]:
    """The two perpendicular axes with the least asymmetry, as Stolz prescribes, and their loads.

    An axis's load adds up each mismatch over its limit. Leading dimensions of `mismatch` are kept.
    """
    loads = mismatch @ (1 / limits)
    first = (loads[..., : AXES // 2] + loads[..., AXES // 2 :]).argmin(axis=-1)
    axes = first[..., None] + np.array([0, AXES // 2])
    return axes, np.take_along_axis(loads, axes, axis=-1)


def asymmetric(loads: Floats) -> Floats:
    return loads >= 1


def counted(shares: Floats, limits: Floats) -> Floats:
    """Which colours count: those that reach their limit, and always the commonest."""
    return (shares >= limits) | (shares == shares.max(axis=-1, keepdims=True))


def _axes(lesion: Lesion, folds: Folds) -> tuple[Axis, ...]:
    axes, limits = [], _limits("asymmetry_limits", ASPECTS)
    for index, load in zip(*calmest_axes(folds.mismatch, limits), strict=True):
        parts = folds.mismatch[index] / limits
        # A load of 1 or more always has a part of at least a third.
        aspects = (aspect for aspect, part in zip(ASPECTS, parts, strict=True) if asymmetric(load) and part >= 1 / 3)
        axes.append(Axis(lesion.to_image(folds.ends[index]), tuple(aspects)))
    return tuple(axes)


def _sectors(lesion: Lesion) -> tuple[Sector, ...]:
    """Eight equal lengths of outline, starting where the long axis meets it."""
    points = (lesion.contour - lesion.centre) * lesion.stretch
    start = np.cos(np.arctan2(points[:, 1], points[:, 0]) - lesion.principal[1]).argmax()
    order = (start + np.arange(len(points) + 1)) % len(points)
    walked = np.r_[0, np.linalg.norm(np.diff(points[order], axis=0), axis=1).cumsum()]
    cuts = np.searchsorted(walked, np.linspace(0, walked[-1], SECTORS + 1))
    edge, outline, sectors = border.lasting(lesion), lesion.to_image(lesion.contour), []
    for first, last in pairwise(cuts):
        arc = order[first : last + 1]
        true = arc[~lesion.cut_off[arc]]
        on_frame = 2 * len(true) < len(arc)
        steep = (edge.step[true] >= ABRUPT_STEP) & (edge.sharpness[true] >= ABRUPT_SHARPNESS)
        sectors.append(Sector(outline[arc], not on_frame and bool(steep.mean() >= 0.5), on_frame))
    return tuple(sectors)


def score(lesion: Lesion, folds: Folds, shrink: float, mm_per_pixel: float | None) -> Abcd:
    labels, shares = colour.color_map(lesion)
    length, ends = shape.diameter(lesion)
    return Abcd(
        axes=_axes(lesion, folds),
        sectors=_sectors(lesion),
        color_shares=dict(zip(colour.COLORS, shares.tolist(), strict=True)),
        color_names=tuple(compress(colour.COLORS, counted(shares, _limits("color_limits", colour.COLORS)))),
        color_map=lesion.to_frame(labels),
        diameter_px=length * shrink,
        diameter_mm=None if mm_per_pixel is None else length * shrink * mm_per_pixel,
        diameter_line=lesion.to_image(ends),
        incomplete=bool(lesion.cut_off.mean() > MAX_CUT_OFF),
    )
