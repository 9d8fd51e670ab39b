"""Likeness in the networks' eyes: the nearest training cases, and the odd one out among a patient's lesions."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import safetensors.numpy

from dermapp import store
from dermapp.images import Floats

FILE = "similar.safetensors"
NEIGHBOURS = 5
FEWEST_FOR_ODD_ONE = 5


@dataclass(frozen=True)
class Neighbour:
    image: str  # its ISIC id
    dataset: str
    label: str
    confirmed_by: str  # empty where the dataset does not say
    similarity: float  # a cosine, at most 1


def project(embeddings: Floats, centre: Floats, axes: Floats) -> Floats:
    points = (embeddings - centre) @ axes
    return points / np.linalg.norm(points, axis=-1, keepdims=True)


@cache
def _index() -> tuple[dict[str, Floats], list[tuple[str, str, str, str]]]:
    arrays = safetensors.numpy.load(store.read(FILE))
    cases = json.loads(arrays.pop("cases").tobytes())
    return {name: array.astype(np.float32) for name, array in arrays.items()}, cases


def _point(embeddings: Floats) -> Floats:
    arrays, _ = _index()
    return project(embeddings, arrays["centre"], arrays["axes"])


def nearest(embedding: Floats) -> list[Neighbour]:
    """The most similar first. Each is a different lesion."""
    arrays, cases = _index()
    similarity = arrays["points"] @ _point(embedding)
    closest = map(int, np.argsort(-similarity)[:NEIGHBOURS])
    return [Neighbour(*cases[i], min(float(similarity[i]), 1)) for i in closest]


def odd_one_out(embeddings: Sequence[Floats]) -> int | None:
    """The position of the lesion least like the rest, by its median likeness to them. None among too few."""
    if len(embeddings) < FEWEST_FOR_ODD_ONE:
        return None
    points = _point(np.stack(embeddings))
    others = (points @ points.T)[~np.eye(len(points), dtype=bool)].reshape(len(points), -1)
    return int(np.median(others, axis=1).argmin())
