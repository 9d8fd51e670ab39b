"""Computes every table about the dashboard's own models from the saved per-image scores."""

from dermapp import scores
from dermapp.benchmarks import Table
from dermapp.figures import accuracy, robustness, stages

TABLES = (
    *(accuracy.headline, accuracy.clinics, accuracy.verdict, accuracy.recall, accuracy.subgroups),
    *(robustness.toggles, robustness.stability, robustness.framing, robustness.obscured, robustness.colourless),
    *(robustness.traces, robustness.crowded, robustness.occluded, robustness.forms, robustness.artefacts),
    *(stages.deletion, stages.outline, stages.abcd, robustness.stolz, stages.screening, stages.refusals),
    *(stages.neighbours, stages.visits),
)


def compute() -> dict[str, Table]:
    scores.read.cache_clear()
    return {table.__name__: table() for table in TABLES}
