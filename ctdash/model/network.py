"""A causal network from wide data. It has links, and no weights or time scale: it is not a drift matrix."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from ctdash.model.arrays import DataFrame
from ctdash.model.display import Tabular
from ctdash.model.errors import InputError

# "given" is for a network that was read, not learned. An "unknown" link is stored one way, but points neither.
Orientation = Literal["epoque", "collider", "propagation", "tentative", "ranking", "unknown", "given"]


@dataclass(frozen=True, eq=False, repr=False)
class Network(Tabular):
    """Nodes, and directed links between them.

    Attributes:
        links: [link, (source, target)], as positions in `nodes`.
        oriented_by: how each link got its direction.
        epoques: each node's place in time, earliest lowest; None where it is not known.
        ranks: each node's place in Guo's ranking, with links pointing to the higher; None if there was none.
    """

    nodes: tuple[str, ...]
    links: NDArray[np.intp]
    oriented_by: tuple[Orientation, ...]
    epoques: tuple[int | None, ...] | None = None
    ranks: tuple[int, ...] | None = None

    def __post_init__(self) -> None:
        links = np.array(self.links, dtype=np.intp).reshape(-1, 2)
        links.flags.writeable = False
        vars(self).update(nodes=tuple(self.nodes), links=links, oriented_by=tuple(self.oriented_by))
        if len(set(self.nodes)) < len(self.nodes):
            raise InputError("Two nodes have the same name. Give each its own.")
        if links.size and (
            links.min() < 0 or links.max() >= len(self.nodes) or (links[:, 0] == links[:, 1]).any()
        ):
            raise InputError("Each link must join two different nodes of the network.")
        if len(self.oriented_by) != len(links) or not set(self.oriented_by) <= set(get_args(Orientation)):
            raise InputError(f"Say for each link how it was oriented: {', '.join(get_args(Orientation))}.")

    def to_frame(self) -> DataFrame:
        import pandas as pd

        source, target = np.array(self.nodes, dtype=object)[self.links.T]
        return pd.DataFrame({"source": source, "target": target, "oriented_by": list(self.oriented_by)})

    def index(self, node: str) -> int:
        if node not in self.nodes:
            raise InputError(f"The network has no node “{node}”.")
        return self.nodes.index(node)

    def subnetwork(self, nodes: Iterable[str]) -> "Network":
        """These nodes, and the links among them."""
        kept = sorted({self.index(node) for node in nodes})
        inside = np.isin(self.links, kept).all(axis=1)
        return Network(
            tuple(self.nodes[k] for k in kept),
            np.searchsorted(kept, self.links[inside]),
            tuple(how for how, keep in zip(self.oriented_by, np.ravel(inside), strict=True) if keep),
            self.epoques and tuple(self.epoques[k] for k in kept),
            self.ranks and tuple(self.ranks[k] for k in kept),
        )
