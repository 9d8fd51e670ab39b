"""The papers' models, on the open image."""

import cv2
import numpy as np
import streamlit as st

from dermapp import overlays
from dermapp.errors import RefusedImage
from dermapp.images import Mask, Pixels
from dermapp.papers import homology, pixels, served, tables
from dermapp.ui import markup
from dermapp.ui.shown import Shown
from dermapp.ui.text import change, term
from dermapp.words import percent

#: From dark to light, so that the order needs no colour.
_SHADES = {"NV": (59, 82, 139), "ATYP": (33, 170, 140), "MEL": (253, 231, 37)}


def _class_map(rgb: Pixels, mask: Mask) -> str:
    best = cv2.resize(served.class_map(rgb), rgb.shape[1::-1]).argmax(axis=2) * mask
    painted = np.array([(0, 0, 0), *(_SHADES[name] for name in pixels.CLASSES[1:])], np.uint8)[best]
    blended = np.where(best[..., None] > 0, cv2.addWeighted(painted, 0.75, rgb, 0.25, 0), rgb)
    key = " ".join(
        f'<i class="swatch" style="background:rgb{shade}"></i>{served.CLASS_NAMES[name]}'
        for name, shade in _SHADES.items()
    )
    caption = f"{key}. Drawn inside the outline only; the shares pool the whole frame. It says nothing of spread."
    return markup.figure(overlays.outline(blended, mask), "The class map", caption, "Class map")


def _homology(shown: Shown) -> str:
    rgb, mask = shown.reading.in_view, shown.reading.mask_in_view
    try:
        both = overlays.two_outlines(rgb, mask, homology.outline(rgb))
    except RefusedImage as refusal:
        return markup.note("warning", "!", f"{refusal} The model read the whole frame.")
    return markup.figure(both, "Two outlines", "Dashed: by homology. Solid: the one in use.", "Its outline")


def draw(shown: Shown) -> None:
    answer, picture = st.columns([3, 2], gap="medium")
    titles = {paper: content["title"].split(" (")[0] for paper, content in tables.published().items()}
    paper = answer.selectbox("Paper", tables.PAPERS, format_func=titles.__getitem__, key="paper-model")
    model = served.MODELS[paper]
    file = f"{paper}/{model.experiment}.isic2018.csv"
    shares = model.shares(shown.reading.in_view)
    before = model.shares(shown.untouched.in_view) if shown.toggled else shares
    rows = "".join(
        markup.bar(term(served.CLASS_NAMES[name], name), share, share == max(shares.values()), percent(share), moved)
        for name, share in shares.items()
        for moved in [change(100 * share, 100 * before[name])]
    )
    auc, low, high = tables.summary()["files"][file]["figures"]["MEL/auc"]
    answer.html(
        f'<section id="paper" class="card model"><h5>{tables.record(file)["model"]}</h5><table>{rows}</table>'
        f"<small>Melanoma against nevus on the ISIC 2018 test set: <b>AUC {auc:.3f}</b> ({low:.2f}–{high:.2f}).</small>"
        "</section>"
    )
    if low <= 0.5:
        answer.html(
            markup.note("warning", "!", "<b>On that test it did no better than chance.</b> It is here to be studied.")
        )
    answer.caption(
        f"{model.why} Ours is a scaled-down replication. Its shares are not calibrated probabilities, and it never "
        "moves the verdict."
    )
    if paper == "pixel-staging":
        picture.html(_class_map(shown.reading.in_view, shown.reading.mask_in_view))
    elif paper == "abcd-vs-inception":
        picture.html(_homology(shown))
