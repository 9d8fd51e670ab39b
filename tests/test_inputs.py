import numpy as np
import pytest

from dermapp import artefacts
from dermapp.inputs import SIDE, Pose, network_input, square


@pytest.mark.parametrize("seed", range(5))
def test_every_turn_and_mirror_has_the_same_pose_and_comes_back(seed):
    image = np.random.default_rng(seed).integers(0, 256, (SIDE, SIDE, 3), np.uint8)
    posed = Pose.of(image).apply(image)
    for variant in (np.rot90(side, turns) for side in (image, image[::-1]) for turns in range(4)):
        pose = Pose.of(variant)
        np.testing.assert_array_equal(pose.apply(variant), posed)
        np.testing.assert_array_equal(pose.undo(posed), variant)


def test_a_flat_middle_leaves_the_pose_to_the_edges():
    image = np.full((SIDE, SIDE, 3), 90, np.uint8)
    image[3, 40] = 200
    turned = np.rot90(image)
    np.testing.assert_array_equal(Pose.of(turned).apply(turned), Pose.of(image).apply(image))


@pytest.mark.parametrize("mark", [lambda rgb, rng: artefacts.ring(rgb, rng)[0], artefacts.ruler, artefacts.ink])
def test_a_mark_around_the_lesion_does_not_turn_it(drawn, mark):
    image, rng = square(drawn[0]), np.random.default_rng(0)
    assert {Pose.of(mark(image, rng)) for _ in range(20)} == {Pose.of(image)}


def test_the_networks_input_keeps_fine_brightness_and_loses_fine_hue():
    checks = (np.indices((SIDE, SIDE)).sum(axis=0) % 2 * 2 - 1)[..., None]
    brightness, hue = ((128 + checks * step).astype(np.uint8) for step in ([20, 20, 20], [20, -10, 0]))
    np.testing.assert_array_equal(network_input(brightness), brightness)
    assert np.ptp(network_input(hue), axis=(0, 1)).max() <= 1


def test_a_small_box_is_enlarged_without_blur_and_a_long_one_shrunk_without_moire():
    waves = np.tile(128 + 60 * np.sin(np.arange(140) * np.pi / 2 + 1)[:, None, None], (1, 210, 3)).astype(np.uint8)
    assert square(waves).std() > 0.95 * waves.std()
    stripes = np.tile((np.arange(600) % 2 * 200)[None, :, None], (200, 1, 3)).astype(np.uint8)
    assert square(stripes).std() < 25
