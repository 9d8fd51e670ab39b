"""Chosen pipelines over many images."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from dermapp import datasets, images, labels, sheets, study
from dermapp.benchmarks import Table
from dermapp.ui import grid, markup


@dataclass(eq=False)
class _Run:
    jobs: Sequence[tuple[str, images.Source]]
    known: dict[str, tuple[str, str]]
    names: list[str]
    arguments: list[str]  # the command's, after `compare`
    unmatched: tuple[str, ...] = ()
    done: list[list[dict[str, Any]]] = field(default_factory=list)
    cancelled: bool = False
    summary: Table | None = None


def _from_uploads(names: list[str]) -> _Run | None:
    left, right = st.columns(2)
    files = left.file_uploader("Images", accept_multiple_files=True, key="study-images")
    tip = "A CSV with the columns `image` and `label`, and `lesion_id` if a lesion has several images."
    table = right.file_uploader("Labels, optional", key="study-labels", help=tip, max_upload_size=100)
    if not st.button("Run", type="primary", disabled=not files):
        return None
    counts = Counter(file.name for file in files)
    jobs = [(f"{i}/" * (counts[file.name] > 1) + file.name, file.getvalue()) for i, file in enumerate(files, 1)]
    if table is None:
        return _Run(jobs, {}, names, ["images/"])
    matched = labels.match(table.getvalue(), table.name, [name for name, _ in jobs])
    return _Run(jobs, matched.known, names, ["images/", "--labels", table.name], matched.unmatched)


def _from_dataset(names: list[str]) -> _Run | None:
    datasets.root()
    left, right = st.columns(2)
    name = left.selectbox("Dataset", list(datasets.DATASETS), format_func=datasets.TITLES.__getitem__)
    most = right.number_input("Images, as a seeded sample", 1, None, 200, 50)
    if name not in datasets.TEST_SETS:
        st.warning("The models trained on most of these images, so accuracy on them is too high.")
    if not st.button("Run", type="primary"):
        return None
    return _Run(*study.dataset(name, most), names, ["--dataset", name, "--sample", str(most)])


def _work(run: _Run) -> None:
    """Any click interrupts the script between two images. It carries on from there unless that click cancels."""
    place = st.empty()
    with place.container():
        progress = st.progress(0)
        st.button("Cancel", on_click=lambda: setattr(run, "cancelled", True))
    while (count := len(run.done)) < len(run.jobs):
        progress.progress(count / len(run.jobs), f"{count:,} of {len(run.jobs):,} images")
        run.done.append(study.score(run.jobs[count], run.names))
    place.empty()


def _results(run: _Run) -> None:
    if run.cancelled:
        st.warning(f"Cancelled after {len(run.done):,} of {len(run.jobs):,} images.")
    if not run.done:
        return
    scores = study.table((row for rows in run.done for row in rows), run.known)
    run.summary = run.summary or study.summarise(scores)
    st.html(markup.figures(run.summary))
    left_out = scores[scores["status"] != "ok"].drop_duplicates("file")
    problems = [*run.unmatched, *(f"{row.file}: {row.reason}" for row in left_out.itertuples())]
    if problems:
        st.warning(f"{len(problems):,} rows or images were unmatched or not judged.")
        st.container(height=min(200, 45 + 25 * len(problems))).text("\n".join(problems))
    st.download_button("Download the scores (CSV)", sheets.to_csv(scores), "scores.csv", "text/csv", on_click="ignore")
    st.caption("To reproduce this:" if "--dataset" in run.arguments else "With the same files in images/:")
    grid.command(run.arguments, run.names)


def draw() -> None:
    names = list(grid.pick())
    origin = st.radio("Images from", ("Uploads", "A dataset"), horizontal=True, key="study-origin")
    if asked := (_from_uploads if origin == "Uploads" else _from_dataset)(names):
        st.session_state["study"] = asked
    if run := st.session_state.get("study"):
        if not run.cancelled and len(run.done) < len(run.jobs):
            _work(run)
        _results(run)
