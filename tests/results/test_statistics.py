import numpy as np
import pytest

from ctdash import Model
from ctdash.exports.pictures import drawn
from ctdash.results import statistics
from ctdash.results.of_model import centrality
from ctdash.results.question import Question
from ctdash.results.statistics import Statistic

# Stable, although the first variable by itself would grow.
DRIFT = np.array([[0.1, -1], [1, -1]])
MODEL = Model(DRIFT, draws=np.random.default_rng(0).normal(DRIFT, 0.05, (100, 2, 2)), time_unit="hours")


def own_half_life(networks):
    rates = -np.diagonal(networks.drift, axis1=-2, axis2=-1)
    return np.where(rates > 0, np.log(2) / rates, np.nan)


def add(monkeypatch, compute):
    added = Statistic("own", "Own", "Own half-life", "How long it lingers.", compute, unit="time")
    monkeypatch.setitem(statistics.BY_KEY, added.key, added)
    monkeypatch.setattr(centrality, "STATISTICS", (*statistics.STATISTICS, added))
    return added


def test_an_undefined_statistic_spares_the_others(monkeypatch):
    before = centrality.report_table(MODEL, 1)
    add(monkeypatch, lambda networks: own_half_life(networks)[..., None, :])
    table = centrality.report_table(MODEL, 1)
    assert table.cells("tec") == before.cells("tec")
    assert [cell.text for cell in table.cells("own")] == ["–", "0.693"]
    assert "Own: in hours." in table.caption
    assert [note.split(".")[0] for note in table.notes] == ["No intervals for own"]


def test_the_curves_that_are_defined_are_drawn(monkeypatch):
    added = add(monkeypatch, lambda networks: own_half_life(networks)[..., None, :])
    [axes] = drawn(centrality._figure(added, Model(DRIFT), Question(2))).axes
    assert any(np.allclose(line.get_ydata(), np.log(2)) for line in axes.lines)


def test_a_wrong_shape_names_the_statistic(monkeypatch):
    add(monkeypatch, own_half_life)
    with pytest.raises(ValueError, match=r"own must have the shape \(1, 2\)"):
        centrality.report_table(MODEL, 1)
