"""Curves over time: lagged effects, one value per variable, and what a scenario does beside doing nothing."""

from collections.abc import Sequence

import numpy as np

from ctdash.analysis.bands import Band, EffectBands
from ctdash.analysis.effects import LaggedEffects, PathEffects
from ctdash.analysis.interventions import Trajectories
from ctdash.figures.charts import FADED, Figure, Trace, line, noted, shaded, strongest, time_chart
from ctdash.figures.theme import variable_colour
from ctdash.model import Array, Model
from ctdash.model.scales import has_scores, state_unit, to_scores

MOST_EFFECT_CURVES = 20
MOST_VARIABLE_CURVES = 12

_SDS_IN_95_PERCENT = 1.959964


def lagged_figure(
    result: LaggedEffects,
    unit: str | None,
    own: bool = False,
    selection: Sequence[int] = (),
    split: PathEffects | None = None,
    band: Band | None = None,
    split_bands: EffectBands | None = None,
    y_title: str = "Effect of a rise by 1",
) -> tuple[Figure, str]:
    """Cross-lagged effects, or with `own` the autoregressive ones; and a note on any that are left out.

    A line has the colour of its cause, and a dot at its peak has the colour of its outcome.
    """
    names, dts = result.variables, result.dts
    p = len(names)
    size = np.abs(result.lagged)
    strength = (size.mean(axis=0) * np.eye(p) if own else size.max(axis=0) * (1 - np.eye(p))).ravel()
    if len(selection) == 1:
        outgoing = strength[selection[0] :: p]
        outgoing[outgoing > 0] += strength.max()
    cells = strongest(strength, MOST_EFFECT_CURVES)
    traces, dots = [], []
    for outcome, cause in (divmod(int(cell), p) for cell in cells):
        if [cause, outcome] == list(selection):
            continue
        values = result.lagged[:, outcome, cause]
        opacity = 1 if list(selection) in ([], [cause]) else FADED
        name = f"{names[cause]} → {names[outcome]}"
        traces.append(
            line(dts, values, name, variable_colour(cause), opacity=opacity, selects=[cause, outcome])
        )
        if opacity == 1 and band is not None:
            traces.insert(
                0,
                shaded(
                    dts,
                    band.lower[:, outcome, cause],
                    band.upper[:, outcome, cause],
                    name,
                    variable_colour(cause),
                    0.1,
                ),
            )
        if opacity == 1 and not own:
            peak = size[:, outcome, cause].argmax()
            dots.append((float(dts[peak]), float(values[peak]), variable_colour(outcome)))
    if dots:
        traces.append(_peak_dots(dots))
    if split is not None:
        # Beside much larger effects, the selected one would lie flat on the axis.
        if (
            0
            < np.abs([split.total, split.direct]).max()
            < 0.05 * size.max(axis=0).ravel()[cells].max(initial=0)
        ):
            traces = []
        traces += split_traces(split, variable_colour(selection[0]), split_bands, list(selection))
    figure = time_chart(traces, float(dts[-1]), unit, y_title)
    figure, note = _noting(figure, len(cells), int(np.count_nonzero(strength)))
    return noted(figure, held_note(split) if split else ""), note


def held_note(split: PathEffects) -> str:
    if not split.mediators:
        return ""
    return f"Direct: with {', '.join(split.mediators)} held."


def split_traces(
    split: PathEffects, colour: str, bands: EffectBands | None = None, selects: list[int] | None = None
) -> list[Trace]:
    name = f"{split.cause} → {split.outcome}"
    parts = (
        {}
        if bands is None
        else {name: bands.total, f"{name}, direct": bands.direct, f"{name}, indirect": bands.indirect}
    )
    return [
        *(shaded(split.dts, band.lower, band.upper, part, colour) for part, band in parts.items()),
        line(split.dts, split.direct, f"{name}, direct", colour, dash="dash", selects=selects),
        line(split.dts, split.indirect, f"{name}, indirect", colour, dash="dot", selects=selects),
        line(split.dts, split.total, name, colour, width=3.5, selects=selects),
    ]


def variable_figure(
    names: Sequence[str],
    dts: Array,
    values: Array,
    unit: str | None,
    y_title: str,
    emphasised: Sequence[int] = (),
    x_title: str = "Δt",
    omitted: Sequence[int] = (),
    band: Band | None = None,
) -> tuple[Figure, str]:
    """One line per column of `values`; and a note on any that are left out."""
    strength = np.nan_to_num(np.abs(values)).max(axis=0) + np.finfo(float).tiny
    strength[list(emphasised)] = np.inf
    strength[list(omitted)] = 0
    shown = strongest(strength, MOST_VARIABLE_CURVES).tolist()
    traces = [
        line(
            dts,
            values[:, k],
            names[k],
            variable_colour(k),
            width=3 if k in emphasised else 2,
            opacity=2 * FADED if emphasised and k not in emphasised else 1,
            selects=[k],
        )
        for k in shown
    ]
    if band is not None:
        banded = [k for k in shown if not emphasised or k in emphasised]
        traces[:0] = [
            shaded(dts, band.lower[:, k], band.upper[:, k], names[k], variable_colour(k)) for k in banded
        ]
    figure = time_chart(traces, float(dts[-1]), unit, y_title, x_title)
    return _noting(figure, len(shown), len(names) - len(omitted))


def _peak_dots(dots: list[tuple[float, float, str]]) -> Trace:
    x, y, colours = map(list, zip(*dots, strict=True))
    marker = {"color": colours, "size": 8}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "marker": marker,
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _noting(figure: Figure, shown: int, total: int) -> tuple[Figure, str]:
    """The figure keeps the note too, for when it is saved as a picture."""
    note = f"Weak curves are hidden: {shown} of {total:,} shown." if shown < total else ""
    bands = "Shaded: 95% bands." if any("fill" in trace for trace in figure["data"]) else ""
    figure["layout"]["meta"] = {"note": f"{bands} {note}".strip()}
    return figure, note


def trajectory_figure(
    model: Model,
    trajectories: Trajectories,
    band: Band | None = None,
    emphasised: Sequence[int] = (),
    fluctuation: tuple[int, Array] | None = None,
) -> Figure:
    """In scale scores where the model has them.

    Estimation error is a filled band. The `fluctuation` of one variable, given as its SD, is an outline.
    """
    dts, scores = trajectories.dts, to_scores(model, trajectories.state)
    moved = np.abs(trajectories.state).max(axis=0) + np.finfo(float).tiny
    moved[list(emphasised)] = np.inf
    shown = strongest(moved, MOST_VARIABLE_CURVES).tolist()
    if has_scores(model):
        y_title = "Score"
    elif state_unit(model) == "SD":
        y_title = "Difference from usual, in SDs"
    else:
        y_title = "Difference from usual"
    figure, _ = variable_figure(
        model.variables,
        dts,
        scores,
        model.time_unit,
        y_title,
        emphasised,
        "Time",
        omitted=[k for k in range(model.size) if k not in shown],
        band=band and Band(to_scores(model, band.lower), to_scores(model, band.upper)),
    )
    untouched = to_scores(model, trajectories.baseline)
    for k in shown:
        if untouched[:, k].any():
            trace = line(
                dts,
                untouched[:, k],
                f"{model.variables[k]}, doing nothing",
                variable_colour(k),
                width=1.2,
                dash="dot",
            )
            figure["data"].append({**trace, "showlegend": False})
    figure = noted(figure, "Thin dotted lines: doing nothing." if untouched[:, shown].any() else "")
    if fluctuation is not None:
        k, sds = fluctuation
        for side, sign in (("low", -1), ("high", 1)):
            edge = to_scores(model, trajectories.state + sign * _SDS_IN_95_PERCENT * sds)[:, k]
            if has_scores(model):  # No answer can lie beyond the scale.
                low, high = model.profiles[k].minimum, model.profiles[k].maximum
                edge = np.clip(edge, -np.inf if low is None else low, np.inf if high is None else high)
            name = f"{model.variables[k]}, ordinary {side}"
            figure["data"].append(line(dts, edge, name, variable_colour(k), width=1, dash="longdash"))
    return figure
