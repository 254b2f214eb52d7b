"""The command line and the report show the same numbers, each beside the right name."""

import math
import re

import numpy as np
import pytest

import ctdash
from ctdash.cli.layout import as_text
from ctdash.exports.report import report
from ctdash.model.scenario import Scenario
from ctdash.results.advice.rankings import describe_targets, target_card
from ctdash.results.advice.scenarios import describe_intervention

# Worry raises Tension, by a link that lies between 0.5 and 1.5.
DRAWS = [[[-1, 0], [link, -1]] for link in np.linspace(0.5, 1.5, 201)]
MODEL = ctdash.Model([[-1, 0], [1, -1]], ["Worry", "Tension"], time_unit="hours", draws=DRAWS)
PUSH = Scenario((ctdash.Pulse("Worry", 1),), name="Push")


def rows_of(text, name):
    """The cells of each printed row that starts with this name."""
    rows = [re.split(r"\s{2,}", line.strip()) for line in text.splitlines()]
    return [row[1:] for row in rows if row[0] == name]


def test_a_benefit_is_rounded_by_its_interval_on_the_command_line_and_in_the_report():
    # The mean of link · t · exp(−t) up to t = 2.
    benefit = (1 - 3 * math.exp(-2)) / 2
    value, lower, upper = (f"{link * benefit:.2f}" for link in (1, 0.525, 1.475))
    text = as_text(describe_targets(MODEL, ctdash.targets(MODEL, 2), None).parts)
    assert rows_of(text, "Worry")[0][:3] == ["lower", f"{value} [{lower}, {upper}]", "over 99%"]
    assert f"<td>{value}<small>{lower} to {upper}</small></td>" in report(MODEL, 2)


def test_the_outcome_has_no_chance_of_being_the_best_target():
    card = target_card(ctdash.targets(MODEL, 2, "Tension"), "pulse")
    rows = [(row.name, row.chance, row.is_advised) for row in card.rows()]
    assert rows == [("Worry", "over 99%", True), ("Tension", "", False)]


@pytest.mark.parametrize("times", [[0.5, 2], [2, 0.5]])
def test_a_trajectory_is_listed_by_variable_and_time(times):
    text = as_text(describe_intervention(MODEL, PUSH, times, 8).parts)
    peak, worn_off, *states, end = rows_of(text, "Tension")
    for time, (label, state) in zip(times, states, strict=True):
        value, lower, upper = (f"{link * time * math.exp(-time):.2f}" for link in (1, 0.525, 1.475))
        assert (label, state) == (f"{time:g}", f"{value} [{lower}, {upper}]")
    assert peak == ["0.37 [0.19, 0.54]", "1 h"]
    assert worn_off[1] == "4.9 h"
    assert float(end[0].split()[0]) == 0
