"""Print the measured figures, from the saved per-image scores."""

import argparse
import json
from itertools import groupby


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object a row")


def run(arguments: argparse.Namespace) -> int:
    import pandas as pd

    from dermapp import benchmarks
    from dermapp.papers import tables

    for (paper, number), rows in groupby(tables.rows(), lambda row: (row["paper"], row["table"])):
        if arguments.json:
            print("\n".join(map(json.dumps, rows)))
        else:
            text = pd.DataFrame(tables.laid_out(list(rows))).to_string(index=False)
            print(f"{paper}, Table {number} (%; ours are scaled down)\n\n{text}", end="\n\n")
    for table in benchmarks.own_tables().values():
        if arguments.json:
            for row in table.to_dicts():
                print(json.dumps(row))
        else:
            print(table.to_markdown(), end="\n\n")
    return 0
