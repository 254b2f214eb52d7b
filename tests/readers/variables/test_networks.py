import pytest

from ctdash.exports.spreadsheets import table_csv
from ctdash.model import InputError
from ctdash.model.network import Network
from ctdash.readers.variables.networks import read_network


def rows(content):
    return [tuple(row) for row in read_network(content).to_frame().to_numpy()]


@pytest.mark.parametrize(
    "text",
    [
        "from,to\na,b\nb,c\n",
        "Links\n\nTarget;Source;Weight\nb;a;0,5\nc;b;-1\na;c;0\na;a;1\nNote: made up\n",
        '"from" "to"\n"1" "a" "b"\n"2" "b" "c"\n',
        "cause\teffect\na\tb\nb\tc\na\tb\n",
    ],
)
def test_layouts(text):
    assert rows(text.encode()) == [("a", "b", "given"), ("b", "c", "given")]


def test_an_undirected_link_counts_once_and_opposite_arrows_twice():
    text = b"Source,Target,Type\na,b,Undirected\nb,a,Undirected\nb,c,Directed\nc,b,Directed"
    assert rows(text) == [("a", "b", "unknown"), ("b", "c", "given"), ("c", "b", "given")]


def test_saved_links_read_back():
    how = ("epoque", "collider", "ranking", "unknown")
    links = Network(("=x", "# of days", "NA", "na", "0.5"), [(k, k + 1) for k in range(4)], how).to_frame()
    assert read_network(table_csv(links.assign(p=0.0, stability=0.0))).to_frame().equals(links)


def chain(n_nodes):
    return "\n".join(["from,to", *(f"v{k},v{k + 1}" for k in range(n_nodes - 1))])


def test_the_most_nodes():
    assert len(read_network(chain(5000).encode()).nodes) == 5000
    with pytest.raises(InputError, match="over 5,000"):
        read_network(chain(5001).encode())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\nb,c", "row of headings"),
        ("from,to\n", "no links"),
        ("from,to\na,b\nb,", "Line 3 has no name"),
        ("from,to\na,b\nB,c", "Spell them alike"),
        ("from,to\na,b,c", "Line 2 has 3 cells"),
        ("from,to,weight\na,b,x", "weight on line 2"),
        ("from,to,oriented_by\na,b,luck", "“luck”"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        read_network(text.encode())
