"""The lesion up close, beside the entries that a clinician must judge from it."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from dermapp import overlays
from dermapp.ui import markup
from dermapp.ui.shown import Shown


def _figure(shown: Shown) -> str:
    opened, case, box = shown.opened, shown.opened.case, overlays.around(shown.untouched.mask)
    key = case.picture.digest, box.box, case.field_width
    if opened.close_view[0] != key:
        width = f" The view is {case.field_width * box.size[0] / box.shape[1]:.1f} mm wide." if case.field_width else ""
        caption = f"<b>The lesion</b>, untouched.{width}"
        opened.close_view = key, markup.figure(case.close_view(box), "The lesion up close", caption)
    return f'<div id="loupe">{opened.close_view[1]}</div>'


@contextmanager
def beside(shown: Shown) -> Iterator[None]:
    """The entries are drawn first, so that they don't wait for a large file to be decoded."""
    picture, entries = st.columns(2, gap="medium")
    with entries:
        yield
    picture.html(_figure(shown))
