import pandas as pd
import pytest

import dermapp
from dermapp import pipelines, study
from dermapp.cli import main
from dermapp.errors import DermappError
from dermapp.preprocess import Pipeline


def test_pipelines_by_name():
    assert pipelines.named(" Gaussian=2.5+clahe,") == {
        "none": Pipeline(),
        "gaussian=2.5+clahe": Pipeline(("equalize", "gaussian"), 2.5, True),
    }
    for name in ("blur", "hair=2", "gaussian=x", "gaussian=99"):
        with pytest.raises(DermappError):
            pipelines.named(name)


def test_changes_are_paired_with_the_untouched_image():
    rows = [
        {"file": str(i), "pipeline": name, "status": "ok"}
        | {f"{model}_{key}": value for model in ("cnn", "classical", "combined") for key, value in answer.items()}
        for i in range(10)
        for name, answer in {"none": {"MEL": i / 10, "label": "NV"}, "hair": {"MEL": 1 - i / 10, "label": "NV"}}.items()
    ]
    table = study.summarise(study.table(rows, {str(i): ("MEL" if i > 4 else "NV", str(i)) for i in range(10)}))
    cells = table["hair, CNN"]
    assert (table["none, CNN"]["AUC"].value, cells["Change in AUC"].low, cells["Change in AUC"].high) == (1, -1, -1)
    assert (cells["Balanced accuracy"].value, cells["Label changed"].value) == (0.5, 0)


def test_the_command_gives_the_apis_scores_and_keeps_bad_files_apart(gallery, tmp_path, capsys):
    (tmp_path / "labels.csv").write_text("image;label\n00;mel\nmissing;nv\n")
    (tmp_path / "bad.jpg").touch()
    files, out = [str(gallery / "00.jpg"), str(tmp_path / "bad.jpg")], tmp_path / "out.csv"
    options = ["--pipelines", "fused-features", "--labels", str(tmp_path / "labels.csv"), "-o", str(out)]
    assert main(["compare", *files, *options]) == 1
    printed, saved = capsys.readouterr(), pd.read_csv(out)
    assert "1 of 2 images were judged" in printed.out and "missing" in printed.err and "empty" in printed.err
    expected = dermapp.analyze(files[0]).under(pipelines.PAPERS["fused-features"]).predictions["cnn"]
    assert (saved.at[1, "label"], saved.at[1, "cnn_MEL"]) == ("MEL", pytest.approx(expected.probabilities["MEL"]))
