"""A causal network from wide data, in words."""

from collections import Counter

from ctdash.model.network import Network, Orientation
from ctdash.model.numbers import counted
from ctdash.wording.effects import listed

ASSUMPTIONS = (
    "This network is not a drift matrix: its links have no strength, sign or time scale, and they describe "
    "a group, not one person.",
    "Each row is a different person, and the same causes work in all of them.",
    "There is no hidden common cause of two variables, no feedback loop, and no effects that cancel out.",
    "Effects between numbers are close to linear.",
    "A direction from the ranking is a guess, and every link is a hypothesis to test.",
)

ORIENTATIONS: dict[Orientation, str] = {
    "epoque": "time (époque)",
    "collider": "a collider",
    "propagation": "propagation",
    "ranking": "ranking (a guess)",
    "unknown": "unknown",
    "given": "the file",
}


def network_sentence(network: Network) -> str:
    nodes, links, how = len(network.nodes), len(network.links), Counter(network.oriented_by)
    size = f"{counted(nodes, 'node')} and {counted(links, 'link') if links else 'no links'}."
    counts = {
        "from time": how["epoque"],
        "from the data": how["collider"] + how["propagation"],
        "from the file": how["given"],
        "guessed by ranking": how["ranking"],
        "unknown": how["unknown"],
    }
    if how["given"] == links:
        return size
    return (
        f"{size} Directions: {listed([f'{count:,} {source}' for source, count in counts.items() if count])}."
    )
