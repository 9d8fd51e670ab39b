"""A judged image, as the parts of a page read it."""

from dataclasses import dataclass

from dermapp import predict
from dermapp.analysis import Analysis, Reading
from dermapp.ui.state import Opened


@dataclass(frozen=True, eq=False)
class Shown:
    opened: Opened
    verdict: predict.Verdict
    untouched: Reading
    reading: Reading

    @classmethod
    def of(cls, opened: Opened, analysis: Analysis) -> "Shown | None":
        """None for an image that was unreadable or refused."""
        if analysis.verdict and analysis.untouched and analysis.reading:
            return cls(opened, analysis.verdict, analysis.untouched, analysis.reading)
        return None

    @property
    def toggled(self) -> bool:
        return bool(self.reading.pipeline.steps)
