import numpy as np
import pytest

from dermapp.inputs import SIDE, Pose


@pytest.mark.parametrize("seed", range(5))
def test_every_turn_and_mirror_has_the_same_pose_and_comes_back(seed):
    image = np.random.default_rng(seed).integers(0, 256, (SIDE, SIDE, 3), np.uint8)
    posed = Pose.of(image).apply(image)
    for variant in (np.rot90(side, turns) for side in (image, image[::-1]) for turns in range(4)):
        pose = Pose.of(variant)
        np.testing.assert_array_equal(pose.apply(variant), posed)
        np.testing.assert_array_equal(pose.undo(posed), variant)
