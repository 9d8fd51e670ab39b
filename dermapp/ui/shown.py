"""A judged image, as the parts of a page read it."""

from dataclasses import dataclass

from dermapp.analysis import Analysis, Reading
from dermapp.classes import CONCERNS
from dermapp.images import Picture
from dermapp.predict import Verdict
from dermapp.preprocess import STEPS


@dataclass(frozen=True, eq=False)
class Shown:
    picture: Picture
    verdict: Verdict
    untouched: Reading
    reading: Reading

    @classmethod
    def of(cls, analysis: Analysis) -> "Shown | None":
        """None for an image that was unreadable or refused."""
        if analysis.picture and analysis.verdict and analysis.untouched and analysis.reading:
            return cls(analysis.picture, analysis.verdict, analysis.untouched, analysis.reading)
        return None

    @property
    def toggled(self) -> bool:
        return bool(self.reading.pipeline.steps)

    @property
    def steps(self) -> str:
        """The preprocessing in words, in the order that it ran."""
        pipeline = self.reading.pipeline
        options = {"equalize": " (CLAHE)" if pipeline.clahe else "", "gaussian": f" (σ {pipeline.sigma:g})"}
        return " → ".join(STEPS[name].title + options.get(name, "") for name in pipeline.steps)

    @property
    def class_to_explain(self) -> str:
        """The most probable class behind a flag, or else the label. Toggles don't change it."""
        prediction = self.untouched.predictions[self.verdict.model]
        flagged = [label for concern in self.verdict.flagged_for for label in CONCERNS[concern]]
        return max(flagged, key=prediction.probabilities.__getitem__, default=prediction.label)
