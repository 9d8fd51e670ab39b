import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from streamlit.testing.v1 import AppTest

from dermapp.papers import summary, tables
from dermapp.papers.scores import Scores
from dermapp.papers.tables import FOLDER


def test_every_figure_follows_from_its_scores():
    files, own = tables.summary()["files"], summary.own_models()
    assert {path.relative_to(FOLDER).as_posix() for path in FOLDER.glob("*/*.csv")} <= files.keys()
    for name, saved in files.items():
        scores = own.get(name) or Scores.read(FOLDER / name)
        assert {key: figure[0] for key, figure in saved["figures"].items()} == pytest.approx(scores.measure(), abs=1e-4)
        assert saved["sd"] == scores.spread()


def test_a_row_and_its_interval_match_an_independent_count():
    row = next(row for row in tables.rows() if row["row"] == "CNN LBP")
    table = pd.read_csv(row["scores"])
    positive = table["label"] == "MEL"
    assert (row["n"], positive.sum()) == (1080, 171)
    assert row["ours"]["auc"] == pytest.approx(metrics.roc_auc_score(positive, table["MEL"]), abs=1e-4)
    assert row["ours"]["sensitivity"] == pytest.approx(metrics.recall_score(positive, table["MEL"] > 0.5), abs=1e-4)
    scores = Scores.read(row["scores"])
    draws = scores.resampled(scores.measure)["MEL/auc"]
    assert row["intervals"]["auc"] == pytest.approx(np.percentile(draws, [2.5, 97.5]), abs=1e-4)


def test_each_row_has_our_figures_or_says_why_not():
    for row in tables.rows():
        assert all(0 <= value <= 1 for value in row["published"].values())
        if row["ours"] is None:
            assert row["note"] and row["scores"] is None
        else:
            assert row["published"].keys() <= row["ours"].keys()
            assert row["protocol"] == "paper" or tables.record(row["file"])["lesions_on_both_sides"] == 0


def test_the_page_draws_each_paper_and_the_leaderboard():
    script = "from dermapp.ui import paper_tables as p; p.show_papers(); p.show_leaderboard()"
    app = AppTest.from_string(script, default_timeout=60).run()
    for paper in tables.PAPERS:
        assert not app.selectbox[0].set_value(paper).run().exception
