"""What a reader must know about a network that was found."""

from collections.abc import Iterator, Sequence

import numpy as np

from ctdash.discovery.assembly import Assembly
from ctdash.discovery.hierarchy import Hierarchy
from ctdash.discovery.inputs import SearchOptions
from ctdash.model.network import Network

# Where no variable has more than three causes, no group has four links within it at every member.
_DENSE_DEGREE = 4
_MOST_NAMED = 4


def search_notes(found: Assembly, hierarchy: Hierarchy, options: SearchOptions) -> Iterator[str]:
    if not len(found.network.links):
        yield (
            "No link was found. That is a result: the variables may be unrelated, "
            "or there are too few rows to show weak links."
        )
    if dense := _dense_group(found.network):
        yield (
            f"The links are dense among {_counted(dense)}. A hidden cause is likely, such as one factor behind "
            "many items, so do not read those links as causal. If they are parts of one scale, give them a "
            "parent in the Variable Table."
        )
    if found.capped:
        yield (
            f"The cap on members ({options.max_members}) applied at {_counted(found.capped)}. "
            "A higher cap might remove some of their links."
        )
    if found.size_capped:
        yield (
            f"The cap on the size of conditioning sets ({options.max_conditioning}) applied at "
            f"{_counted(found.size_capped)}. A higher cap might remove some of their links."
        )
    if hierarchy.timeless:
        yield (
            f"Several époques were rolled into one node for {_counted(hierarchy.timeless)}, which hides "
            "their order in time. To see it, give each époque a parent of its own."
        )


def _dense_group(network: Network) -> list[str]:
    """All nodes of a small complete network, or else the core in which each has many links to the others."""
    size, links = len(network.nodes), network.links
    needed = min(_DENSE_DEGREE, max(size - 1, 2))
    while True:
        in_core = np.bincount(links.ravel(), minlength=size) >= needed
        inside = in_core[links].all(axis=1)
        if inside.all():
            return [network.nodes[k] for k in np.flatnonzero(in_core)]
        links = links[inside]


def _counted(names: Sequence[str]) -> str:
    shown = ", ".join([*names[:_MOST_NAMED], *["…"] * (len(names) > _MOST_NAMED)])
    return f"{len(names):,} variable{'s' * (len(names) != 1)} ({shown})"
