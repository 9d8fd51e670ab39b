import pytest

from dermapp import datasets
from dermapp.errors import DermappError


@pytest.fixture
def load(tmp_path, monkeypatch):
    """A one-image ISIC 2019, with any of its tables' rows replaced."""
    monkeypatch.setenv("DERMAPP_DATA", str(tmp_path))
    for folder, image in (("isic2019", "ISIC_1"), ("isic2016_test", "ISIC_2")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / f"{image}.jpg").touch()

    def load(truth="ISIC_1;1;0", facts="ISIC_1;50;anterior torso;;male", sizes="ISIC_1;2048;1024"):
        tables = {
            "isic2019/ISIC_2019_Training_GroundTruth": f"image;MEL;NV\n{truth}",
            "isic2019/ISIC_2019_Training_Metadata": f"image;age_approx;anatom_site_general;lesion_id;sex\n{facts}",
            "isic2019/original_sizes": f"image;width;height\n{sizes}",
            "isic2016_test/ISBI2016_ISIC_Part3_Test_GroundTruth": "ISIC_2;1,0",
        }
        for name, text in tables.items():
            (tmp_path / f"{name}.csv").write_text(text, encoding="utf-8")
        return datasets.isic2019().iloc[0]

    return load


@pytest.mark.parametrize("width", ["1500", "1,500", "1.500", "1\xa0500", "1500.0", "1.500,0", "１５００"])
def test_a_size_is_read_however_its_thousands_are_marked(load, width):
    assert load(sizes=f"ISIC_1;{width};750")["aspect"] == 2


def test_pasted_words_and_decimal_commas_are_read(load):
    row = load(facts="ISIC_1;50,0;Anterior\xa0torso;;Male.")
    assert (row["age"], row["site"], row["sex"]) == (50, "trunk", "male")
    assert datasets.isic2016_test()["label"].tolist() == ["MEL"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ({"sizes": "ISIC_1;#N/A;750"}, "no width and height in pixels for ISIC_1"),
        ({"sizes": "ISIC_9;1500;750"}, "no width and height in pixels for ISIC_1"),
        ({"truth": "ISIC_1;1;0\nISIC_1;0;1"}, "differing rows for 'ISIC_1'"),
        ({"sizes": ""}, "no width and height in pixels for ISIC_1"),
        ({"facts": ""}, "lists no images"),
    ],
)
def test_a_table_that_cannot_be_trusted_names_the_cause(load, rows, cause):
    with pytest.raises(DermappError, match=cause):
        load(**rows)


PH2_ROW = "|| IMD001 || Lentigo Maligna || 2 || 1 | AT | A | A | P | A || 3  5 ||"


@pytest.fixture
def ph2(tmp_path, monkeypatch):
    monkeypatch.setenv("DERMAPP_DATA", str(tmp_path))
    (tmp_path / "ph2").mkdir()
    (tmp_path / "ph2" / "IMD001.bmp").touch()

    def ph2(row, encoding="ascii"):
        (tmp_path / "ph2" / "PH2_dataset.txt").write_text(f"|| Name || Colors ||\r\n{row}\r\n", encoding=encoding)
        return datasets.ph2().iloc[0]

    return ph2


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("row", [PH2_ROW, f"  {PH2_ROW.lower()} ", PH2_ROW.replace("Lentigo Maligna", "")])
def test_ph2s_table_is_read_as_editors_save_it(ph2, row, encoding):
    read = ph2(row, encoding)
    assert read[["label", "asymmetry", "network", "regression"]].tolist() == ["MEL", 1, "AT", "P"]
    assert [color for color in datasets.PH2_COLORS if read[color]] == ["light_brown", "blue_gray"]


@pytest.mark.parametrize("row", [PH2_ROW[:40], PH2_ROW.replace("|| 2", "|| "), PH2_ROW.replace("|| 2", "|| 3")])
def test_a_damaged_row_of_ph2s_table_is_named(ph2, row):
    with pytest.raises(DermappError, match="on line 2"):
        ph2(row)
