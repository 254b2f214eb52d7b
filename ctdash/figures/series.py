"""Raw data, and a fit held against it."""

import numpy as np

from ctdash.figures.charts import Figure, axis, chart, dots, line, shaded, strongest, time_chart
from ctdash.figures.curves import MOST_VARIABLE_CURVES
from ctdash.figures.theme import NEUTRAL, variable_colour
from ctdash.fitting.lagged_data import LaggedCorrelations
from ctdash.model.series import Series
from ctdash.model.time_units import unit_name

_MOST_POINTS = 2000
_BINS = 40


def series_figure(series: Series) -> Figure:
    """The first person, each variable in its own lane."""
    rows = np.flatnonzero(series.person == 0)
    rows = rows[:: -(-len(rows) // _MOST_POINTS)]
    traces = []
    for k, name in enumerate(series.variables[:MOST_VARIABLE_CURVES]):
        low, high = np.nanmin(series.values[:, k]), np.nanmax(series.values[:, k])
        seen = rows[~np.isnan(series.values[rows, k])]
        lane = 0.8 * (series.values[seen, k] - low) / (high - low or 1) - k
        trace = line(series.times[seen], lane, name, variable_colour(k), width=1)
        traces.append({**trace, "hovertemplate": "%{fullData.name}<extra></extra>"})
    return chart(
        traces,
        {**axis(f"Time ({unit_name(series.time_unit)})"), "zeroline": False},
        {**axis("Score"), "tickvals": [], "ticktext": [], "zeroline": False},
    )


def interval_histogram(series: Series) -> Figure:
    """The longest 1% of the intervals share the last bar, so that one long gap does not squeeze the rest."""
    intervals = series.intervals
    end = 1.05 * float(np.quantile(intervals, 0.99)) if intervals.size else 1.0
    counts, edges = np.histogram(np.minimum(intervals, end), _BINS, (0, end))
    x, heights = np.repeat(edges, 2)[1:-1], np.repeat(counts, 2).astype(float)
    bars = shaded(x, np.zeros_like(x), heights, "Intervals", NEUTRAL, 0.7)
    return time_chart([bars], end, series.time_unit, "Number of intervals", "Interval")


def correlation_figure(found: LaggedCorrelations, cause: int, unit: str | None) -> Figure:
    observed = found.observed[:, :, cause]
    strength = np.nan_to_num(np.abs(observed)).max(axis=0, initial=0) + np.finfo(float).tiny
    traces = []
    for k in strongest(strength, MOST_VARIABLE_CURVES).tolist():
        name, seen = f"{found.variables[cause]} → {found.variables[k]}", np.isfinite(observed[:, k])
        if found.implied is not None:
            traces.append(line(found.curve_dts, found.implied[:, k, cause], name, variable_colour(k)))
        traces.append(dots(found.dts[seen], observed[seen, k], f"{name}, observed", variable_colour(k)))
    end = max(np.max(found.dts, initial=0), np.max(found.curve_dts, initial=0))
    return time_chart(traces, 1.02 * float(end) or 1.0, unit, "Correlation")
