from copy import deepcopy

import cv2
import numpy as np
import pytest

import dermapp
from dermapp import closeup, predict, segment, store
from dermapp.field import Field
from dermapp.inputs import SIDE, Frame, square

MARGINED = Field((500, 700), slice(50, 450), slice(100, 700))


def with_lesion(monkeypatch, centre, radius):
    """A smooth picture in a margin, whose outline is a disc on the 112-pixel grid."""
    chances = cv2.circle(np.zeros((112, 112), np.float32), centre, radius, 1, cv2.FILLED)
    monkeypatch.setattr(segment, "probability", lambda _: chances)
    noise = np.random.default_rng(radius).integers(60, 240, (6, 8, 3), np.uint8)
    return Frame(cv2.resize(noise, (700, 500), interpolation=cv2.INTER_CUBIC), MARGINED)


@pytest.mark.parametrize(
    ("centre", "radius", "box"),
    [((42, 70), 35, (159, 189, 338, 225)), ((8, 104), 6, (100, 250, 300, 200)), ((56, 56), 90, (100, 50, 600, 400))],
    ids=["nine tenths of the lesion", "half of the field, and within it", "no more than the field"],
)
def test_the_box_follows_the_lesion(monkeypatch, centre, radius, box):
    assert closeup.field(with_lesion(monkeypatch, centre, radius)).box == pytest.approx(box, abs=2)


@pytest.mark.parametrize("radius", range(30, 38))
def test_the_network_reads_the_box_that_its_map_is_drawn_on(monkeypatch, radius):
    frame = with_lesion(monkeypatch, (42, 70), radius)
    whole = frame.field.paste(cv2.resize(frame.pose.undo(frame.network_input), frame.field.size))
    read = frame.pose.undo(closeup.network_input(frame))
    assert read.shape == (SIDE, SIDE, 3) and cv2.absdiff(read, square(closeup.field(frame).cut(whole))).mean() < 1


def test_the_close_up_has_a_map_of_its_own_and_a_quarter_of_the_say(plain):
    whole, _, close = plain.reading.cnn.gradcams
    assert close.network == "EfficientNet-B0, close up" and close.field.share < 0.8 * whole.field.share
    assert close.field.cut(plain.reading.mask).mean() > 0.6
    networks = store.manifest()["models"]["cnn"]["networks"]
    each = [predict.run_networks(plain.reading.near, [network]).logits for network in networks]
    assert predict.run_networks(plain.reading.near, networks).logits == pytest.approx(np.dot([0.25, 0.5, 0.25], each))


def test_a_manifest_from_before_the_close_up_keeps_its_plain_mean_and_its_embedding(plain, monkeypatch):
    older = deepcopy(store.manifest())
    model = older["models"]["cnn"]
    model["networks"] = [{key: value for key, value in one.items() if key != "share"} for one in model["networks"][:2]]
    monkeypatch.setattr(store, "manifest", lambda: older)
    reading = dermapp.analyze(plain.picture.pixels).reading
    mean = np.mean([predict.run_networks(reading.near, [network]).logits for network in model["networks"]], axis=0)
    assert list(reading.cnn.probabilities.values()) == pytest.approx(predict.calibrated(mean, model), rel=1e-5)
    assert reading.cnn.embedding == pytest.approx(plain.reading.cnn.embedding)
