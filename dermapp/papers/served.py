"""A model from each paper, on the user's own image. None of them moves the verdict."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import safetensors.numpy

from dermapp import pipelines, runtime, store
from dermapp.classes import NAMES
from dermapp.images import Floats, Pixels
from dermapp.inputs import square
from dermapp.papers import descriptors, heads, pixels, sectors

TRUNK_FILE = "papers/texture-injection.tflite"
CLASS_NAMES = NAMES | {"BEN": "Not cancer", "MAL": "Cancer", "ATYP": "Atypical mole", "SKIN": "Skin"}
_CELL = 8  # the class map's step, in pixels of the paper's 768 × 576 frame


def weights_file(paper: str) -> str:
    return f"papers/{paper}.safetensors"


@cache
def _arrays(paper: str) -> heads.Arrays:
    stored = safetensors.numpy.load(store.read(weights_file(paper)))
    return {name: array.astype(np.float32) if array.dtype == np.float16 else array for name, array in stored.items()}


def _texture_injection(rgb: Pixels) -> Floats:
    arrays, squared = _arrays("texture-injection"), square(rgb)
    (flattened,) = runtime.network(TRUNK_FILE)(descriptors.shrunk(squared, arrays["side"].item()))
    injected = heads.project(arrays, {"lbp": descriptors.lbp(squared)[None]})
    return heads.linear(arrays, np.hstack([flattened[None], injected]))[0]


def _boosted_trees(rgb: Pixels) -> Floats:
    arrays, values = _arrays("abcd-vs-inception"), sectors.describe(rgb, rgb.shape[1] / rgb.shape[0])
    return heads.trees(arrays, heads.project(arrays, {"sectors": values[None].astype(np.float32)}))[0]


def _fused_features(rgb: Pixels) -> Floats:
    arrays, enhanced = _arrays("fused-features"), pipelines.PAPERS["fused-features"](square(rgb))
    blocks = {
        "mobilenet": descriptors.mobilenet(enhanced)[None],
        "handcrafted": descriptors.handcrafted(enhanced)[None],
    }
    return heads.ann(arrays, heads.project(arrays, blocks))[0]


def class_map(rgb: Pixels) -> Floats:
    """Rows × columns × `pixels.CLASSES`: each class's share, on a grid over the frame."""
    rows, columns = np.mgrid[_CELL // 2 : pixels.HEIGHT : _CELL, _CELL // 2 : pixels.WIDTH : _CELL]
    arrays, values = _arrays("pixel-staging"), pixels.features(rgb, rows.ravel(), columns.ravel())
    return heads.svm(arrays, heads.project(arrays, {"values": values})).reshape(*rows.shape, -1)


def _pixel_staging(rgb: Pixels) -> Floats:
    pooled = class_map(rgb).sum(axis=(0, 1))[1:]
    return pooled / pooled.sum()


@dataclass(frozen=True)
class Served:
    experiment: str
    why: str  # why this one of the paper's models
    classes: tuple[str, ...]
    run: Callable[[Pixels], Floats]

    def shares(self, rgb: Pixels) -> dict[str, float]:
        """They sum to 1, and are not calibrated: each model trained on balanced classes."""
        return dict(zip(self.classes, self.run(rgb).tolist(), strict=True))


_BEST = "The paper's best model."
MODELS = {
    "texture-injection": Served("cnn-lbp", _BEST, ("NV", "MEL"), _texture_injection),
    "abcd-vs-inception": Served(
        "trees", "The paper's Inception-v3 is better, but too large to ship.", ("BEN", "MAL"), _boosted_trees
    ),
    "fused-features": Served("ham-honest-ann-mobilenet", _BEST, tuple(NAMES), _fused_features),
    "pixel-staging": Served("whole-svm", _BEST, pixels.CLASSES[1:], _pixel_staging),
}
