from dataclasses import replace

import numpy as np
import pytest

from dermapp import analysis, change, images
from dermapp.research import growth


def visit(picture, **changes):
    return analysis.read(replace(picture, **changes))


@pytest.fixture(scope="module")
def earlier(nevus):
    """With a margin of skin, since the lesion all but touches the top of its frame."""
    picture = images.load(nevus)
    return visit(picture, pixels=np.pad(picture.pixels, ((60, 30), (60, 60), (0, 0)), "edge"), mm_per_pixel=0.02)


def later(earlier, amount, **changes):
    return visit(growth.revisit(earlier.picture, earlier.mask, amount, np.random.default_rng(0)), **changes)


@pytest.mark.parametrize("amount", [0, 0.3])
def test_known_growth_is_measured_and_none_is_never_called_stable(earlier, amount):
    found = change.compare(earlier, later(earlier, amount))
    assert found.growth == pytest.approx(amount, abs=0.12) and found.grew == bool(amount)
    assert not found.in_part and "at least" not in found.sentence
    assert "stable" not in found.sentence.lower() and (amount or "does not exclude" in found.sentence)


def cut(reading):
    """Without the lesion's top twentieth."""
    rows = np.flatnonzero(reading.mask.any(axis=1))
    return visit(reading.picture, pixels=reading.pixels[rows[len(rows) // 20] :])


def test_a_lesion_that_grew_out_of_the_frame_has_grown_at_least_what_shows(earlier):
    found = change.compare(earlier, cut(later(earlier, 0.4)))
    assert found.grew and found.growth < 0.5 and "at least" in found.sentence


def test_a_lesion_cut_off_by_the_frame_never_shrinks_and_is_no_baseline(earlier):
    for found in (change.compare(earlier, cut(later(earlier, 0))), change.compare(cut(earlier), later(earlier, 0.3))):
        assert found.growth is None and "runs off the frame" in found.sentence


def test_the_change_map_shows_growth_and_not_the_light(earlier):
    same, grown = (change.compare(earlier, later(earlier, amount)).aligned.change for amount in (0, 0.3))
    assert np.median(same[same > 0]) < 3 and (grown > 10).sum() > 3 * (same > 10).sum()


def test_without_a_scale_no_growth_is_claimed(earlier):
    found = change.compare(earlier, later(earlier, 0.3, mm_per_pixel=None))
    assert found.aligned and found.growth is None and "scale" in found.sentence


def test_another_lesion_is_not_aligned(earlier, melanoma):
    found = change.compare(earlier, visit(images.load(melanoma), mm_per_pixel=0.02))
    assert found.aligned is None and found.growth is None and "aligned" in found.sentence
