import cv2
import numpy as np
import pytest

from dermapp import metrics, outlines
from dermapp.errors import DermappError

DISC = cv2.circle(np.zeros((450, 600), np.uint8), (300, 225), 100, 1, cv2.FILLED) > 0


@pytest.mark.parametrize("x", [450, 360])
def test_a_pull_reaches_the_click_and_leaves_the_far_side(x):
    pulled = outlines.pulled(DISC, np.array([x, 225.0]))
    assert np.flatnonzero(pulled[225])[[0, -1]].tolist() == pytest.approx([200, x], abs=1)
    np.testing.assert_array_equal(pulled[:, :280], DISC[:, :280])


def test_any_clicks_leave_one_piece():
    mask = DISC
    for point in np.random.default_rng(0).random((40, 2)) * (600, 450):
        mask = outlines.pulled(mask, point)
        assert cv2.connectedComponents(mask.astype(np.uint8))[0] == 2


def test_six_clicks_on_a_circle_give_its_disc():
    angles = np.arange(6) * np.pi / 3
    points = (300, 225) + 100 * np.column_stack([np.cos(angles), np.sin(angles)])
    assert metrics.dice(outlines.through(np.repeat(points, 2, axis=0), DISC.shape), DISC) > 0.98


@pytest.mark.parametrize("points", [[(5, 5), (5, 5), (90, 90)], [(5, 5), (50, 5), (90, 5)]])
def test_clicks_that_enclose_nothing_are_refused(points):
    with pytest.raises(DermappError):
        outlines.through(np.array(points, float), DISC.shape)
