import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from dermapp import classical, datasets, images, predict, segment
from dermapp.classes import CLASSES
from dermapp.features import FEATURES, measure
from dermapp.research import calibration
from dermapp.research import classical as training


def typical(label):
    return {name: classical.reference()[name][label][2] for name in FEATURES}


def probabilities(rgb):
    return softmax(classical.logits(measure(rgb, segment.outline(rgb)).row))


def test_a_typical_melanoma_scores_above_a_typical_nevus():
    melanoma, nevus = (predict.from_features(typical(label)) for label in ("MEL", "NV"))
    assert melanoma.probabilities["MEL"] > 3 * nevus.probabilities["MEL"]
    assert (melanoma.label, nevus.label) == ("MEL", "NV")


@pytest.mark.parametrize("label", CLASSES)
def test_drivers_add_up_to_the_move_from_a_typical_lesion(label):
    row, centre = typical("MEL"), dict(zip(FEATURES, classical._weights()["centre"], strict=True))
    move = classical.logits(row) - classical.logits(centre)
    names, pushes = zip(*classical.drivers(row, label), strict=True)
    assert sum(pushes) == pytest.approx(move[CLASSES.index(label)] - move.mean(), abs=1e-3)
    assert set(names) == set(FEATURES)
    assert list(pushes) == sorted(pushes, key=abs, reverse=True)


def test_everything_shown_has_a_spread_in_nevi_and_melanomas():
    for name in (*FEATURES, "asymmetry", "border", "colors", "lbp_0", "lbp_25", "glcm_contrast"):
        for label in ("NV", "MEL"):
            spread = classical.reference()[name][label]
            assert len(spread) == 5 and spread == sorted(spread)


@pytest.mark.parametrize("name", ["ISIC_0024306.jpg", "ISIC_0024310.jpg"])
def test_the_original_its_copy_and_a_resave_agree(data, name):
    original, copy = (images.load(data / folder / name).pixels for folder in ("uploads", "ham10000/images"))
    for other in (copy, images.resave(original, 85)):
        assert probabilities(other) == pytest.approx(probabilities(original), abs=0.12)


def test_fitting_learns_and_calibration_restores_the_class_mix(monkeypatch):
    monkeypatch.setattr(training, "MEMBERS", 2)
    rng = np.random.default_rng(0)
    labels = rng.choice(7, 1400, p=[0.1, 0.6, 0.06, 0.06, 0.06, 0.06, 0.06])
    values = (3 * np.eye(7)[labels] + rng.normal(size=(1400, 7))).astype(np.float32)
    jobs = pd.DataFrame({"label": np.array(CLASSES)[labels], "kind": ["plain", "view"] * 700})
    weights = training.fit(values[:700], np.zeros((1, 7)), jobs[:700], 0)
    logits = classical.forward(classical.standardise(values[700:], weights), weights)
    said = predict.calibrated(logits, calibration.fit(logits, labels[700:]))
    assert np.mean(said.argmax(axis=1) == labels[700:]) > 0.85
    assert said.mean(axis=0) == pytest.approx(np.bincount(labels[700:]) / 700, abs=1e-3)


def test_fitting_looks_past_a_feature_that_a_resave_moves(monkeypatch):
    monkeypatch.setattr(training, "MEMBERS", 1)
    rng = np.random.default_rng(0)
    labels = rng.choice(2, 1000)
    values = (labels[:, None] + rng.normal(size=(1000, 2))).astype(np.float32)
    jobs = pd.DataFrame({"label": np.array(CLASSES)[labels], "kind": ["plain", "view"] * 500})
    weights = training.fit(values, rng.normal(size=(200, 2)) * [0, 1], jobs, 0)
    moves = classical.forward(np.eye(2), weights) - classical.forward(-np.eye(2), weights)
    steady, shaky = moves[:, 1] - moves[:, 0]
    assert abs(shaky) < steady / 2


def test_measuring_resumes_from_its_cache(data, tmp_path, monkeypatch):
    jobs = datasets.ham10000()[:2].assign(kind=["plain", "view"], seed=[0, 1], measured_aspect=4 / 3)
    first = training.measure_all(jobs, tmp_path)
    monkeypatch.setattr(training, "_measure", None)
    np.testing.assert_array_equal(training.measure_all(jobs, tmp_path), first)
