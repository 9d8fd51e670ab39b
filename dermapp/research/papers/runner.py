"""Trains an experiment fold by fold, resumes after a stop, and saves its per-image scores and its record."""

import json
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import safetensors.numpy

from dermapp.errors import DermappError
from dermapp.files import write_whole
from dermapp.papers import heads
from dermapp.research.papers import learners
from dermapp.research.papers.cache import Cache
from dermapp.research.papers.experiment import Budget, Experiment, Fold, Sample

#: The test set on which every method is compared. It has one score an image.
LEADERBOARD = "isic2018"


def shared_lesions(fold: Fold) -> int:
    """How many test lesions also have a row in training or validation."""
    seen = {*fold.train["lesion"], *fold.validation["lesion"]}
    return len(seen & {lesion for table in fold.tests.values() for lesion in table["lesion"]})


def _scores(table: pd.DataFrame, probabilities: Any, classes: tuple[str, ...], test: str) -> pd.DataFrame:
    """Image, lesion and label, then each class's probability. Two classes need only the second's."""
    scores = table[["image", "lesion", "label"]].reset_index(drop=True)
    scores[list(classes)] = probabilities.astype(float)
    if test == LEADERBOARD and len(classes) > 2:
        sums = scores.groupby(["image", "lesion", "label"], as_index=False)[list(classes)].sum()
        return sums[["image", "lesion", "label"]].assign(MEL=heads.melanoma_share(sums))
    if test == LEADERBOARD:
        return scores.drop(columns=classes[0]).rename(columns={classes[1]: "MEL"})
    return scores.drop(columns=classes[0]) if len(classes) == 2 else scores


def _run_fold(experiment: Experiment, fold: Fold, cache: Cache, work: Path) -> None:
    """Leave the fold's scores and weights in `work`, and its summary last."""
    cache.fill([fold.train, fold.validation, *fold.tests.values()])
    classes, vectors = experiment.split.classes, [name for name in experiment.inputs if name != "pixels"]
    arrays: heads.Arrays = {}
    for name in vectors:
        arrays |= learners.projection(name, cache.block(name, fold.train), experiment.inputs[name])

    def sample(table: pd.DataFrame) -> Sample:
        blocks = {name: cache.block(name, table) for name in experiment.inputs}
        return Sample(
            heads.project(arrays, blocks), blocks.get("pixels"), pd.Index(classes).get_indexer(table["label"])
        )

    train = sample(fold.train)
    fitted = experiment.learner(
        train, sample(fold.validation) if len(fold.validation) else train, work, experiment.seed
    )
    for test, table in fold.tests.items():
        scores = _scores(table, fitted.predict(sample(table)), classes, test)
        write_whole(work / f"{test}.csv", scores.to_csv(index=False))
    if LEADERBOARD in fold.tests:
        weights = {name: np.ascontiguousarray(array) for name, array in (arrays | fitted.arrays).items()}
        write_whole(work / "weights.safetensors", safetensors.numpy.save(weights))
    write_whole(work / "done.json", json.dumps({"converged": fitted.converged, "tests": sorted(fold.tests)}))


def _compact(parts: list[pd.DataFrame], classes: tuple[str, ...]) -> str:
    """One test set's folds as a small CSV. `lesion` is a number, and is left out where each image is its own."""
    scores = pd.concat([part.assign(fold=index) for index, part in enumerate(parts)], ignore_index=True)
    alone = scores["lesion"].nunique() == scores["image"].nunique()
    scores["lesion"] = pd.factorize(scores["lesion"])[0]
    scores = scores.drop(columns=["lesion"] * alone + ["fold"] * (len(parts) == 1))
    digits = 3 if set(classes) <= set(scores.columns) else 4
    return scores.round(digits).to_csv(index=False, float_format="%g", lineterminator="\n")


def _is_done(folder: Path, fold: Fold) -> bool:
    summary = folder / "done.json"
    return summary.exists() and json.loads(summary.read_bytes())["tests"] == sorted(fold.tests)


def folder_of(budget: Budget, work: Path) -> Path:
    return work / f"{budget.name}-{budget.seed}"


def run(paper: str, experiments: Iterable[Experiment], budget: Budget, work: Path, out: Path, again: bool) -> None:
    """Write `out/paper/NAME.TEST.csv` and `NAME.json`. Folds that `work` has finished are not trained twice."""
    work, cache = folder_of(budget, work), None
    for experiment in experiments:
        print(f"{paper} {experiment.name}", file=sys.stderr, flush=True)
        home, folds = work / paper / experiment.name, experiment.split.folds()
        shared = max(map(shared_lesions, folds))
        if shared and experiment.split.honest:
            raise DermappError(f"{experiment.name} has {shared} lesions in both its training and its test set.")
        if again and home.exists():
            shutil.rmtree(home)
        folders = [home / str(index) for index in range(len(folds))]
        for fold, folder in zip(folds, folders, strict=True):
            if not _is_done(folder, fold):
                if cache is None or cache.source is not experiment.source:
                    cache = Cache(experiment.source, work / "features")
                _run_fold(experiment, fold, cache, folder)
        summaries = [json.loads((folder / "done.json").read_bytes()) for folder in folders]
        for test in {test for fold in folds for test in fold.tests}:
            parts = [pd.read_csv(path) for folder in folders if (path := folder / f"{test}.csv").exists()]
            write_whole(out / paper / f"{experiment.name}.{test}.csv", _compact(parts, experiment.split.classes))
        record = {
            "model": experiment.model,
            "data": experiment.split.data,
            "training_rows": folds[0].train["label"].value_counts().sort_index().to_dict(),
            "split": experiment.split.method,
            "lesions_on_both_sides": shared,
            "seed": experiment.seed,
            "budget": f"{budget.name}: {experiment.budget}",
            "converged": all(summary["converged"] for summary in summaries),
            "departures": experiment.departures,
        }
        write_whole(out / paper / f"{experiment.name}.json", json.dumps(record, indent=1, ensure_ascii=False) + "\n")
