"""Rerun the papers' experiments on DERMAPP_DATA. Run it again to resume after a stop."""

import argparse
from importlib import import_module
from pathlib import Path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paper", nargs="?", metavar="PAPER", help="as `dermapp benchmarks` names it (default: all)")
    parser.add_argument("table", nargs="?", type=int, metavar="TABLE", help="a table's number (default: all)")
    parser.add_argument("--full", action="store_true", help="the papers' own sizes and epochs, for a bigger machine")
    parser.add_argument("--again", action="store_true", help="also retrain what has finished")
    parser.add_argument("--figures", action="store_true", help="only recompute the figures from the saved scores")
    parser.add_argument(
        "--work", type=Path, default=Path("runs/papers"), help="checkpoints and caches (default: %(default)s)"
    )


def run(arguments: argparse.Namespace) -> int:
    from dermapp.errors import DermappError
    from dermapp.papers import summary, tables
    from dermapp.papers.tables import FOLDER

    if arguments.paper not in (None, *tables.PAPERS):
        raise DermappError(f"Unknown paper {arguments.paper}: choose from {', '.join(tables.PAPERS)}.")
    for paper in () if arguments.figures else [arguments.paper] if arguments.paper else tables.PAPERS:
        from dermapp.research.papers import experiment, runner, shipping

        budget = experiment.FULL if arguments.full else experiment.SCALED
        chosen = import_module(f"dermapp.research.papers.{paper.replace('-', '_')}").experiments(budget)
        if arguments.table is not None:
            rows = {table["table"]: table["rows"] for table in tables.published()[paper]["tables"]}
            if arguments.table not in rows:
                raise DermappError(f"{paper} has no table {arguments.table}: choose from {', '.join(map(str, rows))}.")
            names = {tables.experiment_of(run["scores"]) for row in rows[arguments.table] for run in row["runs"]}
            if not names:
                raise DermappError(f"Table {arguments.table} of {paper} holds nothing that a prediction gives.")
            chosen = [item for item in chosen if f"{paper}/{item.name}" in names]
        runner.run(paper, chosen, budget, arguments.work, FOLDER, arguments.again)
        shipping.ship(paper, [item.name for item in chosen], budget, arguments.work)
    summary.write(FOLDER)
    return 0
