"""`ctdash discover`: a causal network from wide data, its properties and its weak points."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

from ctdash.cli.layout import show
from ctdash.cli.output import is_same_file, progress_bar, say_written, write_unless_input
from ctdash.discovery.discover import DEFAULT_OPTIONS, discover, variable_table_from
from ctdash.discovery.inputs import SearchOptions
from ctdash.discovery.stability import check_resampling, link_stability
from ctdash.discovery.structure.properties import network_properties
from ctdash.discovery.structure.robustness import weak_points
from ctdash.exports.causal_network import FILE_KINDS, network_file
from ctdash.exports.spreadsheets import table_csv
from ctdash.exports.writing import write_whole
from ctdash.model import InputError
from ctdash.model.numbers import typed_number
from ctdash.readers.data import read_data
from ctdash.readers.variables.networks import read_network
from ctdash.results.causal_network import Discovered, describe_network

_SETTINGS = {
    "level": ("P", "of each test of independence"),
    "fdr": ("Q|off", "the expected share of false links"),
    "max_conditioning": ("N|off", "the largest conditioning set"),
    "max_members": ("N|off", "the members that those sets are drawn from"),
}
_FOR_DATA = (
    "variable_table",
    "save_variable_table",
    "sheet",
    *_SETTINGS,
    "both_ends",
    "outcome",
    "bootstrap",
)


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="DATA", type=Path, help="a CSV, Excel, SPSS, Stata or R file")
    add("--sheet", metavar="NAME", help="the sheet, or R object, to read")
    add("--variable-table", metavar="FILE", type=Path, help="types, époques and parents (default: proposed)")
    add("--edges", action="store_true", help="DATA is an edge list: give its properties and weak points")
    add = parser.add_argument_group("the search").add_argument
    for name, (metavar, meaning) in _SETTINGS.items():
        add(_flag(name), metavar=metavar, help=f"{meaning} (default: {getattr(DEFAULT_OPTIONS, name)})")
    add("--both-ends", action="store_true", default=None, help="keep only links that both ends find")
    add = parser.add_argument_group("results").add_argument
    add("--outcome", metavar="NAME", help="give this variable's Markov boundary")
    add("--bootstrap", metavar="N", type=int, help="give each link's stability in N samples")
    add("--properties", action="store_true", help="compare with random networks, and find modules")
    add("--weak-points", action="store_true", help="rank the nodes, and remove them in turn")
    add("--seed", metavar="N", type=int, default=0, help="for all random draws (default: 0)")
    add("--output", metavar="FILE", type=Path, help=f"write {', '.join(FILE_KINDS)}")
    add("--save-variable-table", metavar="X.csv", type=Path, help="write the Variable Table, to edit")
    add("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    _check_options(arguments)
    if arguments.edges:
        network = read_network(arguments.file)
        found = Discovered(network, network.to_frame())
    else:
        found = _searched(arguments)
    both = arguments.edges and not (arguments.properties or arguments.weak_points)
    if arguments.properties or both:
        with progress_bar("Drawing random networks") as progress:
            properties = network_properties(found.network, seed=arguments.seed, progress=progress)
        found = replace(found, properties=properties)
    if arguments.weak_points or both:
        with progress_bar("Removing nodes") as progress:
            found = replace(found, weak=weak_points(found.network, seed=arguments.seed, progress=progress))
    show(describe_network(found), arguments.json)
    if path := arguments.output:
        write_unless_input(path, network_file(found, path.suffix.lower()), {})
        say_written(str(path), arguments.json)


def _searched(arguments: argparse.Namespace) -> Discovered:
    options = _search_options(arguments)
    frame = read_data(arguments.file, sheet=arguments.sheet)
    table = variable_table_from(arguments.variable_table, frame)
    # Before the search, since a table to edit is needed most when the search is refused.
    if path := arguments.save_variable_table:
        write_whole(path, table_csv(table.to_frame()), "Choose another --save-variable-table.")
        say_written(str(path), arguments.json)
    with progress_bar("Finding the links") as progress:
        discovery = discover(frame, table, options, progress=progress)
    outcome, links = arguments.outcome, discovery.links
    boundary = None if outcome is None else discovery.markov_boundary(outcome)
    if arguments.bootstrap:
        with progress_bar("Resampling") as progress:
            links = link_stability(frame, table, options, arguments.bootstrap, arguments.seed, progress)
    return Discovered(discovery.network, links, discovery, outcome, boundary)


def _search_options(arguments: argparse.Namespace) -> SearchOptions:
    options = replace(DEFAULT_OPTIONS, both_ends=bool(arguments.both_ends))
    changes: dict[str, Any] = {}
    for name in _SETTINGS:
        typed = getattr(arguments, name)
        if typed == "off" and name != "level":
            changes[name] = None
        elif typed is not None:
            number = typed_number(typed, _flag(name))
            changes[name] = int(number) if number.is_integer() else number
    return replace(options, **changes)


def _check_options(arguments: argparse.Namespace) -> None:
    """Before the search, so that a slip costs no waiting."""
    for name in _FOR_DATA:
        if arguments.edges and getattr(arguments, name) is not None:
            raise InputError(f"{_flag(name)} is for data, not for an edge list. Drop it, or drop --edges.")
    check_resampling(1 if arguments.bootstrap is None else arguments.bootstrap, arguments.seed)
    taken = [path for path in (arguments.file, arguments.variable_table) if path]
    for name, kinds in (("save_variable_table", (".csv",)), ("output", FILE_KINDS)):
        if (path := getattr(arguments, name)) is None:
            continue
        if path.suffix.lower() not in kinds:
            raise InputError(f"{_flag(name)} must end in {' or '.join(kinds)}.")
        if not path.parent.is_dir():
            raise InputError(f"There is no folder “{path.parent}”. Choose another {_flag(name)}.")
        if any(is_same_file(path, other) for other in taken):
            raise InputError(
                f"{_flag(name)} would replace another file of this command. Choose another name."
            )
        taken.append(path)


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
