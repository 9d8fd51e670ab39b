import numpy as np
import pandas as pd
import pytest
from PIL import Image

from dermapp import images
from dermapp.inputs import square
from dermapp.research import batches


def test_training_reads_the_field_of_view_in_the_light_that_serving_does(melanoma, tmp_path):
    rgb = images.load(melanoma, side=400).pixels
    height, width = rgb.shape[:2]
    mask = np.zeros((height, width), bool)
    mask[:, : width // 4] = True
    sides = ((0, 0), (110, 50))
    files = {
        "plain": (rgb, mask),
        "framed": (np.pad(rgb, (*sides, (0, 0)), constant_values=255), np.pad(mask, sides)),
        "dim": (rgb // 3, mask),
    }
    rows = []
    for name, (pixels, drawn) in files.items():
        paths = {key: str(tmp_path / f"{name}-{key}.png") for key in ("path", "mask")}
        Image.fromarray(pixels).save(paths["path"])
        Image.fromarray(drawn).save(paths["mask"])
        rows.append({"image": name, "aspect": pixels.shape[1] / height} | paths)

    plain, framed, dim = np.load(batches.squares(pd.DataFrame(rows), tmp_path))
    np.testing.assert_array_equal(plain["pixels"][..., :3], square(rgb))
    np.testing.assert_array_equal(framed["pixels"], plain["pixels"])
    assert framed["aspect"] == pytest.approx(width / height)
    assert dim["pixels"][..., :3].mean() > 1.5 * (rgb // 3).mean()


def test_a_contrasted_twin_is_its_clean_original_in_the_same_place(melanoma, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "_PLAIN_SHARE", 1)
    table = pd.DataFrame([{"image": "a", "path": str(melanoma), "mask": None, "aspect": 1.0}])
    feed = batches.Feed(
        batches.squares(table, tmp_path), np.ones(1), np.zeros(1, int), 32, 0, twins=16, contrasted=True
    )
    batch = np.empty((32, 224, 224, 3), np.uint8)
    feed.fill(0, batch)
    originals, twins = np.split(batch[:, 60:-60, 60:-60, 1].reshape(32, -1).astype(float), 2)
    assert np.ptp(np.sort(originals), axis=0).max() <= 1  # only turned and mirrored
    assert np.abs(twins - originals).mean() > 3
    assert np.median(np.diag(np.corrcoef(originals, twins)[:16, 16:])) > 0.9
