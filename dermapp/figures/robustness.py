"""How the answers move when an image is changed."""

import numpy as np
import pandas as pd

from dermapp import metrics, scores, store
from dermapp.benchmarks import Row, Table, model_columns
from dermapp.classes import CANCERS
from dermapp.figures.cells import TEST, aucs, flag_column, share_of
from dermapp.scores import SETS, judged


def toggles() -> Table:
    table = judged(scores.read(TEST))[["image", "lesion"]].merge(scores.read("toggles"), on="image")
    rows = [Row(str(steps), "toggles", aucs(group)) for steps, group in table.groupby("steps", sort=False)]
    method = "Melanoma against everything else, at default settings, on the ISIC 2018 test images that are not refused."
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
        "same sensitivity, and only the combined flag is the verdict. The re-save is at JPEG quality 85, of every "
        "image. The turn and the mirror are of a seeded sample."
    )
    return Table("Stability", method, rows)


def framing() -> Table:
    flag, rows = flag_column(), []
    changes = ["white margin", "oval on white", "small field on black", "wide angle", "close-up", "underexposed"]
    for name, group in _changed(changes):
        cells = {
            "Flag flips": metrics.share(group[flag] != group[f"{flag}_before"], group["lesion"]),
            "Cancers flagged": share_of(group[group["label"].isin(CANCERS)], flag, 1),
            "Benign cleared": share_of(group[~group["label"].isin(CANCERS)], flag, 0),
            "Refused": share_of(group, "status", "refused"),
        }
        rows.append(Row(name, "stability", cells))
    method = (
        "The verdict on a seeded sample, changed by drawing and saved at JPEG quality 95. An oval hides the picture's "
        "corners, the small field fills a third of the frame, a wide angle adds skin until the frame is twice as "
        "wide, a close-up keeps the middle half of each side, and underexposure is to 45%. A refusal counts as a flip."
    )
    return Table("Framing and dim light", method, rows)


def _clearing(changes: list[str]) -> list[Row]:
    flag, rows, groups = flag_column(), [], _changed(changes)
    groups[:0] = [("As it is", group.assign(status="ok", **{flag: group[f"{flag}_before"]})) for _, group in groups[:1]]
    for name, group in groups:
        cancer = group["label"].isin(CANCERS)
        cells = {
            "Cancers cleared": share_of(group[cancer], flag, 0),
            "Benign cleared": share_of(group[~cancer], flag, 0),
            "Refused": share_of(group, "status", "refused"),
        }
        rows.append(Row(name, "stability", cells))
    return rows


def obscured() -> Table:
    trained = ["thick hair", "bubbles", "glints", "stickers", "haze", "faded colours", "overexposed"]
    method = (
        "The verdict on a seeded sample. The hair is real, from the set's hairiest images, and the rest is drawn: haze "
        "leaves 55% of the contrast, fading half of the colour, and overexposure is to 135%. Cleared means judged and "
        "not flagged. Training made all but the last two with the same code, so real ones may do more."
    )
    return Table("Hair, haze and glare", method, _clearing([*trained, "glare", "red and blue swapped"]))


def colourless() -> Table:
    method = (
        "The verdict on a seeded sample. The 256 colours are chosen by median cut, without dithering. A 12-bit "
        "picture in a 16-bit file is read at a sixteenth of its brightness."
    )
    return Table("Lost colours", method, _clearing(["256 colours", "sepia", "negative", "12 bits in 16"]))


def traces() -> Table:
    changes = ["grain", "moiré", "grid", "drawn outline", "automatic contrast", "palette"]
    method = (
        "The verdict on a seeded sample, changed by drawing and saved at JPEG quality 95, which hides that the palette "
        "had 256 colours. Training made these with the same code, so real ones may do more."
    )
    return Table("Grain, overlays and edits", method, _clearing(changes))


def crowded() -> Table:
    changes = ["beside a nevus", "beside a nevus, both in rings", "between gutters, with three nevi"]
    method = "The verdict on a seeded sample, each joined with nevi of the same set and saved at JPEG quality 95."
    return Table("Several pictures in one", method, _clearing(changes))


def occluded() -> Table:
    method = (
        "The verdict on a seeded sample, changed by drawing and saved at JPEG quality 95. The box is 14% to 36% of the "
        "frame each way. The cut leaves the lesion's centre a tenth of the picture's width from one side."
    )
    return Table("Part of the lesion out of sight", method, _clearing(["under a box", "cut off at one side"]))


def stolz() -> Table:
    changes = ["JPEG re-save", "224-pixel copy", "wide angle", "thick hair", "bubbles", "glints", "ink", "haze"]
    rows = []
    for name, group in _changed(changes):
        both, cells = judged(group), {}
        for title, column in (("A, of 2", "asymmetry"), ("B, of 8", "border"), ("C, of 6", "colors")):
            moves = (both[column] - both[f"{column}_before"]).abs()
            cells[title] = metrics.bootstrap(np.mean, moves, lesions=both["lesion"])
        rows.append(Row(name, "stability", cells))
    method = (
        "The mean change in points, either way, on images that are judged both times. The outline is found afresh. "
        "The hair is real, from other images, and the other clutter is drawn. Only nevi get ink."
    )
    return Table("How far Stolz's A, B and C move", method, rows)


def forms() -> Table:
    model, rows = store.manifest()["verdict_model"], []
    table = scores.read("forms").merge(scores.read("ph2"), on="image", suffixes=("", "_before"))
    table = table.assign(moved=(table["melanoma"] - table[f"{model}_MEL"]).abs())
    for name, group in table.groupby("form", sort=False):
        cells = {
            "Flag flips": metrics.share(group["flagged"] != group[flag_column()], group["lesion"]),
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
