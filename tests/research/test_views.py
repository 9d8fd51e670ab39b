import pandas as pd
import pytest

from dermapp.research import splits, views


def test_only_training_images_get_views_and_no_class_gets_more_of_them(data):
    jobs = views.plan(splits.development(), 0)
    assert set(jobs.loc[jobs["view"] > 0, "split"]) == {"train"}
    jobs = jobs[jobs["split"] == "train"]
    weights = pd.Series(views.emphasis(jobs), jobs.index)
    shares = weights[jobs["view"] > 0].groupby(jobs["label"]).sum() / weights.groupby(jobs["label"]).sum()
    assert shares.to_numpy() == pytest.approx(views.VIEW_SHARE, abs=1e-4)


def test_a_twin_is_its_own_image_and_some_change_their_proportions(data):
    jobs = views.plan(splits.development(), 0)
    twins = views.twins_of(jobs, 0)
    originals = jobs.loc[twins.index]
    assert (originals["view"] == 0).all() and (twins["view"] < 0).all() and twins["image"].equals(originals["image"])
    changed = twins["measured_aspect"] != originals["measured_aspect"]
    assert changed.mean() == pytest.approx(views.SQUASHED_SHARE, abs=0.02)
