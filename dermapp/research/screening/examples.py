"""The labelled pictures that the screen is fitted on, and that its thresholds are set on."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pandas as pd
from numpy.random import Generator

from dermapp import artefacts, datasets, images
from dermapp.errors import DermappError
from dermapp.images import Pixels
from dermapp.inputs import SIDE, square
from dermapp.research import augment, splits
from dermapp.research.screening import alter, drawn

#: scikit-image's sample pictures that are fitted on. Scoring uses others.
_COLOUR_SAMPLES = (
    *("astronaut.png", "chelsea.png", "coffee.png", "motorcycle_left.png", "rocket.jpg"),
    *("hubble_deep_field.jpg", "ihc.png", "retina.jpg"),
)
_GREY_SAMPLES = (
    *("brick.png", "camera.png", "cell.png", "coins.png", "grass.png", "gravel.png", "moon.png"),
    *("page.png", "phantom.png", "text.png"),
)


@dataclass(frozen=True)
class Example:
    """`label` is dermoscopy, clinical or a fault. `draw` returns None where the picture has no room for it."""

    label: str
    recipe: str
    source: str
    group: str
    split: str
    draw: Callable[[], Pixels | None]


def clinical_photos() -> dict[Path, str]:
    """Each PAD-UFES-20 photo, with its patient."""
    folder = datasets.root() / "clinical_photos"
    paths = sorted(path for path in folder.glob("PAT_*") if path.is_file())
    if not paths:
        raise DermappError(f"{folder} holds no PAD-UFES-20 photos, named like PAT_100_393_595.jpg.")
    return {path: "_".join(path.name.split("_")[:2]) for path in paths}


def generator(seed: int, *names: object) -> Generator:
    """Randomness that follows from the names alone, so that adding one example changes no other."""
    return np.random.default_rng([seed, zlib.crc32(repr(names).encode())])


def _read(path: str | Path) -> Pixels:
    return square(images.load(path).pixels)


def _mask(row: Any) -> Pixels:
    if row.mask is None:
        return np.zeros((SIDE, SIDE), np.uint8)
    return square(datasets.read_mask(row.mask).astype(np.uint8) * 255)


def _retaken(rgb: Pixels, rng: Generator) -> Pixels:
    """Half the time, as another camera would have taken it."""
    rgb = augment.camera(square(rgb), rng)[0] if rng.random() < 0.5 else square(rgb)
    return alter.grainy(rgb, rng) if rng.random() < 0.2 else rgb


def _plain(row: Any, _: Generator) -> Pixels:
    return _read(row.path)


def _view(row: Any, rng: Generator) -> Pixels:
    return augment.view(_read(row.path), _mask(row), row.aspect, rng)[0]


def _close_up(row: Any, rng: Generator) -> Pixels:
    return _retaken(alter.enlarged(alter.close_up(_read(row.path), _mask(row), rng), rng), rng)


def _framed(row: Any, rng: Generator) -> Pixels:
    return alter.framed(_retaken(_read(row.path), rng), rng)


def _veiled(row: Any, rng: Generator) -> Pixels:
    """Without glints, which tell a camera photo."""
    veil = augment.VEILS[rng.choice(["bubbles", "bubbles", "hazy", "faded"])]
    return _retaken(veil(_read(row.path), rng), rng)


def _wide(row: Any, rng: Generator) -> Pixels:
    return _retaken(alter.crop(artefacts.wide_angle(_read(row.path), _mask(row) > 127), rng, 0.75), rng)


def _blurred(row: Any, rng: Generator) -> Pixels:
    rgb = alter.blurred(_retaken(_read(row.path), rng), rng)
    rgb = alter.grainy(rgb, rng) if rng.random() < 0.3 else rgb
    return images.resave(rgb, int(rng.integers(75, 98))) if rng.random() < 0.4 else rgb


def _bare_skin(row: Any, rng: Generator) -> Pixels | None:
    skin = augment.bare_skin(_read(row.path), _mask(row), rng, 40)
    return None if skin is None else _retaken(alter.enlarged(skin, rng), rng)


def _cropped_by_user(rgb: Pixels, rng: Generator) -> Pixels:
    """As a crop of a sharp JPEG original looks: its blocks and its texture are enlarged with it."""
    rgb = alter.off_centre(rgb, rng) if rng.random() < 0.3 else rgb
    side = int(rng.integers(110, SIDE + 1))
    small = cv2.resize(alter.roughened(rgb, rng), (side, side), interpolation=cv2.INTER_AREA)
    return _retaken(images.resave(small, int(rng.integers(70, 98))), rng)


def _rough(row: Any, rng: Generator) -> Pixels:
    rgb = _read(row.path)
    return _cropped_by_user(square(alter.close_up(rgb, _mask(row), rng)) if rng.random() < 0.3 else rgb, rng)


def _rough_skin(row: Any, rng: Generator) -> Pixels | None:
    skin = augment.bare_skin(_read(row.path), _mask(row), rng, 40)
    if skin is None:
        return None
    return _cropped_by_user(alter.spread_out(skin, rng), rng)


def _page(row: Any, rng: Generator) -> Pixels:
    return drawn.page(rng, _read(row.path))


@cache
def _sample(name: str) -> Pixels:
    return images.load((files("skimage") / "data" / name).read_bytes()).pixels


def _sample_view(name: str, rng: Generator) -> Pixels:
    rgb = square(alter.crop(_sample(name), rng, 0.2))
    if name in _GREY_SAMPLES or rng.random() < 0.1:
        rgb = drawn.tinted(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), rng)
    elif rng.random() < 0.25:
        rgb = np.ascontiguousarray(rgb[..., rng.permutation(3)])
    return _retaken(rgb, rng)


def _clinical_view(path: Path, index: int, rng: Generator) -> Pixels:
    rgb = _read(path)
    return _retaken(np.rot90(alter.crop(rgb, rng, 0.7), index).copy(), rng) if index else rgb


#: Label, recipe, whether it needs the lesion's mask, and how many training images it is applied to.
_RECIPES = (
    ("dermoscopy", _plain, False, 2600),
    ("dermoscopy", _view, False, 2200),
    ("dermoscopy", _close_up, True, 1200),
    ("dermoscopy", _framed, False, 600),
    ("dermoscopy", _veiled, False, 1400),
    ("dermoscopy", _wide, True, 900),
    ("blurred", _blurred, False, 1000),
    ("bare_skin", _bare_skin, True, 2800),
    ("dermoscopy", _rough, True, 1300),
    ("bare_skin", _rough_skin, True, 2400),
    ("not_skin", _page, False, 400),
)


def _from_dermoscopy(table: pd.DataFrame, seed: int) -> Iterator[Example]:
    training, others = table[table["split"] == "train"], table[table["split"] != "train"]
    weights = splits.sampling_weights(training)
    for label, recipe, masked, count in _RECIPES:
        name = recipe.__name__.lstrip("_")
        rng = generator(seed, name)
        pool, rest = (part.dropna(subset="mask") if masked else part for part in (training, others))
        order = (rng.exponential(size=len(pool)) / weights[pool.index]).argsort()
        checked = rest if recipe is _plain else rest.iloc[rng.permutation(len(rest))[: count // 6]]
        for row in pd.concat([pool.iloc[order[:count]], checked]).itertuples():
            draw = partial(recipe, row, generator(seed, name, row.image))
            yield Example(label, name, row.source, row.lesion, row.split, draw)


def _without_skin(seed: int) -> Iterator[Example]:
    for name in _COLOUR_SAMPLES + _GREY_SAMPLES:
        for index in range(120 if name in _COLOUR_SAMPLES else 45):
            draw = partial(_sample_view, name, generator(seed, name, index))
            yield Example("not_skin", "sample", "scikit-image", name, "train", draw)
    for recipe, count in ((drawn.tissue, 200), (drawn.radiograph, 150), (drawn.pattern, 400)):
        name = recipe.__name__
        for index in range(count):
            yield Example("not_skin", name, "drawn", name, "train", partial(recipe, generator(seed, name, index)))


def _clinical(seed: int) -> Iterator[Example]:
    photos = clinical_photos()
    for path, patient in photos.items():
        for index in range(max(1, 600 // len(photos))):
            draw = partial(_clinical_view, path, index, generator(seed, path.name, index))
            yield Example("clinical", "view" if index else "plain", "pad_ufes_20", patient, "train", draw)


def examples(table: pd.DataFrame, seed: int) -> list[Example]:
    """Everything to fit on and check with, from the table of `splits.development`."""
    return [*_from_dermoscopy(table, seed), *_without_skin(seed), *_clinical(seed)]
