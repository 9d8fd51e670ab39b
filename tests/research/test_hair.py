import cv2
import numpy as np
import pandas as pd
from PIL import Image

from dermapp.inputs import SIDE
from dermapp.research import batches, hair


def mole(path, hairs):
    rgb = cv2.circle(np.full((450, 600, 3), (220, 170, 150), np.uint8), (300, 225), 90, (110, 70, 50), -1)
    for row in range(hairs):
        cv2.line(rgb, (20, 20 + 25 * row), (580, 30 + 25 * row), (40, 30, 25), 4)
    Image.fromarray(rgb).save(path)
    return str(path)


def test_the_hairiest_images_are_the_donors(tmp_path, monkeypatch):
    monkeypatch.setattr(hair, "_DONORS", 2)
    paths = [mole(tmp_path / f"{hairs}.png", hairs) for hairs in (0, 3, 1, 4)]
    assert set(hair.donors(pd.DataFrame({"path": paths}), 20, 0)) == {paths[1], paths[3]}


def test_a_donor_gives_its_hair_and_not_its_lesion(tmp_path):
    skin, rng = np.full((SIDE, SIDE, 3), 200, np.uint8), np.random.default_rng(0)
    result = hair.transplanted(skin, mole(tmp_path / "donor.png", 3), rng)
    assert 0.02 < np.mean(result < 120) < 0.06
    np.testing.assert_array_equal(result[70:-70, 70:-70], 200)


def test_some_of_a_classifiers_images_get_hair(tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "_PLAIN_SHARE", 1)
    table = pd.DataFrame([{"image": "bald", "path": mole(tmp_path / "bald.png", 0), "mask": None, "aspect": 1.0}])
    donors, out = [mole(tmp_path / "donor.png", 3)], np.empty((200, SIDE, SIDE, 3), np.uint8)
    batches.Feed(batches.squares(table, tmp_path), np.ones(1), np.zeros(1, int), 200, 0, donors=donors).fill(0, out)
    out[:, 50:-50, 50:-50] = 255
    assert 10 <= np.count_nonzero(out.min(axis=(1, 2, 3)) < 100) <= 30
