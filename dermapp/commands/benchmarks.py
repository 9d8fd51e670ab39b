"""Print the measured figures, from the saved per-image scores."""

import argparse
import json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object a row")


def run(arguments: argparse.Namespace) -> int:
    from dermapp import benchmarks

    for table in benchmarks.own_tables().values():
        if arguments.json:
            for row in table.to_dicts():
                print(json.dumps(row))
        else:
            print(table.to_markdown(), end="\n\n")
    return 0
