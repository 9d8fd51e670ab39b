import cv2
import numpy as np
import pytest
from skimage.feature import graycomatrix, graycoprops, local_binary_pattern

from dermapp.features import measure
from dermapp.features.texture import glcm, lbp

NOISE = cv2.GaussianBlur(np.random.default_rng(0).uniform(0, 100, (80, 90)).astype(np.float32), (0, 0), 1)
EVERYWHERE = np.ones(NOISE.shape, bool)


@pytest.mark.filterwarnings("ignore:Applying `local_binary_pattern`")
def test_lbp_matches_scikit_image():
    inner = np.pad(EVERYWHERE[4:-4, 4:-4], 4)
    codes = local_binary_pattern(NOISE, 24, 3, "uniform").astype(int)[inner]
    assert lbp(NOISE, inner) == pytest.approx(np.bincount(codes, minlength=26) / len(codes), abs=5e-4)


def test_glcm_matches_scikit_image():
    levels = (NOISE * 0.32).astype(np.uint8)
    straight = graycomatrix(levels, [2], [0, np.pi / 2], 32, symmetric=True)
    diagonal = graycomatrix(levels, [np.hypot(2, 2)], [np.pi / 4, 3 * np.pi / 4], 32, symmetric=True)
    pooled = (straight + diagonal).sum(axis=3, keepdims=True)
    for name, value in glcm(NOISE, EVERYWHERE).items():
        assert value == pytest.approx(graycoprops(pooled, name.replace("asm", "ASM")).item())


def test_a_flat_area_has_no_texture_whatever_surrounds_it():
    image, mask = NOISE.copy(), np.zeros_like(EVERYWHERE)
    image[10:60, 10:60], mask[15:55, 15:55] = 40, True
    assert lbp(image, mask)[24] == 1
    assert list(glcm(image, mask).values()) == [0, 0, 1, 1, 1, 1]


def test_stripes_differ_in_three_directions_of_four():
    stripes = np.tile(np.array([0, 0, 7, 7], np.float32), (200, 50))  # grey levels 0 and 2
    assert glcm(stripes, np.ones(stripes.shape, bool))["contrast"] == pytest.approx(3 / 4 * 2**2, abs=0.01)


def test_dots_and_lines_are_told_apart(ellipse, paint):
    mask = ellipse(170, 170)
    y, x = np.indices(mask.shape)
    dots, lines = (
        measure(paint(mask) - np.uint8(50) * (marks & mask)[..., None], mask).row
        for marks in (np.hypot(x % 30 - 15, y % 30 - 15) < 4, x % 30 < 5)
    )
    assert dots["fine_dark_dots"] > lines["fine_dark_dots"] + 1
    assert lines["fine_dark_lines"] > dots["fine_dark_lines"] + 1
    assert lines["fine_alignment"] > 0.9 > dots["fine_alignment"]
