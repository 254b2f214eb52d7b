"""The continuous-time model dY = A·Y dt + G dW, with Q = G·Gᵀ, and its reports, level + Y + e."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ctdash.model.arrays import Array, as_array, as_covariance, as_finite
from ctdash.model.display import Pictured
from ctdash.model.errors import InputError
from ctdash.model.inputs import Input
from ctdash.model.limits import (
    MAX_DRAW_CELLS,
    MAX_INPUTS,
    MAX_MAGNITUDE,
    MAX_NAME_LENGTH,
    MAX_SCENARIOS,
    MAX_VARIABLES,
)
from ctdash.model.profile import Profile
from ctdash.model.recipe import Recipe
from ctdash.model.scenario import Pulse, Scenario
from ctdash.model.time_units import as_time_unit


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Model(Pictured):
    """A drift matrix, and what else is known about it. `dataclasses.replace` makes a changed copy.

    Attributes:
        drift: A[outcome, predictor], the effect of the column on the rate of change of the row.
        variables: the names; Y1, Y2, … if none are given.
        diffusion: Q, the covariance of the random input per unit of time.
        draws: [n, outcome, predictor], plausible drift matrices from a posterior or a bootstrap.
        level_draws: [n, variable], plausible values of each variable's average score over the data. They are
            in the data's own scores, whatever the model's units, and row k belongs with row k of `draws`.
        pairing: models with the same one, unless it is empty, were drawn together, as two persons of one fit
            are. Their k-th draws belong together.
        samples: marks of the separate samples behind it, for a pooled model or one arm of a split. Two models that
            share one cannot be pooled.
        covariance: of the p² drift estimates, taken row by row.
        drift_se: the standard errors of the drift.
        lagged_interval: if the drift was converted from a lagged matrix, that matrix's interval.
        lagged_se: that matrix's own standard errors.
        momentary: E, the covariance of e, the part of a report that is gone by the next one.
        chance_of_links: the chance that any variable acts on another.
        no_advice: if not empty, one sentence that says why the fit behind the model carries no advice.
        levels_at: if the levels could change over the data, when the profiles' means hold: "on 10 May 2024".
        time_unit: "seconds", "minutes", "hours", "days", "weeks", "months", "years" or None.
        origin: where the model comes from, with any credit.
        caveats: sentences that must be shown wherever the model is used.
        findings: sentences on what the data behind a fit show, apart from links.
        edited: whether the drift was changed by hand since it came from its origin.
        interval_range: the shortest and the longest interval in the data behind it.
        level: whether it describes one "person" or a "group"; None if that is not known.
        profiles: one `Profile` for each variable.
        scenarios: planned interventions.
        inputs: what events, conditions and phases do. Their draws go when `draws` do.
        latest: [variable], the lasting state at a person's last report, as a deviation from the levels.
        recipe: how it was fitted, for `ctdash.refit`.
    """

    drift: Array
    variables: tuple[str, ...]
    diffusion: Array | None
    draws: Array | None
    level_draws: Array | None
    pairing: str
    samples: tuple[str, ...] | None
    covariance: Array | None
    drift_se: Array | None
    lagged_interval: float | None
    lagged_se: Array | None
    momentary: Array | None
    chance_of_links: float | None
    no_advice: str
    levels_at: str
    name: str
    time_unit: str | None
    origin: str
    caveats: tuple[str, ...]
    findings: tuple[str, ...]
    edited: bool
    interval_range: tuple[float, float] | None
    level: str | None
    profiles: tuple[Profile, ...]
    scenarios: tuple[Scenario, ...]
    inputs: tuple[Input, ...]
    latest: Array | None
    recipe: Recipe | None

    def __init__(
        self,
        drift: Any,
        variables: Iterable[str] | None = None,
        diffusion: Any = None,
        draws: Any = None,
        *,
        level_draws: Any = None,
        pairing: str = "",
        samples: Iterable[str] | None = None,
        covariance: Any = None,
        drift_se: Any = None,
        lagged_interval: float | None = None,
        lagged_se: Any = None,
        momentary: Any = None,
        chance_of_links: float | None = None,
        no_advice: str = "",
        levels_at: str = "",
        name: str = "Model",
        time_unit: str | None = None,
        origin: str = "",
        caveats: Iterable[str] = (),
        findings: Iterable[str] = (),
        edited: bool = False,
        interval_range: Iterable[float] | None = None,
        level: str | None = None,
        profiles: Iterable[Profile] | None = None,
        scenarios: Iterable[Scenario] = (),
        inputs: Iterable[Input] = (),
        latest: Any = None,
        recipe: Recipe | None = None,
    ) -> None:
        drift = _as_drift(drift)
        p = len(drift)
        profiles = (Profile(),) * p if profiles is None else tuple(profiles)
        if len(profiles) != p:
            raise InputError(f"Give one profile for each of the {p} variables, not {len(profiles)}.")
        if level not in (None, "person", "group"):
            raise InputError("A model's level is “person” or “group”.")
        if recipe is not None and (not isinstance(recipe, Recipe) or len(recipe.sources) != p):
            raise InputError(f"A model's recipe must name a source for each of the {p} variables.")
        draws = None if draws is None else as_draws(draws, p)
        names = as_names(variables, p)
        vars(self).update(
            drift=drift,
            variables=names,
            diffusion=None if diffusion is None else as_covariance(diffusion, "The diffusion", p),
            draws=draws,
            level_draws=None if level_draws is None else _as_level_draws(level_draws, draws),
            pairing=_one_line(pairing or ""),
            samples=_sentences(samples or ()) or None,
            covariance=(
                None
                if covariance is None
                else as_covariance(covariance, "The covariance of the estimates", p * p)
            ),
            drift_se=None if drift_se is None else _as_standard_errors(drift_se, p),
            lagged_interval=None if lagged_interval is None else _as_lagged_interval(lagged_interval),
            lagged_se=None if lagged_se is None else _as_standard_errors(lagged_se, p),
            momentary=None if momentary is None else as_covariance(momentary, "The momentary part", p),
            chance_of_links=None if chance_of_links is None else _as_chance(chance_of_links),
            no_advice=_one_line(no_advice or ""),
            levels_at=_one_line(levels_at or ""),
            name=_one_line(name)[:MAX_NAME_LENGTH].rstrip() or "Model",
            time_unit=as_time_unit(time_unit),
            origin=str(origin),
            caveats=_sentences(caveats),
            findings=_sentences(findings),
            edited=bool(edited),
            interval_range=None if interval_range is None else _as_interval_range(interval_range),
            level=level,
            profiles=profiles,
            inputs=_as_inputs(inputs, names, draws),
            latest=None if latest is None else as_finite(latest, "The latest state", (p,)),
            recipe=recipe,
        )
        vars(self)["scenarios"] = tuple(map(self.resolve, scenarios))
        if len(self.scenarios) > MAX_SCENARIOS:
            raise InputError(f"A model can hold at most {MAX_SCENARIOS} scenarios. Remove one first.")

    def resolve(self, scenario: Scenario) -> Scenario:
        """The scenario with its variables, events and conditions spelled as in this model."""
        for name, _ in scenario.present:
            self.index(name)
        for step in scenario.interventions:
            if lever := self.input_named(step.variable):
                _require_fitting(lever, isinstance(step, Pulse))
        names = [*dict(scenario.present), *(step.variable for step in scenario.interventions)]
        return scenario if set(names) <= set(self.variables) else scenario.renamed(self.spelled)

    def spelled(self, name: str) -> str:
        """The model's own name for a variable or an input."""
        if found := self.input_named(name):
            return found.name
        try:
            return self.variables[self.index(name)]
        except InputError as error:
            if not self.levers:
                raise
            names = ", ".join(each.name for each in self.levers)
            raise InputError(f"{error} Or choose an event or a condition: {names}.") from None

    def input_named(self, name: str) -> Input | None:
        """In any letter case, where that leaves no doubt."""
        if not self.inputs or name in self.variables:
            return None
        wanted = _one_line(name).casefold()
        found = [each for each in self.inputs if each.name == name]
        if not found and wanted not in map(str.casefold, self.variables):
            found = [each for each in self.inputs if each.name.casefold() == wanted]
        return found[0] if len(found) == 1 else None

    @property
    def levers(self) -> tuple[Input, ...]:
        """The inputs that a scenario can schedule: events and conditions."""
        return tuple(each for each in self.inputs if each.kind != "phase")

    @property
    def size(self) -> int:
        return len(self.variables)

    def index(self, variable: str | int) -> int:
        """The position of a variable given by its name, in any letter case, or by its position."""
        if isinstance(variable, int | np.integer) and 0 <= variable < self.size:
            return int(variable)
        folded = [name.casefold() for name in self.variables]
        wanted = _one_line(variable).casefold()
        if isinstance(variable, str) and variable in self.variables:
            return self.variables.index(variable)
        if isinstance(variable, str) and folded.count(wanted) == 1:
            return folded.index(wanted)
        raise InputError(
            f"There is no variable “{_one_line(variable)}”. Choose from: {', '.join(self.variables)}."
        )


def as_names(variables: Iterable[str] | None, p: int) -> tuple[str, ...]:
    if variables is None:
        return tuple(f"Y{number + 1}" for number in range(p))
    names = tuple(map(_one_line, [variables] if isinstance(variables, str) else variables))
    if len(names) != p:
        raise InputError(f"Give one name for each of the {p} variables, not {len(names)}.")
    for position, name in enumerate(names):
        if not name:
            raise InputError(f"Variable {position + 1} has no name. Give it one.")
        if len(name) > MAX_NAME_LENGTH:
            raise InputError(
                f"The name “{name[:30]}…” is too long. Use at most {MAX_NAME_LENGTH} characters."
            )
        if name in names[:position]:
            raise InputError(f"The name “{name}” is used twice. Give each variable its own name.")
    return names


def _as_inputs(inputs: Iterable[Input], variables: tuple[str, ...], draws: Array | None) -> tuple[Input, ...]:
    checked: dict[str, Input] = {}
    for each in inputs:
        if not isinstance(each, Input):
            raise InputError("A model's inputs are Input objects.")
        name = _one_line(each.name)
        if not name or len(checked) == MAX_INPUTS:
            raise InputError(f"Give at most {MAX_INPUTS} events, conditions and phases, each with a name.")
        if name in variables or name in checked:
            raise InputError(
                f"The name “{name}” is used twice. Give each variable, event, condition and phase its own."
            )
        if len(each.effect) != len(variables):
            raise InputError(
                f"Give {name} an effect on each of the {len(variables)} variables, not {len(each.effect)}."
            )
        if draws is not None and each.draws is not None and len(each.draws) != len(draws):
            raise InputError(
                f"Give {name} one draw for each of the {len(draws):,} draws of the drift, not {len(each.draws):,}."
            )
        if name != each.name or (draws is None and each.draws is not None):
            each = replace(each, name=name, draws=None if draws is None else each.draws)
        checked[name] = each
    return tuple(checked.values())


def _require_fitting(lever: Input, is_pulse: bool) -> None:
    if lever.kind == "phase":
        raise InputError(f"“{lever.name}” is a phase, which a scenario cannot schedule.")
    if is_pulse != (lever.kind == "event"):
        what, step = ("a condition", "press") if is_pulse else ("an event", "pulse")
        raise InputError(f"“{lever.name}” is {what}, so schedule it as a {step}.")


def _sentences(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(map(str, [texts] if isinstance(texts, str) else texts))


def _one_line(text: object) -> str:
    printable = (
        char for char in str(text) if char.isspace() or unicodedata.category(char) not in ("Cc", "Cs")
    )
    return unicodedata.normalize("NFC", " ".join("".join(printable).split()))


def _as_drift(values: Any) -> Array:
    drift = as_array(values, "The drift matrix")
    if drift.size == 0:
        raise InputError("The drift matrix is empty. Give at least one variable.")
    if drift.ndim != 2 or drift.shape[0] != drift.shape[1]:
        raise InputError(
            f"The drift matrix must be square, with one row and one column per variable, "
            f"but has shape {drift.shape}."
        )
    if len(drift) > MAX_VARIABLES:
        raise InputError(f"A model can have at most {MAX_VARIABLES} variables, not {len(drift)}.")
    return as_finite(drift, "The drift matrix", drift.shape)


def _as_interval_range(values: Any) -> tuple[float, float]:
    shortest, longest = as_finite(values, "The range of intervals", (2,), MAX_MAGNITUDE**2).tolist()
    if not 0 <= shortest <= longest:
        raise InputError("The range of intervals must be the shortest interval and then the longest.")
    return shortest, longest


def _as_lagged_interval(value: Any) -> float:
    interval = float(as_finite(value, "The lagged matrix's interval", (), MAX_MAGNITUDE**2))
    if interval <= 0:
        raise InputError("The lagged matrix's interval must be above 0.")
    return interval


def _as_chance(value: Any) -> float:
    chance = float(as_finite(value, "The chance of links", ()))
    if not 0 <= chance <= 1 + 1e-12:  # A sum of weights can be rounded to just over 1.
        raise InputError(f"The chance of links must be between 0 and 1, not {chance:g}.")
    return min(chance, 1.0)


def as_draws(values: Any, p: int) -> Array:
    draws = as_finite(values, "The set of draws", (-1, p, p))
    if not 2 <= len(draws) <= MAX_DRAW_CELLS // p**2:
        raise InputError(f"Give between 2 and {MAX_DRAW_CELLS // p**2:,} draws, not {len(draws):,}.")
    return draws


def _as_level_draws(values: Any, draws: Array | None) -> Array:
    if draws is None:
        raise InputError(
            "Draws of the levels belong with draws of the drift. Give both, or drop level_draws."
        )
    return as_finite(values, "level_draws, with a row for each draw of the drift,", draws.shape[:2])


def _as_standard_errors(values: Any, p: int) -> Array:
    errors = as_finite(values, "The matrix of standard errors", (p, p))
    if (errors < 0).any():
        raise InputError("A standard error is negative. Check that these are standard errors.")
    return errors
