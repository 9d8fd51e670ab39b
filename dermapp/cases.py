"""One image with what a clinician added to it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from dermapp import checklists, images
from dermapp.analysis import Analysis, analyze
from dermapp.errors import DermappError
from dermapp.images import Floats, Mask, Picture

MAX_PATIENT, MAX_NOTES = 80, 1000
#: In millimetres. Dermoscopes see 5 to 40, so a width outside these is a slip of the unit or the hand.
FIELD_WIDTHS = (1.0, 200.0)
CROPPED = "This is a crop, analysed as a new image."
_LEAST_RULER = 10  # pixels
_CROP_SIDE = 4096


@dataclass(frozen=True, eq=False)
class Case:
    picture: Picture
    outline: Mask | None = None  # the clinician's, in place of the network's
    mm_per_pixel: float | None = None  # the clinician's, in the original's pixels
    entries: Mapping[str, int] = field(default_factory=dict)  # checklist items
    patient: str = ""
    notes: str = ""

    def __post_init__(self) -> None:
        for name, text, limit in (("patient's name", self.patient, MAX_PATIENT), ("note", self.notes, MAX_NOTES)):
            if len(text) > limit:
                raise DermappError(f"The {name} is longer than the limit of {limit:,} characters.")
        for key, value in self.entries.items():
            if type(value) is not int or value not in checklists.ALLOWED.get(key, ()):
                raise DermappError(f"No checklist has an item {key!r} with the value {value!r}.")
        if self.outline is not None and not (
            self.outline.shape == self.picture.pixels.shape[:2] and self.outline.any()
        ):
            raise DermappError("The outline is empty, or does not fit the image.")
        least, most = FIELD_WIDTHS
        if self.mm_per_pixel is not None and not least <= round(self.mm_per_pixel * self.picture.size[0], 6) <= most:
            width = self.mm_per_pixel * self.picture.size[0]
            raise DermappError(f"That makes the image {width:.3g} mm wide: it must be {least:g} to {most:g} mm.")

    @property
    def field_width(self) -> float | None:
        """In millimetres, by the clinician's scale or else the file's."""
        scale = self.mm_per_pixel or self.picture.mm_per_pixel
        return scale * self.picture.size[0] if scale else None

    def with_field_width(self, millimetres: float | None) -> "Case":
        return replace(self, mm_per_pixel=None if millimetres is None else millimetres / self.picture.size[0])

    def with_ruler(self, ends: Floats, millimetres: float) -> "Case":
        """Set the scale from two (x, y) points of the picture that lie `millimetres` apart."""
        length = float(np.linalg.norm(ends[1] - ends[0]))
        if length < _LEAST_RULER:
            raise DermappError("Those points are too close together to give a scale.")
        return replace(self, mm_per_pixel=millimetres / (length * self.picture.shrink))

    def cropped(self, corners: Floats, source: images.Source | None = None) -> "Case":
        """The part between two (x, y) corners of the picture, as a new image with no outline or checklist entries.

        Pass the picture's own `source` to cut it from the original, and not from the working copy.
        """
        whole = images.load(self.picture if source is None else source, side=_CROP_SIDE)
        zoom = whole.pixels.shape[1] / self.picture.pixels.shape[1]
        (left, top), (right, bottom) = np.rint(np.sort(np.maximum(corners, 0), axis=0) * zoom).astype(int)
        pixels = whole.pixels[top:bottom, left:right]
        if min(pixels.shape[:2]) < 2:
            raise DermappError("That crop is empty: click two opposite corners.")
        size = round(pixels.shape[1] * whole.shrink), round(pixels.shape[0] * whole.shrink)
        digest = hashlib.sha256(f"{self.picture.digest} {left} {top} {right} {bottom}".encode()).hexdigest()
        notes = tuple(dict.fromkeys((*self.picture.notes, CROPPED)))
        picture = replace(self.picture, pixels=images.load(pixels).pixels, size=size, digest=digest, notes=notes)
        return replace(self, picture=picture, outline=None, entries={})

    def analyze(self, plain: Analysis | None = None) -> Analysis:
        """The analysis under this outline and scale. `plain` is the picture's own analysis, where it is known."""
        plain = plain or analyze(self.picture)
        uncorrected = self.outline is None and self.mm_per_pixel is None
        return plain if uncorrected else plain.corrected(self.outline, self.mm_per_pixel)
