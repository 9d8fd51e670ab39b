"""Charts of saved scores: ROC, confusion matrix, reliability, and a threshold to move."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from sklearn.metrics import confusion_matrix, roc_curve

from dermapp import metrics

#: Colours that colour-blind readers tell apart, each with its own dash.
_LINES = [("#0072B2", "solid"), ("#E69F00", "dash"), ("#009E73", "dot"), ("#CC79A7", "dashdot")]


def _unit_square(title: str, x_title: str, y_title: str, lines: Mapping[str, tuple[Any, Any]], mode: str) -> go.Figure:
    figure = go.Figure(
        go.Scatter(
            x=[0, 1], y=[0, 1], mode="lines", line={"color": "gray", "width": 1}, showlegend=False, hoverinfo="skip"
        )
    )
    for index, (name, (x, y)) in enumerate(lines.items()):
        colour, dash = _LINES[index % len(_LINES)]
        figure.add_scatter(x=x, y=y, name=name, mode=mode, line={"color": colour, "dash": dash})
    return _framed(figure, title, x_title, y_title).update_layout(
        legend={"x": 1, "y": 0.02, "xanchor": "right", "yanchor": "bottom"}
    )


def _framed(figure: go.Figure, title: str, x_title: str, y_title: str) -> go.Figure:
    return figure.update_layout(
        title=title, xaxis_title=x_title, yaxis_title=y_title, height=340, margin={"t": 40, "b": 10, "l": 10, "r": 10}
    )


def roc(positive: Any, scores: Mapping[str, Any]) -> go.Figure:
    lines = {name: roc_curve(positive, score)[:2] for name, score in scores.items()}
    return _unit_square("ROC curve", "1 − specificity", "Sensitivity", lines, "lines")


def reliability(models: Mapping[str, tuple[Any, Any]]) -> go.Figure:
    """`models` maps a name to each image's confidence, and whether it was right."""
    lines = {
        name: metrics.reliability(np.asarray(said), np.asarray(right), 10)[:2] for name, (said, right) in models.items()
    }
    return _unit_square("Reliability", "Stated probability", "Share right", lines, "lines+markers")


def confusion(truth: Any, label: Any, classes: Sequence[str]) -> go.Figure:
    """Counts, shaded by their share of the true class."""
    counts = confusion_matrix(truth, label, labels=list(classes))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    cells = go.Heatmap(
        z=shares,
        x=classes,
        y=classes,
        text=counts,
        texttemplate="%{text}",
        colorscale="Blues",
        zmin=0,
        zmax=1,
        showscale=False,
        hoverinfo="skip",
    )
    return _framed(go.Figure(cells), "Confusion matrix", "Label given", "True class").update_yaxes(autorange="reversed")


@st.fragment
def threshold_slider(positive: Any, score: Any, key: str, start: float = 0.5) -> None:
    positive, score = np.asarray(positive, bool), np.asarray(score)
    slider, *columns = st.columns([2, 1, 1], gap="large")
    threshold = slider.slider("Threshold", 0.0, 1.0, start, 0.005, "%.3f", key=key)
    outcomes = {
        "Sensitivity": (score[positive] >= threshold, "The share of positive images at or above the threshold."),
        "Specificity": (score[~positive] < threshold, "The share of the other images below it."),
    }
    for column, (name, (hits, meaning)) in zip(columns, outcomes.items(), strict=True):
        column.metric(f"{name}, {hits.sum()} of {hits.size}", f"{hits.mean():.1%}", help=meaning)
