import keras
import keras_hub
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from dermapp import runtime
from dermapp.classes import CLASSES
from dermapp.inputs import Frame
from dermapp.research import export, networks, probes, shipping


def test_a_probe_looks_past_a_feature_that_a_resave_moves():
    rng = np.random.default_rng(0)
    labels = rng.choice(3, 900)
    values = 50 + 7 * (labels[:, None] + rng.normal(size=(900, 2)))
    kernel, bias = probes.fit(values, [rng.normal(size=(200, 2)) * [0, 7]], labels, np.ones(900))
    steady, shaky = kernel[:, CLASSES.index("NV")] - kernel[:, CLASSES.index("MEL")]
    assert abs(shaky) < steady / 5
    steady, shaky = kernel[:, CLASSES.index("BCC")] - kernel[:, CLASSES.index("MEL")]
    assert abs(shaky) < steady / 4  # under the loose penalty
    assert np.mean((values @ kernel + bias).argmax(axis=1) == labels) > 0.55


def test_melanoma_against_nevus_is_held_firmly_and_the_other_classes_fit_more_closely(monkeypatch):
    rng = np.random.default_rng(0)
    labels = rng.choice(len(CLASSES), 300)
    values = 5 + 3 * np.eye(len(CLASSES))[labels] + rng.normal(size=(300, len(CLASSES)))
    shifts = [0.2 * rng.normal(size=(50, len(CLASSES)))]

    def logits():
        kernel, bias = probes.fit(values, shifts, labels, np.ones(300))
        return pd.DataFrame(values @ kernel + bias, columns=CLASSES)

    served = logits()
    monkeypatch.setattr(probes, "_LOOSE", probes._FIRM)
    firm = logits()
    np.testing.assert_allclose(served["MEL"] - served["NV"], firm["MEL"] - firm["NV"], atol=1e-6)
    assert (served["BCC"] - served["DF"]).std() > 1.5 * (firm["BCC"] - firm["DF"]).std()


@pytest.fixture
def table(tmp_path):
    """Two training images a class, each class in a pattern of its own. The validation image must not be read."""
    rng, rows = np.random.default_rng(0), []
    for label in CLASSES:
        pattern = np.tile(rng.integers(0, 240, (2, 2, 3)).repeat(8, 0).repeat(8, 1), (14, 14, 1))
        for name in (f"{label}1", f"{label}2"):
            Image.fromarray((pattern + rng.integers(0, 9, pattern.shape)).astype(np.uint8)).save(
                tmp_path / f"{name}.png"
            )
            rows.append(
                {"image": name, "lesion": name, "label": label, "path": tmp_path / f"{name}.png", "split": "train"}
            )
    rows.append({"image": "x", "lesion": "x", "label": "NV", "path": tmp_path / "absent", "split": "validation"})
    return pd.DataFrame(rows).assign(source="x", aspect=1.0)


def test_the_shipped_transformer_reads_its_probes_and_not_its_last_block(table, tmp_path, monkeypatch):
    def three_blocks(preset, image_shape):
        return keras_hub.models.DINOV2Backbone(
            14, 3, 16, 2, 16, image_shape=image_shape, position_embedding_shape=(224, 224)
        )

    keras.utils.set_random_seed(0)
    monkeypatch.setattr(keras_hub.models.Backbone, "from_preset", three_blocks)
    monkeypatch.setattr(probes, "DEPTHS", (1, 2))
    network = networks.classifier("dinov2")
    for variable in networks.transformer(network).encoder.layers[2].weights:
        variable.assign(np.full(variable.shape, np.nan))
    networks.save_variables(network.weights, tmp_path / "dinov2.safetensors")

    served = runtime.Network(export.to_litert(shipping.finished("dinov2", table, tmp_path, 0)))
    train = table[table["split"] == "train"]
    answers = [Frame(np.asarray(Image.open(path))).through(served) for path in train["path"]]
    logits, embeddings, evidence = map(np.array, zip(*answers, strict=True))
    assert np.mean(np.array(CLASSES)[logits.argmax(axis=1)] == train["label"]) > 0.5
    assert embeddings.shape[1] == 16 and evidence.shape[1:] == (14, 14, len(CLASSES))
    biases = logits - evidence.mean(axis=(1, 2))
    assert np.ptp(biases, axis=0).max() < 0.01
    assert np.abs(evidence.mean(axis=0)).max() < 0.02 * np.abs(evidence).max()  # no cell is hot in every image
