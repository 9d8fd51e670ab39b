"""Rebuild the weights in models/ from DERMAPP_DATA. Run it again to resume after a stop."""

import argparse
import math
from pathlib import Path

from dermapp.commands import chosen

_NETWORKS = ("outline", "teacher1", "teacher2", "teacher3", "distil", "efficientnet", "dinov2", "steady")
STAGES = (*_NETWORKS, "export", "abcd", "classical", "screening", "calibration", "similar")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("stages", nargs="*", metavar="STAGE", help=f"any of {', '.join(STAGES)} (default: all)")
    parser.add_argument(
        "--work", type=Path, default=Path("runs/train"), help="checkpoints and caches (default: %(default)s)"
    )
    parser.add_argument("--start", type=Path, metavar="WORK", help="train on from the networks in an earlier --work")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--minutes", type=float, default=math.inf, help="the most that each network may train for")
    parser.add_argument("--batch-size", type=int, help="smaller than the recipe's, where memory is short")


def run(arguments: argparse.Namespace) -> int:
    stages = chosen(arguments.stages, STAGES, "stage")
    from dermapp.research.train import train

    named = bool(arguments.stages)
    train(stages, named, arguments.work, arguments.seed, arguments.minutes, arguments.batch_size, arguments.start)
    return 0
