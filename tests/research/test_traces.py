import cv2
import numpy as np
import pytest

from dermapp import segment
from dermapp.inputs import square
from dermapp.research import traces


@pytest.mark.parametrize("name", traces.TRACES)
@pytest.mark.parametrize("sized", [square, np.copy])
def test_a_trace_changes_a_copy_and_leaves_the_lesion_in_its_place(drawn, name, sized):
    rgb = sized(drawn[0])
    traced, again = (traces.TRACES[name](rgb, np.random.default_rng(0)) for _ in range(2))
    assert (traced.shape, traced.dtype) == (rgb.shape, np.uint8)
    assert np.array_equal(rgb, sized(drawn[0])) and np.array_equal(traced, again) and not np.array_equal(traced, rgb)
    coarse = [cv2.resize(each[..., 1], (14, 14), interpolation=cv2.INTER_AREA).ravel() for each in (rgb, traced)]
    assert np.corrcoef(coarse)[0, 1] > 0.9


def test_a_drawn_outline_runs_along_the_automatic_one(drawn):
    rgb, lesion = drawn[0], segment.outline(drawn[0])
    changed = (traces.outlined(rgb, np.random.default_rng(0)) != rgb).any(axis=2)
    edge = cv2.morphologyEx(lesion.astype(np.uint8), cv2.MORPH_GRADIENT, np.ones((15, 15), np.uint8)) > 0
    assert changed.any() and edge[changed].all()
