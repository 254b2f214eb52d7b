"""Tables of differences, groups and refits: the direction of each arrow, and the rounding."""

import numpy as np

from ctdash import Model, Profile
from ctdash.analysis.bands import Band, Estimated, normal_band
from ctdash.analysis.comparing.differences import Difference
from ctdash.fitting.follow_up.changes import level_and_lingering_bands
from ctdash.fitting.result import Parameters
from ctdash.fitting.shown.group import Variation
from ctdash.model.estimates import Estimates
from ctdash.results.differences import Headings, all_effects, effects_table
from ctdash.results.fits.fit import parameters_table
from ctdash.results.fits.variation import variation_table
from ctdash.web.components.widgets import grid

NAMES = ("Stress", "Worry")
DRIFT = np.array([[-1, 0], [0.4321, -2]])


def rows(table):
    columns = [[cell.text for cell in column.cells] for column in table.shown()]
    return {label: cells for label, *cells in zip(*columns, strict=True)}


def test_both_sides_of_an_effect_are_rounded_as_their_difference():
    change = np.array([[0, 0], [0.2222, 0]])
    margins = np.array([[1, 1], [0.1, 1]])
    found = Difference(DRIFT, DRIFT + change, change, Band(change - margins, change + margins))
    shown = rows(effects_table("Drift", NAMES, found, Headings(), all_effects(2)))
    assert shown["Stress → Worry"] == ["0.43", "0.65", "0.22 [0.12, 0.32]"]
    assert shown["Worry → Stress"] == ["0.0", "0.0", "0.0 [−1.0, 1.0]"]
    assert shown["Worry → itself"][0] == "−2.0"


def test_a_fits_grid_is_rounded_by_its_intervals():
    margins = np.array([[1, 0.1], [0.01, 0.1]])
    shown = grid("fitted", NAMES, DRIFT, intervals=Band(DRIFT - margins, DRIFT + margins))
    assert shown.texts == [["−1.0", "0.00"], ["0.432", "−2.00"]]


def test_the_effect_that_varies_most_comes_first():
    sds = np.array([[0.1, 0.2], [0.5, 0.3]])
    variation = Variation(NAMES, Estimated(sds - 0.1, sds + 0.1, sds), {})
    typical = Model(DRIFT, NAMES, drift_se=np.full((2, 2), 0.01))
    shown = rows(variation_table(typical, variation, "persons"))
    assert list(shown) == ["Stress → Worry", "Worry → itself", "Worry → Stress", "Stress → itself"]
    assert shown["Stress → Worry"] == ["0.432", "0.50 [0.40, 0.60]"]


def test_parameters_of_any_size_keep_two_digits_of_their_standard_errors():
    estimates = np.array([0.0012345, 512.345])
    errors = np.array([0.000123, 12.3])
    found = Parameters(("drift", "mean"), estimates, np.diag(errors**2), normal_band(estimates, errors))
    assert rows(parameters_table(found)) == {
        "drift": ["0.00123 [0.00099, 0.00148]", "0.00012"],
        "mean": ["512 [488, 536]", "12"],
    }


def test_parameters_without_standard_errors_are_still_shown():
    found = Parameters(("drift",), np.array([-0.12345]), None, None)
    assert rows(parameters_table(found)) == {"drift": ["−0.123", "–"]}


def test_a_refit_is_rounded_by_each_fits_own_interval_of_the_same_variable():
    known = Profile(estimates=Estimates(level=(5, 4, 6)))
    earlier = Model(DRIFT, NAMES[::-1], profiles=[known, Profile()])
    bands = level_and_lingering_bands(earlier, Model(DRIFT, NAMES))
    np.testing.assert_array_equal(bands["level_before"].lower, [np.nan, 4])
    assert np.isnan(bands["level"].lower).all()
