"""Fetches the public ISIC sets, and lays them out as `dermapp.datasets` reads them."""

import http.client
import shutil
import urllib.error
import urllib.request
import zipfile
import zlib
from pathlib import Path, PurePosixPath

import pandas as pd
from tqdm import tqdm

from dermapp.classes import CLASSES
from dermapp.errors import DermappError
from dermapp.files import write_whole

BASE_URL = "https://isic-archive.s3.amazonaws.com/challenges/"
_HAM = "ISIC2018_Task3_Training"
FILES = {
    "ham10000": (f"2018/{_HAM}_GroundTruth.zip", f"2018/{_HAM}_LesionGroupings.csv", f"2018/{_HAM}_Input.zip"),
    "isic2018_test": ("2018/ISIC2018_Task3_Test_GroundTruth.zip", "2018/ISIC2018_Task3_Test_Input.zip"),
    "isic2016_test": ("2016/ISBI2016_ISIC_Part3_Test_GroundTruth.csv", "2016/ISBI2016_ISIC_Part3_Test_Data.zip"),
    "isic2019": tuple(f"2019/ISIC_2019_Training_{name}" for name in ("GroundTruth.csv", "Metadata.csv", "Input.zip")),
}


def _transfer(url: str, partial: Path) -> None:
    """Carry on from the bytes that `partial` holds."""
    have = partial.stat().st_size if partial.exists() else 0
    request = urllib.request.Request(url, headers={"Range": f"bytes={have}-"} if have else {})
    try:
        with urllib.request.urlopen(request, timeout=60) as reply:
            have = have if reply.status == 206 else 0
            total = None if reply.length is None else have + reply.length
            progress = tqdm(desc=partial.stem, total=total, initial=have, unit="B", unit_scale=True, disable=None)
            with partial.open("ab" if have else "wb") as file, progress:
                while chunk := reply.read(2**20):
                    progress.update(file.write(chunk))
    except urllib.error.HTTPError as error:
        if error.code == 416 and have:  # nothing was left to send
            return
        raise DermappError(f"{url} answered {error.code} {error.reason}.") from error
    except (OSError, http.client.HTTPException) as error:
        raise DermappError(f"{url} could not be fetched ({error}): run the command again to resume.") from error
    if total is not None and partial.stat().st_size != total:
        raise DermappError(f"{url} was cut short: run the command again to resume.")


def _unpack(archive: Path, folder: Path) -> None:
    """Images go to `images/` and the rest to `folder`, by their base names, so none can land outside it."""
    with zipfile.ZipFile(archive) as zipped:
        for member in zipped.infolist():
            name = PurePosixPath(member.filename.replace("\\", "/")).name
            if name.endswith((".jpg", ".csv", ".txt")) and not name.startswith("."):
                write_whole(folder / ("images" if name.endswith(".jpg") else "") / name, zipped.read(member))


def _fetch(url: str, folder: Path) -> None:
    name = url.rsplit("/", 1)[-1]
    partial, done = folder / f"{name}.part", folder / f".{name}.done"
    if done.exists():
        return
    _transfer(url, partial)
    try:
        if name.endswith(".zip"):
            _unpack(partial, folder)
        elif partial.read_bytes().startswith((b"image,", b"ISIC_")):
            shutil.copyfile(partial, folder / name)
        else:
            raise ValueError("not a table of images")
    except (zipfile.BadZipFile, zlib.error, ValueError) as error:
        partial.unlink()
        raise DermappError(f"What arrived from {url} is damaged or is another file ({error}).") from error
    done.touch()
    partial.unlink()


def _ham_tables(folder: Path) -> None:
    """ISIC's copy has no age, sex, site, clinic or list of duplicates. Tables that the user already has are kept."""
    labels = pd.read_csv(folder / f"{_HAM}_GroundTruth.csv", index_col="image")[list(CLASSES)].idxmax(axis=1)
    lesions = pd.read_csv(folder / f"{_HAM}_LesionGroupings.csv", index_col="image")["lesion_id"]
    table = pd.DataFrame({"lesion_id": lesions, "dx": labels.str.lower(), "dataset": "ham10000"})
    tables = {
        "HAM10000_metadata.csv": table.assign(age="", sex="", localization="").to_csv(index_label="image_id"),
        "duplicate_pairs.csv": "image_a,image_b\n",
    }
    for name, content in tables.items():
        if not (folder / name).exists():
            write_whole(folder / name, content)


def fetch(name: str, root: Path, base_url: str = BASE_URL) -> None:
    """Download one set into `root / name`. Files that have arrived whole are not fetched twice."""
    folder = root / name
    folder.mkdir(parents=True, exist_ok=True)
    for file in FILES[name]:
        _fetch(f"{base_url.rstrip('/')}/{file}", folder)
    if name == "ham10000":
        _ham_tables(folder)
