import io
import xml.etree.ElementTree as ET
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from tests.browser.driver import CY


@pytest.fixture
def researcher(new_person):
    return new_person().visit("?page=discover")


def collider_data(rows=1500):
    """a → c ← b, and c → d; `still` never varies."""
    a, b, c, d = np.random.default_rng(3).normal(size=(4, rows))
    c = c + 0.7 * a + 0.7 * b
    return pd.DataFrame({"d": d + 0.7 * c, "a": a, "still": 1, "c": c, "b": b}).to_csv(index=False).encode()


def visible_nodes(user, id, without):
    script = f"([id, without]) => {CY}.nodes().not(without).map(node => node.data('name'))"
    return set(user.page.evaluate(script, [id, without]))


def test_from_wide_data_to_oriented_links(researcher):
    researcher.upload(collider_data(), "wide.csv", "open-wide")
    assert "still will be set aside" in researcher.text("#step-variables")
    researcher.click("#discover")
    assert set(researcher.arrows("causal-network")) == {("a", "c"), ("b", "c"), ("c", "d")}
    assert "still" in researcher.click("#set-aside summary").text("#set-aside")
    assert researcher.choose("#boundary-outcome", "a").text("#boundary") == "b and c"
    assert "100%" in researcher.click("#resample").text("#links")
    links = pd.read_csv(io.BytesIO(researcher.download(lambda: researcher.click("#save-links"))))
    assert dict(zip(links.source, links.oriented_by, strict=True)) == {
        "a": "collider",
        "b": "collider",
        "c": "propagation",
    }
    graph = nx.read_graphml(io.BytesIO(researcher.download(lambda: researcher.click("#save-graphml"))))
    assert graph.number_of_edges() == 3
    assert ET.fromstring(
        researcher.download(lambda: researcher.press_button("SVG", "#causal-network-save"))
    ).tag.endswith("svg")


def test_epoques_typed_on_the_page_orient_the_links_and_a_cycle_is_refused(researcher):
    researcher.upload(collider_data(), "wide.csv", "open-wide")
    researcher.enter('[aria-label="epoque of d"]', "1").enter('[aria-label="epoque of c"]', "2")
    researcher.enter('[aria-label="parent of a"]', "a")
    assert "cycle" in researcher.text("#variables-error")
    table = pd.read_csv(
        io.BytesIO(researcher.download(lambda: researcher.click("#save-variable-table"))), index_col=0
    )
    assert table.epoque[["d", "c"]].tolist() == [1, 2]
    assert ("d", "c") in researcher.click("#discover").arrows("causal-network")


def test_a_variable_table_that_names_a_missing_column_keeps_the_data(researcher):
    researcher.upload(collider_data(), "wide.csv", "open-wide").upload(
        b"variable,epoque\nghost,1", id="open-table"
    )
    assert "ghost" in researcher.text("#discover-error")
    assert researcher.has("#variable-table")


def test_noise_gives_an_empty_network_in_every_step(researcher):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 6)), columns=list("abcdef"))
    researcher.upload(noise.to_csv(index=False).encode(), "noise.csv", "open-wide").click("#discover")
    assert researcher.arrows("causal-network") == {}
    for step in ("2. Its properties", "3. Its weak points"):
        assert "nan" not in researcher.press_button(step).text("main").lower().split()


def test_an_edge_list_falls_apart_at_its_hub(researcher):
    edges = "from,to\n" + "\n".join(f"hub,{leaf}" for leaf in "abcd") + "\nd,e"
    researcher.upload(edges.encode(), "edges.csv", "open-edges").page.fill("#causal-network-search", "E")
    assert visible_nodes(researcher.settle(), "causal-network", ".far") == {"d", "e"}
    researcher.press_button("3. Its weak points").requests.clear()
    before = researcher.text("#falling-network-state")
    researcher.slide("#falling-network-removed", 1)
    assert visible_nodes(researcher, "falling-network", ".removed") == set("abcde")
    assert researcher.text("#falling-network-state") != before
    assert researcher.requests == []


def test_the_example_goes_through_all_three_steps(researcher):
    assert "simulated" in researcher.click("#wide-example").text("#discover-form").lower()
    assert researcher.click("#discover").has("#removed")
    whole = researcher.press_button("2. Its properties").text("#properties")
    assert researcher.choose("#part", "up to époque 2").text("#properties") != whole
    researcher.press_button("3. Its weak points")
    book = researcher.download(lambda: researcher.click("#save-weak-points"))
    assert len(pd.read_excel(io.BytesIO(book), None, engine="openpyxl")) > 2


def test_what_was_not_read_is_said(researcher):
    researcher.upload(collider_data(200) + b"Total,1,200,1,1\n", "wide.csv", "open-wide")
    researcher.upload(b"variable,parent,Asked by\na,,me\nc,NA,me\nd,NA,me\n", "table.csv", "open-table")
    assert "Row 202 sums up" in researcher.text("#step-variables")
    assert "Not read from the Variable Table: “Asked by”" in researcher.text("#step-variables")
    assert researcher.click("#discover").text("#links").count("NA") == 2


def test_the_page_outlives_a_file_that_crashes_its_reader(researcher):
    damaged = Path(__file__).parents[1] / "readers/samples/damaged.sav"
    assert "SPSS file is cut short or damaged" in researcher.upload(
        damaged.read_bytes(), "a.sav", "open-wide"
    ).text("body")
    assert "still will be set aside" in researcher.upload(collider_data(), "wide.csv", "open-wide").text(
        "#step-variables"
    )


def test_the_variable_table_stays_with_its_data_and_an_error_does_not(researcher):
    def epoques():
        return [researcher.page.input_value(f'[aria-label="epoque of {name}"]') for name in "ad"]

    researcher.upload(collider_data(), "wide.csv", "open-wide")
    researcher.drop("#open-table", {"table.csv": "variable,epoque\na,1\nstill,1\nd,2"})
    researcher.enter('[aria-label="epoque of d"]', "3").enter('[aria-label="parent of a"]', "a")
    assert researcher.has("#variables-error")
    researcher.upload(collider_data(), "wide.csv", "open-wide")
    assert epoques() == ["1", "3"]
    assert not researcher.has(".error")

    corrected = pd.read_csv(io.BytesIO(collider_data(900))).drop(columns="still")
    researcher.drop("#step-variables", {"corrected.csv": corrected.to_csv(index=False)})
    assert epoques() == ["1", "3"]
    assert "4 variables, as in table.csv, 1 changed by you" in researcher.text("#step-variables")
    researcher.click("#reset-variable-table")
    assert epoques() == ["", ""]

    researcher.enter('[aria-label="epoque of d"]', "3")
    other = corrected.rename(columns={"b": "x", "c": "y"})
    researcher.upload(other.to_csv(index=False).encode(), "other.csv", "open-wide")
    assert epoques() == ["", ""]


def test_a_saved_part_and_reopened_links_say_what_they_are(researcher):
    researcher.click("#wide-example").click("#discover")
    links = researcher.download(lambda: researcher.click("#save-links"))
    researcher.press_button("2. Its properties").choose("#part", "module 1")
    part = "Only a part of the network: module 1"
    book = researcher.download(lambda: researcher.click("#save-properties"))
    assert pd.read_excel(io.BytesIO(book), header=None, engine="openpyxl").iloc[0, 0].startswith(part)
    for picture in ("#module-network-save", "#degrees-save"):
        assert part in researcher.download(partial(researcher.press_button, "SVG", picture)).decode()
    assert "Saved links" not in researcher.text("#step-properties")
    researcher.upload(links, "links.csv", "open-edges").press_button("2. Its properties")
    assert "Saved links lack the époques" in researcher.text("#step-properties")
    assert part not in researcher.text("#step-properties")
