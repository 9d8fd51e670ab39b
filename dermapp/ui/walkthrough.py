"""LBP, GLCM and Grad-CAM, step by step on the open image."""

from html import escape

import cv2
import numpy as np
import plotly.graph_objects as go
import streamlit as st

from dermapp import overlays
from dermapp.classes import CLASSES, NAMES
from dermapp.features import texture
from dermapp.features.arrays import sample
from dermapp.features.lesion import Lesion
from dermapp.images import Floats, Pixels
from dermapp.inputs import SIDE
from dermapp.ui import canvas, charts, markup, source
from dermapp.ui.shown import Shown

_REACH, _ZOOM = texture.LBP_RADIUS + 2, 36


def _lightness(shown: Shown) -> tuple[Floats, Floats]:
    """What the texture measures read, and the lesion in it, the way up that the user sees the image."""
    lesion = Lesion(shown.untouched.measured, shown.untouched.mask)
    return lesion.pose.undo(lesion.lightness), lesion.pose.undo(lesion.body)


def _grey(levels: Floats) -> Pixels:
    return cv2.cvtColor(np.clip(levels * 255, 0, 255).astype(np.uint8), cv2.COLOR_GRAY2RGB)


def _neighbourhood(lightness: Floats, point: Floats) -> tuple[Pixels, int]:
    """The pixels around a point, enlarged, with a filled dot on each sample that is at least as bright as it."""
    angles = np.arange(texture.LBP_POINTS) * 2 * np.pi / texture.LBP_POINTS
    offsets = texture.LBP_RADIUS * np.column_stack([np.cos(angles), np.sin(angles)])
    brighter = sample(lightness, (point + offsets)[None])[0] >= lightness[point[1], point[0]] - 1e-4
    patch = cv2.getRectSubPix(lightness, (2 * _REACH + 1,) * 2, point.tolist())
    stretched = 0.15 + 0.7 * (patch - patch.min()) / max(np.ptp(patch), 1e-6)
    rgb = _grey(np.kron(stretched, np.ones((_ZOOM, _ZOOM))))
    for place, bit in zip(np.rint((offsets + _REACH + 0.5) * _ZOOM).astype(int).tolist(), brighter, strict=True):
        cv2.circle(rgb, place, 10, (255, 176, 0) if bit else (0, 60, 130), cv2.FILLED if bit else 3, cv2.LINE_AA)
    cv2.drawMarker(rgb, (len(rgb) // 2,) * 2, (255, 255, 255), cv2.MARKER_CROSS, 20, 3)
    return rgb, int(brighter.sum())


def lbp() -> None:
    if (shown := source.current()) is None:
        return
    lightness, body = _lightness(shown)
    key = shown.opened.key("lbp-point")
    point = st.session_state.get(key, np.argwhere(body).mean(axis=0)[::-1].astype(int))
    only = np.zeros_like(body)
    only[point[1], point[0]] = True
    code = int(texture.lbp(lightness, only).argmax())
    patch, count = _neighbourhood(lightness, point)
    first, second, third = st.columns([3, 2.2, 4], gap="medium")
    with first:
        st.markdown("**1. Click a pixel**")
        part = shown.untouched.measured.field
        marked = overlays.cross(part.cut(shown.untouched.pixels), (point + 0.5) / SIDE * part.size)

        def choose(at: Floats) -> None:
            st.session_state[key] = np.minimum(at[0] * SIDE, SIDE - 1).astype(int)

        canvas.clickable(shown.opened.key("lbp"), marked, "The image", 1, choose)
        st.caption(f"Only lightness is read, on a {SIDE} × {SIDE} copy, so that every upload is measured alike.")
    second.markdown("**2. Compare it with a circle**")
    arc = "They form several arcs, so it goes in the last bin." if code == texture.LBP_BINS - 1 else ""
    caption = f"{count} of {texture.LBP_POINTS} samples are at least as bright (filled). "
    second.html(markup.figure(patch, "The pixel's circle", caption + (arc or f"With no break, that is bin {code}.")))
    with third:
        st.markdown("**3. Count the lesion's pixels by bin**")
        charts.show(charts.lbp({"This lesion": shown.untouched.measurements}), "lbp-steps")
        st.caption("An arc's length stays the same when the image turns or brightens, so the histogram does too.")


def _heatmap(values: Floats, x: str, y: str, **style: object) -> go.Figure:
    axes = {
        "xaxis": {"title": x, "fixedrange": True},
        "yaxis": {"title": y, "fixedrange": True, "autorange": "reversed"},
    }
    return go.Figure(go.Heatmap(z=values, **style), {"height": 320, "margin": dict.fromkeys("lrtb", 5)} | axes)


def glcm() -> None:
    if (shown := source.current()) is None:
        return
    lightness, body = _lightness(shown)
    first, second, third = st.columns([2.6, 3.4, 3], gap="medium")
    first.markdown(f"**1. Cut lightness into {texture.GLCM_LEVELS} levels**")
    levels = np.floor(lightness * texture.GLCM_LEVELS / 100) / texture.GLCM_LEVELS * body
    first.html(markup.figure(_grey(levels), "The lesion's grey levels", "Only the lesion's pixels count."))
    with second:
        st.markdown(f"**2. Count pairs {texture.GLCM_DISTANCE} pixels apart**")
        shares = texture.cooccurrence(lightness, body)
        style = {"colorscale": "Viridis", "hovertemplate": "%{z:.2%} of pairs<extra></extra>", "showscale": False}
        charts.show(_heatmap(shares, "Its neighbour's level", "A pixel's level", **style), "glcm-steps")
        st.caption("In four directions. A smooth lesion keeps to the diagonal, and a rough one spreads from it.")
    third.markdown("**3. Sum the table up**")
    rows = "".join(
        f"<tr><th><b>{name}</b> {value:.3g}<br><small>{escape(texture.GLCM_PROPERTIES[name])}</small></th></tr>"
        for name, value in shown.untouched.measurements.glcm.items()
    )
    third.html(f'<div class="card facts"><table>{rows}</table></div>')


def gradcam() -> None:
    if (shown := source.current()) is None:
        return
    rgb, maps = shown.untouched.pixels, shown.untouched.cnn.gradcams[0]
    label = st.selectbox("Class", CLASSES, CLASSES.index(shown.verdict.class_to_explain), NAMES.__getitem__, width=320)
    evidence = maps.evidence[..., CLASSES.index(label)]
    first, second, third = st.columns(3, gap="medium")
    with first:
        st.markdown("**1. Weigh each cell's features**")
        style = {"colorscale": "PuOr", "reversescale": True, "zmid": 0, "texttemplate": "%{z:.1f}", "showscale": False}
        charts.show(_heatmap(evidence, "", "", **style), "gradcam-steps")
        st.caption(
            f"{maps.network} ends in {len(evidence)} × {len(evidence)} cells of features. The class's weights turn "
            "each cell into evidence for it or against it. Their mean, plus a constant, is the class's score."
        )
    second.markdown("**2. Keep what speaks for it**")
    cells = maps.field.cut(maps.heat(label, cv2.INTER_NEAREST))
    caption = "Negative cells become 0, and the highest becomes yellow, however weak it is."
    second.html(markup.figure(overlays.ramp(cells), "The positive evidence", caption))
    third.markdown("**3. Smooth it over the image**")
    caption = (
        "It shows where the network looked, not where disease is. Heat on a ruler or a corner hints at a shortcut."
    )
    third.html(markup.figure(maps.overlay(rgb, label), f"Grad-CAM for {NAMES[label]}", caption))
