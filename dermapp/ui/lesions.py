"""Several lesions of one patient, side by side."""

from html import escape

import streamlit as st

from dermapp import overlays, similar
from dermapp.classes import NAMES
from dermapp.ui import markup, source, state, summary
from dermapp.ui.shown import Shown
from dermapp.ui.text import term
from dermapp.words import NOTICE, percent

MOST = 20


def _figure(shown: Shown, line_html: str, odd: bool, share: float) -> str:
    reading = shown.untouched
    abcd, label = reading.measurements.abcd, reading.predictions[shown.verdict.model].label
    mark = markup.note("warning", "★", f"<b>{term('Odd one out', 'duckling')}</b>") if odd else ""
    caption = (
        f"{mark}{line_html}Melanoma {escape(percent(shown.verdict.probabilities['melanoma']))} · Label: "
        f"{term(NAMES[label], label)} · {term('A', 'asymmetry')} {abcd.asymmetry}, "
        f"{term('B', 'border')} {abcd.border}, {term('C', 'colors')} {abcd.colors}"
    )
    view = overlays.around(reading.mask, share)
    return markup.figure(overlays.outline(reading.pixels, reading.mask, view=view), shown.opened.name, caption)


def draw() -> None:
    found = source.uploads(f"Up to {MOST} lesions of one patient", "lesions", most=MOST)
    judged = []
    for opened in found:
        analysis = state.analysis_of(opened)
        if shown := Shown.of(opened, analysis):
            judged.append((shown, summary.one_line(opened, analysis)))
        else:
            st.html(summary.one_line(opened, analysis))
    odd = similar.odd_one_out([shown.untouched.cnn.embedding for shown, _ in judged])
    if judged:
        share = max(overlays.needed(shown.untouched.mask) for shown, _ in judged)  # one for all, so that sizes compare
        st.html(
            markup.gallery(*(_figure(*each, i == odd, share) for i, each in enumerate(judged)), kind="gallery five")
        )
    st.caption(
        f"Among {similar.FEWEST_FOR_ODD_ONE} or more lesions, the one least like the rest is marked: the ugly duckling "
        f"sign. **It is an unvalidated aid.** One is always marked, and it moves no verdict. {NOTICE}"
    )
