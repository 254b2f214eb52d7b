from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctdash import Model
from ctdash.analysis.bands import Band
from ctdash.figures.charts import untyped
from ctdash.figures.geometry.names import short_names, text_width
from ctdash.figures.networks import ct_network, dt_network
from ctdash.model.edits import with_profile


def dense(p, seed=0):
    return Model(np.random.default_rng(seed).normal(0, 0.1, (p, p)) - np.eye(p))


def arrows_of(drawn, frame=0):
    """The (outcome, cause) of those between variables."""
    cells, values = (
        untyped(drawn[key]).reshape(len(untyped(drawn["dts"])), -1)[frame] for key in ("cells", "values")
    )
    pairs = {divmod(cell, len(drawn["nodes"])) for cell in cells[values != 0].tolist()}
    return {(outcome, cause) for outcome, cause in pairs if outcome != cause}


def between(chosen):
    return {(outcome, cause) for outcome, cause in np.argwhere(chosen).tolist() if outcome != cause}


@pytest.mark.parametrize(("p", "count"), [(6, 20), (8, 24), (12, 30), (30, 30)])
def test_the_choice_of_arrows(p, count):
    model, total = dense(p), p * (p - 1)
    sizes, band = np.abs(model.drift), Band(model.drift - 0.15, model.drift + 0.15)
    least = np.sort(sizes[~np.eye(p, dtype=bool)])[-count]
    for arrows, expected in {"strongest": sizes >= least, "clear": sizes > 0.15}.items():
        drawn = ct_network(model, intervals=band, arrows=arrows)
        assert arrows_of(drawn) == between(expected)
        assert f"{len(between(expected))} of {total} shown" in drawn["note"]
    assert arrows_of(ct_network(model, arrows="all")) == between(sizes)


def test_without_intervals_the_strongest_stand_in_and_say_so():
    drawn = ct_network(dense(12), arrows="clear")
    assert arrows_of(drawn) == arrows_of(ct_network(dense(12)))
    assert drawn["note"].startswith("No intervals here. Weak arrows")


def test_each_frame_counts_its_own_clear_arrows():
    lagged = np.array([[[1, 0.3], [0.1, 1]], [[1, 0.3], [0.3, 1]]])
    drawn = dt_network(
        dense(2), np.array([1, 2]), lagged, band=Band(lagged - 0.2, lagged + 0.2), arrows="clear"
    )
    assert [arrows_of(drawn, frame) for frame in (0, 1)] == [{(0, 1)}, {(0, 1), (1, 0)}]
    notes = [drawn["notes"]["texts"][k] for k in drawn["notes"]["at"]]
    assert notes == ["Arrows that could be zero are hidden: 1 of 2 shown.", ""]


def places_of(drawn):
    return np.array([complex(*node["position"]) for node in drawn["nodes"]])


@pytest.mark.parametrize("p", [6, 9, 12])
def test_a_shuffled_cycle_runs_around_the_ring(p):
    for seed in range(10):
        order, drift = np.random.default_rng(seed).permutation(p), -np.eye(p)
        drift[np.roll(order, 1), order] = 0.4
        seats = np.angle(places_of(ct_network(Model(drift)))).argsort().argsort()
        assert set((seats[order] - seats[np.roll(order, 1)]) % p) in ({1}, {p - 1})


@pytest.mark.parametrize("p", [12, 18, 30])
def test_groups_lie_together_in_both_networks(p):
    rng = np.random.default_rng(p)
    group = rng.permutation(p) // 6
    together = group[:, None] == group
    model = Model(rng.normal(0, np.where(together, 0.2, 0.01)) - 2 * np.eye(p))
    places = places_of(ct_network(model))
    distances = np.abs(places[:, None] - places)
    assert distances[together & (distances > 0)].mean() < 0.75 * distances[~together].mean()
    assert (places == places_of(dt_network(model, np.ones(1), rng.random((1, p, p)), (3,)))).all()


@pytest.mark.parametrize("p", [1, 3, 5, 7, 13, 31, 100])
def test_nodes_never_overlap_in_the_least_box(p):
    for model in (dense(p), Model(-np.eye(p))):
        drawn = ct_network(model)
        for first, second in combinations(places_of(drawn), 2):
            gaps = np.abs([(first - second).real, (first - second).imag]) * drawn["reach"]
            assert gaps[0] > drawn["node"]["width"] or gaps[1] > drawn["node"]["height"]


def test_a_placed_node_wins_and_the_one_beneath_makes_way():
    model = dense(8)
    before = places_of(ct_network(model))
    moved = with_profile(model, 2, position=(before[5].real, before[5].imag))
    assert places_of(ct_network(moved)).tolist() == before[[0, 1, 5, 3, 4, 2, 6, 7]].tolist()


def test_nodes_that_a_file_places_beyond_the_box_move_in_together():
    model = dense(3)
    for k, position in enumerate([(-4, 0.5), (0, -1), (2, 1)]):
        model = with_profile(model, k, position=position)
    assert places_of(ct_network(model)).tolist() == [-1 + 0.5j, -1j, 0.5 + 1j]


@pytest.mark.parametrize("lines", [1, 2])
@pytest.mark.parametrize(
    ("frame", "parts"),
    [
        ("How much did you feel {} since the last beep?", ["sad", "calm", "tense"]),
        ("questionnaire_depression_item_{}", ["1", "2", "11"]),
        ("PHQ item {} in the morning of that day", ["1", "2", "3"]),
        ("今日の気分についての質問：{}の程度を答えてください", ["不安", "疲労", "怒り"]),
    ],
)
def test_short_names_keep_what_tells_them_apart(frame, parts, lines):
    labels = short_names([frame.format(part) for part in parts] + ["Sleep"], 14 / lines, lines)
    assert all(part in label for part, label in zip(parts, labels, strict=False))
    assert labels[-1] == "Sleep"


@given(
    st.lists(st.text("ab W_気", min_size=1, max_size=40), min_size=1, max_size=12, unique=True),
    st.integers(1, 2),
)
def test_short_names_fit_and_differ(ends, lines):
    labels = short_names([f"A long common start {end} and end" for end in ends], 8, lines)
    assert len(set(labels)) == len(ends)
    assert max(map(text_width, labels)) <= 8.01
