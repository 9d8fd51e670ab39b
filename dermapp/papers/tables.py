"""Each paper's published tables, with our figures beside them."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from dermapp import store
from dermapp.errors import DermappError

FOLDER = store.EVALUATIONS / "papers"
PAPERS = ("texture-injection", "abcd-vs-inception", "fused-features", "pixel-staging")


@cache
def published() -> dict[str, Any]:
    return json.loads(Path(__file__).with_name("published.json").read_bytes())


def summary() -> dict[str, Any]:
    path = FOLDER / "figures.json"
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise DermappError(f"{path} is missing or damaged: run `dermapp reproduce --figures`.") from error


def experiment_of(scores: str) -> str:
    """`paper/name`, from the name of a scores file."""
    return scores.split(".")[0]


def record(scores: str) -> dict[str, Any]:
    """The data, split, seed, budget, convergence and departures behind a scores file."""
    return json.loads((FOLDER / f"{experiment_of(scores)}.json").read_bytes())


def _measured(run: dict[str, str], saved: dict[str, Any]) -> dict[str, Any]:
    def part(values: dict[str, Any]) -> dict[str, Any]:
        return {key.split("/")[1]: value for key, value in values.items() if key.startswith(f"{run['part']}/")}

    figures = part(saved["figures"])
    return {
        "ours": {name: figure[0] for name, figure in figures.items()},
        "intervals": {name: figure[1:] for name, figure in figures.items()},
        "ours_sd": part(saved["sd"]),
        "n": saved["n"],
        "scores": str(FOLDER / run["scores"]),
        "file": run["scores"],
        "positive": run["part"],
    }


def rows() -> list[dict[str, Any]]:
    """What `dermapp benchmarks --json` prints: a row for each published row and each protocol that it runs under."""
    files, result = summary()["files"], []
    for paper, content in published().items():
        for table in content["tables"]:
            command = f"dermapp reproduce {paper} {table['table']}"
            for row in table["rows"]:
                for run in row["runs"] or [None]:
                    notes = [row.get("note")]
                    entry = {"paper": paper, "table": table["table"], "row": row["row"], "protocol": None}
                    entry |= {"published": row["published"], "published_sd": row.get("sd", {})}
                    entry |= {"published_only": row.get("text", {}), "ours": None, "n": None, "scores": None}
                    if run:
                        entry |= {"protocol": run["protocol"], "command": command}
                        if run["scores"] in files:
                            entry |= _measured(run, files[run["scores"]])
                        else:
                            notes = [row.get("missing", f"Not run yet: `{command}` runs it.")]
                    result.append(entry | {"note": " ".join(filter(None, notes)) or None})
    return result


def _cell(value: float, sd: float | None, interval: list[float] | None = None) -> str:
    spread = "" if sd is None else f" ± {100 * sd:.1f}"
    return f"{100 * value:.1f}{spread}" + (f" ({100 * interval[0]:.1f}–{100 * interval[1]:.1f})" if interval else "")


def laid_out(table: list[dict[str, Any]]) -> list[dict[str, str]]:
    """One table's `rows` for people, in percent: the published line, ours under it, and the gap between protocols."""
    shown = list(dict.fromkeys(name for row in table for name in row["published"]))
    shown += {"texture-injection": ["balanced_accuracy"], "pixel-staging": ["lesion_class_accuracy", "recall_mel"]}.get(
        table[0]["paper"], []
    )
    lines = []
    for name in dict.fromkeys(row["row"] for row in table):
        runs = [row for row in table if row["row"] == name]
        first = runs[0]
        cells = {key: _cell(value, first["published_sd"].get(key)) for key, value in first["published"].items()}
        note = {} if first["protocol"] else {"note": first["note"]}
        lines.append({"row": name, "source": "published"} | cells | first["published_only"] | note)
        for run in (run for run in runs if run["protocol"]):
            ours = run["ours"] or {}
            cells = {
                key: _cell(ours[key], run["ours_sd"].get(key), run["intervals"][key]) for key in shown if key in ours
            }
            lines.append({"row": name, "source": f"ours, {run['protocol']}"} | cells | {"note": run["note"] or ""})
        if first["protocol"] == "paper" and all(run["ours"] for run in runs):
            leaky, honest = (run["ours"] for run in runs)
            cells = {key: f"{100 * (honest[key] - leaky[key]):+.1f}" for key in shown if key in honest}
            lines.append({"row": name, "source": "honest − paper"} | cells)
    columns = [key for key in dict.fromkeys(key for line in lines for key in line) if any(x.get(key) for x in lines)]
    columns.sort(key=lambda key: key == "note")
    return [{key: line.get(key, "") for key in columns} for line in lines]
