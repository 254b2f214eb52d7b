"""`ctdash analyze`: what a model implies, gathered in one JSON document."""

import argparse
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ctdash.analysis.bands import (
    Band,
    centrality_bands,
    drift_draws,
    effect_bands,
    lagged_bands,
    unstable_share,
)
from ctdash.analysis.centrality import centrality
from ctdash.analysis.discrete import discrete_centrality
from ctdash.analysis.dynamics import dynamics, natural_range
from ctdash.analysis.effects import effects, lagged_effects
from ctdash.analysis.inputs import input_band, input_effects, input_p
from ctdash.analysis.interventions import intervene
from ctdash.analysis.landmarks import landmarks, peak_time_band
from ctdash.analysis.scenarios.schedule import size_for
from ctdash.cli import options
from ctdash.cli.analyze_tables import as_tables
from ctdash.cli.output import finite_or_none, print_json
from ctdash.model import Array, InputError, Model, TooLargeError
from ctdash.model.edits import WITHOUT_DRAWS
from ctdash.model.inputs import Input
from ctdash.model.scenario import Press, Pulse
from ctdash.model.time_units import parse_duration
from ctdash.wording.inputs import input_sentences
from ctdash.wording.uncertainty import origin_text

_RESPONSES = {"pulse": Pulse, "press": Press}


def add_options(parser: argparse.ArgumentParser) -> None:
    options.add_model_options(parser)
    parser.add_argument(
        "--dt",
        metavar="A,B",
        action="append",
        help="intervals, such as 0.5,1 (default: a tenth, a quarter and half of the natural range)",
    )
    parser.add_argument(
        "--until",
        metavar="END",
        help="look for peaks and sign changes up to this interval (default: the natural range)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON at full precision")
    path = parser.add_argument_group("one effect, split into a direct and an indirect part")
    path.add_argument("--cause", metavar="NAME", help="the variable that acts")
    path.add_argument("--outcome", metavar="NAME", help="the variable that it acts on")
    path.add_argument(
        "--mediators", metavar="A,B", action="append", help="held for the direct part (default: all others)"
    )
    response = parser.add_argument_group("trajectories, each by itself (default VALUE: 1)")
    response.add_argument(
        "--pulse", metavar="NAME[=VALUE]", action="append", help="add VALUE once, or have an event occur"
    )
    response.add_argument(
        "--press",
        metavar="NAME[=VALUE]",
        action="append",
        help="hold NAME, which may be a condition, at VALUE",
    )


def run(arguments: argparse.Namespace) -> None:
    model = options.model_from(arguments)
    model = replace(model, draws=drift_draws(model), covariance=None)
    asked = (
        options.intervals_from(arguments.dt, model.time_unit) if arguments.dt else default_intervals(model)
    )
    dts, order = np.unique(asked, return_inverse=True)
    end = None if arguments.until is None else parse_duration(arguments.until, "--until", model.time_unit)
    # These come first, so that a mistyped name is refused before the long work.
    extras = _path(model, dts, arguments) | _responses(model, dts, arguments)
    at = _by_row(
        {"dt": dts.tolist()}
        | _networks(model, dts)
        | extras
        | _bands(model, dts, extras)
        | _input_effects(model, dts)
    )
    document = (
        _description(model) | _time_scales(model) | {"at": [at[row] for row in order]} | _peaks(model, end)
    )
    if arguments.json:
        print_json(document)
    else:
        print(as_tables(document, dynamics(model)))


def default_intervals(model: Model) -> list[float]:
    end = natural_range(model)
    return [float(f"{end / parts:.3g}") for parts in (10, 4, 2)]


def _description(model: Model) -> dict[str, Any]:
    return {
        "name": model.name,
        "origin": origin_text(model),
        "caveats": model.caveats,
        "time_unit": model.time_unit,
        "variables": model.variables,
        "drift": model.drift.tolist(),
        "chance_of_links": model.chance_of_links,
        "n_draws": 0 if model.draws is None else len(model.draws),
        "unstable_share": None if model.draws is None else unstable_share(model.draws),
        "inputs": [_input(model, each) for each in model.inputs],
        "input_sentences": input_sentences(model),
    }


def _input(model: Model, input: Input) -> dict[str, Any]:
    band = input_band(input)
    about = {name: getattr(input, name) for name in ("reference", "amount", "latest", "dynamics_p")}
    effect = {"effect": input.effect.tolist(), "lower": band.lower.tolist(), "upper": band.upper.tolist()}
    return input.description | about | effect | {"overall_p": input_p(model, input)}


def _input_effects(model: Model, dts: Array) -> dict[str, list]:
    if not model.inputs:
        return {}
    try:
        found = input_effects(model, dts)
    except TooLargeError:  # The estimate is still worth printing.
        found = input_effects(replace(model, **WITHOUT_DRAWS), dts)
    ends = {"lower": found.band.lower.tolist(), "upper": found.band.upper.tolist()} if found.band else {}
    return {"inputs": _by_row({"effect": found.effect.tolist()} | ends)}


def _time_scales(model: Model) -> dict[str, Any]:
    found = dynamics(model)
    modes = {
        "real": found.eigenvalues.real.tolist(),
        "imaginary": found.eigenvalues.imag.tolist(),
        "half_life": list(map(finite_or_none, found.half_lives)),
        "period": list(map(finite_or_none, found.periods)),
    }
    return {
        "stable": found.stable,
        "kind": found.kind,
        "doubling_time": finite_or_none(found.doubling_time),
        "eigenvalues": _by_row(modes),
    }


def _peaks(model: Model, end: float | None) -> dict[str, Any]:
    found = landmarks(model, end)
    rows = [{"cause": pair[0], "outcome": pair[1], **asdict(mark)} for pair, mark in found.by_pair.items()]
    if model.draws is not None:
        with suppress(TooLargeError):  # The estimates are still worth printing.
            band = peak_time_band(model, found.end)
            for row in (row for row in rows if row["peak_dt"] is not None):
                ends = band[model.index(row["outcome"]), model.index(row["cause"])]
                row["peak_dt_band"] = {"lower": float(ends.lower), "upper": float(ends.upper)}
    return {"until": found.end, "landmarks": rows}


def _networks(model: Model, dts: Array) -> dict[str, list]:
    continuous, discrete = centrality(model, dts), discrete_centrality(model, dts)
    return {
        "lagged": lagged_effects(model, dts).lagged.tolist(),
        "tec": continuous.tec.tolist(),
        "iec": continuous.iec.tolist(),
        "ei1": discrete.ei1.tolist(),
        "ei2": discrete.ei2.tolist(),
        "betweenness": discrete.betweenness.tolist(),
    }


def _path(model: Model, dts: Array, arguments: argparse.Namespace) -> dict[str, list]:
    if arguments.cause is None and arguments.outcome is None and arguments.mediators is None:
        return {}
    if arguments.cause is None or arguments.outcome is None:
        raise InputError("To split an effect, give both --cause and --outcome.")
    mediators = None if arguments.mediators is None else options.names_from(model, arguments.mediators)
    path = effects(model, dts, arguments.cause, arguments.outcome, mediators)
    parts = {"total": path.total.tolist(), "direct": path.direct.tolist(), "indirect": path.indirect.tolist()}
    names = {"cause": path.cause, "outcome": path.outcome, "mediators": path.mediators}
    return {"path": [names | row for row in _by_row(parts)]}


def _bands(model: Model, dts: Array, extras: dict[str, list]) -> dict[str, list]:
    if model.draws is None:
        return {}
    try:
        central = centrality_bands(model, dts)
        found: dict[str, Band] = {"lagged": lagged_bands(model, dts), "tec": central.tec, "iec": central.iec}
        for path in extras.get("path", [])[:1]:
            parts = effect_bands(model, dts, path["cause"], path["outcome"], path["mediators"])
            found |= {"total": parts.total, "direct": parts.direct, "indirect": parts.indirect}
    except TooLargeError:  # The estimate is still worth printing.
        return {"bands": [None] * len(dts)}
    ends = {
        name: _by_row({"lower": band.lower.tolist(), "upper": band.upper.tolist()})
        for name, band in found.items()
    }
    return {"bands": _by_row(ends)}


def _responses(model: Model, dts: Array, arguments: argparse.Namespace) -> dict[str, list]:
    columns = {}
    for kind, step in _RESPONSES.items():
        settings = getattr(arguments, kind)
        if not settings:
            continue
        if len(settings) > 1:
            raise InputError(f"--{kind} follows one variable. Give it once.")
        variable, value = options.setting_from(model, settings[0], f"--{kind}", levers=True)
        response = intervene(model, dts, step(variable, size_for(model, variable, value)))
        equilibrium = None if response.equilibrium is None else response.equilibrium.tolist()
        outcome = {
            "variable": variable,
            "value": value,
            "stable": response.stable,
            "equilibrium": equilibrium,
        }
        columns[kind] = [outcome | {"state": state} for state in response.state.tolist()]
    return columns


def _by_row(columns: dict[str, list]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
