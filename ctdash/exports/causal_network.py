"""A causal network from wide data, as a table, a workbook, GraphML or a picture."""

from ctdash.discovery.structure.modules import find_modules
from ctdash.exports.drawing import FORMATS, draw
from ctdash.exports.graphml import graphml
from ctdash.exports.spreadsheets import table_csv, workbook
from ctdash.figures.graph import graph
from ctdash.model import DataFrame
from ctdash.results.causal_network import Discovered, removed_table, set_aside_table
from ctdash.wording.discovery import ASSUMPTIONS, network_sentence

FILE_KINDS = (".csv", ".xlsx", ".graphml", *(f".{format}" for format in FORMATS))


def network_file(found: Discovered, kind: str) -> bytes:
    """`kind` is one of `FILE_KINDS`."""
    if kind == ".csv":
        return table_csv(found.links)
    if kind == ".xlsx":
        return workbook(_sheets(found), [network_sentence(found.network), *found.notes, *ASSUMPTIONS])
    modules = find_modules(found.network)
    if kind == ".graphml":
        return graphml(found.network, found.links, modules)
    return draw(graph(found.network, modules)).content(kind[1:])


def _sheets(found: Discovered) -> dict[str, DataFrame]:
    import pandas as pd

    sheets = {"Links": found.links}
    if found.discovery:
        sheets["Set aside"] = set_aside_table(found.discovery).to_frame()
        sheets["Removed"] = removed_table(found.discovery).to_frame()
    if found.boundary is not None:
        sheets["Markov boundary"] = pd.DataFrame({"outcome": found.outcome, "member": list(found.boundary)})
    if found.properties:
        sheets |= found.properties.to_frames()
        sheets["Modules"] = find_modules(found.network).to_frame()
    if found.weak:
        sheets |= found.weak.to_frames()
    return sheets
