"""Score the models on DERMAPP_DATA, and rebuild the per-image scores and figures. Resumes after a stop."""

import argparse
from pathlib import Path

PARTS = ("scores", "stability", "toggles", "deletion", "screening", "abcd", "figures")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--work", type=Path, default=Path("runs/evaluate"), help="finished work (default: %(default)s)")


def run(arguments: argparse.Namespace) -> int:
    from dermapp.errors import DermappError

    if unknown := sorted(set(arguments.parts) - set(PARTS)):
        raise DermappError(f"Unknown part {', '.join(unknown)}: choose from {', '.join(PARTS)}.")
    from dermapp.research.evaluate import evaluate

    evaluate([part for part in PARTS if part in (arguments.parts or PARTS)], arguments.work)
    return 0
