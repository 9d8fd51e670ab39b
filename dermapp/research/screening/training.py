"""`dermapp train screening`."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from tqdm import tqdm

from dermapp import screening
from dermapp.field import Field
from dermapp.files import write_whole
from dermapp.images import Floats
from dermapp.inputs import Frame
from dermapp.research import manifest, splits
from dermapp.research.screening import heads, outcomes
from dermapp.research.screening.cache import CachedNetwork
from dermapp.research.screening.examples import clinical_photos, examples

_FOLDS = 5


def _embedder(work: Path) -> bytes:
    path = work / screening.NETWORK_FILE
    if not path.exists():
        from dermapp.research import export, networks  # TensorFlow takes ten seconds, which scoring need not pay

        write_whole(path, export.to_litert(networks.embedder()))
    return path.read_bytes()


def _described(table: pd.DataFrame, network: CachedNetwork, seed: int) -> tuple[Floats, pd.DataFrame]:
    """Margins stay on: the screen reads them too, and a page cut to its picture would teach it to refuse lesions."""
    features, facts = [], []
    for example in tqdm(examples(table, seed), desc="Describing pictures for the screen"):
        if (rgb := example.draw()) is not None:
            features.append(screening.describe(Frame(rgb, Field.whole(rgb.shape)), network))
            facts.append(vars(example))
    network.save()
    return np.array(features), pd.DataFrame(facts).drop(columns="draw")


def _out_of_fold(features: Floats, facts: pd.DataFrame) -> pd.DataFrame:
    """Each clinical photo, judged by heads that never saw its patient."""
    clinical = facts["label"] == "clinical"
    folds = facts["group"].map(partial(splits.fold, folds=_FOLDS))
    fitted = []
    for fold in tqdm(range(_FOLDS), desc="Cross-validating the screen"):
        kept = ~(clinical & (folds == fold))
        fitted.append(heads.fit(features[kept], facts[kept]))
    rows = [
        {"image": path.stem, "kind": "clinical", "origin": "PAD-UFES-20", "group": patient}
        | outcomes.outcome(partial(fitted[folds[index]].judge, features[index]))
        for (path, patient), index in zip(
            clinical_photos().items(), facts.index[clinical & (facts["recipe"] == "plain")], strict=True
        )
    ]
    return pd.DataFrame(rows)


def _validation(fitted: screening.Heads, features: Floats, facts: pd.DataFrame) -> dict[str, dict[str, int]]:
    """How many of each sort of example, from lesions outside the fit, had each outcome."""
    others = facts[facts["split"] != "train"]
    results = others.index.map(lambda index: outcomes.outcome(partial(fitted.judge, features[index]))["outcome"])
    return pd.crosstab(others["label"] + ": " + others["recipe"], results).to_dict("index")


def train(table: pd.DataFrame, work: Path, seed: int) -> None:
    """Fit the screen on the table of `splits.development`, and record it in `models/`."""
    work = work / "screening"
    network = _embedder(work)
    features, facts = _described(table, CachedNetwork(network, work), seed)
    fitted = heads.fit(features, facts)
    manifest.record(
        files={screening.NETWORK_FILE: network, screening.HEADS_FILE: heads.to_bytes(fitted)},
        screening={
            "thresholds": dict(zip(screening.HEADS, fitted.thresholds.tolist(), strict=True)),
            "examples": facts.loc[facts["split"] == "train", "label"].value_counts().to_dict(),
            "validation": _validation(fitted, features, facts),
            "seed": seed,
        },
    )
    outcomes.save(outcomes.OUT_OF_FOLD, _out_of_fold(features, facts))
