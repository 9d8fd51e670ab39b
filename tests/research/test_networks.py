"""The real training, export and Grad-CAM code, on backbones small enough to run in seconds."""

import json
from dataclasses import replace
from functools import partial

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
from dermapp.commands import train
from dermapp.errors import DermappError
from dermapp.explain import GradCam
from dermapp.field import Field
from dermapp.research import (
    convnext,
    distillation,
    export,
    fitting,
    network_stages,
    networks,
    recipes,
    steadying,
)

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
    monkeypatch.setattr(convnext, "backbone", lambda: tiny_backbone("convnext"))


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
        gradcam = GradCam(name, evidence, Field.whole(heat.shape))
        np.testing.assert_allclose(gradcam.heat(label), heat / (heat.max() or 1), atol=0.02)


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


def test_a_batchs_twins_are_its_first_images_saved_again(run):
    feed, batch = replace(run, batch_size=8).feed(pd.Series(1, run.table.index), twins=2), np.empty((8, 224, 224, 3))
    targets = feed.fill(0, batch)
    np.testing.assert_array_equal(targets[-2:], targets[:2])
    for twin in (0, 1):
        gaps = np.abs(batch[:6] - batch[6 + twin]).mean(axis=(1, 2, 3))
        assert gaps.argmin() == twin and gaps.min() > 0


def test_only_a_twin_that_differs_in_its_probabilities_costs_anything():
    network = networks.classifier("efficientnet")
    model = distillation.Teaching(network.input, network.outputs, 1)

    def loss(twin):
        logits = np.array([np.zeros(7), np.zeros(7), twin], np.float32)
        return float(model.compute_loss(y=np.eye(7, dtype=np.float32)[[0, 1, 0]], y_pred=(logits, None)))

    assert loss(np.zeros(7)) == loss(np.ones(7)) == pytest.approx(np.log(7))
    assert loss(np.eye(7)[0]) > np.log(7) + 0.1


@pytest.mark.parametrize("teacher", distillation.TEACHERS.values())
def test_a_teachers_turn_undoes_itself(teacher):
    np.testing.assert_array_equal(teacher.turn(teacher.turn(PIXELS[None])), PIXELS[None])


def test_both_served_networks_learn_from_the_teachers(run):
    with pytest.raises(DermappError, match="dermapp train teacher1 teacher2 teacher3"):
        distillation.distil(run)
    for name in distillation.TEACHERS:
        distillation.teach(name, replace(run, budget=fitting.Budget(1)))
    distillation.distil(run)
    for name in recipes.CLASSIFIERS:
        record = json.loads((run.work / f"{name}.json").read_text())
        assert (record["steps"], record["teachers"]["teacher3"]["steps"]) == (4, 1)
        network = networks.classifier(name)
        networks.load_variables(network.weights, run.work / f"{name}.safetensors")
        assert np.any(network.get_layer("head").bias.numpy() != 0)


@pytest.mark.parametrize(
    ("gpu", "start", "expected"),
    [
        (True, False, ["outline", "teacher1", "teacher2", "teacher3", "distil"]),
        (True, True, ["outline", "efficientnet", "dinov2"]),
        (False, False, ["outline", "efficientnet", "dinov2"]),
    ],
)
def test_a_gpu_distils_and_a_cpu_fine_tunes(run, monkeypatch, gpu, start, expected):
    ran = []

    def recipe(name, run):
        ran.append(name)
        assert keras.mixed_precision.global_policy().compute_dtype == ("bfloat16" if gpu else "float32")
        for made in network_stages.STAGES[name].makes:
            (run.work / f"{made}.json").write_text(json.dumps({"steadied": True} if name == "steady" else {}))

    stages = {name: stage._replace(recipe=partial(recipe, name)) for name, stage in network_stages.STAGES.items()}
    monkeypatch.setattr(network_stages, "STAGES", stages)
    monkeypatch.setattr(network_stages, "has_gpu", lambda: gpu)
    for name in [name for name in train.STAGES if name in stages] * 2:
        network_stages.train(name, run.table, run.work, 0, 1, None, run.work if start else None)
    assert ran == [*expected, "steady"]
    assert keras.mixed_precision.global_policy().name == "float32"


def test_a_network_trained_on_from_a_steadied_one_is_steadied_again(tmp_path):
    (tmp_path / f"{steadying.NETWORK}.json").write_text(json.dumps({"after": {steadying.MARK: True}}))
    assert network_stages.STAGES[steadying.NETWORK].finished(tmp_path)
    assert not network_stages.STAGES["steady"].finished(tmp_path)


def test_steadying_changes_the_finished_cnn_and_keeps_its_statistics(run):
    name = steadying.NETWORK

    def weights(suffix=""):
        network = networks.classifier(name)
        networks.load_variables(network.weights, run.work / f"{name}{suffix}.safetensors")
        return network.weights

    with pytest.raises(DermappError, match=f"dermapp train {name}"):
        steadying.steady(run)
    recipes.fine_tune(name, replace(run, budget=fitting.Budget(1)))
    before, stage = weights(), network_stages.STAGES["steady"]
    assert not stage.finished(run.work)
    steadying.steady(run)
    moves = [
        (old.trainable, np.abs(new.numpy() - old.numpy()).max()) for old, new in zip(before, weights(), strict=True)
    ]
    assert 0 < max(move for _, move in moves) < 0.01
    assert all(move == 0 for learns, move in moves if not learns)
    assert all(map(np.array_equal, before, weights("-unsteadied")))
    record = json.loads((run.work / f"{name}.json").read_text())
    assert (record["steps"], record["after"]["steps"]) == (4, 1) and stage.finished(run.work)


def test_steadying_costs_nothing_only_where_a_twin_is_seen_as_its_original():
    network, rng = networks.classifier("efficientnet"), np.random.default_rng(0)
    model = steadying.Steadying(network.input, network.outputs)
    logits, cells = rng.normal(size=(4, 7)).astype(np.float32), rng.normal(size=(4, 3, 3, 5)).astype(np.float32)

    def loss(*twin):
        return float(model.compute_loss(y_pred=((logits, cells), twin)))

    assert loss(logits, cells) == pytest.approx(0, abs=1e-5)
    assert loss(logits[::-1], cells) > 0.1 and loss(logits, cells[:, ::-1]) > 0.1


def test_each_convnext_variable_gets_the_array_of_its_own_layer():
    model = keras.applications.ConvNeXtTiny(include_top=False, include_preprocessing=False, weights=None)
    given = dict(zip(convnext._names(), (variable.path for variable in model.weights), strict=True))
    assert given["stages.2.blocks.8.mlp.fc2.weight"].endswith("stage_2_block_8_pointwise_conv_2/kernel")
    assert "stage_3_block_0_layer_scale/" in given["stages.3.blocks.0.gamma"]
    assert given["stages.1.downsample.0.bias"].endswith("downsampling_layernorm_0/beta")


def test_the_transformer_retreats_a_fifth_of_the_way_to_where_it_began():
    backbone = networks.transformer(networks.classifier("dinov2"))
    first, retreat = backbone.get_weights(), distillation.retreat_from(backbone)
    backbone.set_weights([array + 1 for array in first])
    retreat()
    for after, before in zip(backbone.get_weights(), first, strict=True):
        np.testing.assert_allclose(after - before, 0.8, atol=1e-5)
