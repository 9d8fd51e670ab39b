"""The ABCD rule: in brief for the first screen, and drawn on the image with the clinician's entries."""

from collections.abc import Mapping
from html import escape

import streamlit as st

from dermapp import checklists, overlays
from dermapp.features import COLORS, SWATCHES, TDS_BANDS, TDS_THRESHOLDS, Abcd
from dermapp.field import Field
from dermapp.images import Pixels
from dermapp.ui import loupe, markup, record
from dermapp.ui.shown import Shown
from dermapp.ui.text import term
from dermapp.words import colour_name, listed


def _values(abcd: Abcd, entries: Mapping[str, int]) -> dict[str, tuple[str, str, str]]:
    """The title, value and unit of each part, by its key in the glossary."""
    score = checklists.score(checklists.STOLZ, abcd, entries)
    length = (f"{abcd.diameter_px:,.0f}", "px") if abcd.diameter_mm is None else (f"{abcd.diameter_mm:.1f}", "mm")
    entered = f"with D = {entries['structures']}" if "structures" in entries else "until D is entered"
    return {
        "asymmetry": ("Asymmetry", score.answers["asymmetry"].text, f"of {len(abcd.axes)}"),
        "border": ("Abrupt border", score.answers["border"].text, f"of {len(abcd.sectors)}"),
        "colors": ("Colours", score.answers["colors"].text, f"of {len(COLORS)}"),
        "diameter": ("Diameter", *length),
        "score": ("Stolz's score", score.text, entered),
    }


def _incomplete(abcd: Abcd, key: str) -> bool:
    return abcd.incomplete and key != "colors"


def brief(shown: Shown) -> str:
    abcd, entries = shown.reading.measurements.abcd, shown.opened.case.entries
    before = _values(shown.untouched.measurements.abcd, entries)
    tiles = ""
    for key, (title, value, unit) in _values(abcd, entries).items():
        remarks = ["<b>yours</b>"] if key in entries else ["<b>incomplete</b>"] if _incomplete(abcd, key) else []
        if value != before[key][1]:
            remarks.insert(0, f"was {before[key][1]}")
        tiles += (
            f'<div id="{key}"><small>{term(title, key)}</small><p><b>{value}</b> {unit}</p>'
            f"<small>{' · '.join(remarks)}</small></div>"
        )
    return f'<div class="card tiles">{tiles}</div>'


def drawn(rgb: Pixels, abcd: Abcd, view: Field) -> str:
    """What was measured, on a view of the image."""
    values = _values(abcd, {})
    parts = {
        "asymmetry": (overlays.axes, _axes_caption(abcd)),
        "border": (overlays.sectors, _sectors_caption(abcd)),
        "colors": (overlays.colours, _colours_caption(abcd)),
        "diameter": (overlays.diameter, "The image has no scale." if abcd.diameter_mm is None else "By its scale."),
    }
    figures = []
    for key, (overlay, caption) in parts.items():
        title, value, unit = values[key]
        heading = f"{term(title, key)}: {value} {unit}{', incomplete' if _incomplete(abcd, key) else ''}"
        figures.append(markup.figure(overlay(rgb, abcd, view), f"{title}, drawn on the lesion", caption, heading))
    return markup.gallery(*figures)


def draw(shown: Shown) -> None:
    abcd = shown.reading.measurements.abcd
    st.html(drawn(shown.reading.pixels, abcd, overlays.around(shown.untouched.mask | shown.reading.mask)))
    score = checklists.score(checklists.STOLZ, abcd, shown.opened.case.entries)
    with loupe.beside(shown):
        for answer in score.answers.values():
            record.entry(shown.opened, answer, "abcd")
        st.html(_score(abcd, score))


def _axes_caption(abcd: Abcd) -> str:
    return "<br>".join(
        f"<b>Axis {number}</b>, solid: the halves differ in {listed(axis.asymmetric_in)}."
        if axis.asymmetric
        else f"<b>Axis {number}</b>, dashed: the halves match."
        for number, axis in enumerate(abcd.axes, 1)
    )


def _sectors_caption(abcd: Abcd) -> str:
    abrupt = ", ".join(str(number) for number, sector in enumerate(abcd.sectors, 1) if sector.abrupt) or "none"
    hidden = "<br><b>?</b> is out of view." if any(sector.on_frame for sector in abcd.sectors) else ""
    return f"<b>Solid</b>: the pigment ends abruptly ({abrupt}).<br><b>Dashed</b>: it fades out.{hidden}"


def _colours_caption(abcd: Abcd) -> str:
    items = ""
    for name, share in abcd.color_shares.items():
        words = f"{colour_name(name)} {share:.0%}"
        counted = f"<b>{words} ✓</b>" if name in abcd.color_names else words
        items += f'<span><i class="swatch" style="background:{SWATCHES[name]}"></i>{counted}</span>'
    return f'<span class="swatches">{items}</span>✓ covers enough to count.'


def _score(abcd: Abcd, score: checklists.Score) -> str:
    low, high = TDS_THRESHOLDS
    terms = (f"{a.item.weight} × {'D' if a.value is None else a.value}" for a in score.answers.values())
    partial = " The lesion runs off the frame, so the score is incomplete." if abcd.incomplete else ""
    title = term("Stolz's score", "score")
    return (
        f'<div class="card"><h5>{title} {score.text}: {escape(score.bands)}</h5>'
        f"<p>{' + '.join(terms)} = {score.text}</p>"
        f"<small>Under {low} is {TDS_BANDS[0]}, {low} to {high} {TDS_BANDS[1]}, and over {high} {TDS_BANDS[2]}. "
        f"For melanocytic lesions only.{partial}</small></div>"
    )
