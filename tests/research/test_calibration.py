import numpy as np
import pytest

from dermapp import predict
from dermapp.classes import CLASSES
from dermapp.research import calibration


def test_a_known_distortion_is_undone():
    rng = np.random.default_rng(0)
    honest = rng.normal(0, 2, (5000, 7))
    truth = np.argmax(honest + rng.gumbel(size=honest.shape), axis=1)
    distorted = 2 * honest + np.arange(7)
    model = calibration.fit(distorted, truth)
    probabilities = predict.calibrated(distorted, model)
    assert np.abs(probabilities - predict.softmax(honest)).mean() < 0.01
    assert np.mean(probabilities[truth == 0, 0] >= model["thresholds"]["melanoma"]) == pytest.approx(0.95, abs=0.002)
    assert sum(total for _, total in model["track_record"]) == 5000


def test_easy_nevi_do_not_flatter_another_labels_record():
    nevus, melanoma = CLASSES.index("NV"), CLASSES.index("MEL")
    truth = np.array([*range(7)] * 10 + [nevus] * 500 + [melanoma] * 80 + [nevus] * 10)
    said = np.concatenate([truth[:-10], [melanoma] * 10])
    model = calibration.fit(9.0 * np.eye(7)[said], truth)
    assert model["track_record"][-1] == [650, 660]
    assert model["label_records"]["MEL"][-1] == [90, 100] and model["label_records"]["NV"][-1] == [510, 510]


@pytest.mark.parametrize(("noise", "share"), [((1, 1), 0.5), ((0, 9), 1)])
def test_each_model_gets_the_share_that_it_deserves(noise, share):
    rng = np.random.default_rng(0)
    honest = rng.normal(0, 2, (1000, 7))
    truth = np.argmax(honest + rng.gumbel(size=honest.shape), axis=1)
    cnn, classical = (predict.softmax(honest + rng.normal(0, size, honest.shape)) for size in noise)
    shares = calibration.fit_combined({"cnn": cnn, "classical": classical}, truth)["shares"]
    assert shares == pytest.approx({"cnn": share, "classical": 1 - share}, abs=0.101)
