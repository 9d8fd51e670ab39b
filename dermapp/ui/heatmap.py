"""Grad-CAM: one map for the first screen, and any class's in the details."""

from html import escape

import streamlit as st

from dermapp import overlays
from dermapp.analysis import Reading
from dermapp.classes import CLASSES, NAMES
from dermapp.explain import GradCam
from dermapp.ui import markup
from dermapp.ui.shown import Shown
from dermapp.ui.text import GLOSSARY, term
from dermapp.words import percent


def _maps(reading: Reading) -> dict[str, GradCam]:
    return {gradcam.network: gradcam for p in reading.predictions.values() for gradcam in p.gradcams}


def _figure(reading: Reading, network: str, label: str, opacity: float, title_html: str = "") -> str:
    gradcam = _maps(reading)[network]
    share = gradcam.share_inside(label, reading.mask)
    box = None if gradcam.field.box == reading.frame.field.box else gradcam.field
    if share is None:
        heat = "Nothing in the image speaks for it."
    else:
        fills, part = gradcam.field.cut(reading.mask).mean(), "box" if box else "view"
        heat = f"<b>{share:.0%}</b> of the heat is on the lesion, which fills {fills:.0%} of the {part}."
    return markup.figure(
        overlays.outline(gradcam.overlay(reading.pixels, label, opacity), reading.mask, box=box),
        f"Grad-CAM for {NAMES[label]}",
        f"{term('Grad-CAM', 'gradcam')} for <b>{escape(NAMES[label])}</b>, from {escape(network)}. {heat}",
        title_html,
    )


def brief(shown: Shown) -> str:
    return _figure(shown.reading, next(iter(_maps(shown.reading))), shown.verdict.class_to_explain, 0.5)


@st.fragment
def draw(shown: Shown) -> None:
    controls, images = st.columns([1, 2.4], gap="medium")
    probabilities = shown.reading.cnn.probabilities
    label = controls.selectbox(
        "Class",
        CLASSES,
        CLASSES.index(shown.verdict.class_to_explain),
        NAMES.__getitem__,
        key=shown.opened.key("explained"),
        help=GLOSSARY["gradcam"],
        persist_state="session",
    )
    network = controls.radio("Network", list(_maps(shown.reading)), key="network", persist_state="session")
    opacity = controls.slider("Opacity", 0, 100, 50, 5, "%d%%", key="opacity", persist_state="session") / 100
    controls.html(
        '<div class="ramp"></div><small class="ends"><span>no evidence</span><span>most</span></small>'
        f"<small>Each map is scaled to its own peak, so even an improbable class has a bright spot. "
        f"The networks give this one {escape(percent(probabilities[label]))}.</small>"
    )
    readings = {"Untouched": shown.untouched} | ({"Toggled": shown.reading} if shown.toggled else {})
    images.html(markup.gallery(*(_figure(r, network, label, opacity, title) for title, r in readings.items())))
