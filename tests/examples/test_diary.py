import io

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import expm, solve_continuous_lyapunov

import ctdash
from ctdash.examples import EXAMPLE_DATA_NAME, example_data
from ctdash.examples.diary import phase_model


def test_the_example_is_a_diary_export_that_never_changes():
    assert example_data() == example_data()
    frame = pd.read_csv(io.BytesIO(example_data()))
    assert frame.groupby("phase").date.nunique().to_dict() == {"before": 80, "after": 80}
    assert not frame.duplicated(["date", "time"]).any()
    assert frame.Worry.isna().mean() == pytest.approx(0.15, abs=0.04)
    scores = frame.iloc[:, 3:].dropna()
    assert scores.equals(scores.round(1).clip(0, 10))


@pytest.mark.parametrize("phase", ["before", "after"])
def test_about_30_percent_of_each_answer_is_momentary_and_shared(phase):
    frame, truth = pd.read_csv(io.BytesIO(example_data())).dropna(), phase_model(phase)
    frame = frame[frame.phase == phase]
    lasting = solve_continuous_lyapunov(truth.drift, -truth.diffusion)
    np.testing.assert_allclose(np.diag(truth.momentary) / np.diag(lasting + truth.momentary), 0.3, atol=0.09)
    # A change from one answer to the next holds the momentary part twice.
    gaps = np.diff(pd.to_datetime(frame.date + " " + frame.time)) / np.timedelta64(1, "h")
    kept = np.mean([expm(truth.drift * gap) for gap in gaps], axis=0) @ lasting
    found = np.cov(np.diff(frame.iloc[:, 3:], axis=0).T) / 2 - lasting + (kept + kept.T) / 2
    np.testing.assert_allclose(np.diag(found), np.diag(truth.momentary), rtol=0.3)
    assert found[np.triu_indices(4, 1)].mean() == pytest.approx(
        0.3 * np.diag(truth.momentary).mean(), rel=0.5
    )


@pytest.mark.parametrize("phase", ["before", "after"])
def test_each_phase_gives_back_its_own_model(tmp_path, phase):
    frame, path = pd.read_csv(io.BytesIO(example_data())), tmp_path / EXAMPLE_DATA_NAME
    frame[frame.phase == phase].to_csv(path, index=False)
    model, truth = ctdash.fit(path, ["date", "time"], frame.columns[3:]).model, phase_model(phase)
    assert model.variables == truth.variables
    assert (np.abs(model.drift - truth.drift) < 3 * model.drift_se).all()
    assert (model.drift[1, 0] > 2 * model.drift_se[1, 0]) == (phase == "before")
