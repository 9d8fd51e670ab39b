"""Chosen pipelines on the open image, side by side."""

import io
import shlex
from html import escape

import cv2
import numpy as np
import plotly.graph_objects as go
import streamlit as st
from PIL import Image, ImageDraw, ImageFont
from plotly.subplots import make_subplots

from dermapp import classical, overlays, pipelines
from dermapp.analysis import Reading
from dermapp.classes import NAMES
from dermapp.features import FEATURES
from dermapp.images import WORKING_SIDE, Pixels, fit
from dermapp.preprocess import Pipeline, hair_mask
from dermapp.ui import markup, source, state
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


def _subplots(names: list[str], row_height: int) -> tuple[go.Figure, list[dict[str, int]]]:
    across = min(len(names), _ACROSS)
    rows = -(-len(names) // across)
    titles = [escape(name) for name in names]
    figure = make_subplots(rows, across, subplot_titles=titles, horizontal_spacing=0.01, vertical_spacing=0.24 / rows)
    figure.update_layout(height=rows * row_height + 50, margin={"l": 0, "r": 0, "t": 50, "b": 0})
    places = [{"row": index // across + 1, "col": index % across + 1} for index in range(len(names))]
    return figure.update_annotations(font_size=13), places


def _zoomable(tiles: dict[str, Pixels]) -> go.Figure:
    figure, places = _subplots(list(tiles), 200 if len(tiles) > 3 else 270)
    for rgb, place in zip(tiles.values(), places, strict=True):
        figure.add_trace(go.Image(source=markup.data_url(rgb), hoverinfo="skip"), **place)
    return figure.update_xaxes(matches="x", visible=False).update_yaxes(matches="y", visible=False)


def _histograms(readings: dict[str, Reading]) -> go.Figure:
    figure, places = _subplots(list(readings), 120)
    for index, (reading, place) in enumerate(zip(readings.values(), places, strict=True)):
        for channel, (name, colour, dash) in enumerate(_CHANNELS):
            counts = cv2.calcHist([reading.pixels], [channel], None, [64], [0, 256]).ravel()
            line = {"line": {"color": colour, "dash": dash}, "name": name, "legendgroup": name, "showlegend": not index}
            figure.add_trace(go.Scatter(x=np.arange(2, 256, 4), y=counts / counts.sum(), **line), **place)
    figure.update_layout(legend={"orientation": "h", "y": 1, "yref": "container", "yanchor": "top"})
    return figure.update_xaxes(fixedrange=True).update_yaxes(matches="y", visible=False, fixedrange=True)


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
    zoomable = _zoomable(tiles)
    st.plotly_chart(zoomable, key="grid", height=zoomable.layout.height, config={"displayModeBar": False})
    st.caption(
        f"Drag on any image to zoom all of them, and double-click to go back. Grad-CAM is for {NAMES[label]}, from "
        f"{shown.untouched.cnn.gradcams[0].network}. The hair mask is what DullRazor finds in each result."
    )
    st.html(_table(readings, label))
    histograms = _histograms(readings)
    st.plotly_chart(histograms, key="histograms", height=histograms.layout.height, config={"displayModeBar": False})
    corrected = len(shown.opened.history) > 1 or shown.opened.case.outline is not None
    st.caption("To reproduce this from the image's file" + (", without your corrections:" if corrected else ":"))
    original = shown.opened.original
    _reproduce(original if isinstance(original, str) else shown.opened.name, list(chosen))
