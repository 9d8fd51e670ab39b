"""What evaluation does to one image. Each trial takes a dataset row and returns rows of scores."""

import zlib
from dataclasses import replace

import cv2
import numpy as np

from dermapp import analysis, artefacts, datasets, images, metrics, pipelines, predict, segment, similar, store
from dermapp.classes import CLASSES
from dermapp.images import Floats, Pixels, resave
from dermapp.inputs import is_squashed, square
from dermapp.research import augment, hair
from dermapp.research.journal import Row
from dermapp.research.traces import TRACES

HIDDEN_SHARE = 0.2


def _answers(result: analysis.Analysis) -> Row:
    """Stolz's A, B and C; then each model's label, and the flag that it would raise at its own thresholds."""
    if result.reading is None:
        return {}
    abcd, predictions = result.reading.measurements.abcd, result.predictions
    row: Row = {"asymmetry": abcd.asymmetry, "border": abcd.border, "colors": abcd.colors}
    for name, prediction in predictions.items():
        verdict = predict.verdict(predictions, name)
        row |= {f"{name}_label": prediction.label, f"{name}_flagged": int(verdict.flagged)}
        row[f"{name}_melanoma_flag"] = int("melanoma" in verdict.flagged_for)
    return row


def score(job: Row) -> list[Row]:
    """The whole product on the file as it is."""
    result = analysis.analyze(job["path"])
    row: Row = {"status": result.status, "reason": result.reason}
    if result.reading is None:
        return [row | {"dice": 0.0 if job["mask"] else None}]  # a refusal leaves no outline
    row["warned"] = int(bool(result.notes))
    row["neighbours"] = " ".join(case.label for case in similar.nearest(result.reading.cnn.embedding))
    for name, prediction in result.predictions.items():
        row |= {f"{name}_{label}": value for label, value in prediction.probabilities.items()}
    mask = result.reading.mask
    if job["mask"]:
        truth = datasets.read_mask(job["mask"])
        row["dice"] = metrics.dice(truth, cv2.resize(mask.astype(np.uint8) * 255, truth.shape[::-1]) > 127)
    return [row | _answers(result) | {"area": float(mask.mean())}]


def generator(job: Row) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(job["image"].encode()))


def _resaved(drawn: dict[str, Pixels]) -> dict[str, Pixels]:
    return {name: resave(pixels, 95) for name, pixels in drawn.items()}


def _framed(rgb: Pixels) -> dict[str, Pixels]:
    black, white = (0, 0, 0), (255, 255, 255)
    framed = {
        "white margin": artefacts.margin(rgb, 0.12, white),
        "oval on white": artefacts.oval(rgb, white),
        "small field on black": artefacts.margin(artefacts.oval(rgb, black), 0.35, black),
        "wide angle": artefacts.wide_angle(rgb, segment.outline(rgb)),
        "underexposed": cv2.convertScaleAbs(rgb, alpha=0.45),
    }
    return _resaved(framed)


def _obscured(rgb: Pixels, donor: str, rng: np.random.Generator) -> dict[str, Pixels]:
    obscured = {
        "thick hair": hair.transplanted(rgb, donor, rng),
        "haze": artefacts.haze(rgb, 0.55),
        "faded colours": artefacts.faded(rgb, 0.5),
        "overexposed": cv2.convertScaleAbs(rgb, alpha=1.35),
        "glare": artefacts.glare(rgb, rng),
        "red and blue swapped": rgb[..., ::-1],
        "negative": 255 - rgb,
        "sepia": artefacts.sepia(rgb),
    } | {name: draw(rgb, rng) for name, draw in (augment.CLUTTER | TRACES).items()}
    return _resaved(obscured) | {"256 colours": artefacts.indexed(rgb), "12 bits in 16": rgb // 16}


def _occluded(rgb: Pixels, rng: np.random.Generator) -> dict[str, Pixels]:
    occluded = {
        "under a box": artefacts.boxed(rgb, rng),
        "cut off at one side": artefacts.off_target(rgb, segment.outline(rgb)),
    }
    return _resaved(occluded)


def _crowded(rgb: Pixels, nevi: list[str], rng: np.random.Generator) -> dict[str, Pixels]:
    first, *others = (images.load(path).pixels for path in nevi)
    ringed = [artefacts.ring(each, rng)[0] for each in (rgb, first)]
    crowded = {
        "beside a nevus": artefacts.panels([[rgb, first]]),
        "beside a nevus, both in rings": artefacts.panels([ringed]),
        "between gutters, with three nevi": artefacts.panels([[rgb, first], others], len(rgb) // 50),
    }
    return _resaved(crowded)


def stability(job: Row) -> list[Row]:
    """The answers after each change that should not matter. Only a job with a hair `donor` gets the drawn ones."""
    rgb, rng = images.load(job["path"], side=4096).pixels, generator(job)
    changed = {"JPEG re-save": resave(rgb, 85)}
    if not is_squashed(rgb.shape[1::-1]):
        changed["224-pixel copy"] = resave(square(rgb), 95)
        changed["close-up"] = resave(artefacts.close_up(rgb), 95)
    if job["donor"]:
        changed |= {"quarter turn": np.rot90(rgb), "mirror": rgb[:, ::-1]} | _framed(rgb)
        changed |= _obscured(rgb, job["donor"], generator(job)) | _crowded(rgb, job["nevi"], generator(job))
        changed |= _occluded(rgb, generator(job))
        if job["label"] == "NV":
            changed |= {
                "dark ring": artefacts.ring(rgb, rng)[0],
                "tight ring": artefacts.oval(rgb, (0, 0, 0)),
                "ruler": artefacts.ruler(rgb, rng),
                "ink": artefacts.ink(rgb, rng),
            }
    results = {change: analysis.analyze(pixels) for change, pixels in changed.items()}
    return [{"change": change, "status": result.status} | _answers(result) for change, result in results.items()]


def toggles(job: Row) -> list[Row]:
    """Each model's melanoma probability under all 16 combinations of steps."""
    untouched, rows = analysis.read(images.load(job["path"])), []
    seen: dict[bytes, Row] = {}  # hair removal leaves many images as they were
    for name, pipeline in pipelines.named(pipelines.TOGGLES).items():
        reading = untouched.after(pipeline)
        if (key := reading.pixels.tobytes()) not in seen:
            predictions = reading.predictions
            seen[key] = {f"{model}_MEL": prediction.probabilities["MEL"] for model, prediction in predictions.items()}
        rows.append({"steps": name} | seen[key])
    return rows


def _hidden(rgb: Pixels, heat: Floats) -> Pixels:
    hottest = np.argsort(heat, axis=None)[-round(HIDDEN_SHARE * heat.size) :]
    result = rgb.copy()
    result.reshape(-1, 3)[hottest] = np.median(rgb, axis=(0, 1))
    return result


def deletion(job: Row) -> list[Row]:
    """A network's probability for its top class after hiding what Grad-CAM ranks highest, or what a random map does."""
    near, rng, rows = analysis.read(images.load(job["path"])).near, generator(job), []
    for network in store.manifest()["models"]["cnn"]["networks"]:
        (gradcam,) = predict.run_networks(near, [network]).gradcams
        # A close-up is painted and read as a picture of its own, or else the paint would move its box.
        seen, as_it_is = gradcam.field.cut(near.rgb), [network | {"close_up": False}]
        logits = predict.run_networks(near.within(gradcam.field), as_it_is).logits
        top = int(logits.argmax())
        row = {"network": network["title"], "whole": float(predict.softmax(logits)[top])}
        control = replace(gradcam, evidence=rng.random(gradcam.evidence.shape))
        for name, maps in (("gradcam", gradcam), ("random", control)):
            hidden = _hidden(seen, gradcam.field.cut(maps.heat(CLASSES[top])))
            row[name] = float(predict.softmax(predict.run_networks(hidden, as_it_is).logits)[top])
        rows.append(row)
    return rows
