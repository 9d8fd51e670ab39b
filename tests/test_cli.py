import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import dermapp
from dermapp import batch, store
from dermapp.cli import main


def printed(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def test_json_matches_the_python_api_and_out_holds_the_pictures(melanoma, tmp_path, capsys):
    assert main(["analyze", str(melanoma), "--steps", "hair,gaussian", "--json", "--out", str(tmp_path)]) == 0
    (line,) = printed(capsys)
    expected = dermapp.analyze(melanoma, steps=("hair", "gaussian"))
    files = {kind: str(tmp_path / f"ISIC_0024310_{kind}.png") for kind in ("mask", "gradcam")}
    assert line == expected.to_dict() | files
    np.testing.assert_array_equal(Image.open(line["mask"]), expected.reading.mask * 255)
    assert Image.open(line["gradcam"]).size == (600, 450)


def test_a_folder_with_namesakes_and_a_bad_file_loses_nothing(melanoma, nevus, tmp_path, capsys):
    (tmp_path / "visit").mkdir()
    shutil.copy(melanoma, tmp_path / "a.JPG")
    shutil.copy(nevus, tmp_path / "visit" / "a")
    (tmp_path / "b.png").write_bytes(b"")
    for ignored in ("notes.txt", "._a.JPG"):
        (tmp_path / ignored).write_text("not an image")
    for _ in range(2):  # the second run must not read the first one's output
        assert main(["analyze", str(tmp_path), "--json", "--out", str(tmp_path / "out")]) == 1
        lines = printed(capsys)
        assert [(Path(line["file"]).name, line["status"]) for line in lines] == [
            ("a.JPG", "ok"),
            ("b.png", "error"),
            ("a", "ok"),
        ]
        assert len(list((tmp_path / "out").iterdir())) == 4


def test_version_names_the_models_too(capsys):
    assert main(["--version"]) == 0
    assert re.fullmatch(rf"dermapp \d+\.\d+\.\d+, models {store.model_version()}\n", capsys.readouterr().out)


def test_the_table_for_people(melanoma, nevus, capsys):
    assert main(["analyze", str(melanoma), str(nevus)]) == 0
    table = capsys.readouterr().out
    assert table.startswith("File ") and table.count("Verdict") == 1
    assert "FLAG melanoma" in table
    assert "not a medical device" in table


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["analyze", ".", "--steps", "blur"], "Unknown step"),
        (["analyze", "."], "No images"),
        (["train", "x"], "Unknown stage"),
    ],
)
def test_a_mistake_gets_one_sentence(arguments, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(arguments) == 2
    captured = capsys.readouterr()
    assert cause in captured.err
    assert (captured.out, captured.err.count("\n")) == ("", 1)


def test_benchmarks_name_their_scores(capsys):
    assert main(["benchmarks", "--json"]) == 0
    measured = [row for row in printed(capsys) if row["ours"]]
    assert measured
    assert all(Path(row["scores"]).is_file() and row["n"] > 0 for row in measured)


def test_workers_keep_the_order():
    assert list(batch.in_parallel(abs, range(0, -40, -1), workers=2)) == list(range(40))
