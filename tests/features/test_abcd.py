import cv2
import numpy as np
import pytest

from dermapp import artefacts
from dermapp.errors import DermappError
from dermapp.features import COLORS, TDS_BANDS, measure, tds_band

BLACK, BLUE = (25, 20, 20), (105, 100, 125)


def test_an_even_ellipse_is_symmetric_and_ends_abruptly_all_round(ellipse, paint):
    mask = ellipse(160, 90)
    abcd = measure(paint(mask), mask).abcd
    assert (abcd.asymmetry, abcd.border, abcd.color_names, abcd.incomplete) == (0, 8, ("dark_brown",), False)
    assert abcd.tds(3) == 0.8 + 0.5 + 1.5
    assert abcd.tds_range == (1.8, 3.8)
    long, short = (np.abs(axis.line[0] - axis.line[1]) for axis in abcd.axes)
    assert [*long, *short] == pytest.approx([320, 0, 0, 180], abs=8)


def test_a_black_half_makes_one_axis_asymmetric_in_colour(ellipse, paint):
    mask = ellipse(160, 110)
    rgb = paint(mask)
    rgb[mask & (np.arange(600) < 300)] = BLACK
    abcd = measure(rgb, mask).abcd
    assert abcd.asymmetry == 1
    (axis,) = (axis for axis in abcd.axes if axis.asymmetric)
    assert "colour" in axis.asymmetric_in and "contour" not in axis.asymmetric_in
    assert axis.line[:, 0] == pytest.approx(300, abs=4)


def test_three_colours_that_no_fold_matches(ellipse, paint):
    mask = ellipse(150, 150)
    y, x = np.indices(mask.shape)
    third = (np.arctan2(y - 224.5, x - 299.5) % (2 * np.pi) * 3 / (2 * np.pi)).astype(int)
    rgb = paint(mask)
    rgb[mask & (third == 0)], rgb[mask & (third == 1)] = BLACK, BLUE
    abcd = measure(rgb, mask).abcd
    assert abcd.asymmetry == 2
    assert abcd.color_names == ("dark_brown", "blue_gray", "black")
    assert [abcd.color_shares[name] for name in abcd.color_names] == pytest.approx([1 / 3] * 3, abs=0.03)
    assert sum(abcd.color_shares.values()) == pytest.approx(1)
    assert [COLORS[abcd.color_map[at]] for at in ((290, 340), (225, 220))] == ["black", "blue_gray"]
    assert np.mean((abcd.color_map >= 0) == mask) > 0.995


def test_contour_alone_can_be_asymmetric(paint):
    mask = np.zeros((450, 600), bool)
    mask[60:390, 180:270] = mask[300:390, 180:510] = True  # an L, which only its diagonal folds evenly
    abcd = measure(paint(mask), mask).abcd
    assert abcd.asymmetry >= 1
    assert any("contour" in axis.asymmetric_in for axis in abcd.axes)


def test_structure_is_compared_where_mean_colour_is_the_same(ellipse, paint):
    mask = ellipse(160, 110)
    y, x = np.indices(mask.shape)
    pattern = 55 * np.sign(np.sin(x / 3) * np.sin(y / 2.5)) * (mask & (x < 300))
    abcd = measure((paint(mask) + pattern[..., None]).astype(np.uint8), mask).abcd
    assert ["structure" in axis.asymmetric_in for axis in abcd.axes] == [False, True]


def test_border_counts_the_sectors_that_end_abruptly_not_the_ragged_ones(ellipse, paint):
    mask = ellipse(150, 120)
    sharp = paint(mask)
    faded = cv2.GaussianBlur(sharp, (0, 0), 25)
    assert measure(faded, mask).abcd.border == 0
    abcd = measure(np.hstack([sharp[:, :300], faded[:, 300:]]), mask).abcd
    assert abcd.border == 4
    assert all(sector.abrupt == (sector.points[:, 0].mean() < 300) for sector in abcd.sectors)


def test_a_lesion_that_leaves_the_frame_is_incomplete(ellipse, paint):
    mask = ellipse(170, 170, (30, 225))
    abcd = measure(paint(mask), mask).abcd
    assert abcd.incomplete
    assert 2 <= sum(sector.on_frame for sector in abcd.sectors) <= 4
    assert all(sector.abrupt != sector.on_frame for sector in abcd.sectors)


@pytest.mark.parametrize(("centre", "incomplete"), [((300, 225), False), ((450, 225), True)])
def test_a_lesion_that_runs_into_the_ring_is_incomplete(ellipse, paint, centre, incomplete):
    field = ellipse(220, 220)
    mask = ellipse(110, 110, centre) & field
    assert measure(paint(mask) * field[..., None], mask).abcd.incomplete == incomplete


def test_bands_follow_stolzs_thresholds():
    assert [TDS_BANDS.index(tds_band(score)) for score in (4.7, 4.8, 5.4, 5.5)] == [0, 1, 1, 2]


@pytest.mark.parametrize("structures", [0, 6])
def test_structures_out_of_range_are_refused(mottled, structures):
    with pytest.raises(DermappError, match="1 to 5"):
        measure(*mottled).abcd.tds(structures)


def haired(rgb, rng):
    return artefacts.hair(rgb, rng, 20)


@pytest.mark.parametrize("clutter", [haired, artefacts.glints, artefacts.bubbles])
@pytest.mark.parametrize(("softness", "border"), [(1, 8), (25, 0)])
def test_clutter_on_the_skin_is_not_scored(ellipse, paint, clutter, softness, border):
    mask = ellipse(150, 120)
    rgb = cv2.GaussianBlur(paint(mask), (0, 0), softness)
    shares = measure(rgb, mask).abcd.color_shares
    for seed in range(4):
        abcd = measure(clutter(rgb, np.random.default_rng(seed)), mask).abcd
        assert (abcd.asymmetry, abcd.border) == (0, border)
        assert abcd.color_shares == pytest.approx(shares, abs=0.05)


def test_mottled_skin_around_a_faint_lesion_is_no_abrupt_edge(ellipse, paint):
    mask = ellipse(150, 120)
    mottle = cv2.GaussianBlur(np.random.default_rng(0).normal(size=mask.shape), (0, 0), 4)
    faded = cv2.GaussianBlur(paint(mask, (195, 150, 130)), (0, 0), 25)
    rgb = np.clip(faded + 18 * mottle[..., None] / mottle.std(), 0, 255).astype(np.uint8)
    assert measure(rgb, mask).abcd.border == 0


def test_the_classical_model_still_reads_the_hair(ellipse, paint):
    mask = ellipse(150, 120)
    bare, hairy = (measure(rgb, mask).row for rgb in (paint(mask), haired(paint(mask), np.random.default_rng(0))))
    assert hairy["asymmetry_structure_mean"] > 3 * bare["asymmetry_structure_mean"]


@pytest.mark.parametrize("slack", [0, 10, 20])
@pytest.mark.parametrize(("softness", "border"), [(2, 8), (12, 0)])
def test_a_loose_outline_finds_the_same_border(ellipse, paint, slack, softness, border):
    rgb = cv2.GaussianBlur(paint(ellipse(150, 120)), (0, 0), softness)
    assert measure(rgb, ellipse(150 + slack, 120 + 0.75 * slack)).abcd.border == border
