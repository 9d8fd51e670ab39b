"""Keeps the tables in the model cards equal to the saved figures."""

import re
from dataclasses import replace
from pathlib import Path

from dermapp import benchmarks, store
from dermapp.files import write_whole

_BLOCK = re.compile(r"<!-- table: (\w+) -->.*?<!-- end -->", re.DOTALL)


def _columns(table: benchmarks.Table, card: str) -> list[str]:
    """A model's columns go in its own card, and those that they share a table with in the verdict's."""
    titles = benchmarks.model_columns()
    owners = {column: next((m for m in titles if column.startswith(titles[m])), None) for column in table.columns}
    otherwise = store.manifest()["verdict_model"] if any(owners.values()) else card
    return [column for column, owner in owners.items() if (owner or otherwise) == card]


def filled(card: Path) -> str:
    """The card's text with each marked table up to date."""

    def block(found: re.Match[str]) -> str:
        table = benchmarks.own_tables()[found[1]]
        kept = _columns(table, card.stem)
        rows = [replace(row, cells={k: v for k, v in row.cells.items() if k in kept}) for row in table.rows]
        text = replace(table, rows=[row for row in rows if row.cells]).to_markdown()
        return f"<!-- table: {found[1]} -->\n{text}\n<!-- end -->"

    return _BLOCK.sub(block, card.read_text(encoding="utf-8"))


def update() -> None:
    for card in store.MODELS.glob("*.md"):
        write_whole(card, filled(card))
