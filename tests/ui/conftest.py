import io

import pytest
from PIL import Image

from dermapp import example


@pytest.fixture(scope="session")
def bitmap():
    """Encodes pixels as BMP, in which all images of one shape have the same size."""

    def encode(pixels):
        file = io.BytesIO()
        Image.fromarray(pixels).save(file, "BMP")
        return file.getvalue()

    return encode


@pytest.fixture(scope="session")
def twins(bitmap):
    """Two different lesions in files of the same size."""
    plain = example.Drawing(asymmetry=0, border=0, colors=1, hair=0)
    return [bitmap(example.draw(drawing)[0]) for drawing in (example.Drawing(seed=1), plain)]
