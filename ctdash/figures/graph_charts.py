"""A causal network's paths, degrees and breakdown, beside those of random networks."""

from typing import Any

import numpy as np

from ctdash.discovery.structure.adjacency import Integers
from ctdash.discovery.structure.measures import scaling_fit
from ctdash.discovery.structure.properties import Properties, pooled_shares
from ctdash.discovery.structure.robustness import WeakPoints
from ctdash.figures.charts import Figure, Trace, axis, chart, dots, line, shaded
from ctdash.figures.theme import NEGATIVE, NEUTRAL, POSITIVE

# Paths that are rarer than this share only stretch the axis.
_RAREST_PATHS = 5e-4
_FEW_TICKS = 8


def path_length_figure(properties: Properties) -> Figure:
    traces, longest = [], 2
    for measures, name, colour, dash in (
        (properties.random, "Random networks", NEUTRAL, "dot"),
        (properties.matched, "Matched networks", NEGATIVE, "dash"),
        (properties.observed, "This network", POSITIVE, "solid"),
    ):
        if measures.paths.any():
            shares = np.append(pooled_shares(measures.paths)[1:], 0)
            lengths = np.arange(1.0, len(shares) + 1)
            traces.append(line(lengths, 100 * shares, name, colour, dash=dash))
            rarest = 0 if measures is properties.observed else _RAREST_PATHS
            longest = max(longest, int(lengths[shares > rarest].max(initial=1)) + 1)
    y_axis = axis("Shortest paths (%)")
    return chart(
        traces,
        _count_axis("Length (links)", 1, longest),
        {**y_axis, "rangemode": "tozero"} if traces else {**y_axis, "range": [0, 100]},
    )


def degree_figure(properties: Properties) -> Figure:
    """Both axes are logarithmic, so that a power law is a straight line. Degree 0 has no place on them."""
    observed, traces = properties.observed, []
    for counts, name, colour, size in (
        (observed.in_degrees, "In-degree", POSITIVE, 10),
        (observed.out_degrees, "Out-degree", NEGATIVE, 6),
    ):
        degrees, fit = np.flatnonzero(counts[0, 1:]) + 1, scaling_fit(counts)
        if np.isfinite(fit.exponent[0]):
            ends = degrees[[0, -1]]
            x, y = np.log10([ends, fit.factor * ends**fit.exponent])
            fitted = line(x, y, f"{name}, fitted", colour)
            traces.append({**fitted, "hovertemplate": "%{fullData.name}<extra></extra>"})
        if degrees.size:
            traces.append(_degree_dots(degrees, counts[0, degrees], name, colour, size))
    both = (observed.in_degrees[0], observed.out_degrees[0])
    most_links, most_nodes = max(map(len, both)) - 1, max(row[1:].max(initial=1) for row in both)
    return chart(traces, _log_axis("Links of a node", most_links), _log_axis("Nodes", 1.5 * most_nodes))


def removal_figure(weak_points: WeakPoints) -> Figure:
    n_nodes = len(weak_points.nodes)
    removed, percent = np.arange(n_nodes + 1, dtype=float), 100 / max(n_nodes, 1)
    lower, upper = percent * weak_points.random_lower, percent * weak_points.random_upper
    traces = [
        shaded(removed, lower, upper, "95% of random orders", NEGATIVE),
        line(removed, percent * weak_points.random, "At random", NEGATIVE, dash="dash"),
        line(removed, percent * weak_points.targeted.astype(float), "By betweenness", POSITIVE),
    ]
    y_axis = {**axis("Largest connected part (% of all nodes)"), "range": [0, 103]}
    return chart(traces, _count_axis("Nodes removed", 0, max(n_nodes, 1)), y_axis)


def _degree_dots(degrees: Integers, counts: Integers, name: str, colour: str, size: float) -> Trace:
    return {
        **dots(np.log10(degrees), np.log10(counts), name, colour, size),
        "text": [
            f"{name} {degree}: {count} of the nodes" for degree, count in zip(degrees, counts, strict=True)
        ],
        "hovertemplate": "%{text}<extra></extra>",
    }


def _count_axis(title: str, start: int, end: int) -> dict[str, Any]:
    """A short axis would otherwise get ticks between the whole numbers."""
    ticks = {"tickvals": list(range(start, end + 1))} if end - start <= _FEW_TICKS else {}
    return {**axis(title), "range": [start, end], "zeroline": False, **ticks}


def _log_axis(title: str, highest: float) -> dict[str, Any]:
    """A linear axis of logarithms, which the page and the saved picture draw alike."""
    end = float(np.log10(max(highest, 2)))
    ticks = [first * 10**power for power in range(int(end) + 1) for first in (1, 2, 5)]
    return {
        **axis(f"{title} (log scale)"),
        "range": [-0.06 * end, 1.06 * end],
        "tickvals": np.log10(ticks).tolist(),
        "ticktext": [f"{tick:,}" for tick in ticks],
        "zeroline": False,
    }
