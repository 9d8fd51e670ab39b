"""A network's training state after each epoch, so that a stopped run carries on."""

from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from dermapp.files import write_whole
from dermapp.images import Floats


class Checkpoint:
    """Restores the variables when `path` exists. `best` holds the weights with the lowest validation loss."""

    def __init__(self, path: Path, weights: list[Any], optimizer_variables: list[Any]) -> None:
        self._path, self._weights, self._variables = path, weights, [*weights, *optimizer_variables]
        self.losses: list[float] = []
        self.best: list[Floats] = []
        if path.exists():
            saved = safetensors.numpy.load_file(path)
            for index, variable in enumerate(self._variables):
                variable.assign(saved[f"now.{index}"])
            self.losses = saved["losses"].tolist()
            self.best = [saved[f"best.{index}"] for index in range(len(weights))]

    def add(self, loss: float) -> None:
        if loss < min(self.losses, default=np.inf):
            self.best = [weight.numpy() for weight in self._weights]
        self.losses.append(loss)
        arrays = {f"now.{index}": np.asarray(variable.numpy()) for index, variable in enumerate(self._variables)}
        arrays |= {f"best.{index}": weight for index, weight in enumerate(self.best)}
        write_whole(self._path, safetensors.numpy.save(arrays | {"losses": np.array(self.losses)}))

    @property
    def converged(self) -> bool:
        """Whether the last quarter of the epochs gained less than 1% on the best validation loss before them."""
        earlier = self.losses[: len(self.losses) * 3 // 4]
        return bool(earlier) and min(self.losses) > 0.99 * min(earlier)
