"""What a diary shows: each variable's course and daily rhythm, and what moves together."""

from typing import Any

import numpy as np

from ctdash.analysis.bands import Band, Estimated
from ctdash.figures.charts import Figure, Trace, axis, chart, dots, line, shaded, strongest
from ctdash.figures.curves import MOST_VARIABLE_CURVES
from ctdash.figures.networks import MOST_NODES_WITH_LOOPS, Network, network, strongest_count
from ctdash.figures.theme import NEUTRAL, variable_colour
from ctdash.fitting.shown.account import has_rhythm
from ctdash.fitting.shown.findings import Findings
from ctdash.model import Model
from ctdash.model.series import Series
from ctdash.model.time_units import SECONDS_IN, clock_time, unit_name

_MOST_DOTS, _MOST_PHASE_LINES = 600, 40


def course_figure(found: Findings, series: Series, variable: int) -> Figure:
    """The reports, and the level with its 95% band."""
    name, colour = found.variables[variable], variable_colour(variable)
    course = found.course
    traces = [
        report_dots(series, variable, colour, 3.5) | {"opacity": 0.5},
        shaded(found.elapsed, course.lower[:, variable], course.upper[:, variable], name, colour, 0.25),
        line(found.elapsed, course.value[:, variable], name, colour),
    ]
    figure = small_chart(traces, series, float(found.elapsed[-1]))
    if ends := series.scale_ends[variable]:
        scores = series.values[:, variable]
        low, high = min(ends[0], np.nanmin(scores)), max(ends[1], np.nanmax(scores))
        figure["layout"]["yaxis"]["range"] = [
            float(low - 0.04 * (high - low)),
            float(high + 0.04 * (high - low)),
        ]
    return figure


def report_dots(series: Series, variable: int, colour: str, size: float) -> Trace:
    """Over the time since each person's first report."""
    elapsed = series.times - series.times[series.is_first][series.person]
    rows = np.flatnonzero(~np.isnan(series.values[:, variable]))
    rows = rows[:: -(-len(rows) // _MOST_DOTS) or 1]
    name = f"{series.variables[variable]}, reported"
    return dots(elapsed[rows], series.values[rows, variable], name, colour, size)


def small_chart(traces: list[Trace], series: Series, end: float, since: str = "the first report") -> Figure:
    """One of several over a diary, with a line where each of one person's phases begins."""
    x_axis = diary_axis(series, end, since)
    figure = chart([{**trace, "hovertemplate": "%{y}<extra></extra>"} for trace in traces], x_axis, axis(""))
    if len(series.persons) == 1:
        figure["layout"]["shapes"] = phase_lines(series)
    figure["layout"]["margin"] |= {"l": 34, "t": 4, "b": 36 if x_axis["title"]["text"] else 20}
    return figure


def rhythm_figure(found: Findings) -> Figure:
    """Of the variables that clearly have one."""
    hours, rhythm = 24 * (found.phases if found.has_clock else found.phases - found.phases[0]), found.rhythm
    bands, lines = [], []
    for k in strongest(found.swing.value * has_rhythm(found), MOST_VARIABLE_CURVES).tolist():
        name, colour = found.variables[k], variable_colour(k)
        lines.append(line(hours, rhythm.value[:, k], name, colour))
        bands.append(shaded(hours, rhythm.lower[:, k], rhythm.upper[:, k], name, colour, 0.08))
    x_axis = {
        **axis("Time of day" if found.has_clock else "Hours since the day’s first prompt"),
        "zeroline": False,
    }
    if found.has_clock:
        ticks = list(range(3 * int(np.ceil(hours[0] / 3)), int(hours[-1]) + 1, 3))
        x_axis |= {"tickvals": ticks, "ticktext": [clock_time(hour) for hour in ticks]}
    return chart([*bands, *lines], x_axis, axis("Scale points"))


def undirected_network(together: Estimated, model: Model) -> Network:
    """Partial correlations, as lines. Among many nodes, those that could be zero are left out."""
    is_large = model.size > MOST_NODES_WITH_LOOPS
    weights = np.tril(together.value, -1)
    if is_large:
        weights[together.holds_zero] = 0
    band = Band(together.lower, together.upper)
    drawn = network(model, weights[None], np.zeros(1), "round-rectangle", (), band, undirected=True)
    note = ""
    if is_large and weights.any():
        count = min(np.count_nonzero(weights), strongest_count(model.size))
        note = f"The {count} strongest of the lines that clearly differ from zero."
    return {**drawn, "note": note}


def phase_lines(series: Series) -> list[dict[str, Any]]:
    """Of the first person, over the time since their first report."""
    times = series.times[series.person == 0]
    starts = {
        time
        for each in series.exposures
        if each.kind == "phase"
        for time in each.times[(each.person == 0) & (each.values > 0)].tolist()
        if times[0] < time <= times[-1]
    }
    look = {
        "type": "line",
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"color": NEUTRAL, "width": 2, "dash": "dash"},
    }
    return [
        look | dict.fromkeys(("x0", "x1"), float(time - times[0]))
        for time in sorted(starts)[:_MOST_PHASE_LINES]
    ]


def diary_axis(series: Series, end: float, since: str = "the first report", count: int = 3) -> dict[str, Any]:
    """It counts from the first report, and has `count` dates where one person's diary has any."""
    ends = {"range": [-0.02 * end, 1.02 * end], "zeroline": False}
    if series.dates is None or series.time_unit is None or len(series.persons) > 1:
        return axis(f"Since {since} ({unit_name(series.time_unit)})") | ends
    first, last = series.dates[[0, -1]]
    unit, label = ("D", "{0.day} {0:%b}") if last - first > np.timedelta64(3, "D") else ("m", "{0:%H:%M}")
    if last - first > np.timedelta64(300, "D"):
        label = "{0:%b %Y}"
    ticks = (first + (last - first) * (np.arange(count) + 0.5) / count).astype(f"datetime64[{unit}]")
    places = (ticks - first) / np.timedelta64(1, "s") / SECONDS_IN[series.time_unit]
    texts = [label.format(tick) for tick in ticks.tolist()]
    return axis("") | ends | {"tickvals": places.tolist(), "ticktext": texts}
