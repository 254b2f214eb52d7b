"""Step 2 of CS-CN: a network's properties, against those of random networks."""

from dataclasses import asdict, dataclass
from functools import partial

import numpy as np

from ctdash.discovery.structure.adjacency import Integers, arcs_of, require_workable
from ctdash.discovery.structure.measures import Measures, joined, measure, ratio, scaling_fit, widened
from ctdash.discovery.structure.random_networks import Null, matched_null, plain_null
from ctdash.model import DataFrame
from ctdash.model.display import Tabular
from ctdash.model.network import Network
from ctdash.parallel import Progress, map_in_parallel

# The verdict looks at three properties, which share a level of 5%.
LEVEL = 0.05 / 3
PROPERTIES = {
    "diameter": "Diameter",
    "path_length": "Characteristic path length",
    "reachable_pairs": "Pairs joined by a path",
    "clustering": "Clustering coefficient",
    "degree_spread": "Spread of the degrees (SD)",
    "in_exponent": "In-degree exponent",
    "out_exponent": "Out-degree exponent",
}

# A batch of networks has about this many nodes times nodes and links, which keeps its bits in the cache.
_BATCH_CELLS = 4_000_000
_MOST_IN_BATCH = 100


@dataclass(frozen=True)
class AgainstChance:
    """A property, with its mean, 95% range and two-sided p among random networks. NaN where there is none."""

    observed: float
    mean: float
    lower: float
    upper: float
    p: float

    @property
    def side(self) -> int:
        """1 if the network lies clearly above the random ones, −1 if clearly below, else 0."""
        return int(np.sign(self.observed - self.mean)) if self.p <= LEVEL else 0


@dataclass(frozen=True)
class PathTest:
    """Kolmogorov-Smirnov, of the lengths of shortest paths. NaN if there are no paths.

    Attributes:
        p: the share of random networks that lie as far from their pooled distribution.
        classical_p: the two-sample test's against one network's worth of paths. It takes paths to be
            independent, which they are not, so it is far too small.
    """

    distance: float
    p: float
    classical_p: float


@dataclass(frozen=True, eq=False, repr=False)
class Properties(Tabular):
    """`observed` is a stack of one network; `random` and `matched` are drawn from the two nulls."""

    network: Network
    observed: Measures
    random: Measures
    matched: Measures
    null: Null

    @property
    def n_random(self) -> int:
        return len(self.random.paths)

    def compare(self, name: str, against: Measures) -> AgainstChance:
        """`name` is one of `PROPERTIES`; `against` is `random` or `matched`."""
        observed, drawn = float(getattr(self.observed, name)[0]), getattr(against, name)
        drawn = drawn[np.isfinite(drawn)]
        if not drawn.size:
            return AgainstChance(observed, np.nan, np.nan, np.nan, np.nan)
        p = min(1.0, 2 * min(_share_as_high(drawn, observed), _share_as_high(-drawn, -observed)))
        lower, upper = np.percentile(drawn, [2.5, 97.5]).tolist()
        return AgainstChance(observed, float(drawn.mean()), lower, upper, np.nan if np.isnan(observed) else p)

    def path_test(self, against: Measures) -> PathTest:
        from scipy.special import kolmogorov

        ours, theirs = self.observed.paths.sum(), against.reachable_pairs.mean()
        if not ours:
            return PathTest(np.nan, np.nan, np.nan)
        counts = joined([self.observed, against]).paths.cumsum(axis=1)
        pooled = counts[1:].sum(axis=0) / counts[1:, -1].sum()
        distance, *drawn = np.abs(counts / counts[:, -1:] - pooled).max(axis=1).tolist()
        classical = kolmogorov(distance * np.sqrt(ours * theirs / (ours + theirs)))
        return PathTest(distance, _share_as_high(np.array(drawn), distance), float(classical))

    def to_frame(self) -> DataFrame:
        import pandas as pd

        return pd.DataFrame(
            {"property": title, "null": null, **asdict(self.compare(name, drawn))}
            for name, title in PROPERTIES.items()
            for null, drawn in self._nulls().items()
        )

    def to_frames(self) -> "dict[str, DataFrame]":
        import pandas as pd

        tests = [{"null": null, **asdict(self.path_test(drawn))} for null, drawn in self._nulls().items()]
        fits = [
            {"degree": side, **{name: value[0] for name, value in asdict(scaling_fit(counts)).items()}}
            for side, counts in (("in", self.observed.in_degrees), ("out", self.observed.out_degrees))
        ]
        return {
            "Properties": self.to_frame(),
            "Shortest paths": self._distribution("paths", "length").iloc[1:].reset_index(drop=True),
            "Kolmogorov-Smirnov": pd.DataFrame(tests),
            "In-degrees": self._distribution("in_degrees", "degree"),
            "Out-degrees": self._distribution("out_degrees", "degree"),
            "Scaling": pd.DataFrame(fits),
        }

    def _nulls(self) -> dict[str, Measures]:
        return {"matched": self.matched, "random": self.random}

    def _distribution(self, name: str, of: str) -> DataFrame:
        """The count in the network, and the mean count under each null."""
        import pandas as pd

        stacks = {"observed": self.observed, **self._nulls()}
        means = {title: getattr(stack, name).mean(axis=0) for title, stack in stacks.items()}
        width = max(map(len, means.values()))
        return pd.DataFrame(
            {of: range(width), **{title: widened(row, width) for title, row in means.items()}}
        )


def network_properties(
    network: Network, n_random: int = 1000, seed: int = 0, progress: Progress | None = None
) -> Properties:
    """Paths follow the links' directions, and run both ways along a link whose direction is unknown."""
    require_workable(network, n_random)
    rng, n_nodes = np.random.default_rng(seed), len(network.nodes)
    plain, matched = plain_null(network), matched_null(network, rng)
    size = min(_MOST_IN_BATCH, 1 + _BATCH_CELLS // (1 + n_nodes * (n_nodes + plain.n_pairs)))
    seeds = rng.integers(2**63, size=n_random)
    batches = np.split(seeds, range(size, n_random, size))
    drawn = map_in_parallel(partial(_measure_batch, (plain, matched)), batches, progress)
    random, alike = (joined(list(parts)) for parts in zip(*drawn, strict=True))
    return Properties(network, measure(n_nodes, arcs_of(network)[None]), random, alike, matched)


def pooled_shares(counts: Integers) -> np.ndarray:
    """[network, value] → [value]: one distribution for all the networks together."""
    return ratio(counts.sum(axis=0), counts.sum())


def _measure_batch(nulls: tuple[Null, ...], seeds: Integers) -> list[Measures]:
    generators = [np.random.default_rng(seed) for seed in seeds]
    return [measure(len(null.ranks), np.array([null.draw(rng) for rng in generators])) for null in nulls]


def _share_as_high(drawn: np.ndarray, observed: float) -> float:
    """The network counts as one of the draws, so that p is never 0. Rounding does not break a tie."""
    return float(1 + np.count_nonzero(drawn >= observed - 1e-9)) / (1 + len(drawn))
