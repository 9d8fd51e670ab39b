"""The most similar training cases."""

from html import escape

import streamlit as st

from dermapp import benchmarks, datasets, similar
from dermapp.classes import NAMES
from dermapp.errors import DermappError
from dermapp.images import Pixels
from dermapp.ui import library, markup
from dermapp.ui.shown import Shown
from dermapp.ui.text import plain, term


def _card(case: similar.Neighbour, rgb: Pixels | None, credit: str) -> str:
    title = term(NAMES[case.label], case.label)
    confirmed = f"Confirmed by {case.confirmed_by}." if case.confirmed_by else "The dataset's diagnosis."
    caption = f"{confirmed}<br>Similarity {case.similarity:.2f} · {escape(case.image)}<br>{escape(credit)}"
    if rgb is None:
        return f'<div class="card"><h5>{title}</h5><small>{caption}</small></div>'
    return markup.figure(rgb, f"Training case {case.image}", caption, title)


def draw(shown: Shown) -> None:
    cases = similar.nearest(shown.untouched.cnn.embedding)
    pictures: dict[str, tuple[Pixels, str]] = {}
    for case in cases:
        if found := library.local(case.dataset, case.image):
            pictures[case.image] = found[1], f"{datasets.TITLES[case.dataset]}, CC BY-NC 4.0"
    kept = st.session_state.get("fetched", {})
    pictures |= {case.image: kept[case.image] for case in cases if case.image in kept}
    cards, missing = st.container(), [case.image for case in cases if case.image not in pictures]
    tip = "Sends only these training cases' ids, and nothing of your image."
    if missing and st.button("Fetch their pictures from the ISIC Archive", help=tip):
        try:
            for image in missing:
                picture, credit = library.fetched(image)
                pictures[image] = picture.pixels, credit
        except DermappError as error:
            st.warning(plain(str(error)))
        st.session_state["fetched"] = pictures
    cards.html(markup.gallery(*(_card(c, *pictures.get(c.image, (None, ""))) for c in cases), kind="gallery five"))
    measured = benchmarks.own_tables()["neighbours"]["All images"]
    st.caption(
        f"On the ISIC 2018 test set, the nearest case had the right diagnosis for {measured['Nearest'].value:.0%} of "
        f"images, and the commonest of the five for {measured['Commonest of five'].value:.0%}. Rare diagnoses are "
        "over-represented here, so a count of neighbours is no probability."
    )
