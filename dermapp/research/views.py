"""A fixed sample of training images, views and twins, for the models that learn from stored features."""

import hashlib
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pandas as pd

from dermapp import datasets, images, segment
from dermapp.images import Floats, Pixels
from dermapp.inputs import SIDE, square
from dermapp.research import augment, hair, journal, splits
from dermapp.research.traces import HIDING

VIEWS, TWINS, VEILED = 4500, 1200, 800
MAX_PER_GROUP = 1200
SQUASHED_SHARE = 0.3
VIEW_SHARE = 0.4
#: How much a drawn mark's shift counts beside a re-save's. Twice this cost accuracy on the held-out source.
MARK_SHARE = 0.25
#: The same for hair and clutter. More cost accuracy on clean images.
COVER_SHARE = 0.3


def plan(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The images to measure. `kind` is "plain" for an image as it is, or else a change that `seed` draws.

    Of a class that one source has in thousands, a sample is enough.
    """
    training = table[table["split"] == "train"]
    plain = training.sample(frac=1, random_state=seed).groupby(["source", "label"]).head(MAX_PER_GROUP)
    views = training.sample(VIEWS, replace=True, weights=splits.sampling_weights(training), random_state=seed)
    views = views.assign(kind="view", seed=seed * VIEWS + 1 + np.arange(VIEWS))
    jobs = pd.concat([plain.assign(kind="plain", seed=0), views], ignore_index=True)
    # Users also upload squashed copies, whose true proportions the app can't know.
    squashed = np.random.default_rng(seed).random(len(jobs)) < SQUASHED_SHARE
    return jobs.assign(measured_aspect=jobs["aspect"].mask(squashed, 1.0))


def twins_of(jobs: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Some of the plain images saved again, under the same index.

    Some also lose or regain their true proportions.
    """
    plain = jobs[jobs["kind"] == "plain"].sample(frac=1, random_state=seed).head(TWINS)
    numbers, other = np.arange(len(plain)), plain["aspect"].where(plain["measured_aspect"] == 1, 1.0)
    aspects = plain["measured_aspect"].mask(numbers < SQUASHED_SHARE * len(plain), other)
    return plain.assign(kind="resaved", seed=seed * TWINS + 1 + numbers, measured_aspect=aspects)


def shifts(jobs: pd.DataFrame, values: Floats, measure_all: Callable[[pd.DataFrame], Floats], seed: int) -> Floats:
    """How some of the jobs' `values` move under what should not matter: a re-save, and a ring, ruler or ink.

    Marks must be drawn, since real ones go with a clinic and so with its share of melanomas.
    """
    twins = twins_of(jobs, seed)
    marked = jobs.loc[twins.index].assign(kind="marked", seed=twins["seed"])
    plain = values[twins.index]
    return measure_all(twins) - plain + MARK_SHARE * (measure_all(marked) - plain)


def veils(jobs: pd.DataFrame, values: Floats, measure_all: Callable[[pd.DataFrame], Floats], seed: int) -> list[Floats]:
    """How `values` move under real hair and each clutter, a row an image; and under each wash and trace, on average.

    Those also weaken a lesion's own signs, which no model should look past. Only what is common to all is a bias.
    """
    plain = jobs[jobs["kind"] == "plain"]
    some = plain.sample(frac=1, random_state=seed).tail(VEILED)
    some = some.assign(seed=seed * VEILED + 1 + np.arange(len(some)))
    hairy = some.assign(kind="hairy", donor=hair.donors(plain, len(some), seed))
    covered = hairy, *(some.assign(kind=kind) for kind in augment.CLUTTER)

    def moves(changed: pd.DataFrame) -> Floats:
        return measure_all(changed) - values[some.index]

    def means(kinds: Iterable[str]) -> Floats:
        return np.array([moves(some.assign(kind=kind)).mean(axis=0) for kind in kinds])

    return [*(COVER_SHARE * moves(each) for each in covered), means(augment.WASHES), means(HIDING)]


def pixels(job: journal.Row) -> Pixels:
    rgb, rng = square(images.load(job["path"]).pixels), np.random.default_rng(job["seed"])
    if job["kind"] == "resaved":
        rgb = augment.saved_again(rgb, rng)
    elif job["kind"] == "marked":
        rgb = augment.marked(rgb, rng)
    elif job["kind"] == "hairy":
        rgb = hair.transplanted(rgb, job["donor"], rng)
    elif draw := (augment.VEILS | HIDING).get(job["kind"]):
        rgb = draw(rgb, rng)
    elif job["kind"] == "view":
        drawn = datasets.read_mask(job["mask"]) if job["mask"] else segment.outline(rgb)
        mask = cv2.resize(drawn.astype(np.uint8) * 255, (SIDE, SIDE))
        rgb, _ = augment.view(rgb, mask, job["aspect"], rng)
    return rgb


def _stored(measure: Callable[[journal.Row], Any], job: journal.Row) -> list[journal.Row]:
    return [{"values": np.array(measure(job), float).tolist()}]


def collect(jobs: pd.DataFrame, measure: Callable[[journal.Row], Any], method: bytes, stem: Path) -> Floats:
    """Each job's values. The journal's name covers the jobs and `method`, so that none is read stale."""
    listed = jobs[["image", "kind", "seed", "measured_aspect"]].to_csv().encode()
    key = hashlib.sha256(method + listed).hexdigest()[:12]
    numbered = jobs.assign(image=jobs.index.astype(str))  # an image can have several views
    measured = journal.collect(Path(f"{stem}-{key}.jsonl"), partial(_stored, measure), numbered)
    return np.array(measured["values"].tolist(), np.float32)


def emphasis(jobs: pd.DataFrame) -> Floats:
    """Each row's weight: rare classes more, and views as large a share of every class, so no artefact tells a class."""
    is_view = jobs["kind"] == "view"
    rows = jobs.groupby(["label", is_view])["label"].transform("size")
    images_in_class = jobs["label"].map(jobs.loc[~is_view, "label"].value_counts())
    weights = images_in_class**0.5 * np.where(is_view, VIEW_SHARE, 1 - VIEW_SHARE) / rows
    return (weights / weights.mean()).to_numpy(np.float32)
