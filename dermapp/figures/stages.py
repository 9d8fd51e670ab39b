"""How well the stages around the classifiers do."""

from functools import partial

import numpy as np
import pandas as pd

from dermapp import metrics, scores
from dermapp.benchmarks import Row, Table
from dermapp.change import NOISE
from dermapp.classes import CLASSES, NAMES
from dermapp.datasets import PH2_COLORS
from dermapp.figures.cells import TEST, share_of
from dermapp.scores import judged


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
        "The mean fall in a network's probability for its top class when the fifth of its view that a map "
        "ranks highest is painted over, on a seeded sample of the ISIC 2018 test set."
    )
    return Table("Grad-CAM deletion test", method, rows)


def outline() -> Table:
    rows = []
    for name, title in scores.sets().items():
        if "dice" not in scores.read(name):  # the set has no masks
            continue
        table = scores.read(name).dropna(subset="dice")
        cells = {"Mean Dice": metrics.bootstrap(np.mean, table["dice"], lesions=table["lesion"])}
        rows.append(Row(title, name, cells | {"No outline, or none of the lesion": share_of(table, "dice", 0)}))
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
    for name, title in scores.sets().items():
        table = scores.read(name)
        cells = {
            "Refused": share_of(table, "status", "refused"),
            "Warned": share_of(table, "warned", 1),
            "Melanomas refused": share_of(table[table["label"] == "MEL"], "status", "refused"),
        }
        rows.append(Row(title, name, cells))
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
        Row(name, TEST, {column: share_of(group, column, True) for column in right}) for name, group in groups.items()
    ]
    method = "How often the similar training cases have the image's own diagnosis, on the ISIC 2018 test set."
    return Table("Similar cases", method, rows)


def visits() -> Table:
    rows = []
    for kind, group in scores.read("visits").groupby("kind", sort=False):
        group = group.assign(measured=group["growth"].notna())
        cells = {"Aligned": share_of(group, "aligned", 1)}
        if group["source"].eq("ph2").all():  # retakes have no scale
            cells["Area measured"] = share_of(group, "measured", True)
        if len(measured := group[group["measured"]]):
            cells["Growth reported, of those"] = share_of(measured, "grew", 1)
            cells["Mean change"] = metrics.bootstrap(np.mean, measured["growth"], lesions=measured["image"])
        rows.append(Row(str(kind), "visits", cells))
    method = (
        "A seeded sample of PH2. The second visit is the same photo with synthetic growth in area, turned, zoomed, "
        "relit and re-saved, and its scale is off by 2% (SD). Real visits differ more. For a lesion that runs off "
        f"the frame, area is measured only if it was whole before and its visible part has grown by {NOISE:.0%}. "
        "A real retake is a second photo of a validation or held-out lesion, often only a closer view. "
        "The marks are a drawn ruler and caption, the same in both pictures."
    )
    return Table("Two visits", method, rows)
