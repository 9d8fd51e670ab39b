"""Seeded ways to cut, balance and augment a table of images."""

import hashlib
import zlib
from functools import cache

import cv2
import numpy as np
import pandas as pd

from dermapp import datasets
from dermapp.images import Pixels
from dermapp.research import splits


def generator(*keys: object) -> np.random.Generator:
    """Random numbers that follow from the keys alone."""
    return np.random.default_rng(zlib.crc32(repr(tuple(map(str, keys))).encode()))


def shuffled(table: pd.DataFrame, seed: object, by: str = "lesion") -> pd.DataFrame:
    """In an order that keeps each lesion together, and that is the same for any subset of the table."""
    ranks = table[by].map(lambda key: hashlib.sha256(f"{seed} {key}".encode()).hexdigest())
    return table.assign(rank=ranks).sort_values(["rank", by, "image"]).drop(columns="rank")


def take(table: pd.DataFrame, count: int | None, seed: object) -> pd.DataFrame:
    """At most `count` images, drawn lesion by lesion."""
    return shuffled(table, seed).iloc[:count]


def grown(table: pd.DataFrame, count: int, seed: object) -> pd.DataFrame:
    """Exactly `count` rows: a subsample, or the images and as many augmented copies as it takes."""
    copies, rows = np.divmod(np.arange(count), len(table))
    return shuffled(table, seed).iloc[rows].assign(copy=copies)


def assign_folds(table: pd.DataFrame, count: int, seed: object, by: str = "lesion") -> pd.Series:
    """A fold for each row, even within each class. Rows that share `by` share a fold."""
    units = shuffled(table, seed, by).drop_duplicates(by).sort_values("label", kind="stable")
    return table[by].map(pd.Series(np.arange(len(units)) % count, units[by]))


def augmented(rgb: Pixels, image: str, copy: int) -> Pixels:
    """One fixed random turn, zoom, shear, shift and mirror of an image."""
    rng, size = generator(image, copy), np.array(rgb.shape[1::-1])
    angle, shear = np.radians(rng.uniform(-20, 20)), np.radians(rng.uniform(-0.3, 0.3))
    turn = np.array([[np.cos(angle), -np.sin(angle + shear)], [np.sin(angle), np.cos(angle + shear)]])
    matrix = turn * rng.uniform(0.7, 1.3, 2) * [rng.choice([-1, 1]), 1]
    shift = size * (0.5 + rng.uniform(-0.1, 0.1, 2)) - matrix @ size / 2
    return cv2.warpAffine(rgb, np.column_stack([matrix, shift]), size.tolist(), borderMode=cv2.BORDER_REPLICATE)


@cache
def dataset(name: str) -> pd.DataFrame:
    table = splits.development() if name == "development" else datasets.DATASETS[name]()
    return table.assign(copy=0)


def melanoma_or_nevus(name: str) -> pd.DataFrame:
    table = dataset(name)
    return table[table["label"].isin(["MEL", "NV"])]


def ph2_by_diagnosis() -> pd.DataFrame:
    table = dataset("ph2")
    return table.assign(label=table["diagnosis"].map({0: "NV", 1: "ATYP", 2: "MEL"}))
