"""Two visits of one lesion."""

from html import escape

import streamlit as st

from dermapp import change, checklists, overlays
from dermapp.ui import canvas, correct, markup, source, state, summary
from dermapp.ui.shown import Shown
from dermapp.ui.text import term
from dermapp.words import NOTICE, colour_name


def _visit(title: str) -> Shown | None:
    found = source.uploads(title, title.split()[0].lower())
    if not found:
        return None
    opened = found[0]
    analysis = state.analysis_of(opened)
    st.html(summary.one_line(opened, analysis))
    if shown := Shown.of(opened, analysis):
        correct.field_width(opened)
    return shown


def _facts(shown: Shown, area: float | None) -> dict[str, str]:
    abcd = shown.untouched.measurements.abcd
    bound = "at least " if abcd.incomplete else ""
    score = checklists.score(checklists.STOLZ, abcd, shown.opened.case.entries)
    facts = {
        "Area": f"{bound}{area:.1f} mm²" if area else "not measured",
        term("Diameter", "diameter"): f"{bound}{abcd.diameter_mm:.1f} mm" if abcd.diameter_mm else "no scale",
        term("Colours", "colors"): ", ".join(map(colour_name, abcd.color_names)),
    }
    facts |= {term(score.answers[key].item.title, key): score.answers[key].text for key in ("asymmetry", "border")}
    return facts | {term("Stolz's score", "score"): score.text}


def _table(earlier: Shown, later: Shown, comparison: change.Comparison) -> str:
    areas = comparison.areas if comparison.areas and comparison.growth is not None else (None, None)
    before, after = _facts(earlier, areas[0]), _facts(later, areas[1])
    rows = "".join(
        f"<tr><th>{name}</th><td>{value}</td><td>{value if value == after[name] else f'<b>{after[name]}</b>'}</td></tr>"
        for name, value in before.items()
    )
    return f'<div class="card facts"><table><tr><td></td><th>Earlier</th><th>Later</th></tr>{rows}</table></div>'


def _compare(earlier: Shown, later: Shown) -> None:
    comparison = change.compare(earlier.untouched, later.untouched)
    kind, sign = ("error", "⚑") if comparison.grew else ("warning", "!") if comparison.obstacle else ("quiet", "○")
    st.html(f'<div id="growth">{markup.note(kind, sign, f"<b>{escape(comparison.sentence)}</b>")}</div>')
    left, middle, right = st.columns(3)
    pixels, mask = later.untouched.pixels, later.untouched.mask
    if aligned := comparison.aligned:
        view = overlays.around(mask | aligned.mask)
        before = overlays.outline(aligned.pixels, aligned.mask, dashed=True, view=view)
        with left:
            canvas.wipe("wipe", before, overlays.outline(pixels, mask, view=view), "The two visits")
            st.caption("Left, dashed: the earlier visit, aligned and colour-matched. Right: the later one.")
        heat = overlays.two_outlines(overlays.ramp(aligned.change / change.FULL_CHANGE), mask, aligned.mask, view)
        caption = "<b>Change map</b>: yellow differs most. Hair, bubbles and pressure show as change too."
        middle.html(markup.figure(heat, "The change map", caption))
    else:
        before, now = (overlays.outline(visit.untouched.pixels, visit.untouched.mask) for visit in (earlier, later))
        left.html(markup.figure(before, "The earlier visit", "The earlier visit, as it was taken."))
        middle.html(markup.figure(now, "The later visit", "The later visit."))
    right.html(_table(earlier, later, comparison))


def draw() -> None:
    shown = []
    for column, title in zip(st.columns(2, gap="medium"), ("Earlier visit", "Later visit"), strict=True):
        with column:
            shown.append(_visit(title))
    earlier, later = shown
    if earlier and later:
        _compare(earlier, later)
    st.caption(
        "Open two images or saved cases. To correct an outline or use a ruler, do so on the Analyze page and save the "
        f"case. Tested on synthetic growth only. {NOTICE}"
    )
