import os
from pathlib import Path

import pytest
from PIL import Image

import dermapp
from dermapp import example, images
from dermapp.research import splits


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("DERMAPP_DATA"):
        pytest.skip("needs real images in DERMAPP_DATA")
    return Path(os.environ["DERMAPP_DATA"])


@pytest.fixture(scope="session")
def melanoma(data):
    return data / "uploads" / "ISIC_0024310.jpg"


@pytest.fixture(scope="session")
def nevus(data):
    return data / "uploads" / "ISIC_0024306.jpg"


@pytest.fixture(scope="session")
def validation_pictures(data):
    paths = splits.development().query("split == 'validation'").sample(60, random_state=0)["path"]
    return [images.load(path).pixels for path in paths]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def drawn():
    """The built-in example's pixels and true outline."""
    return example.draw(example.Drawing())


@pytest.fixture(scope="session")
def plain(drawn):
    return dermapp.analyze(drawn[0], name="drawn.png")


@pytest.fixture(scope="session")
def gallery(tmp_path_factory):
    """A folder of 16 different drawn lesions."""
    folder = tmp_path_factory.mktemp("gallery")
    for seed in range(16):
        drawing = example.Drawing(asymmetry=seed % 2, colors=1 + seed % 6, seed=seed)
        Image.fromarray(example.draw(drawing)[0]).save(folder / f"{seed:02}.jpg", quality=92)
    return folder
