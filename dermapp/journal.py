"""Work that survives a stop."""

import json
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from dermapp import __version__

Job = TypeVar("Job")


def resumed(path: Path, jobs: Mapping[str, Job], run: Callable[[list[Job]], Iterator[Any]]) -> Iterator[Any]:
    """Each job's result, in order: from the journal at `path` where its key is there, and otherwise from `run`.

    Results are JSON values. Only their places in the file are held, so memory does not grow with them.
    A release resumes only its own, since another may read the same image differently.
    """
    jobs = {f"{__version__} {key}": job for key, job in jobs.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as journal:
        journal.seek(0)
        places, end = {}, 0
        for line in journal:
            if line.endswith(b"\n"):  # a stop can cut the last line short
                places[json.loads(line)[0]] = end
                end += len(line)
        journal.truncate(end)
        fresh = run([job for key, job in jobs.items() if key not in places])
        for key in jobs:
            if key in places:
                journal.seek(places[key])
                yield json.loads(journal.readline())[1]
            else:
                result = next(fresh)
                journal.write(json.dumps([key, result]).encode() + b"\n")
                journal.flush()
                yield result
        next(fresh, None)  # lets it close its workers
