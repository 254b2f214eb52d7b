"""Which node each variable belongs to, and which variables can be searched together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ctdash.model.variable_table import VariableEntry


@dataclass(frozen=True)
class Hierarchy:
    """The nodes are the variables, measured or not, that have no parent.

    Attributes:
        node_of: each variable's position in `nodes`.
        epoques: each variable's own, or else its nearest parent's, or else its node's.
        node_epoques: the one on which all of a node's variables agree.
        searches: the variables of each search: the lowest level, then the highest if that differs. A total
            never meets its own parts, since given them it is independent of everything.
        totals: the nodes that were measured on more than one level.
        timeless: the names of the nodes whose variables come from several époques.
    """

    variables: tuple[str, ...]
    nodes: tuple[str, ...]
    node_of: tuple[int, ...]
    epoques: tuple[int | None, ...]
    node_epoques: tuple[int | None, ...]
    searches: tuple[list[int], ...]
    totals: frozenset[int]
    timeless: tuple[str, ...]


def hierarchy_of(variables: Sequence[str], entries: Mapping[str, VariableEntry]) -> Hierarchy:
    chains = [_upwards(name, entries) for name in variables]
    nodes = sorted({chain[-1].name for chain in chains})
    position = {name: k for k, name in enumerate(nodes)}
    node_of = tuple(position[chain[-1].name] for chain in chains)

    stated = [[entry.epoque for entry in chain if entry.epoque is not None] for chain in chains]
    times: list[set[int]] = [set() for _ in nodes]
    for node, own in zip(node_of, stated, strict=True):
        times[node].update(own)
    node_epoques = tuple(min(own) if len(own) == 1 else None for own in times)

    measured, parents = set(variables), {entry.name for chain in chains for entry in chain[1:]}
    lowest = [k for k, name in enumerate(variables) if name not in parents]
    highest = [k for k, chain in enumerate(chains) if not any(entry.name in measured for entry in chain[1:])]
    return Hierarchy(
        variables=tuple(variables),
        nodes=tuple(nodes),
        node_of=node_of,
        epoques=tuple(
            own[0] if own else node_epoques[node] for node, own in zip(node_of, stated, strict=True)
        ),
        node_epoques=node_epoques,
        searches=(lowest,) if lowest == highest else (lowest, highest),
        totals=frozenset(node for node, name in zip(node_of, variables, strict=True) if name in parents),
        timeless=tuple(name for name, own in zip(nodes, times, strict=True) if len(own) > 1),
    )


def _upwards(name: str, entries: Mapping[str, VariableEntry]) -> list[VariableEntry]:
    """A variable, its parent, and so on."""
    chain = [entries[name]]
    while (parent := chain[-1].parent) is not None:
        chain.append(entries.get(parent) or VariableEntry(parent))
    return chain
