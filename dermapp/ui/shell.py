"""What surrounds every page."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import streamlit as st

from dermapp import analysis, store
from dermapp.errors import DermappError
from dermapp.ui import leaving
from dermapp.ui.text import plain

_STYLE = Path(__file__).with_name("style.css")
_check_weights_once = cache(analysis.check_weights)


def _through_the_routes() -> None:
    """When a fresh server's first visit is a link to a page, Streamlit skips app.py and lists `pages/` by itself.

    Any call of `st.navigation` ends that, and the next run comes through app.py.
    """
    if not st.session_state.get("routed"):
        st.session_state["routed"] = True
        st.navigation(sorted((store.HOME / "pages").glob("*.py")), position="hidden")
        st.rerun()


@contextmanager
def page(title: str) -> Iterator[None]:
    """Lay a page out, check the weights, and show a `DermappError` as its sentence."""
    _through_the_routes()
    st.set_page_config(f"{title} · dermapp", "🔬", "wide", initial_sidebar_state=290)
    st.html(_STYLE)
    leaving.watch()
    try:
        _check_weights_once()
        yield
    except DermappError as error:
        st.error(plain(str(error)), icon=":material/error:")
        st.stop()


def sections(page_name: str, parts: dict[str, Callable[[], None]]) -> None:
    """A row of choices, and the chosen part alone."""
    chosen = st.segmented_control(
        "Section",
        list(parts),
        default=next(iter(parts)),
        required=True,
        key=f"section-{page_name}",
        label_visibility="collapsed",
        persist_state="session",
    )
    with st.container(key=f"part-{page_name}-{list(parts).index(chosen)}"):
        parts[chosen]()
