"""Training the classical model. It reads the field of view: closing in on small lesions here too gained nothing."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import safetensors.numpy
from sklearn.neural_network import MLPClassifier
from tqdm import tqdm

from dermapp import classical, features, segment, store
from dermapp.classes import CLASSES
from dermapp.images import Floats
from dermapp.research import journal, manifest, splits, views

MEMBERS, HIDDEN, EPOCHS = 8, 128, 30
PENALTY, NOISE = 0.03, 0.25
#: Training moves each image by this many times the shift of some other image's features.
SHIFT_NOISE = 3.0


def _measure(job: journal.Row) -> list[float]:
    rgb = views.pixels(job)
    measurements = features.measure(rgb, segment.outline(rgb), aspect=job["measured_aspect"])
    return classical.referenced(measurements)


def measure_all(jobs: pd.DataFrame, work: Path) -> Floats:
    """The measures that `classical.REFERENCED` names, a row a job."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(features.__file__).parent.glob("*.py")))
    method = sources + store.read(store.manifest()["outline"]["file"]) + repr(store.manifest()["abcd"]).encode()
    return views.collect(jobs, _measure, method, work / "features")


def fit(values: Floats, shifts: Floats, jobs: pd.DataFrame, seed: int) -> classical.Weights:
    """Every epoch adds fresh noise to the features, and a member is its mean over the last third of its epochs.

    Part of the noise is drawn from `shifts`, as `views.shifts` gives them, so that the model learns to look past them.
    """
    weights = {"centre": values.mean(axis=0), "scale": values.std(axis=0)}
    standard, labels, emphasis = classical.standardise(values, weights), splits.labels(jobs), views.emphasis(jobs)
    shifts = np.clip(np.concatenate([shifts, -shifts]) / weights["scale"], -1, 1)
    rng, members = np.random.default_rng(seed), []
    for _ in tqdm(range(MEMBERS), desc="Fitting the classical model", unit="member"):
        state = np.random.RandomState(rng.integers(2**32))
        network = MLPClassifier((HIDDEN,), alpha=PENALTY, batch_size=128, learning_rate_init=2e-3, random_state=state)
        history = []
        for _ in range(EPOCHS):
            noisy = standard + NOISE * rng.standard_normal(standard.shape, np.float32)
            noisy += SHIFT_NOISE * rng.choice(shifts, len(noisy))
            network.partial_fit(noisy, labels, sample_weight=emphasis, classes=range(len(CLASSES)))
            history.append([array.copy() for array in (*network.coefs_, *network.intercepts_)])
        members.append([np.mean(arrays, axis=0) for arrays in zip(*history[2 * EPOCHS // 3 :], strict=True)])
    layers = (np.stack(arrays) for arrays in zip(*members, strict=True))
    return weights | dict(zip(("hidden", "output", "hidden_bias", "output_bias"), layers, strict=True))


def _spreads(measures: Floats, labels: pd.Series) -> Floats:
    by_class = (measures[labels == label] for label in classical.REFERENCE_CLASSES)
    return np.stack([np.percentile(rows, classical.REFERENCE_PERCENTILES, axis=0).T for rows in by_class], axis=1)


def train(table: pd.DataFrame, work: Path, seed: int) -> None:
    """Fit on `table`'s train split, and record the model in `models/`."""
    jobs = views.plan(table, seed)
    measures = measure_all(jobs, work)
    shifts = views.shifts(jobs, measures, partial(measure_all, work=work), seed)
    read, plain = pd.Index(classical.REFERENCED).isin(features.FEATURES), (jobs["kind"] == "plain").to_numpy()
    weights = fit(measures[:, read], shifts[:, read], jobs, seed)
    weights["reference"] = _spreads(measures[plain], jobs["label"][plain])
    arrays = {name: np.ascontiguousarray(array, np.float32) for name, array in weights.items()}
    arrays["names"] = np.frombuffer(" ".join(classical.REFERENCED).encode(), np.uint8)
    facts = {
        "file": classical.FILE,
        "method": f"The mean of {MEMBERS} perceptrons with {HIDDEN} hidden units, on standardised features.",
        "features": len(features.FEATURES),
        "images": int(plain.sum()),
        "views": int((jobs["kind"] == "view").sum()),
        "twins": len(shifts),
        "epochs": EPOCHS,
        "seed": seed,
    }
    manifest.record(files={classical.FILE: safetensors.numpy.save(arrays)}, classical=facts)
