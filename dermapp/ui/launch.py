"""Starts the dashboard."""

import socket

from dermapp import store
from dermapp.errors import DermappError


def launch(port: int) -> None:
    """Serve the dashboard from any folder until interrupted. Its settings are in `.streamlit/` beside app.py."""
    if not 0 < port < 2**16:
        raise DermappError(f"A port is a number from 1 to 65535, not {port}.")
    with socket.socket() as probe:
        if probe.connect_ex(("localhost", port)) == 0:
            raise DermappError(f"Port {port} is in use: choose another with --port.")

    from streamlit.web import cli  # half a second, which a refusal need not wait for

    cli.main(["run", str(store.HOME / "app.py"), f"--server.port={port}"], "streamlit", standalone_mode=False)
