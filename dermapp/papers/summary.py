"""Intervals and the leaderboard, computed once from the saved scores so that the page opens at once."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dermapp import store
from dermapp.files import write_whole
from dermapp.papers import heads
from dermapp.papers.scores import Scores
from dermapp.pipelines import TEXTURE_INJECTION

_CNN, _FUSED = "texture-injection/cnn", "fused-features/ham-honest"
_NETWORKS = ("mobilenet", "resnet50")
#: For each question, the methods to compare, each with its baseline.
QUESTIONS = {
    "Does injecting texture help?": [(f"{_CNN}-{name}", _CNN) for name in ("lbp", "glcm", "both")],
    "Does any preprocessing help?": [(f"{_CNN}-{name}", f"{_CNN}-lbp") for name in TEXTURE_INJECTION],
    "Does fusion help?": [(f"{_FUSED}-svm-both", f"{_FUSED}-svm-{name}") for name in _NETWORKS]
    + [(f"{_FUSED}-ann-{name}", f"{_FUSED}-svm-{name}") for name in _NETWORKS],
    "How far does the seed alone move the CNN?": [(f"{_CNN}-lbp-seed{seed}", f"{_CNN}-lbp") for seed in (1, 2)],
}


def _interval(value: float, draws: Any) -> list[float]:
    return np.round([value, *np.percentile(draws, [2.5, 97.5])], 4).tolist()


def own_models() -> dict[str, Scores]:
    """The dashboard's models on the leaderboard's task."""
    path = store.EVALUATIONS / "isic2018_test.csv"
    table = pd.read_csv(path).query("label in ['MEL', 'NV']").sort_values("image", ignore_index=True)
    truth, result = (table["label"] == "MEL").to_numpy(int), {}
    for model in (name.removesuffix("_MEL") for name in table.columns if name.endswith("_MEL")):
        share = heads.melanoma_share({name: table[f"{model}_{name}"] for name in ("MEL", "NV")})
        # A refused image has no score: it counts as the worst answer, so that refusing gains nothing.
        share = np.where(share.notna(), share, 1 - truth)
        result[f"dermapp/{model}"] = Scores(table, ["NV", "MEL"], truth, np.column_stack([1 - share, share]))
    return result


def write(folder: Path) -> None:
    """Write `figures.json`: each value is followed by its 95% interval."""
    files, aucs = {}, {}
    everything = {path.relative_to(folder).as_posix(): Scores.read(path) for path in sorted(folder.glob("*/*.csv"))}
    for name, scores in (everything | own_models()).items():
        values, draws = scores.measure(), scores.resampled(scores.measure)
        figures = {key: _interval(value, draws[key]) for key, value in values.items()}
        files[name] = {"n": int(scores.table["image"].nunique()), "figures": figures, "sd": scores.spread()}
        if name.endswith(".isic2018.csv") or name not in everything:
            aucs[name.removesuffix(".isic2018.csv")] = (name, values["MEL/auc"], draws["MEL/auc"])

    def difference(first: str, second: str) -> list[float]:
        return _interval(aucs[first][1] - aucs[second][1], aucs[first][2] - aucs[second][2])

    ranked = sorted(aucs, key=lambda name: -aucs[name][1])
    content = {
        "files": files,
        "leaderboard": [{"method": m, "file": aucs[m][0], "behind": difference(m, ranked[0])} for m in ranked],
        "questions": {
            question: [[*pair, difference(*pair)] for pair in pairs if set(pair) <= aucs.keys()]
            for question, pairs in QUESTIONS.items()
        },
    }
    write_whole(folder / "figures.json", json.dumps(content, separators=(",", ":")).replace("}},", "}},\n") + "\n")
