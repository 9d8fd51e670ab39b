import numpy as np
import pandas as pd
import pytest

from dermapp.research import splits, views
from dermapp.research.traces import HIDING


def test_only_training_images_get_views_and_no_class_gets_more_of_them(data):
    jobs = views.plan(splits.development(), 0)
    assert set(jobs.loc[jobs["kind"] == "view", "split"]) == {"train"}
    jobs = jobs[jobs["split"] == "train"]
    weights = pd.Series(views.emphasis(jobs), jobs.index)
    shares = weights[jobs["kind"] == "view"].groupby(jobs["label"]).sum() / weights.groupby(jobs["label"]).sum()
    assert shares.to_numpy() == pytest.approx(views.VIEW_SHARE, abs=1e-4)


def test_a_twin_is_its_own_image_and_some_change_their_proportions(data):
    jobs = views.plan(splits.development(), 0)
    twins = views.twins_of(jobs, 0)
    originals = jobs.loc[twins.index]
    assert set(twins["kind"]) == {"resaved"}
    assert set(originals["kind"]) == {"plain"} and twins["seed"].is_unique and twins["image"].equals(originals["image"])
    changed = twins["measured_aspect"] != originals["measured_aspect"]
    assert changed.mean() == pytest.approx(views.SQUASHED_SHARE, abs=0.02)


def test_shifts_hold_what_a_mark_does_and_not_only_a_resave(data, monkeypatch):
    def corner_brightness(jobs):
        return np.array([[views.pixels(job)[:8, :8].mean()] for job in jobs.to_dict("records")])

    monkeypatch.setattr(views, "TWINS", 30)
    jobs = views.plan(splits.development(), 0).head(40)
    shifts = views.shifts(jobs, corner_brightness(jobs), corner_brightness, 0)
    assert shifts.shape == (30, 1)
    assert 8 <= np.count_nonzero(shifts < -15) <= 22  # half of the marks are rings
    assert np.abs(shifts).min() < 1


def test_veils_hold_each_images_shift_under_hair_and_clutter_and_each_wash_and_traces_mean(data, monkeypatch):
    def brightness_and_colour(jobs):
        pictures = map(views.pixels, jobs.to_dict("records"))
        return np.array([[rgb.mean(), np.ptp(rgb, axis=2).mean()] for rgb in pictures])

    monkeypatch.setattr(views, "VEILED", 12)
    jobs = views.plan(splits.development(), 0).head(15)
    hairy, *clutter, washes, traces = views.veils(jobs, brightness_and_colour(jobs), brightness_and_colour, 0)
    (bubbles, glints, stickers), (hazy, faded, overexposed) = clutter, washes
    assert all(shifts.shape == (12, 2) and shifts.any(axis=1).all() for shifts in clutter)
    assert glints[:, 0].min() > 0 and np.abs(bubbles).mean() < np.abs(stickers).mean()
    assert hairy.shape == (12, 2) and hairy[:, 0].max() <= 0 > hairy[:, 0].mean()
    assert faded[1] < -10 and hazy[1] < -10 and overexposed[0] > 20
    assert traces.shape == (len(HIDING), 2) and traces.any(axis=1).all()
