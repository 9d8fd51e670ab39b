"""Writing files safely."""

import os
from pathlib import Path


def write_whole(path: Path, content: bytes | str) -> None:
    """So that a stop never leaves half of a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name[-200:]}.partial")
    partial.write_bytes(content.encode() if isinstance(content, str) else content)
    os.replace(partial, path)


def as_text(cell: object) -> object:
    """A CSV cell that a spreadsheet won't run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
