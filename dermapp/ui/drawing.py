"""A drawn lesion, to see each measure respond."""

import streamlit as st

from dermapp import example, features
from dermapp.field import Field
from dermapp.preprocess import hair_mask
from dermapp.ui import markup, source, stolz
from dermapp.ui.text import term


def draw() -> None:
    with st.sidebar:
        drawing = source.sliders()
    rgb, mask = example.draw(drawing)
    measured = features.measure(rgb, mask)
    red, _, blue = rgb[~mask].mean(axis=0)
    facts = {
        "Roundness of the outline": f"{measured.row['circularity']:.2f}",
        "Sharpness of the edge": f"{measured.row['edge_sharpness']:.2f}",
        term("GLCM contrast", "glcm"): f"{measured.glcm['contrast']:.2f}",
        "Frame taken for hair": f"{hair_mask(rgb).mean():.1%}",
        "Skin's red over its blue": f"{red / blue:.2f}",
    }
    tiles = "".join(f"<div><small>{name}</small><p><b>{value}</b></p></div>" for name, value in facts.items())
    st.html(
        f'{stolz.drawn(rgb, measured.abcd, Field.whole(rgb.shape))}<div class="card tiles" id="measures">{tiles}</div>'
    )
    picture, text = st.columns([1, 2], gap="medium")
    picture.html(markup.figure(rgb, example.NAME, f"{example.NAME}. It shows no patient."))
    text.markdown(
        "Move one slider in the sidebar at a time.\n"
        "- **Asymmetry** moves A. An axis counts when its two halves differ in contour, colour or structure.\n"
        "- **Border** lowers roundness as the outline frays, but Stolz's B rises only as the pigment's edge sharpens.\n"
        "- **Colours** moves C, and A too once a colour lies to one side.\n"
        "- **Hairs** raise texture contrast, although the lesion is the same. That is why hair is removed.\n"
        "- **Light** changes the skin's colour, and hardly the measures, since colour constancy comes first."
    )
