"""The files and choices of a tab's Discover page, and what the library makes of them."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import pandas as pd

from ctdash.discovery.discover import Discovery, discover
from ctdash.discovery.preparing.prepare import prepare
from ctdash.discovery.stability import link_stability
from ctdash.discovery.structure.modules import Modules, find_modules
from ctdash.exports.spreadsheets import table_csv
from ctdash.model import InputError
from ctdash.model.network import Network
from ctdash.model.numbers import listed
from ctdash.model.variable_table import VariableTable
from ctdash.readers.variables.networks import read_network
from ctdash.readers.variables.variable_table import propose_variable_table, read_variable_table
from ctdash.web.backend import jobs
from ctdash.web.backend.cache import cached, keep_part, load_part
from ctdash.web.backend.faults import for_page
from ctdash.web.pages.discover.view import DiscoverView, Edits
from ctdash.web.pages.fit.work import frame_of
from ctdash.web.protocol.tab import Tab
from ctdash.web.protocol.view import DataFile

R = TypeVar("R")

_MOST_WARNINGS = 5
_JOBS = ("discover", "stability", "properties", "weak-points")
_WELCOME = (
    "Open a table with one row for each person and one column for each variable, or try the example. "
    "For steps 2 and 3 alone, an edge list will do."
)


class NotReadyError(InputError):
    def __init__(self, title: str, job: jobs.Running) -> None:
        super().__init__("That is not finished yet. Try again when it is.")
        self.title, self.job = title, job


def choosing(tab: Tab, **changes: Any) -> Tab:
    """A changed choice takes the last network off the screen, since it no longer answers the form."""
    chosen = tab.changing(DiscoverView, **changes)
    before, after = tab.view.of(DiscoverView), chosen.view.of(DiscoverView)
    if before.chosen() == after.chosen():
        return chosen
    dropped = {
        "the network": before.searching or before.edges,
        "the Variable Table": before.table and not after.table,
        "your edits to the Variable Table": before.edits and not after.edits,
    }
    lost = listed([words for words, is_lost in dropped.items() if is_lost])
    return without_network(chosen).saying(f"This change dropped {lost}." if lost else "")


def without_network(tab: Tab) -> Tab:
    jobs.cancel(*_JOBS)
    return tab.changing(DiscoverView, searching=False, resamples=0, outcome=None, part="")


def finished(name: str, title: str, function: Callable[..., R], *arguments: Any) -> R:
    result = jobs.job(name, function, *arguments)
    if isinstance(result, jobs.Running):
        raise NotReadyError(title, result)
    return result


def table_of(tab: Tab) -> VariableTable:
    work = tab.view.of(DiscoverView)
    if work.file is None:
        raise InputError(
            "An edge list has no variables to prepare. Go on to step 2 or 3." if work.edges else _WELCOME
        )
    return cached(_edited_table, work.file, work.table, work.edits)


def table_kept_for(tab: Tab, file: DataFile) -> tuple[DataFile | None, Edits]:
    """The Variable Table and its edits stay with a file that has most of the last one's columns."""
    work, columns = tab.view.of(DiscoverView), set(frame_of(file).columns)
    try:
        earlier = set(frame_of(work.file).columns) if work.file else columns
    except InputError:  # The last file has expired, which is a reason to open it again.
        earlier = columns
    if 2 * len(earlier & columns) <= len(earlier):
        return None, {}
    try:
        return work.table and _fitted_table(work.table, work.file, file, earlier - columns), work.edits
    except InputError:  # The table's file has expired too, or was for other data.
        return None, work.edits


def warnings_of(tab: Tab) -> list[str]:
    """What the search will make of the Variable Table, before it is started."""
    return cached(_warnings, tab.view.of(DiscoverView).file, table_of(tab))


def discovery_of(tab: Tab) -> Discovery:
    work, table = tab.view.of(DiscoverView), table_of(tab)
    if not work.searching:
        raise InputError("Check the variables, then press “Find the network”.")
    return finished("discover", "Finding the links…", discover, _frame(work.file), table, work.options)


def stability_of(tab: Tab) -> pd.DataFrame | jobs.Running | None:
    work = tab.view.of(DiscoverView)
    return (
        jobs.job("stability", link_stability, _frame(work.file), table_of(tab), work.options, work.resamples)
        if work.resamples
        else None
    )


def network_of(tab: Tab) -> Network:
    edges = tab.view.of(DiscoverView).edges
    return cached(_read_edges, edges) if edges else discovery_of(tab).network


def modules_of(network: Network) -> Modules:
    return cached(find_modules, network)


def _edited_table(
    file: DataFile, table: DataFile | None, edits: Mapping[str, Mapping[Any, Any]]
) -> VariableTable:
    first = cached(_first_table, file, table)
    return replace(first, entries=tuple(replace(one, **edits.get(one.name, {})) for one in first.entries))


def _first_table(file: DataFile, table: DataFile | None) -> VariableTable:
    frame = frame_of(file)
    return (
        propose_variable_table(frame) if table is None else read_variable_table(load_part(table.part), frame)
    )


def _fitted_table(table: DataFile, earlier: DataFile | None, file: DataFile, gone: set[str]) -> DataFile:
    """Without the rows of columns that `file` no longer has."""
    if earlier and gone:
        rows = cached(_first_table, earlier, table).to_frame()
        table = DataFile(part=keep_part(table_csv(rows[~rows["variable"].isin(gone)])), name=table.name)
    cached(_first_table, file, table)
    return table


def _warnings(file: DataFile | None, table: VariableTable) -> list[str]:
    assert file is not None
    try:
        prepared = prepare(frame_of(file), table)
    except InputError as error:
        return [for_page(error), *table.notes]
    names, parents = {entry.name for entry in table.entries}, Counter(entry.parent for entry in table.entries)
    lone = [
        parent for parent, children in parents.items() if parent and children == 1 and parent not in names
    ]
    unlisted = len(prepared.set_aside) - _MOST_WARNINGS
    return [
        *prepared.notes,
        *(f"{column} will be set aside. {why}" for column, why in prepared.set_aside[:_MOST_WARNINGS]),
        f"So will {unlisted:,} more." if unlisted > 0 else "",
        *(
            f"“{parent}” is no column and has one part, so it only renames that part. Is it mistyped?"
            for parent in lone
        ),
    ]


def _read_edges(file: DataFile) -> Network:
    return read_network(load_part(file.part))


def _frame(file: DataFile | None) -> jobs.Deferred:
    """Wide data is too large to load and hash each time that the page asks how far a job has come."""
    return jobs.Deferred(frame_of, (file,))
