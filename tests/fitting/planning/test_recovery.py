import numpy as np
import pytest
from numpy.testing import assert_allclose

from ctdash import Model
from ctdash.fitting.planning.recovery import Estimate, recovery

TRUTH = np.array([[-1.0, 0.0], [0.5, -0.1]])


def test_summaries_of_estimates_that_are_off_by_known_amounts():
    offsets = [-0.8, -0.1, 0.1, 0.4]
    estimates = [Estimate.of(Model(TRUTH + by, drift_se=np.full((2, 2), 0.1))) for by in offsets]
    found = recovery(TRUTH, estimates, attempts=5)
    assert_allclose(found.bias, -0.1)
    assert_allclose(found.sd, np.sqrt(0.78 / 3))
    assert_allclose(found.lower - TRUTH, np.percentile(offsets, 2.5))
    assert_allclose(found.upper - TRUTH, np.percentile(offsets, 97.5))
    assert_allclose(found.coverage, 0.5)
    # An interval on the wrong side of 0 finds nothing, and neither does the failed fit.
    assert_allclose(found.power, [[0.8, 0], [0.6, 0.4]])


@pytest.mark.parametrize("usable", [0, 1])
def test_too_few_fits_give_no_precision(usable):
    found = recovery(TRUTH, [Estimate.of(Model(TRUTH, drift_se=np.zeros((2, 2))))] * usable, attempts=4)
    assert np.isnan([found.bias, found.sd, found.lower, found.upper, found.coverage]).all()
    assert found.power[1, 0] == usable / 4
