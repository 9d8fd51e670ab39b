"""The dashboard's own measured figures, as tables. `dermapp.figures` computes them from the per-image scores."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any

from dermapp import store
from dermapp.errors import DermappError
from dermapp.files import write_whole

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Figure:
    """A value, its 95% interval and the number of images behind it."""

    value: float
    low: float
    high: float
    n: int

    def texts(self, counted: bool) -> tuple[str, str]:
        """The value, and what qualifies it."""
        return f"{self.value:.3f}", f"({self.low:.3f} to {self.high:.3f})" + (f" of {self.n:,}" if counted else "")


@dataclass(frozen=True)
class Row:
    name: str
    scores: str  # the file of per-image results behind it
    cells: dict[str, Figure]

    @property
    def n(self) -> int:
        """The most images that a cell rests on."""
        return max(figure.n for figure in self.cells.values())


@dataclass(frozen=True)
class Table:
    title: str
    method: str
    rows: list[Row]

    def __getitem__(self, name: str) -> dict[str, Figure]:
        return {row.name: row.cells for row in self.rows}[name]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row.cells))

    def laid_out(self, cell: Callable[[str, str], str]) -> tuple[list[str], dict[str, list[str]]]:
        """The headings, and each row's cells, which `cell` writes from a `Figure`'s texts.

        One count of images serves a whole row only where all of its figures rest on that many.
        """
        columns, uneven = self.columns, any(f.n != row.n for row in self.rows for f in row.cells.values())
        rows = {
            row.name: [cell(*row.cells[column].texts(uneven)) if column in row.cells else "" for column in columns]
            + ([] if uneven else [f"{row.n:,}"])
            for row in self.rows
        }
        return columns if uneven else [*columns, "Images"], rows

    def to_markdown(self) -> str:
        headings, rows = self.laid_out("{} {}".format)
        lines = [["", *headings], ["---"] * (len(headings) + 1), *([name, *cells] for name, cells in rows.items())]
        return "\n".join([f"### {self.title}", "", self.method, "", *(f"| {' | '.join(line)} |" for line in lines)])

    def to_dicts(self) -> list[dict[str, Any]]:
        """The rows as `dermapp benchmarks --json` prints them. They come from no paper."""
        return [
            {
                "paper": None,
                "table": self.title,
                "row": row.name,
                "published": {},
                "ours": {column: figure.value for column, figure in row.cells.items()},
                "intervals": {column: [figure.low, figure.high] for column, figure in row.cells.items()},
                "note": self.method,
                "n": row.n,
                "counts": {column: figure.n for column, figure in row.cells.items()},
                "scores": str(store.EVALUATIONS / f"{row.scores}.csv"),
            }
            for row in self.rows
        ]


def save(tables: dict[str, Table]) -> None:
    """Keep the figures, since their intervals take a minute to resample."""
    content = {"version": FORMAT_VERSION, "model_version": store.model_version()}
    text = json.dumps(content | {"tables": {key: asdict(table) for key, table in tables.items()}}, indent=1)
    write_whole(
        store.EVALUATIONS / "figures.json",
        json.dumps(json.loads(text, parse_float=lambda x: round(float(x), 4)), indent=1) + "\n",
    )
    own_tables.cache_clear()


@cache
def own_tables() -> dict[str, Table]:
    path = store.EVALUATIONS / "figures.json"
    content = json.loads(path.read_bytes()) if path.exists() else {}
    if content.get("model_version") != store.model_version():
        raise DermappError("These models have not been measured yet: run `dermapp evaluate`.")

    def row(saved: dict[str, Any]) -> Row:
        return Row(saved["name"], saved["scores"], {column: Figure(**cell) for column, cell in saved["cells"].items()})

    return {
        key: Table(t["title"], t["method"], [row(saved) for saved in t["rows"]]) for key, t in content["tables"].items()
    }


def model_columns() -> dict[str, str]:
    """Each model's title in a table."""
    return {name: "CNN" if name == "cnn" else name.capitalize() for name in store.manifest()["models"]}


def toggle_auc(steps: tuple[str, ...], model: str) -> Figure:
    """A model's melanoma AUC on the ISIC 2018 test set after these steps, at their default settings."""
    return own_tables()["toggles"]["+".join(steps) or "none"][model_columns()[model]]
