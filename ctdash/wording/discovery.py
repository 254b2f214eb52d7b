"""A causal network from wide data, its properties and its weak points, in words."""

from collections import Counter

import numpy as np

from ctdash.discovery.structure.measures import scaling_fit
from ctdash.discovery.structure.properties import LEVEL, PathTest, Properties
from ctdash.discovery.structure.robustness import WeakPoints
from ctdash.model.network import Network, Orientation
from ctdash.model.numbers import counted, format_number, listed, percent

PATHS_CAPTION = (
    "How many links the shortest path from one node to another takes. "
    "Solid orange: this network. Dashed blue: matched networks. Dotted grey: random networks."
)
DEGREES_CAPTION = (
    "How many nodes have so many links coming in (large orange dots) or going out (small blue dots). "
    "Each line is the power law fitted to the dots of its colour."
)
REMOVAL_CAPTION = (
    "Solid orange: each time, the node with the highest betweenness is removed. "
    "Dashed blue: the mean over random orders, with a band that holds 95% of them."
)

_NO_VALUE = "–"
# Each mark of an adaptive network: the side on which it lies, its name, and that of its opposite.
_MARKS = {
    "path_length": (-1, "shorter paths", "longer paths"),
    "clustering": (1, "more clustering", "less clustering"),
    "degree_spread": (1, "stronger hubs", "more even degrees"),
}

# Past this share of all pairs, differences from random networks are too small to mean anything.
_MOST_DENSITY = 0.75

ASSUMPTIONS = (
    "This network is not a drift matrix: its links have no strength, sign or time scale, and they describe "
    "a group, not one person.",
    "Each row is a different person, and the same causes work in all of them.",
    "There is no hidden common cause of two variables, no feedback loop, and no effects that cancel out.",
    "Effects between numbers are close to linear.",
    "A direction from weak evidence or the ranking is a guess, and every link is a hypothesis to test.",
)

ORIENTATIONS: dict[Orientation, str] = {
    "epoque": "time (époque)",
    "collider": "a collider",
    "propagation": "propagation",
    "tentative": "weak evidence (a guess)",
    "ranking": "ranking (a guess)",
    "unknown": "unknown",
    "given": "the file",
}


def network_sentence(network: Network) -> str:
    nodes = len(network.nodes)
    links = len(network.links)
    how = Counter(network.oriented_by)
    size = f"{counted(nodes, 'node')} and {counted(links, 'link') if links else 'no links'}."
    counts = {
        "from time": how["epoque"],
        "from the data": how["collider"] + how["propagation"],
        "from the file": how["given"],
        "guessed from weak evidence": how["tentative"],
        "guessed by ranking": how["ranking"],
        "unknown": how["unknown"],
    }
    if how["given"] == links:
        return size
    return (
        f"{size} Directions: {listed([f'{count:,} {source}' for source, count in counts.items() if count])}."
    )


def link_text(source: str, target: str, how: Orientation) -> str:
    return f"{source} — {target}" if how == "unknown" else f"{source} → {target}"


def part_sentence(name: str, part: Network, whole: Network) -> str:
    return (
        f"Only a part of the network: {name}, with {len(part.nodes):,} of its {len(whole.nodes):,} nodes "
        f"and {len(part.links):,} of its {counted(len(whole.links), 'link')}."
    )


def reopened_sentence(network: Network) -> str:
    """For links that a search found, and that were then read from a file. Empty for any other network."""
    if network.ranks is not None or set(network.oriented_by) <= {"given", "unknown"}:
        return ""
    return (
        "Saved links lack the époques, the ranks and the nodes without links. So the random networks, the verdict "
        "and the weak points can differ from those of the search. To repeat those, open the data."
    )


def verdict_sentence(properties: Properties) -> str:
    if not properties.null.n_pairs:
        return "This network has no links, so there is nothing to compare with random networks."
    if 2 / (properties.n_random + 1) > LEVEL:
        return "Too few random networks were drawn for a verdict."
    size = len(properties.null.ranks)
    if size > 4 and properties.null.n_pairs > _MOST_DENSITY * size * (size - 1) / 2:
        return "Most pairs of nodes are linked, so random networks look the same and there is no verdict. A hidden cause is likely."
    shown, opposite = [], []
    for name, (side, mark, reverse) in _MARKS.items():
        found = properties.compare(name, properties.matched).side
        if found == side:
            shown.append(mark)
        elif found == -side:
            opposite.append(reverse)
    if not shown and not opposite:
        return "In its path length, clustering and hubs, this network does not differ clearly from matched random networks."
    count = ("none", "one", "two", "all")[len(shown)]
    return (
        f"This network has {listed(shown + opposite)} than matched random networks. "
        f"It shows {count} of the three marks of an adaptive network: short paths, clustering and hubs."
    )


def property_sentences(properties: Properties) -> list[str]:
    if not properties.null.n_pairs:
        return []
    matched, random = properties.path_test(properties.matched), properties.path_test(properties.random)
    sentences = [
        _nulls_sentence(properties),
        _two_way_sentence(properties.null.n_two_way),
        _orientation_sentence(properties),
        f"Kolmogorov-Smirnov test of the path lengths: {_test(matched)} against matched networks, and "
        f"{_test(random)} against random ones. Each p comes from the drawn networks.",
        _scaling_sentence("In-degrees", properties.observed.in_degrees),
        _scaling_sentence("Out-degrees", properties.observed.out_degrees),
    ]
    return [sentence for sentence in sentences if sentence]


def weak_points_sentence(weak: WeakPoints) -> str:
    if not weak.degree.any():
        return "This network has no links, so it has no weak points."
    if not weak.betweenness.any():
        return "No node lies between two others, so this network has no weak points."
    count = int(np.argmax(weak.targeted <= weak.targeted[0] / 2))
    names = listed([weak.nodes[k] for k in weak.order[:count]])
    clear = weak.targeted[count] < weak.random_lower[count]
    sentence = (
        f"Removing {counted(count, 'node')} by betweenness ({names}) shrinks the largest connected part from "
        f"{weak.targeted[0]:,} nodes to {weak.targeted[count]:,}. Removing as many at random leaves "
        f"{_number(weak.random[count])} on average{'' if clear else ', and can do as much harm'}."
    )
    if weak.stride > 1:
        sentence += f" In a network this large, betweenness is recomputed after every {weak.stride} removals."
    return sentence


def removal_sentences(weak: WeakPoints) -> list[str]:
    """One for each number of nodes removed, from 0."""
    n_nodes = len(weak.nodes)
    if not n_nodes:
        return ["This network has no nodes."]
    parts = [
        f"The largest connected part has {counted(size, 'node')} of {n_nodes:,} ({percent(size / n_nodes)})"
        for size in weak.targeted.tolist()
    ]
    return [f"Nothing removed. {parts[0]}."] + [
        f"{count:,} removed, the last being {weak.nodes[node]}. {parts[count]}; "
        f"at random, {_number(weak.random[count])} on average."
        for count, node in enumerate(weak.order, 1)
    ]


def _nulls_sentence(properties: Properties) -> str:
    network, null = properties.network, properties.null
    keys = []
    if any(epoque is not None for epoque in network.epoques or ()):
        keys.append("époque")
    if network.ranks:
        keys.append("rank")
    rule = (
        f"by each node's own {listed(keys)}"
        if keys
        else "along a random order of the nodes, as this network has no époques or ranks"
    )
    cycles = (
        f", with {percent(null.reversed_share)} reversed to match this network's cycles"
        if null.reversed_share
        else ""
    )
    return (
        f"Each comparison is with {counted(properties.n_random, 'network')} of {len(network.nodes):,} nodes and "
        f"{counted(null.n_pairs, 'link')}, placed at random. Random networks point each link by chance. "
        f"Matched networks point them {rule}{cycles}. "
        f"The verdict rests on the matched ones, and counts a difference where p is under {LEVEL:.3f}."
    )


def _two_way_sentence(count: int) -> str:
    if not count:
        return ""
    return (
        f"Links that are of unknown direction, or run both ways, count in both directions. This network has "
        f"{count:,}, and so has each drawn one."
    )


def _orientation_sentence(properties: Properties) -> str:
    random, matched = (
        properties.compare("path_length", null) for null in (properties.random, properties.matched)
    )
    if random.side < 0 <= matched.side:
        return "Its paths are shorter than in random networks, but the way its links are oriented is enough to explain that."
    if matched.side > 0 and properties.network.ranks:
        return "Mistaken directions tend to lengthen the paths of a learned network, so do not read much into its longer paths."
    return ""


def _scaling_sentence(title: str, counts: np.ndarray) -> str:
    fit = scaling_fit(counts)
    if np.isnan(fit.exponent[0]) or fit.factor[0] > 1e6:
        return f"{title} take too few different values for a scaling fit."
    quality = f" (R² = {fit.r_squared[0]:.2f})" if np.isfinite(fit.r_squared[0]) else ""
    return f"{title}: the fitted power law is nodes = {_number(fit.factor[0])} × degree^{_number(fit.exponent[0])}{quality}."


def _test(test: PathTest) -> str:
    return f"D = {test.distance:.2f} (p = {_number(test.p, 2)})"


def _number(value: float, digits: int = 3) -> str:
    if np.isnan(value):
        return _NO_VALUE
    return f"{value:,.0f}" if value >= 100 else format_number(value, digits)
