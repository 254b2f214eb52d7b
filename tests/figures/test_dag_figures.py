import numpy as np
import plotly.graph_objects as go
import pytest

import ctdash
from ctdash.figures.lessons.dag import dag_figure, share_figure, wave_figure


@pytest.mark.parametrize(("p", "note"), [(1, ""), (3, ""), (12, "Weak arrows are hidden: 15 of 66 shown.")])
def test_figures_are_valid_plotly_and_keep_names_as_text(p, note):
    drift = np.eye(p, k=-1) - np.eye(p)
    model = ctdash.Model(drift, [f"<b>{k}" for k in range(p)], np.eye(p))
    figure, said = dag_figure(model, ctdash.measurement_dag(model, [(k, k / 4) for k in range(p)]), 3)
    assert said == note
    assert go.Figure(figure).layout.yaxis.ticktext[0] == "&lt;b&gt;0"
    waves = go.Figure(wave_figure(ctdash.wave_arrows(model, [0, 1]), None))
    assert len(waves.data) == {1: 0, 3: 3, 12: 12}[p]


def test_shares_are_drawn_under_the_truth():
    figure = share_figure(np.array([1.0, 2]), {"Fast": np.array([0.1, 0.2])}, (1, 0.1), "Time")
    assert [trace.name for trace in go.Figure(figure).data] == ["The truth", "Fast", "Your study"]
