import json

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

import dermapp
from dermapp import artefacts, casefile, example, images
from dermapp.cases import Case
from dermapp.doubts import COLD, COVERED, DARK, GLARE, INDEXED, TINTED, doubts
from dermapp.inputs import Frame
from dermapp.research import splits
from dermapp.research.forms import dicom, saved

FAULTS = {
    COLD: lambda rgb: rgb[..., ::-1],
    GLARE: lambda rgb: artefacts.glare(rgb, np.random.default_rng(0)),
    DARK: lambda rgb: rgb // 8,
    INDEXED: artefacts.indexed,
    TINTED: lambda rgb: images.resave(artefacts.sepia(rgb), 90),
}
INDEXED_FILES = {
    "PNG": lambda image: saved(image, "PNG"),
    "TIFF": lambda image: saved(image, "TIFF"),
    "BMP": lambda image: saved(image, "BMP"),
    "with transparency": lambda image: saved(image, "PNG", transparency=0),
    "saved again as RGB": lambda image: saved(image.convert("RGB"), "PNG"),
    "DICOM": lambda image: dicom(image.convert("RGB")),
    "array": lambda image: np.asarray(image.convert("RGB")),
}
each_fault = pytest.mark.parametrize("fault", FAULTS, ids=["swapped", "glare", "dark", "indexed", "tinted"])


def doubts_about(source):
    picture = images.load(source)
    return doubts(Frame(picture.pixels), picture.few_colours)


@pytest.fixture(scope="module")
def large_indexed(drawn):
    image = Image.fromarray(drawn[0]).resize((1800, 1350))
    return image.quantize(palette=image.quantize())


@each_fault
def test_an_image_with_a_fault_is_refused_where_it_would_be_cleared(nevus, fault):
    result = dermapp.analyze(FAULTS[fault](images.load(nevus).pixels))
    assert (result.status, result.reason, result.flagged) == ("refused", fault, None)


def test_a_flag_stands_with_the_fault_as_a_warning(melanoma):
    result = dermapp.analyze(FAULTS[GLARE](images.load(melanoma).pixels))
    assert result.flagged and GLARE in result.warnings


def test_a_melanoma_read_by_opencv_is_not_cleared(melanoma):
    result = dermapp.analyze(cv2.imread(str(melanoma)))
    assert COLD in (result.reason, *result.warnings)


@pytest.mark.parametrize("form", INDEXED_FILES)
def test_a_palette_is_noticed_though_shrinking_blends_its_colours(large_indexed, form):
    picture = images.load(INDEXED_FILES[form](large_indexed))
    assert not images.has_few_colours(picture.pixels)
    assert doubts_about(picture) == (INDEXED,)


def test_a_palette_is_remembered_by_a_crop_and_a_saved_case(large_indexed):
    cropped = Case(images.load(saved(large_indexed, "PNG"))).cropped(np.array([[0.1, 0.1], [0.9, 0.9]]))
    opened, _ = casefile.open_file(casefile.dumps(cropped), "case")
    assert doubts_about(opened.picture) == (INDEXED,)


@pytest.mark.parametrize(("change", "found"), [(np.copy, ()), (artefacts.indexed, (INDEXED,))])
def test_a_case_that_does_not_say_has_its_colours_counted(drawn, change, found):
    content = json.loads(casefile.dumps(Case(images.load(change(drawn[0])))))
    del content["few_colours"]
    assert doubts_about(casefile.open_file(json.dumps(content).encode(), "case")[0].picture) == found


def test_twelve_bits_in_a_file_of_sixteen_are_called_dark_and_nothing_else(drawn):
    assert doubts_about(cv2.imencode(".tiff", drawn[0][..., ::-1].astype(np.uint16) * 16)[1].tobytes()) == (DARK,)


def test_light_that_can_be_made_up_is_not_dark(drawn):
    assert doubts_about(drawn[0] // 3) == ()


def test_a_drawn_lesion_of_one_colour_is_no_sepia_print():
    assert doubts_about(example.draw(example.Drawing(colors=1))[0]) == ()


def test_a_duotone_has_one_hue(drawn):
    toned = ImageOps.colorize(Image.fromarray(drawn[0]).convert("L"), "black", "white", "#a07850")
    assert doubts_about(saved(toned, "JPEG")) == (TINTED,)


def test_a_negative_is_named_and_nothing_else(validation_pictures):
    assert sum(doubts_about(255 - rgb) == (COLD,) for rgb in validation_pictures) >= 55


def test_a_blue_light_is_no_swap(drawn):
    assert doubts(Frame((drawn[0] * [0.55, 0.8, 1]).astype(np.uint8))) == ()


def test_a_blue_nevus_is_no_swap():
    skin = np.full((450, 600, 3), (220, 175, 155), np.uint8)
    # The disc is drawn flat, so it is a patch of paint and nothing else.
    assert doubts(Frame(cv2.circle(skin, (300, 225), 130, (50, 65, 105), -1))) == (COVERED,)


def test_white_around_the_picture_is_no_glare(drawn):
    white = (255, 255, 255)
    assert doubts(Frame(artefacts.margin(drawn[0], 0.6, white))) == doubts(Frame(artefacts.oval(drawn[0], white))) == ()


@each_fault
def test_most_faults_are_found_and_real_images_have_none(data, fault):
    paths = splits.development().query("split == 'validation'").sample(100, random_state=0)["path"]
    pictures = [images.load(path).pixels for path in paths]
    assert sum(fault in doubts_about(rgb) for rgb in pictures) <= 1
    assert sum(fault in doubts_about(FAULTS[fault](rgb)) for rgb in pictures) >= 85
