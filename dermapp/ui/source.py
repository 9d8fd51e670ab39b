"""Where the image comes from: an upload, an ISIC id, a dataset or the drawn example."""

import pandas as pd
import streamlit as st

from dermapp import datasets, example, images, isic
from dermapp.classes import NAMES
from dermapp.errors import DermappError
from dermapp.inputs import SIDE
from dermapp.ui import state
from dermapp.ui.text import plain

_DRAWING_TITLES = {
    "asymmetry": "Asymmetry",
    "border": "Ragged, abrupt border",
    "colors": "Colours",
    "hair": "Hairs",
    "cast": "Light, from blue to yellow",
}


def pick() -> state.Case | None:
    """Draw the picker. The case stays open when the uploader is emptied by a change of page."""
    upload = st.file_uploader(
        "Dermoscopy image",
        key=f"upload-{st.session_state.setdefault('uploader', 0)}",
        on_change=_uploaded,
        help=f"{images.FORMAT_NAMES}. It is held in memory, and never saved or sent on.",
    )
    st.session_state.setdefault("source", "Example")
    other = st.segmented_control(
        "Or open", list(_OTHERS), key="source", on_change=_switched, persist_state="session", width="stretch"
    )
    if upload:
        state.open_case(upload.file_id, upload.name, lambda: (upload.getvalue(), ""))
    elif other:
        _OTHERS[other]()
    return state.case()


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

    def download() -> tuple[bytes, str]:
        found = isic.fetch(text)
        diagnosis = f" · Diagnosis there: {found.diagnosis}" if found.diagnosis else ""
        return found.content, f"ISIC Archive · Licence: {found.licence} · Credit: {found.attribution}{diagnosis}"

    if asked:
        state.close_case()  # so that asking again tries again
        with st.spinner("Asking the ISIC Archive"):
            state.open_case(text, text.strip().upper() or "ISIC look-up", download)


@st.cache_resource(show_spinner="Listing the dataset")
def _listing(folder: str, name: str) -> pd.DataFrame:
    """A public dataset's ids, paths and labels. `folder` only keys the cache."""
    return datasets.DATASETS[name]().set_index("image")[["path", "label"]]


def _dataset() -> None:
    try:
        folder = str(datasets.root())
        name = st.selectbox(
            "Dataset",
            list(datasets.DATASETS),
            format_func=datasets.TITLES.__getitem__,
            key="dataset",
            persist_state="session",
        )
        table = _listing(folder, name)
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

    def load() -> tuple[images.Picture, str]:
        picture = images.load(table.at[image, "path"], image)
        squashed = " · A squashed copy, so its shape is distorted" if picture.size == (SIDE, SIDE) else ""
        return picture, f"{datasets.TITLES[name]}, {seen} · Diagnosis there: {labels[label]}{squashed}"

    state.open_case((name, image), image, load)


def _example() -> None:
    default = example.Drawing()
    with st.popover("Redraw the example", icon=":material/brush:", width="stretch"):
        settings = {
            name: st.slider(
                title, *example.LIMITS[name], getattr(default, name), key=f"drawing-{name}", persist_state="session"
            )
            for name, title in _DRAWING_TITLES.items()
        }
    drawing = example.Drawing(**settings)
    origin = "Shows no patient. Upload an image to analyse your own."
    state.open_case(drawing, example.NAME, lambda: (example.draw(drawing)[0], origin))


_OTHERS = {"Example": _example, "ISIC id": _isic, "Dataset": _dataset}
