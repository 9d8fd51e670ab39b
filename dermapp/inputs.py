"""From an image to what the models read. Training and serving both come through here."""

from dataclasses import dataclass

import cv2
import numpy as np

from dermapp.images import Floats, Pixels
from dermapp.preprocess import shades_of_gray

SIDE = 224


def square(rgb: Pixels) -> Pixels:
    """The whole frame, squashed to `SIDE` × `SIDE`, as the training copies were made."""
    shrinking = min(rgb.shape[:2]) >= SIDE
    return cv2.resize(rgb, (SIDE, SIDE), interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR)


def network_input(squared: Pixels) -> Pixels:
    """The networks' own built-in preprocessing."""
    return shades_of_gray(squared)


@dataclass(frozen=True)
class Pose:
    """One of the eight ways to turn and mirror an image."""

    flip_rows: bool
    flip_columns: bool
    transpose: bool

    @classmethod
    def of(cls, squared: Pixels) -> "Pose":
        """The pose that brings the image's centre of brightness into one fixed eighth of the frame.

        All eight turns and mirrors of an image land on the same pixels, so they get the same answer
        for the price of one pass through a model instead of eight.
        """
        offsets = 2 * np.arange(SIDE) - (SIDE - 1)
        down = int(squared.reshape(SIDE, -1).sum(axis=1, dtype=np.int64) @ offsets)
        across = int(squared.sum(axis=0, dtype=np.int64).sum(axis=1) @ offsets)
        return cls(down < 0, across < 0, abs(down) > abs(across))

    def _flip(self, array: Floats) -> Floats:
        return array[:: -1 if self.flip_rows else 1, :: -1 if self.flip_columns else 1]

    def apply(self, array: Floats) -> Floats:
        flipped = self._flip(array)
        return np.ascontiguousarray(flipped.swapaxes(0, 1) if self.transpose else flipped)

    def undo(self, array: Floats) -> Floats:
        return np.ascontiguousarray(self._flip(array.swapaxes(0, 1) if self.transpose else array))


def posed(rgb: Pixels) -> tuple[Pixels, Pose]:
    """The image's square in its one pose, and that pose, to undo on whatever is computed from it."""
    squared = square(rgb)
    pose = Pose.of(squared)
    return pose.apply(squared), pose
