from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import ThreadpoolController

from dermapp import datasets
from dermapp.errors import DermappError
from dermapp.features import COLORS, FEATURES, arrays, measure, shape


def test_every_feature_is_described_once(mottled):
    measured = measure(*mottled)
    assert list(measured.row) == list(FEATURES)
    assert len({feature.title for feature in FEATURES.values()}) == len(FEATURES)
    assert measured.lbp.shape == (26,) and measured.lbp.sum() == pytest.approx(1)
    assert COLORS == datasets.PH2_COLORS


def test_measuring_wakes_no_blas_thread_and_restores_the_programs_setting(mottled, monkeypatch):
    pools, seen, row = ThreadpoolController(), [], shape.row
    blas = pools.select(filepath=[pool["filepath"] for pool in pools.info() if "numpy" in pool["filepath"]])
    if not blas.info():
        pytest.skip("This NumPy brings no BLAS of its own.")

    def threads():
        return blas.info()[0]["num_threads"]

    monkeypatch.setattr(shape, "row", lambda lesion: seen.append(threads()) or row(lesion))
    before = threads()
    with ThreadPoolExecutor(4) as users:
        list(users.map(lambda _: measure(*mottled), range(8)))
    assert seen == [1] * 8 and threads() == before


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize("turns", range(4))
def test_turns_and_mirrors_change_nothing_and_the_drawing_follows(mottled, turns, mirror):
    def move(array):
        return np.rot90(array[::mirror], turns)

    rgb, mask = mottled
    before, after = measure(rgb, mask), measure(move(rgb), move(mask))
    assert after.row == pytest.approx(before.row, abs=2e-3)
    assert after.abcd.tds_range == before.abcd.tds_range
    assert np.mean(after.abcd.color_map == move(before.abcd.color_map)) > 0.995
    origin = move(np.stack(np.indices(mask.shape)[::-1], axis=-1))
    for moved, sector in zip(after.abcd.sectors, before.abcd.sectors, strict=True):
        x, y = np.rint(moved.points[0]).astype(int)
        assert origin[y, x] == pytest.approx(sector.points[0], abs=1)


def test_the_lights_colour_and_strength_cancel(mottled):
    rgb, mask = mottled
    before, after = measure(rgb, mask).row, measure(np.rint(rgb * [0.7, 0.8, 0.9]).astype(np.uint8), mask).row
    for name in ("lightness_p50", "redness_p50", "yellowness_p50"):
        assert after[name] == pytest.approx(before[name], abs=1)


def test_a_dark_ring_is_not_taken_for_skin(mottled, ellipse):
    rgb, mask = mottled
    before, after = measure(rgb, mask).row, measure(rgb * ellipse(190, 190)[..., None], mask).row
    for name in ("lightness_p50", "redness_p50", "skin_lightness_spread", "edge_sharpness"):
        assert after[name] == pytest.approx(before[name], abs=1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [(450, 600), (600, 3), (1, 1)])
@pytest.mark.parametrize("region", [np.s_[:1, :1], np.s_[:1], np.s_[:]])
@pytest.mark.parametrize("level", [0, 255, None])
def test_degenerate_lesions_give_finite_numbers(size, region, level):
    noise = np.random.default_rng(0).integers(256, size=(*size, 3), dtype=np.uint8)
    mask = np.zeros(size, bool)
    mask[region] = True
    measured = measure(noise if level is None else np.full_like(noise, level), mask)
    assert np.isfinite(list(measured.row.values())).all()
    assert len(measured.abcd.sectors) == 8 and measured.abcd.colors >= 1


def test_unsuitable_input_is_refused(mottled):
    rgb, mask = mottled
    for image, outline, cause in [
        (rgb, mask & False, "empty"),
        (rgb, mask.T, "bool mask of shape"),
        (rgb, mask.astype(np.uint8), "bool mask of shape"),
        (rgb / 255, mask, "uint8"),
    ]:
        with pytest.raises(DermappError, match=cause):
            measure(image, outline)


def test_no_colour_jumps_as_skin_comes_into_view_around_a_lesion_that_fills_the_frame():
    from_corner = np.add.outer(np.arange(224), np.arange(224))
    tones = np.select([from_corner < 25, from_corner < 90, from_corner < 300], [110, 170, 60], 130)
    rgb = (tones[..., None] * [1.3, 1, 0.8]).astype(np.uint8)
    rows = pd.DataFrame([measure(rgb, from_corner >= reach).row for reach in range(80)])
    levels = rows[["lightness_p50", "core_lightness", "rim_lightness", "skin_lightness_spread", "skin_redness"]]
    assert levels.diff().abs().max().max() < 3


def test_a_sample_keeps_its_pixels_when_the_region_loses_one():
    region = np.arange(30_000)
    before, after = arrays.thinned(region, 3000), arrays.thinned(region[1:], 3000)
    assert len(np.intersect1d(before, after)) >= 2999
    assert np.ptp(np.bincount(before % 224 // 16)) < 15  # and no column is favoured
