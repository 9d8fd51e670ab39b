"""The papers' tables and the leaderboard, on the Benchmarks page."""

import pandas as pd
import streamlit as st

from dermapp.papers import tables
from dermapp.papers.scores import Scores
from dermapp.papers.tables import FOLDER


def _show_scores(file: str, positive: str, command: str) -> None:
    from dermapp.ui import curves  # scikit-learn takes seconds to import, and the table need not wait

    scores, record = Scores.read(FOLDER / file), tables.record(file)
    if positive not in scores.classes:
        positive = st.selectbox("Positive class", scores.classes, scores.classes.index("MEL")) or "MEL"
    index, label = scores.classes.index(positive), scores.probabilities.argmax(axis=1)
    is_positive, score = scores.truth == index, scores.probabilities[:, index]
    figures = (
        curves.roc(is_positive, {positive: score}),
        curves.confusion(scores.table["label"], [scores.classes[i] for i in label], scores.classes),
        curves.reliability({"Ours": (scores.probabilities.max(axis=1), label == scores.truth)}),
    )
    for column, figure in zip(st.columns(3), figures, strict=True):
        column.plotly_chart(figure, config={"displayModeBar": False})
    st.caption(f"Positive class: {positive}.")
    curves.threshold_slider(is_positive, score, f"threshold {file} {positive}")
    facts = {name: record[name] for name in ("model", "data", "split", "lesions_on_both_sides", "seed", "budget")}
    facts["converged"] = "yes" if record["converged"] else "no"
    lines = [f"- **{name.replace('_', ' ').capitalize()}:** {value}" for name, value in facts.items()]
    st.markdown("\n".join([*lines, "- **Departures:**", *(f"  - {text}" for text in record["departures"])]))
    st.download_button("Download the scores (CSV)", (FOLDER / file).read_bytes(), file.replace("/", "_"), "text/csv")
    st.code(command, "bash")


def _show_table(table: pd.DataFrame, name: str) -> None:
    titled = table.rename(columns=lambda key: "AUC" if key == "auc" else key[0].upper() + key[1:].replace("_", " "))
    st.dataframe(titled, hide_index=True, height=min(35 * len(table) + 38, 600))
    st.download_button("Download the table (CSV)", table.to_csv(index=False), f"{name}.csv", "text/csv")


def show_papers() -> None:
    published = tables.published()
    left, right = st.columns(2)
    paper = left.selectbox("Paper", tables.PAPERS, format_func=lambda name: published[name]["title"])
    by_title = {f"Table {table['table']}: {table['title']}": table for table in published[paper]["tables"]}
    table = by_title[right.selectbox("Table", list(by_title))]
    rows = [row for row in tables.rows() if (row["paper"], row["table"]) == (paper, table["table"])]
    st.info(table["caveat"])
    st.caption(
        "Scaled-down replications, with less data and far less compute than the papers had. Figures are percentages, "
        "with 95% intervals bootstrapped by lesion. “Paper” is the paper's own protocol; “honest” keeps each lesion "
        "on one side and reads only what a new image has."
    )
    _show_table(pd.DataFrame(tables.laid_out(rows)), f"{paper}-table-{table['table']}")
    if ours := {f"{row['row']} ({row['protocol']})": row for row in rows if row["ours"]}:
        row = ours[st.selectbox("Row", list(ours))]
        _show_scores(row["file"], row["positive"], row["command"])


def _figure(figure: list[float], sign: str = "") -> str:
    return "{:{s}.3f} ({:{s}.3f} to {:{s}.3f})".format(*figure, s=sign)


def show_leaderboard() -> None:
    summary = tables.summary()
    st.caption(
        "Melanoma against nevus on the ISIC 2018 test set, for every method that has been run. Intervals are 95%, and "
        "differences are paired. They cover the choice of test images, and not the luck of one training run."
    )
    lines = [
        {
            "method": entry["method"],
            "auc": _figure(summary["files"][entry["file"]]["figures"]["MEL/auc"]),
            "AUC minus the leader's": _figure(entry["behind"], "+"),
        }
        for entry in summary["leaderboard"]
    ]
    _show_table(pd.DataFrame(lines), "leaderboard")
    for question, pairs in summary["questions"].items():
        st.markdown(f"**{question}**")
        if not pairs:
            st.caption("Its experiments have not been run yet: `dermapp reproduce` runs them.")
            continue
        better, worse = sum(figure[1] > 0 for *_, figure in pairs), sum(figure[2] < 0 for *_, figure in pairs)
        st.caption(f"Of {len(pairs)} comparisons, {better} show a gain and {worse} a loss beyond the interval.")
        differences = [{"Method": a, "Baseline": b, "Change in AUC": _figure(figure, "+")} for a, b, figure in pairs]
        st.dataframe(pd.DataFrame(differences), hide_index=True)
