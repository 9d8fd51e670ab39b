import cv2
import numpy as np
import pandas as pd
import pytest

from dermapp import datasets, images, metrics
from dermapp.papers import heads, homology, served, tables


@pytest.mark.parametrize("paper", tables.PAPERS)
def test_a_served_model_gives_its_saved_scores(data, paper):
    model = served.MODELS[paper]
    saved = pd.read_csv(tables.FOLDER / paper / f"{model.experiment}.isic2018.csv").set_index("image")["MEL"]
    gaps = []
    for row in datasets.isic2018_test().query("image in @saved.index").head(8).itertuples():
        rgb = images.load(row.path).pixels
        shares = model.shares(cv2.resize(rgb, (896, 672), interpolation=0) if paper == "abcd-vs-inception" else rgb)
        gaps.append(
            abs(
                shares["MAL"] - saved[row.image] if "MAL" in shares else heads.melanoma_share(shares) - saved[row.image]
            )
        )
    # The experiment pooled 100 random pixels, and the served model pools a grid.
    assert np.mean(gaps) < (0.08 if paper == "pixel-staging" else 0.01)


def test_the_homology_outline_finds_a_drawn_lesion(drawn):
    assert metrics.dice(homology.outline(drawn[0]), drawn[1]) > 0.8
