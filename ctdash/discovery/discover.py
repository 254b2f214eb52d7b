"""Step 1 of CS-CN: the causal network of wide data."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from ctdash.discovery.inputs import SearchOptions
from ctdash.discovery.notes import search_notes
from ctdash.discovery.preparing.hierarchy import hierarchy_of
from ctdash.discovery.preparing.prepare import Prepared, prepare
from ctdash.discovery.search.assembly import assemble
from ctdash.model import InputError
from ctdash.model.display import Tabular
from ctdash.model.network import Network
from ctdash.model.variable_table import VariableTable
from ctdash.parallel import Progress
from ctdash.readers.data.tables.files import data_table
from ctdash.readers.variables.variable_table import propose_variable_table, read_variable_table

if TYPE_CHECKING:
    import pandas as pd

Data: TypeAlias = "pd.DataFrame | str | os.PathLike[str]"
TableSource: TypeAlias = "VariableTable | Data | None"

DEFAULT_OPTIONS = SearchOptions()


@dataclass(frozen=True, eq=False, repr=False)
class Discovery(Tabular):
    """A causal network, and what was left out of it.

    Attributes:
        links: `source`, `target`, `oriented_by` and `p`, in the order of `network.links`.
        set_aside: (column, why) for each column that could not be used.
        removed: (variable or link, why) for each that was rolled up or superfluous.
    """

    network: Network
    links: pd.DataFrame
    set_aside: tuple[tuple[str, str], ...]
    removed: tuple[tuple[str, str], ...]
    notes: tuple[str, ...]
    n_rows: int

    def to_frame(self) -> pd.DataFrame:
        return self.links.copy()

    def markov_boundary(self, name: str) -> tuple[str, ...]:
        """The node's neighbours, and the other causes of its effects. Directions from the ranking do not count."""
        network = self.network
        if name not in network.nodes and (why := dict(self.set_aside + self.removed).get(name)):
            raise InputError(f"“{name}” is not in the network ({why.rstrip('.')}). Choose one of its nodes.")
        node, links = network.index(name), network.links.tolist()
        known = zip(links, network.oriented_by, strict=True)
        supported = [link for link, how in known if how not in ("ranking", "unknown")]
        effects = {target for source, target in supported if source == node}
        members = {end for link in links if node in link for end in link}
        members |= {source for source, target in supported if target in effects}
        return tuple(network.nodes[k] for k in sorted(members - {node}))


def discover(
    frame: Data,
    variable_table: TableSource = None,
    options: SearchOptions = DEFAULT_OPTIONS,
    *,
    progress: Progress | None = None,
) -> Discovery:
    """The causal network of data with one row for each person. Without a Variable Table, one is proposed."""
    return discover_prepared(prepared_from(frame, variable_table), options, progress)


def discover_prepared(prepared: Prepared, options: SearchOptions, progress: Progress | None) -> Discovery:
    hierarchy = hierarchy_of(prepared.data.names, prepared.entries)
    found = assemble(prepared.data, hierarchy, options, progress)
    return Discovery(
        network=found.network,
        links=found.network.to_frame().assign(p=found.p_values),
        set_aside=prepared.set_aside,
        removed=found.removed,
        notes=(*prepared.notes, *search_notes(found, prepared.data, hierarchy, options)),
        n_rows=len(prepared.data.values),
    )


def prepared_from(data: Data, variable_table: TableSource) -> Prepared:
    frame = data_table(data)
    return prepare(frame, variable_table_from(variable_table, frame))


def variable_table_from(source: TableSource, frame: pd.DataFrame) -> VariableTable:
    import pandas as pd

    if source is None:
        return propose_variable_table(frame)
    if isinstance(source, VariableTable):
        return source
    if isinstance(source, pd.DataFrame):
        return read_variable_table(source.to_csv(index=False).encode(), frame)
    if isinstance(source, str | os.PathLike):
        return read_variable_table(source, frame)
    raise InputError("Give the Variable Table as a pandas DataFrame, or as the path of a file.")
