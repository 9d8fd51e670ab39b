"""Preprocessing pipelines by name: any of the product's steps, and the papers' own variants."""

from collections.abc import Iterable
from itertools import combinations

from dermapp.errors import DermappError
from dermapp.images import WORKING_SIDE
from dermapp.inputs import SIDE
from dermapp.preprocess import STEPS, Pipeline

_PIXEL = WORKING_SIDE / SIDE  # that paper's σ is in pixels of a 224-pixel image
TEXTURE_INJECTION = {
    **{f"gf{sigma}": Pipeline(("gaussian",), sigma * _PIXEL) for sigma in (1, 3, 5)},
    "he": Pipeline(("equalize",)),
    "cn": Pipeline(("constancy",)),
    "gf-he": Pipeline(("gaussian", "equalize"), _PIXEL),
    "gf-cn": Pipeline(("gaussian", "constancy"), _PIXEL),
    "he-cn": Pipeline(("equalize", "constancy")),
}
PAPERS = {f"texture-injection:{name}": pipeline for name, pipeline in TEXTURE_INJECTION.items()} | {
    "fused-features": Pipeline(("sharpen", "hair")),
    "pixel-staging": Pipeline(("equalize",), clahe=True),
}
#: The names of the 16 combinations of toggles.
TOGGLES = tuple("+".join(steps) or "none" for count in range(len(STEPS) + 1) for steps in combinations(STEPS, count))


def _one(name: str) -> Pipeline:
    if name in PAPERS:
        return PAPERS[name]
    steps = {step.strip(): value for step, _, value in (part.partition("=") for part in name.split("+"))}
    clahe, sigma = "clahe" in steps, steps.get("gaussian") or "1"
    known = {"none", "clahe", *STEPS}
    if not steps.keys() <= known or any(steps[step] for step in steps.keys() - {"gaussian"}) or not _is_number(sigma):
        raise DermappError(
            f"Unknown pipeline {name}: join any of {', '.join(STEPS)}, clahe and gaussian=SIGMA with +, "
            f"or choose none, {', '.join(PAPERS)}."
        )
    return Pipeline.of([*steps.keys() & STEPS.keys(), *["equalize"] * clahe], float(sigma), clahe)


def _is_number(text: str) -> bool:
    return text.strip().replace(".", "", 1).isdecimal()


def named(names: str | Iterable[str]) -> dict[str, Pipeline]:
    """From names such as `hair+gaussian=3`, as a sequence or separated by commas. `none` always comes first."""
    asked = (name.strip().lower() for name in (names.split(",") if isinstance(names, str) else names))
    return {name: _one(name) for name in ("none", *asked) if name}
