import pandas as pd
import pytest
from PIL import Image

from dermapp import datasets
from dermapp.errors import DermappError
from dermapp.research import splits


def test_no_lesion_or_duplicate_is_on_two_sides(data):
    table = splits.development().set_index("image")
    assert table.groupby("lesion")["split"].nunique().max() == 1
    for a, b in pd.read_csv(data / "ham10000/duplicate_pairs.csv").to_numpy():
        assert table.loc[a, "lesion"] == table.loc[b, "lesion"]
    assert set(table.loc[table["source"] == splits.HELD_OUT_SOURCE, "split"]) == {"held_out"}


def test_no_test_image_is_trained_on(data):
    ours = set(splits.development()["image"].str.removesuffix("_downsampled"))
    assert [name for name in datasets.TEST_SETS if ours & set(datasets.DATASETS[name]()["image"])] == []


def test_the_full_isic_2019_download_drops_ham10000_and_the_2016_test_images(tmp_path, monkeypatch):
    monkeypatch.setenv("DERMAPP_DATA", str(tmp_path))
    folder, ids = tmp_path / "isic2019", ["ISIC_0000003_downsampled", "ISIC_0024306", "ISIC_0060000"]
    folder.mkdir()
    (tmp_path / "isic2016_test").mkdir()
    (tmp_path / "isic2016_test/ISBI2016_ISIC_Part3_Test_GroundTruth.csv").write_text("ISIC_0000003,0.0\n")
    pd.DataFrame({"image": ids, "NV": [1, 1, 0], "SCC": [0, 0, 1]}).to_csv(
        folder / "ISIC_2019_Training_GroundTruth.csv", index=False
    )
    facts = {
        "image": ids,
        "lesion_id": [None, "HAM_1", "BCN_1"],
        "sex": "male",
        "age_approx": 5,
        "anatom_site_general": "",
    }
    pd.DataFrame(facts).to_csv(folder / "ISIC_2019_Training_Metadata.csv", index=False)
    for image in ids:
        (folder / f"{image}.jpg").touch()
    assert datasets.isic2019()[["image", "label"]].to_numpy().tolist() == [["ISIC_0060000", "AKIEC"]]


def test_an_original_trains_in_its_own_proportions_and_a_copy_in_its_cameras(tmp_path, monkeypatch):
    sizes = {"square": (1024, 1024), "wide": (300, 200), "tall": (450, 600), "copy": (224, 224)}
    for name, size in sizes.items():
        Image.new("RGB", size).save(tmp_path / f"{name}.jpg")
    paths = [str(tmp_path / f"{name}.jpg") for name in sizes]
    listed = pd.DataFrame({"path": paths, "lesion": list(sizes), "source": "x", "aspect": 4 / 3})
    monkeypatch.setattr(datasets, "ham10000", lambda: listed[3:])
    monkeypatch.setattr(datasets, "isic2019", lambda: listed[:3])
    assert splits.for_training()["aspect"].tolist() == [4 / 3, 1, 1.5, 0.75]
    (tmp_path / "wide.jpg").write_bytes(b"")
    with pytest.raises(DermappError, match=r"wide\.jpg could not be read"):
        splits.for_training()
    assert len(splits.development()) == 4  # scoring needs no training image


def test_ph2_has_its_dermatologists_labels(data):
    table = datasets.ph2().set_index("image")
    assert table["diagnosis"].value_counts().to_dict() == {0: 80, 1: 80, 2: 40}
    assert table.loc["IMD426", ["label", "asymmetry", "light_brown", "black"]].tolist() == ["MEL", 2, True, False]
