"""The dashboard as a process of its own, for the browser tests and the speed benchmark."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def listening(address: str, port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((address, port)) == 0


@contextmanager
def serving(command: list[str], folder: Path, **variables: str) -> Iterator[tuple[int, int]]:
    """Run the module `command` with a free port as its last argument. Gives the port and the process id."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment, log = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"} | variables, folder / "log"
    with log.open("w") as file:
        arguments = [sys.executable, "-m", *command, str(port)]
        process = subprocess.Popen(arguments, cwd=folder, env=environment, stdout=file, stderr=file)
    try:
        deadline = time.monotonic() + 120
        while not listening("127.0.0.1", port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The dashboard did not start:\n{log.read_text()}")
            time.sleep(0.1)
        yield port, process.pid
    finally:
        process.kill()
        process.wait()
    if "Traceback" in log.read_text():
        raise RuntimeError(f"The dashboard logged an error:\n{log.read_text()}")
