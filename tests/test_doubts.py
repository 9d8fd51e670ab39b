import cv2
import numpy as np
import pytest

import dermapp
from dermapp import artefacts, images
from dermapp.doubts import GLARE, SWAPPED, doubts
from dermapp.inputs import Frame
from dermapp.research import splits

FAULTS = {
    SWAPPED: lambda rgb: rgb[..., ::-1],
    GLARE: lambda rgb: artefacts.glare(rgb, np.random.default_rng(0)),
}
each_fault = pytest.mark.parametrize("fault", FAULTS, ids=["swapped", "glare"])


@each_fault
def test_an_image_with_a_fault_is_refused_where_it_would_be_cleared(nevus, fault):
    result = dermapp.analyze(FAULTS[fault](images.load(nevus).pixels))
    assert (result.status, result.reason, result.flagged) == ("refused", fault, None)


def test_a_flag_stands_with_the_fault_as_a_warning(melanoma):
    result = dermapp.analyze(FAULTS[GLARE](images.load(melanoma).pixels))
    assert result.flagged and GLARE in result.warnings


def test_a_melanoma_read_by_opencv_is_not_cleared(melanoma):
    result = dermapp.analyze(cv2.imread(str(melanoma)))
    assert SWAPPED in (result.reason, *result.warnings)


def test_a_blue_light_is_no_swap(drawn):
    assert doubts(Frame((drawn[0] * [0.55, 0.8, 1]).astype(np.uint8))) == ()


def test_a_blue_nevus_is_no_swap():
    skin = np.full((450, 600, 3), (220, 175, 155), np.uint8)
    assert doubts(Frame(cv2.circle(skin, (300, 225), 130, (50, 65, 105), -1))) == ()


def test_white_around_the_picture_is_no_glare(drawn):
    white = (255, 255, 255)
    assert doubts(Frame(artefacts.margin(drawn[0], 0.6, white))) == doubts(Frame(artefacts.oval(drawn[0], white))) == ()


@each_fault
def test_most_faults_are_found_and_real_images_have_none(data, fault):
    paths = splits.development().query("split == 'validation'").sample(100, random_state=0)["path"]
    pictures = [images.load(path).pixels for path in paths]
    assert sum(fault in doubts(Frame(rgb)) for rgb in pictures) <= 1
    assert sum(fault in doubts(Frame(FAULTS[fault](rgb).copy())) for rgb in pictures) >= 85
