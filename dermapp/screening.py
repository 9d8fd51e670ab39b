"""Is this a dermoscopy image that the models can judge?

Plain rules come first. Then linear heads read a frozen ImageNet network's features and a few pixel measures.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
import safetensors.numpy

from dermapp import runtime, segment, store
from dermapp.errors import RefusedImage
from dermapp.field import MIN_SIDE
from dermapp.images import Floats, Pixels
from dermapp.inputs import Frame

NETWORK_FILE, HEADS_FILE = "screen.tflite", "screen.safetensors"
TOO_SMALL = f"The image is too small to judge: each side needs at least {MIN_SIDE} pixels."
BLANK = "The image is blank, or nearly so."
GREYSCALE = "The image is greyscale, and the models need a colour dermoscopy image."
FAULTS = {
    "bare_skin": (
        "No lesion was found: the image seems to show only bare skin. If the lesion is tiny, crop the image to it. "
        "If it fills the image, retake it from further out."
    ),
    "blurred": "The image is too blurred to judge: retake it in focus.",
    "not_skin": "The image does not look like dermoscopy of skin.",
}
CLINICAL = (
    "This looks like an ordinary camera photo. The models know only dermoscopy images, so their results may be wrong."
)
CLOSE_UP = (
    "The lesion could not be told from the skin around it. If it fills the image, retake it from further out, "
    "since its outline and measurements may be wrong."
)
ODD = "The image is unlike the dermoscopy that the models learnt from, so their results may be wrong."
#: The order of the heads: each fault, then the warning.
HEADS = (*FAULTS, "clinical")
_BARE, _NOT_SKIN = HEADS.index("bare_skin"), HEADS.index("not_skin")

#: In 8-bit levels. The faintest and the palest real lesions have more than twice as much.
_LEAST_CONTRAST, _LEAST_COLOUR = 10, 6
_OCTAVES = 5
#: One validation lesion in twenty scores above this as bare skin. The outline network then gives a second opinion.
_MAYBE_BARE = -4.5
#: The outline's peak is above this for every validation lesion that may be bare skin.
_SURE_OF_A_LESION = 0.9
#: How far past the threshold for what is not skin a seeming melanoma may score. Real close-ups reach half of this.
_LEEWAY = 2.0
#: The melanoma probability at which each refusal becomes this warning. Under one in a hundred crops of bare skin from
#: validation images reach the first, and none of the drawn pictures within the leeway reach the second.
_EXCUSED_FROM = {CLOSE_UP: 0.1, ODD: 0.5}


@dataclass(frozen=True, eq=False)
class Usual:
    """A Gaussian over the network's features of skin: its principal axes, and one variance for all the others."""

    centre: Floats
    scale: Floats
    axes: Floats
    variances: Floats  # along each axis, then the others'

    def strangeness(self, features: Floats) -> Floats:
        """The log of the squared Mahalanobis distance for each dimension, which is near 0 for skin."""
        standard = (features[..., : len(self.centre)] - self.centre) / self.scale
        along = (standard @ self.axes) ** 2
        beside = (standard**2).sum(axis=-1) - along.sum(axis=-1)
        return np.log((along @ (1 / self.variances[:-1]) + beside / self.variances[-1]) / len(self.centre))


@dataclass(frozen=True, eq=False)
class Heads:
    """One score and one threshold for each of `HEADS`."""

    usual: Usual
    weights: Floats
    biases: Floats
    strangeness_weights: Floats
    thresholds: Floats

    def scores(self, features: Floats) -> Floats:
        strangeness = self.usual.strangeness(features)[..., None]
        return features @ self.weights + self.biases + strangeness * self.strangeness_weights

    def excess(self, features: Floats, lenient: bool = False) -> Floats:
        """How far each score lies past its threshold. `lenient` excuses bare skin, and a little oddness."""
        excess = self.scores(features) - self.thresholds
        if lenient:
            excess[_BARE] = 0
            excess[_NOT_SKIN] -= _LEEWAY
        return excess

    def judge(self, features: Floats, lenient: bool = False) -> tuple[str, ...]:
        """The warnings for one image. Raises `RefusedImage` with the clearest fault."""
        *faults, clinical = self.excess(features, lenient)
        if max(faults) > 0:
            fault = HEADS[np.argmax(faults)]
            if fault == "bare_skin":  # any even grain scores high as that
                self.check_skin(features)
            raise RefusedImage(FAULTS[fault])
        return (CLINICAL,) if clinical > 0 else ()

    def check_skin(self, features: Floats, lenient: bool = False) -> None:
        if self.excess(features, lenient)[_NOT_SKIN] > 0:
            raise RefusedImage(FAULTS["not_skin"])


def screen(rgb: Pixels | Frame, flagged_melanoma: Callable[[], float] = lambda: 0) -> tuple[str, ...]:
    """Warnings about a working image. Raises `RefusedImage`, with the reason, where it can't be judged.

    A melanoma that overflows the frame can look like bare skin here, or a little unlike skin, so before those
    refusals `flagged_melanoma` is asked for the melanoma probability, which is 0 without a flag.
    """
    frame = Frame.of(rgb)
    check_rules(frame)
    heads = _heads(store.model_version())
    network = runtime.network(NETWORK_FILE)
    features = describe(frame, network)
    scores = heads.scores(features)
    bare = _seems_bare(frame, scores[_BARE], heads.thresholds[_BARE])
    odd = 0 < scores[_NOT_SKIN] - heads.thresholds[_NOT_SKIN] <= _LEEWAY
    doubts = [warning for warning, holds in ((CLOSE_UP, bare), (ODD, odd)) if holds]
    lenient = bool(doubts) and flagged_melanoma() >= max(_EXCUSED_FROM[doubt] for doubt in doubts)
    warnings = heads.judge(features, lenient)
    if not frame.field.is_whole:  # the margins can hold all that tells a screenshot from the picture in it
        heads.check_skin(describe(frame.whole(), network), lenient and odd)
    if bare and not lenient:
        raise RefusedImage(FAULTS["bare_skin"])
    return (*doubts, *warnings)


def _seems_bare(frame: Frame, score: float, threshold: float) -> bool:
    return score > threshold or (score > _MAYBE_BARE and segment.probability(frame).max() < _SURE_OF_A_LESION)


def check_rules(frame: Frame) -> None:
    """Refuse what needs no model to tell: a tiny, blank or colourless image."""
    if min(frame.rgb.shape[:2]) < MIN_SIDE:
        raise RefusedImage(TOO_SMALL)
    coarse = cv2.resize(frame.posed, (56, 56), interpolation=cv2.INTER_AREA)
    if np.ptp(coarse, axis=(0, 1)).max() < _LEAST_CONTRAST:
        raise RefusedImage(BLANK)
    if np.ptp(coarse, axis=2).max() < _LEAST_COLOUR:
        raise RefusedImage(GREYSCALE)


def describe(rgb: Pixels | Frame, network: runtime.Network) -> Floats:
    """The network's features, then the pixel measures. Colours are left as they are, since they are evidence."""
    squared = Frame.of(rgb).posed
    measures = np.array(_detail(squared) + _contrast(squared), np.float32)
    return np.concatenate([network(squared)[0], np.log(measures + 0.05)])


def _detail(squared: Pixels) -> list[float]:
    """In each octave: the detail in its weakest and strongest direction, and its median and peak amplitude."""
    grey: Floats = cv2.cvtColor(squared, cv2.COLOR_RGB2GRAY).astype(np.float32)
    values = []
    for _ in range(_OCTAVES):
        smaller = cv2.pyrDown(grey)
        edge = len(grey) // 7
        band = (grey - cv2.pyrUp(smaller))[edge:-edge, edge:-edge]
        across, down = np.diff(band, axis=1)[1:].ravel(), np.diff(band, axis=0)[:, 1:].ravel()
        shared = across @ down
        directions = np.linalg.eigvalsh([[across @ across, shared], [shared, down @ down]]) / across.size
        ranked = np.sort(np.abs(band), axis=None)
        values += [*np.sqrt(np.abs(directions)), ranked[ranked.size // 2], ranked[ranked.size * 98 // 100]]
        grey = smaller
    return values


def _contrast(squared: Pixels) -> list[float]:
    """How far CIELAB strays from an evenly sloping light, in three ever narrower windows."""
    coarse = cv2.resize(squared, (28, 28), interpolation=cv2.INTER_AREA)
    lab: Floats = cv2.cvtColor(coarse.astype(np.float32) / 255, cv2.COLOR_RGB2LAB)
    values = []
    for edge in (1, 5, 9):
        window = lab[edge:-edge, edge:-edge]
        y, x = np.indices(window.shape[:2]).reshape(2, -1)
        plane, colours = np.column_stack([np.ones_like(x), x, y]), window.reshape(-1, 3)
        rest = colours - plane @ np.linalg.lstsq(plane, colours)[0]
        values += [*rest.std(axis=0), *rest.max(axis=0), *-rest.min(axis=0)]
    return values


@cache
def _heads(_version: str) -> Heads:
    arrays = {name: array.astype(np.float32) for name, array in safetensors.numpy.load(store.read(HEADS_FILE)).items()}
    usual = Usual(**{name: arrays.pop(name) for name in Usual.__annotations__})
    thresholds = store.manifest()["screening"]["thresholds"]
    return Heads(usual, thresholds=np.array([thresholds[head] for head in HEADS]), **arrays)
