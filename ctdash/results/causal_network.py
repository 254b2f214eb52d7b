"""A causal network from wide data: its links, its properties and its weak points."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.discovery.discover import Discovery
from ctdash.discovery.structure.modules import Modules, find_modules
from ctdash.discovery.structure.properties import PROPERTIES, Properties
from ctdash.discovery.structure.robustness import WeakPoints
from ctdash.model import DataFrame
from ctdash.model.network import Network
from ctdash.model.numbers import format_number, listed
from ctdash.results.description import Description, Part, Text
from ctdash.results.rounding import MISSING, Cell
from ctdash.results.table import Table, estimate_columns
from ctdash.wording import discovery as words

_MOST_RANKED = 15


@dataclass(frozen=True, eq=False)
class Discovered:
    """An edge list has no `discovery`. The other parts are there if they were asked for."""

    network: Network
    links: DataFrame
    discovery: Discovery | None = None
    outcome: str | None = None
    boundary: tuple[str, ...] | None = None
    properties: Properties | None = None
    weak: WeakPoints | None = None

    @property
    def notes(self) -> list[str]:
        notes = self.discovery.notes if self.discovery else [words.reopened_sentence(self.network)]
        return list(filter(None, notes))


def describe_network(found: Discovered) -> Description:
    modules = find_modules(found.network) if found.properties else None
    return Description(list(_parts(found, modules)), _numbers(found, modules))


def links_table(links: DataFrame) -> Table:
    """`links` may have a p for each, and its stability in bootstrap samples."""
    columns: dict[str, Any] = {name: links[name].to_numpy() for name in links}
    columns["link"] = [
        words.link_text(link.source, link.target, link.oriented_by) for link in links.itertuples()
    ]
    columns["oriented_by"] = [words.ORIENTATIONS[how] for how in links["oriented_by"]]
    headings = {
        "link": "Link",
        "oriented_by": "Direction from",
        "p": "p",
        "stability": "Found again in",
        "direction_stability": "Then in this direction",
    }
    worded = {"p": _p_cells(columns["p"])} if "p" in columns else {}
    return Table("Links", columns, headings, shares=["stability", "direction_stability"], worded=worded)


def set_aside_table(discovery: Discovery) -> Table:
    return _reasons_table("Columns set aside", discovery.set_aside)


def removed_table(discovery: Discovery) -> Table:
    return _reasons_table("Rolled up, or removed as superfluous", discovery.removed)


def properties_table(properties: Properties) -> Table:
    """The properties differ in scale, so the network's own value is rounded by the matched networks' range."""
    columns: dict[str, Any] = {"property": list(PROPERTIES.values())}
    ranges = {}
    for null, drawn in (("matched", properties.matched), ("random", properties.random)):
        rows = [properties.compare(name, drawn) for name in PROPERTIES]
        ranges[null] = Band(np.array([row.lower for row in rows]), np.array([row.upper for row in rows]))
        columns["observed"] = [row.observed for row in rows]
        columns |= estimate_columns(null, [row.mean for row in rows], ranges[null])
        columns[f"{null}_p"] = [row.p for row in rows]
    headings = {
        "property": "Property",
        "observed": "This network",
        "matched": "Matched",
        "matched_p": "p",
        "random": "Random",
        "random_p": "p",
    }
    return Table(
        "Against random networks",
        columns,
        headings,
        "Each interval holds 95% of the drawn networks.",
        worded={name: _p_cells(columns[name]) for name in ("matched_p", "random_p")},
        rounded_by={"observed": ranges["matched"]},
    )


def modules_table(network: Network, modules: Modules, most_named: int | None = None) -> Table:
    members = _members(network, modules)
    columns = {
        "module": [str(number) for number in range(1, len(members) + 1)],
        "members": [listed(names, most_named or len(names)) for names in members],
    }
    return Table("Modules", columns, {"module": "Module", "members": "Members"})


def central_table(weak: WeakPoints) -> Table:
    """Every node, by falling betweenness."""
    frame = weak.to_frame()
    headings = {
        "node": "Node",
        "betweenness": "Betweenness",
        "betweenness_rank": "Rank",
        "degree": "Degree",
        "degree_rank": "Degree rank",
        "removed_at": "Removed at step",
    }
    columns = {name: frame[name].to_numpy() for name in frame}
    return Table("The most central nodes", columns, headings, "On the network without its directions.")


def _parts(found: Discovered, modules: Modules | None) -> Iterator[Part]:
    yield Text([words.network_sentence(found.network)])
    if found.discovery:
        yield links_table(found.links)
        yield set_aside_table(found.discovery)
        yield removed_table(found.discovery)
    if found.boundary is not None:
        yield Text(found.boundary or ["(empty)"], f"Markov boundary of {found.outcome}")
    if found.properties and modules:
        yield properties_table(found.properties)
        yield Text(
            [words.verdict_sentence(found.properties), *words.property_sentences(found.properties)], "Verdict"
        )
        yield modules_table(found.network, modules)
    if found.weak:
        yield Text([words.weak_points_sentence(found.weak)], "Weak points")
        yield central_table(found.weak).first(_MOST_RANKED)
    yield Text([*found.notes, *words.ASSUMPTIONS], "Keep in mind")


def _numbers(found: Discovered, modules: Modules | None) -> dict[str, Any]:
    numbers: dict[str, Any] = {"nodes": found.network.nodes, "links": found.links.to_dict("records")}
    if found.discovery:
        numbers["n_rows"] = found.discovery.n_rows
        numbers["notes"] = found.discovery.notes
        numbers["set_aside"] = [{"what": what, "why": why} for what, why in found.discovery.set_aside]
        numbers["removed"] = [{"what": what, "why": why} for what, why in found.discovery.removed]
    else:
        numbers["notes"] = found.notes
    if found.boundary is not None:
        numbers["outcome"] = found.outcome
        numbers["markov_boundary"] = found.boundary
    if found.properties and modules:
        numbers["properties"] = {
            "verdict": words.verdict_sentence(found.properties),
            "tables": _records(found.properties.to_frames()),
        }
        numbers["modules"] = _members(found.network, modules)
    if found.weak:
        numbers["weak_points"] = {
            "verdict": words.weak_points_sentence(found.weak),
            "tables": _records(found.weak.to_frames()),
            "order": [found.network.nodes[k] for k in found.weak.order],
        }
    numbers["assumptions"] = words.ASSUMPTIONS
    return numbers


def _reasons_table(title: str, reasons: Sequence[tuple[str, str]]) -> Table:
    columns = {"what": [what for what, _ in reasons], "why": [why for _, why in reasons]}
    return Table(title, columns, {"what": "", "why": "Why"})


def _p_cells(p_values: Sequence[float]) -> list[Cell]:
    """They span many powers of ten, so each gets two digits of its own."""
    return [Cell(MISSING if math.isnan(p) else format_number(p, 2)) for p in p_values]


def _members(network: Network, modules: Modules) -> list[list[str]]:
    return [[network.nodes[k] for k in members] for members in modules.members]


def _records(frames: dict[str, DataFrame]) -> dict[str, list[dict[str, Any]]]:
    return {title: frame.to_dict("records") for title, frame in frames.items()}
