import cv2
import numpy as np
import pytest

from dermapp import features, overlays


def disc(centre, radius, shape=(450, 600)):
    return cv2.circle(np.zeros(shape, np.uint8), centre, radius, 1, cv2.FILLED) > 0


@pytest.mark.parametrize("seed", range(20))
def test_a_close_view_holds_the_whole_lesion_in_the_images_proportions(seed):
    rng = np.random.default_rng(seed)
    shape = tuple(rng.integers(96, 601, 2).tolist())
    lesion = disc(rng.integers(0, shape[::-1]).tolist(), int(rng.integers(0, 120)), shape)
    view = overlays.around(lesion)
    assert view.cut(lesion).sum() == lesion.sum() and view.cut(lesion).shape == view.size[::-1]
    assert np.divide(view.size, shape[::-1]) == pytest.approx(overlays.needed(lesion), abs=0.011)


def test_a_small_lesion_is_shown_large_and_a_large_one_whole():
    small = disc((450, 120), 40)
    assert overlays.around(small).cut(small).mean() > 0.25 and overlays.around(disc((300, 225), 170)).is_whole


@pytest.mark.parametrize("draw", [overlays.axes, overlays.sectors, overlays.colours, overlays.diameter])
def test_a_measure_is_drawn_on_the_lesion_in_a_close_view(draw):
    lesion = disc((450, 120), 40)
    rgb = np.where(lesion[..., None], (110, 70, 50), (220, 180, 160)).astype(np.uint8)
    view = overlays.around(lesion)
    drawn = draw(rgb, features.measure(rgb, lesion).abcd, view)
    bare = cv2.resize(view.cut(rgb), drawn.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    marks = np.argwhere(cv2.absdiff(drawn, bare).max(axis=2) > 40)
    assert (marks.min(axis=0) + marks.max(axis=0)) / 2 == pytest.approx([225, 300], abs=20)
    assert np.ptp(marks, axis=0).max() > 290
