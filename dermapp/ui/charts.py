"""The Analyze page's Plotly charts. Series differ by position, pattern or marker as well as by colour."""

import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from dermapp import classical
from dermapp.features import FEATURES, Measurements
from dermapp.features.texture import LBP_BINS

_GROUPS = {"NV": ("Nevi", "#2b8ccc"), "MEL": ("Melanomas", "#d55e00")}
_MARKERS = (
    {"symbol": "diamond", "size": 13, "color": "#111", "line": {"color": "#fff", "width": 1.5}},
    {"symbol": "circle-open", "size": 12, "color": "#8b929c", "line": {"width": 2.5}},
)
#: Named sets of measurements: the one on screen first, then the one that it is compared with.
Lesions = dict[str, Measurements]


def show(figure: go.Figure, key: str) -> None:
    st.plotly_chart(figure, key=key, height=figure.layout.height, config={"displayModeBar": False})


def _figure(traces: list[Any], height: int, x: dict[str, Any], y: dict[str, Any], **layout: Any) -> go.Figure:
    fixed = {"fixedrange": True, "automargin": True}
    legend = {
        "orientation": "h",
        "y": 1,
        "yanchor": "bottom",
        "x": 0,
        "itemclick": False,
        "itemdoubleclick": False,
    }
    margin = {"l": 0, "r": 10, "t": 30, "b": 0}
    return go.Figure(
        traces, dict(height=height, xaxis=fixed | x, yaxis=fixed | y, legend=legend, margin=margin, **layout)
    )


def _help(name: str) -> str:
    return "<br>".join(textwrap.wrap(FEATURES[name].help, 45))


def lbp(lesions: Lesions) -> go.Figure:
    """The LBP histogram, with the middle half of nevi and of melanomas in each bin."""
    bins = np.arange(LBP_BINS)
    (title, shown), *others = lesions.items()
    traces = [go.Bar(x=bins, y=shown.lbp, name=title, marker_color="rgba(139,146,156,0.55)")]
    traces += [
        go.Scatter(x=bins, y=m.lbp, name=name, mode="markers", marker=_MARKERS[1] | {"size": 7}) for name, m in others
    ]
    for (label, (name, colour)), shift, symbol in zip(
        _GROUPS.items(), (-0.2, 0.2), ("square", "triangle-up"), strict=True
    ):
        _, low, median, high, _ = np.array([classical.reference()[f"lbp_{index}"][label] for index in bins]).T
        whiskers = {"array": high - median, "arrayminus": median - low, "width": 0, "thickness": 1.5}
        marker = {"color": colour, "symbol": symbol, "size": 6}
        traces.append(go.Scatter(x=bins + shift, y=median, error_y=whiskers, name=name, mode="markers", marker=marker))
    for trace in traces:
        trace.hovertemplate = "%{y:.1%}"
    ticks = {0: "bright<br>speck", 6: "6", 12: "even<br>slope", 18: "18", 24: "dark<br>speck"}
    x = {
        "title": "Brighter neighbours; the last bin is irregular",
        "tickvals": list(ticks),
        "ticktext": list(ticks.values()),
    }
    return _figure(traces, 380, x, {"title": "Share of pixels", "tickformat": ".0%"})


def spread(names: list[str], lesions: Lesions) -> go.Figure:
    """A row a feature, each on its own scale: this lesion against the boxes of nevi and melanomas."""
    reference = {label: np.array([classical.reference()[name][label] for name in names]) for label in _GROUPS}
    values = {title: np.array([m.row[name] for name in names]) for title, m in lesions.items()}
    everything = np.column_stack([*reference.values(), *values.values()])
    start, span = everything.min(axis=1), np.maximum(np.ptp(everything, axis=1), 1e-9)
    rows = np.arange(len(names))
    traces = []
    for (label, (title, colour)), shift, pattern in zip(_GROUPS.items(), (-0.17, 0.17), ("", "/"), strict=True):
        least, low, median, high, most = (reference[label].T - start) / span
        hover = [
            "median {2:.3g}<br>middle half {1:.3g} to {3:.3g}<br>nine in ten {0:.3g} to {4:.3g}".format(*five)
            for five in reference[label]
        ]
        marker = {"color": colour, "opacity": 0.75, "pattern": {"shape": pattern, "fillmode": "overlay", "size": 5}}
        traces.append(
            go.Bar(
                y=rows + shift,
                x=high - low,
                base=low,
                width=0.28,
                orientation="h",
                name=title,
                marker=marker,
                hovertext=hover,
                hoverinfo="text+name",
            )
        )
        whiskers = {"array": most - median, "arrayminus": median - least, "width": 0, "thickness": 1.5, "color": colour}
        tick = {"symbol": "line-ns-open", "size": 12, "color": colour, "line": {"width": 3}}
        traces.append(
            go.Scatter(
                y=rows + shift,
                x=median,
                error_x=whiskers,
                mode="markers",
                marker=tick,
                showlegend=False,
                hoverinfo="skip",
            )
        )
    for (title, row), marker in zip(values.items(), _MARKERS, strict=False):
        hover = [f"{value:.3g}<br>{_help(name)}" for name, value in zip(names, row, strict=True)]
        traces.append(
            go.Scatter(
                y=rows,
                x=(row - start) / span,
                mode="markers",
                marker=marker,
                name=title,
                hovertext=hover,
                hoverinfo="text+name",
            )
        )
    labels = [_with_values(name, (row[index] for row in values.values())) for index, name in enumerate(names)]
    x = {
        "title": "lower ← each row on its own scale → higher",
        "showticklabels": False,
        "showgrid": False,
        "zeroline": False,
        "range": [-0.03, 1.03],
    }
    y = {"tickvals": rows, "ticktext": labels, "range": [len(names) - 0.5, -0.5], "showgrid": False, "zeroline": False}
    return _figure(traces, 110 + 45 * len(names), x, y, barmode="overlay")


def _with_values(name: str, values: Iterable[float]) -> str:
    now, *before = values
    return f"{FEATURES[name].title}<br><b>{now:.3g}</b>" + "".join(f", was {value:.3g}" for value in before)


def drivers(pushes: dict[str, float]) -> go.Figure:
    bars = go.Bar(
        y=[FEATURES[name].title for name in pushes],
        x=list(pushes.values()),
        orientation="h",
        marker_color=["#8b6fc0" if push > 0 else "#8b929c" for push in pushes.values()],
        hovertext=[f"{push:+.2f}<br>{_help(name)}" for name, push in pushes.items()],
        hoverinfo="text",
    )
    x = {"title": "against ← push on the label's logit → towards", "zeroline": True}
    return _figure([bars], 110 + 45 * len(pushes), x, {"autorange": "reversed"}, bargap=0.45)
