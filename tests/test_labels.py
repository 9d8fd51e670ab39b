import shutil

import pandas as pd
import pytest

from dermapp import datasets, labels, sheets
from dermapp.errors import DermappError

FILES = ["in/Zoë 1.JPG", "in/b.2.png"]
CLEAN = "image,label\nZoë 1,MEL\nb.2,NV\n"
SAVED = {
    "clean": CLEAN.encode(),
    "semicolons and a mark": CLEAN.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
    "tabs in utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": CLEAN.encode("cp1252"),
    "capitals": CLEAN.upper().encode(),
    "title and empty rows": f"My study,\n,\n\n{CLEAN},\n\n".encode(),
    "extensions and words": "File Name, Diagnosis\nC:\\x\\Zoe\u0308 1.jpg, Melanoma \nb.2.PNG,naevus".encode(),
    "a column a class": "image;MEL;NV\nZoë 1;1,0;0,0\nb.2;0,0;1,0\n".encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_as_spreadsheets_save_it_gives_the_same_labels(form):
    expected = labels.Labels({FILES[0]: ("MEL", FILES[0]), FILES[1]: ("NV", FILES[1])}, ())
    assert labels.match(SAVED[form], "labels.csv", FILES) == expected


def test_all_unmatched_rows_and_images_are_listed_at_once():
    found = labels.match(b"image,label\nx,MEL\n\ny,NV\nb.2,NV\n", "labels.csv", FILES).unmatched
    assert found == ("line 2: no image is named “x”", "line 4: no image is named “y”", f"no label for “{FILES[0]}”")


@pytest.mark.parametrize(
    ("content", "causes"),
    [
        (b"image,label\nb.2,malignant\nc,1\nb.2,NV\nb.2,MEL\n", ("line 2", "line 3", "line 5")),
        (b"b.2,NV\n", ("no header",)),
        (b"image,age\nb.2,50\n", ("needs a column",)),
        (b"image,label,label\nb.2,NV,MEL\n", ("more than one column",)),
        (b"PK\3\4", ("save it as CSV",)),
        (b"image,label\nc,NV\n", ("1/c.jpg or 2/c.jpg",)),
    ],
)
def test_an_ambiguous_table_names_each_cause(content, causes):
    with pytest.raises(DermappError) as error:
        labels.match(content, "labels.csv", [*FILES, "1/c.jpg", "2/c.jpg"])
    assert all(cause in str(error.value) for cause in causes)


def test_a_datasets_table_survives_a_spreadsheet(data, tmp_path, monkeypatch):
    expected = datasets.isic2018_test().head(5)
    folder, name = tmp_path / "isic2018_test", "ISIC2018_Task3_Test_GroundTruth.csv"
    folder.mkdir()
    for path in expected["path"]:
        shutil.copy(path, folder)
    table = pd.read_csv(data / folder.name / name).head(5).rename(columns=str.title)
    table["Image"] = table["Image"].str.lower() + ".JPG"
    (folder / name).write_text(table.to_csv(sep=";", decimal=",", index=False) + ";;\n", encoding="utf-8-sig")
    monkeypatch.setenv("DERMAPP_DATA", str(tmp_path))
    assert datasets.isic2018_test()[["image", "label"]].equals(expected[["image", "label"]])


def test_text_stays_text_in_a_spreadsheet():
    written = sheets.to_csv(pd.DataFrame({"file": ["=1+1", "@a", "b"], "shift": [-1, 0, 1]}))
    assert written.decode("utf-8-sig").split() == ["file,shift", "'=1+1,-1", "'@a,0", "b,1"]
