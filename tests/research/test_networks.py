"""The real training, export and Grad-CAM code, on backbones small enough to run in seconds."""

import json
from dataclasses import replace

import keras
import keras_hub
import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
import tensorflow as tf
from PIL import Image

from dermapp import runtime
from dermapp.classes import CLASSES
from dermapp.explain import GradCam
from dermapp.research import export, fitting, networks, recipes

PIXELS = np.random.default_rng(0).integers(0, 256, (224, 224, 3), np.uint8)


def tiny_backbone(preset, image_shape=None):
    if image_shape:
        return keras_hub.models.DINOV2Backbone(
            14, 2, 8, 2, 16, image_shape=image_shape, position_embedding_shape=(224, 224)
        )
    x = pixels = keras.Input((None, None, 3))
    for name in ("block1a_project_bn", "block2b_add", "block3b_add", "block5c_add", "block6b_add"):
        x = keras.layers.Conv2D(8, 3, 2, "same", activation="swish", name=name)(x)
    return keras.Model(pixels, keras.layers.BatchNormalization()(x))


@pytest.fixture(autouse=True)
def tiny(monkeypatch):
    keras.utils.set_random_seed(0)
    monkeypatch.setattr(keras_hub.models.Backbone, "from_preset", tiny_backbone)


@pytest.mark.parametrize("name", recipes.CLASSIFIERS)
def test_the_export_matches_keras_and_its_gradcam_matches_gradient_tape(name):
    network = networks.classifier(name)
    head = network.get_layer("head")
    head.kernel.assign(np.random.default_rng(0).normal(0, 1, head.kernel.shape))
    logits, _, evidence = runtime.Network(export.to_litert(networks.served(network)))(PIXELS)
    with tf.GradientTape(persistent=True) as tape:
        expected, features = network(PIXELS[None].astype(np.float32))
        scores = tf.unstack(expected[0])
    np.testing.assert_allclose(logits, expected[0], atol=0.01)
    for label, score in zip(CLASSES, scores, strict=True):
        heat = np.maximum(features[0].numpy() @ tape.gradient(score, features)[0].numpy().mean(axis=(0, 1)), 0)
        np.testing.assert_allclose(GradCam(name, evidence).heat(label, heat.shape), heat / (heat.max() or 1), atol=0.02)


@pytest.fixture
def run(tmp_path):
    Image.fromarray(PIXELS).save(tmp_path / "a.png")
    Image.fromarray(PIXELS[..., 0] > 99).save(tmp_path / "mask.png")
    facts = {
        "path": str(tmp_path / "a.png"),
        "mask": str(tmp_path / "mask.png"),
        "source": "x",
        "aspect": 1.0,
        "split": "train",
    }
    table = pd.DataFrame({"image": CLASSES, "lesion": CLASSES, "label": CLASSES} | facts)
    return recipes.Run(table, tmp_path, fitting.Budget(4), 2, 0)


def test_a_stopped_run_resumes_to_the_weights_of_an_unbroken_one(run, monkeypatch):
    def weights():
        network = networks.outliner()
        networks.load_variables(network.weights, run.work / "outline.safetensors")
        return np.concatenate([array.ravel() for array in network.get_weights()])

    recipes.outline(run)
    unbroken, save = weights(), networks.save_variables

    def save_then_stop(*arguments, **options):
        save(*arguments, **options)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(fitting, "CHECKPOINT_SECONDS", 0)
        patch.setattr(networks, "save_variables", save_then_stop)
        keras.utils.set_random_seed(0)
        with pytest.raises(KeyboardInterrupt):
            recipes.outline(run)
    keras.utils.set_random_seed(1)  # other initial weights, which the checkpoint must replace
    recipes.outline(run)
    np.testing.assert_allclose(weights(), unbroken, atol=1e-3)
    assert not (run.work / "outline.checkpoint").exists()


@pytest.mark.parametrize("frugal", [False, True])
def test_a_classifier_trains_and_reloads(run, frugal):
    recipes.fine_tune("dinov2", replace(run, frugal=frugal))
    assert json.loads((run.work / "dinov2.json").read_text())["steps"] == 4
    network = networks.classifier("dinov2")
    networks.load_variables(network.weights, run.work / "dinov2.safetensors")
    assert np.any(network.get_layer("head").bias.numpy() != 0)


def test_a_run_starts_from_an_earlier_ones_weights(run):
    recipes.outline(run)
    keras.utils.set_random_seed(1)
    recipes.outline(replace(run, work=run.work / "on", start=run.work, budget=fitting.Budget(1)))
    first, second = (safetensors.numpy.load_file(work / "outline.safetensors") for work in (run.work, run.work / "on"))
    np.testing.assert_allclose(second["0"], first["0"], atol=1e-3)
    assert json.loads((run.work / "on/outline.json").read_text())["after"]["steps"] == 4


def test_on_half_the_patches_each_image_is_scored_against_its_own_label():
    network = networks.classifier("dinov2")
    model = recipes.Supervised(network.input, networks.on_half_the_patches(network))
    outputs = model(np.stack([PIXELS, PIXELS // 9]).astype(np.float32))
    expected = -np.mean(np.diag(tf.nn.log_softmax(outputs[0])))
    assert float(model.compute_loss(y=np.eye(2, len(CLASSES), dtype=np.float32), y_pred=outputs)) == pytest.approx(
        expected
    )
