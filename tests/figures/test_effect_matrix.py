import numpy as np
import plotly.graph_objects as go
import pytest
from scipy.linalg import expm

import ctdash
from ctdash.analysis.bands import Band
from ctdash.figures.charts import untyped, with_unobserved
from ctdash.figures.effect_matrix import grid_figure, heatmap_figure

DTS = np.linspace(0, 2, 21)
STRESS = ctdash.example("stress")
RESULT = ctdash.lagged_effects(STRESS, DTS)


def labels_beside(layout, trace):
    """The texts above the trace's column and beside its row."""
    (left, right), (low, high) = (layout[k + "axis" + trace[k + "axis"][1:]]["domain"] for k in "xy")
    (above,) = (
        a["text"] for a in layout["annotations"] if a.get("name") == "column" and left < a["x"] < right
    )
    (beside,) = (a["text"] for a in layout["annotations"] if a.get("name") == "row" and low < a["y"] < high)
    return above, beside


def test_each_small_chart_lies_under_its_cause_and_beside_its_outcome():
    figure, note = grid_figure(RESULT, "hours")
    assert (len(go.Figure(figure).data), note) == (12, "")
    for trace in figure["data"]:
        above, beside = labels_beside(figure["layout"], trace)
        cause, outcome = STRESS.index(above), STRESS.index(beside)
        assert trace["meta"]["selects"] == [cause, outcome]
        expected = [expm(STRESS.drift * dt)[outcome, cause] for dt in DTS]
        np.testing.assert_allclose(untyped(trace["y"]), expected, atol=1e-12)


def test_one_scale_holds_every_curve_and_band():
    figure, _ = grid_figure(RESULT, "hours", band=Band(RESULT.lagged - 1, RESULT.lagged + 2))
    ((low, high),) = {tuple(axis["range"]) for key, axis in figure["layout"].items() if "yaxis" in key}
    values = np.concatenate([untyped(trace["y"]) for trace in figure["data"]])
    assert len(figure["data"]) == 24
    assert low < values.min() < values.max() < high


def test_unobserved_intervals_are_grey_in_every_column():
    shapes = go.Figure(with_unobserved(grid_figure(RESULT, "hours")[0], (0, 1.5))).layout.shapes
    assert [(shape.xref, shape.x0, shape.x1) for shape in shapes] == [
        (x, 1.5, 2) for x in ("x", "x2", "x3", "x4")
    ]


@pytest.mark.parametrize(("selection", "shown"), [((), [1, 4, 6, 8, 9]), ((0, 2), [0, 1, 2, 8, 9])])
def test_a_large_grid_keeps_the_selection_and_the_strongest_effects(selection, shown):
    drift = -np.eye(10)
    drift[9, 8], drift[1, 8], drift[4, 6], drift[3, 5] = 0.9, -0.8, 0.5, 0.1
    figure, note = grid_figure(ctdash.lagged_effects(ctdash.Model(drift), DTS), None, selection)
    assert figure["layout"]["meta"]["cells"] == shown
    assert "5 of 10" in note


def test_the_last_effect_of_a_large_grid_keeps_both_its_ends():
    drift = -np.eye(10)
    drift[1, 0], drift[3, 2], drift[5, 4], drift[7, 6] = 0.9, 0.8, 0.7, 0.1
    figure, note = grid_figure(ctdash.lagged_effects(ctdash.Model(drift), DTS), None)
    assert figure["layout"]["meta"]["cells"] == [0, 1, 2, 3, 4, 5]
    assert "6 of 10" in note


def test_the_heatmap_has_causes_across_and_outcomes_down():
    figure = go.Figure(heatmap_figure(RESULT, "hours", 0.1)[0])
    (trace,), layout = figure.data, figure.layout
    np.testing.assert_allclose(trace.z, expm(STRESS.drift * 0.1), atol=1e-12)
    assert (trace.text[3][1], trace.hovertext[3][1]) == ("−0.44", "Anxiety → Discomfort")
    assert (layout.xaxis.title.text, layout.yaxis.title.text) == ("From (cause)", "To (outcome)")
    assert layout.xaxis.ticktext == layout.yaxis.ticktext == STRESS.variables
    assert layout.yaxis.range == (3.5, -0.5)
    assert layout.meta["note"] == "Effect of a rise by 1, after 6 min."


def test_the_heatmap_keeps_its_colours_at_every_interval():
    early, late = (heatmap_figure(RESULT, "hours", dt)[0]["data"][0] for dt in (0.1, 2))
    assert early["zmax"] == late["zmax"] == -late["zmin"] == 1
    assert early["colorscale"] == late["colorscale"]
