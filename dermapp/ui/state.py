"""One user's image and results. They live in that user's session state, and nowhere else."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

import streamlit as st

from dermapp import images
from dermapp.analysis import Analysis, analyze
from dermapp.errors import DermappError
from dermapp.images import Picture
from dermapp.preprocess import Pipeline

#: Room for all 16 combinations of toggles and a few other settings, at about 1.5 MB each.
MAX_ANALYSES = 24


@dataclass(frozen=True, eq=False)
class Case:
    """What the user opened: a picture, or the reason that there is none."""

    request: Hashable
    name: str
    picture: Picture | None = None
    origin: str = ""  # where it came from, with any credit and known diagnosis
    error: str | None = None


def case() -> Case | None:
    return st.session_state.get("case")


def open_case(request: Hashable, name: str, get: Callable[[], tuple[images.Source, str]]) -> None:
    """Replace the case, unless `request` is open already. `get` gives the image and its origin."""
    if (current := case()) and current.request == request:
        return
    close_case()
    try:
        source, origin = get()
        st.session_state["case"] = Case(request, name, images.load(source, name), origin)
    except DermappError as error:
        st.session_state["case"] = Case(request, name, error=str(error))


def close_case() -> None:
    st.session_state["case"] = None


def analysis_of(opened: Case, pipeline: Pipeline) -> Analysis:
    if opened.picture is None:
        return Analysis(opened.name, "error", opened.error)
    return replace(_remembered(opened.picture, pipeline), file=opened.name)


def _remembered(picture: Picture, pipeline: Pipeline) -> Analysis:
    recent: OrderedDict[tuple[str, Pipeline], Analysis] = st.session_state.setdefault("analyses", OrderedDict())
    key = picture.digest, pipeline
    if key not in recent:
        recent[key] = _remembered(picture, Pipeline()).under(pipeline) if pipeline.steps else analyze(picture)
    recent.move_to_end(key)
    while len(recent) > MAX_ANALYSES:
        recent.popitem(last=False)
    return recent[key]


def clinician_key(picture: Picture, entry: str) -> str:
    """The key of a widget whose value belongs to one image, and must not carry over to the next."""
    return f"{entry}-{picture.digest}"
