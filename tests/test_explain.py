import numpy as np
import pytest

from dermapp.explain import GradCam
from dermapp.field import Field


def test_the_share_inside_and_a_class_with_no_heat():
    evidence = np.full((2, 2, 7), -1, np.float32)
    evidence[..., 0] = [[3, 1], [-5, 0]]
    gradcam, mask = GradCam("net", evidence, Field.whole((2, 2))), np.array([[True, False], [True, False]])
    assert gradcam.share_inside("MEL", mask) == pytest.approx(0.75)
    assert gradcam.share_inside("NV", mask) is None


def test_what_the_network_did_not_read_is_not_painted_as_no_evidence():
    box, rgb = Field((8, 8), slice(2, 6), slice(0, 4)), np.full((8, 8, 3), 200, np.uint8)
    painted = GradCam("net", np.zeros((2, 2, 7), np.float32), box).overlay(rgb, "MEL")
    np.testing.assert_array_equal((painted != rgb).any(axis=2), box.paste(np.ones((4, 4), bool)))
