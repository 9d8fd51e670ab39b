"""The lesion up close, beside the entries that a clinician must judge from it."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from dermapp import overlays
from dermapp.cases import Case
from dermapp.field import Field
from dermapp.images import Pixels
from dermapp.ui import markup
from dermapp.ui.shown import Shown


def _figure(case: Case, box: Field, rgb: Pixels) -> str:
    width = f" The view is {case.field_width * box.size[0] / box.shape[1]:.1f} mm wide." if case.field_width else ""
    figure = markup.figure(rgb, "The lesion up close", f"<b>The lesion</b>, untouched.{width}")
    return f'<div id="loupe">{figure}</div>'


@contextmanager
def beside(shown: Shown) -> Iterator[None]:
    """While a large file is decoded again, the working copy stands in, or the last image's lesion would stay."""
    opened, case, box = shown.opened, shown.opened.case, overlays.around(shown.untouched.mask)
    key, (known, html) = (case.picture.digest, box.box, case.field_width), opened.close_view
    picture, entries = st.columns(2, gap="medium")
    slot = picture.html(html if known == key else _figure(case, box, box.cut(case.picture.pixels)))
    with entries:
        yield
    if known != key:
        opened.close_view = key, _figure(case, box, case.close_view(box))
        slot.html(opened.close_view[1])
