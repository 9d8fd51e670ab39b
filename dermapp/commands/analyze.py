"""Analyse image files and folders. With --out or --table, a stopped run resumes."""

import argparse
import json
from pathlib import Path
from typing import Any

from dermapp.words import percent


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--steps", default="", help="any of hair,constancy,equalize,gaussian; they never move the flag")
    parser.add_argument("--sigma", type=float, default=1.0, help="the Gaussian blur's σ (default: %(default)s)")
    parser.add_argument("--clahe", action="store_true", help="equalise with CLAHE")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    parser.add_argument("--out", type=Path, metavar="DIR", help="also write each mask and Grad-CAM overlay here")
    parser.add_argument("--table", type=Path, metavar="FILE", help="also write a row an image to a .csv or .parquet")
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on this Dask cluster, which must see the same paths"
    )
    parser.add_argument("--workers", type=int, help="processes to use (default: one a core)")


def _line(result: dict[str, Any], width: int) -> str:
    start = f"{_printable(result['file']):<{width}}  "
    if result["status"] != "ok":
        return f"{start}{result['status']}: {result['reason']}"
    flag = f"FLAG {'+'.join(result['flagged_for'])}" if result["flagged"] else "no flag"
    cnn, classical = (result["predictions"][name] for name in ("cnn", "classical"))
    labels = "".join(f"{p['label']:<6}{percent(p['probabilities'][p['label']]):>4}  " for p in (cnn, classical))
    abc = "{asymmetry} {border} {colors}".format(**result["features"])
    line = f"{start}{flag:<25}{percent(result['verdict']['probabilities']['melanoma']):>8}  {labels}{abc}"
    return "\n  note: ".join([line, *result["warnings"]])


def _printable(name: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in name)


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from dermapp import batch, folder_run
    from dermapp.preprocess import Pipeline

    pipeline = Pipeline.of(arguments.steps, arguments.sigma, arguments.clahe)
    files = batch.find_images(arguments.paths, skip=arguments.out)
    results = folder_run.results(
        files, pipeline, arguments.out, arguments.table, arguments.workers, arguments.scheduler
    )
    width = max(4, *(len(str(file)) for file in files))
    # It waits for the first row, since LiteRT writes a line of its own on starting, and has no way to turn that off.
    heading = f"{'File':<{width}}  {'Verdict':<25}Melanoma  {'CNN':<12}{'Classical':<12}A B C\n"
    failed = False
    for result in tqdm(results, total=len(files), unit="image", disable=True if len(files) == 1 else None):
        failed |= result["status"] == "error"
        with tqdm.external_write_mode():
            print(json.dumps(result) if arguments.json else heading + _line(result, width), flush=True)
        heading = ""
    if not arguments.json:
        print("\nNo flag does not exclude cancer. Research software, not a medical device.")
    return int(failed)
