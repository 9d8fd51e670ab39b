"""The tabs below the first screen. Only the open one is computed and sent."""

from collections.abc import Callable
from html import escape

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dermapp import classical
from dermapp.analysis import Analysis
from dermapp.classes import NAMES
from dermapp.features import FEATURES
from dermapp.inputs import SIDE
from dermapp.ui import charts, correct, heatmap, markup, neighbours, record, stolz
from dermapp.ui.shown import Shown
from dermapp.ui.state import Opened
from dermapp.ui.text import GLOSSARY

_ROWS = 8
_BOXES = "Boxes hold the middle half of the training nevi (upper) and melanomas (lower, hatched); lines, nine in ten."


def _lesions(shown: Shown) -> charts.Lesions:
    if not shown.toggled:
        return {"This lesion": shown.reading.measurements}
    return {"Toggled": shown.reading.measurements, "Untouched": shown.untouched.measurements}


def _pair() -> tuple[DeltaGenerator, DeltaGenerator]:
    """Room for two charts: side by side, or stacked where they would be too narrow."""
    grid = st.grid(2, min_column_width=420, gap="medium")
    return grid.container(), grid.container()


def _before_and_after(shown: Shown) -> None:
    figures = [markup.figure(shown.untouched.pixels, "The untouched image", "The verdict comes from this.", "Before")]
    if shown.toggled:
        figures.append(
            markup.figure(shown.reading.pixels, "The toggled image", escape(shown.reading.pipeline.title), "After")
        )
    else:
        st.caption("Turn on a preprocessing step in the sidebar to compare its result here.")
    part = "box around the lesion" if shown.reading.closer_box else "field of view"
    built_in = f"After any toggles: the {part}, squashed to {SIDE} × {SIDE}, colour constancy, smoothed hue."
    read = shown.reading.near.pose.undo(shown.reading.near.network_input)
    figures.append(markup.figure(read, "The networks' input", built_in, "What the networks read"))
    st.html(markup.gallery(*figures, kind="strip"))


def _texture(shown: Shown) -> None:
    patterns, pairs = _pair()
    with patterns:
        st.markdown("**LBP histogram**", help=GLOSSARY["lbp"])
        charts.show(charts.lbp(_lesions(shown)), "lbp-chart")
        st.caption("Marks give the median and middle half of the training nevi and melanomas.")
    with pairs:
        st.markdown("**GLCM properties**", help=GLOSSARY["glcm"])
        names = [f"glcm_{name}" for name in shown.reading.measurements.glcm]
        charts.show(charts.spread(names, _lesions(shown)), "glcm-chart")
        st.caption(_BOXES)


@st.fragment
def _features(shown: Shown) -> None:
    families = list(dict.fromkeys(feature.family for feature in FEATURES.values()))
    left, right = st.columns([3, 1], vertical_alignment="bottom")
    family = left.segmented_control(
        "Family",
        families,
        default=families[0],
        required=True,
        format_func=str.capitalize,
        key="family",
        persist_state="session",
    )
    names = sorted(
        (name for name, feature in FEATURES.items() if feature.family == family), key=_separation, reverse=True
    )
    if len(names) > _ROWS and not right.toggle(f"All {len(names)}", key=f"all-{family}", persist_state="session"):
        names = names[:_ROWS]
    st.caption(f"{_BOXES} The features that part the two best come first. Point at a diamond for what it measures.")
    charts.show(charts.spread(names, _lesions(shown)), "features-chart")


def _separation(name: str) -> float:
    """How far apart the medians of nevi and melanomas lie, for their spread."""
    (_, low, nevus, high, _), (_, other_low, melanoma, other_high, _) = classical.reference()[name].values()
    return abs(melanoma - nevus) / max(high - low + other_high - other_low, 1e-9)


def _drivers(shown: Shown) -> None:
    prediction = shown.reading.predictions["classical"]
    pushes = dict(prediction.drivers[:_ROWS])
    why, values = _pair()
    with why:
        st.markdown(f"**Why the classical model says {NAMES[prediction.label]}**")
        charts.show(charts.drivers(pushes), "drivers-chart")
        st.caption(f"The {len(pushes)} of {len(FEATURES)} features that moved it most from a typical lesion.")
    with values:
        st.markdown("**Where those features lie**")
        charts.show(charts.spread(list(pushes), _lesions(shown)), "driver-values-chart")
        st.caption(_BOXES)


def _papers(shown: Shown) -> None:
    from dermapp.ui import paper_models  # it imports SciPy, which the first screen need not wait for

    paper_models.draw(shown)


TABS: dict[str, Callable[[Shown], None]] = {
    "ABCD": stolz.draw,
    "Checklists and notes": record.draw,
    "Outline and scale": correct.draw,
    "Similar cases": neighbours.draw,
    "Before and after": _before_and_after,
    "Grad-CAM": heatmap.draw,
    "Texture": _texture,
    "Features": _features,
    "Drivers": _drivers,
    "Papers' models": _papers,
}


def draw(opened: Opened, analysis: Analysis) -> None:
    shown = Shown.of(opened, analysis)
    if shown is None:
        if opened.history:
            record.kept(opened.case)
            correct.crop_only(opened)
        return
    if "tab" not in st.session_state and "last-tab" in st.session_state:  # tabs have no `persist_state`
        st.session_state["tab"] = st.session_state["last-tab"]
    tabs = st.tabs(list(TABS), key="tab", on_change="rerun")
    for tab, (title, fill) in zip(tabs, TABS.items(), strict=True):
        if tab.open:
            st.session_state["last-tab"] = title
            with tab:
                fill(shown)
