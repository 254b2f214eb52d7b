"""What a scenario does over time, beside doing nothing; in scale scores where the model has them."""

from collections.abc import Sequence

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.analysis.interventions import Trajectories
from ctdash.figures.charts import Figure, line, strongest
from ctdash.figures.curves import MOST_VARIABLE_CURVES, variable_figure
from ctdash.figures.theme import variable_colour
from ctdash.model import Array, Model
from ctdash.model.scales import has_scores, to_scores

_SDS_IN_95_PERCENT = 1.959964


def trajectory_figure(
    model: Model,
    trajectories: Trajectories,
    band: Band | None = None,
    emphasised: Sequence[int] = (),
    fluctuation: tuple[int, Array] | None = None,
) -> Figure:
    """Estimation error is a filled band. The `fluctuation` of one variable, given as its SD, is an outline."""
    dts, scores = trajectories.dts, to_scores(model, trajectories.state)
    moved = np.abs(trajectories.state).max(axis=0) + np.finfo(float).tiny
    moved[list(emphasised)] = np.inf
    shown = strongest(moved, MOST_VARIABLE_CURVES).tolist()
    figure, _ = variable_figure(
        model.variables,
        dts,
        scores,
        model.time_unit,
        "Score" if has_scores(model) else "Difference from usual",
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
