"""What the screen made of each picture, as rows of a table."""

from collections.abc import Callable

import pandas as pd

from dermapp import store
from dermapp.analysis import Analysis
from dermapp.errors import RefusedImage
from dermapp.files import write_whole

#: Training writes the clinical photos' rows here, since only it has the heads of each fold.
OUT_OF_FOLD = "screening_clinical"


def _passed(warnings: tuple[str, ...]) -> dict[str, str]:
    return {"outcome": "warned" if warnings else "ok", "reason": " ".join(warnings)}


def outcome(judge: Callable[[], tuple[str, ...]]) -> dict[str, str]:
    try:
        return _passed(judge())
    except RefusedImage as refusal:
        return {"outcome": "refused", "reason": str(refusal)}


def of_analysis(result: Analysis) -> dict[str, str]:
    if result.reason:
        return {"outcome": result.status, "reason": result.reason}
    return _passed(result.notes)


def save(name: str, rows: pd.DataFrame) -> None:
    columns = ["image", "kind", "origin", "group", "outcome", "reason"]
    write_whole(store.EVALUATIONS / f"{name}.csv", rows[columns].to_csv(index=False, lineterminator="\n"))
