"""Runs the exported networks on LiteRT."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from threadpoolctl import ThreadpoolController

from dermapp import store
from dermapp.images import Floats, Pixels


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


_thread_pools = cache(ThreadpoolController)
_limiting = threading.Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For large array products between networks. BLAS's threads spin after one, which halves the next network's pace.

    The limit holds for the whole process, so callers take turns, and the program's own setting always comes back.
    """
    with _limiting, _thread_pools().limit(limits=1, user_api="blas"):
        yield


class Network:
    """One interpreter behind a lock, since it is not thread-safe and each dashboard user is a thread."""

    def __init__(self, content: bytes) -> None:
        threads = int(os.environ.get("DERMAPP_THREADS") or min(4, cores()))
        self._interpreter: Any = Interpreter(model_content=content, num_threads=threads)
        self._interpreter.allocate_tensors()
        self._input = self._interpreter.get_input_details()[0]["index"]
        outputs = sorted(self._interpreter.get_output_details(), key=lambda out: (len(out["shape"]), *out["shape"]))
        self._outputs = [output["index"] for output in outputs]
        self._lock = threading.Lock()

    def __call__(self, pixels: Pixels) -> list[Floats]:
        """The outputs for one `network_input` image, without the batch axis, smallest shape first."""
        with self._lock:
            self._interpreter.set_tensor(self._input, pixels[None].astype(np.float32))
            self._interpreter.invoke()
            return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


_loaded: dict[str, Network] = {}
_loading = threading.Lock()


def network(file: str) -> Network:
    """The shared instance of a network that the manifest lists."""
    key = store.manifest()["files"][file]
    with _loading:
        if key not in _loaded:
            _loaded[key] = Network(store.read(file))
        return _loaded[key]
