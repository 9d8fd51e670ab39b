import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from dermapp import metrics


def test_measures_worked_out_on_paper():
    positive, score = np.array([1, 1, 1, 1, 0, 0], bool), np.array([0.9, 0.8, 0.6, 0.2, 0.7, 0.1])
    assert metrics.auc(positive, score) == pytest.approx(6 / 8)
    assert metrics.threshold_for(score[positive], 0.75) == 0.6
    assert metrics.threshold_for(score[positive], 0.76) == 0.2
    assert metrics.specificity_at(positive, score, 0.75) == 0.5
    assert metrics.balanced_accuracy(np.array([0, 0, 0, 0, 1]), np.array([0, 0, 0, -1, 1])) == pytest.approx(0.875)
    assert metrics.calibration_error(np.array([0.9, 0.9, 0.5, 0.5]), np.array([1, 0, 1, 0])) == pytest.approx(0.2)


def test_photos_of_one_lesion_do_not_narrow_an_interval():
    values = np.random.default_rng(0).random(50)
    once = metrics.bootstrap(np.mean, values, lesions=np.arange(50))
    repeated = metrics.bootstrap(np.mean, np.repeat(values, 10), lesions=np.repeat(np.arange(50), 10))
    assert (repeated.low, repeated.high) == pytest.approx((once.low, once.high))


def test_a_perfect_share_still_has_an_interval():
    figure = metrics.share(np.ones(40), range(40))
    assert (figure.value, figure.low, figure.high) == pytest.approx((1, 0.9124, 1), abs=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_the_quick_measures_equal_scikit_learns(seed):
    truth, label, tied = np.random.default_rng(seed).integers(0, 5, (3, 200))
    assert metrics.auc(truth == 0, tied) == pytest.approx(roc_auc_score(truth == 0, tied))
    assert metrics.balanced_accuracy(truth, label) == pytest.approx(balanced_accuracy_score(truth, label))
