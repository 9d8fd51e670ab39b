import pytest
from PIL import Image

from dermapp.inputs import square
from dermapp.research import trials

ORIGINALS = {"224-pixel copy", "close-up"}


@pytest.fixture(scope="module")
def files(drawn, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trials")
    Image.fromarray(drawn[0]).save(folder / "original.png")
    Image.fromarray(square(drawn[0])).save(folder / "copy.png")
    return folder


def changes(path, donor):
    job = {"image": "a", "path": path, "label": "NV", "donor": donor, "nevi": [donor] * 3}
    return {row["change"] for row in trials.stability(job)}


def test_a_full_size_image_gets_every_change_that_a_copy_does(files):
    copy, original = (changes(files / name, str(files / "copy.png")) for name in ("copy.png", "original.png"))
    assert {"quarter turn", "thick hair", "ruler", "wide angle", "moiré", "beside a nevus"} < copy
    assert original == copy | ORIGINALS


def test_an_image_outside_the_sample_is_still_saved_again(files):
    assert changes(files / "copy.png", "") == {"JPEG re-save"}
    assert changes(files / "original.png", "") == {"JPEG re-save"} | ORIGINALS
