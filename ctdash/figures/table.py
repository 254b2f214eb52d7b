"""One column of any result's tidy table as a chart: curves if the table runs over time, and otherwise bars."""

from collections.abc import Callable

import numpy as np

from ctdash.figures.charts import Figure, Trace, axis, chart, line, noted, plain, shaded, strongest
from ctdash.figures.curves import MOST_VARIABLE_CURVES
from ctdash.figures.theme import INK, NEUTRAL, variable_colour
from ctdash.model import Array, DataFrame, InputError
from ctdash.model.time_units import format_duration, unit_name

_TIMES = {"dt": "Δt", "time": "Time", "age": "Age", "elapsed": "Time since the last report"}
_MOST_BARS = 40


def table_figure(
    frame: DataFrame, column: str | None, unit: str | None, title_of: Callable[[str], str]
) -> Figure:
    """By default, the first column with intervals, or else the first whose numbers differ. `title_of` names its axis."""
    time = next((name for name in _TIMES if name in frame and frame[name].dtype.kind in "if"), None)
    numbers = [name for name in frame.select_dtypes("number") if name != time]
    choices = list(dict.fromkeys(name.removesuffix("_lower").removesuffix("_upper") for name in numbers))
    if not choices or frame.empty:
        raise InputError("This result has no numbers to draw. Look at its to_frame().")
    column = column or min(choices, key=lambda name: (f"{name}_lower" not in frame, _is_dull(frame, name)))
    if column not in choices:
        raise InputError(f"There is no column “{column}” to draw. Choose from: {', '.join(choices)}.")
    # The rows' keys come before the first value.
    keys = [name for name in frame.iloc[:, : list(frame).index(numbers[0])] if name != time]
    joint = " → " if keys[:2] == ["from", "to"] else ", "
    names = np.array([joint.join(map(str, row)) for row in frame[keys].to_numpy()])
    values = frame.reindex(columns=[column, f"{column}_lower", f"{column}_upper"]).to_numpy(float)
    title = title_of(column)
    if time and frame[time].nunique() > 1:
        names = names if keys else np.full(len(frame), title)
        return _curves(
            frame[time].to_numpy(float), values, names, f"{_TIMES[time]} ({unit_name(unit)})", title
        )
    bars = _bars(values, names if keys else (1 + np.arange(len(frame))).astype(str), title)
    return noted(bars, f"{_TIMES[time]}: {format_duration(frame[time].max(), unit, 6)}." if time else "")


def _is_dull(frame: DataFrame, name: str) -> bool:
    return name in frame and (frame[name].dtype.kind != "f" or frame[name].nunique() < 2)


def _curves(times: Array, values: Array, names: np.ndarray, x_title: str, y_title: str) -> Figure:
    groups, traces = list(dict.fromkeys(names.tolist())), list[Trace]()
    sizes = np.array([np.nan_to_num(np.abs(values[names == name])).max() for name in groups])
    shown = strongest(sizes + np.finfo(float).tiny, MOST_VARIABLE_CURVES).tolist()
    for k in shown:
        rows, colour = names == groups[k], variable_colour(k)
        x, (value, lower, upper) = times[rows], values[rows].T
        if np.isfinite(lower).any():
            band = shaded(x, lower, upper, groups[k], colour)
            traces.insert(0, band | {"showlegend": bool(np.isnan(value).all())})
        if np.isfinite(value).any():
            traces.append(line(x, value, groups[k], colour))
    bands = "Shaded: 95% bands." if np.isfinite(values[:, 1]).any() else ""
    return noted(chart(traces, axis(x_title), axis(y_title)), bands, _hidden(len(shown), len(groups)))


def _bars(values: Array, names: np.ndarray, title: str) -> Figure:
    shown = strongest(np.nan_to_num(np.abs(values[:, 0])) + np.finfo(float).tiny, _MOST_BARS)
    places, kept = list(range(len(shown))), np.where(np.isfinite(values[shown]), values[shown], np.nan)
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": kept[:, 0].tolist(),
        "y": places,
        "marker": {"color": NEUTRAL},
    }
    whiskers = [
        line(kept[k, 1:], np.full(2, k), "", INK, width=1.5) for k in places if np.isfinite(kept[k, 1])
    ]
    rows = {
        "tickvals": places,
        "ticktext": [plain(name) for name in names[shown]],
        "range": [len(shown) - 0.5, -0.5],
    }
    figure = chart([bars, *whiskers], axis(title), axis("") | rows | {"zeroline": False, "showgrid": False})
    intervals = "Lines: 95% intervals." if whiskers else ""
    return noted(figure, intervals, _hidden(len(shown), len(names)))


def _hidden(shown: int, total: int) -> str:
    return f"The {shown} largest of {total:,} are shown." if shown < total else ""
