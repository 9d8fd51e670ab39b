"""Fitting and scoring the screen that refuses what the models cannot judge."""

from dermapp.research.screening.evaluation import evaluate
from dermapp.research.screening.training import train

__all__ = ["evaluate", "train"]
