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
