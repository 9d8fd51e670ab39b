"""Every section of the other pages under AppTest, and what they do without data or a network."""

from html import escape

import pytest

from dermapp import benchmarks, isic
from dermapp.errors import DermappError
from dermapp.papers import tables
from dermapp.ui import quiz
from tests.ui.driving import markup, run, words


def section(app, page, name):
    run(app.switch_page(f"pages/{page}.py"))
    app.segmented_control(f"section-{page}").set_value(name)
    return run(app)


@pytest.fixture
def offline(monkeypatch):
    def fetch(text):
        asked.append(text)
        raise DermappError("The ISIC Archive could not be reached")

    asked = []
    monkeypatch.delenv("DERMAPP_DATA", raising=False)
    monkeypatch.setattr(isic, "fetch", fetch)
    return asked


@pytest.mark.parametrize("page", ["compare", "preprocessing", "learn", "benchmarks"])
def test_every_section_draws_with_no_dataset_or_network(app, page, offline):
    for name in run(app.switch_page(f"pages/{page}.py")).segmented_control(f"section-{page}").options:
        app.segmented_control(f"section-{page}").set_value(name)
        assert not run(app).error
    assert not offline


def test_the_quiz_fetches_only_when_asked_and_says_why_it_failed(app, offline):
    section(app, "learn", "Quiz").button[0].click()
    assert "could not be reached" in run(app).warning[0].value and len(offline) == 1


def test_similar_cases_fetch_only_when_asked(app, offline):
    app.session_state["tab"] = "Similar cases"
    assert words(run(app)).count("Similarity") == 5 and not offline
    app.main.button[0].click()
    app.session_state["tab"] = "Similar cases"
    assert "could not be reached" in run(app).warning[0].value


def test_the_quiz_hides_the_diagnosis_until_the_answer(app, data):
    assert "Diagnosis" not in words(section(app, "learn", "Quiz"))
    question = app.session_state["quiz"].question
    app.button[0].click()
    assert "Diagnosis" in words(run(app))
    assert ("You100% (1 of 1)" if question.label in quiz.CANCERS else "Youno case yet0% (0 of 1)") in words(app)


def test_each_papers_model_answers_with_its_measured_auc(app):
    for paper in tables.PAPERS:
        app.session_state["tab"] = "Papers' models"
        app.session_state["paper-model"] = paper
        assert "AUC 0." in words(run(app), "paper")
    assert "The class map" in markup(app)


def test_the_benchmarks_page_shows_every_measured_table(app):
    shown = "".join(markup(section(app, "benchmarks", name)) for name in ("Our models", "Robustness", "Other stages"))
    assert [key for key, table in benchmarks.own_tables().items() if escape(table.title) not in shown] == []
