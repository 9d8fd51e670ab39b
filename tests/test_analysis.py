from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import numpy as np
import pytest

import dermapp
from dermapp import analysis, artefacts, images, predict, runtime, store, words
from dermapp.classes import CLASSES
from dermapp.preprocess import STEPS, Pipeline
from dermapp.research import hair, splits, traces


@pytest.fixture(scope="module")
def result(melanoma):
    return dermapp.analyze(melanoma)


def test_the_melanoma_is_flagged_and_the_nevus_is_not(result, nevus):
    assert "melanoma" in result.flagged_for
    assert dermapp.analyze(nevus).verdict.sentence == "No flag. This does not exclude cancer."


RINGS = {"any": lambda rgb, rng: artefacts.ring(rgb, rng)[0], "tight": lambda rgb, _: artefacts.oval(rgb, (0, 0, 0))}


@pytest.mark.parametrize("ring", RINGS.values(), ids=RINGS)
def test_a_dark_ring_does_not_push_nevi_towards_melanoma(data, ring):
    def log_odds(rgb):
        chance = analysis.read(images.load(rgb)).predictions["combined"].probabilities["MEL"]
        return np.log(chance / (1 - chance))

    nevi = splits.development().query("split == 'validation' and label == 'NV'").sample(40, random_state=0)
    rng, pictures = np.random.default_rng(0), [images.load(path).pixels for path in nevi["path"]]
    assert np.mean([log_odds(ring(rgb, rng)) - log_odds(rgb) for rgb in pictures]) < 0.14


@pytest.mark.parametrize("veil", ["hair", "haze"])
def test_the_transformer_takes_neither_hair_nor_haze_for_a_sign_of_a_nevus(data, veil, monkeypatch):
    def lead(rgb):
        logits = predict.run_networks(rgb, store.manifest()["models"]["cnn"]["networks"][1:2]).logits
        return logits[CLASSES.index("MEL")] - logits[CLASSES.index("NV")]

    monkeypatch.setattr(hair, "_DONORS", 5)
    table = splits.development().query("split == 'validation'").sample(300, random_state=0)
    others = table.loc[table["source"] != "vidir_molemax", "path"][:30]
    rng, pictures = np.random.default_rng(0), [images.load(path).pixels for path in others]
    if veil == "hair":
        veiled = map(hair.transplanted, pictures, hair.donors(table, 30, 0), [rng] * 30)
    else:
        veiled = (artefacts.haze(rgb, 0.55) for rgb in pictures)
    shift = np.mean([lead(after) - lead(before) for before, after in zip(pictures, veiled, strict=True)])
    assert shift > {"hair": -1, "haze": -2}[veil]


@pytest.mark.parametrize("trace", ["grid", "moiré", "palette"])
def test_an_overlay_or_a_palette_takes_under_half_of_a_melanomas_odds(data, trace):
    def log_odds(rgb):
        chances = predict.from_pixels(rgb).probabilities
        return np.log(chances["MEL"] / chances["NV"])

    melanomas = splits.development().query("split == 'validation' and label == 'MEL'").sample(30, random_state=0)
    rng, pictures = np.random.default_rng(0), [images.load(path).pixels for path in melanomas["path"]]
    assert np.mean([log_odds(traces.TRACES[trace](rgb, rng)) - log_odds(rgb) for rgb in pictures]) > np.log(0.5)


def test_the_transformer_draws_no_heat_on_a_ring(result):
    ringed = dermapp.analyze(artefacts.oval(result.picture.pixels, (0, 0, 0)))
    evidence = ringed.predictions["cnn"].gradcams[1].evidence
    assert not evidence[np.ix_([0, -1], [0, -1])].any() and evidence[7, 7].all()


def test_each_model_answers_over_seven_classes(result):
    assert list(result.predictions) == ["cnn", "classical", "combined"]
    for prediction in result.predictions.values():
        assert tuple(prediction.probabilities) == CLASSES
        assert sum(prediction.probabilities.values()) == pytest.approx(1)
    assert result.predictions["cnn"].gradcams[0].network == "EfficientNet-B0"
    assert not result.predictions["classical"].gradcams
    assert result.predictions["classical"].drivers[0][0] in result.reading.measurements.row


def test_the_verdict_is_the_combined_models(result):
    combined = result.predictions["combined"].probabilities
    assert result.verdict.probabilities == {
        "melanoma": combined["MEL"],
        "carcinoma": combined["BCC"] + combined["AKIEC"],
    }
    assert result.verdict.class_to_explain == "MEL"


def test_a_models_folder_without_a_combined_model_keeps_its_own_verdict(result, monkeypatch):
    models = {name: store.manifest()["models"][name] for name in ("cnn", "classical")}
    manifest = store.manifest() | {"models": models, "verdict_model": "cnn"}
    monkeypatch.setattr(store, "manifest", lambda: manifest)
    own = dermapp.analyze(result.picture)
    assert list(own.predictions) == list(models)
    assert own.verdict.probabilities["melanoma"] == result.predictions["cnn"].probabilities["MEL"]


def test_a_models_folder_without_records_by_label_shows_the_whole_record(result, monkeypatch):
    manifest = deepcopy(store.manifest())
    for model in manifest["models"].values():
        del model["label_records"]
    monkeypatch.setattr(store, "manifest", lambda: manifest)
    own = dermapp.analyze(result.picture).to_dict()["predictions"]["cnn"]
    assert own["label_record"] is None and tuple(own["track_record"]) == result.predictions["cnn"].track_record
    assert words.track_record((3, 4), None) == "Right in 3 of 4 validation images at this confidence."


def test_no_network_reads_a_view_twice(melanoma, monkeypatch):
    calls, call = [], runtime.Network.__call__
    monkeypatch.setattr(
        runtime.Network, "__call__", lambda *given: calls.append((given[0], given[1].tobytes())) or call(*given)
    )
    dermapp.analyze(melanoma).corrected(None, 0.02).to_dict()
    assert len(calls) == len(set(calls)) == 5


@pytest.mark.parametrize("step", STEPS)
def test_a_step_moves_the_reading_but_never_the_verdict(data, step):
    hairy = dermapp.analyze(data / "ph2/images/IMD003.jpg")
    changed = hairy.under(Pipeline.of(step))
    assert changed.verdict == hairy.verdict
    assert changed.reading.measurements.row != hairy.reading.measurements.row
    assert changed.predictions["cnn"].probabilities != hairy.predictions["cnn"].probabilities


def test_turning_and_mirroring_turn_the_outline_and_map_and_keep_the_answer(result):
    def move(array):
        return np.rot90(array)[::-1]

    moved = dermapp.analyze(move(result.picture.pixels))
    for name, prediction in result.predictions.items():
        assert moved.predictions[name].probabilities == pytest.approx(prediction.probabilities, abs=0.01)
    assert (moved.reading.mask != move(result.reading.mask)).mean() < 0.002
    maps = [one.predictions["cnn"].gradcams[0].heat("MEL") for one in (result, moved)]
    np.testing.assert_allclose(move(maps[0]), maps[1], atol=0.02)


def test_a_lesion_off_the_frame_is_incomplete_and_still_predicted(result):
    cut = dermapp.analyze(result.picture.pixels[:, 250:])
    assert analysis.INCOMPLETE in cut.warnings
    assert cut.to_dict()["features"]["incomplete"]
    assert cut.flagged is not None


def test_a_refusal_or_an_error_has_a_reason_and_no_predictions(result, tmp_path):
    grey = np.repeat(result.picture.pixels[..., 1:2], 3, axis=2)
    for source, status in ((grey, "refused"), (tmp_path / "absent.jpg", "error"), (tmp_path, "error")):
        printed = dermapp.analyze(source).to_dict()
        assert (printed["status"], printed["flagged"]) == (status, None)
        assert printed["reason"].endswith(".")
        assert "predictions" not in printed


def test_threads_each_get_their_own_result(data):
    pictures = [images.load(path) for path in sorted((data / "ham10000/images").iterdir())[:6]]
    alone = [dermapp.analyze(picture).to_dict() for picture in pictures]
    with ThreadPoolExecutor(6) as pool:
        assert [one.to_dict() for one in pool.map(dermapp.analyze, pictures)] == alone


@pytest.mark.parametrize(("content", "fault"), [(None, "missing"), (b"junk", "damaged")])
def test_bad_weights_are_named_by_hash(content, fault, tmp_path, monkeypatch):
    name, digest = next(iter(store.manifest()["files"].items()))
    monkeypatch.setattr(store, "MODELS", tmp_path)
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(dermapp.DermappError, match=rf"{name} \(SHA-256 {digest[:12]}\) is {fault}"):
        analysis.check_weights()
