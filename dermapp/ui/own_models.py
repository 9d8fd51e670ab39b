"""The Benchmarks page's sections about the dashboard's own models."""

import streamlit as st

from dermapp import benchmarks, scores, store
from dermapp.benchmarks import model_columns
from dermapp.classes import CLASSES
from dermapp.ui import markup

INTERVALS = "Brackets hold 95% intervals, by lesion. Every figure is computed from saved per-image scores."


def _tables(*keys: str) -> None:
    for table in map(benchmarks.own_tables().get, keys):
        if table and table.rows:  # a user's own models may have been measured before this table was
            st.html(markup.figures(table))
    st.caption(INTERVALS)


def show_accuracy() -> None:
    models, titles = store.manifest()["models"], model_columns()
    about = " ".join(f"**{titles[name]}:** {model['title']}." for name, model in models.items())
    st.markdown(f"{about} The verdict is the {titles[store.manifest()['verdict_model']]} model's.")
    _tables("headline", "clinics", "verdict", "recall")
    _explore()


@st.fragment
def _explore() -> None:
    from dermapp.ui import curves  # scikit-learn takes a second to import, and the tables above need not wait

    st.markdown("#### Explore the scores")
    left, right = st.columns(2)
    name = left.selectbox("Dataset", list(scores.sets()), format_func=scores.SETS.__getitem__)
    models = list(model_columns())
    first = models.index(store.manifest()["verdict_model"])
    model = right.radio("Model", models, first, model_columns().__getitem__, horizontal=True)
    table = scores.judged(scores.read(name))
    melanoma = table["label"] == "MEL"
    st.caption(
        "The slider and the ROC curve are for melanoma against everything else. The slider starts at the "
        "model's own threshold."
    )
    start = store.manifest()["models"][model]["thresholds"]["melanoma"]
    curves.threshold_slider(melanoma, table[f"{model}_MEL"], f"threshold_{model}", start)
    charts = (
        curves.roc(melanoma, {title: table[f"{key}_MEL"] for key, title in model_columns().items()}),
        curves.confusion(table["label"], table[f"{model}_label"], CLASSES),
        curves.reliability({title: scores.confidence(table, key) for key, title in model_columns().items()}),
    )
    for column, chart in zip(st.columns(3), charts, strict=True):
        column.plotly_chart(chart, config={"displayModeBar": False})
    st.download_button(
        "Download these scores (CSV)", (store.EVALUATIONS / f"{name}.csv").read_bytes(), f"{name}.csv", "text/csv"
    )
    st.code("dermapp evaluate scores figures", "bash")


def show_robustness() -> None:
    hiding = "obscured", "colourless", "traces", "crowded", "occluded"
    _tables("stability", "framing", *hiding, "forms", "artefacts", "toggles", "subgroups")


def show_other_stages() -> None:
    _tables("outline", "abcd", "stolz", "deletion", "screening", "refusals", "neighbours", "visits")
