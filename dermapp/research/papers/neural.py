"""Learners and features that need TensorFlow. It is imported only when one of them runs."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from dermapp.images import Floats, Pixels
from dermapp.research.papers.experiment import Budget, Learner

FINE_TUNE_EPOCHS = 10


def _call(function: str, *arguments: Any) -> Any:
    return getattr(import_module("dermapp.research.papers.networks"), function)(*arguments)


def frozen(name: str, side: int) -> Callable[[list[Pixels]], Floats]:
    return partial(_call, "activations", name, side)


def five_blocks(budget: Budget) -> Learner:
    return partial(_call, "train_five_blocks", budget)


def fine_tuned(name: str) -> Learner:
    return partial(_call, "fine_tune", name, FINE_TUNE_EPOCHS)
