"""The ABCD rule: in brief for the first screen, and drawn on the image with the clinician's D."""

from html import escape

import streamlit as st

from dermapp.features import COLORS, STRUCTURES, SWATCHES, TDS_BANDS, TDS_THRESHOLDS, Abcd, tds_band
from dermapp.ui import markup, overlays, state
from dermapp.ui.shown import Shown
from dermapp.ui.text import GLOSSARY, colour_name, listed, term


def _structures(shown: Shown) -> int | None:
    return st.session_state.get(state.clinician_key(shown.picture, "structures"))


def _scores(abcd: Abcd, structures: int | None) -> tuple[float, ...]:
    return (abcd.tds(structures),) if structures else abcd.tds_range


def _bands(abcd: Abcd, structures: int | None) -> str:
    return " to ".join(dict.fromkeys(map(tds_band, _scores(abcd, structures))))


def _values(abcd: Abcd, structures: int | None) -> dict[str, tuple[str, str, str]]:
    """The title, value and unit of each part, by its key in the glossary."""
    length = (f"{abcd.diameter_px:,.0f}", "px") if abcd.diameter_mm is None else (f"{abcd.diameter_mm:.1f}", "mm")
    entered = f"with D = {structures}" if structures else "until D is entered"
    return {
        "asymmetry": ("Asymmetry", str(abcd.asymmetry), f"of {len(abcd.axes)}"),
        "border": ("Abrupt border", str(abcd.border), f"of {len(abcd.sectors)}"),
        "colors": ("Colours", str(abcd.colors), f"of {len(COLORS)}"),
        "diameter": ("Diameter", *length),
        "score": ("Stolz's score", "–".join(f"{score:.1f}" for score in _scores(abcd, structures)), entered),
    }


def _incomplete(abcd: Abcd, key: str) -> bool:
    return abcd.incomplete and key != "colors"


def brief(shown: Shown) -> str:
    abcd, structures = shown.reading.measurements.abcd, _structures(shown)
    before = _values(shown.untouched.measurements.abcd, structures)
    tiles = ""
    for key, (title, value, unit) in _values(abcd, structures).items():
        remarks = ["<b>incomplete</b>"] if _incomplete(abcd, key) else []
        if value != before[key][1]:
            remarks.insert(0, f"was {before[key][1]}")
        tiles += (
            f'<div id="{key}"><small>{term(title, key)}</small><p><b>{value}</b> {unit}</p>'
            f"<small>{' · '.join(remarks)}</small></div>"
        )
    return f'<div class="card tiles">{tiles}</div>'


def draw(shown: Shown) -> None:
    rgb, abcd = shown.reading.pixels, shown.reading.measurements.abcd
    values = _values(abcd, None)
    drawn = {
        "asymmetry": (overlays.axes, _axes_caption(abcd)),
        "border": (overlays.sectors, _sectors_caption(abcd)),
        "colors": (overlays.colours, _colours_caption(abcd)),
        "diameter": (
            overlays.diameter,
            "The file gives no scale." if abcd.diameter_mm is None else "By the file's scale.",
        ),
    }
    figures = []
    for key, (overlay, caption) in drawn.items():
        title, value, unit = values[key]
        heading = f"{term(title, key)}: {value} {unit}{', incomplete' if _incomplete(abcd, key) else ''}"
        figures.append(markup.figure(overlay(rgb, abcd), f"{title}, drawn on the lesion", caption, heading))
    st.html(markup.gallery(*figures))
    entry, score = st.columns([2, 3], gap="medium")
    structures = entry.segmented_control(
        "D: how many dermoscopic structures do you see?",
        range(1, len(STRUCTURES) + 1),
        key=state.clinician_key(shown.picture, "structures"),
        help=GLOSSARY["structures"],
        persist_state="session",
        width="stretch",
    )
    entry.caption(f"Count {listed(STRUCTURES)}.")
    score.html(_score(abcd, structures))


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


def _score(abcd: Abcd, structures: int | None) -> str:
    low, high = TDS_THRESHOLDS
    total = _values(abcd, structures)["score"][1]
    d = structures or f"(1 to {len(STRUCTURES)})"
    partial = " The lesion runs off the frame, so the score is incomplete." if abcd.incomplete else ""
    title = term("Stolz's score", "score")
    return (
        f'<div class="card"><h5>{title} {total}: {escape(_bands(abcd, structures))}</h5>'
        f"<p>1.3 × {abcd.asymmetry} + 0.1 × {abcd.border} + 0.5 × {abcd.colors} + 0.5 × {d} = {total}</p>"
        f"<small>Under {low} is {TDS_BANDS[0]}, {low} to {high} {TDS_BANDS[1]}, and over {high} {TDS_BANDS[2]}. "
        f"For melanocytic lesions only.{partial}</small></div>"
    )
