from ctdash.discovery.discover import discover
from ctdash.discovery.preparing.prepare import prepare
from ctdash.examples.wide import true_links, wide_example
from ctdash.readers.data import read_data
from ctdash.readers.variables.variable_table import propose_variable_table, read_variable_table


def test_the_example_is_read_as_its_table_says():
    data, typed = wide_example()
    frame = read_data(data)
    table = read_variable_table(typed, frame)
    prepared = prepare(frame, table)
    assert (data, typed) == wide_example()
    assert [name for name, _ in prepared.set_aside] == ["Simulated child ID"]
    assert prepared.notes == ()
    assert {entry.epoque for entry in prepared.entries.values()} == {1, 2, 3}
    assert {e.name: e.type for e in propose_variable_table(frame).entries} == {
        e.name: e.type for e in table.entries
    }


def test_the_search_finds_most_true_links():
    data, typed = wide_example()
    frame = read_data(data)
    table = read_variable_table(typed, frame)
    top = {entry.name: entry.parent or entry.name for entry in table.entries}
    true = {frozenset(map(top.get, link)) for link in true_links() if top[link[0]] != top[link[1]]}
    found = set(map(frozenset, discover(frame, table).links[["source", "target"]].to_numpy()))
    assert 2 * len(true & found) / (len(true) + len(found)) > 0.85
