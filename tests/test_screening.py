from functools import partial

import cv2
import numpy as np
import pandas as pd
import pytest
import safetensors.numpy

import dermapp
from dermapp import artefacts, example, images, runtime, screening, segment, store
from dermapp.errors import RefusedImage
from dermapp.inputs import Frame, square
from dermapp.research import splits
from dermapp.research.screening import alter, drawn, examples, heads, outcomes, training
from dermapp.research.screening.cache import CachedNetwork


@pytest.fixture(scope="module")
def lesion():
    return example.draw(example.Drawing())[0]


def reason(rgb):
    with pytest.raises(RefusedImage) as refusal:
        screening.screen(rgb)
    return str(refusal.value)


def test_the_drawn_example_is_judged(lesion):
    assert screening.screen(lesion) in ((), (screening.CLINICAL,))


@pytest.mark.parametrize("shape", [(1, 1), (95, 600), (600, 2)])
def test_a_tiny_image_is_refused(lesion, shape):
    assert reason(cv2.resize(lesion, shape)) == screening.TOO_SMALL


@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (225, 175, 155)])
def test_a_blank_frame_is_refused(colour):
    assert reason(alter.grainy(np.full((300, 400, 3), colour, np.uint8), np.random.default_rng(0))) == screening.BLANK


def test_grey_content_in_an_rgb_file_is_refused(lesion):
    assert reason(np.dstack([lesion[..., 1]] * 3)) == screening.GREYSCALE


@pytest.mark.parametrize("draw", [drawn.tissue, drawn.radiograph, drawn.pattern])
def test_what_is_not_skin_is_refused(draw):
    assert reason(draw(np.random.default_rng(7))) == screening.FAULTS["not_skin"]


@pytest.mark.parametrize("seed", [7, 51])  # inside its margins, the second passes for dermoscopy
def test_a_screenshot_is_refused(lesion, seed):
    assert reason(drawn.page(np.random.default_rng(seed), lesion)) == screening.FAULTS["not_skin"]


@pytest.mark.parametrize("seed", range(5))
def test_noise_is_refused(seed):
    noise = np.random.default_rng(seed).integers(0, 256, (450, 600, 3), np.uint8)
    assert reason(noise) == screening.FAULTS["not_skin"]


def test_turns_and_mirrors_are_described_alike(lesion):
    network, squared = runtime.network(screening.NETWORK_FILE), square(lesion)
    expected = screening.describe(squared, network)
    for side in (squared, squared[::-1]):
        for turns in range(4):
            np.testing.assert_array_equal(screening.describe(np.rot90(side, turns).copy(), network), expected)


def test_real_dermoscopy_passes_with_rings_rulers_and_ink(melanoma, nevus):
    rng = np.random.default_rng(0)
    for path in (melanoma, nevus):
        rgb = images.load(path).pixels
        assert screening.screen(rgb) == screening.screen(square(rgb)) == ()
        for marked in (artefacts.ring(rgb, rng)[0], artefacts.ruler(rgb, rng), artefacts.ink(rgb, rng)):
            screening.screen(marked)


def test_bubbles_and_a_wide_angle_seldom_get_a_lesion_refused(data):
    rng, refused = np.random.default_rng(0), 0
    for path in splits.development().query("split == 'validation'")["path"].head(60):
        rgb = images.load(path).pixels
        for changed in (artefacts.bubbles(rgb, rng), artefacts.wide_angle(rgb, segment.outline(rgb))):
            refused += outcomes.outcome(partial(screening.screen, changed))["outcome"] == "refused"
    assert refused <= 1


def test_the_screen_learns_a_page_with_its_margins(lesion, tmp_path, monkeypatch):
    page = artefacts.margin(lesion, 0.4, (255, 255, 255))
    only = examples.Example("not_skin", "page", "drawn", "page", "train", lambda: page)
    monkeypatch.setattr(training, "examples", lambda *_: [only])
    network = CachedNetwork(store.read(screening.NETWORK_FILE), tmp_path)
    (learnt,), _ = training._described(None, network, 0)
    np.testing.assert_array_equal(learnt, screening.describe(Frame(page).whole(), network))
    assert not np.allclose(learnt, screening.describe(page, network), atol=0.1)


def test_a_melanoma_that_overflows_the_frame_is_judged(melanoma):
    screening.screen(images.load(melanoma).pixels[120:330, 160:440].copy())


@pytest.mark.parametrize(
    ("name", "fault", "warning"),
    [("ISIC_0026500", "bare_skin", screening.CLOSE_UP), ("ISIC_0032424", "not_skin", screening.ODD)],
)
def test_a_melanoma_close_up_that_the_heads_refuse_is_flagged_with_a_warning(data, name, fault, warning):
    middle = artefacts.close_up(images.load(data / f"ham10000/images/{name}.jpg").pixels)
    inside = cv2.resize(middle, (600, 450), interpolation=cv2.INTER_CUBIC)
    assert reason(inside) == screening.FAULTS[fault]
    with pytest.raises(RefusedImage):
        screening.screen(inside, lambda: 0.09 if fault == "bare_skin" else 0.49)
    result = dermapp.analyze(inside)
    assert "melanoma" in result.flagged_for and warning in result.warnings


@pytest.mark.parametrize("seed", range(3))
def test_seeming_a_melanoma_excuses_no_other_fault(lesion, seed):
    noise = np.random.default_rng(seed).integers(0, 256, (450, 600, 3), np.uint8)
    for rgb in (noise, cv2.GaussianBlur(lesion, (0, 0), 14 + seed)):
        with pytest.raises(RefusedImage):
            screening.screen(rgb, lambda: 1.0)


def test_a_badly_blurred_lesion_is_refused(melanoma):
    assert reason(cv2.GaussianBlur(images.load(melanoma).pixels, (0, 0), 10)) == screening.FAULTS["blurred"]


def test_blur_is_named_though_it_is_unlike_skin_too(data):
    originals = (images.load(data / f"ph2/images/{name}.jpg").pixels for name in ("IMD002", "IMD003", "IMD004"))
    assert {reason(cv2.GaussianBlur(rgb, (0, 0), 12)) for rgb in originals} == {screening.FAULTS["blurred"]}


def test_bare_skin_is_refused(nevus):
    assert dermapp.analyze(images.load(nevus).pixels[:110, :110]).reason == screening.FAULTS["bare_skin"]


def test_clinical_photos_get_the_warning(data):
    judges = (partial(screening.screen, images.load(path).pixels) for path in examples.clinical_photos())
    reasons = [outcomes.outcome(judge)["reason"] for judge in judges]
    assert reasons.count(screening.CLINICAL) >= 0.8 * len(reasons)


def test_fitted_heads_name_each_fault_and_spare_dermoscopy():
    rng = np.random.default_rng(0)
    labels = np.repeat(["dermoscopy", "dermoscopy", *screening.HEADS], 300)
    means = {label: rng.normal(0, 0.6, 970) for label in ("dermoscopy", *screening.HEADS)}
    features = np.array([means[label] for label in labels]) + rng.normal(size=(len(labels), 970))
    split = np.where(np.arange(len(labels)) < 300, "validation", "train")
    fitted = heads.fit(features, pd.DataFrame({"label": labels, "recipe": "plain", "split": split}))
    assert fitted.judge(means["dermoscopy"]) == ()
    assert fitted.judge(means["clinical"]) == (screening.CLINICAL,)
    for fault, sentence in screening.FAULTS.items():
        with pytest.raises(RefusedImage, match=sentence):
            fitted.judge(means[fault] + rng.normal(size=970))
    np.testing.assert_array_equal(safetensors.numpy.load(heads.to_bytes(fitted))["axes"], fitted.usual.axes)


def test_a_quilt_has_its_crops_texture_in_every_part():
    rng = np.random.default_rng(0)
    for _ in range(10):
        quilt = alter.quilted(rng.integers(0, 256, (40, 40, 3), np.uint8), rng).astype(float)
        assert quilt.reshape(7, 32, 7, 32, 3).std(axis=(1, 3)).min() > 30


def test_the_cache_gives_the_networks_own_answers(lesion, tmp_path):
    content, squared = store.read(screening.NETWORK_FILE), square(lesion)
    first = CachedNetwork(content, tmp_path)
    first(squared)
    first.save()
    for rgb in (squared, 255 - squared):
        np.testing.assert_array_equal(CachedNetwork(content, tmp_path)(rgb), runtime.Network(content)(rgb))
