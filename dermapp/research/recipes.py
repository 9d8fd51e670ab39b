"""How each network learns: the two classifiers and the outliner."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import pandas as pd
from keras import ops

from dermapp.errors import DermappError
from dermapp.files import write_whole
from dermapp.research import batches, fitting, hair, networks, splits

CLASSIFIERS = ("efficientnet", "dinov2")


@dataclass(frozen=True)
class Run:
    """One stage's settings. Its checkpoint and finished weights go to `work`."""

    table: pd.DataFrame
    work: Path
    budget: fitting.Budget
    batch_size: int
    seed: int
    #: For a CPU: only the later layers learn, and the transformer sees half of each image's patches.
    frugal: bool = False
    #: An earlier run's folder, whose finished weights replace the pretrained ones.
    start: Path | None = None

    def feed(self, weights: pd.Series, **options: Any) -> batches.Feed:
        drawn = weights.reindex(self.table.index, fill_value=0).to_numpy()
        squares, labels = batches.squares(self.table, self.work), splits.labels(self.table)
        donors = hair.donors(self.train, 200, self.seed)
        return batches.Feed(squares, drawn / drawn.sum(), labels, self.batch_size, self.seed, donors=donors, **options)

    @property
    def train(self) -> pd.DataFrame:
        return self.table[self.table["split"] == "train"]

    def fit(
        self,
        made: dict[str, keras.Model],
        model: keras.Model,
        rates: list[float],
        feed: batches.Feed,
        finish: Callable[[], None] = lambda: None,
        mark: str = "",
        **facts: Any,
    ) -> None:
        """Train `model`, which is the networks in `made` with a loss. Then `finish`, and save each with a record.

        A stage that changes finished networks gives a `mark`, which tells its checkpoint and record from theirs.
        """
        earlier = {}
        if self.start:
            for name, network in made.items():
                networks.load_variables(network.weights, self.start / f"{name}.safetensors")
                earlier[name] = {"after": json.loads((self.start / f"{name}.json").read_text())}
        stem = "+".join(made)
        if mark:
            stem, facts = f"{stem}-{mark}", facts | {mark: True}
        checkpoint = self.work / f"{stem}.checkpoint"
        record = fitting.fit(model, rates, feed, self.budget, checkpoint) | facts
        finish()
        for name, network in made.items():
            networks.save_variables(network.weights, self.work / f"{name}.safetensors")
        for name in made:
            write_whole(self.work / f"{name}.json", json.dumps(record | earlier.get(name, {})))
        checkpoint.unlink(missing_ok=True)


def records(work: Path, stages: Iterable[str]) -> dict[str, Any]:
    """The record of each of these stages, which must all have finished."""
    paths = {name: work / f"{name}.json" for name in stages}
    if unfinished := [name for name, path in paths.items() if not path.exists()]:
        raise DermappError(f"Train first: dermapp train {' '.join(unfinished)}")
    return {name: json.loads(path.read_text()) for name, path in paths.items()}


def cross_entropy(target: Any, logits: Any) -> Any:
    return -ops.mean(ops.sum(target * ops.log_softmax(logits), axis=-1))


class Supervised(keras.Model):
    def compute_loss(
        self, x: Any = None, y: Any = None, y_pred: Any = None, sample_weight: Any = None, training: bool = True
    ) -> Any:
        logits, _ = y_pred
        return cross_entropy(y, logits)


class Outlining(keras.Model):
    def compute_loss(
        self, x: Any = None, y: Any = None, y_pred: Any = None, sample_weight: Any = None, training: bool = True
    ) -> Any:
        truth, found = ops.cast(y, "float32") / 255, ops.sigmoid(y_pred)
        dice = (2 * ops.sum(truth * found, (1, 2, 3)) + 30) / (ops.sum(truth + found, (1, 2, 3)) + 30)
        return ops.mean(ops.binary_crossentropy(truth, y_pred, from_logits=True)) + 1 - ops.mean(dice)


def transformer_rates(network: keras.Model, top: float) -> dict[int, float]:
    """Each block learns at 0.8 of the rate of the one above, which keeps pretraining's general features."""
    backbone = networks.transformer(network)
    stack = [backbone.embeddings, *backbone.encoder.layers]
    return {id(v): top * 0.8**depth for depth, block in enumerate(reversed(stack)) for v in block.trainable_variables}


def harder_nevi(table: pd.DataFrame) -> pd.Series:
    """Sampling weights that move most of one camera's draws, whose small nevi are soon learnt, to the other nevi."""
    weights, nevi = splits.sampling_weights(table), table["label"] == "NV"
    moved = weights.mask(nevi & (table["source"] == "vidir_molemax"), weights / 4)
    return moved.mask(nevi, moved * weights[nevi].sum() / moved[nevi].sum())


def fine_tune(name: str, run: Run) -> None:
    network = networks.classifier(name)
    if run.frugal:
        networks.freeze_early_layers(network)
    halved = run.frugal and name == "dinov2"
    model = Supervised(network.input, networks.on_half_the_patches(network) if halved else network.outputs)
    rates = transformer_rates(network, 6e-5) if name == "dinov2" else {}
    feed = run.feed(harder_nevi(run.train), mixup=0 if run.frugal else 0.3)
    run.fit({name: network}, model, [rates.get(id(v), 8e-4) for v in model.trainable_variables], feed)


def outline(run: Run) -> None:
    network = networks.outliner()
    if run.frugal:
        networks.freeze_early_layers(network)
    model = Outlining(network.input, network.output)
    masked = splits.masked(run.table)
    # Half of HAM10000 is small nevi from one camera, which would crowd out the hard outlines.
    weights = masked["source"].map({"isic2019": 5.0, "vidir_molemax": 0.4}).fillna(1.0)
    run.fit({"outline": network}, model, [1.5e-3] * len(model.trainable_variables), run.feed(weights, outlines=True))
