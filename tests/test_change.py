from dataclasses import replace

import cv2
import numpy as np
import pytest

from dermapp import alignment, analysis, artefacts, change, images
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


def captioned(pixels):
    return growth.with_lens_marks(images.load(pixels)).pixels


MARKS = {"caption": captioned, "slide": lambda pixels: captioned(artefacts.margin(pixels, 0.15, (255, 255, 255)))}


@pytest.mark.parametrize("mark", MARKS.values(), ids=MARKS)
def test_marks_that_two_lesions_share_do_not_align_them(nevus, melanoma, mark):
    first, second = (
        visit(images.load(mark(images.load(path).pixels)), mm_per_pixel=0.02) for path in (nevus, melanoma)
    )
    assert list(alignment._proposals(first.pixels, second.pixels)), "the marks must match, or this proves nothing"
    found = change.compare(first, second)
    assert found.aligned is None and found.growth is None


def test_marks_do_not_turn_the_alignment_of_a_real_retake(data):
    photos = [images.load(data / f"ham10000/images/ISIC_{number}.jpg").pixels for number in ("0026223", "0027002")]
    photos = [cv2.resize(photo, (600, 450), interpolation=cv2.INTER_CUBIC) for photo in photos]
    plain, marked = ([visit(images.load(mark(photo))) for photo in photos] for mark in (np.copy, captioned))
    assert next(alignment._proposals(*(each.pixels for each in marked))) == pytest.approx(np.eye(2, 3), abs=1)
    middle = [300, 225, 1]
    assert alignment.transform(*marked) @ middle == pytest.approx(alignment.transform(*plain) @ middle, abs=5)
    assert alignment.transform(*marked)[:, :2] == pytest.approx(alignment.transform(*plain)[:, :2], abs=0.05)


def test_a_lesion_that_has_changed_throughout_is_aligned_by_its_skin(earlier, melanoma):
    other = cv2.resize(images.load(melanoma).pixels[120:330, 160:440], earlier.mask.shape[::-1])
    changed = visit(earlier.picture, pixels=np.where(earlier.mask[..., None], other, earlier.pixels)[::-1, ::-1].copy())
    assert alignment.transform(earlier, changed)[:, :2] == pytest.approx(-np.eye(2), abs=0.01)
