"""From an image to what the models read. Training and serving both come through here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from dermapp.field import Field
from dermapp.images import Floats, Pixels
from dermapp.preprocess import light, shades_of_gray

SIDE = 224
#: The square's middle three fifths, which a ring leaves clear.
MIDDLE = np.s_[SIDE // 5 : -SIDE // 5, SIDE // 5 : -SIDE // 5]
#: The level that a dim picture is lifted to, which nearly all training images reach, and the most it is lifted by.
_DIMMEST, _MOST_GAIN = 135, 3
Network = Callable[[Pixels], list[Floats]]
_View = Callable[["Frame"], Pixels]
#: In half pixels from the centre, so that every sum is exact.
_OFFSETS = 2 * np.arange(SIDE, dtype=np.int64) - (SIDE - 1)
#: Each pixel's say in the pose. Beyond a disc three fifths of the frame across, it only breaks ties.
_SAY = np.maximum((SIDE * 3 // 5) ** 2 - _OFFSETS**2 - _OFFSETS[:, None] ** 2, 1)


def square(rgb: Pixels) -> Pixels:
    """The whole frame, squashed to `SIDE` × `SIDE`, as the training copies were made.

    A shorter side is enlarged by cubics: the blur of a linear enlargement gets more harmless lesions flagged.
    """
    height, width = rgb.shape[:2]
    smaller = cv2.resize(rgb, (min(width, SIDE), min(height, SIDE)), interpolation=cv2.INTER_AREA)
    return cv2.resize(smaller, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)


def is_squashed(size: tuple[int, int]) -> bool:
    """Whether a file of this size is taken for a copy like `square`'s, which has lost its proportions."""
    return size == (SIDE, SIDE)


def exposure(squared: Pixels) -> float:
    """The light's strength, as an 8-bit level."""
    return float(np.sqrt(np.mean(light(squared) ** 2)))


def lifted(squared: Pixels) -> Pixels:
    """An underexposed picture, brightened as far as the dimmest that the models learnt from."""
    gain = _DIMMEST / exposure(squared)
    return cv2.convertScaleAbs(squared, alpha=min(gain, _MOST_GAIN)) if gain > 1 else squared


def network_input(squared: Pixels) -> Pixels:
    """The networks' own built-in preprocessing.

    Hue is smoothed and brightness left sharp, since fine colour detail mostly tells how a file was compressed.
    """
    sharp = shades_of_gray(squared).astype(np.float32)
    soft = cv2.GaussianBlur(sharp, (0, 0), 1.6)
    detail = cv2.cvtColor(sharp - soft, cv2.COLOR_RGB2GRAY)
    return cv2.add(soft, cv2.merge([detail] * 3), dtype=cv2.CV_8U)


@dataclass(frozen=True)
class Pose:
    """One of the eight ways to turn and mirror an image."""

    flip_rows: bool
    flip_columns: bool
    transpose: bool

    @classmethod
    def of(cls, squared: Pixels) -> "Pose":
        """The pose that turns the brighter side of the image's middle towards one fixed eighth of the frame.

        All eight turns and mirrors of an image land on the same pixels, so they get the same answer
        for the price of one pass through a model instead of eight. The edges are left out, so that a ring,
        a ruler or ink there doesn't turn the lesion as well.
        """
        brightness = squared[..., 1] * _SAY
        down, across = (int(brightness.sum(axis=axis) @ _OFFSETS) for axis in (1, 0))
        return cls(down < 0, across < 0, abs(down) > abs(across))

    def _flip(self, array: Floats) -> Floats:
        return array[:: -1 if self.flip_rows else 1, :: -1 if self.flip_columns else 1]

    def apply(self, array: Floats) -> Floats:
        flipped = self._flip(array)
        return np.ascontiguousarray(flipped.swapaxes(0, 1) if self.transpose else flipped)

    def undo(self, array: Floats) -> Floats:
        return np.ascontiguousarray(self._flip(array.swapaxes(0, 1) if self.transpose else array))


class Frame:
    """An image with the forms of it that the models read, so that the stages of an analysis make each one once."""

    def __init__(self, rgb: Pixels, field: Field | None = None) -> None:
        self.rgb = rgb
        self.field = field or Field.of(rgb)  # the models read this part alone
        squared = lifted(square(self.field.cut(rgb)))
        self.pose = Pose.of(squared)  # to undo on whatever is computed from `posed`
        self.posed = self.pose.apply(squared)
        self._answers: dict[tuple[Network, _View | None], list[Floats]] = {}
        self._parts: dict[tuple[int, ...], Frame] = {}

    @classmethod
    def of(cls, image: "Pixels | Frame") -> "Frame":
        return image if isinstance(image, Frame) else cls(image)

    def whole(self) -> "Frame":
        """The same image with its margins."""
        return Frame(self.rgb, Field.whole(self.rgb.shape))

    def within(self, part: Field) -> "Frame":
        """The same image through a part of its field. Asking again gives the same frame, with the answers it has."""
        if part.box == self.field.box:
            return self
        if part.box not in self._parts:
            self._parts[part.box] = Frame(self.rgb, part)
        return self._parts[part.box]

    @cached_property
    def network_input(self) -> Pixels:
        return network_input(self.posed)

    def through(self, network: Network, view: _View | None = None) -> list[Floats]:
        """The network's answer to `network_input`, or to another `view` of this frame."""
        if (network, view) not in self._answers:
            self._answers[network, view] = network(view(self) if view else self.network_input)
        return self._answers[network, view]
