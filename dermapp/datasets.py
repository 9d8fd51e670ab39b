"""The public datasets under `DERMAPP_DATA`, each read into one table with the same columns.

`image` id, `path`, `mask` path or None, `label`, `lesion`, `source`, `age`, `sex`, `site`, and `aspect`:
the width over the height that the camera gave, which a 224-pixel copy has lost. It is 4:3 where no table says.
"""

import os
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from dermapp import sheets
from dermapp.classes import CLASSES
from dermapp.errors import DermappError
from dermapp.images import Mask
from dermapp.inputs import is_squashed

COLUMNS = ["image", "path", "mask", "label", "lesion", "source", "age", "sex", "site", "aspect"]
PH2_COLORS = ("white", "red", "light_brown", "dark_brown", "blue_gray", "black")
_ISIC2016_TRUTH = "isic2016_test/ISBI2016_ISIC_Part3_Test_GroundTruth.csv"
#: Without its empty cells: the id, any histology, the diagnosis, asymmetry, five structures and the colours.
_PH2_ROW = re.compile(r"(IMD\d+)\|(?:[A-Z][^|]*\|)?([012])\|([012])\|((?:AT|[APT])(?:\|(?:AT|[APT])){4})\|([1-6\s]+)")
_SITES = {
    "head and neck": ("scalp", "ear", "face", "neck", "head/neck"),
    "trunk": ("back", "trunk", "chest", "abdomen", "anterior torso", "posterior torso", "lateral torso"),
    "arm": ("upper extremity",),
    "leg": ("lower extremity",),
    "hand and foot": ("hand", "foot", "acral", "palms/soles"),
    "genital and oral": ("genital", "oral/genital"),
}
_SITE = {name: site for site, names in _SITES.items() for name in names}


def root() -> Path:
    folder = os.environ.get("DERMAPP_DATA")
    if not folder:
        raise DermappError("Set DERMAPP_DATA to the folder that holds the datasets.")
    if not Path(folder).is_dir():
        raise DermappError(f"DERMAPP_DATA names {folder}, which is not a folder.")
    return Path(folder)


def read_mask(path: str) -> Mask:
    """Read as luminance, since some masks have an inverted palette."""
    with Image.open(path) as image:
        return np.asarray(image.convert("L")) > 127


def true_aspect(width: int, height: int, listed: float) -> float:
    """An original shows its own proportions, even a square one. Only a copy needs those that its table lists."""
    return listed if is_squashed((width, height)) else width / height


def with_true_aspects(table: pd.DataFrame) -> pd.DataFrame:
    """Reads each file's header, since the full ISIC 2019 mixes square and oblong cameras and does not say which."""

    def aspect(path: str, listed: float) -> float:
        try:
            with Image.open(path) as image:
                return true_aspect(*image.size, listed)
        except OSError as error:
            raise DermappError(f"{path} could not be read as an image.") from error

    return table.assign(aspect=list(map(aspect, table["path"], table["aspect"])))


def _table(path: Path, key: str, *needs: str, columns: tuple[str, ...] = ()) -> pd.DataFrame:
    """With its column `key`, which names the image, as `image`."""
    if not path.is_file():
        raise DermappError(f"The dataset table {path} is missing.")
    table = sheets.read(path.read_bytes(), str(path), (key,), columns)
    if missing := [name for name in needs if name not in table]:
        raise DermappError(f"{path} has no column {', '.join(missing)}.")
    return table.assign(image=table.pop(key).map(sheets.image_id))


def _by_image(path: Path, *needs: str) -> pd.DataFrame:
    table = _table(path, "image", *needs).drop_duplicates().set_index("image")
    if len(twice := table.index[table.index.duplicated()].unique()):
        raise DermappError(f"{path} has differing rows for {', '.join(map(repr, twice.str.upper()))}.")
    return table


def _aspects(path: Path, images: pd.Series) -> pd.Series:
    sizes = _by_image(path, "width", "height")[["width", "height"]].reindex(images)
    sizes = sizes.apply(sheets.whole_numbers).astype(float)
    if len(unknown := sizes.index[~((sizes >= 1) & (sizes % 1 == 0)).all(axis=1)]):
        raise DermappError(f"{path} has no width and height in pixels for {', '.join(unknown).upper()}.")
    return (sizes["width"] / sizes["height"]).set_axis(images.index)


def _files(folder: Path, suffix: str = "") -> dict[str, str]:
    """Image files by id, at any depth."""
    names = ((parent, name) for parent, _, files in os.walk(folder) for name in files)
    pattern = re.compile(rf"((?:ISIC_|IMD)\d+(?:_downsampled)?){suffix}\.(?:jpe?g|png|bmp)", re.IGNORECASE)
    found = ((pattern.fullmatch(name), os.path.join(parent, name)) for parent, name in names)
    return {sheets.image_id(match[1]): path for match, path in found if match}


def _finish(
    table: pd.DataFrame, folder: Path, mask_suffix: str = "_segmentation", partial: bool = False
) -> pd.DataFrame:
    if table.empty:
        raise DermappError(f"The table in {folder} lists no images.")
    table = table.drop_duplicates()
    faults = {
        "have an unknown label": table.loc[~table["label"].isin(CLASSES), "image"],
        "are listed twice": table.loc[table["image"].duplicated(), "image"],
    }
    table["path"] = table["image"].map(_files(folder))
    if not partial or table["path"].isna().all():
        faults["have no image file"] = table.loc[table["path"].isna(), "image"]
    if listed := [f"{len(ids)} rows {fault}: {', '.join(ids).upper()}" for fault, ids in faults.items() if len(ids)]:
        raise DermappError(f"In {folder}, {'; '.join(listed)}.")
    masks = _files(folder, mask_suffix)
    table["mask"] = pd.Series([masks.get(image) for image in table["image"]], table.index, dtype=object)
    table = table.dropna(subset="path").reindex(columns=[*COLUMNS, *table.columns.difference(COLUMNS)])
    table["image"] = table["image"].str.upper().str.replace("_DOWNSAMPLED", "_downsampled")
    lesion, site, sex = (table[name].astype(object).fillna("").astype(str) for name in ("lesion", "site", "sex"))
    table["lesion"] = lesion.str.upper().where(lesion != "", table["image"])
    table["aspect"] = table["aspect"].fillna(4 / 3)
    table["age"] = sheets.numbers(table["age"])
    site, sex = (words.str.normalize("NFKC").str.lower().str.rstrip(".") for words in (site, sex))
    table["site"] = site.map(_SITE)
    table["sex"] = sex.where(sex.isin(["male", "female"]))
    return table.sort_values("image", ignore_index=True)


def _one_hot(path: Path) -> pd.DataFrame:
    table = _table(path, "image", *map(str.lower, CLASSES))
    return pd.DataFrame(
        {"image": table["image"], "label": sheets.marked_column(table.drop(columns="image")).str.upper()}
    )


def ham10000() -> pd.DataFrame:
    """Duplicate photos that carry different lesion ids are merged into one lesion."""
    folder = root() / "ham10000"
    names = {"lesion_id": "lesion", "dataset": "source", "localization": "site"}
    table = _table(folder / "HAM10000_metadata.csv", "image_id", "dx", *names).rename(columns=names)
    table = table.assign(label=table.pop("dx").str.upper(), source=table["source"].str.lower())
    table["lesion"] = table["lesion"].str.upper()
    pairs = _table(folder / "duplicate_pairs.csv", "image_a", "image_b")
    for pair in zip(pairs["image"], pairs["image_b"].map(sheets.image_id), strict=True):
        lesions = table.loc[table["image"].isin(pair), "lesion"]
        table.loc[table["lesion"].isin(lesions), "lesion"] = lesions.min()
    return _finish(table, folder)


def _isic2016_truth() -> pd.DataFrame:
    return _table(root() / _ISIC2016_TRUTH, "image", columns=("image", "melanoma"))


def isic2019() -> pd.DataFrame:
    """The full `isic2019/` where it exists, or else `isic2019_subset/`; without HAM10000's or ISIC 2016's test images.

    Squamous cell carcinoma joins AKIEC, the nearest of the seven classes.
    """
    folder = root() / ("isic2019" if (root() / "isic2019").is_dir() else "isic2019_subset")
    truth = _by_image(folder / "ISIC_2019_Training_GroundTruth.csv")
    names = {"age_approx": "age", "anatom_site_general": "site", "lesion_id": "lesion"}
    table = _table(folder / "ISIC_2019_Training_Metadata.csv", "image", *names).rename(columns=names)
    labels = sheets.marked_column(truth).str.upper().replace({"AK": "AKIEC", "SCC": "AKIEC"})
    table = table.assign(label=table["image"].map(labels), source="isic2019")
    in_ham = table["lesion"].str.upper().str.startswith("HAM_")
    in_test = table["image"].str.removesuffix("_downsampled").isin(_isic2016_truth()["image"])
    table = table[~in_ham & ~in_test]
    if (sizes := folder / "original_sizes.csv").exists():
        table = table.assign(aspect=_aspects(sizes, table["image"]))
    return _finish(table, folder)


def isic2018_test() -> pd.DataFrame:
    folder = root() / "isic2018_test"
    return _finish(_one_hot(folder / "ISIC2018_Task3_Test_GroundTruth.csv").assign(source="isic2018_test"), folder)


def isic2016_test() -> pd.DataFrame:
    """The images that are present. The set says only melanoma or benign; benign is labelled NV."""
    truth = _isic2016_truth()
    table = truth.assign(label=sheets.numbers(truth.pop("melanoma")).map({1: "MEL", 0: "NV"}), source="isic2016_test")
    return _finish(table, root() / "isic2016_test", partial=True)


def ph2() -> pd.DataFrame:
    """Adds the dermatologists' `diagnosis` (0 common, 1 atypical, 2 melanoma), `asymmetry`, structures, colours."""
    path = root() / "ph2" / "PH2_dataset.txt"
    if not path.is_file():
        raise DermappError(f"The dataset table {path} is missing.")
    rows, damaged = [], []
    for number, line in enumerate(sheets.decode(path.read_bytes(), str(path)).splitlines(), 1):
        if cells := _PH2_ROW.fullmatch("|".join(re.split(r"[\s|]*\|[\s|]*", line.upper())).strip("|")):
            image, diagnosis, asymmetry, structures, colors = cells.groups()
            rows.append(
                {"image": sheets.image_id(image), "label": "MEL" if diagnosis == "2" else "NV", "source": "ph2"}
                | {"diagnosis": int(diagnosis), "asymmetry": int(asymmetry)}
                | dict(zip(("network", "dots", "streaks", "regression", "veil"), structures.split("|"), strict=True))
                | {color: str(code) in colors for code, color in enumerate(PH2_COLORS, 1)}
            )
        elif "IMD" in line.upper():
            damaged.append(str(number))
    if damaged:
        raise DermappError(f"{path} has a missing or unknown value on line {', '.join(damaged)}.")
    return _finish(pd.DataFrame(rows), path.parent, "_lesion")


DATASETS: dict[str, Callable[[], pd.DataFrame]] = {
    "isic2018_test": isic2018_test,
    "ph2": ph2,
    "isic2016_test": isic2016_test,
    "ham10000": ham10000,
    "isic2019": isic2019,
}
TITLES = {
    "isic2018_test": "ISIC 2018 test",
    "ph2": "PH2",
    "isic2016_test": "ISIC 2016 test",
    "ham10000": "HAM10000",
    "isic2019": "ISIC 2019",
}
TEST_SETS = ("isic2018_test", "ph2", "isic2016_test")
