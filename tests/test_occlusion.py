import numpy as np
import pytest

import dermapp
from dermapp import artefacts, images, segment
from dermapp.doubts import COVERED, CUT_OFF
from dermapp.inputs import Frame
from dermapp.occlusion import is_covered, is_cut_off


def saved_again(rgb, quality=85):
    return Frame(images.resave(rgb, quality))


def off_target(rgb):
    return artefacts.off_target(rgb, segment.outline(rgb))


@pytest.mark.parametrize("quality", [75, 95])
def test_a_box_is_noticed(validation_pictures, quality):
    rng = np.random.default_rng(0)
    assert sum(is_covered(saved_again(artefacts.boxed(rgb, rng), quality)) for rgb in validation_pictures) >= 56


@pytest.mark.parametrize(
    "change",
    [
        np.copy,
        lambda rgb: images.resave(rgb, 30),
        lambda rgb: artefacts.margin(rgb, 0.4, (255, 255, 255)),
        lambda rgb: artefacts.margin(artefacts.oval(rgb, (0, 0, 0)), 0.35, (0, 0, 0)),
        lambda rgb: artefacts.glare(rgb, np.random.default_rng(0)),
        lambda rgb: rgb * (np.indices(rgb.shape).max(axis=0) > 40),
    ],
    ids=["as it is", "JPEG blocks", "margin", "small field", "glare", "a box in the corner"],
)
def test_a_lesion_in_full_view_is_not_covered(validation_pictures, change):
    assert not any(is_covered(saved_again(change(rgb))) for rgb in validation_pictures)


def test_most_lesions_at_one_side_are_noticed_and_no_centred_one(validation_pictures):
    assert not any(is_cut_off(Frame(rgb)) for rgb in validation_pictures)
    assert sum(is_cut_off(saved_again(off_target(rgb))) for rgb in validation_pictures) > 30


def test_a_whole_lesion_at_one_side_is_not_cut_off(drawn):
    rgb, lesion = drawn
    frame = Frame(artefacts.wide_angle(rgb, lesion)[:, 380:])
    assert segment.off_centre(frame, 1).min() > segment.CENTRED and not is_cut_off(frame)


@pytest.mark.parametrize(
    ("change", "reason"), [(off_target, CUT_OFF), (lambda rgb: artefacts.boxed(rgb, np.random.default_rng(0)), COVERED)]
)
def test_a_partly_hidden_lesion_is_never_cleared_however_it_is_turned(nevus, change, reason):
    hidden = change(images.load(nevus).pixels)
    for turns in range(4):
        result = dermapp.analyze(np.rot90(hidden, turns))
        assert result.flagged is not False and reason in (result.reason, *result.warnings)
