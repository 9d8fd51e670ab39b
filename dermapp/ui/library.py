"""Public images by id: from `DERMAPP_DATA`, or from the ISIC Archive when the user asks."""

import cv2
import pandas as pd
import streamlit as st

from dermapp import datasets, images, isic
from dermapp.errors import DermappError
from dermapp.images import Picture, Pixels
from dermapp.inputs import SIDE, is_squashed


@st.cache_resource(show_spinner="Listing the dataset")
def _listing(folder: str, name: str) -> pd.DataFrame:
    return datasets.DATASETS[name]().set_index("image")[["path", "label", "aspect"]]


def listing(name: str) -> pd.DataFrame:
    """A dataset's paths, labels and aspects, by id."""
    return _listing(str(datasets.root()), name)


def local(dataset: str, image: str) -> tuple[Picture, Pixels] | None:
    """The picture, and its pixels in their true proportions. None where the user does not have it."""
    try:
        row = listing(dataset).loc[image]
        picture = images.load(row["path"], image)
    except (DermappError, KeyError):
        return None
    squashed = is_squashed(picture.size)
    size = round(2 * SIDE * float(row["aspect"])), 2 * SIDE
    return picture, cv2.resize(picture.pixels, size, interpolation=cv2.INTER_CUBIC) if squashed else picture.pixels


def fetched(image: str) -> tuple[Picture, str]:
    """The picture and its credit."""
    found = isic.fetch(image.removesuffix("_downsampled"))
    return images.load(found.content, image), f"{found.licence}, {found.attribution}"
