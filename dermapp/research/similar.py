"""Builds the index of training cases that `dermapp.similar` searches."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import safetensors.numpy
from sklearn.decomposition import PCA

from dermapp import analysis, images, similar, store
from dermapp.research import journal, manifest

DIMENSIONS = 64
#: Without a limit, nevi would be two thirds of the index and the neighbours of everything.
MOST_A_CLASS, MOST_NEVI = 220, 500
_CONFIRMED_BY = {
    "histo": "histopathology",
    "follow_up": "follow-up",
    "consensus": "expert consensus",
    "confocal": "confocal microscopy",
}


def choose(table: pd.DataFrame) -> pd.DataFrame:
    """One image a lesion, from the training split."""
    lesions = table[table["split"] == "train"].sample(frac=1, random_state=0).drop_duplicates("lesion")
    return lesions[lesions.groupby("label").cumcount() < np.where(lesions["label"] == "NV", MOST_NEVI, MOST_A_CLASS)]


def _embed(job: journal.Row) -> list[journal.Row]:
    return [{"embedding": analysis.read(images.load(job["path"])).cnn.embedding.round(5).tolist()}]


def build(table: pd.DataFrame, work: Path) -> None:
    chosen = choose(table)
    key = manifest.fingerprint("outline", *(each["file"] for each in store.manifest()["models"]["cnn"]["networks"]))
    embeddings = np.array(journal.collect(work / f"embeddings-{key}.jsonl", _embed, chosen)["embedding"].tolist())
    pca = PCA(DIMENSIONS, random_state=0).fit(embeddings)
    arrays = {"centre": pca.mean_, "axes": pca.components_.T}
    arrays["points"] = similar.project(embeddings, **arrays)
    arrays = {name: np.ascontiguousarray(array, np.float16) for name, array in arrays.items()}
    cases = zip(
        chosen["image"],
        np.where(chosen["source"] == "isic2019", "isic2019", "ham10000"),
        chosen["label"],
        [_CONFIRMED_BY.get(way, "") for way in chosen.reindex(columns=["dx_type"])["dx_type"]],
        strict=True,
    )
    arrays["cases"] = np.frombuffer(json.dumps(list(cases)).encode(), np.uint8)
    manifest.record({similar.FILE: safetensors.numpy.save(arrays)}, similar={"cases": len(chosen)})
