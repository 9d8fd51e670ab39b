"""One image with what a clinician added to it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from dermapp import checklists, images
from dermapp.analysis import Analysis, analyze
from dermapp.errors import DermappError
from dermapp.field import Field
from dermapp.images import Floats, Mask, Picture, Pixels
from dermapp.originals import Original

MAX_PATIENT, MAX_NOTES = 80, 1000
#: In millimetres. Dermoscopes see 5 to 40, so a width outside these is a slip of the unit or the hand.
FIELD_WIDTHS = (1.0, 200.0)
CROPPED = "This is a crop, analysed as a new image."
_LEAST_RULER = 10  # pixels
_VIEW_SIDE = 900


@dataclass(frozen=True, eq=False)
class Case:
    picture: Picture
    outline: Mask | None = None  # the clinician's, in place of the network's
    mm_per_pixel: float | None = None  # the clinician's, in the original's pixels
    entries: Mapping[str, int] = field(default_factory=dict)  # checklist items
    patient: str = ""
    notes: str = ""
    original: Original | None = None  # a saved case has none

    @classmethod
    def of(cls, source: images.Source, name: str) -> "Case":
        return cls(images.load(source, name), original=Original(source))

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

    def _part(self, corners: Floats) -> Original:
        return (self.original or Original(self.picture)).part(corners)

    def cropped(self, corners: Floats) -> "Case":
        """A part as a new image, with no outline or checklist entries. Its corners are (x, y), from 0 to 1."""
        shares = np.sort(corners, axis=0)
        part = self._part(shares)
        width, height = np.diff(np.rint(shares * self.picture.size), axis=0)[0].astype(int).tolist()
        if min(width, height) < 2:
            raise DermappError("That crop is empty: click two opposite corners.")
        digest = hashlib.sha256(self.picture.digest.encode() + shares.tobytes()).hexdigest()
        notes = tuple(dict.fromkeys((*self.picture.notes, CROPPED)))
        pixels = part.pixels(images.WORKING_SIDE)
        picture = replace(self.picture, pixels=pixels, size=(width, height), digest=digest, notes=notes)
        return replace(self, picture=picture, outline=None, entries={}, original=part)

    def close_view(self, box: Field) -> Pixels:
        """A box of the picture for a clinician to look at, as sharp as the original allows."""
        corners = np.cumsum([box.origin, box.size], axis=0) / box.shape[::-1]
        return self._part(corners).pixels(_VIEW_SIDE)

    def analyze(self, plain: Analysis | None = None) -> Analysis:
        """The analysis under this outline and scale. `plain` is the picture's own analysis, where it is known."""
        plain = plain or analyze(self.picture)
        uncorrected = self.outline is None and self.mm_per_pixel is None
        return plain if uncorrected else plain.corrected(self.outline, self.mm_per_pixel)
