"""Where the image comes from: an upload, an ISIC id, a dataset or the drawn example."""

from functools import partial
from typing import Any

import streamlit as st

from dermapp import casefile, datasets, example, images, isic
from dermapp.cases import Case
from dermapp.classes import NAMES
from dermapp.errors import DermappError
from dermapp.inputs import is_squashed
from dermapp.ui import library, state, summary
from dermapp.ui.shown import Shown
from dermapp.ui.text import plain

_UPLOAD_TIP = f"{images.FORMAT_NAMES}, or a saved case. It is held in memory, and never saved or sent on."
_DRAWING_TITLES = {
    "asymmetry": "Asymmetry",
    "border": "Ragged, abrupt border",
    "colors": "Colours",
    "hair": "Hairs",
    "cast": "Light, from blue to yellow",
}


def pick() -> state.Opened | None:
    """Draw the picker. The case stays open when the uploader is emptied by a change of page."""
    upload = st.file_uploader(
        "Dermoscopy image or saved case",
        key=f"upload-{st.session_state.setdefault('uploader', 0)}",
        on_change=_uploaded,
        help=_UPLOAD_TIP,
    )
    st.session_state.setdefault("source", "Example")
    other = st.segmented_control(
        "Or open", list(_OTHERS), key="source", on_change=_switched, persist_state="session", width="stretch"
    )
    if upload:
        state.open_case(upload.file_id, upload.name, lambda: _from_upload(upload))
    elif other:
        _OTHERS[other]()
    return state.opened()


def current() -> Shown | None:
    """For other pages than Analyze: the picker in the sidebar, and a line that names the open image."""
    with st.sidebar:
        opened = pick()
    if opened is None:
        summary.invite()
        return None
    analysis = state.analysis_of(opened)
    st.html(summary.one_line(opened, analysis))
    return Shown.of(opened, analysis)


def _from_upload(upload: Any) -> state.Found:
    return casefile.open_file(upload.getvalue(), upload.name)


def uploads(label: str, key: str, most: int = 1) -> list[state.Opened]:
    """An uploader of its own, whose cases stay open when it is emptied by a change of page."""

    def changed() -> None:
        files = st.session_state[key] or []
        files = files if isinstance(files, list) else [files]
        known = {item.request: item for item in st.session_state.get(f"{key}-opened", [])}
        st.session_state[f"{key}-opened"] = [
            known.get(file.file_id) or state.attempt(file.file_id, file.name, partial(_from_upload, file))
            for file in files[: most + 1]
        ]

    st.file_uploader(label, key=key, accept_multiple_files=most > 1, on_change=changed, help=_UPLOAD_TIP)
    found: list[state.Opened] = st.session_state.get(f"{key}-opened", [])
    if len(found) > most:
        raise DermappError(f"That is more than the limit of {most} files: remove some.")
    return found


def _uploaded() -> None:
    state.close_case()
    st.session_state["source"] = None


def _switched() -> None:
    state.close_case()
    st.session_state["uploader"] += 1  # a new key is the only way to empty an uploader


def _isic() -> None:
    with st.form("isic", border=False):
        text = st.text_input(
            "ISIC id",
            key="isic-id",
            placeholder="ISIC_0000002",
            max_chars=40,
            persist_state="session",
            help="Downloads a public image from the ISIC Archive. Only the id is sent.",
        )
        asked = st.form_submit_button("Look up", width="stretch")

    def download() -> state.Found:
        found = isic.fetch(text)
        diagnosis = f" · Diagnosis there: {found.diagnosis}" if found.diagnosis else ""
        origin = f"ISIC Archive · Licence: {found.licence} · Credit: {found.attribution}{diagnosis}"
        return Case.of(found.content, found.id), origin

    if asked:
        state.close_case()  # so that asking again tries again
        with st.spinner("Asking the ISIC Archive"):
            state.open_case(text, text.strip().upper() or "ISIC look-up", download)


def _dataset() -> None:
    try:
        datasets.root()
        name = st.selectbox(
            "Dataset",
            list(datasets.DATASETS),
            format_func=datasets.TITLES.__getitem__,
            key="dataset",
            persist_state="session",
        )
        table = library.listing(name)
    except DermappError as error:
        state.close_case()
        st.info(plain(str(error)))
        return
    names = NAMES | {"NV": "Not melanoma"} if name == "isic2016_test" else NAMES
    labels = {label: title for label, title in names.items() if (table["label"] == label).any()}
    label = st.selectbox(
        "Diagnosis", list(labels), format_func=labels.__getitem__, key=f"label-{name}", persist_state="session"
    )
    ids = table.index[table["label"] == label]
    image = st.selectbox(f"Image, of {len(ids):,}", ids, key=f"image-{name}-{label}", persist_state="session")
    seen = "never trained on" if name in datasets.TEST_SETS else "the models may have trained on it"

    def load() -> state.Found:
        case = Case.of(str(table.at[image, "path"]), image)
        squashed = " · A squashed copy, so its shape is distorted" if is_squashed(case.picture.size) else ""
        return case, f"{datasets.TITLES[name]}, {seen} · Diagnosis there: {labels[label]}{squashed}"

    state.open_case((name, image), image, load)


def sliders() -> example.Drawing:
    default = example.Drawing()
    settings = {
        name: st.slider(
            title, *example.LIMITS[name], getattr(default, name), key=f"drawing-{name}", persist_state="session"
        )
        for name, title in _DRAWING_TITLES.items()
    }
    return example.Drawing(**settings)


def _example() -> None:
    with st.popover("Redraw the example", icon=":material/brush:", width="stretch"):
        drawing = sliders()
    origin = "Shows no patient. Upload an image to analyse your own."
    state.open_case(drawing, example.NAME, lambda: (Case.of(example.draw(drawing)[0], example.NAME), origin))


_OTHERS = {"Example": _example, "ISIC id": _isic, "Dataset": _dataset}
