import os
from pathlib import Path

import numpy as np
import pytest
from sklearn.svm import SVC

from dermapp.papers import descriptors, tables
from dermapp.research.papers import (
    abcd_vs_inception,
    fused_features,
    learners,
    pixel_staging,
    runner,
    texture_injection,
)
from dermapp.research.papers.experiment import FULL, SCALED, Sample

MODULES = dict(zip(tables.PAPERS, (texture_injection, abcd_vs_inception, fused_features, pixel_staging), strict=True))


@pytest.mark.skipif(not os.environ.get("DERMAPP_DATA"), reason="needs the datasets")
@pytest.mark.parametrize("paper", tables.PAPERS)
def test_no_lesion_is_on_both_sides_of_an_honest_split(paper):
    splits = {(e.split.data, e.split.method): e.split for e in MODULES[paper].experiments(SCALED)}
    for split in splits.values():
        for fold in split.folds():
            assert (runner.shared_lesions(fold) == 0) == split.honest
            assert not split.honest or set(fold.train["lesion"]).isdisjoint(fold.validation["lesion"])


@pytest.mark.parametrize("budget", [SCALED, FULL])
def test_every_published_row_names_an_experiment(budget):
    for paper, module in MODULES.items():
        names = {f"{paper}/{experiment.name}" for experiment in module.experiments(budget)}
        rows = [row for table in tables.published()[paper]["tables"] for row in table["rows"]]
        assert {tables.experiment_of(run["scores"]) for row in rows for run in row["runs"]} <= names


@pytest.mark.parametrize("classes", [2, 4])
def test_the_svm_as_arrays_agrees_with_scikit_learn(classes):
    labels = np.arange(200) % classes
    features = np.random.default_rng(0).normal(size=(200, 4)) + 3 * np.eye(4)[labels]
    sample = Sample(features, None, labels)
    ours = learners.rbf_svm(1, 0.1)(sample, sample, Path(), 0).predict(sample).argmax(axis=1)
    assert np.mean(ours == SVC(gamma=0.1).fit(features, labels).predict(features)) > 0.98


def test_glcm_tells_the_angles_apart_and_the_fused_row_has_255_values():
    level_lines = np.zeros((224, 224, 3), np.uint8)
    level_lines[::2] = 200
    contrast = descriptors.glcm(level_lines)[::6]
    assert contrast[0] == 0 and (contrast[1:] > 100).all()
    assert descriptors.handcrafted(level_lines).shape == (255,)
