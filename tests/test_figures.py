import shutil

import pandas as pd
import pytest

from dermapp import benchmarks, datasets, figures, metrics, scores, store
from dermapp.research import cards, evaluate, journal, splits, trials


def test_every_saved_figure_follows_from_the_saved_scores(monkeypatch):
    monkeypatch.setattr(metrics, "RESAMPLES", 1)

    def values(tables):
        return {
            (key, row.name, column): cell.value
            for key, table in tables.items()
            for row in table.rows
            for column, cell in row.cells.items()
        }

    assert values(figures.compute()) == pytest.approx(values(benchmarks.own_tables()), abs=1e-4)


def test_data_without_masks_or_clinics_is_evaluated_without_those_rows(tmp_path, monkeypatch, request):
    saved = {name: scores.read(name).drop(columns="dice", errors="ignore") for name in scores.SETS}
    saved["ph2"] = scores.read("ph2")
    tables = {name: table.reindex(columns=evaluate._FACTS) for name, table in saved.items()}
    monkeypatch.setattr(store, "EVALUATIONS", shutil.copytree(store.EVALUATIONS, tmp_path / "evaluations"))
    monkeypatch.setattr(metrics, "RESAMPLES", 1)
    monkeypatch.setattr(splits, "development", lambda: tables["validation"].assign(split="validation"))
    monkeypatch.setattr(datasets, "DATASETS", {name: table.copy for name, table in tables.items()})
    answers = {name: table.drop(columns=evaluate._FACTS[1:], errors="ignore") for name, table in saved.items()}
    monkeypatch.setattr(journal, "collect", lambda path, *_: answers[path.stem])
    request.addfinalizer(scores.read.cache_clear)

    evaluate.evaluate(["scores"], tmp_path)
    computed = figures.compute()
    assert [row.name for row in computed["outline"].rows] == ["PH2"]
    assert [row.name for row in computed["clinics"].rows] == ["ISIC 2018 test", "PH2", "ISIC 2016 test", "Validation"]


def test_the_saved_scores_are_those_of_the_shipped_models(data):
    for saved in scores.judged(scores.read("isic2018_test")).sample(5, random_state=0).to_dict("records"):
        path = data / "isic2018_test/ISIC2018_Task3_Test_Input" / f"{saved['image']}.jpg"
        (row,) = trials.score({"path": path, "mask": None})
        for model in store.manifest()["models"]:
            assert row[f"{model}_MEL"] == pytest.approx(saved[f"{model}_MEL"], abs=0.02)


@pytest.mark.parametrize(
    ("table", "row", "column", "least"),
    [
        ("headline", "Balanced accuracy, 7 classes", "CNN", 0.70),
        ("clinics", "PH2", "Combined", 0.87),
        ("headline", "Balanced accuracy, 7 classes", "Classical", 0.45),
        ("outline", "PH2", "Mean Dice", 0.88),
    ],
)
def test_the_shipped_models_clear_the_floor(table, row, column, least):
    """Each floor is far enough down to catch only a broken model. A tight one would choose models on a test set."""
    assert benchmarks.own_tables()[table][row][column].value >= least


def test_the_thresholds_give_95_percent_sensitivity_on_validation_data():
    table = scores.judged(pd.concat([scores.read("validation"), scores.read("held_out")]))
    assert table.loc[table["label"] == "MEL", "combined_melanoma_flag"].mean() == pytest.approx(0.95, abs=0.01)


def test_all_sixteen_toggle_combinations_were_measured():
    assert len(benchmarks.own_tables()["toggles"].rows) == 16
    assert benchmarks.toggle_auc(("hair", "equalize"), "cnn") != benchmarks.toggle_auc((), "cnn")


@pytest.mark.parametrize("model", ["cnn", "classical", "combined"])
def test_with_no_toggle_the_auc_is_that_of_the_whole_test_set(model):
    whole = benchmarks.own_tables()["clinics"]["ISIC 2018 test"][benchmarks.model_columns()[model]]
    untouched = benchmarks.toggle_auc((), model)
    assert untouched.n == whole.n and untouched.value == pytest.approx(whole.value, abs=0.001)


def test_a_table_says_how_many_images_each_figure_rests_on():
    tables = benchmarks.own_tables()
    cells = tables["verdict"].laid_out("{} {}".format)[1]["ISIC 2016 test"]
    assert len(cells) == 3 and cells[0].endswith(" of 39") and cells[2].endswith(" of 97")
    assert tables["verdict"].to_dicts()[2]["counts"] == {"Melanomas flagged": 39, "Benign cleared": 97}
    headings, rows = tables["recall"].laid_out("{} {}".format)
    assert (headings[-1], rows["Melanoma"][-1]) == ("Images", "171") and " of " not in "".join(rows["Melanoma"])


def test_the_models_folder_stays_under_80_mb():
    assert sum(path.stat().st_size for path in store.MODELS.rglob("*") if path.is_file()) < 80e6


@pytest.mark.parametrize("name", ["cnn", "classical", "combined", "outline", "screen"])
def test_each_card_shows_the_saved_figures(name):
    card = store.MODELS / f"{name}.md"
    assert "| Images |" in cards.filled(card) == card.read_text(encoding="utf-8")
