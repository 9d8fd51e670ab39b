"""Features and frozen activations, computed once an image and kept on disk."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import safetensors.numpy
from tqdm import tqdm

from dermapp import images
from dermapp.files import write_whole
from dermapp.images import Floats
from dermapp.research.papers.experiment import Source
from dermapp.research.papers.sampling import augmented

_BATCH, _BATCHES_A_FILE = 32, 8


def each(function: Callable[[Floats], Floats]) -> Callable[[list[Floats]], Floats]:
    """A block of features, from a function of one image."""
    return lambda batch: np.stack([function(item) for item in batch])


def _keys(table: pd.DataFrame) -> list[str]:
    return [f"{image}/{copy}" for image, copy in zip(table["image"], table["copy"], strict=True)]


class Cache:
    """One source's blocks. A stop loses at most one file of work."""

    def __init__(self, source: Source, work: Path) -> None:
        self.source, self._folder = source, work / source.name
        self._rows: dict[str, dict[str, Floats]] = {}
        for path in sorted(self._folder.glob("*.safetensors")):
            with safetensors.safe_open(path, "numpy") as file:
                self._keep(file.metadata()["keys"].split("\n"), {name: file.get_tensor(name) for name in source.blocks})

    def _keep(self, keys: list[str], blocks: dict[str, Floats]) -> None:
        self._rows |= {key: {name: block[i] for name, block in blocks.items()} for i, key in enumerate(keys)}

    def _prepare(self, row: pd.Series) -> Floats:
        rgb = images.load(row["path"]).pixels
        return self.source.prepare(augmented(rgb, row["image"], row["copy"]) if row["copy"] else rgb, row)

    def _compute(self, table: pd.DataFrame) -> None:
        prepared = [self._prepare(row) for _, row in table.iterrows()]
        blocks = {}
        for name, block in self.source.blocks.items():
            values = np.concatenate([block(prepared[i : i + _BATCH]) for i in range(0, len(prepared), _BATCH)])
            blocks[name] = np.ascontiguousarray(values, np.uint8 if values.dtype == np.uint8 else np.float32)
        content = safetensors.numpy.save(blocks, {"keys": "\n".join(_keys(table))})
        write_whole(self._folder / f"{len(self._rows):07}.safetensors", content)
        self._keep(_keys(table), blocks)

    def fill(self, tables: Iterable[pd.DataFrame]) -> None:
        wanted = pd.concat(tables).drop_duplicates(["image", "copy"])
        missing = wanted[[key not in self._rows for key in _keys(wanted)]]
        step = _BATCH * _BATCHES_A_FILE
        with tqdm(desc=self.source.name, total=len(missing), unit=" images", disable=missing.empty or None) as progress:
            for start in range(0, len(missing), step):
                self._compute(chunk := missing.iloc[start : start + step])
                progress.update(len(chunk))

    def block(self, name: str, table: pd.DataFrame) -> Floats:
        values = [self._rows[key][name] for key in _keys(table)]
        if "point" in table:
            values = [value[point] for value, point in zip(values, table["point"], strict=True)]
        return np.stack(values)
