"""Compare preprocessing pipelines over images or a dataset, with paired intervals."""

import argparse
import sys
from functools import partial
from pathlib import Path

from dermapp.commands import chosen
from dermapp.errors import DermappError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH")
    parser.add_argument("--pipelines", required=True, help="such as hair,constancy+gaussian=2,fused-features")
    parser.add_argument("--labels", type=Path, metavar="CSV", help="each image's diagnosis")
    parser.add_argument("--dataset", help="a set under DERMAPP_DATA, in place of paths and labels")
    parser.add_argument("--sample", type=int, metavar="N", help="use a seeded sample of the dataset")
    parser.add_argument("-o", "--output", type=Path, metavar="CSV", help="write the per-image scores here")


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from dermapp import batch, datasets, labels, pipelines, sheets, study
    from dermapp.files import write_whole

    names, output = list(pipelines.named(arguments.pipelines)), arguments.output
    if bool(arguments.paths) == bool(arguments.dataset) or (arguments.dataset and arguments.labels):
        raise DermappError("Give either paths, with optional --labels, or --dataset.")
    if arguments.sample is not None and (arguments.sample < 1 or not arguments.dataset):
        raise DermappError("--sample takes a number of at least 1, and needs --dataset.")
    if output and (output.suffix.lower() != ".csv" or output.resolve() == (arguments.labels or Path()).resolve()):
        raise DermappError("The output's name must end in .csv, and must not be the labels file.")
    if arguments.dataset:
        jobs, known = study.dataset(
            chosen([arguments.dataset], tuple(datasets.DATASETS), "dataset")[0], arguments.sample
        )
    else:
        jobs, known = [(str(file), str(file)) for file in batch.find_images(arguments.paths)], {}
    if arguments.labels:
        matched = labels.match(arguments.labels.read_bytes(), str(arguments.labels), [name for name, _ in jobs])
        known = matched.known
        print("".join(f"Unmatched: {text}\n" for text in matched.unmatched), end="", file=sys.stderr)
    results = tqdm(batch.in_parallel(partial(study.score, names=names), jobs), total=len(jobs), disable=None)
    scores = study.table((row for rows in results for row in rows), known)
    if output:
        write_whole(output, sheets.to_csv(scores))
    for row in scores[scores["status"] != "ok"].drop_duplicates("file").itertuples():
        print(f"{row.file!r}: {row.reason}", file=sys.stderr)
    print(study.summarise(scores).to_markdown())
    return int((scores["status"] == "error").any())
