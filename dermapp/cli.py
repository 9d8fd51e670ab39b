"""The `dermapp` command."""

import argparse
import os
import sys

from dermapp import __version__, store
from dermapp.commands import analyze, benchmarks, compare, data, evaluate, report, reproduce, train
from dermapp.errors import DermappError

COMMANDS = (analyze, report, compare, benchmarks, train, evaluate, reproduce, data)


def _dashboard(arguments: argparse.Namespace) -> int:
    from dermapp.ui.launch import launch

    launch(arguments.port)
    return 0


def _version(arguments: argparse.Namespace) -> int:
    print(f"dermapp {__version__}, models {store.model_version()}")
    return 0


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        "dermapp",
        description="Dermoscopy analysis for research; not a medical device. With no command, opens the dashboard.",
    )
    parser.add_argument("--port", type=int, default=8501, help="the dashboard's port (default: %(default)s)")
    parser.add_argument("--version", action="store_const", dest="run", const=_version, help="print the versions")
    parser.set_defaults(run=_dashboard)
    subparsers = parser.add_subparsers(title="commands")
    for command in COMMANDS:
        subparser = subparsers.add_parser(
            command.__name__.split(".")[-1], help=command.__doc__, description=command.__doc__
        )
        command.configure(subparser)
        subparser.set_defaults(run=command.run)
    arguments = parser.parse_args(argv)
    try:
        return arguments.run(arguments)
    except DermappError as error:
        print(f"dermapp: {error}", file=sys.stderr)
        return 2
    except ModuleNotFoundError as error:
        extra = "cluster" if error.name in ("dask", "distributed") else "train"
        print(f"dermapp: this needs {error.name}. Install it with: pip install '.[{extra}]'", file=sys.stderr)
        return 2
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        print(f"dermapp: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
