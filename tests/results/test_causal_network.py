import pandas as pd

from ctdash.discovery.structure.robustness import weak_points
from ctdash.readers.variables.networks import read_network
from ctdash.results.causal_network import central_table, links_table


def texts(table):
    return [[cell.text for cell in column.cells] for column in table.shown()]


def test_a_link_points_from_its_source_unless_its_direction_is_unknown():
    links = pd.DataFrame(
        {
            "source": ["b", "a"],
            "target": ["a", "c"],
            "oriented_by": ["collider", "unknown"],
            "p": [0.0123, 4.56e-30],
            "stability": [1, 0.25],
        }
    )
    assert texts(links_table(links)) == [
        ["b → a", "a — c"],
        ["a collider", "unknown"],
        ["0.012", "4.6e−30"],
        ["100%", "25%"],
    ]


def test_the_first_rows_read_as_in_the_whole_table(tmp_path):
    # A square with a tail: a lies on 3.5 shortest paths, b and d on 1, and c on 0.5.
    edges = tmp_path / "edges.csv"
    edges.write_text("source,target\na,b\nb,c\nc,d\nd,a\na,e\n")
    table = central_table(weak_points(read_network(edges), 30))
    assert [column[0] for column in texts(table)][:2] == ["a", "3.50"]
    assert texts(table.first(3)) == [column[:3] for column in texts(table)]
