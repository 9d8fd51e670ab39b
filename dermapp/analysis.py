"""The one pipeline behind the pages, the command line and the Python API."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from dermapp import features, images, predict, screening, segment, store
from dermapp.errors import RefusedImage, UnreadableImage
from dermapp.images import Mask, Picture, Pixels
from dermapp.predict import Prediction, Verdict
from dermapp.preprocess import Pipeline

INCOMPLETE = "The lesion runs off the frame, so its asymmetry, border and diameter are incomplete."


@dataclass(frozen=True, eq=False)
class Reading:
    """Everything that follows from one image under one preprocessing pipeline."""

    pipeline: Pipeline
    pixels: Pixels
    mask: Mask
    measurements: features.Measurements
    predictions: dict[str, Prediction]


@dataclass(frozen=True, eq=False)
class Analysis:
    """The result for one input. Unless `status` is "ok", `reason` says why and there are no readings or verdict."""

    file: str
    status: Literal["ok", "refused", "error"]
    reason: str | None = None
    warnings: tuple[str, ...] = ()
    picture: Picture | None = None
    verdict: Verdict | None = None  # always from the untouched image
    untouched: Reading | None = None
    reading: Reading | None = None  # after the chosen steps; `untouched` itself when there are none

    @property
    def flagged(self) -> bool | None:
        return self.verdict.flagged if self.verdict else None

    @property
    def flagged_for(self) -> tuple[str, ...]:
        return self.verdict.flagged_for if self.verdict else ()

    @property
    def predictions(self) -> dict[str, Prediction]:
        return self.reading.predictions if self.reading else {}

    def under(self, pipeline: Pipeline) -> "Analysis":
        """The same image and verdict, read after other preprocessing."""
        if self.picture is None or self.untouched is None:
            return self
        if not pipeline.steps:
            return replace(self, reading=self.untouched)
        return replace(self, reading=read(self.picture, pipeline))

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
        abcd = self.reading.measurements.abcd
        return result | {
            "verdict": {"text": self.verdict.sentence, **vars(self.verdict)},
            "steps": list(self.reading.pipeline.steps),
            "predictions": {
                name: {
                    "model": p.title,
                    "probabilities": p.probabilities,
                    "label": p.label,
                    "track_record": list(p.track_record),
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


def read(picture: Picture, pipeline: Pipeline) -> Reading:
    """Preprocess, outline, measure, predict and explain."""
    pixels = pipeline(picture.pixels)
    mask = segment.outline(pixels)
    measurements = features.measure(pixels, mask, picture.shrink, picture.mm_per_pixel)
    predictions = {name: predict.predict(name, pixels, measurements.row) for name in store.manifest()["models"]}
    return Reading(pipeline, pixels, mask, measurements, predictions)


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
    try:
        warnings = picture.notes + screening.screen(picture.pixels)
    except RefusedImage as refusal:
        return Analysis(picture.name, "refused", str(refusal), picture.notes, picture)
    untouched = read(picture, Pipeline())
    warnings += (INCOMPLETE,) if untouched.measurements.abcd.incomplete else ()
    verdict = predict.verdict(untouched.predictions)
    return Analysis(picture.name, "ok", None, warnings, picture, verdict, untouched).under(pipeline)


def check_weights() -> None:
    """Check every weights file against its hash, so that a damaged one is named at the start."""
    for name in store.manifest()["files"]:
        store.read(name)
