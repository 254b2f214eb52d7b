"""What a reader must know about a network that was found."""

from collections.abc import Iterator, Sequence
from math import ceil, log

import numpy as np

from ctdash.discovery.inputs import SearchOptions, WideData
from ctdash.discovery.preparing.hierarchy import Hierarchy
from ctdash.discovery.search.assembly import Assembly, columns_of
from ctdash.discovery.search.independence import tests_for
from ctdash.discovery.search.separation import marginal_log_p
from ctdash.model.network import Network
from ctdash.model.numbers import counted

# Where no variable has more than three causes, no group has four links within it at every member.
_DENSE_DEGREE = 4
_FEWEST_COMPARED, _MOST_COMPARED = 8, 40
_NEARLY_ALL = 0.9
_MOST_PARTS, _ROWS_CHECKED, _ROUNDING_SHARE = 12, 200, 1e-3
_MOST_NAMED = 4
_HIDDEN_CAUSE = (
    "A hidden cause is likely, such as one factor behind many items, so do not read their links as causal. "
    "If they are parts of one scale, give them a parent in the Variable Table."
)


def search_notes(
    found: Assembly, data: WideData, hierarchy: Hierarchy, options: SearchOptions
) -> Iterator[str]:
    if not len(found.network.links):
        yield (
            "No link was found. That is a result: the variables may be unrelated, "
            "or there are too few rows to show weak links."
        )
    if dense := _dense_group(found.network):
        yield f"The links are dense among {_counted(dense)}. {_HIDDEN_CAUSE}"
    elif _all_go_together(found.network, data, hierarchy, options.level):
        yield f"Nearly every two variables are associated. {_HIDDEN_CAUSE}"
    if totals := list(_undeclared_totals(found.network, data, hierarchy)):
        yield (
            f"For {_counted(totals)}, the values follow exactly from the neighbours, as a total does from its "
            "parts. This hides other links. In the Variable Table, make each total the parent of its parts."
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


def _all_go_together(network: Network, data: WideData, hierarchy: Hierarchy, level: float) -> bool:
    """With few rows, a factor leaves only scattered links. A chain or a measured hub would leave a tree."""
    size = len(network.nodes)
    if size < _FEWEST_COMPARED or len(network.links) <= size:
        return False
    one_of_each = np.unique(hierarchy.node_of, return_index=True)[1]
    compared = sorted(one_of_each[:: ceil(size / _MOST_COMPARED)].tolist())
    log_p = marginal_log_p(tests_for(columns_of(data, compared)), *np.triu_indices(len(compared), 1))
    return bool(np.mean(log_p < log(level)) >= _NEARLY_ALL)


def _undeclared_totals(network: Network, data: WideData, hierarchy: Hierarchy) -> Iterator[str]:
    """The numeric nodes that are a weighted sum of their neighbours, but for rounding."""
    ends = np.vstack([network.links, network.links[:, ::-1]])
    for column in np.flatnonzero(~data.categorical):
        node = hierarchy.node_of[column]
        parts = np.flatnonzero(np.isin(hierarchy.node_of, ends[ends[:, 0] == node, 1]))
        if not 2 <= len(parts) <= _MOST_PARTS:
            continue
        values = data.values[:, [column, *parts]]
        values = values[~np.isnan(values).any(axis=1)]
        values = values[:: 1 + len(values) // _ROWS_CHECKED]
        if len(values) > 3 * len(parts):
            values = values - values.mean(axis=0)
            total, others = values[:, 0], values[:, 1:]
            left = total - others @ np.linalg.lstsq(others, total, rcond=None)[0]
            if left @ left < _ROUNDING_SHARE * (total @ total):
                yield data.names[column]


def _counted(names: Sequence[str]) -> str:
    shown = ", ".join(names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        shown += ", …"
    return f"{counted(len(names), 'variable')} ({shown})"
