"""Per-image work that survives a stop."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from dermapp import batch
from dermapp.journal import resumed

Row = dict[str, Any]


def collect(path: Path, work: Callable[[Row], list[Row]], table: pd.DataFrame) -> pd.DataFrame:
    """The rows that `work` gives for each image of `table`. Images already in the journal are not redone."""
    jobs: dict[str, Any] = {job["image"]: job for job in table.to_dict("records")}
    results = tqdm(resumed(path, jobs, partial(batch.in_parallel, work)), path.stem, len(jobs))
    return pd.DataFrame([{"image": image, **row} for rows, image in zip(results, jobs, strict=True) for row in rows])
