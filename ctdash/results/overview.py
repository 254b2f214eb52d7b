"""A model with all that it implies, in one description."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

from ctdash.analysis.bands import drift_draws, unstable_share
from ctdash.analysis.dynamics import dynamics
from ctdash.analysis.interventions import intervene
from ctdash.analysis.scenarios.schedule import size_for
from ctdash.model import Model
from ctdash.model.scenario import Press, Pulse
from ctdash.model.time_units import unit_name
from ctdash.results.catalogue import results_of
from ctdash.results.description import Description, Text, fields_of
from ctdash.results.of_model.result import numbers_by_interval
from ctdash.results.question import Question
from ctdash.results.table import Table
from ctdash.wording.effects import dynamics_sentence
from ctdash.wording.uncertainty import draws_sentence, links_sentence, origin_text

STEPS = {"pulse": Pulse, "press": Press}


def overview(model: Model, question: Question, further: Sequence[Description] = ()) -> Description:
    """The numbers hold a list `at`, with an entry for each of the question's Δt."""
    question = question.about(model)
    printed = [result.printed(model, question) for result in results_of(model, question) if result.printed]
    descriptions = [_heading(model, question), *printed, *further]
    parts = [part for each in descriptions for part in each.parts]
    return Description(parts, reduce(_merged, (each.numbers for each in descriptions)))


def response(model: Model, question: Question, kind: str, variable: str, value: float) -> Description:
    """The course after one of `STEPS`, by itself."""
    found = intervene(model, question.dts, STEPS[kind](variable, size_for(model, variable, value)))
    title = f"{kind.capitalize()} of {value:.10g} on {variable}"
    times, states = [f"{dt:.10g}" for dt in question.dts], list(found.state)
    if found.equilibrium is not None and found.stable:
        times.append("in the end")
        states.append(found.equilibrium)
    else:
        title += " (not stable, so there is no equilibrium to settle at)"
    # The columns go by position, since a variable may have any name.
    columns = {"dt": times} | {str(k): [state[k] for state in states] for k in range(model.size)}
    headings = {"dt": "Δt"} | {str(k): name for k, name in enumerate(model.variables)}
    outcome = {"variable": variable, "value": value, **fields_of(found, "stable", "equilibrium")}
    rows = [outcome | {"state": state} for state in found.state]
    return Description([Table(title, columns, headings)], numbers_by_interval(len(rows), {kind: rows}))


def _heading(model: Model, question: Question) -> Description:
    found, draws = dynamics(model), drift_draws(model)
    unstable = None if draws is None else unstable_share(draws)
    sentences = [
        f"{model.name} (times in {unit_name(model.time_unit)})",
        origin_text(model),
        f"{found.kind.capitalize()}. {dynamics_sentence(found, model.time_unit)}",
        links_sentence(model),
    ]
    if draws is not None:
        sentences.append(draws_sentence(len(draws), unstable))
    sentences += [f"Note: {caveat}" for caveat in model.caveats]
    numbers = {
        **fields_of(model, "name", "caveats", "time_unit", "variables", "chance_of_links"),
        "origin": origin_text(model),
        "n_draws": 0 if draws is None else len(draws),
        "unstable_share": unstable,
        "inputs": (),
        "input_sentences": (),
        **numbers_by_interval(len(question.dts), {"dt": question.dts}),
    }
    return Description([Text(sentences)], numbers)


def _merged(first: Any, second: Any) -> Any:
    """Dicts are joined by key, and lists by position. Bands that are None in either stay None."""
    if isinstance(first, dict) and isinstance(second, dict):
        shared = {key: _merged(first[key], second[key]) for key in first.keys() & second.keys()}
        return first | second | shared
    if isinstance(first, list):
        return [_merged(*pair) for pair in zip(first, second, strict=True)]
    return None if first is None else second
