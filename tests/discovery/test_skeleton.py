import pickle
from itertools import combinations
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from benchmarks.wide_data import mixed, one_factor, synthetic
from ctdash import discover
from ctdash.discovery.inputs import SearchOptions, WideData
from ctdash.discovery.search import independence
from ctdash.discovery.search.separation import separating_sets
from ctdash.discovery.search.skeleton import learn_skeleton
from ctdash.model import InputError

EXACT = SearchOptions(max_conditioning=None, max_members=None, both_ends=True)
ALARM = Path("../shared/data/alarm.csv")


class Answers(independence.Tests):
    def __init__(self, p_value):
        self.answer = p_value

    def log_p_values(self, x, y, given):
        asked = zip(x.tolist(), y.tolist(), given.tolist(), strict=True)
        return np.log([self.answer(first, second, set(members)) for first, second, members in asked])


def oracle(dag):
    return Answers(lambda x, y, given: 1.0 if nx.is_d_separator(dag, x, y, given) else 1e-30)


def numbers(values):
    size = values.shape[1]
    return WideData(tuple(f"v{k:03}" for k in range(size)), np.asarray(values), np.zeros(size, bool))


def links_from(tests, size, options):
    return learn_skeleton(numbers(np.empty((0, size))), options, tests=tests).links.tolist()


@pytest.mark.parametrize("seed", range(40))
def test_an_oracle_gives_the_exact_skeleton_and_colliders(seed):
    rng = np.random.default_rng(seed)
    dag = nx.empty_graph(9, nx.DiGraph)
    density = rng.uniform(0.1, 0.6)
    dag.add_edges_from(arc for arc in combinations(rng.permutation(9).tolist(), 2) if rng.random() < density)
    assert links_from(oracle(dag), 9, EXACT) == sorted(map(sorted, dag.edges))

    near = [set(nx.all_neighbors(dag, node)) for node in range(9)]
    apart = [(x, y) for x, y in combinations(range(9), 2) if y not in near[x]]
    for (x, y), members in separating_sets(oracle(dag), near, apart, EXACT).items():
        assert nx.is_d_separator(dag, x, y, set(members))
        for middle in near[x] & near[y]:
            assert (middle not in members) == (dag.has_edge(x, middle) and dag.has_edge(y, middle))


def plain_hiton(tests, target, size, options):
    def largest_p(variable, members):
        pool = [member for member in members if member != variable]
        sets = (s for k in range(options.max_conditioning + 1) for s in combinations(pool, k))
        worst[variable] = max(worst.get(variable, 0), *(tests.p_value(target, variable, s) for s in sets))
        return worst[variable]

    worst, members, waiting = {}, [], set(range(size)) - {target}
    while waiting := {v for v in waiting if largest_p(v, members) < options.level}:
        if len(members) == options.max_members:
            break
        members.append(min(waiting, key=worst.get))
        waiting.remove(members[-1])
    for member in list(members):
        if largest_p(member, members) >= options.level:
            members.remove(member)
    return {variable: worst[variable] for variable in (*members, *waiting)}


@pytest.mark.parametrize(("seed", "max_members"), [(0, 12), (1, 12), (2, 2), (3, 1)])
def test_matches_one_variable_at_a_time(seed, max_members):
    data = numbers(synthetic(14, 300, seed)[0].to_numpy())
    options = SearchOptions(level=0.05, fdr=None, max_members=max_members, both_ends=True)
    kept = [plain_hiton(independence.tests_for(data), target, 14, options) for target in range(14)]
    expected = [[x, y] for x, y in combinations(range(14), 2) if y in kept[x] and x in kept[y]]
    skeleton = learn_skeleton(data, options)
    assert skeleton.links.tolist() == expected
    assert np.log(skeleton.p_values) == pytest.approx(
        np.log([min(kept[x][y], kept[y][x]) for x, y in expected])
    )


def test_false_discoveries_are_counted_over_all_pairs():
    # Of 45 pairs, the k-th smallest p must be at most k × 0.00111.
    p_values = {(0, 1): 0.002, (2, 3): 0.0021, (4, 5): 0.004}
    tests = Answers(lambda x, y, given: p_values.get((min(x, y), max(x, y)), 0.5))
    assert links_from(tests, 10, SearchOptions()) == [[0, 1], [2, 3]]
    assert len(links_from(tests, 10, SearchOptions(fdr=None))) == 3


@pytest.mark.parametrize(("separation", "stays"), [(0.2, True), (0.4, False)])
def test_a_one_sided_link_goes_only_if_clearly_separated(separation, stays):
    def p_value(x, y, given):
        if {x, y} == {0, 1}:
            return separation if given else 1e-5
        return 1e-9 if {x, y} == {1, 2} else 0.9

    assert ([0, 1] in links_from(Answers(p_value), 3, SearchOptions())) == stays
    assert links_from(Answers(p_value), 3, SearchOptions(both_ends=True)) == [[1, 2]]


def test_the_separating_set_has_the_largest_p():
    p_values = {(): 0.001, (2,): 0.2, (3,): 0.4, (2, 3): 0.3}
    tests = Answers(lambda x, y, given: p_values[tuple(sorted(given))])
    near = [{2, 3}, {2}, {0, 1}, {0}]
    assert separating_sets(tests, near, [(0, 1)], SearchOptions()) == {(0, 1): (3,)}
    assert separating_sets(tests, near, [(0, 1)], SearchOptions(level=0.5)) == {(0, 1): None}


def test_one_factor_gives_a_complete_graph_and_says_that_the_caps_applied():
    skeleton = learn_skeleton(numbers(one_factor(100, 2000, 0)[0].to_numpy()), SearchOptions())
    assert len(skeleton.links) == 4950
    assert skeleton.capped == skeleton.size_capped == tuple(range(100))


def test_a_chain_meets_no_cap_and_reports_progress():
    shares = []
    data = numbers(np.random.default_rng(0).normal(size=(500, 4)).cumsum(axis=1))
    skeleton = pickle.loads(pickle.dumps(learn_skeleton(data, SearchOptions(), shares.append)))
    assert skeleton.links.tolist() == [[0, 1], [1, 2], [2, 3]]
    assert skeleton.capped == skeleton.size_capped == ()
    assert shares == sorted(shares) and shares[-1] == pytest.approx(1)


def test_a_search_that_could_not_finish_is_refused():
    with pytest.raises(InputError, match="Lower the cap"):
        separating_sets(Answers(lambda *_: 1e-9), [set(range(2, 300))] + [set()] * 299, [(0, 1)], EXACT)


@pytest.mark.parametrize("categories", [None, "even", "rare"])
def test_noise_gives_next_to_no_links(categories):
    rng, shape = np.random.default_rng(0), (163, 100)
    draws = {
        None: rng.normal(size=shape),
        "even": rng.integers(0, 10, shape),
        "rare": rng.geometric(0.45, shape) - 1,
    }
    data = numbers(draws[categories].astype(float))
    data.categorical[:] = categories is not None
    assert len(learn_skeleton(data, SearchOptions()).links) <= 1


def test_column_order_does_not_matter():
    frame, _ = mixed(30, 300, 0)
    pd.testing.assert_frame_equal(discover(frame).links, discover(frame[frame.columns[::-1]]).links)


@pytest.mark.skipif(not ALARM.exists(), reason="needs the ALARM data")
def test_alarm():
    found = {frozenset(link) for link in discover(ALARM).links[["source", "target"]].to_numpy()}
    true = set(map(frozenset, pd.read_csv(ALARM.with_name("alarm_arcs.csv")).to_numpy()))
    assert 2 * len(found & true) / (len(found) + len(true)) >= 0.93
