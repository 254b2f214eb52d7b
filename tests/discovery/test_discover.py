import pickle

import numpy as np
import pandas as pd
import pytest

import ctdash
from ctdash.discovery.preparing.hierarchy import hierarchy_of
from ctdash.discovery.search.arrows import Link
from ctdash.discovery.search.roll_up import roll_up
from ctdash.model.variable_table import VariableEntry, VariableTable
from ctdash.wording.discovery import network_sentence


def simulated(causes, rows=2000, seed=0):
    rng, columns = np.random.default_rng(seed), {}
    for name, parents in causes.items():
        columns[name] = rng.normal(size=rows) + sum(0.6 * columns[parent] for parent in parents)
    return pd.DataFrame(columns)


def random_data(seed, size=25, rows=300):
    rng = np.random.default_rng(seed)
    causes = {f"v{k}": [f"v{j}" for j in rng.permutation(k)[: rng.integers(4)]] for k in range(size)}
    return simulated(causes, rows, seed)


def arrows(found):
    return {
        (link.source, link.target)
        if link.oriented_by != "unknown"
        else frozenset(link[1:3]): link.oriented_by
        for link in found.links.itertuples()
    }


def pairs(found):
    return {frozenset(pair) for pair in arrows(found)}


def with_parents(**parents):
    return VariableTable(tuple(VariableEntry(name, parent=parent) for name, parent in parents.items()))


Y_SHAPE = {"a": "", "b": "", "c": "ab", "d": "c", "e": "", "f": "e"}


def test_each_link_says_how_it_was_oriented():
    found = pickle.loads(pickle.dumps(ctdash.discover(simulated(Y_SHAPE))))
    assert arrows(found) == {
        ("a", "c"): "collider",
        ("b", "c"): "collider",
        ("c", "d"): "propagation",
        frozenset("ef"): "unknown",
    }
    assert (
        network_sentence(found.network) == "6 nodes and 4 links. Directions: 3 from the data and 1 unknown."
    )
    assert [found.markov_boundary(name) for name in "acde"] == [("b", "c"), ("a", "b", "d"), ("c",), ("f",)]


def test_the_ranking_guesses_what_is_left_and_adds_no_one_to_a_boundary():
    found = ctdash.discover(simulated({"z": "", "a": "z", "b": "", "c": "ab"}))
    assert arrows(found)["a", "z"] == "ranking"
    assert found.markov_boundary("z") == ("a",)


def test_paths_and_frames_give_the_same(tmp_path):
    frame, table = simulated(Y_SHAPE), pd.DataFrame({"variable": ["e", "f", "a"], "epoque": [1, 2, None]})
    frame.to_csv(tmp_path / "data.csv", index=False)
    table.to_csv(tmp_path / "table.csv", index=False)
    found = arrows(ctdash.discover(frame, table))
    assert found["e", "f"] == "epoque"
    assert found == arrows(ctdash.discover(tmp_path / "data.csv", str(tmp_path / "table.csv")))


@pytest.mark.parametrize("given", [([[1, 2]],), (simulated(Y_SHAPE), {"a": 1})])
def test_other_types_are_refused(given):
    with pytest.raises(ctdash.InputError, match="DataFrame"):
        ctdash.discover(*given)


@pytest.mark.parametrize("seed", range(4))
def test_neither_the_order_nor_the_names_of_columns_matter(seed):
    frame, rng = random_data(seed), np.random.default_rng(seed)
    found, shuffled = ctdash.discover(frame), rng.permutation(frame.columns).tolist()
    pd.testing.assert_frame_equal(found.links, ctdash.discover(frame[shuffled]).links)
    renamed = ctdash.discover(frame.set_axis(shuffled, axis=1))
    renamed.links[["source", "target"]] = renamed.links[["source", "target"]].map(
        dict(zip(shuffled, frame.columns, strict=True)).get
    )
    assert arrows(renamed) == arrows(found)


@pytest.mark.parametrize("seed", range(4))
def test_even_wrong_epoques_are_never_violated(seed):
    frame, rng = random_data(seed), np.random.default_rng(seed)
    times = {name: [None, 1, 2, 3][rng.integers(4)] for name in frame}
    table = VariableTable(tuple(VariableEntry(name, epoque=time) for name, time in times.items()))
    links = ctdash.discover(frame, table).links
    gaps = links["target"].map(times) - links["source"].map(times)
    assert (gaps > 0).any()
    assert not (gaps < 0).any()
    assert ((gaps > 0) == (links["oriented_by"] == "epoque")).all()


def test_parts_are_rolled_up_into_a_parent_that_was_not_measured():
    frame = simulated({"p": "", "q": "p", "r": "", "y": "qr"})
    found = ctdash.discover(frame, with_parents(p="gene", q="gene", r="gene"))
    assert found.network.nodes == ("gene", "y")
    assert arrows(found) == {("gene", "y"): "collider"}
    assert [what for what, _ in found.removed] == ["p", "q", "r", "p — q"]
    with pytest.raises(ctdash.InputError, match="rolled up into “gene”"):
        found.markov_boundary("p")


@pytest.mark.parametrize("n_parts", [2, 3, 4, 20])
def test_a_total_beside_its_parts_hides_no_link_and_adds_none(n_parts):
    parts, rng = [f"s{k}" for k in range(n_parts)], np.random.default_rng(1)
    frame = simulated({"x": ""} | dict.fromkeys(parts, "") | {"s0": "x", "u": ["s1"], "v": ["s1"]}, rows=800)
    frame["total"] = frame[parts].sum(axis=1)
    for effect in "yz":
        frame[effect] = frame["total"] / frame["total"].std() + rng.normal(size=800)
    found = ctdash.discover(frame, with_parents(**dict.fromkeys(parts, "total")))
    assert found.network.nodes == ("total", *"uvxyz")
    assert pairs(found) == {frozenset(["total", other]) for other in "uvxyz"}


def test_a_total_that_the_table_does_not_declare_is_pointed_out():
    frame = simulated(dict.fromkeys("abc", ""))
    notes = ctdash.discover(frame.assign(mean=frame.mean(axis=1).round(2))).notes
    assert "1 variable (mean), the values follow exactly" in " ".join(notes)


def test_epoques_pass_between_parts_and_parents():
    entries = [
        *(VariableEntry("a", parent="A"), VariableEntry("A", epoque=1)),
        *(VariableEntry("b1", epoque=2, parent="B"), VariableEntry("b2", parent="B")),
        *(VariableEntry("c1", epoque=1, parent="C"), VariableEntry("c2", epoque=3, parent="C")),
    ]
    hierarchy = hierarchy_of(["a", "b1", "b2", "c1", "c2"], {entry.name: entry for entry in entries})
    assert (hierarchy.epoques, hierarchy.node_epoques) == ((1, 2, 2, 1, 3), (1, 2, None))
    assert hierarchy.timeless == ("C",)
    links, _ = roll_up(hierarchy, [[Link(3, 1, "epoque", 0.1), Link(1, 4, "epoque", 0.01)]])
    assert links == [Link(1, 2, "unknown", 0.01)]


def test_an_empty_network_is_a_result():
    frame = simulated(dict.fromkeys("abc", ""))
    found = ctdash.discover(frame)
    assert list(found.to_frame()) == ["source", "target", "oriented_by", "p"]
    assert found.links.empty
    assert found.markov_boundary("a") == ()
    assert found.notes[0].startswith("No link was found")
    assert ctdash.link_stability(frame).empty


@pytest.mark.parametrize(("items", "rows"), [(3, 1000), (8, 2000), (10, 150), (100, 200), (30, 2000)])
def test_items_of_one_factor_suggest_a_hidden_cause(items, rows):
    frame = simulated({"f": ""} | {f"item{k}": "ff" for k in range(items)}, rows).drop(columns="f")
    assert "A hidden cause is likely" in " ".join(ctdash.discover(frame).notes)


@pytest.mark.parametrize("seed", range(4))
def test_a_sparse_dag_suggests_none(seed):
    assert "hidden cause" not in " ".join(ctdash.discover(random_data(seed, 40, 1000)).notes)


def test_the_notes_say_when_a_cap_applied():
    frame = simulated(Y_SHAPE)
    assert ctdash.discover(frame).notes == ()
    for options, words in (
        ({"max_conditioning": 0}, "sets (0) applied"),
        ({"max_members": 1}, "members (1) applied"),
    ):
        assert words in " ".join(ctdash.discover(frame, options=ctdash.SearchOptions(**options)).notes)


def test_strong_links_are_stable_and_a_weak_one_is_not():
    frame, shares = simulated(Y_SHAPE | {"g": ""}), []
    frame["g"] += (0.075 - frame["g"].corr(frame["f"])) * frame["f"] / frame["f"].std()
    found = ctdash.link_stability(frame, resamples=30, progress=shares.append)
    pd.testing.assert_frame_equal(found.iloc[:, :4], ctdash.discover(frame).links)
    pd.testing.assert_frame_equal(found, ctdash.link_stability(frame, resamples=30))
    weak = (found[["source", "target"]] == "g").any(axis=1)
    assert 0.2 < found["stability"][weak].item() < 0.9
    assert (found["stability"][~weak] == 1).all()
    assert (found["direction_stability"].isna() == (found["oriented_by"] == "unknown")).all()
    assert found["direction_stability"][:3].min() > 0.7
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)


def test_a_sample_may_leave_a_rare_column_constant():
    frame = simulated(Y_SHAPE, rows=200).assign(rare=["yes"] + ["no"] * 199, few=[2.5] + [0.0] * 199)
    assert ctdash.link_stability(frame, resamples=10)["stability"].max() == 1
