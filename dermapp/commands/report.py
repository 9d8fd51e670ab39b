"""Write a one-page PDF for an image or a saved case."""

import argparse
from dataclasses import replace
from pathlib import Path

from dermapp.errors import DermappError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", type=Path, metavar="IMAGE", help="an image, or a case saved from the dashboard")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="PDF")
    parser.add_argument("--patient", help="a name or number to print")
    parser.add_argument("--notes")
    parser.add_argument("--field-width", type=float, metavar="MM", help="how wide the image is on the skin")


def run(arguments: argparse.Namespace) -> int:
    from dermapp import casefile, images, report
    from dermapp.files import write_whole

    if arguments.output.suffix.lower() != ".pdf":  # which also keeps a slip from overwriting an image
        raise DermappError(f"The report's name must end in .pdf, and {arguments.output} does not.")
    case, _ = casefile.open_file(images.read_bytes(arguments.image), arguments.image.name)
    case = replace(case, **{key: text for key in ("patient", "notes") if (text := getattr(arguments, key)) is not None})
    if arguments.field_width is not None:
        case = case.with_field_width(arguments.field_width)
    write_whole(arguments.output, report.render(case, case.analyze()))
    return 0
