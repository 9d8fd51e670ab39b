"""`dermapp evaluate`: per-image scores, then the figures that follow from them."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from dermapp import benchmarks, datasets, figures, store
from dermapp.files import write_whole
from dermapp.papers import summary, tables
from dermapp.research import cards, forms, growth, hair, journal, splits, trials

_FACTS = ["image", "lesion", "label", "source", "age", "sex", "site"]
#: The sizes of the trials' seeded samples.
_STABILITY_IMAGES, _DELETION_IMAGES, _VISIT_IMAGES = 300, 100, 60


def _save(name: str, scores: pd.DataFrame, facts: pd.DataFrame) -> None:
    table = facts.merge(scores, on="image").dropna(axis=1, how="all")
    write_whole(store.EVALUATIONS / f"{name}.csv", table.to_csv(index=False, float_format="%.5g", lineterminator="\n"))


def evaluate(parts: list[str], work: Path) -> None:
    journals = work / store.model_version()
    if "scores" in parts:
        development = splits.development()
        unseen = {split: development[development["split"] == split] for split in ("validation", "held_out")}
        for name, table in (unseen | {name: datasets.DATASETS[name]() for name in datasets.TEST_SETS}).items():
            if table.empty:  # so that another model's scores don't stand in for it
                (store.EVALUATIONS / f"{name}.csv").unlink(missing_ok=True)
            else:
                _save(name, journal.collect(journals / f"{name}.jsonl", trials.score, table), table[_FACTS])
    for trial in (trials.stability, forms.forms, trials.toggles, trials.deletion, growth.visits):
        if (name := trial.__name__) in parts:
            table = _sample(name)
            _save(name, journal.collect(journals / f"{name}.jsonl", trial, table), table[["image", "label", "source"]])
    if "screening" in parts:
        from dermapp.research.screening import evaluation

        evaluation.evaluate(work)
    if "abcd" in parts:
        from dermapp.research import abcd_agreement

        abcd_agreement.evaluate()
    if "figures" in parts:
        benchmarks.save(figures.compute())
        cards.update()
        summary.write(tables.FOLDER)  # the leaderboard ranks these models too
    print(f"Wrote {store.EVALUATIONS}.", file=sys.stderr)


def _retakes() -> pd.DataFrame:
    """Lesions that have several photos, with a second one as `other`. No test set has any."""
    table = splits.development().query("split != 'train'").sample(frac=1, random_state=0)
    paired = table.assign(other=table.groupby("lesion")["path"].shift(-1), retake=True)
    return paired.dropna(subset="other").drop_duplicates("lesion").head(_VISIT_IMAGES)


def _sample(trial: str) -> pd.DataFrame:
    if trial == "toggles":
        return datasets.isic2018_test()
    test = datasets.isic2018_test().sample(frac=1, random_state=0)
    if trial == "stability":
        table = pd.concat([test, datasets.ph2()], ignore_index=True)
        donors = pd.Series(hair.donors(test, min(len(test), _STABILITY_IMAGES), 0))
        nevi = np.resize(test.loc[test["label"] == "NV", "path"].to_numpy()[::-1], (len(table), 3))
        return table.assign(donor=donors.reindex(table.index, fill_value=""), nevi=nevi.tolist())
    if trial == "forms":
        return datasets.ph2()
    if trial == "visits":
        ph2 = datasets.ph2().sample(_VISIT_IMAGES, random_state=0)
        return pd.concat([ph2.assign(other=np.roll(ph2["path"], 1), retake=False), _retakes()])
    return test.head(_DELETION_IMAGES)
