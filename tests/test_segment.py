import cv2
import numpy as np
import pytest

from dermapp import artefacts, datasets, images, metrics, segment


def test_the_mask_is_the_central_piece_without_holes():
    chances = np.zeros((112, 112), np.float32)
    chances[:28, :28] = 1
    cv2.circle(chances, (56, 56), 12, 1, 4)
    mask = segment.to_mask(chances, (224, 224))
    assert mask[112, 112]
    assert not mask[20, 20]


def test_a_faint_lesion_still_gets_an_outline():
    chances = cv2.circle(np.zeros((112, 112), np.float32), (56, 56), 20, 0.1, -1)
    assert segment.to_mask(chances, (112, 112)).sum() == pytest.approx(np.pi * 20**2, rel=0.05)


@pytest.mark.parametrize(
    "mark",
    [
        lambda rgb, rng: rgb,
        lambda rgb, rng: artefacts.hair(rgb, rng, 20),
        artefacts.ruler,
        lambda rgb, rng: artefacts.ring(rgb, rng)[0],
    ],
    ids=["clean", "hair", "ruler", "ring"],
)
def test_the_outline_copes_with_marks(data, nevus, mark):
    found = segment.outline(mark(images.load(nevus).pixels, np.random.default_rng(0)))
    truth = datasets.read_mask(data / "ham10000/masks/ISIC_0024306_segmentation.png")
    assert metrics.dice(found, cv2.resize(truth.astype(np.uint8), found.shape[::-1]) > 0) > 0.85
