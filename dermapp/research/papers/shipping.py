"""Puts the model that the Analyze page offers for a paper into `models/`."""

from pathlib import Path

import numpy as np
import safetensors.numpy

from dermapp.papers import served
from dermapp.research import manifest
from dermapp.research.papers import runner
from dermapp.research.papers.experiment import Budget

_LARGE = 100_000  # values; only the PCA of a network's features has as many, and float16 is enough for it


def ship(paper: str, finished: list[str], budget: Budget, work: Path) -> None:
    """Does nothing unless that model is among the `finished` experiments."""
    name = served.MODELS[paper].experiment
    if name not in finished:
        return
    arrays = safetensors.numpy.load_file(runner.folder_of(budget, work) / paper / name / "0" / "weights.safetensors")
    files = {}
    if layers := sum(key.startswith("trunk.") for key in arrays):
        from dermapp.research import export
        from dermapp.research.papers import networks

        trunk = networks.five_blocks(budget.side, budget.width)
        trunk.set_weights([arrays.pop(f"trunk.{index}") for index in range(layers)])
        files[served.TRUNK_FILE], arrays["side"] = export.to_litert(trunk), np.array([budget.side])
    compact = {key: array.astype(np.float16) if array.size > _LARGE else array for key, array in arrays.items()}
    manifest.record(files | {served.weights_file(paper): safetensors.numpy.save(compact)})
