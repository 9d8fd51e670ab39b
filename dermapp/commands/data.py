"""Download the public ISIC sets into DERMAPP_DATA. Run it again to resume after a stop."""

import argparse

from dermapp.commands import chosen


def configure(parser: argparse.ArgumentParser) -> None:
    sets = "ham10000, isic2018_test, isic2016_test or isic2019"
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"{sets} (default: all)")
    parser.add_argument("--base-url", help="a mirror of ISIC's challenge files")


def run(arguments: argparse.Namespace) -> int:
    from dermapp import datasets, download

    wanted = set(chosen(arguments.sets, tuple(download.FILES), "set"))
    if "isic2019" in wanted:
        wanted.add("isic2016_test")  # its list says which of ISIC 2019's images must never train
    for name in (name for name in download.FILES if name in wanted):
        download.fetch(name, datasets.root(), arguments.base_url or download.BASE_URL)
        print(f"{datasets.TITLES[name]}: {len(datasets.DATASETS[name]()):,} images ready")
    return 0
