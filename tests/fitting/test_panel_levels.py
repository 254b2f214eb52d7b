"""A panel's levels and changes agree with the plain means of its waves."""

import numpy as np
import pandas as pd
import pytest

import ctdash
from ctdash.wording.variables import findings_columns
from tests.fitting.reference_data import DATA

ITEMS = ["mood", "trust"]


def panel(moods, persons=120, seed=0):
    """`moods` are the true means of the waves."""
    rng, waves = np.random.default_rng(seed), len(moods)
    values = rng.normal(3, 0.6, (persons, 1, 2)) + rng.normal(0, 0.35, (persons, waves, 2))
    values[:, :, 0] += moods
    ids, times = np.divmod(np.arange(persons * waves), waves)
    return pd.DataFrame(values.reshape(-1, 2), columns=ITEMS).assign(id=ids, wave=times)


def at_waves(found, waves):
    return np.column_stack([np.interp(waves, found.elapsed, each) for each in found.course.value.T])


@pytest.mark.parametrize(
    ("moods", "persons", "said"),
    [
        (np.linspace(0, 1.5, 5), 120, "mood rose."),
        (np.linspace(0, 1.5, 5), 8, "mood rose."),
        ([0, -1], 120, "mood fell."),
        ([0, 1, 1, 1], 120, "mood rose."),
        ([0, 0, 1, 0, 0], 120, "The level of mood moved up and down"),
        ([0, 0, 0, 0], 120, "No level clearly changed."),
    ],
)
def test_the_levels_follow_the_waves(moods, persons, said):
    frame = panel(moods, persons)
    fit, means = ctdash.fit(frame, "wave", ITEMS, id="id"), frame.groupby("wave")[ITEMS].mean()
    close = 0.08 if persons > 100 else 0.25
    assert said in fit.model.findings[0]
    np.testing.assert_allclose(at_waves(fit.findings, means.index), means, atol=close)
    np.testing.assert_allclose(fit.findings.change.value, means.iloc[-1] - means.iloc[0], atol=close)
    assert fit.verdict.suits == "good"


@pytest.mark.skipif(not DATA.exists(), reason="The public data sets are not here.")
def test_a_real_panel_with_dropout_stays_near_its_waves():
    frame = pd.read_csv(DATA / "anomauth_long.csv")
    found, means = ctdash.fit(frame, "time", ["Y1", "Y2"], id="id").findings, frame.groupby("time").mean()
    means = means[["Y1", "Y2"]].dropna()
    np.testing.assert_allclose(at_waves(found, means.index), means, atol=0.15)


def test_a_change_that_was_not_looked_for_is_not_denied():
    frame = panel(np.linspace(0, 3, 8), 1)
    model = ctdash.fit(frame, "wave", ITEMS).model
    assert model.findings[0] == "There are too few reports to look for a change of level."
    assert "Change" not in findings_columns(model)
