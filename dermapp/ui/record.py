"""What the clinician enters, and the report and case file that hold it."""

import re
from html import escape
from pathlib import PurePath

import streamlit as st

from dermapp import casefile, checklists
from dermapp.analysis import Analysis
from dermapp.cases import MAX_NOTES, MAX_PATIENT, Case
from dermapp.ui import loupe
from dermapp.ui.shown import Shown
from dermapp.ui.state import Opened
from dermapp.ui.text import GLOSSARY

_BY = {"measured": "measured", "clinician": "**yours**", "open": "not entered"}


def entry(opened: Opened, answer: checklists.Answer, place: str) -> None:
    """Choosing a value overrules the measured one, and clicking it again goes back to that."""
    item = answer.item
    key = opened.key(f"{place}-{item.key}-{answer.value}-{answer.by}")

    def entered() -> None:
        entries = {name: value for name, value in opened.case.entries.items() if name != item.key}
        value = st.session_state[key]
        if value is None and answer.by == "measured":  # a click on the measured value confirms it
            value = answer.value
        opened.amend(entries=entries if value is None else entries | {item.key: value})

    points = f", {item.weight:g} points" if item.weight == 2 else ""
    st.segmented_control(
        f"{item.title}{points} · {_BY[answer.by]}",
        item.values,
        default=answer.value,
        format_func=lambda value: checklists.Answer(item, value, "open").text.capitalize(),
        key=key,
        on_change=entered,
        help=GLOSSARY[item.key],
        width="stretch",
    )


def _text(opened: Opened, name: str) -> dict[str, object]:
    key = opened.key(name)
    return {
        "value": getattr(opened.case, name),
        "key": key,
        "on_change": lambda: opened.amend(**{name: st.session_state[key]}),
    }


def draw(shown: Shown) -> None:
    opened, abcd = shown.opened, shown.untouched.measurements.abcd
    with loupe.beside(shown):
        for rule in (checklists.THREE_POINT, checklists.SEVEN_POINT):
            score = checklists.score(rule, abcd, opened.case.entries)
            st.html(f'<div class="card"><h5>{escape(rule.title)} {score.text}: {escape(score.bands)}</h5></div>')
            grid = st.grid(2, min_column_width=200, gap="small")
            for answer in score.answers.values():
                with grid.container():
                    entry(opened, answer, rule.title[0])
    st.caption(
        "The 3-point checklist is suspicious from 2, and the 7-point, for melanocytic lesions only, from 3. Measured "
        "items come from the untouched image. Click your own answer again to withdraw it. No score moves the "
        "verdict."
    )
    patient, notes = st.columns([1, 2], gap="large")
    patient.text_input("Patient, for the report", max_chars=MAX_PATIENT, autocomplete="off", **_text(opened, "patient"))  # type: ignore[call-overload]
    notes.text_area("Notes", max_chars=MAX_NOTES, **_text(opened, "notes"))  # type: ignore[call-overload]


def kept(case: Case) -> None:
    """The clinician's part of a case whose image is not judged. An earlier release may have judged it."""
    items = {item.key: item for rule in checklists.RULES for item in rule.items}
    facts = {
        "Patient": case.patient,
        "Image width": f"{case.field_width:.1f} mm" if case.mm_per_pixel else "",
        **{items[key].title: checklists.Answer(items[key], v, "clinician").text for key, v in case.entries.items()},
        "Notes": case.notes,
    }
    if rows := "".join(f"<tr><th>{name}</th><td>{escape(text)}</td></tr>" for name, text in facts.items() if text):
        st.html(f'<div class="card facts kept"><h5>Your entries</h5><table>{rows}</table></div>')


def downloads(opened: Opened, analysis: Analysis) -> None:
    """Each file is made at the click, so that it has text that was typed a moment before."""
    if not opened.history:
        return

    def pdf() -> bytes:
        from dermapp import report

        return report.render(opened.case, analysis)

    stem = re.sub(r"[^\w.-]+", "_", PurePath(opened.name).stem)[:80]
    files = (
        ("PDF report", pdf, f"{stem}.pdf", "application/pdf"),
        ("Save case", lambda: casefile.dumps(opened.case), f"{stem}{casefile.SUFFIX}", "application/octet-stream"),
    )
    for column, (label, make, name, kind) in zip(st.columns(2, gap="xsmall"), files, strict=True):
        unavailable = make is pdf and analysis.status != "ok"
        column.download_button(label, make, name, kind, on_click="ignore", disabled=unavailable, width="stretch")
