"""Figures that several tables share."""

from collections.abc import Callable

import pandas as pd

from dermapp import metrics, store
from dermapp.benchmarks import Figure, model_columns

TEST = "isic2018_test"


def each_model(figure: Callable[[str], Figure]) -> dict[str, Figure]:
    return {title: figure(model) for model, title in model_columns().items()}


def flag_column() -> str:
    return f"{store.manifest()['verdict_model']}_flagged"


def melanoma_figure(table: pd.DataFrame, column: str, measure: Callable[..., float] = metrics.auc) -> Figure:
    positive = table["label"] == "MEL"
    return metrics.bootstrap(
        measure, positive, table[column], lesions=table.get("lesion", table["image"]), strata=positive
    )


def aucs(table: pd.DataFrame) -> dict[str, Figure]:
    return each_model(lambda model: melanoma_figure(table, f"{model}_MEL"))


def share_of(table: pd.DataFrame, column: str, value: object) -> Figure:
    return metrics.share(table[column] == value, table.get("lesion", table["image"]))
