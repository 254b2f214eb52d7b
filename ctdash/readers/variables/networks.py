"""An edge list as a network without weights."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, get_args

import numpy as np

from ctdash.model import InputError
from ctdash.model.limits import MAX_NETWORK_LINKS, MAX_NETWORK_NODES
from ctdash.model.network import Network, Orientation
from ctdash.model.numbers import parse_number
from ctdash.readers.data.frames import quoted
from ctdash.readers.models.edges import ENDS, WEIGHTS, is_note, node_name
from ctdash.readers.models.names import from_text_cell
from ctdash.readers.variables.listings import Listing, Source, find_listing

_ORIENTATIONS: dict[str, Orientation] = {
    **{how: how for how in get_args(Orientation)},
    **dict.fromkeys(("", "directed", "true", "yes", "1"), "given"),
    **dict.fromkeys(("undirected", "false", "no", "0"), "unknown"),
}


class _Link(NamedTuple):
    source: str
    target: str
    how: Orientation
    is_present: bool


def read_network(source: Source) -> Network:
    """The edge list in a file, given by its path or its content.

    A row with a weight of 0, or from a node to itself, adds its nodes but no link. Repeated links count once.
    """
    listing = find_listing(source, lambda headings: _ends(headings) is not None)
    if listing is None:
        raise InputError(
            "An edge list needs a row of headings with “source” and “target” (or “from” and “to”), and then a "
            "row for each link."
        )
    nodes: dict[str, int] = {}
    links: dict[tuple[int, int], Orientation] = {}
    for link in _links(listing):
        start, end = (nodes.setdefault(name, len(nodes)) for name in (link.source, link.target))
        if link.is_present and start != end and links.get((start, end), "unknown") == "unknown":
            links[start, end] = link.how
        if len(nodes) > MAX_NETWORK_NODES:
            raise InputError(f"The edge list has over {MAX_NETWORK_NODES:,} variables. Keep fewer.")
        if len(links) > MAX_NETWORK_LINKS:
            raise InputError(f"The edge list has over {MAX_NETWORK_LINKS:,} links. Keep the strongest.")
    if not nodes:
        raise InputError("The edge list has no links. Give a row for each, below the headings.")
    for (start, end), how in list(links.items())[::-1]:
        if how == "unknown" and (end, start) in links:
            del links[start, end]
    return Network(tuple(nodes), np.array(list(links), dtype=np.intp), tuple(links.values()))


def _ends(headings: list[str]) -> list[int] | None:
    return next(([headings.index(end) for end in pair] for pair in ENDS if set(pair) <= set(headings)), None)


def _position(headings: list[str], wanted: Iterable[str]) -> int | None:
    return next((headings.index(name) for name in wanted if name in headings), None)


def _links(listing: Listing) -> Iterator[_Link]:
    headings = listing.headings
    ends = _ends(headings) or []
    weight = _position(headings, (name for name in WEIGHTS if name != headings[ends[1]]))
    direction = _position(headings, ("orientedby", "directed", "type"))
    spellings: dict[str, str] = {}
    for line, cells in listing.rows:
        said = "" if direction is None else cells[direction].casefold()
        # Names in a saved table of links come from the data, so none is a slip of typing or a note.
        if "orientedby" in headings and said and all(cells[end] for end in ends):
            source, target = (from_text_cell(cells[end]) for end in ends)
        elif not all(cells[end] for end in ends) and is_note(cells, spellings, listing.separator):
            continue
        else:
            source, target = (node_name(line, cells, end, spellings, MAX_NETWORK_NODES) for end in ends)
        how: Orientation = "given" if direction is None else _orientation(line, headings[direction], said)
        strength = "" if weight is None else cells[weight]
        yield _Link(
            source, target, how, not strength or parse_number(strength, f"The weight on line {line}") != 0
        )


def _orientation(line: int, heading: str, said: str) -> Orientation:
    if heading == "type":  # It may hold anything, such as the sign of a link.
        return "unknown" if said == "undirected" else "given"
    if said not in _ORIENTATIONS:
        raise InputError(
            f"Line {line}: {quoted(said)} does not say how the link is directed. Choose from: directed, "
            f"undirected, {', '.join(get_args(Orientation))}."
        )
    return _ORIENTATIONS[said]
