"""Remembers what a network answered for each picture, so that a second run only pays for new ones."""

import hashlib
from pathlib import Path

import safetensors.numpy

from dermapp.files import write_whole
from dermapp.images import Floats, Pixels
from dermapp.runtime import Network

_SAVE_EVERY = 2000


class CachedNetwork(Network):
    """Keyed by the weights and the pixels, so an entry is never stale."""

    def __init__(self, content: bytes, work: Path) -> None:
        super().__init__(content)
        self._path = work / f"{hashlib.sha256(content).hexdigest()[:12]}.safetensors"
        self._known = safetensors.numpy.load_file(self._path) if self._path.exists() else {}

    def __call__(self, pixels: Pixels) -> list[Floats]:
        key = hashlib.sha256(pixels.tobytes()).hexdigest()[:24]
        if key not in self._known:
            (self._known[key],) = super().__call__(pixels)
            if len(self._known) % _SAVE_EVERY == 0:
                self.save()
        return [self._known[key]]

    def save(self) -> None:
        write_whole(self._path, safetensors.numpy.save(self._known))
