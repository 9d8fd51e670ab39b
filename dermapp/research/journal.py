"""Per-image work that survives a stop."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from dermapp import batch

Row = dict[str, Any]


def collect(path: Path, work: Callable[[Row], list[Row]], table: pd.DataFrame) -> pd.DataFrame:
    """The rows that `work` gives for each image of `table`. Images already in the journal at `path` are not redone."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    whole_lines = path.read_bytes().rpartition(b"\n")[0]
    done = dict(json.loads(line) for line in whole_lines.splitlines())
    jobs: list[Any] = [job for job in table.to_dict("records") if job["image"] not in done]
    with path.open("r+b") as journal:
        journal.truncate(len(whole_lines) + bool(whole_lines))
        journal.seek(0, 2)
        results = tqdm(batch.in_parallel(work, jobs), path.stem, len(table), initial=len(table) - len(jobs))
        for rows, job in zip(results, jobs, strict=True):
            done[job["image"]] = rows
            journal.write(json.dumps([job["image"], rows]).encode() + b"\n")
            journal.flush()
    return pd.DataFrame([{"image": image, **row} for image in table["image"] for row in done[image]])
