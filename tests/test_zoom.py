import cv2
import numpy as np
import pytest

import dermapp
from dermapp import artefacts, images, metrics, segment
from dermapp.analysis import INCOMPLETE


@pytest.fixture(scope="module")
def wide(drawn):
    """The drawn lesion, small and to one side in a large frame."""
    rgb = drawn[0]
    for _ in range(2):
        rgb = images.fit(artefacts.wide_angle(rgb, segment.outline(rgb)), 800)
    return np.ascontiguousarray(rgb[:450, 200:])


@pytest.fixture(scope="module")
def found(wide):
    return dermapp.analyze(wide)


def test_a_lesion_of_the_usual_size_is_read_whole(plain):
    assert plain.to_dict()["closer_box"] is None


def test_the_models_read_a_box_that_holds_a_small_lesion(found):
    left, top, width, height = found.to_dict()["closer_box"]
    box, mask = np.s_[top : top + height, left : left + width], found.reading.mask
    assert found.to_dict()["field_of_view"] == [0, 0, 600, 450] and mask.shape == (450, 600)
    assert mask[box].sum() == mask.sum() and mask[box].mean() > 3 * mask.mean()
    heat = found.reading.cnn.gradcams[0].heat(found.reading.cnn.label)
    assert heat[box].sum() == pytest.approx(heat.sum()) and INCOMPLETE not in found.warnings


def test_the_diameter_is_in_the_images_pixels(found):
    points = np.argwhere(found.reading.mask).astype(np.float32)
    assert found.reading.measurements.abcd.diameter_px == pytest.approx(2 * cv2.minEnclosingCircle(points)[1], rel=0.05)


@pytest.mark.parametrize("change", [np.rot90, np.fliplr, np.flipud])
def test_a_turn_or_mirror_moves_the_box_with_the_lesion(wide, found, change):
    changed = dermapp.analyze(change(wide))
    assert metrics.dice(changed.reading.mask, change(found.reading.mask)) > 0.99
    assert changed.verdict.probabilities == pytest.approx(found.verdict.probabilities, rel=0.05)


def test_steps_do_not_move_the_box(wide, found):
    assert dermapp.analyze(wide, "equalize").to_dict()["closer_box"] == found.to_dict()["closer_box"]


def test_a_drawn_outline_beyond_the_box_is_measured_whole(found):
    outline = cv2.circle(np.zeros((450, 600), np.uint8), (300, 225), 200, 1, cv2.FILLED) > 0
    corrected = found.corrected(outline, None)
    assert corrected.reading.measurements.abcd.diameter_px == pytest.approx(400, rel=0.02)
    assert corrected.reading.near is found.reading.near and INCOMPLETE not in corrected.warnings


def test_a_second_spot_of_like_size_stays_in_view(wide):
    both = dermapp.analyze(np.hstack([wide[:, :300], wide[:, 299::-1]])).to_dict()["closer_box"]
    assert both is None or (both[0] < 150 and both[0] + both[2] > 450)


def test_a_melanoma_still_looks_like_one_under_a_wide_angle(data):
    rgb = images.load(data / "ham10000/images/ISIC_0028445.jpg").pixels
    result = dermapp.analyze(artefacts.wide_angle(rgb, segment.outline(rgb)))
    assert result.reading.closer_box and result.verdict.probabilities["melanoma"] > 0.2
