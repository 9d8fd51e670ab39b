"""One training loop for every network: cosine schedule, progress bar, checkpoints and resume."""

import json
import math
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
from tqdm import tqdm

from dermapp.research import batches, networks

CHECKPOINT_SECONDS = 120
_WARMUP_ROUNDS = 4


@dataclass(frozen=True)
class Budget:
    """Training ends after `steps` or `minutes`, whichever comes first, and the schedule follows the nearer."""

    steps: int
    minutes: float = math.inf
    #: Keras pauses between rounds, which a GPU feels.
    longest_round: int = 10

    @property
    def round_steps(self) -> int:
        """Steps between changes of the learning rate."""
        return max(1, min(self.longest_round, self.steps // 20))


class ScaledAdam(keras.optimizers.Adam):
    """Adam with a learning rate for each variable, as a multiple of the schedule's value."""

    def __init__(self, rates: list[float]) -> None:
        super().__init__(learning_rate=1.0, beta_2=0.99, global_clipnorm=2.0)
        self.rates = rates

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        super().update_step(gradient, variable, learning_rate * self.rates[self._get_variable_index(variable)])


class _Schedule(keras.callbacks.Callback):
    def __init__(self, budget: Budget, state: dict[str, float], save: Callable[[], None], bar: Any) -> None:
        super().__init__()
        self.budget, self.state, self.save, self.bar = budget, state, save, bar
        self.saved = time.monotonic()

    def progress(self) -> float:
        return max(self.state["steps"] / self.budget.steps, self.state["seconds"] / 60 / self.budget.minutes)

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        warmup = min(1.0, (self.state["steps"] / self.budget.round_steps + 1) / _WARMUP_ROUNDS) ** 2
        self.model.optimizer.learning_rate = warmup * (1 + math.cos(math.pi * self.progress())) / 2
        self.began = time.monotonic()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if not math.isfinite(logs["loss"]):
            raise FloatingPointError(f"Training diverged after {self.state['steps']} steps.")
        self.state["steps"] += self.budget.round_steps
        self.state["seconds"] += (time.monotonic() - self.began) * (epoch > 0)  # the first round compiles
        self.state["loss"] = float(logs["loss"])
        self.bar.set_postfix(loss=f"{logs['loss']:.3f}", refresh=False)
        self.bar.update(self.budget.round_steps)
        self.model.stop_training = self.progress() >= 1
        if not self.model.stop_training and time.monotonic() - self.saved > CHECKPOINT_SECONDS:
            self.save()
            self.saved = time.monotonic()


def fit(model: keras.Model, rates: list[float], feed: batches.Feed, budget: Budget, checkpoint: Path) -> dict[str, Any]:
    """Train a model that computes its own loss, from its checkpoint if there is one. Returns a record of the run."""
    model.compile(optimizer=ScaledAdam(rates))
    model.optimizer.build(model.trainable_variables)
    variables = [*model.weights, *model.optimizer.variables]
    state = (
        json.loads(networks.load_variables(variables, checkpoint))
        if checkpoint.exists()
        else {"steps": 0, "seconds": 0}
    )

    def save() -> None:
        networks.save_variables(variables, checkpoint, note=json.dumps(state))

    with (
        tqdm(desc=f"Training {checkpoint.stem}", total=budget.steps, initial=state["steps"]) as bar,
        closing(batches.stream(feed, state["steps"])) as stream,
    ):
        schedule = _Schedule(budget, state, save, bar)
        model.fit(
            stream,
            steps_per_epoch=budget.round_steps,
            epochs=budget.steps,
            callbacks=[schedule],
            shuffle=False,
            verbose=0,
        )
    return {**state, "batch_size": feed.batch_size, "seed": feed.seed, "backend": keras.backend.backend()}
