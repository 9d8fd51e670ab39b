"""Chosen pipelines on the open image, side by side."""

import io
import shlex
from collections.abc import Iterator
from html import escape
from typing import Any

import cv2
import numpy as np
import plotly.graph_objects as go
import streamlit as st
from PIL import Image, ImageDraw, ImageFont

from dermapp import classical, overlays, pipelines
from dermapp.analysis import Reading
from dermapp.classes import NAMES
from dermapp.features import FEATURES
from dermapp.images import WORKING_SIDE, Pixels, fit
from dermapp.preprocess import Pipeline, hair_mask
from dermapp.ui import charts, markup, source, state
from dermapp.ui.text import change, term
from dermapp.words import FONT_FILE, MODELS, percent

_MOST, _ACROSS = 7, 4
_CHANNELS = (("Red", "#d55e00", "solid"), ("Green", "#009e73", "dash"), ("Blue", "#2b8ccc", "dot"))


def pick() -> dict[str, Pipeline]:
    names = st.multiselect(
        "Pipelines, beside the untouched image",
        [*pipelines.TOGGLES[1:], *pipelines.PAPERS],
        ["hair", "constancy", "equalize"],
        key="pipelines",
        max_selections=_MOST,
        accept_new_options=True,
        select_all=False,  # or a typed name and Enter would add every pipeline that contains it
        persist_state="session",
        help="Choose, or type your own, such as `hair+clahe+gaussian=3`. Those named after a paper are its variants.",
    )
    return pipelines.named(names)


def _tile(reading: Reading, layer: str, label: str) -> Pixels:
    if layer == "Outline":
        return overlays.outline(reading.pixels, reading.mask)
    if layer == "Hair mask":
        return fit(np.where(hair_mask(reading.pixels)[..., None], np.uint8(255), reading.pixels // 4), WORKING_SIDE)
    return fit(
        reading.cnn.gradcams[0].overlay(reading.pixels, label) if layer == "Grad-CAM" else reading.pixels, WORKING_SIDE
    )


def _panels(panels: dict[str, list[Any]], row_height: int, x: Any, y: Any, **layout: Any) -> go.Figure:
    """Named lists of traces in a grid, laid out in the browser, since `make_subplots` takes as long as an analysis."""
    across = min(len(panels), _ACROSS)
    rows, traces, titles = -(-len(panels) // across), [], []
    for index, (name, panel) in enumerate(panels.items()):
        n = index + 1 if index else ""
        traces += [trace | {"xaxis": f"x{n}", "yaxis": f"y{n}"} for trace in panel]
        layout |= {f"xaxis{n}": x, f"yaxis{n}": y}
        above = {"xref": f"x{n} domain", "yref": f"y{n} domain", "x": 0.5, "y": 1, "yanchor": "bottom"}
        titles.append({"text": escape(name), "showarrow": False, "font": {"size": 13}, **above})
    grid = {"rows": rows, "columns": across, "pattern": "independent", "xgap": 0.04, "ygap": 50 / row_height}
    margin = {"l": 0, "r": 0, "t": 50, "b": 0}
    return go.Figure(
        traces, dict(grid=grid, annotations=titles, height=rows * row_height + 50, margin=margin, **layout)
    )


def _zoomable(tiles: dict[str, Pixels]) -> go.Figure:
    panels = {
        name: [{"type": "image", "source": markup.data_url(rgb), "hoverinfo": "skip"}] for name, rgb in tiles.items()
    }
    x, y = ({"matches": axis, "visible": False} for axis in "xy")
    return _panels(panels, 200 if len(tiles) > 3 else 270, x, y)


def _histograms(readings: dict[str, Reading]) -> go.Figure:
    def lines(rgb: Pixels, in_legend: bool) -> Iterator[dict[str, Any]]:
        for channel, (name, colour, dash) in enumerate(_CHANNELS):
            counts = cv2.calcHist([rgb], [channel], None, [64], [0, 256]).ravel()
            look = {"line": {"color": colour, "dash": dash}, "name": name, "legendgroup": name, "showlegend": in_legend}
            yield {"x": np.arange(2, 256, 4), "y": counts / counts.sum(), **look}

    panels = {name: list(lines(reading.pixels, name == "none")) for name, reading in readings.items()}
    legend = {"orientation": "h", "y": 1, "yref": "container", "yanchor": "top"}
    return _panels(
        panels, 130, {"fixedrange": True}, {"matches": "y", "visible": False, "fixedrange": True}, legend=legend
    )


def _sheet(tiles: dict[str, Pixels]) -> bytes:
    height, width = next(iter(tiles.values())).shape[:2]
    across, font = min(len(tiles), _ACROSS), ImageFont.truetype(FONT_FILE, 24)
    sheet = Image.new("RGB", (across * (width + 10) + 10, -(-len(tiles) // across) * (height + 50) + 10), "white")
    for index, (name, rgb) in enumerate(tiles.items()):
        left, top = 10 + index % across * (width + 10), 50 + index // across * (height + 50)
        sheet.paste(Image.fromarray(rgb), (left, top))
        ImageDraw.Draw(sheet).text((left, top - 34), name, "black", font)
    file = io.BytesIO()
    sheet.save(file, "PNG")
    return file.getvalue()


def _effects(reading: Reading, before: Reading, label: str) -> dict[str, str]:
    cells = {}
    for model, title in MODELS.items():
        now, was = (r.predictions[model] for r in (reading, before))
        moved = change(100 * now.probabilities["MEL"], 100 * was.probabilities["MEL"])
        melanoma = f"melanoma {escape(percent(now.probabilities['MEL']))} {moved}"
        cells[term(title, model)] = f"<b>{term(NAMES[now.label], now.label)}</b><br>{melanoma}"
    abcd = reading.measurements.abcd
    cells[", ".join(map(term, "ABC", ("asymmetry", "border", "colors")))] = (
        f"{abcd.asymmetry}, {abcd.border}, {abcd.colors}"
    )
    cells["Outline's area"] = f"{reading.mask.sum() / before.mask.sum():.0%}"
    inside = reading.cnn.gradcams[0].share_inside(label, reading.mask)
    cells[f"{term('Grad-CAM', 'gradcam')} on the lesion"] = "no heat" if inside is None else f"{inside:.0%}"
    shifts = classical.standard(reading.measurements.row) - classical.standard(before.measurements.row)
    most = [(list(FEATURES.values())[i].title, shifts[i]) for i in np.argsort(-np.abs(shifts))[:2] if shifts[i]]
    return cells | {"Features moved most": "<br>".join(f"{escape(title)} {shift:+.1f} SD" for title, shift in most)}


def _table(readings: dict[str, Reading], label: str) -> str:
    rows = {name: _effects(reading, readings["none"], label) for name, reading in readings.items()}
    heads = "".join(f"<th>{head}</th>" for head in rows["none"])
    body = "".join(
        f"<tr><th><b>{escape(name)}</b><br><small>{escape(readings[name].pipeline.title)}</small></th>"
        + "".join(f"<td>{cell}</td>" for cell in cells.values())
        + "</tr>"
        for name, cells in rows.items()
    )
    return f'<div class="card facts" id="effects"><table><tr><td></td>{heads}</tr>{body}</table></div>'


def command(arguments: list[str], names: list[str]) -> None:
    """Show the `dermapp compare` line for these images and pipelines."""
    st.code(shlex.join(["dermapp", "compare", *arguments, "--pipelines", ",".join(names), "-o", "scores.csv"]), "bash")


def _reproduce(file: str, names: list[str]) -> None:
    command([file], names)
    st.code(
        f"import dermapp\nfrom dermapp import pipelines\n\nplain = dermapp.analyze({file!r})\n"
        f"results = {{name: plain.under(steps) for name, steps in pipelines.named({names!r}).items()}}",
        "python",
        wrap_lines=True,
    )


def draw() -> None:
    shown = source.current()
    chosen = pick()
    if shown is None:
        return
    results = {name: state.analysis_of(shown.opened, pipeline).reading for name, pipeline in chosen.items()}
    readings = {name: reading for name, reading in results.items() if reading}
    label = shown.verdict.class_to_explain
    layers, export = st.columns([3, 1], vertical_alignment="center")
    options = ("Image", "Outline", "Grad-CAM", "Hair mask")
    layer = layers.segmented_control("Show", options, default="Image", required=True, label_visibility="collapsed")
    tiles = {name: _tile(reading, layer, label) for name, reading in readings.items()}
    export.download_button("Export the figure", lambda: _sheet(tiles), "pipelines.png", "image/png", on_click="ignore")
    charts.show(_zoomable(tiles), "grid")
    st.caption(
        f"Drag on any image to zoom all of them, and double-click to go back. Grad-CAM is for {NAMES[label]}, from "
        f"{shown.untouched.cnn.gradcams[0].network}. The hair mask is what DullRazor finds in each result."
    )
    st.html(_table(readings, label))
    charts.show(_histograms(readings), "histograms")
    corrected = len(shown.opened.history) > 1 or shown.opened.case.outline is not None
    st.caption("To reproduce this from the image's file" + (", without your corrections:" if corrected else ":"))
    original = shown.opened.case.original
    _reproduce(original.source if original and isinstance(original.source, str) else shown.opened.name, list(chosen))
