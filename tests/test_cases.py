import base64
import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from dermapp import casefile, cases, images, report
from dermapp.cases import Case
from dermapp.errors import DermappError
from dermapp.field import Field

FIXTURE = Path(__file__).with_name("fixtures") / "version1.dermapp"


def test_an_outline_moves_the_features_and_never_the_verdict(plain):
    square = np.zeros((450, 600), bool)
    square[125:325, 200:400] = True
    corrected = Case(plain.picture, square).with_field_width(12).analyze(plain)
    assert corrected.reading.measurements.abcd.diameter_mm == pytest.approx(4 * 2**0.5, rel=0.02)
    assert corrected.predictions["classical"].probabilities != plain.predictions["classical"].probabilities
    assert corrected.verdict == plain.verdict


def test_a_ruler_and_a_crop_work_in_the_originals_pixels(drawn):
    original = images.fit(drawn[0], 2400)
    case = replace(Case.of(original, "a"), entries={"veil": 1}).with_ruler(np.array([[0, 0], [300, 400.0]]), 10)
    assert case.field_width == pytest.approx(12)
    crop = case.cropped(np.array([[450, 375], [150, 75]]) / [600, 450])
    assert (crop.picture.size, crop.picture.pixels.shape, crop.entries) == ((1200, 1200), (600, 600, 3), {})
    assert crop.field_width == pytest.approx(6) and cases.CROPPED in crop.picture.notes
    np.testing.assert_array_equal(crop.picture.pixels, images.fit(original[300:1500, 600:1800], 600))


@pytest.fixture(scope="module")
def detailed():
    """Detail that the working copy can't hold."""
    return np.random.default_rng(0).integers(0, 256, (1800, 2400, 3), np.uint8)


def test_a_crop_of_a_crop_is_still_cut_from_the_original(detailed):
    middle = np.array([[0.25, 0.25], [0.75, 0.75]])
    twice = Case.of(detailed, "a").cropped(middle).cropped(middle)
    np.testing.assert_array_equal(twice.picture.pixels, detailed[675:1125, 900:1500])
    assert twice.picture.size == (600, 450)


def test_the_close_view_is_the_originals_and_in_a_saved_case_the_working_copys(detailed):
    case, box = Case.of(detailed, "a"), Field((450, 600), slice(100, 250), slice(50, 250))
    np.testing.assert_array_equal(case.close_view(box), detailed[400:1000, 200:1000])
    saved, _ = casefile.open_file(casefile.dumps(case), "a")
    np.testing.assert_array_equal(saved.close_view(box), box.cut(case.picture.pixels))


def test_an_empty_crop_is_refused(plain):
    with pytest.raises(DermappError, match="empty"):
        Case(plain.picture).cropped(np.array([[0.5, 0.1], [0.5, 0.9]]))


@pytest.mark.parametrize(
    "change",
    [{"mm_per_pixel": 5.0}, {"mm_per_pixel": np.nan}, {"notes": "x" * 1001}, {"entries": {"border": 9}}],
)
def test_impossible_entries_are_refused(plain, change):
    with pytest.raises(DermappError):
        Case(plain.picture, **change)


def test_a_saved_case_reopens_whole(plain, drawn):
    case = Case(plain.picture, drawn[1], 0.02, {"structures": 3}, "Žofia Ωμέγα", "line 1\nline 2")
    opened, origin = casefile.open_file(casefile.dumps(case), "renamed.jpg")
    np.testing.assert_array_equal(opened.picture.pixels, case.picture.pixels)
    np.testing.assert_array_equal(opened.outline, case.outline)
    assert casefile.dumps(opened) == casefile.dumps(case) and "other models" not in origin


def test_a_case_of_version_1_opens_whole():
    case, origin = casefile.open_file(FIXTURE.read_bytes(), FIXTURE.name)
    assert (case.patient, case.notes, case.entries) == ("Žofia Ωμέγα", "Itches.\nSeen in May.", {"structures": 3})
    assert (case.picture.name, case.picture.size, case.field_width) == ("drawn.png", (600, 450), 12)
    assert (case.picture.mm_per_pixel, case.picture.notes) == (0.03, (cases.CROPPED,))
    assert (case.picture.pixels.shape, case.outline.sum()) == ((120, 160, 3), 80 * 60)
    assert "other models" in origin


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "upgrade"),
        ({"image": "AAAA"}, "damaged"),
        ({"size": [0, 0]}, "damaged"),
        ({"entries": {"veil": "yes"}}, "No checklist"),
    ],
)
def test_a_bad_case_names_its_cause(change, cause):
    with pytest.raises(DermappError, match=cause):
        casefile.open_file(json.dumps(json.loads(FIXTURE.read_bytes()) | change).encode(), "a")


def test_nothing_that_is_saved_holds_the_files_tags(drawn):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x013B] = "Secret Name"
    Image.fromarray(drawn[0]).save(file, "JPEG", exif=exif, comment="Secret Name")
    case = replace(casefile.open_file(file.getvalue(), "a.jpg")[0], notes="Seen")
    image = Image.open(io.BytesIO(base64.b64decode(json.loads(casefile.dumps(case))["image"])))
    assert image.info == {} and b"Secret" not in casefile.dumps(case) + report.render(case, case.analyze())
