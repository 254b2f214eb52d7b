import numpy as np
import plotly.graph_objects as go

import ctdash
from ctdash.figures.curves import lagged_figure, variable_figure

DTS = np.linspace(0, 2, 21)


def test_figures_are_valid_plotly():
    model = ctdash.example("stress")
    result, split = ctdash.lagged_effects(model, DTS), ctdash.effects(model, DTS, 1, 3)
    figures = [
        lagged_figure(result, "hours"),
        lagged_figure(result, None, own=True),
        lagged_figure(result, "hours", selection=(1, 3), split=split),
        variable_figure(model.variables, DTS, ctdash.centrality(model, DTS).tec, "hours", "TEC", [0]),
    ]
    assert [len(go.Figure(figure).data) for figure, _ in figures] == [13, 4, 14, 4]


def test_effects_that_no_path_supports_have_no_curve():
    figure, note = lagged_figure(
        ctdash.lagged_effects(ctdash.Model([[-1, 0], [1, -1]], ["a", "b"]), DTS), None
    )
    assert [trace["name"] for trace in figure["data"] if "name" in trace] == ["a → b"]
    assert note == ""
