"""Score the models on DERMAPP_DATA, and rebuild the per-image scores and figures. Resumes after a stop."""

import argparse
from pathlib import Path

from dermapp.commands import chosen

PARTS = ("scores", "stability", "forms", "toggles", "deletion", "visits", "screening", "abcd", "figures")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--work", type=Path, default=Path("runs/evaluate"), help="finished work (default: %(default)s)")


def run(arguments: argparse.Namespace) -> int:
    parts = chosen(arguments.parts, PARTS, "part")
    from dermapp.research.evaluate import evaluate

    evaluate(parts, arguments.work)
    return 0
