"""Tables as spreadsheets save them."""

import csv
import io
import unicodedata
from collections.abc import Collection
from pathlib import PureWindowsPath

import charset_normalizer
import pandas as pd

from dermapp.errors import DermappError
from dermapp.files import as_text
from dermapp.images import SUFFIXES

MAX_BYTES = 100 * 2**20
_DELIMITERS = ";\t|,"  # the comma last, since it is also a decimal mark
_TOP_LINES = 50


def _heading(cell: str) -> str:
    return "_".join(cell.lower().replace("-", " ").split())


def _rows(text: str, delimiter: str) -> dict[int, list[str]]:
    """The rows that hold anything, by line number."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    numbered = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
    return {line: cells for line, cells in numbered if any(cells)}


def decode(data: bytes, name: str) -> str:
    if len(data) > MAX_BYTES:
        raise DermappError(f"{name} is larger than the limit of {MAX_BYTES // 2**20} MB.")
    decoded = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if decoded is None or data.startswith(b"PK\3\4"):
        raise DermappError(f"{name} is not a text table: save it as CSV in UTF-8.")
    return str(decoded)


def read(data: bytes, name: str, keys: Collection[str], columns: tuple[str, ...] = ()) -> pd.DataFrame:
    """Text cells under lower-case headings, indexed by line. The header is the first row that has one of `keys`.

    Pass `columns` for a table that has no header.
    """
    text = decode(data, name)
    top = "\n".join(text.splitlines()[:_TOP_LINES])
    for delimiter in _DELIMITERS:
        for line, cells in _rows(top, delimiter).items():
            if len(cells) > 1 and (all(cells[:2]) if columns else not set(keys).isdisjoint(map(_heading, cells))):
                header = list(columns) or [_heading(cell) for cell in cells]
                return _frame(text, name, delimiter, header, line + (not columns))
    raise DermappError(f"{name} has no header row with a column named {' or '.join(keys)}, and another beside it.")


def _frame(text: str, name: str, delimiter: str, header: list[str], first: int) -> pd.DataFrame:
    try:
        rows = {line: row for line, row in _rows(text, delimiter).items() if line >= first}
    except csv.Error as error:
        raise DermappError(f"{name} can't be read as CSV: {error}.") from error
    if twice := sorted({heading for heading in header if heading and header.count(heading) > 1}):
        raise DermappError(f"{name} has more than one column named {', '.join(twice)}.")
    if long := [str(line) for line, row in rows.items() if any(row[len(header) :])]:
        raise DermappError(f"{name} has more cells than headings on line {', '.join(long)}.")
    padded = {line: (row + [""] * len(header))[: len(header)] for line, row in rows.items()}
    table = pd.DataFrame(list(padded.values()), list(padded), header, dtype=str)
    table = table[[heading for heading in header if heading]]
    return table[table.iloc[:, 0].str.lower() != table.columns[0]]  # a header that was pasted in again


def image_id(text: str) -> str:
    """An image's name without its folder, extension or letter case."""
    name = unicodedata.normalize("NFC", PureWindowsPath(text.strip()).name).casefold()
    stem, dot, extension = name.rpartition(".")
    return stem if dot + extension in SUFFIXES else name


def numbers(cells: pd.Series) -> pd.Series:
    """With a decimal point or comma. Any other cell is missing."""
    return pd.to_numeric(cells.astype(str).str.normalize("NFKC").str.replace(",", "."), errors="coerce").astype(float)


def whole_numbers(cells: pd.Series) -> pd.Series:
    """As `numbers`, where any mark before a group of three digits can only part thousands."""
    return numbers(cells.str.normalize("NFKC").str.replace(r"[., ']([0-9]{3})\b", r"\1", regex=True))


def marked_column(table: pd.DataFrame) -> pd.Series:
    """For each row, the one column that holds a 1, or an empty text where not exactly one does."""
    marks = table.apply(numbers) == 1
    return marks.idxmax(axis=1).where(marks.sum(axis=1) == 1, "").astype(str)


def to_csv(table: pd.DataFrame) -> bytes:
    """For spreadsheets: marked as UTF-8, and with no cell that would run as a formula."""
    return table.map(as_text).to_csv(index=False).encode("utf-8-sig", "backslashreplace")
