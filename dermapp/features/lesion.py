"""A lesion at one scale, in one pose and under one light: what every family of features reads."""

from copy import copy
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from dermapp.errors import DermappError
from dermapp.features.arrays import percentiles, thinned, topped_up, typical
from dermapp.images import Floats, Mask, Pixels, brightest
from dermapp.inputs import SIDE, Frame
from dermapp.preprocess import filled_in, hair_mask, shades_of_gray

#: Exposure is scaled until the surrounding skin has this grey level, out of 1.
SKIN_LEVEL = 0.75
_MIN_SKIN_PIXELS, _MIN_HALO_PIXELS = 2000, 500
_PALEST = SIDE**2 // 10
_SAMPLE = 3000
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_RING_MARGIN = np.ones((7, 7), np.uint8)
#: A glint is narrower than the first, and this many 8-bit levels bluer than what lies around it.
_GLINT_WIDTH, _GLINT_RISE = np.ones((7, 7), np.uint8), 60
#: Clutter is ignored if it covers less than this share of the lesion and so many pixels around it.
_LEAST_CLUTTER, _NEARBY = 0.005, 10


class Feature(NamedTuple):
    title: str
    help: str
    family: str


class Lesion:
    """The field of view, squashed to `SIDE` × `SIDE` and posed so that turns and mirrors give the same pixels.

    Points are (x, y) on that square. Multiplied by `stretch`, they have the frame's true proportions.
    """

    def __init__(self, image: Pixels | Frame, mask: Mask, aspect: float | None = None) -> None:
        rgb = image.rgb if isinstance(image, Frame) else image
        if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3:
            raise DermappError(f"Pass a height × width × 3 RGB array of uint8, not {rgb.shape} of {rgb.dtype}.")
        if mask.dtype != bool or mask.shape != rgb.shape[:2]:
            raise DermappError(f"Pass a bool mask of shape {rgb.shape[:2]}, not {mask.shape} of {mask.dtype}.")
        if not mask.any():
            raise DermappError("The mask is empty, so there is no lesion to measure.")
        frame = Frame.of(image)
        if not frame.field.cut(mask).any():  # someone drew it there
            frame = frame.whole()
        self.rgb, self.pose, self.field = frame.posed, frame.pose, frame.field
        true_size = np.array(self.field.size) * [1 if aspect is None else aspect * rgb.shape[0] / rgb.shape[1], 1]
        self.stretch = (true_size[::-1] if self.pose.transpose else true_size) / SIDE
        self.mask = self.pose.apply(_squash(self.field.cut(mask)))
        self._surface = self.rgb  # what the colours are read from

    def cleaned(self) -> "Lesion":
        """The same regions, with the colours filled in under hair and glints. With next to none, this very lesion."""
        clutter = hair_mask(self.rgb) | _glints(self.rgb)
        if clutter[self.depth > -_NEARBY].mean() < _LEAST_CLUTTER:
            return self
        twin = copy(self)
        twin._surface = filled_in(self.rgb, clutter)
        for colours in ("lab", "smooth", "lightness"):
            vars(twin).pop(colours, None)
        return twin

    def to_image(self, points: Floats) -> Floats:
        """Points on the square, as points on the image that was passed in."""
        points = points[..., ::-1] if self.pose.transpose else points
        points = np.where([self.pose.flip_columns, self.pose.flip_rows], SIDE - 1 - points, points)
        return (points + 0.5) * self.field.size / SIDE - 0.5 + self.field.origin

    def to_frame(self, labels: Floats) -> Floats:
        """A label image on the square, over the image that was passed in. Beyond the field it is −1."""
        return self.field.spread(self.pose.undo(labels) + 1, cv2.INTER_NEAREST_EXACT) - 1

    @cached_property
    def visible(self) -> Mask:
        """All but a dermoscope's ring: the dark areas outside the lesion that reach a corner."""
        brightness = brightest(self.rgb)
        dark = (brightness < int(0.4 * percentiles(brightness[::4, ::4].ravel(), 90)[0])) & ~self.mask
        corners = np.ix_([2, -3], [2, -3])
        if not dark[corners].any():
            return np.ones_like(dark)
        count, labels = cv2.connectedComponents(dark.astype(np.uint8))
        pieces = labels.astype(np.intp)
        is_ring = np.zeros(count, np.uint8)
        is_ring[pieces[corners]] = dark[corners]
        return cv2.dilate(is_ring[pieces], _RING_MARGIN) == 0

    @cached_property
    def depth(self) -> Floats:
        """Each pixel's distance from the outline: positive inside, negative outside.

        Where the frame cuts the lesion it counts as outline, or a speck of skin there would move the core.
        """
        inside = self.mask.astype(np.uint8)
        off_outline = cv2.compare(inside, cv2.erode(inside, _NEIGHBOURS, borderValue=(0,)), cv2.CMP_EQ)
        distance = np.minimum(cv2.distanceTransform(off_outline, cv2.DIST_L2, 3), SIDE)
        return np.where(self.mask, distance + 1, -distance)

    @cached_property
    def body(self) -> Mask:
        """The lesion's pixels that are clear of the ring, where it has any."""
        clear = self.mask & self.visible
        return clear if clear.any() else self.mask

    @cached_property
    def places(self) -> dict[str, Floats]:
        """Flat positions spread evenly over each region, none of which is empty.

        `body` is the lesion, `inner` all but its very edge, `core` its deepest half and `rim` its outer quarter.
        `halo` is the skin that touches it, and `skin` a band further out. Where the lesion leaves too little
        of that, the frame's palest pixels make up the number, so that no single pixel changes what skin is.
        """
        depth = self.depth.ravel()
        body, around = np.flatnonzero(self.body), np.flatnonzero((self.depth > -24) & self.visible & ~self.mask)
        within, beyond = depth[body], depth[around]
        deepest = within.max()
        skin, halo = around[beyond < -4], around[beyond > -6]
        if len(skin) < _MIN_SKIN_PIXELS:
            palest = np.argpartition(cv2.blur(self.rgb[..., 1], (5, 5)).ravel(), -_PALEST)[-_PALEST:]
            skin = topped_up(skin, palest, _MIN_SKIN_PIXELS)
        regions = {
            "body": body,
            "inner": body[within >= min(3, deepest)],
            "core": body[within >= deepest / 2],
            "rim": body[within <= max(deepest / 4, within.min())],
            "halo": topped_up(halo, skin, _MIN_HALO_PIXELS),
            "skin": skin,
        }
        return {name: thinned(places, _SAMPLE) for name, places in regions.items()}

    @cached_property
    def lab(self) -> Floats:
        """CIELAB after Shades of Gray, with the skin's exposure brought to `SKIN_LEVEL`."""
        balanced = shades_of_gray(self._surface)
        level, _ = typical(cv2.cvtColor(balanced, cv2.COLOR_RGB2GRAY).take(self.places["skin"]))
        exposure = np.minimum(np.arange(256) * SKIN_LEVEL / np.maximum(level, 1), 1).astype(np.float32)
        return cv2.cvtColor(cv2.LUT(balanced, exposure), cv2.COLOR_RGB2LAB)

    @cached_property
    def smooth(self) -> Floats:
        """`lab` without the pixel noise that JPEG and resampling change."""
        return cv2.GaussianBlur(self.lab, (7, 7), 1)

    @cached_property
    def lightness(self) -> Floats:
        return cv2.extractChannel(self.smooth, 0)

    @cached_property
    def contour(self) -> Floats:
        """The outline's points, in order."""
        contours, _ = cv2.findContours(self.mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        return max(contours, key=len)[:, 0]

    @cached_property
    def cut_off(self) -> Mask:
        """For each point of `contour`, whether it lies on the frame or the ring and so is no true edge."""
        field = cv2.erode(self.visible.astype(np.uint8), _NEIGHBOURS, iterations=2, borderValue=(0,))
        return field[self.contour[:, 1], self.contour[:, 0]] == 0

    @cached_property
    def _moments(self) -> dict[str, float]:
        return cv2.moments(self.mask.astype(np.uint8), binaryImage=True)

    @cached_property
    def centre(self) -> Floats:
        return np.array([self._moments["m10"], self._moments["m01"]]) / self._moments["m00"]

    @cached_property
    def covariance(self) -> Floats:
        """Of the lesion's area on the square, each pixel counting as a unit tile."""
        m = self._moments
        return np.array([[m["mu20"], m["mu11"]], [m["mu11"], m["mu02"]]]) / m["m00"] + np.eye(2) / 12

    @cached_property
    def principal(self) -> tuple[Floats, float]:
        """In true proportions: the standard deviations along the short and long axes, and the long one's angle."""
        variances, vectors = np.linalg.eigh(self.covariance * np.outer(self.stretch, self.stretch))
        return np.sqrt(variances), float(np.arctan2(vectors[1, 1], vectors[0, 1]) % np.pi)


def _glints(squared: Pixels) -> Mask:
    """Reflections and the rims of bubbles, which stand out most in blue, where skin is darkest."""
    rise = cv2.morphologyEx(cv2.extractChannel(squared, 2), cv2.MORPH_TOPHAT, _GLINT_WIDTH)
    return cv2.dilate((rise > _GLINT_RISE).astype(np.uint8), _NEIGHBOURS) > 0


def _squash(mask: Mask) -> Mask:
    cover = cv2.resize(mask.astype(np.float32), (SIDE, SIDE), interpolation=cv2.INTER_LINEAR)
    if not cover.any():  # a speck can fall between the samples
        cover = cv2.resize(mask.astype(np.float32), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    return cover > 0.4999 * cover.max()
