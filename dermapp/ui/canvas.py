"""Images that answer the pointer. Clicks gather in the browser, so none is lost while the page redraws."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from dermapp.images import Floats, Pixels
from dermapp.ui.markup import data_url

_FOLDER = Path(__file__).parent
_CSS, _JS = ((_FOLDER / f"canvas.{kind}").read_text(encoding="utf-8") for kind in ("css", "js"))
_HTML = """<div class="frame"><img class="under"><img class="over" alt="" hidden><svg><polyline/></svg>
<input type="range" min="0" max="100" value="50" aria-label="Slide between the two images" hidden></div>
<button hidden>Finish the outline</button>"""


def _mount(key: str, rgb: Pixels, alt: str, on_points: Callable[[], None] = lambda: None, **data: Any) -> None:
    component = st.components.v2.component("canvas", html=_HTML, css=_CSS, js=_JS)
    shape = {"width": rgb.shape[1], "height": rgb.shape[0]}
    component(key=key, data={"src": data_url(rgb), "alt": alt} | shape | data, on_points_change=on_points)


def clickable(key: str, rgb: Pixels, alt: str, count: int | None, act: Callable[[Floats], None]) -> None:
    """Calls `act` with `count` clicks, or with three or more for None, as (x, y) shares of the width and height."""

    def clicked() -> None:
        if points := st.session_state[key].get("points"):
            act(np.clip(np.array(points, float), 0, 1))

    _mount(key, rgb, alt, clicked, count=count)


def wipe(key: str, left: Pixels, right: Pixels, alt: str) -> None:
    """Two images of one size, with a slider that uncovers one from the other."""
    _mount(key, right, alt, over=data_url(left), count=0)
