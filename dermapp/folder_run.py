"""Analyses many files, writes what was asked for as it goes, and resumes after a stop."""

import csv
import hashlib
import io
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from dermapp import analysis, batch, store
from dermapp.classes import CLASSES
from dermapp.errors import DermappError
from dermapp.files import as_text, write_whole
from dermapp.images import to_png
from dermapp.journal import resumed
from dermapp.preprocess import Pipeline

Result = dict[str, Any]
#: The file as the user named it, its full path, and the stem of its outputs.
Job = tuple[str, Path, str]

_ROWS_A_PART = 500
_TEXTS = ("file", "status", "reason", "warnings", "flagged_for", "cnn_label", "classical_label", "model_version")
_MEASURES = ("asymmetry", "border", "colors", "diameter_px", "diameter_mm")
_SHARES = [(model, label) for model in ("cnn", "classical") for label in CLASSES]
#: The table's columns, with their Arrow types.
COLUMNS = (
    dict.fromkeys(_TEXTS, "string")
    | dict.fromkeys(("flagged", "incomplete"), "bool")
    | dict.fromkeys([*(f"{model}_{label}" for model, label in _SHARES), *_MEASURES], "double")
    | {"combined_label": "string"}
    | {f"combined_{label}": "double" for label in CLASSES}
)


def _stems(files: list[Path]) -> list[str]:
    """Each file's stem, with a hash of its path added where two files would overwrite each other's output."""
    taken = Counter(file.stem.casefold() for file in files)
    return [
        file.stem if taken[file.stem.casefold()] == 1 else f"{file.stem}-{hashlib.sha256(bytes(file)).hexdigest()[:8]}"
        for file in files
    ]


def _failed(job: Job, reason: str = "The file crashed the process that was reading it.") -> Result:
    return analysis.Analysis(job[0], "error", reason).to_dict() | {"mask": None, "gradcam": None}


def _one(job: Job, pipeline: Pipeline, out: tuple[Path, Path] | None) -> Result:
    name, path, stem = job
    try:
        found = analysis.analyze(path, **vars(pipeline), name=name)
    except DermappError:  # damaged weights, which every file would meet
        raise
    except Exception as error:
        return _failed(job, f"The analysis failed with {type(error).__name__}, which is a fault in dermapp.")
    result = found.to_dict() | {"mask": None, "gradcam": None}
    if out and (reading := found.reading):
        overlay = reading.cnn.gradcams[0].overlay(reading.pixels, reading.cnn.label)
        for kind, pixels in (("mask", reading.mask.astype("uint8") * 255), ("gradcam", overlay)):
            as_named, in_full = (folder / f"{stem}_{kind}.png" for folder in out)
            write_whole(in_full, to_png(pixels))
            result[kind] = str(as_named)
    return result


def _row(result: Result) -> Result:
    predictions = result.get("predictions", {})
    values = result | result.get("features", {}) | {key: "; ".join(result[key]) for key in ("warnings", "flagged_for")}
    values["file"] = result["file"].encode(errors="backslashreplace").decode()
    for model, prediction in predictions.items():
        values |= {f"{model}_{key}": value for key, value in (prediction | prediction["probabilities"]).items()}
    return {column: values.get(column) for column in COLUMNS}


def _to_csv(results: Iterable[Result], path: Path) -> Iterator[Result]:
    def line(cells: Iterable[Any]) -> bytes:
        text = io.StringIO()
        csv.writer(text).writerow(map(as_text, cells))
        return text.getvalue().encode()

    write_whole(path, "\ufeff".encode() + line(COLUMNS))  # the mark tells spreadsheets that it is UTF-8
    with path.open("ab", buffering=0) as file:  # one write a row, so that a kill leaves whole rows
        for result in results:
            file.write(line(_row(result).values()))
            yield result


def _to_parquet(results: Iterable[Result], folder: Path) -> Iterator[Result]:
    """A folder of parts, since one Parquet file can't be read until it is closed."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    def write(rows: list[Result], number: int) -> None:
        content = io.BytesIO()
        pq.write_table(pa.Table.from_pylist(rows, pa.schema(COLUMNS.items())), content)
        write_whole(folder / f"dermapp-{number:06}.parquet", content.getvalue())

    for old in folder.glob("dermapp-*.parquet"):
        old.unlink()
    rows, parts = [], 0
    for result in results:
        rows.append(_row(result))
        if len(rows) == _ROWS_A_PART:
            write(rows, parts)
            rows, parts = [], parts + 1
        yield result
    if rows:
        write(rows, parts)


_WRITERS = {".csv": _to_csv, ".parquet": _to_parquet}


def _key(job: Job, settings: str) -> str:
    """Changes with the file and the settings, so that no result is resumed stale."""
    state = (job[1].stat().st_size, job[1].stat().st_mtime_ns) if os.path.isfile(job[1]) else None
    return hashlib.sha256(ascii((job, state, settings)).encode()).hexdigest()[:24]


def results(
    files: list[Path],
    pipeline: Pipeline,
    out: Path | None = None,
    table: Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Result]:
    """What `dermapp analyze --json` prints for each file, in order."""
    if table and table.suffix.lower() not in _WRITERS:
        raise DermappError(f"The table's name must end in .csv or .parquet, and {table} does not.")
    if workers is not None and workers < 1:
        raise DermappError(f"There must be at least one worker, not {workers}.")
    jobs = [(str(file), file.absolute(), stem) for file, stem in zip(files, _stems(files), strict=True)]
    work = partial(_one, pipeline=pipeline, out=(out, out.absolute()) if out else None)

    def run(todo: list[Job]) -> Iterator[Result]:
        if scheduler:
            return batch.on_cluster(work, todo, scheduler, _failed)
        return batch.in_parallel(work, todo, workers, _failed)

    def journalled(path: Path) -> Iterator[Result]:
        settings = f"{pipeline} {out} {store.model_version()}"
        yield from resumed(path, {_key(job, settings): job for job in jobs}, run)
        path.unlink(missing_ok=True)

    if table:
        return _WRITERS[table.suffix.lower()](journalled(table.with_name(f".{table.name}.journal")), table)
    return journalled(out / ".journal") if out else run(jobs)
