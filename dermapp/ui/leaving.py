"""Frees a user's images after they leave. Streamlit alone would keep them until some later visitor leaves too."""

import asyncio
import contextlib
import ctypes
import gc
import sys

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx


def _return_memory() -> None:
    gc.collect()
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)


def _close(session: str) -> None:
    if not runtime.get_instance().is_active_session(session):
        runtime.get_instance().close_session(session)
        asyncio.get_running_loop().call_later(1, _return_memory)


def _left(session: str) -> None:
    """A dropped connection may come back, so this waits until just before Streamlit would no longer restore it."""
    with contextlib.suppress(RuntimeError):  # outside the server's loop, the session is being closed already
        asyncio.get_running_loop().call_later(0.9 * st.get_option("server.disconnectedSessionTTL"), _close, session)


@st.cache_resource(scope="session", on_release=_left, show_spinner=False)
def watch() -> str:
    context = get_script_run_ctx()
    return context.session_id if context else ""
