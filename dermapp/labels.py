"""A user's table of diagnoses, matched to their images."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath

import pandas as pd

from dermapp import sheets
from dermapp.classes import CLASSES, NAMES
from dermapp.errors import DermappError

#: Not melanoma, and not said to be any one of the other classes.
OTHER = "OTHER"
ID_COLUMNS = ("image", "image_id", "image_name", "isic_id", "file", "filename", "file_name", "path", "name", "id")
LABEL_COLUMNS = ("label", "dx", "diagnosis", "class", "melanoma")
_WORDS = {
    "NV": ("nevus", "naevus", "nevi", "mole", "melanocytic nevus"),
    "AKIEC": ("ak", "scc", "actinic keratosis", "squamous cell carcinoma"),
    "BKL": ("seborrheic keratosis", "seborrhoeic keratosis", "benign keratosis", "solar lentigo"),
    OTHER: ("benign", "other"),
}
_LABELS = {word: label for label, words in _WORDS.items() for word in words}
_LABELS |= {word.lower(): label for label in CLASSES for word in (label, NAMES[label])}
_IS_MELANOMA = dict.fromkeys(("1", "1.0", "1,0", "yes", "true"), "MEL")
_IS_MELANOMA |= dict.fromkeys(("0", "0.0", "0,0", "no", "false"), OTHER)


@dataclass(frozen=True)
class Labels:
    known: dict[str, tuple[str, str]]  # by file: its label and its lesion
    unmatched: tuple[str, ...]  # every row without an image, and every image without a label


def _cells(table: pd.DataFrame, name: str) -> tuple[pd.Series, dict[str, str]]:
    """The column of diagnoses, and what its words mean."""
    if columns := [column for column in LABEL_COLUMNS if column in table]:
        return table[columns[0]], _IS_MELANOMA if columns[0] == "melanoma" else _LABELS
    if len(columns := [column for column in table.columns if column in _LABELS]) > 1:
        return sheets.marked_column(table[columns]), _LABELS
    raise DermappError(f"{name} needs a column named {' or '.join(LABEL_COLUMNS)}, or one for each class.")


def _narrowed(files: list[str], cell: str) -> list[str]:
    """Among files with one id, those whose path ends as the cell does."""
    parts = PureWindowsPath(cell.casefold()).parts
    return [file for file in files if PureWindowsPath(file.casefold()).parts[-len(parts) :] == parts] or files


def match(data: bytes, name: str, files: Sequence[str]) -> Labels:
    """Raises `DermappError` with every row that is ambiguous, so that one edit can mend them all."""
    table = sheets.read(data, name, ID_COLUMNS)
    ids = table[next(column for column in ID_COLUMNS if column in table)]
    cells, meaning = _cells(table, name)
    lesions = table.get("lesion_id", table.get("lesion", pd.Series("", table.index)))
    by_id = defaultdict(list)
    for file in files:
        by_id[sheets.image_id(file)].append(file)
    known: dict[str, tuple[str, str]] = {}
    faults, unmatched = [], []
    for line, image, cell, lesion in zip(table.index, ids, cells, lesions, strict=True):
        found, label = _narrowed(by_id[sheets.image_id(image)], image), meaning.get(" ".join(cell.lower().split()))
        if not found:
            unmatched.append(f"line {line}: no image is named “{image}”")
        elif len(found) > 1:
            faults.append(f"line {line}: “{image}” could be {' or '.join(found)}")
        elif cell and label is None:
            faults.append(f"line {line}: “{cell}” is not one of {', '.join(CLASSES)} or benign")
        elif label and known.setdefault(found[0], (label, lesion.casefold() or found[0]))[0] != label:
            faults.append(f"line {line}: “{image}” has another label on an earlier line")
    if faults or not known:
        raise DermappError(f"{name} does not fit the images: {'; '.join(faults + unmatched) or 'it has no label'}.")
    return Labels(known, (*unmatched, *(f"no label for “{file}”" for file in files if file not in known)))
