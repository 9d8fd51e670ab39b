"""Keeps the tables in the model cards equal to the saved figures."""

import re
from dataclasses import replace
from pathlib import Path

from dermapp import benchmarks, store
from dermapp.files import write_whole

_BLOCK = re.compile(r"<!-- table: (\w+) -->.*?<!-- end -->", re.DOTALL)


def filled(card: Path) -> str:
    """The card's text with each marked table up to date. The classical model's columns go in its card alone."""

    def block(found: re.Match[str]) -> str:
        table, classical = benchmarks.own_tables()[found[1]], card.stem == "classical"
        rows = [
            replace(row, cells={k: v for k, v in row.cells.items() if k.startswith("Classical") == classical})
            for row in table.rows
        ]
        text = replace(table, rows=[row for row in rows if row.cells]).to_markdown()
        return f"<!-- table: {found[1]} -->\n{text}\n<!-- end -->"

    return _BLOCK.sub(block, card.read_text(encoding="utf-8"))


def update() -> None:
    for card in store.MODELS.glob("*.md"):
        write_whole(card, filled(card))
