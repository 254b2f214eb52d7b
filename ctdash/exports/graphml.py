"""A causal network as GraphML, for Cytoscape, Gephi, igraph and networkx."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from ctdash.exports.writing import xml_text
from ctdash.figures.graph import Groups
from ctdash.model.network import Network

if TYPE_CHECKING:
    import pandas as pd

_NODE_KEYS = {"name": "string", "label": "string", "epoque": "int", "module": "int", "modules": "string"}


def graphml(network: Network, links: pd.DataFrame, modules: Groups) -> bytes:
    """Each row of `links` is an edge, with its other columns as attributes.

    Most programs refuse a mix of directed and undirected edges, so `oriented_by` marks those of unknown
    direction. `module` is a node's largest module, and `modules` lists them all.
    """
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    extra = links.drop(columns=["source", "target"])
    edge_keys = {
        str(name): "double" if dtype.kind in "fiu" else "string" for name, dtype in extra.dtypes.items()
    }
    for owner, keys in (("node", _NODE_KEYS), ("edge", edge_keys)):
        for name, kind in keys.items():
            SubElement(
                root, "key", {"id": f"{owner}_{name}", "for": owner, "attr.name": name, "attr.type": kind}
            )
    body = SubElement(root, "graph", id="network", edgedefault="directed")
    ids = {name: f"n{k}" for k, name in enumerate(network.nodes)}
    for name, values in zip(network.nodes, _node_values(network, modules), strict=True):
        _add_data(SubElement(body, "node", id=ids[name]), values)
    for row in links.astype(object).where(links.notna(), None).to_dict("records"):
        _add_data(SubElement(body, "edge", source=ids[row.pop("source")], target=ids[row.pop("target")]), row)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)


def _node_values(network: Network, modules: Groups) -> list[dict[str, Any]]:
    numbers: list[list[int]] = [[] for _ in network.nodes]
    for number, group in enumerate(modules.members, 1):
        for k in group:
            numbers[k].append(number)
    epoques = network.epoques or [None] * len(network.nodes)
    # Cytoscape shows "name", and Gephi "label".
    return [
        {
            "name": name,
            "label": name,
            "epoque": epoque,
            "module": min(own, default=None),
            "modules": " ".join(map(str, own)) or None,
        }
        for name, epoque, own in zip(network.nodes, epoques, numbers, strict=True)
    ]


def _add_data(element: Element, values: dict[Any, Any]) -> None:
    for name, value in values.items():
        if value is not None:
            SubElement(element, "data", key=f"{element.tag}_{name}").text = xml_text(str(value))
