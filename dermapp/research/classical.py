"""Training the classical model on features measured as serving measures them."""

import hashlib
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import safetensors.numpy
from sklearn.neural_network import MLPClassifier
from tqdm import tqdm

from dermapp import classical, datasets, features, images, segment, store
from dermapp.classes import CLASSES
from dermapp.images import Floats
from dermapp.inputs import SIDE, square
from dermapp.research import augment, journal, manifest, splits

VIEWS = 4500
MAX_PER_GROUP = 1200
SQUASHED_SHARE = 0.3
MEMBERS, HIDDEN, EPOCHS = 8, 128, 30
VIEW_SHARE = 0.4
PENALTY, NOISE = 0.03, 0.25


def plan(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The images to measure. `view` is 0 for an image as it is, and otherwise seeds a random view of it.

    Of a class that one source has in thousands, a sample is enough.
    """
    training = table[table["split"] == "train"]
    plain = training.sample(frac=1, random_state=seed).groupby(["source", "label"]).head(MAX_PER_GROUP)
    views = training.sample(VIEWS, replace=True, weights=splits.sampling_weights(training), random_state=seed)
    jobs = pd.concat([plain.assign(view=0), views.assign(view=seed * VIEWS + 1 + np.arange(VIEWS))], ignore_index=True)
    # Users also upload squashed copies, whose true proportions the app can't know.
    squashed = np.random.default_rng(seed).random(len(jobs)) < SQUASHED_SHARE
    return jobs.assign(measured_aspect=jobs["aspect"].mask(squashed, 1.0))


def _measure(job: journal.Row) -> list[journal.Row]:
    rgb = square(images.load(job["path"]).pixels)
    if job["view"]:
        drawn = datasets.read_mask(job["mask"]) if job["mask"] else segment.outline(rgb)
        mask = cv2.resize(drawn.astype(np.uint8) * 255, (SIDE, SIDE))
        rgb, _ = augment.view(rgb, mask, job["aspect"], np.random.default_rng(job["view"]))
    measurements = features.measure(rgb, segment.outline(rgb), aspect=job["measured_aspect"])
    return [{"values": np.array(classical.referenced(measurements), float).tolist()}]


def measure_all(jobs: pd.DataFrame, work: Path) -> pd.DataFrame:
    """The measures that `classical.REFERENCED` names, a row a job.

    The journal's name covers the jobs, the outline and the features' source and limits, so none is read stale.
    """
    sources = b"".join(path.read_bytes() for path in sorted(Path(features.__file__).parent.glob("*.py")))
    method = sources + store.read(store.manifest()["outline"]["file"]) + repr(store.manifest()["abcd"]).encode()
    key = hashlib.sha256(method + jobs[["image", "view", "measured_aspect"]].to_csv().encode()).hexdigest()[:12]
    numbered = jobs.assign(image=jobs.index.astype(str))  # an image can have several views
    measured = journal.collect(work / f"features-{key}.jsonl", _measure, numbered)
    return pd.DataFrame(np.array(measured["values"].tolist(), np.float32), jobs.index, classical.REFERENCED)


def _emphasis(jobs: pd.DataFrame) -> Floats:
    """Each row's weight: rare classes more, and views as large a share of every class, so no artefact tells a class."""
    is_view = jobs["view"] > 0
    rows = jobs.groupby(["label", is_view])["label"].transform("size")
    images_in_class = jobs["label"].map(jobs.loc[~is_view, "label"].value_counts())
    weights = images_in_class**0.5 * np.where(is_view, VIEW_SHARE, 1 - VIEW_SHARE) / rows
    return (weights / weights.mean()).to_numpy(np.float32)


def _labels(jobs: pd.DataFrame) -> Floats:
    return jobs["label"].map(CLASSES.index).to_numpy()


def fit(values: Floats, jobs: pd.DataFrame, seed: int) -> classical.Weights:
    """Every epoch adds fresh noise to the features, and a member is its mean over the last third of its epochs."""
    weights = {"centre": values.mean(axis=0), "scale": values.std(axis=0)}
    standard, labels, emphasis = classical.standardise(values, weights), _labels(jobs), _emphasis(jobs)
    rng, members = np.random.default_rng(seed), []
    for _ in tqdm(range(MEMBERS), desc="Fitting the classical model", unit="member"):
        state = np.random.RandomState(rng.integers(2**32))
        network = MLPClassifier((HIDDEN,), alpha=PENALTY, batch_size=128, learning_rate_init=2e-3, random_state=state)
        history = []
        for _ in range(EPOCHS):
            noisy = standard + NOISE * rng.standard_normal(standard.shape, np.float32)
            network.partial_fit(noisy, labels, sample_weight=emphasis, classes=range(len(CLASSES)))
            history.append([array.copy() for array in (*network.coefs_, *network.intercepts_)])
        members.append([np.mean(arrays, axis=0) for arrays in zip(*history[2 * EPOCHS // 3 :], strict=True)])
    layers = (np.stack(arrays) for arrays in zip(*members, strict=True))
    return weights | dict(zip(("hidden", "output", "hidden_bias", "output_bias"), layers, strict=True))


def _spreads(measures: pd.DataFrame, labels: pd.Series) -> Floats:
    by_class = (measures[labels == label] for label in classical.REFERENCE_CLASSES)
    return np.stack([np.percentile(rows, classical.REFERENCE_PERCENTILES, axis=0).T for rows in by_class], axis=1)


def train(table: pd.DataFrame, work: Path, seed: int) -> None:
    """Fit on `table`'s train split, and record the model in `models/`."""
    jobs = plan(table, seed)
    measures = measure_all(jobs, work)
    values = measures[list(features.FEATURES)].to_numpy()
    plain = jobs["view"] == 0
    weights = fit(values, jobs, seed)
    weights["reference"] = _spreads(measures[plain], jobs["label"][plain])
    arrays = {name: np.ascontiguousarray(array, np.float32) for name, array in weights.items()}
    arrays["names"] = np.frombuffer(" ".join(classical.REFERENCED).encode(), np.uint8)
    facts = {
        "file": classical.FILE,
        "method": f"The mean of {MEMBERS} perceptrons with {HIDDEN} hidden units, on standardised features.",
        "features": len(features.FEATURES),
        "images": int(plain.sum()),
        "views": int((jobs["view"] > 0).sum()),
        "epochs": EPOCHS,
        "seed": seed,
    }
    manifest.record(files={classical.FILE: safetensors.numpy.save(arrays)}, classical=facts)
