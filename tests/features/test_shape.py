import numpy as np
import pytest

from dermapp.features import measure
from dermapp.inputs import square


def test_a_disc_is_round_although_the_frame_is_not_square(ellipse, paint):
    mask = ellipse(120, 120)
    row = measure(paint(mask), mask).row
    assert row["size"] == pytest.approx(np.sqrt(np.pi * 120**2 / (600 * 450)), abs=0.005)
    for name in ("circularity", "solidity", "axis_ratio"):
        assert row[name] == pytest.approx(1, abs=0.015)
    assert row["ellipse_misfit"] < 0.01


def test_a_rectangle(paint):
    mask = np.zeros((450, 600), bool)
    mask[150:300, 150:450] = True
    measured = measure(paint(mask), mask)
    assert measured.row["axis_ratio"] == pytest.approx(0.5, abs=0.01)
    assert measured.row["circularity"] == pytest.approx(4 * np.pi * 2 / 6**2, abs=0.03)
    assert measured.abcd.diameter_px == pytest.approx(np.hypot(300, 150), abs=4)


def test_a_cross_fills_five_sevenths_of_its_hull(paint):
    mask = np.zeros((450, 600), bool)
    mask[75:375, 250:350] = mask[175:275, 150:450] = True
    assert measure(paint(mask), mask).row["solidity"] == pytest.approx(5 / 7, abs=0.02)


def test_the_diameter_is_in_the_originals_pixels_and_in_millimetres(ellipse, paint):
    mask = ellipse(150, 60, (250, 200))
    abcd = measure(paint(mask), mask, shrink=5, mm_per_pixel=0.004).abcd
    assert abcd.diameter_px == pytest.approx(1500, rel=0.01)
    assert abcd.diameter_mm == pytest.approx(6, rel=0.01)
    assert sorted(abcd.diameter_line[:, 0]) == pytest.approx([100, 400], abs=4)
    assert measure(paint(mask), mask).abcd.diameter_mm is None


def test_a_squashed_copy_is_round_again_given_its_aspect(ellipse, paint):
    copy = square(paint(ellipse(120, 120)))
    mask = copy[..., 0] < 178
    assert measure(copy, mask).row["axis_ratio"] == pytest.approx(0.75, abs=0.01)
    assert measure(copy, mask, aspect=4 / 3).row["axis_ratio"] == pytest.approx(1, abs=0.01)
