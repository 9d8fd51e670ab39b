import numpy as np
import pandas as pd
import pytest

from dermapp import metrics
from dermapp.features import COLORS
from dermapp.features.symmetry import AXES
from dermapp.research import abcd_agreement


def test_kappas_match_the_reported_ones():
    truth, *rated = np.random.default_rng(0).integers(3, size=(4, 50))
    expected = [metrics.kappa(truth, ratings, "quadratic") for ratings in rated]
    assert abcd_agreement._kappas(truth, np.array(rated)) == pytest.approx(expected)


def test_limits_that_separate_the_labels_are_found_out_of_fold(monkeypatch):
    monkeypatch.setattr(abcd_agreement, "FOLDS", 2)
    asymmetry = np.arange(60) % 3
    mismatches = np.zeros((60, AXES, 3))
    mismatches[..., 1] = np.where(np.arange(AXES) // (AXES // 2) < asymmetry[:, None], 16, 7)
    present = np.random.default_rng(0).random((60, 6)) < 0.5
    present[:, 0] |= ~present.any(axis=1)
    table = pd.DataFrame(present, columns=COLORS).assign(image=range(60), asymmetry=asymmetry)
    scored = abcd_agreement.out_of_fold(table, mismatches, np.where(present, 0.15, 0.03))
    for name in ("asymmetry", *COLORS):
        assert scored[name].equals(scored[f"{name}_true"])
