"""The one pipeline behind the pages, the command line and the Python API."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal

from dermapp import features, images, predict, screening, segment, store, zoom
from dermapp.doubts import doubts
from dermapp.errors import RefusedImage, UnreadableImage
from dermapp.field import Field
from dermapp.images import Mask, Picture, Pixels
from dermapp.inputs import Frame
from dermapp.predict import Prediction, Verdict
from dermapp.preprocess import Pipeline

INCOMPLETE = (
    "The lesion runs off the frame, so only a part was judged, and its asymmetry, border and diameter are incomplete."
)


@dataclass(frozen=True, eq=False)
class Reading:
    """Everything that follows from one image under one preprocessing pipeline.

    Each part waits until it is asked for, and no network reads a frame twice.
    """

    picture: Picture
    pipeline: Pipeline
    frame: Frame  # the field of view
    drawn: Mask | None = None  # an outline that replaces the network's
    box: Field | None = None  # what the models read of the untouched image, so that steps can't move it

    @property
    def pixels(self) -> Pixels:
        return self.frame.rgb

    @property
    def in_view(self) -> Pixels:
        """`pixels` without their margin."""
        return self.frame.field.cut(self.pixels)

    @property
    def mask_in_view(self) -> Mask:
        return self.frame.field.cut(self.mask)

    @cached_property
    def near(self) -> Frame:
        """What the models read: `frame`, or a closer box around a small lesion."""
        return self.frame.within(self.box) if self.box else zoom.close_in(self.frame)

    @property
    def closer_box(self) -> Field | None:
        return None if self.near is self.frame else self.near.field

    @property
    def measured(self) -> Frame:
        """What the features read, which has room for a drawn outline."""
        return self.near if self.drawn is None else zoom.holding(self.drawn, self.near, self.frame)

    @cached_property
    def cnn(self) -> Prediction:
        return predict.from_pixels(self.near)

    @cached_property
    def mask(self) -> Mask:
        return segment.outline(self.near) if self.drawn is None else self.drawn

    @cached_property
    def measurements(self) -> features.Measurements:
        return features.measure(self.measured, self.mask, self.picture.shrink, self.picture.mm_per_pixel)

    @cached_property
    def predictions(self) -> dict[str, Prediction]:
        return predict.with_combined({"cnn": self.cnn, "classical": predict.from_features(self.measurements.row)})

    def after(self, pipeline: Pipeline) -> "Reading":
        """This untouched image after some steps, which run on the field of view so that a margin has no say."""
        if not pipeline.steps:
            return self
        view = self.frame.field
        changed = Frame(view.changed(self.pixels, pipeline), view)
        return replace(self, pipeline=pipeline, frame=changed, box=self.near.field)

    def in_original(self, part: Field) -> list[int]:
        return [round(length * self.picture.shrink) for length in part.box]


@dataclass(frozen=True, eq=False)
class Analysis:
    """The result for one input. Unless `status` is "ok", `reason` says why and there are no readings or verdict."""

    file: str
    status: Literal["ok", "refused", "error"]
    reason: str | None = None
    notes: tuple[str, ...] = ()  # the warnings about the file and the kind of image
    picture: Picture | None = None
    verdict: Verdict | None = None  # always from the untouched image, under the automatic outline
    untouched: Reading | None = None
    reading: Reading | None = None  # after the chosen steps; `untouched` itself when there are none
    predictions: dict[str, Prediction] = field(init=False)  # the reading's

    def __post_init__(self) -> None:
        object.__setattr__(self, "predictions", self.reading.predictions if self.reading else {})

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.notes + ((INCOMPLETE,) if self.reading and self.reading.measurements.abcd.incomplete else ())

    @property
    def flagged(self) -> bool | None:
        return self.verdict.flagged if self.verdict else None

    @property
    def flagged_for(self) -> tuple[str, ...]:
        return self.verdict.flagged_for if self.verdict else ()

    def under(self, pipeline: Pipeline) -> "Analysis":
        """The same image and verdict, read after other preprocessing."""
        return replace(self, reading=self.untouched.after(pipeline)) if self.untouched else self

    def corrected(self, outline: Mask | None, mm_per_pixel: float | None) -> "Analysis":
        """The same image and verdict, measured under another outline or scale. None keeps what there is."""
        if self.picture is None or self.untouched is None or self.reading is None:
            return self
        picture = replace(self.picture, mm_per_pixel=mm_per_pixel or self.picture.mm_per_pixel)
        drawn = self.untouched.drawn if outline is None else outline
        untouched = replace(self.untouched, picture=picture, drawn=drawn)
        reading = untouched if self.reading is self.untouched else replace(self.reading, picture=picture, drawn=drawn)
        return replace(self, picture=picture, untouched=untouched, reading=reading)

    def to_dict(self) -> dict[str, Any]:
        """What `dermapp analyze --json` prints."""
        result: dict[str, Any] = {
            "file": self.file,
            "status": self.status,
            "reason": self.reason,
            "warnings": list(self.warnings),
            "flagged": self.flagged,
            "flagged_for": list(self.flagged_for),
        }
        if self.reading is None or self.verdict is None:
            return result
        abcd, closer = self.reading.measurements.abcd, self.reading.closer_box
        return result | {
            "field_of_view": self.reading.in_original(self.reading.frame.field),
            "closer_box": closer and self.reading.in_original(closer),
            "verdict": {"text": self.verdict.sentence, **vars(self.verdict)},
            "steps": list(self.reading.pipeline.steps),
            "predictions": {
                name: {
                    "model": p.title,
                    "probabilities": p.probabilities,
                    "label": p.label,
                    "track_record": list(p.track_record),
                    "label_record": p.label_record and list(p.label_record),
                }
                for name, p in self.predictions.items()
            },
            "features": {
                "asymmetry": abcd.asymmetry,
                "border": abcd.border,
                "colors": abcd.colors,
                "color_names": list(abcd.color_names),
                "diameter_px": abcd.diameter_px,
                "diameter_mm": abcd.diameter_mm,
                "incomplete": abcd.incomplete,
                "tds": None,  # needs the clinician's count of structures
                "tds_range": list(abcd.tds_range),
            },
            "model_version": store.model_version(),
        }


def read(picture: Picture) -> Reading:
    """The untouched image, with no screening."""
    return Reading(picture, Pipeline(), Frame(picture.pixels))


def _flagged_melanoma(untouched: Reading) -> float:
    verdict = predict.verdict(untouched.predictions)
    return verdict.probabilities["melanoma"] if verdict.flagged else 0


def analyze(
    source: images.Source,
    steps: str | Iterable[str] = (),
    *,
    sigma: float = 1.0,
    clahe: bool = False,
    name: str | None = None,
) -> Analysis:
    """Analyse a path, a file's bytes or an RGB uint8 array.

    `steps` are any of hair, constancy, equalize and gaussian. An unreadable or unsuitable image comes back as a
    status; only a wrong setting or damaged weights raise `DermappError`.
    """
    pipeline = Pipeline.of(steps, sigma, clahe)
    name = name or (os.fspath(source) if isinstance(source, str | os.PathLike) else None)
    try:
        picture = images.load(source, name)
    except UnreadableImage as error:
        return Analysis(name or "image", "error", str(error))
    untouched = read(picture)
    try:
        notes = picture.notes + screening.screen(untouched.frame, partial(_flagged_melanoma, untouched))
    except RefusedImage as refusal:
        return Analysis(picture.name, "refused", str(refusal), picture.notes, picture)
    verdict, faults = predict.verdict(untouched.predictions), doubts(untouched.frame, picture.few_colours)
    if faults and not verdict.flagged:
        return Analysis(picture.name, "refused", " ".join(faults), picture.notes, picture)
    return Analysis(picture.name, "ok", None, notes + faults, picture, verdict, untouched, untouched.after(pipeline))


def check_weights() -> None:
    """Check every weights file against its hash, so that a damaged one is named at the start."""
    for name in store.manifest()["files"]:
        store.read(name)
