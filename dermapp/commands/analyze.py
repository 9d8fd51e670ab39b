"""Analyse image files and folders."""

import argparse
import hashlib
import json
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from dermapp.errors import DermappError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--steps", default="", help="any of hair,constancy,equalize,gaussian; they never move the flag")
    parser.add_argument("--sigma", type=float, default=1.0, help="the Gaussian blur's σ (default: %(default)s)")
    parser.add_argument("--clahe", action="store_true", help="equalise with CLAHE")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    parser.add_argument("--out", type=Path, metavar="DIR", help="also write each mask and Grad-CAM overlay here")
    parser.add_argument("--workers", type=int, help="processes to use (default: one a core)")


def output_stems(files: list[Path]) -> list[str]:
    """Each file's stem, with a hash of its path added where two files would overwrite each other's output."""
    taken = Counter(file.stem.casefold() for file in files)
    return [
        file.stem if taken[file.stem.casefold()] == 1 else f"{file.stem}-{hashlib.sha256(bytes(file)).hexdigest()[:8]}"
        for file in files
    ]


def _one(job: tuple[Path, str], settings: dict[str, Any], out: Path | None) -> dict[str, Any]:
    from dermapp.analysis import analyze
    from dermapp.files import write_whole
    from dermapp.images import to_png

    file, stem = job
    analysis = analyze(file, **settings)
    result = analysis.to_dict() | {"mask": None, "gradcam": None}
    if out and analysis.reading:
        cnn = analysis.predictions["cnn"]
        overlay = cnn.gradcams[0].overlay(analysis.reading.pixels, cnn.label)
        for kind, pixels in (("mask", analysis.reading.mask.astype("uint8") * 255), ("gradcam", overlay)):
            path = out / f"{stem}_{kind}.png"
            result[kind] = str(path)
            write_whole(path, to_png(pixels))
    return result


def _line(result: dict[str, Any], width: int) -> str:
    start = f"{_printable(result['file']):<{width}}  "
    if result["status"] != "ok":
        return f"{start}{result['status']}: {result['reason']}"
    flag = f"FLAG {'+'.join(result['flagged_for'])}" if result["flagged"] else "no flag"
    cnn, classical = (result["predictions"][name] for name in ("cnn", "classical"))
    labels = "".join(f"{p['label']:<6}{p['probabilities'][p['label']]:>4.0%}  " for p in (cnn, classical))
    abc = "{asymmetry} {border} {colors}".format(**result["features"])
    line = f"{start}{flag:<25}{result['verdict']['probabilities']['melanoma']:>8.1%}  {labels}{abc}"
    return "\n  note: ".join([line, *result["warnings"]])


def _printable(name: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in name)


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from dermapp import batch
    from dermapp.preprocess import Pipeline

    settings = vars(Pipeline.of(arguments.steps, arguments.sigma, arguments.clahe))
    files = batch.find_images(arguments.paths, skip=arguments.out)
    if not files:
        raise DermappError(f"No images were found in {', '.join(map(str, arguments.paths))}.")
    if arguments.out:
        arguments.out.mkdir(parents=True, exist_ok=True)
    width = max(4, *(len(str(file)) for file in files))
    if not arguments.json:
        print(f"{'File':<{width}}  {'Verdict':<25}Melanoma  {'CNN':<12}{'Classical':<12}A B C")
    jobs = list(zip(files, output_stems(files), strict=True))
    results = batch.in_parallel(partial(_one, settings=settings, out=arguments.out), jobs, arguments.workers)
    failed = False
    for result in tqdm(results, total=len(files), unit="image", disable=True if len(files) == 1 else None):
        failed |= result["status"] == "error"
        with tqdm.external_write_mode():
            print(json.dumps(result) if arguments.json else _line(result, width), flush=True)
    if not arguments.json:
        print("\nNo flag does not exclude cancer. Research software, not a medical device.")
    return int(failed)
