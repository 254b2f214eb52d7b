import importlib
import io
import pickle
import pkgutil
import re
from dataclasses import is_dataclass, replace
from functools import cache

import numpy as np
import pytest
from matplotlib.text import Text
from scipy.linalg import expm

import ctdash
from ctdash import InputError, Model
from ctdash.model.display import Displayed
from ctdash.results.catalogue import table
from ctdash.results.question import Question
from tests.exports.test_drawing import legend, parts

DRIFT = np.array([[-1, 0, 0], [0.8, -1, 0], [0, 0.5, -0.5]])
NAMES = ["<i>a</i>", "b", "c"]
MODEL = Model(
    DRIFT, NAMES, np.eye(3), np.random.default_rng(0).normal(DRIFT, 0.1, (50, 3, 3)), caveats=["Take care."]
)
HOURLY = replace(MODEL, time_unit="hours")
PULSE = ctdash.Pulse("b", 1)
DTS = np.linspace(0, 3, 13)


@cache
def fit():
    diary = ctdash.simulate(
        Model(DRIFT[:2, :2] / 4, ["a", "b"], np.eye(2), time_unit="hours"), ctdash.Design(days=12, prompts=5)
    )
    return ctdash.fit(diary, "timestamp", ["a", "b"])


def network():
    return ctdash.model.network.Network(("a", "b", "c"), [(0, 1), (1, 2)], ("ranking", "unknown"), (1, 2, 3))


RESULTS = {
    "model": lambda: MODEL,
    "lagged": lambda: ctdash.lagged_effects(MODEL, DTS),
    "lagged once": lambda: ctdash.lagged_effects(MODEL, 1),
    "lagged bands": lambda: ctdash.lagged_bands(MODEL, DTS),
    "effects": lambda: ctdash.effects(MODEL, DTS, 0, 2),
    "centrality": lambda: ctdash.centrality(MODEL, DTS),
    "centrality once": lambda: ctdash.centrality(MODEL, 1),
    "centrality bands": lambda: ctdash.centrality_bands(MODEL, DTS),
    "press": lambda: ctdash.intervene(MODEL, DTS, ctdash.Press("b", 1)),
    "summary": lambda: ctdash.summarize(MODEL, ctdash.Pulse("b", 1), 3),
    "dynamics": lambda: ctdash.dynamics(MODEL),
    "landmarks": lambda: ctdash.landmarks(MODEL, 5),
    "targets": lambda: ctdash.targets(MODEL, 2),
    "comparison": lambda: ctdash.compare(MODEL, Model(DRIFT.T, NAMES), DTS),
    "fit": fit,
    "parameters": lambda: fit().parameters,
    "findings": lambda: fit().findings,
    "network": network,
    "weak points": lambda: ctdash.weak_points(network(), 10),
    "properties": lambda: ctdash.network_properties(network(), 10),
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_plots_and_displays(name):
    result = RESULTS[name]()
    png, _ = result.plot()._repr_png_()
    assert png.startswith(b"\x89PNG")
    assert "<table" in result._repr_html_()
    assert "<i>" not in result._repr_html_()
    assert len(repr(result)) < 300


def test_every_result_with_a_table_has_the_display():
    packages = ("model", "analysis", "fitting", "discovery", "lessons")
    modules = [
        importlib.import_module(found.name)
        for package in packages
        for found in pkgutil.walk_packages([f"{ctdash.__path__[0]}/{package}"], f"ctdash.{package}.")
    ]
    kinds = {kind for module in modules for kind in vars(module).values() if isinstance(kind, type)}
    results = [kind for kind in kinds if is_dataclass(kind) and hasattr(kind, "to_frame")]
    assert len(results) > 50
    assert [kind for kind in results if not hasattr(kind, "plot")] == []
    assert [kind for kind in results if kind.__repr__ is not Displayed.__repr__] == []


def test_a_plot_shows_the_chosen_column():
    picture = ctdash.centrality(MODEL, DTS).plot("tec")
    expected = [expm(DRIFT * dt)[1:, 0].sum() for dt in DTS]
    [curve] = [each for each in picture.axes[0].lines if each.get_label() == NAMES[0]]
    assert curve.get_ydata() == pytest.approx(expected)
    assert legend(picture) == NAMES
    with pytest.raises(InputError, match="tec, iec"):
        ctdash.centrality(MODEL, DTS).plot("other")


def texts(picture):
    return " ".join(" ".join(each.get_text() for each in picture.findobj(Text)).split())


@pytest.mark.parametrize(
    ("function", "arguments", "column", "expected"),
    [
        (ctdash.lagged_effects, [DTS], None, ["Δt (hours)"]),
        (ctdash.lagged_effects, [0.5], None, ["after 30 min"]),
        (ctdash.lagged_bands, [DTS], None, ["Δt (hours)", "Effect of a rise by 1"]),
        (ctdash.effects, [DTS, 0, 2], None, ["Δt (hours)"]),
        (ctdash.effect_bands, [DTS, 0, 2], "direct", ["Δt (hours)", "Direct effect of a rise by 1"]),
        (ctdash.centrality, [DTS], None, ["Δt (hours)", "Total effect centrality"]),
        (ctdash.centrality, [2], "iec", ["Δt: 2 h.", "Indirect effect centrality"]),
        (ctdash.centrality_bands, [DTS], None, ["Δt (hours)"]),
        (ctdash.discrete_centrality, [DTS], None, ["Δt (hours)", "Expected influence, 1 step"]),
        (ctdash.intervene, [DTS, PULSE], None, ["Δt (hours)", "Deviation"]),
        (ctdash.scenario_bands, [DTS, PULSE], None, ["Δt (hours)"]),
        (ctdash.summarize, [PULSE, 3], "cumulative", ["Cumulative, in units × hours"]),
        (ctdash.summary_bands, [PULSE, 3], "peak_time", ["Peak after, in hours"]),
        (ctdash.dynamics, [], None, ["Real part, per hour"]),
        (ctdash.landmarks, [5], None, ["Δt of the peak, in hours"]),
        (ctdash.targets, [2], None, ["Benefit, in spreads", "over 2 h"]),
        (ctdash.compare, [HOURLY, DTS], None, ["per hour"]),
        (ctdash.wave_arrows, [DTS], None, ["Δt (hours)", "Rate, per hour"]),
        (ctdash.interval_studies, [[2, 1]], None, ["Δt (hours)", "Effect of a rise by 1"]),
    ],
)
def test_a_plot_names_its_axes_and_the_time_unit(function, arguments, column, expected):
    said = texts(function(HOURLY, *arguments).plot(column))
    assert [text for text in expected if text not in said] == []


def test_a_plot_claims_no_unit_that_the_model_lacks():
    assert ctdash.centrality(MODEL, DTS).plot().axes[0].get_xlabel() == "Δt (time units)"


def cells(result):
    rows = result._repr_html_().split("<tr>")[1:]
    return [re.findall("<td>(.*)</td>", row) for row in rows]


def test_a_table_rounds_by_the_interval():
    value, lower, upper = np.array([[-0.012512, 0.2345], [-0.014123, -0.3123], [-0.010912, 1.2345]])
    rounded = [["−0.0125", "−0.0141", "−0.0109"], ["0.2", "−0.3", "1.2"]]
    band = ctdash.Band(lower, upper)
    parameters = replace(
        fit().parameters, labels=("a", "b"), estimates=value, covariance=np.eye(2), intervals=band
    )
    assert [[row[1], *row[3:]] for row in cells(parameters)] == rounded

    # Bands have no estimate, and a long table shows its first and last rows.
    long = ctdash.Band(np.tile(lower, (30, 1)), np.tile(upper, (30, 1)))
    bands = ctdash.CentralityBands(("a", "b"), np.arange(30.0), long, long)
    shown = [row[2:4] for row in cells(bands) if row[0] != "..."]
    assert shown == [row[1:] for row in rounded] * 10
    assert bands.to_frame()["tec_lower"][0] == lower[0]


def test_a_model_shows_its_drift_as_other_outputs_do():
    expected = table("drift", MODEL, Question()).cells("drift")
    assert [tuple(row[2:5]) for row in cells(MODEL)] == [cell[:3] for cell in expected]


def test_windows_are_drawn_over_time():
    levels = np.array([[1.0, 10], [2, 20], [3, 30]])
    estimated = ctdash.Estimated(levels - 1, levels + 1, levels)
    elapsed = np.array([[0.0, 4, 10], [5, 9, 15], [10, 16, 20]])
    found = ctdash.Lingering(("a", "b"), "hours", 100, elapsed, None, estimated, estimated, 0)
    [curve] = [each for each in found.plot().axes[0].lines if each.get_label() == "b"]
    np.testing.assert_allclose(curve.get_xydata(), [[4, 10], [9, 20], [16, 30]])


def test_a_model_plots_any_picture_and_shows_its_caveats():
    picture = MODEL.plot("dt-network", dt=2)
    assert parts(picture, "value")["0-2"].get_text() == f"{expm(2 * DRIFT)[2, 0]:.2f}"
    file = io.BytesIO()
    picture.savefig(file, format="svg")
    assert b">b</text>" in file.getvalue()
    assert "Take care." in MODEL._repr_html_()
    assert repr(pickle.loads(pickle.dumps(MODEL))).startswith(
        "Model(drift=<3×3 array>, variables=('<i>a</i>', 'b', 'c')"
    )
