"""One user's image and results. They live in that user's session state, and nowhere else."""

import uuid
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from dermapp.analysis import Analysis, analyze
from dermapp.cases import Case
from dermapp.errors import DermappError
from dermapp.preprocess import Pipeline

#: Room for all 16 combinations of toggles and a few other settings, at about 1.5 MB each.
MAX_ANALYSES = 24


@dataclass(eq=False)
class Opened:
    """What the user opened: a case with its earlier states, or the reason that there is none."""

    request: Hashable
    name: str
    history: list[Case] = field(default_factory=list)
    origin: str = ""  # where it came from, with any credit and known diagnosis
    error: str | None = None
    close_view: tuple[Hashable, str] = (None, "")  # the last one's key and HTML, since it decodes the file again
    token: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def case(self) -> Case:
        return self.history[-1]

    def key(self, widget: str) -> str:
        """For a widget whose value belongs to this image, and must not carry over to the next."""
        return f"{widget}-{self.token}-{self.case.picture.digest[:12]}"

    def amend(self, **changes: Any) -> None:
        """Change the entries or the text, which `undo` leaves alone."""
        self.history[-1] = replace(self.case, **changes)

    def undo(self) -> None:
        undone = self.history.pop()
        entries = undone.entries if undone.picture is self.case.picture else self.case.entries
        self.amend(entries=entries, patient=undone.patient, notes=undone.notes)


#: A case, and where it came from.
Found = tuple[Case, str]


def attempt(request: Hashable, name: str, get: Callable[[], Found]) -> Opened:
    try:
        case, origin = get()
    except DermappError as error:
        return Opened(request, name, error=str(error))
    return Opened(request, name, [case], origin)


def opened() -> Opened | None:
    return st.session_state.get("opened")


def open_case(request: Hashable, name: str, get: Callable[[], Found]) -> None:
    """Replace the open case, unless `request` is open already."""
    if not ((current := opened()) and current.request == request):
        close_case()
        st.session_state["opened"] = attempt(request, name, get)


def close_case() -> None:
    st.session_state["opened"] = None


def analysis_of(item: Opened, pipeline: Pipeline = Pipeline()) -> Analysis:  # noqa: B008
    if not item.history:
        return Analysis(item.name, "error", item.error)
    return replace(_remembered(item.case, pipeline), file=item.name)


def _remembered(case: Case, pipeline: Pipeline) -> Analysis:
    recent: OrderedDict[Hashable, Analysis] = st.session_state.setdefault("analyses", OrderedDict())
    key = case.picture.digest, pipeline, None if case.outline is None else case.outline.tobytes(), case.mm_per_pixel
    if key not in recent:
        if case.outline is not None or case.mm_per_pixel is not None:
            recent[key] = case.analyze(_remembered(Case(case.picture), pipeline))
        else:
            recent[key] = _remembered(case, Pipeline()).under(pipeline) if pipeline.steps else analyze(case.picture)
    recent.move_to_end(key)
    while len(recent) > MAX_ANALYSES:
        recent.popitem(last=False)
    return recent[key]
