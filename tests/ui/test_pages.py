"""The pages under Streamlit's AppTest, with the shipped models."""

import re

import numpy as np
import pytest
import streamlit
from streamlit.testing.v1 import AppTest

from dermapp import analysis, benchmarks, casefile, example, images, isic, store
from dermapp.cases import Case
from dermapp.classes import NAMES
from dermapp.errors import DermappError
from dermapp.preprocess import STEPS
from dermapp.ui import details, shell, state
from dermapp.words import MODELS, NOTICE, percent
from tests.ui.driving import choose, markup, run, toggle, upload, words

PAGES = sorted(f"pages/{page.name}" for page in (store.HOME / "pages").glob("*.py"))


@pytest.fixture
def readings(monkeypatch):
    """The pipelines that were run, in order."""
    seen, read, after = [], analysis.read, analysis.Reading.after

    def noted(untouched, pipeline):
        seen.extend([pipeline.steps] if pipeline.steps else [])
        return after(untouched, pipeline)

    monkeypatch.setattr(analysis, "read", lambda picture: seen.append(()) or read(picture))
    monkeypatch.setattr(analysis.Reading, "after", noted)
    return seen


@pytest.mark.parametrize("page", PAGES)
def test_every_page_is_routed_and_draws(app, page):
    assert not run(app.switch_page(page)).error


def test_it_opens_on_the_example_labelled_as_synthetic(app):
    assert example.NAME in words(app) and NOTICE in words(app)
    assert "benign" not in markup(app).lower()


def test_the_page_shows_what_the_api_gives(app, melanoma):
    upload(app, melanoma.read_bytes(), melanoma.name)
    expected = analysis.analyze(melanoma)
    assert melanoma.name in words(app) and expected.verdict.sentence in words(app, "verdict")
    assert percent(expected.predictions["combined"].probabilities["MEL"]) in words(app, "verdict")
    for name in MODELS:
        card, prediction = words(app, name), expected.predictions[name]
        assert prediction.title in card and f"Label: {NAMES[prediction.label]}" in card
        assert all(NAMES[code] + percent(share) in card for code, share in prediction.probabilities.items())
        right, total = prediction.track_record
        assert not total or f"Right in {right:,} of {total:,} validation images" in card
        assert "{:,} of the {:,} given this label".format(*prediction.label_record) in card
    assert ("disagree" in words(app)) == (len({expected.predictions[name].label for name in MODELS}) > 1)


@pytest.mark.parametrize("toggled", [False, True])
@pytest.mark.parametrize("tab", details.TABS)
def test_every_tab_draws(app, tab, toggled):
    app.session_state["tab"] = tab
    toggle(app, "equalize", toggled)
    (opened,) = (each for each in app.tabs if each.children)
    assert opened.label == tab and (opened.get("plotly_chart") or opened.get("html") or opened.get("radio"))


def test_toggles_move_the_predictions_and_never_the_verdict(app):
    verdict, cnn = words(app, "verdict"), words(app, "cnn")
    for step in reversed(STEPS):
        assert words(toggle(app, step), "verdict") == verdict
    assert words(app, "cnn") != cnn and re.search("[▲▼]", words(app, "cnn") + words(app, "classical"))
    assert "Hair removal → Colour constancy → Histogram equalisation → Gaussian blur (σ 1)" in words(app)


def test_toggles_show_their_measured_auc_or_say_that_there_is_none(app):
    toggle(app, "gaussian")
    assert all(f"{benchmarks.toggle_auc(steps, 'cnn').value:.3f}" in words(app) for steps in ((), ("gaussian",)))
    assert "Not measured" not in words(app)
    app.slider("sigma").set_value(3.0)
    assert "Not measured" in words(run(app))


def test_going_back_recomputes_nothing(app, readings):
    for on in (True, False, True):
        toggle(app, "hair", on)
    assert readings == [("hair",)]


def test_the_cache_is_bounded(app, monkeypatch):
    monkeypatch.setattr(state, "MAX_ANALYSES", 2)
    for step in STEPS:
        toggle(app, step)
    assert len(app.session_state["analyses"]) == 2


def test_users_and_uploads_with_one_name_and_size_share_nothing(app, twins):
    other = upload(run(AppTest.from_file(store.HOME / "app.py", default_timeout=120)), twins[1])
    assert markup(upload(app, twins[0])) != markup(other)
    assert markup(upload(app, twins[1])) == markup(other)


@pytest.mark.parametrize(("content", "cause"), [(b"", "is empty"), (b"not an image", "is not a JPEG")])
def test_an_unreadable_upload_hides_the_last_result(app, content, cause):
    upload(app, content)
    assert cause in words(app) and "<img" not in markup(app) and not app.tabs


def test_a_refused_upload_gets_its_reason_and_no_prediction(app, bitmap):
    blank = bitmap(np.full((450, 600, 3), 200, np.uint8))
    upload(app, blank)
    assert analysis.analyze(blank).reason in words(app) and "Label" not in words(app) and not app.tabs


def test_a_saved_case_whose_image_is_refused_still_opens_whole(app, drawn):
    grey = images.load(np.dstack([drawn[0][..., 1]] * 3))
    case = Case(grey, drawn[1], 0.02, {"veil": 1, "structures": 3}, "A-1042", "<b>itches</b> & bleeds")
    upload(app, casefile.dumps(case), "visit.dermapp")
    assert "Not judged" in words(app) and "your outline" in words(app)
    for entered in ("A-1042", "12.0 mm", "Blue-whitish veilpresent", "D: structures3", "<b>itches</b> & bleeds"):
        assert entered in words(app)
    assert {b.label: b.disabled for b in app.download_button} == {"PDF report": True, "Save case": False}


def test_removing_the_upload_removes_its_result(app, twins):
    upload(app, twins[0]).file_uploader[0].clear()
    assert "Open a dermoscopy image" in words(run(app)) and "<img" not in markup(app)


def test_a_lesion_off_the_frame_is_marked_incomplete_and_still_judged(app, bitmap, melanoma):
    upload(app, bitmap(analysis.analyze(melanoma).picture.pixels[:, :340]))
    assert analysis.INCOMPLETE in words(app) and words(app, "verdict")
    assert re.search(r"Abrupt border: \d of 8, incomplete", words(app))
    assert not re.search(r"Colours: \d of 6, incomplete", words(app))


def test_the_clinicians_d_fixes_the_score_for_that_image_only(app, twins):
    abcd = analysis.analyze(twins[0]).reading.measurements.abcd
    assert "{:.1f}–{:.1f} until D".format(*abcd.tds_range) in words(upload(app, twins[0]))
    app.main.segmented_control[3].set_value(3)
    assert f"{abcd.tds(3):.1f} with D = 3" in words(run(app))
    assert "until D" in words(upload(app, twins[1]))


def test_gradcam_explains_any_class_with_any_network(app):
    app.session_state["tab"] = "Grad-CAM"
    network = run(app).radio("network").options[-1]
    app.radio("network").set_value(network)
    app.main.selectbox[0].set_value("DF")
    app.session_state["tab"] = "Grad-CAM"
    assert f"Grad-CAM for Dermatofibroma, from {network}" in words(run(app))


def test_the_example_can_be_redrawn(app):
    before = markup(app)
    app.slider("drawing-hair").set_value(20)
    assert markup(run(app)) != before


def test_an_isic_image_shows_its_credit_and_a_failed_look_up_hides_it(app, monkeypatch, twins):
    def fetch(text):
        return isic.IsicImage(isic.parse_id(text), twins[0], "CC-BY", "<b>A clinic</b>", "Nevus")

    def look_up(text):
        app.text_input("isic-id").set_value(text)
        app.sidebar.button[0].click()
        return words(run(app))

    monkeypatch.setattr(isic, "fetch", fetch)
    choose(app, "ISIC id")
    assert "Licence: CC-BY · Credit: <b>A clinic</b> · Diagnosis there: Nevus" in look_up("ISIC_0000002")
    assert "seven digits" in look_up("2") and "<img" not in markup(app)


def test_a_dataset_image_says_whether_the_models_may_know_it(app, data):
    assert "ISIC 2018 test, never trained on · Diagnosis there: Melanoma" in words(choose(app, "Dataset"))
    app.selectbox("dataset").set_value("ham10000")
    assert "may have trained on it" in words(run(app))


def test_without_datasets_the_picker_says_what_to_set(app, monkeypatch):
    monkeypatch.delenv("DERMAPP_DATA", raising=False)
    assert "holds the datasets" in choose(app, "Dataset").info[0].value


def test_damaged_weights_get_a_sentence_and_no_result(app, monkeypatch):
    def damaged(name):
        raise DermappError("The weights file is damaged")

    monkeypatch.setattr(store, "read", damaged)
    shell._check_weights_once.cache_clear()
    assert run(app).error[0].value == "The weights file is damaged" and not markup(app)


def test_the_close_view_is_decoded_once_and_follows_the_image(app, twins, monkeypatch):
    boxes, close_view = [], Case.close_view
    monkeypatch.setattr(Case, "close_view", lambda case, box: boxes.append(box) or close_view(case, box))

    def shown():
        return re.search(r'<div id="loupe">.*?</div>', markup(app))[0]

    upload(app, twins[0])
    first = shown()
    toggle(app, "equalize")
    assert shown() == first and len(boxes) == 1
    upload(app, twins[1])
    assert shown() != first


def test_the_last_images_close_view_goes_before_the_next_is_decoded(app, twins, monkeypatch):
    upload(app, twins[0])
    first = re.search(r'<div id="loupe">.*?</div>', markup(app))[0]
    monkeypatch.setattr(Case, "close_view", lambda *_: streamlit.stop())
    upload(app, twins[1])
    assert 'id="loupe"' in markup(app) and first not in markup(app)
