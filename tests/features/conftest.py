import cv2
import numpy as np
import pytest

SKIN, BROWN = (225, 185, 170), (130, 85, 60)


@pytest.fixture
def ellipse():
    def draw(half_width, half_height, centre=(300, 225), size=(600, 450)):
        y, x = np.indices(size[::-1])
        return np.hypot((x - centre[0] + 0.5) / half_width, (y - centre[1] + 0.5) / half_height) <= 1

    return draw


@pytest.fixture
def paint():
    def draw(mask, colour=BROWN):
        return np.where(mask[..., None], colour, SKIN).astype(np.uint8)

    return draw


@pytest.fixture
def mottled(ellipse, paint):
    """A lopsided lesion with a texture, and its mask."""
    mask = ellipse(130, 90, (280, 210)) | ellipse(60, 70, (370, 270))
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 160, mask.shape), (0, 0), 4)
    return np.clip(paint(mask) + (noise * mask)[..., None], 0, 255).astype(np.uint8), mask
