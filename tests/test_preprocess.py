import cv2
import numpy as np
import pytest

from dermapp import DermappError, preprocess
from dermapp.preprocess import Pipeline

SKIN = (220, 170, 150)


def skin():
    return np.full((450, 600, 3), SKIN, np.uint8)


@pytest.mark.parametrize("end", [(550, 60), (550, 400), (60, 420), (551, 200)])
def test_hair_is_filled_with_skin_and_globules_stay(end):
    clean = cv2.circle(skin(), (560, 20), 4, (60, 40, 30), -1)
    hairy = cv2.line(clean.copy(), (60, 60), end, (40, 30, 25), 3)
    np.testing.assert_array_equal(preprocess.remove_hair(hairy), clean)


def test_hair_removal_leaves_a_lesion_alone():
    lesion = cv2.circle(skin(), (300, 225), 120, (90, 50, 40), -1)
    np.testing.assert_array_equal(preprocess.remove_hair(lesion), lesion)


def test_shades_of_gray_matches_its_formula():
    rgb = (np.random.default_rng(0).random((40, 50, 3)) * [250, 180, 120]).astype(np.uint8)
    light = ((rgb / 255) ** 6).mean(axis=(0, 1)) ** (1 / 6)
    expected = np.clip(rgb * np.linalg.norm(light) / (light * 3**0.5), 0, 255)
    np.testing.assert_allclose(preprocess.shades_of_gray(rgb), expected, atol=0.51)


@pytest.mark.parametrize("clahe", [False, True])
def test_equalising_spreads_lightness_and_keeps_hues(clahe):
    lab = np.full((200, 200, 3), (0, 140, 142), np.uint8)
    lab[..., 0] = np.random.default_rng(0).integers(110, 150, (200, 200))
    after = cv2.cvtColor(preprocess.equalize(cv2.cvtColor(lab, cv2.COLOR_LAB2RGB), clahe), cv2.COLOR_RGB2LAB)
    assert after[..., 0].std() > 1.5 * lab[..., 0].std()
    np.testing.assert_allclose(np.median(after[..., 1:], axis=(0, 1)), (140, 142), atol=1)


@pytest.mark.parametrize(("side", "expected"), [(600, 4), (300, 2)])
def test_sigma_scales_with_the_image(side, expected):
    line = np.zeros((side, side, 3), np.uint8)
    line[:, side // 2] = 255
    profile = preprocess.gaussian(line, 4)[0, :, 0]
    assert np.average((np.arange(side) - side // 2) ** 2, weights=profile) ** 0.5 == pytest.approx(expected, rel=0.05)


def test_steps_run_in_a_fixed_order_and_unused_settings_do_not_count():
    assert Pipeline.of("Gaussian, hair").steps == ("hair", "gaussian")
    assert Pipeline.of(["hair"], sigma=3, clahe=True) == Pipeline.of("hair")


@pytest.mark.parametrize(
    ("settings", "cause"), [(("blur",), "Unknown step blur"), (("", 0), "sigma"), (("", float("nan")), "sigma")]
)
def test_wrong_settings_are_named(settings, cause):
    with pytest.raises(DermappError, match=cause):
        Pipeline.of(*settings)
