import cv2
import numpy as np
import pytest

import dermapp
from dermapp import artefacts, images
from dermapp.field import Field, within_ring
from dermapp.preprocess import Pipeline
from dermapp.research import splits

BLACK, WHITE = (0, 0, 0), (255, 255, 255)


@pytest.fixture(scope="module")
def picture(drawn):
    return images.fit(drawn[0], 400)


def padded(rgb, top, bottom, left, right, colour=WHITE):
    return cv2.copyMakeBorder(rgb, top, bottom, left, right, cv2.BORDER_CONSTANT, value=colour)


@pytest.mark.parametrize("seed", range(12))
def test_a_flat_margin_of_any_colour_on_any_sides_is_cut_exactly(picture, seed):
    rng = np.random.default_rng(seed)
    colour = [WHITE, BLACK, (128, 128, 128), (20, 40, 130)][seed % 4]
    framed = padded(picture, *(rng.integers(20, 100, 4) * (rng.random(4) < 0.7)).tolist(), colour)
    np.testing.assert_array_equal(Field.of(framed).cut(framed), picture)


def test_a_captioned_and_compressed_figure_on_a_slide_is_found(picture):
    figure = padded(picture, 20, 50, 20, 20)
    cv2.putText(figure, "Figure 2. Left arm", (20, 335), cv2.FONT_HERSHEY_SIMPLEX, 0.5, BLACK)
    field = Field.of(images.resave(padded(figure, 30, 30, 70, 70, (20, 40, 130)), 80))
    assert (*field.origin, *field.size) == pytest.approx((90, 50, 400, 300), abs=4)


def test_a_small_round_field_is_cut_from_its_surround_and_a_wide_one_is_left(picture):
    round_field = artefacts.oval(picture, BLACK)
    framed = padded(round_field, 100, 60, 90, 110, BLACK)
    cv2.putText(framed, "2024-03-02 20x", (5, 450), cv2.FONT_HERSHEY_SIMPLEX, 0.5, WHITE)
    field = Field.of(framed)
    assert (*field.origin, *field.size) == pytest.approx((90, 100, 400, 300), abs=5)
    assert Field.of(round_field).is_whole


def test_an_oval_on_white_is_read_as_an_oval_on_black(picture):
    on_white = artefacts.oval(picture, WHITE)
    differs = cv2.absdiff(Field.of(on_white).cut(on_white), artefacts.oval(picture, BLACK)).max(axis=2) > 10
    assert differs.mean() < 0.04


def test_a_lesion_on_skin_that_is_burnt_out_is_no_picture_in_a_margin(drawn):
    assert Field.of(cv2.convertScaleAbs(drawn[0], alpha=2.2)).is_whole


def test_a_square_on_flat_skin_is_no_picture_in_a_margin():
    assert Field.of(padded(np.full((150, 150, 3), 60, np.uint8), 100, 100, 100, 100, (225, 175, 155))).is_whole


def test_dermoscopy_without_a_margin_is_read_whole(data):
    paths = splits.development().query("source in ['rosendahl', 'vidir_molemax']").sample(400, random_state=0)["path"]
    assert [path for path in paths if not Field.of(images.load(path).pixels).is_whole] == []


@pytest.mark.parametrize("rgb", [np.zeros((1, 1, 3)), np.full((2, 600, 3), 255), np.zeros((300, 300, 3))])
def test_a_frame_with_nothing_in_it_is_whole(rgb):
    assert Field.of(rgb.astype(np.uint8)).is_whole


@pytest.mark.parametrize("seed", range(40))
def test_flat_blocks_leave_a_field_that_turns_with_the_image(seed):
    rng = np.random.default_rng(seed)
    blocks = rng.choice([0, 30, 128, 255], (*rng.integers(1, 5, 2), 1)).repeat(3, axis=2).astype(np.uint8)
    rgb = cv2.resize(blocks, rng.integers(96, 400, 2).tolist(), interpolation=cv2.INTER_NEAREST)
    turned = np.rot90(rgb)
    assert min(Field.of(rgb).size) >= 96
    np.testing.assert_array_equal(Field.of(turned).cut(turned), np.rot90(Field.of(rgb).cut(rgb)))


@pytest.mark.parametrize("steps", ["", "hair,constancy,equalize,gaussian"])
def test_a_margin_changes_no_result_and_moves_each_drawing_with_the_picture(picture, steps):
    clean, framed = (dermapp.analyze(rgb, steps) for rgb in (picture, padded(picture, 30, 80, 120, 40)))
    assert framed.to_dict() == clean.to_dict() | {"field_of_view": [120, 30, 400, 300]}

    def moved(array, outside=0):
        return np.pad(array, ((30, 80), (120, 40)), constant_values=outside)

    before, after = clean.reading, framed.reading
    np.testing.assert_array_equal(after.mask, moved(before.mask))
    np.testing.assert_array_equal(after.cnn.gradcams[0].heat("MEL"), moved(before.cnn.gradcams[0].heat("MEL")))
    np.testing.assert_array_equal(after.measurements.abcd.color_map, moved(before.measurements.abcd.color_map, -1))
    offsets = after.measurements.abcd.diameter_line - before.measurements.abcd.diameter_line
    np.testing.assert_allclose(offsets, [[120, 30]] * 2)


def test_an_outline_drawn_on_the_margin_is_still_measured(picture):
    framed = dermapp.analyze(padded(picture, 0, 0, 150, 0)).under(Pipeline.of("hair"))
    outline = np.zeros_like(framed.reading.mask)
    outline[100:160, 20:100] = True
    assert framed.corrected(outline, None).reading.measurements.abcd.diameter_px == pytest.approx(100, abs=3)


def test_underexposure_moves_the_answer_little(melanoma, nevus):
    for path in (melanoma, nevus):
        rgb = images.load(path).pixels
        bright, dim = (dermapp.analyze(cv2.convertScaleAbs(rgb, alpha=gain)).verdict for gain in (0.7, 0.35))
        assert dim.flagged_for == bright.flagged_for
        assert dim.probabilities == pytest.approx(bright.probabilities, abs=0.03)


def test_a_ring_is_found_and_most_of_a_black_lesion_that_runs_into_it_is_kept(picture):
    height, width = picture.shape[:2]
    blotched = cv2.circle(picture.copy(), (width // 4, height // 2), height // 3, BLACK, -1)
    field = artefacts.oval(np.full_like(picture, 255), BLACK)[..., 0] > 127
    assert within_ring(picture).all() and within_ring(blotched).all()
    assert (within_ring(artefacts.oval(picture, BLACK)) == field).mean() > 0.99
    ringed = within_ring(artefacts.oval(blotched, BLACK))
    assert ringed[field & ~blotched.any(axis=2)].mean() > 0.8 and not ringed[:20, :20].any()


def test_the_middle_of_a_black_frame_is_still_within_the_ring():
    assert within_ring(np.zeros((224, 224, 3), np.uint8))[70:154, 70:154].all()
