import json

import pandas as pd
import pytest

from dermapp import store
from dermapp.commands.train import STAGES
from dermapp.errors import DermappError
from dermapp.research import manifest, recipes, shipping, train

UNMASKED = pd.DataFrame({"split": ["train", "validation"], "mask": [None, "a.png"]})
MASKED = UNMASKED.assign(mask="a.png")


@pytest.fixture(autouse=True)
def only_the_downloads(tmp_path, monkeypatch):
    monkeypatch.setenv("DERMAPP_DATA", str(tmp_path))


@pytest.mark.parametrize(
    ("table", "left_out"), [(UNMASKED, ["outline", "abcd", "screening"]), (MASKED, ["abcd", "screening"])]
)
def test_a_full_run_leaves_out_what_the_downloads_cannot_train_and_says_so(table, left_out, capsys):
    assert train.possible(list(STAGES), table, False) == [stage for stage in STAGES if stage not in left_out]
    assert [line.split()[2] for line in capsys.readouterr().err.splitlines()] == left_out


def test_a_named_stage_without_its_data_is_an_error_that_names_the_data():
    with pytest.raises(DermappError, match=r"outline needs lesion masks.*abcd needs the folder ph2"):
        train.possible(["outline", "efficientnet", "abcd"], UNMASKED, True)


def test_a_damaged_set_stops_a_full_run_at_the_start(tmp_path):
    (tmp_path / "ph2").mkdir()
    with pytest.raises(DermappError, match=r"PH2_dataset\.txt is missing"):
        train.possible(list(STAGES), MASKED, False)


def test_an_export_without_masks_keeps_the_outline_and_its_record(tmp_path, monkeypatch):
    recorded = {}
    monkeypatch.setattr(shipping, "finished", lambda name, *_: name)
    monkeypatch.setattr(shipping.export, "to_litert", str.encode)
    monkeypatch.setattr(shipping.int8, "with_int8_blocks", bytes.upper)
    monkeypatch.setattr(manifest, "record", lambda files, **sections: recorded.update(sections, files=files))
    for name in recipes.CLASSIFIERS:
        (tmp_path / f"{name}.json").write_text(json.dumps({"steps": 1}))
    with pytest.raises(DermappError, match="dermapp train outline"):
        shipping.export_networks(MASKED, tmp_path, 0)
    shipping.export_networks(UNMASKED, tmp_path, 0)
    assert recorded["files"] == {"efficientnet.tflite": b"efficientnet", "dinov2.tflite": b"DINOV2"}
    assert recorded["training"]["outline"] == store.manifest()["training"]["outline"]
    assert recorded["training"]["dinov2"] == {"steps": 1}
