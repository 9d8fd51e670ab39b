"""How often the models are right, on each dataset and in each group of patients."""

from functools import partial

import pandas as pd

from dermapp import metrics, scores
from dermapp.benchmarks import Figure, Row, Table, model_columns
from dermapp.classes import CANCERS, CLASSES, CONCERNS, NAMES
from dermapp.figures.cells import TEST, aucs, each_model, flag_column, melanoma_figure, share_of
from dermapp.scores import judged

_FEWEST_MELANOMAS = 10


def _balanced_accuracy(table: pd.DataFrame, model: str) -> Figure:
    truth, label = (pd.Index(CLASSES).get_indexer(table[column]) for column in ("label", f"{model}_label"))
    return metrics.bootstrap(metrics.balanced_accuracy, truth, label, lesions=table["lesion"], strata=truth)


def headline() -> Table:
    everything = scores.read(TEST)
    table = judged(everything)
    pair = table[table["label"].isin(["MEL", "NV"])]
    at_sensitivity = partial(metrics.specificity_at, sensitivity=0.766)
    rows = {
        "Balanced accuracy, 7 classes": each_model(partial(_balanced_accuracy, everything)),
        "Melanoma against nevus: AUC": aucs(pair),
        "Melanoma against nevus: specificity at sensitivity 0.766": each_model(
            lambda model: melanoma_figure(pair, f"{model}_MEL", at_sensitivity)
        ),
        "Expected calibration error": each_model(
            lambda model: metrics.bootstrap(
                metrics.calibration_error, *scores.confidence(table, model), lesions=table["lesion"]
            )
        ),
    }
    method = (
        "A refused image counts as wrong in balanced accuracy and is left out of the other rows. "
        "Calibration is of the most probable class, in 15 bins."
    )
    return Table("ISIC 2018 test set", method, [Row(name, TEST, cells) for name, cells in rows.items()])


def recall() -> Table:
    groups = scores.read(TEST).groupby("label")
    rows = [
        Row(
            NAMES[label],
            TEST,
            {
                title: share_of(groups.get_group(label), f"{model}_label", label)
                for model, title in model_columns().items()
            },
        )
        for label in CLASSES
    ]
    return Table("Recall by class", "The share of each class that got its own label, on the ISIC 2018 test set.", rows)


def clinics() -> Table:
    rows = []
    for name, title in scores.sets().items():
        table = judged(scores.read(name))
        rows.append(Row(title, name, aucs(table) | {"Lesion area alone": melanoma_figure(table, "area")}))
    method = (
        "Melanoma against everything else. Area is the outline's share of the frame: a shortcut that a model "
        "should beat. "
        "The held-out source and validation images trained nothing, but set the calibration and thresholds."
    )
    return Table("Melanoma AUC by dataset", method, rows)


def verdict() -> Table:
    rows = []
    for name, title in scores.sets().items():
        table = scores.read(name)
        groups = {
            f"{concern.capitalize()}s flagged": (table["label"].isin(labels), 1) for concern, labels in CONCERNS.items()
        }
        groups["Benign cleared"] = ~table["label"].isin(CANCERS), 0
        rows.append(
            Row(
                title,
                name,
                {
                    column: share_of(table[chosen], flag_column(), flag)
                    for column, (chosen, flag) in groups.items()
                    if chosen.any()
                },
            )
        )
    method = (
        "Carcinomas are BCC and AKIEC. Cleared means not flagged. A refused image counts as neither flagged "
        "nor cleared."
    )
    return Table("The verdict", method, rows)


def subgroups() -> Table:
    table = judged(pd.concat(scores.read(name) for name in ("validation", "held_out") if name in scores.sets()))
    table["age"] = pd.cut(table["age"], [0, 45, 65, 200], right=False, labels=["under 45", "45 to 64", "65 and over"])
    rows = []
    for column in ("source", "sex", "age", "site"):
        for value, group in table.groupby(column, observed=True):
            melanomas = group[group["label"] == "MEL"]
            cells = {"Benign cleared": share_of(group[~group["label"].isin(CANCERS)], flag_column(), 0)}
            if len(melanomas) >= _FEWEST_MELANOMAS:
                by_model = {f"{title} AUC": figure for title, figure in aucs(group).items()}
                cells = by_model | {"Melanomas flagged": share_of(melanomas, flag_column(), 1)} | cells
            rows.append(Row(f"{column.capitalize()}: {value}", "validation", cells))
    method = (
        "On the validation images and the held-out source together, since the test sets have no such facts. "
        f"They set the thresholds, so the flag rates are optimistic. A group needs {_FEWEST_MELANOMAS} "
        "melanomas for an AUC."
    )
    return Table("By source, sex, age and body site", method, rows)
