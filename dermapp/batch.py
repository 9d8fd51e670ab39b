"""Many images at once, a process to a core or on a cluster, in bounded memory."""

import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import cv2
import threadpoolctl

from dermapp.errors import DermappError
from dermapp.images import SUFFIXES, has_image_header
from dermapp.runtime import cores

Job = TypeVar("Job")
Result = TypeVar("Result")

#: Starting a worker takes as long as several images do.
_JOBS_PER_WORKER = 8
_CLUSTER_WAIT_S = 20


def find_images(paths: Sequence[Path], skip: Path | None = None) -> list[Path]:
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
    if not found:
        raise DermappError(f"No images were found in {', '.join(map(str, paths))}.")
    return list(dict.fromkeys(found))


def _is_image(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES or has_image_header(path)


@cache
def _one_thread() -> None:
    os.environ["DERMAPP_THREADS"] = "1"
    cv2.setNumThreads(1)
    threadpoolctl.threadpool_limits(1)


def _start_worker() -> None:
    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    _one_thread()
    threading.Thread(target=follow_parent, daemon=True).start()  # a killed batch must leave no workers behind


def _ahead(submit: Callable[[Job], Any], jobs: Sequence[Job], count: int) -> Iterator[Any]:
    """Each job's future, in order, with at most `count` more submitted."""
    pending: deque[Any] = deque()
    for job in jobs:
        pending.append(submit(job))
        if len(pending) > count:
            yield pending.popleft()
    while pending:
        yield pending.popleft()


def _in_pool(work: Callable[[Job], Result], jobs: Sequence[Job], workers: int) -> Iterator[Result]:
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker) as pool:
        yield from (future.result() for future in _ahead(lambda job: pool.submit(work, job), jobs, 4 * workers))


def in_parallel(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    workers: int | None = None,
    lost: Callable[[Job], Result] | None = None,
) -> Iterator[Result]:
    """`map(work, jobs)`, in order. `lost` gives the result of a job that kills its process even when it runs alone."""
    workers = min(workers or cores(), len(jobs) // _JOBS_PER_WORKER)
    if workers < 2:
        yield from map(work, jobs)
        return
    done = 0
    while done < len(jobs):
        try:
            for result in _in_pool(work, jobs[done:], workers):
                done += 1
                yield result
        except BrokenProcessPool:
            try:
                yield from _in_pool(work, [jobs[done]], 1)
            except BrokenProcessPool:
                if lost is None:
                    raise
                yield lost(jobs[done])
            done += 1


def _on_worker(work: Callable[[Job], Result], job: Job) -> Result:
    _one_thread()
    return work(job)


def on_cluster(
    work: Callable[[Job], Result], jobs: Sequence[Job], address: str, lost: Callable[[Job], Result]
) -> Iterator[Result]:
    """`in_parallel` on a Dask cluster, whose scheduler gives a lost worker's jobs to the others."""
    from distributed import Client, KilledWorker

    with ExitStack() as stack:
        try:
            client = stack.enter_context(Client(address, timeout=_CLUSTER_WAIT_S, set_as_default=False))
            client.wait_for_workers(1, _CLUSTER_WAIT_S)
        except (OSError, ValueError) as error:
            raise DermappError(f"No Dask scheduler with a worker answers at {address}.") from error
        submit = partial(client.submit, _on_worker, work, pure=False)
        futures = _ahead(submit, jobs, 64 + 8 * sum(client.nthreads().values()))
        for job, future in zip(jobs, futures, strict=True):
            try:
                yield future.result()
            except KilledWorker:
                try:  # it may only have shared a worker with the job at fault
                    yield submit(job).result()
                except KilledWorker:
                    yield lost(job)
