import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ctdash.discovery.inputs import WideData
from ctdash.discovery.search import independence
from ctdash.model import InputError


def make_tests(values, categorical=()):
    size = values.shape[1]
    names = tuple(f"v{k:03}" for k in range(size))
    return independence.tests_for(WideData(names, values.astype(float), np.isin(range(size), categorical)))


def residuals(values, predictors):
    design = np.column_stack([np.ones(len(values)), predictors])
    return values - design @ np.linalg.lstsq(design, values)[0]


def fisher_p(r, spare):
    return 2 * stats.norm.sf(abs(np.arctanh(r)) * np.sqrt(spare))


@pytest.mark.parametrize("given", [(), (2,), (4, 2, 3)])
@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1e8, 1), (0, 1e-200), (0, 1e200)])
def test_fishers_z_matches_regression_in_any_units(given, offset, scale):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(80, 5)) + 0.6 * rng.normal(size=(80, 1))
    r = np.corrcoef(residuals(values[:, :2], values[:, given]).T)[0, 1]
    found = make_tests(values * scale + offset).p_value(0, 1, given)
    assert found == pytest.approx(fisher_p(r, 80 - len(given) - 3), rel=1e-5)


def test_a_correlation_uses_the_rows_that_have_both():
    rng = np.random.default_rng(1)
    values = rng.normal(size=(90, 3)) + rng.normal(size=(90, 1))
    values[rng.random(values.shape) < 0.2] = np.nan
    both = pd.DataFrame(values[:, :2]).dropna()
    assert make_tests(values).p_value(0, 1) == pytest.approx(fisher_p(both.corr()[0][1], len(both) - 3))


def test_gaps_do_not_link_strongly_correlated_variables():
    rng = np.random.default_rng(2)
    p_values = []
    for _ in range(600):
        values = rng.normal(size=(500, 5))
        for k in range(1, 5):
            values[:, k] = 0.9 * values[:, k - 1] + 0.44 * values[:, k]
        values[rng.random(values.shape) < 0.1] = np.nan
        p_values.append(make_tests(values).p_value(1, 3, (0, 2, 4)))
    assert 0.02 < np.mean(np.array(p_values) < 0.05) < 0.08


def test_rows_that_are_missing_altogether_cost_only_themselves():
    values = np.random.default_rng(3).normal(size=(100, 4)).cumsum(axis=1)
    padded = np.vstack([values, np.full((100, 4), np.nan)])
    assert make_tests(padded).p_value(0, 2, (1, 3)) == pytest.approx(make_tests(values).p_value(0, 2, (1, 3)))


def test_variables_that_never_meet_neither_link_nor_separate():
    values = np.random.default_rng(4).normal(size=(200, 3)).cumsum(axis=1)
    values[:100, 1] = values[100:, 2] = np.nan
    tests = make_tests(values)
    assert tests.p_value(1, 2) == 1
    assert tests.p_value(0, 1, (2,)) == 0


def test_a_determined_variable_is_independent_and_adds_nothing_to_a_set():
    values = np.random.default_rng(5).normal(size=(60, 5))
    values[:, 4] = values[:, 2] + values[:, 3]
    tests = make_tests(values)
    assert tests.p_value(4, 0, (2, 3)) == pytest.approx(1)
    assert tests.p_value(0, 1, (2, 3, 4)) == pytest.approx(tests.p_value(0, 1, (2, 3)))


@pytest.mark.parametrize("given", [(), (2,), (3, 2)])
def test_g_squared_matches_scipy_on_complete_rows(given):
    rng = np.random.default_rng(6)
    values = rng.integers(0, [3, 4, 2, 3], (600, 4)).astype(float)
    values[values[:, 2] == 0, 0] %= 2  # An empty row in some strata.
    values[rng.random(values.shape) < 0.1] = np.nan
    frame = pd.DataFrame(values).dropna(subset=[0, 1, *given]).assign(everyone=0)
    strata = [
        stats.chi2_contingency(pd.crosstab(rows[0], rows[1]), correction=False, lambda_="log-likelihood")
        for _, rows in frame.groupby(["everyone", *given])
    ]
    expected = stats.chi2.sf(sum(s.statistic for s in strata), sum(s.dof for s in strata))
    assert make_tests(values, range(4)).p_value(0, 1, given) == pytest.approx(expected)


def test_mixed_test_matches_wilks_lambda_from_regression():
    rng = np.random.default_rng(7)
    values = np.column_stack([rng.integers(0, [3, 4, 3], (200, 3)), rng.normal(size=200)])
    x, y, z = (np.eye(levels)[values[:, k].astype(int), :-1] for k, levels in enumerate([3, 4, 3]))
    z = np.column_stack([z, values[:, 3]])
    full, reduced = residuals(y, np.column_stack([z, x])), residuals(y, z)
    wilks = np.linalg.det(full.T @ full) / np.linalg.det(reduced.T @ reduced)
    expected = stats.chi2.sf(-(200 - 3 - 1 - (2 + 3 + 1) / 2) * np.log(wilks), 6)
    assert make_tests(values, range(3)).p_value(0, 1, (2, 3)) == pytest.approx(expected)


def test_a_batch_gives_what_single_tests_give():
    rng = np.random.default_rng(8)
    values = np.column_stack([rng.integers(0, [2, 3, 3, 4, 9], (300, 5)), rng.normal(size=(300, 2))])
    values[rng.random(values.shape) < 0.05] = np.nan
    tests = make_tests(values, range(5))
    asked = np.array([rng.permutation(7)[:4] for _ in range(200)])
    single = [tests.p_value(x, y, tuple(given)) for x, y, *given in asked]
    assert np.exp(tests.log_p_values(asked[:, 0], asked[:, 1], asked[:, 2:])) == pytest.approx(single)


@pytest.mark.parametrize("categorical", [(), range(3)])
def test_links_are_ranked_even_where_p_rounds_to_zero(categorical):
    rng = np.random.default_rng(9)
    values = rng.integers(0, 2, (20_000, 1)) ^ (rng.random((20_000, 3)) < [0, 0.05, 0.1])
    log_p = make_tests(values, categorical).log_p_values(
        np.zeros(2, int), np.array([1, 2]), np.empty((2, 0), int)
    )
    assert -np.inf < log_p[0] < log_p[1] < -700


def test_too_many_categories_are_refused():
    with pytest.raises(InputError, match="merge categories"):
        make_tests(np.tile(np.arange(20)[:, None], 400), range(400))
