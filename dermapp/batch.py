"""Many images at once, a process to a core, in bounded memory."""

import multiprocessing
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

import cv2
import threadpoolctl

from dermapp.images import has_image_header

Job = TypeVar("Job")
Result = TypeVar("Result")

SUFFIXES = {
    ".jpg",
    ".jpeg",
    ".jpe",
    ".jfif",
    ".png",
    ".tif",
    ".tiff",
    ".bmp",
    ".webp",
    ".heic",
    ".heif",
    ".dcm",
    ".dicom",
}
#: Starting a worker takes as long as several images do.
_JOBS_PER_WORKER = 8


def find_images(paths: Iterable[Path], skip: Path | None = None) -> list[Path]:
    """Each named file, and under each named folder the files that have an image's extension or header.

    Hidden files and the folder `skip` are passed over.
    """
    found: list[Path] = []
    for path in paths:
        if not path.is_dir():
            found.append(path)
            continue
        for parent, folders, names in os.walk(path):
            folders[:] = sorted(
                name
                for name in folders
                if name[0] != "." and not (skip and Path(parent, name).resolve() == skip.resolve())
            )
            found += [file for name in sorted(names) if name[0] != "." and _is_image(file := Path(parent, name))]
    return list(dict.fromkeys(found))


def _is_image(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES or has_image_header(path)


def _one_thread() -> None:
    os.environ["DERMAPP_THREADS"] = "1"
    cv2.setNumThreads(1)
    threadpoolctl.threadpool_limits(1)


def in_parallel(work: Callable[[Job], Result], jobs: Sequence[Job], workers: int | None = None) -> Iterator[Result]:
    """`map(work, jobs)`, in order."""
    workers = min(workers or os.cpu_count() or 1, len(jobs) // _JOBS_PER_WORKER)
    if workers < 2:
        yield from map(work, jobs)
        return
    pending: deque[Future[Result]] = deque()
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _one_thread) as pool:
        for job in jobs:
            pending.append(pool.submit(work, job))
            if len(pending) > 4 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
