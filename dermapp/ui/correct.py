"""Correcting the outline, cropping, and setting the scale."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from dermapp import outlines, overlays
from dermapp.cases import FIELD_WIDTHS, Case
from dermapp.errors import DermappError
from dermapp.field import Field
from dermapp.images import Floats
from dermapp.papers import homology
from dermapp.ui import canvas
from dermapp.ui.shown import Shown
from dermapp.ui.state import Opened
from dermapp.ui.text import plain

#: Each tool's number of clicks, and its instruction.
_TOOLS = {
    "Pull the outline": (1, "Click where the border should be. The nearest part of the outline moves there."),
    "Draw a new outline": (None, "Click around the lesion's border in order, then finish."),
    "Crop": (2, "Click two opposite corners. Leave some skin around the lesion. A crop is a new analysis."),
    "Ruler": (2, "Type a distance, then click two marks that far apart on a ruler in the image."),
}


def _edit(opened: Opened, change: Callable[[Case], Case]) -> None:
    try:
        opened.history.append(change(opened.case))
    except DermappError as error:
        st.session_state["edit-error"] = str(error)


def _show_error() -> None:
    if error := st.session_state.pop("edit-error", None):
        st.warning(plain(error))


def _undo_button(opened: Opened) -> None:
    def undo() -> None:
        if len(opened.history) > 1:  # a quick second click can arrive before the button is disabled
            opened.undo()

    st.button("Undo", icon=":material/undo:", on_click=undo, disabled=len(opened.history) < 2)


def field_width(opened: Opened) -> None:
    width = opened.case.field_width
    key = opened.key(f"field-{width}")
    st.number_input(
        "Image width on the skin, in mm",
        *FIELD_WIDTHS,
        width and min(max(width, FIELD_WIDTHS[0]), FIELD_WIDTHS[1]),
        format="%.1f",
        key=key,
        placeholder="No scale",
        on_change=lambda: _edit(opened, lambda case: case.with_field_width(st.session_state[key])),
        help="From the left edge to the right. A DICOM file's pixel spacing, or the ruler tool, fills it in.",
    )


def crop_only(opened: Opened) -> None:
    """For an image that was not judged, which may be a page with a lesion in it or a crop that went too far."""

    def crop(shares: Floats) -> None:
        _edit(opened, lambda case: case.cropped(shares))

    with st.container(horizontal=True, vertical_alignment="center"):
        cropping = st.toggle("Crop it", key=opened.key("cropping"))
        _undo_button(opened)
    _show_error()
    if cropping:
        count, instruction = _TOOLS["Crop"]
        st.caption(instruction)
        with st.container(width=600):
            canvas.clickable(opened.key("canvas-crop"), opened.case.picture.pixels, "The image to crop", count, crop)


def draw(shown: Shown) -> None:
    opened, mask = shown.opened, shown.untouched.mask

    def by_homology(case: Case) -> Case:
        field = Field.of(case.picture.pixels)
        return replace(case, outline=field.paste(homology.outline(field.cut(case.picture.pixels))))

    picture, controls = st.columns([3, 2], gap="medium")
    with controls:
        tool = st.radio("Tool", list(_TOOLS), key="tool", persist_state="session")
        count, instruction = _TOOLS[tool]
        st.caption(instruction)
        distance = None
        if tool == "Ruler":
            distance = st.number_input("Distance between the marks, in mm", 0.1, 100.0, None, format="%.1f")
            count = count if distance else 0
        field_width(opened)
        with st.container(horizontal=True):
            _undo_button(opened)
            st.button(
                "Use the homology outline",
                on_click=_edit,
                args=(opened, by_homology),
                help="The outline of the ABCD-against-Inception paper, by persistent homology.",
            )
        _show_error()

    def apply(case: Case, shares: Floats) -> Case:
        points = shares * mask.shape[::-1]
        if tool == "Crop":
            return case.cropped(shares)
        if distance:
            return case.with_ruler(points, distance)
        if count is None:
            return replace(case, outline=outlines.through(points, mask.shape))
        return replace(case, outline=outlines.pulled(mask if case.outline is None else case.outline, points[0]))

    with picture:
        rgb = overlays.outline(shown.untouched.pixels, mask)
        key = opened.key(f"canvas-{list(_TOOLS).index(tool)}")
        canvas.clickable(key, rgb, "The image to correct", count, lambda at: _edit(opened, lambda c: apply(c, at)))
