"""`dermapp evaluate screening`: the screen's answer to pictures that played no part in fitting it."""

from collections.abc import Iterator
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pandas as pd
from pydicom.pixels.utils import pixel_array
from tqdm import tqdm

from dermapp import analysis, datasets, images, scores
from dermapp.errors import DermappError
from dermapp.field import MIN_SIDE
from dermapp.images import Pixels
from dermapp.research import augment
from dermapp.research.screening import alter, drawn, outcomes
from dermapp.research.screening.examples import generator

KINDS = ("photo", "screenshot", "xray", "slide", "blank", "blurred", "bare_skin")
_PHOTOS = ("china.jpg", "flower.jpg")
#: pydicom ships no radiograph, so its CT, MR and ultrasound images stand in.
_SCANS = (
    *("693_J2KI", "CT_small", "J2K_pixelrep_mismatch", "examples_overlay"),
    *("examples_jpeg2k", "examples_palette", "examples_ybr_color"),
)
_CROPS = {"photo": 2, "slide": 8}
_SEED = 1


class Probe(NamedTuple):
    image: str
    kind: str
    origin: str
    group: str
    pixels: Pixels


def _with_crops(name: str, kind: str, origin: str, rgb: Pixels, count: int) -> Iterator[Probe]:
    yield Probe(name, kind, origin, name, rgb)
    for index in range(count):
        yield Probe(f"{name} crop {index}", kind, origin, name, alter.crop(rgb, generator(_SEED, name, index), 0.5))


def _dicom(name: str) -> Pixels:
    path = str(files("pydicom") / "data" / "test_files" / f"{name}.dcm")
    array = pixel_array(path, index=0)
    if array.ndim == 3 or array.dtype == np.uint8:
        return images.load(path).pixels
    low, high = np.percentile(array[array > array.min()], [1, 99.5])
    return np.dstack([drawn.as_pixels((array - low) * 255 / (high - low))] * 3)


def _from_packages() -> Iterator[Probe]:
    for name in _PHOTOS:
        rgb = images.load((files("sklearn") / "datasets" / "images" / name).read_bytes()).pixels
        yield from _with_crops(name, "photo", "scikit-learn", rgb, 2)
    for name in _SCANS:
        rgb = _dicom(name)
        yield Probe(name, "xray", "pydicom", name, rgb)
        for index in range(3):
            tinted = drawn.tinted(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), generator(_SEED, name, index))
            yield Probe(f"{name} tint {index}", "xray", "pydicom, tinted", name, tinted)


def _blank_frames() -> Iterator[Probe]:
    """Flat, grainy or unevenly lit: black, white, the colours of skin, and any other."""
    across = np.linspace(-1, 1, 600, dtype=np.float32)
    for index in range(36):
        rng = generator(_SEED, "blank", index)
        skin = np.array([225, 175, 155]) * rng.uniform(0.5, 1.1)
        colour = [(0, 0, 0), (255, 255, 255), skin, drawn.any_colour(rng)][index % 4]
        light = 1 - (index % 3 == 2) * rng.uniform(0.05, 0.3) * (across**2 + across[75:-75, None] ** 2)
        rgb = drawn.as_pixels(light[..., None] * np.array(colour))
        yield Probe(f"blank {index}", "blank", "drawn", f"blank {index}", alter.grainy(rgb, rng) if index % 3 else rgb)


def _from_ph2() -> Iterator[Probe]:
    """Full-size originals from a clinic that the screen has never seen: blurred, and cropped to bare skin."""
    for index, row in enumerate(datasets.ph2().itertuples()):
        rng = generator(_SEED, row.image)
        rgb = images.load(row.path, side=1024).pixels
        if index % 2 == 0:
            blurred = alter.blurred(images.fit(rgb, images.WORKING_SIDE), rng)
            yield Probe(f"{row.image} blurred", "blurred", "PH2", row.image, images.resave(blurred, 92))
        skin = augment.bare_skin(rgb, datasets.read_mask(row.mask).astype(np.uint8), rng, MIN_SIDE)
        if skin is not None:
            yield Probe(f"{row.image} skin", "bare_skin", "PH2", row.image, skin)


def _from_folder(folder: Path) -> Iterator[Probe]:
    for path in sorted(folder.glob("*/*/[!.]*")):
        kind, origin, name = path.relative_to(folder).parts
        if kind not in KINDS:
            raise DermappError(f"{folder / kind} is not a kind of picture: choose from {', '.join(KINDS)}.")
        yield from _with_crops(name, kind, origin, images.load(path).pixels, _CROPS.get(kind, 0))


def evaluate(work: Path, folder: Path | None = None) -> None:
    """Write `evaluations/screening.csv`. It takes a few minutes, so nothing is kept in `work`.

    More pictures may lie in `folder`, by default `DERMAPP_DATA/not_lesions`, as `<kind>/<origin>/<file>`.
    """
    extra = _from_folder(folder or datasets.root() / "not_lesions")
    rows = pd.DataFrame(
        probe._asdict() | outcomes.of_analysis(analysis.analyze(probe.pixels))
        for probe in tqdm(chain(_from_packages(), extra, _blank_frames(), _from_ph2()), desc="Scoring the screen")
    )
    rows = rows.sort_values("kind", key=lambda kinds: kinds.map(KINDS.index), kind="stable")
    outcomes.save("screening", pd.concat([rows, scores.read(outcomes.OUT_OF_FOLD)]))
