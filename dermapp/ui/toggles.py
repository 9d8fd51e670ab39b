"""The preprocessing toggles, and what each combination was measured to do to the models."""

from html import escape

import streamlit as st

from dermapp import benchmarks
from dermapp.errors import DermappError
from dermapp.preprocess import MAX_SIGMA, STEPS, Pipeline
from dermapp.ui.text import plain, term
from dermapp.words import MODELS


def pick() -> Pipeline:
    st.subheader(
        "Preprocessing",
        anchor=False,
        help="Applied from top to bottom. The outline, features and predictions follow; the verdict never does.",
    )
    default = Pipeline()
    steps, sigma, clahe = [], default.sigma, default.clahe
    with st.container(gap="xsmall"):
        for name, step in STEPS.items():
            if not st.toggle(step.title, key=f"step-{name}", help=step.help, persist_state="session"):
                continue
            steps.append(name)
            if name == "equalize":
                tip = "Equalises each part of the image by itself, with a limit on the contrast."
                clahe = st.checkbox("Adaptive (CLAHE)", clahe, key="clahe", help=tip, persist_state="session")
            if name == "gaussian":
                sigma = st.slider(
                    "σ, in pixels", 0.5, MAX_SIGMA, sigma, 0.5, "%.1f", key="sigma", persist_state="session"
                )
    pipeline = Pipeline.of(steps, sigma, clahe)
    try:
        st.html(_measured(pipeline))
    except DermappError as error:
        st.caption(plain(str(error)))
    return pipeline


def _measured(pipeline: Pipeline) -> str:
    at_defaults = pipeline == Pipeline.of(pipeline.steps)
    columns = {"Untouched": ()} | ({"Toggled": pipeline.steps} if pipeline.steps and at_defaults else {})
    rows = ""
    for model, title in MODELS.items():
        figures = [benchmarks.toggle_auc(steps, model) for steps in columns.values()]
        cells = "".join(f"<td><b>{f.value:.3f}</b><small>({f.low:.2f}–{f.high:.2f})</small></td>" for f in figures)
        rows += f"<tr><th>{escape(title)}</th>{cells}</tr>"
    heads = "".join(f"<th>{name}</th>" for name in columns)
    unmeasured = "" if at_defaults else "<p><b>Not measured</b> with CLAHE or a σ other than 1.</p>"
    return (
        f'<div class="card auc"><p>{term("Melanoma AUC", "auc")} on {figures[0].n:,} ISIC 2018 test images</p>'
        f"<table><tr><td></td>{heads}</tr>{rows}</table>{unmeasured}</div>"
    )
