"""New reports against what an earlier model expected, from its latest state and without seeing any of them."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ctdash.analysis.bands import Band, normal_band
from ctdash.analysis.interventions import fluctuation, intervene
from ctdash.analysis.scenarios.levered import points_per_unit, siblings
from ctdash.analysis.scenarios.schedule import as_scenario, from_latest, levers_of
from ctdash.analysis.stationary import stationary_covariance
from ctdash.analysis.transition import lagged
from ctdash.fitting.engine.exposures import kicks_of, settings_of
from ctdash.fitting.follow_up.recipes import recipe_of
from ctdash.model import Array, DataFrame, InputError, Model
from ctdash.model.display import Tabular
from ctdash.model.numbers import counted, format_number, listed, percent
from ctdash.model.scales import has_scores, to_scores
from ctdash.model.scenario import Press, Scenario
from ctdash.model.series import Series
from ctdash.model.time_units import SECONDS_IN
from ctdash.tidy import tidy_frame

# Reports linger, so several in a row can fall outside by chance. Under this share, the band is said to be missed.
_MOSTLY = 0.85
# A mean difference is named from this many SDs of a single report.
_NOTABLE = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class Expectation(Tabular):
    """In the data's own scores. Arrays are [new report, variable].

    Attributes:
        scenario: its name; None for going on as before.
        series: the new reports, under the model's names.
        elapsed: [new report], the time since the last report that the earlier model saw.
        sd: of a single report, with its lasting and its momentary part.
    """

    scenario: str | None
    series: Series
    elapsed: Array
    mean: Array
    sd: Array

    @property
    def band(self) -> Band:
        """Where 95% of single reports should fall."""
        return normal_band(self.mean, self.sd)

    @property
    def inside(self) -> Array:
        """[variable], the share of its scores within the band; NaN if it has none."""
        return self._average(self._is_inside)

    @property
    def share_inside(self) -> float:
        return float(self._is_inside.sum() / np.isfinite(self.series.values).sum())

    @property
    def difference(self) -> Array:
        """[variable], the mean of reported minus expected."""
        return self._average(self.series.values - self.mean)

    @property
    def sentences(self) -> list[str]:
        whose = f"under “{self.scenario}”" if self.scenario else "if things went on as before"
        sizes = np.nan_to_num(np.abs(self.difference) / np.maximum(self.sd.mean(axis=0), 1e-300))
        apart = [
            f"{self.series.variables[k]} was {format_number(abs(self.difference[k]), 2)} points "
            + ("higher" if self.difference[k] > 0 else "lower")
            for k in np.argsort(-sizes)
            if sizes[k] >= _NOTABLE
        ]
        how = "often differ from" if self.share_inside < _MOSTLY else "partly match" if apart else "match"
        lines = [
            f"The new reports {how} what the earlier model expected {whose}: in {counted(len(self.elapsed), 'report')}, "
            f"{percent(self.share_inside)} of the scores lie in the band, where about 95% should."
        ]
        if apart:
            lines.append(f"On average, {listed(apart)} than expected.")
        return lines

    def to_frame(self) -> DataFrame:
        columns = {"value": self.series.values, "expected": self.mean, **self.band.columns("expected")}
        return tidy_frame({"elapsed": self.elapsed, "variable": self.series.variables}, columns)

    @property
    def _is_inside(self) -> np.ndarray:
        return (self.band.lower <= self.series.values) & (self.series.values <= self.band.upper)

    def _average(self, values: np.ndarray) -> Array:
        seen = np.isfinite(self.series.values)
        with np.errstate(invalid="ignore"):
            return np.where(seen, values, 0).sum(axis=0) / seen.sum(axis=0)


def last_time(model: Model, series: Series) -> float:
    """That of the model's last report, counted as the times of `series`."""
    recipe = recipe_of(model)
    known = recipe.time_unit and series.time_unit
    factor = SECONDS_IN[str(recipe.time_unit)] / SECONDS_IN[str(series.time_unit)] if known else 1
    return recipe.last_time * factor - series.zero


def expectation(model: Model, series: Series, new_rows: int, scenario: Scenario | None) -> Expectation:
    """Of the last `new_rows` of one person. The scenario starts at the model's last report."""
    if not new_rows:
        raise InputError("There are no new reports to compare with the earlier model.")
    if model.diffusion is None or not has_scores(model):
        raise InputError("The earlier model lacks its levels or its noise, so it cannot say what to expect.")
    sources, start = recipe_of(model).sources, last_time(model, series)
    plan, new = from_latest(model, as_scenario(model, scenario or ())), series.rows(slice(-new_rows, None))
    elapsed = new.times - start
    state = intervene(model, elapsed, plan).state + _of_inputs(model, plan, new, start)
    spread = fluctuation(model, elapsed, plan)
    assert spread is not None
    variance = spread**2 + _of_start(model, elapsed) * (spread > 0)
    variance += 0 if model.momentary is None else model.momentary.diagonal()
    variance *= points_per_unit(model) ** 2
    if model.level_draws is not None:
        variance += model.level_draws.var(axis=0) * (spread > 0)
    kept = [k for k, name in enumerate(sources) if name in new.variables]
    read = [new.variables.index(sources[k]) for k in kept]
    if not (seen := np.isfinite(new.values[:, read]).any(axis=1)).any():
        raise InputError("The new reports have none of the earlier model’s variables.")
    new = new.rows(
        seen,
        variables=tuple(model.variables[k] for k in kept),
        values=new.values[seen][:, read],
        scale_ends=tuple(new.scale_ends[k] for k in read),
    )
    cells = np.ix_(np.flatnonzero(seen), np.array(kept))
    name = scenario.name if scenario else None
    return Expectation(name, new, elapsed[seen], to_scores(model, state)[cells], np.sqrt(variance)[cells])


def _of_start(model: Model, elapsed: Array) -> Array:
    """The variance left by doubt about the latest state. That is at most Γ − Γ(Γ + E)⁻¹Γ, as after one report."""
    with suppress(InputError, np.linalg.LinAlgError):
        if model.momentary is not None and model.diffusion is not None:
            lasting, phi = stationary_covariance(model.drift, model.diffusion), lagged(model.drift, elapsed)
            doubt = lasting - lasting @ np.linalg.solve(lasting + model.momentary, lasting)
            return np.einsum("tij,jk,tik->ti", phi, doubt, phi)
    return np.zeros((len(elapsed), model.size))


def _of_inputs(model: Model, plan: Scenario, new: Series, start: float) -> Array:
    """What the events, conditions and phases add as they were reported, unless the scenario schedules them."""
    scheduled, reported = (
        {step.variable for step in plan.interventions},
        {each.name for each in new.exposures},
    )
    scheduled |= {other.name for each in levers_of(model, plan) for other in siblings(model, each)}
    inputs = [each for each in model.inputs if each.name in reported - scheduled]
    if not inputs:
        return np.zeros((len(new.times), model.size))
    # A first row at the start, so that each kick after it belongs to a new report.
    times = np.append(start, new.times)
    rows = replace(
        new, times=times, values=new.values[np.r_[0, : len(new.times)]], person=0 * times, dates=None
    )
    names, effects = [each.name for each in inputs], np.array([each.effect for each in inputs])
    effects = effects / points_per_unit(model)
    lasting = [each.kind != "event" for each in inputs]
    shifts = (settings_of(rows, names) - [each.latest for each in inputs]) * lasting @ effects
    jumps = np.zeros_like(shifts)
    for row, lag, sizes in zip(*kicks_of(rows, names), strict=True):
        jumps[row] += lagged(model.drift, np.array([lag]))[0] @ (sizes @ effects)
    gaps, which = np.unique(np.diff(times), return_inverse=True)
    added, presses = np.zeros_like(shifts), [step for step in plan.interventions if isinstance(step, Press)]
    for row, phi in enumerate(lagged(model.drift, gaps)[which], 1):
        added[row] = phi @ (added[row - 1] - shifts[row - 1]) + jumps[row] + shifts[row]
        held = {press.variable for press in presses if press.start <= times[row] - start < press.end}
        added[row, np.isin(model.variables, list(held))] = 0
    return added[1:]
