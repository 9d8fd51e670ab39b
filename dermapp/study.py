"""Several preprocessing pipelines over many images, each compared with the untouched image."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from dermapp import analysis, images, metrics, pipelines
from dermapp.benchmarks import Figure, Row, Table, model_columns
from dermapp.classes import CLASSES

#: With fewer melanomas or other lesions than this, an interval would be no guide.
FEWEST = 5


def score(job: tuple[str, images.Source], names: Iterable[str]) -> list[dict[str, Any]]:
    """A row for each pipeline, from a file's name and its source."""
    plain, rows = analysis.analyze(job[1]), []
    for name, pipeline in pipelines.named(names).items():
        row: dict[str, Any] = {"file": job[0], "pipeline": name, "status": plain.status, "reason": plain.reason}
        result = plain.under(pipeline)
        for model, prediction in result.predictions.items():
            row[f"{model}_label"] = prediction.label
            row |= {f"{model}_{label}": share for label, share in prediction.probabilities.items()}
        if result.reading:
            abcd = result.reading.measurements.abcd
            row |= {"asymmetry": abcd.asymmetry, "border": abcd.border, "colors": abcd.colors}
        rows.append(row)
    return rows


def table(rows: Iterable[dict[str, Any]], labels: Mapping[str, tuple[str, str]]) -> pd.DataFrame:
    """The rows of `score`, with each file's label and lesion where they are known."""
    scores = pd.DataFrame(list(rows))
    facts = [labels.get(file, (None, file)) for file in scores["file"]]
    return scores.assign(label=[label for label, _ in facts], lesion=[lesion for _, lesion in facts])


def _paired(
    name: str, measure: Callable[..., float], truth: pd.Series, after: pd.Series, before: pd.Series, lesions: pd.Series
) -> dict[str, Figure]:
    def gain(truth: Any, after: Any, before: Any) -> float:
        return measure(truth, after) - measure(truth, before)

    return {
        name: metrics.bootstrap(measure, truth, after, lesions=lesions, strata=truth),
        f"Change in {name}": metrics.bootstrap(gain, truth, after, before, lesions=lesions, strata=truth),
    }


def _cells(both: pd.DataFrame, model: str) -> dict[str, Figure]:
    share, label = f"{model}_MEL", f"{model}_label"
    cells = {"Label changed": metrics.share(both[label] != both[f"{label}_before"], both["lesion"])}
    moved = (both[share] - both[f"{share}_before"]).abs()
    cells["Mean shift of melanoma probability"] = metrics.bootstrap(np.mean, moved, lesions=both["lesion"])
    known = both.dropna(subset="label")
    melanoma, lesions = known["label"] == "MEL", known["lesion"]
    if min(lesions[melanoma].nunique(), lesions[~melanoma].nunique()) >= FEWEST:
        cells |= _paired("AUC", metrics.auc, melanoma, known[share], known[f"{share}_before"], lesions)
        if known["label"].isin(CLASSES).all():
            columns = (known[name].map(CLASSES.index) for name in ("label", label, f"{label}_before"))
            truth, after, before = columns
            cells |= _paired("balanced accuracy", metrics.balanced_accuracy, truth, after, before, lesions)
    return {name[0].upper() + name[1:]: figure for name, figure in cells.items()}


def summarise(scores: pd.DataFrame) -> Table:
    """From `table`. Images that were refused or unreadable are left out."""
    judged, rows = scores[scores["status"] == "ok"], []
    before = judged[judged["pipeline"] == "none"]
    for name, group in judged.groupby("pipeline", sort=False):
        both = group.merge(before, on="file", suffixes=("", "_before"))
        rows += [Row(f"{name}, {title}", "", _cells(both, model)) for model, title in model_columns().items()]
    method = (
        f"{len(before):,} of {scores['file'].nunique():,} images were judged. Changes are paired with the untouched "
        "image, and 95% intervals are by lesion. AUC is melanoma against everything else, and needs labels for at "
        f"least {FEWEST} of each."
    )
    return Table("Pipelines compared", method, rows)


def dataset(name: str, most: int | None = None) -> tuple[list[tuple[str, str]], dict[str, tuple[str, str]]]:
    """A public dataset's jobs and labels, or those of a seeded sample of `most` images."""
    from dermapp import datasets, labels

    chosen = datasets.DATASETS[name]().sample(frac=1, random_state=0).iloc[:most]
    known = chosen["label"].replace({"NV": labels.OTHER} if name == "isic2016_test" else {})
    facts = zip(known, chosen["lesion"], strict=True)
    return list(zip(chosen["image"], chosen["path"], strict=True)), dict(zip(chosen["image"], facts, strict=True))
