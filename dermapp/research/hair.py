"""Real hair, moved from one image to another. The models tell drawn hair from real, so only this tests them."""

from functools import cache

import cv2
import numpy as np
import pandas as pd
from numpy.random import Generator

from dermapp import batch, images, preprocess
from dermapp.images import Floats, Pixels
from dermapp.inputs import Pose, square

#: So many images are searched, and the hairiest of them give their hair.
_SEARCHED, _DONORS = 1500, 60


def _working(path: str) -> Pixels:
    return images.fit(images.load(path).pixels, images.WORKING_SIDE)


def _cover(path: str) -> float:
    return float(preprocess.hair_mask(_working(path)).mean())


def donors(table: pd.DataFrame, count: int, seed: int) -> list[str]:
    """The paths of `count` hairy images in `table`, with repeats."""
    paths = table["path"].sample(frac=1, random_state=seed).head(_SEARCHED).tolist()
    hairiest = np.argsort(list(batch.in_parallel(_cover, paths)))[-_DONORS:]
    return [paths[index] for index in np.random.default_rng(seed).choice(hairiest, count)]


@cache
def _shade(donor: str) -> Floats:
    hairy = _working(donor)
    return square(np.minimum((hairy + 1.0) / (preprocess.remove_hair(hairy) + 1.0), 1))


def transplanted(rgb: Pixels, donor: str, rng: Generator) -> Pixels:
    """An image, shaded as the donor's hair shades the donor's skin."""
    shade = Pose(*(rng.random(3) < 0.5)).apply(_shade(donor))
    return np.rint(rgb * cv2.resize(shade, rgb.shape[1::-1])).astype(np.uint8)
