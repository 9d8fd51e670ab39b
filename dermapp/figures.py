"""Computes every table about the dashboard's own models from the saved per-image scores."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from dermapp import metrics, scores, store
from dermapp.benchmarks import Figure, Row, Table, model_columns
from dermapp.change import NOISE
from dermapp.classes import CANCERS, CLASSES, CONCERNS, NAMES
from dermapp.datasets import PH2_COLORS
from dermapp.scores import SETS, judged

TEST = "isic2018_test"
_FEWEST_MELANOMAS = 10


def _each_model(figure: Callable[[str], Figure]) -> dict[str, Figure]:
    return {title: figure(model) for model, title in model_columns().items()}


def _flag_column() -> str:
    return f"{store.manifest()['verdict_model']}_flagged"


def _melanoma(table: pd.DataFrame, column: str, measure: Callable[..., float] = metrics.auc) -> Figure:
    positive = table["label"] == "MEL"
    return metrics.bootstrap(
        measure, positive, table[column], lesions=table.get("lesion", table["image"]), strata=positive
    )


def _aucs(table: pd.DataFrame) -> dict[str, Figure]:
    return _each_model(lambda model: _melanoma(table, f"{model}_MEL"))


def _share(table: pd.DataFrame, column: str, value: object) -> Figure:
    return metrics.share(table[column] == value, table.get("lesion", table["image"]))


def _balanced_accuracy(table: pd.DataFrame, model: str) -> Figure:
    truth, label = (pd.Index(CLASSES).get_indexer(table[column]) for column in ("label", f"{model}_label"))
    return metrics.bootstrap(metrics.balanced_accuracy, truth, label, lesions=table["lesion"], strata=truth)


def headline() -> Table:
    everything = scores.read(TEST)
    table = judged(everything)
    pair = table[table["label"].isin(["MEL", "NV"])]
    at_sensitivity = partial(metrics.specificity_at, sensitivity=0.766)
    rows = {
        "Balanced accuracy, 7 classes": _each_model(partial(_balanced_accuracy, everything)),
        "Melanoma against nevus: AUC": _aucs(pair),
        "Melanoma against nevus: specificity at sensitivity 0.766": _each_model(
            lambda model: _melanoma(pair, f"{model}_MEL", at_sensitivity)
        ),
        "Expected calibration error": _each_model(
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
                title: _share(groups.get_group(label), f"{model}_label", label)
                for model, title in model_columns().items()
            },
        )
        for label in CLASSES
    ]
    return Table("Recall by class", "The share of each class that got its own label, on the ISIC 2018 test set.", rows)


def clinics() -> Table:
    rows = []
    for name, title in SETS.items():
        table = judged(scores.read(name))
        rows.append(Row(title, name, _aucs(table) | {"Lesion area alone": _melanoma(table, "area")}))
    method = (
        "Melanoma against everything else. Area is the outline's share of the frame: a shortcut that a model "
        "should beat. "
        "The held-out source and validation images trained nothing, but set the calibration and thresholds."
    )
    return Table("Melanoma AUC by dataset", method, rows)


def verdict() -> Table:
    rows = []
    for name, title in SETS.items():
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
                    column: _share(table[chosen], _flag_column(), flag)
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
    table = judged(pd.concat([scores.read("validation"), scores.read("held_out")]))
    table["age"] = pd.cut(table["age"], [0, 45, 65, 200], right=False, labels=["under 45", "45 to 64", "65 and over"])
    rows = []
    for column in ("source", "sex", "age", "site"):
        for value, group in table.groupby(column, observed=True):
            melanomas = group[group["label"] == "MEL"]
            cells = {"Benign cleared": _share(group[~group["label"].isin(CANCERS)], _flag_column(), 0)}
            if len(melanomas) >= _FEWEST_MELANOMAS:
                aucs = {f"{title} AUC": figure for title, figure in _aucs(group).items()}
                cells = aucs | {"Melanomas flagged": _share(melanomas, _flag_column(), 1)} | cells
            rows.append(Row(f"{column.capitalize()}: {value}", "validation", cells))
    method = (
        "On the validation images and the held-out source together, since the test sets have no such facts. "
        f"They set the thresholds, so the flag rates are optimistic. A group needs {_FEWEST_MELANOMAS} "
        "melanomas for an AUC."
    )
    return Table("By source, sex, age and body site", method, rows)


def toggles() -> Table:
    rows = [
        Row(str(steps), "toggles", _aucs(group)) for steps, group in scores.read("toggles").groupby("steps", sort=False)
    ]
    method = (
        "Melanoma against everything else, at default settings, on all the ISIC 2018 test melanomas and a "
        "seeded sample of the rest."
    )
    return Table("Melanoma AUC after preprocessing", method, rows)


def _changed(changes: list[str]) -> list[tuple[str, pd.DataFrame]]:
    before = judged(pd.concat([scores.read(TEST), scores.read("ph2")]))
    table = scores.read("stability").merge(before, on="image", suffixes=("", "_before"))
    return [
        (f"{str(change)[0].upper()}{str(change)[1:]}, {SETS[str(source)]}", group)
        for (change, source), group in table[table["change"].isin(changes)].groupby(["change", "source"], sort=False)
    ]


def stability() -> Table:
    rows = []
    for name, group in _changed(["quarter turn", "mirror", "JPEG re-save", "224-pixel copy"]):
        flips = {
            title: group[f"{model}_flagged"] != group[f"{model}_flagged_before"]
            for model, title in model_columns().items()
        }
        rows.append(
            Row(name, "stability", {title: metrics.share(flip, group["lesion"]) for title, flip in flips.items()})
        )
    method = (
        "The share of images whose flag flips or that are now refused. Each model flags at its own thresholds for the "
        "same sensitivity, and only the combined flag is the verdict. The re-save is at JPEG quality 85."
    )
    return Table("Stability", method, rows)


def framing() -> Table:
    flag, rows = _flag_column(), []
    for name, group in _changed(["white margin", "oval on white", "small field on black", "underexposed"]):
        cells = {
            "Flag flips": metrics.share(group[flag] != group[f"{flag}_before"], group["lesion"]),
            "Cancers flagged": _share(group[group["label"].isin(CANCERS)], flag, 1),
            "Benign cleared": _share(group[~group["label"].isin(CANCERS)], flag, 0),
            "Refused": _share(group, "status", "refused"),
        }
        rows.append(Row(name, "stability", cells))
    method = (
        "The verdict on a seeded sample, changed by drawing and saved at JPEG quality 95. An oval hides the picture's "
        "corners, the small field fills a third of the frame, and underexposure is to 45%. A refusal counts as a flip."
    )
    return Table("Margins, small fields and dim light", method, rows)


def forms() -> Table:
    model, rows = store.manifest()["verdict_model"], []
    table = scores.read("forms").merge(scores.read("ph2"), on="image", suffixes=("", "_before"))
    table = table.assign(moved=(table["melanoma"] - table[f"{model}_MEL"]).abs())
    for name, group in table.groupby("form", sort=False):
        cells = {
            "Flag flips": metrics.share(group["flagged"] != group[_flag_column()], group["lesion"]),
            "Moves by over 0.03": metrics.share(~(group["moved"] <= 0.03), group["lesion"]),
            "Mean move": metrics.bootstrap(np.mean, judged(group)["moved"], lesions=judged(group)["lesion"]),
        }
        rows.append(Row(str(name), "forms", cells))
    method = (
        "The verdict's flag and melanoma probability on PH2, saved again at quality 90 to 95. The large files are "
        "enlargements. A refusal counts as a flip and a move. Lossless files give the same pixels."
    )
    return Table("The same picture in other files", method, rows)


def artefacts() -> Table:
    rows = []
    for name, group in _changed(["dark ring", "tight ring", "ruler", "ink"]):
        cells = {}
        for model, title in model_columns().items():
            for what, column, value in (
                ("labels melanoma", f"{model}_label", "MEL"),
                ("flags melanoma", f"{model}_melanoma_flag", 1),
            ):
                newly = (group[column] == value) & (group[f"{column}_before"] != value)
                cells[f"{title} newly {what}"] = metrics.share(newly, group["lesion"])
        rows.append(Row(name, "stability", cells))
    method = (
        "The share of nevi that a drawn mark turns. The tight ring is black, sharp and touches all four sides. "
        "Training drew the other marks with the same code, so real ones may do more."
    )
    return Table("Marks added to nevi", method, rows)


def deletion() -> Table:
    rows = []
    for network, group in scores.read("deletion").groupby("network", sort=False):
        drops = {"Grad-CAM": group["whole"] - group["gradcam"], "Random map": group["whole"] - group["random"]}
        drops["Difference"] = group["random"] - group["gradcam"]
        rows.append(
            Row(
                str(network),
                "deletion",
                {name: metrics.bootstrap(np.mean, drop, lesions=group["image"]) for name, drop in drops.items()},
            )
        )
    method = (
        "The mean fall in a network's probability for its top class when the fifth of the image that a map "
        "ranks highest "
        "is painted over, on a seeded sample of the ISIC 2018 test set."
    )
    return Table("Grad-CAM deletion test", method, rows)


def outline() -> Table:
    rows = []
    for name in ("ph2", "isic2016_test", "held_out", "validation"):
        table = scores.read(name).dropna(subset="dice")
        cells = {"Mean Dice": metrics.bootstrap(np.mean, table["dice"], lesions=table["lesion"])}
        rows.append(Row(SETS[name], name, cells | {"No outline, or none of the lesion": _share(table, "dice", 0)}))
    return Table("Outline", "Against each dataset's own masks. A refused image scores 0.", rows)


def abcd() -> Table:
    table, rows = scores.read("abcd_ph2"), []
    for name, column, weights in [
        ("Asymmetry, quadratic weights", "asymmetry", "quadratic"),
        ("Asymmetry, linear weights", "asymmetry", "linear"),
        *((f"Colour: {color.replace('_', ' ')}", color, None) for color in PH2_COLORS),
    ]:
        truth, rated = table[f"{column}_true"].astype(int), table[column].astype(int)
        kappa = metrics.bootstrap(
            partial(metrics.kappa, weights=weights), truth, rated, lesions=table["image"], strata=truth
        )
        rows.append(Row(name, "abcd_ph2", {"κ": kappa, "Agreement": metrics.share(truth == rated, table["image"])}))
    return Table(
        "ABCD against PH2's dermatologists", "Cross-validated: each image is rated by settings fitted without it.", rows
    )


def screening() -> Table:
    rows = []
    for kind, group in scores.read("screening").groupby("kind", sort=False):
        outcomes = {"Refused": group["outcome"] == "refused", "Refused or warned": group["outcome"] != "ok"}
        cells = {column: metrics.share(hits, group["group"]) for column, hits in outcomes.items()}
        rows.append(Row(str(kind).replace("_", " ").capitalize(), "screening", cells))
    method = (
        "Pictures that played no part in fitting; clinical photos are cross-validated by patient. They were scored "
        "more than once while the screen was developed, so these rates may be optimistic."
    )
    return Table("Pictures that are not dermoscopy of a lesion", method, rows)


def refusals() -> Table:
    rows = []
    for name, title in SETS.items():
        table = scores.read(name)
        cells = {"Refused": _share(table, "status", "refused"), "Warned": _share(table, "warned", 1)}
        rows.append(
            Row(title, name, cells | {"Melanomas refused": _share(table[table["label"] == "MEL"], "status", "refused")})
        )
    return Table(
        "Real dermoscopy wrongly refused", "Refusing a melanoma is the worst outcome, so it is counted apart.", rows
    )


def neighbours() -> Table:
    table = judged(scores.read(TEST))
    found = table["neighbours"].str.split()
    right = pd.DataFrame({"Nearest": found.str[0], "Commonest of five": found.map(lambda all: max(all, key=all.count))})
    table = table.join(right.eq(table["label"], axis=0))
    groups = {"All images": table} | {NAMES[label]: table[table["label"] == label] for label in CLASSES}
    rows = [
        Row(name, TEST, {column: _share(group, column, True) for column in right}) for name, group in groups.items()
    ]
    method = "How often the similar training cases have the image's own diagnosis, on the ISIC 2018 test set."
    return Table("Similar cases", method, rows)


def visits() -> Table:
    rows = []
    for kind, group in scores.read("visits").groupby("kind", sort=False):
        group = group.assign(measured=group["growth"].notna())
        cells = {"Aligned": _share(group, "aligned", 1), "Area measured": _share(group, "measured", True)}
        if len(measured := group[group["measured"]]):
            cells["Growth reported, of those"] = _share(measured, "grew", 1)
            cells["Mean change"] = metrics.bootstrap(np.mean, measured["growth"], lesions=measured["image"])
        rows.append(Row(str(kind), "visits", cells))
    method = (
        "A seeded sample of PH2. The second visit is the same photo with synthetic growth in area, turned, zoomed, "
        "relit and re-saved, and its scale is off by 2% (SD). Real visits differ more. For a lesion that runs off "
        f"the frame, area is measured only if it was whole before and its visible part has grown by {NOISE:.0%}."
    )
    return Table("Two visits", method, rows)


TABLES = (
    headline,
    clinics,
    verdict,
    recall,
    subgroups,
    toggles,
    stability,
    framing,
    forms,
    artefacts,
    deletion,
    outline,
    abcd,
    screening,
    refusals,
    neighbours,
    visits,
)


def compute() -> dict[str, Table]:
    scores.read.cache_clear()
    return {table.__name__: table() for table in TABLES}
