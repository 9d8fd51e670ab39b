from dataclasses import replace

import cv2
import numpy as np
import pytest

from dermapp import preprocess
from dermapp.errors import DermappError
from dermapp.example import LIMITS, Drawing, draw

PLAIN = Drawing(asymmetry=0, border=0, colors=1, hair=0)


def test_the_seed_decides_the_pixels():
    pixels, mask = draw(Drawing())
    assert (pixels.shape, pixels.dtype, mask.shape) == ((450, 600, 3), np.uint8, (450, 600))
    assert np.array_equal(pixels, draw(Drawing())[0])
    assert not np.array_equal(pixels, draw(Drawing(seed=1))[0])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("end", [0, 1])
def test_the_lesion_is_darker_than_the_skin_and_inside_the_frame(end):
    pixels, mask = draw(Drawing(**{name: limits[end] for name, limits in LIMITS.items()}))
    assert pixels[mask].mean() < 0.8 * pixels[~mask].mean()
    assert not mask[[0, -1]].any() and not mask[:, [0, -1]].any()


def test_asymmetry_breaks_the_mirror():
    def mismatch(drawing):
        mask = draw(drawing)[1]
        return (mask ^ mask[:, ::-1]).sum() / mask.sum()

    assert mismatch(PLAIN) < 0.05
    assert mismatch(replace(PLAIN, asymmetry=1)) > 0.2


def test_border_lengthens_the_outline():
    def perimeter(drawing):
        pieces, _ = cv2.findContours(draw(drawing)[1].astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        return max(cv2.arcLength(piece, True) for piece in pieces)

    assert perimeter(replace(PLAIN, border=1)) > 1.1 * perimeter(PLAIN)


@pytest.mark.parametrize("colors", range(2, 7))
def test_each_colour_adds_a_patch(colors):
    fewer, more = (draw(replace(PLAIN, colors=count))[0].astype(int) for count in (colors - 1, colors))
    assert (np.abs(more - fewer).max(axis=2) > 25).sum() > 1500


def test_hair_is_what_hair_removal_removes():
    bare, hairy = draw(PLAIN)[0], draw(replace(PLAIN, hair=10))[0]
    assert cv2.absdiff(preprocess.remove_hair(hairy), bare).mean() < 0.7 * cv2.absdiff(hairy, bare).mean()


def test_the_cast_is_what_colour_constancy_cancels():
    def tint(pixels):
        return pixels[..., 0].mean() / pixels[..., 2].mean()

    blue, yellow = (draw(replace(PLAIN, cast=cast))[0] for cast in (-1, 1))
    assert tint(yellow) > 1.5 * tint(blue)
    assert tint(preprocess.shades_of_gray(yellow)) == pytest.approx(tint(preprocess.shades_of_gray(blue)), abs=0.03)


def test_a_setting_out_of_range_is_named():
    with pytest.raises(DermappError, match="colors must be from 1 to 6"):
        Drawing(colors=7)
