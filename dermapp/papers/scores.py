"""From a file of saved scores to its measures."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dermapp import metrics
from dermapp.images import Floats

_NEGATIVE = {"MEL": "NV", "MAL": "BEN"}  # a file of two classes has a column for the positive one alone


@dataclass(frozen=True, eq=False)
class Scores:
    table: pd.DataFrame
    classes: list[str]
    truth: Floats  # indices into `classes`
    probabilities: Floats

    @classmethod
    def read(cls, path: Path) -> "Scores":
        table = pd.read_csv(path)
        classes = [name for name in table.columns if name.isupper()]
        if len(classes) == 1:
            table[_NEGATIVE[classes[0]]] = 1 - table[classes[0]]
            classes.insert(0, _NEGATIVE[classes[0]])
        return cls(table, classes, pd.Index(classes).get_indexer(table["label"]), table[classes].to_numpy())

    def measure(self, rows: Any = slice(None)) -> dict[str, float]:
        """Keys are `CLASS/measure` for one class against the rest, and `all/measure`."""
        truth, probabilities, count = self.truth[rows], self.probabilities[rows], len(self.classes)
        label = probabilities.argmax(axis=1)
        by_pixel = "SKIN" in self.classes
        each = {name: metrics.rates(truth == i, label == i) for i, name in enumerate(self.classes)}
        for i, name in enumerate(self.classes):
            if name == "SKIN" or not (by_pixel or (count == 2 and name == "NV")):
                each[name]["auc"] = metrics.auc(truth == i, probabilities[:, i])
        if by_pixel:
            lesion = truth != self.classes.index("SKIN")
            extra = {"lesion_class_accuracy": float(np.mean(label[lesion] == truth[lesion]))}
            each = {"SKIN": each["SKIN"] | extra | {"recall_mel": each["MEL"]["sensitivity"]}}
        elif count > 2:
            names = ("auc", "sensitivity", "precision", "specificity")
            each = {key: {name: rates[name] for name in names} for key, rates in each.items()}
            overall = {name: float(np.mean([rates[name] for rates in each.values()])) for name in names}
            for key, rates in each.items():
                rates["accuracy"] = overall[f"recall_{key.lower()}"] = rates["sensitivity"]
            each["all"] = overall | {"accuracy": float(np.mean(label == truth))}
        else:
            each.pop("NV", None)
        return {f"{part}/{name}": value for part, rates in each.items() for name, value in rates.items()}

    def resampled(self, measure: Callable[[Any], dict[str, float]]) -> pd.DataFrame:
        """`measure` of each resample's rows. Lesions are drawn by class, alike for files of the same images."""
        lesions = self.table["lesion" if "lesion" in self.table else "image"]
        diagnosis = self.table["label"].where(self.table["label"] != "SKIN").groupby(lesions).transform("first")
        strata = pd.factorize(diagnosis, sort=True)[0]
        return pd.DataFrame(metrics.draws(measure, np.arange(len(lesions)), lesions=lesions, strata=strata))

    def spread(self) -> dict[str, float]:
        """The SD of each measure over repeated trainings that share one test set; empty for any other file."""
        folds = self.table.groupby("fold") if "fold" in self.table else None
        if folds is None or "SKIN" in self.classes or not self.table["image"].duplicated().any():
            return {}
        return pd.DataFrame([self.measure(rows) for rows in folds.indices.values()]).std().round(4).to_dict()
