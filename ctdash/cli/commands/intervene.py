"""`ctdash intervene`: what a scenario of pulses, presses, events and conditions does."""

import argparse
from collections.abc import Iterator
from typing import Any

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.analysis.dynamics import natural_range
from ctdash.analysis.interventions import (
    ScenarioBands,
    SummaryBands,
    Trajectories,
    fluctuation,
    intervene,
    scenario_bands,
    summary_bands,
)
from ctdash.analysis.scenarios.grid import scenario_grid
from ctdash.analysis.scenarios.schedule import as_scenario, from_latest, schedule_for, size_for
from ctdash.analysis.scenarios.summary import MEASURES, Summary, summarize
from ctdash.cli import options
from ctdash.cli.options import setting_from
from ctdash.cli.output import finite_or_none, print_json, table
from ctdash.model import Array, InputError, Model
from ctdash.model.numbers import typed_number
from ctdash.model.scales import has_scores, state_unit
from ctdash.model.scenario import Press, Pulse, Scenario
from ctdash.model.time_units import parse_duration, unit_name
from ctdash.wording.scenarios import (
    describe_step,
    fluctuation_sentence,
    lever_warnings,
    off_scale_warnings,
    present_sentence,
    scenario_sentences,
    scenario_warning,
    start_sentence,
)

Document = dict[str, Any]


def add_options(parser: argparse.ArgumentParser) -> None:
    options.add_model_options(parser)
    parser.add_argument("--dt", metavar="A,B", action="append", help="times, such as 1,2 (default: six)")
    parser.add_argument(
        "--until",
        metavar="END",
        help="summarise up to this time (default: the largest --dt, or the last event plus the natural range)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON at full precision")
    add_scenario_options(parser)


def run(arguments: argparse.Namespace) -> None:
    model = options.model_from(arguments)
    scenario = scenario_from(model, arguments)
    asked, end = _times(model, scenario, arguments)
    dts, order = np.unique(asked, return_inverse=True)
    found, summary = intervene(model, dts, scenario), summarize(model, scenario, end)
    bands, intervals = scenario_bands(model, dts, scenario), summary_bands(model, scenario, end)
    at = _at(found, bands, fluctuation(model, dts, scenario))
    document = {
        "name": model.name,
        "caveats": model.caveats,
        "time_unit": model.time_unit,
        "variables": model.variables,
        "steps": [describe_step(model, step) for step in scenario.interventions],
        "stable": found.stable,
        "equilibrium": None if found.equilibrium is None else found.equilibrium.tolist(),
        "unstable_presses": found.unstable_presses,
        "equilibrium_band": _ends(bands.equilibrium if bands else None),
        "n_draws": bands.n_draws if bands else 0,
        "n_stable": bands.n_stable if bands else 0,
        "at": [at[row] for row in order],
        "summary": _summary(summary),
        "summary_band": intervals and _summary_band(intervals),
        "sentences": scenario_sentences(model, scenario, found, summary, bands, intervals),
        "warnings": list(
            filter(
                None,
                [scenario_warning(model), *_warnings(model, scenario, end), *lever_warnings(model, scenario)],
            )
        ),
        "notes": list(
            filter(
                None,
                [
                    present_sentence(model, scenario),
                    start_sentence(model, [scenario]),
                    fluctuation_sentence(model),
                ],
            )
        ),
    }
    if arguments.json:
        print_json(document)
    else:
        print("\n\n".join([_heading(model, document), *_tables(document)]))


def _times(model: Model, scenario: Scenario, arguments: argparse.Namespace) -> tuple[list[float], float]:
    """The times to print, and the end of the summary."""
    asked = options.intervals_from(arguments.dt, model.time_unit) if arguments.dt else []
    if arguments.until is not None:
        end = parse_duration(arguments.until, "--until", model.time_unit)
    elif asked and max(asked) > 0:
        end = max(asked)
    else:
        end = float(schedule_for(model, scenario).times[-1]) + natural_range(model)
    return asked or [float(f"{end * share:.6g}") for share in (0, 0.1, 0.25, 0.5, 0.75, 1)], end


def _warnings(model: Model, scenario: Scenario, end: float) -> list[str]:
    """Over the whole range: a score can leave its scale between the times that are printed."""
    if not has_scores(model):
        return []
    return off_scale_warnings(model, intervene(model, scenario_grid(model, scenario, end), scenario))


def _at(found: Trajectories, bands: ScenarioBands | None, spread: Array | None) -> list[Document]:
    return [
        {
            "dt": dt,
            "state": found.state[row].tolist(),
            "baseline": found.baseline[row].tolist(),
            "band": _ends(bands.state[row] if bands else None),
            "fluctuation": None if spread is None else spread[row].tolist(),
        }
        for row, dt in enumerate(found.dts.tolist())
    ]


def _ends(band: Band | None) -> Document | None:
    return None if band is None else {"lower": band.lower.tolist(), "upper": band.upper.tolist()}


def _summary(summary: Summary) -> Document:
    return {
        "until": summary.end,
        "peak": summary.peak.tolist(),
        "peak_time": summary.peak_time.tolist(),
        "cumulative": summary.cumulative.tolist(),
        "recovery_time": list(map(finite_or_none, summary.recovery_time)),
    }


def _summary_band(intervals: SummaryBands) -> Document:
    return {
        side: {name: list(map(finite_or_none, getattr(getattr(intervals, name), side))) for name in MEASURES}
        for side in ("lower", "upper")
    }


def _heading(model: Model, document: Document) -> str:
    lines = [
        f"{model.name} (times in {unit_name(model.time_unit)})",
        *document["steps"],
        *document["sentences"],
        *(f"Warning: {warning}" for warning in document["warnings"]),
        *(f"Note: {note}" for note in (*document["notes"], *model.caveats)),
    ]
    unit = f"{state_unit(model)}s" if state_unit(model) else "the model's units"
    scores = "The sentences give scale scores. " * has_scores(model)
    lines.append(f"{scores}The options and tables give differences from the usual level, in {unit}.")
    return "\n".join(lines)


def _tables(document: Document) -> Iterator[str]:
    variables, at, summary = document["variables"], document["at"], document["summary"]

    def over_time(title: str, values: list[list[float]], last: list[float] | None = None) -> str:
        rows = [[f"{moment['dt']:.10g}", *row] for moment, row in zip(at, values, strict=True)]
        return table(title, ["time", *variables], rows + ([["in the end", *last]] if last else []))

    yield over_time("Deviations from equilibrium", [row["state"] for row in at], document["equilibrium"])
    if any(any(row["baseline"]) for row in at):
        yield over_time("After doing nothing", [row["baseline"] for row in at])
    for side in ("lower", "upper") if at[0]["band"] else ():
        last = (document["equilibrium_band"] or {}).get(side)
        yield over_time(
            f"Estimation error: {side} end of the 95% band", [row["band"][side] for row in at], last
        )
    if at[0]["fluctuation"]:
        yield over_time("Ordinary fluctuation (SD)", [row["fluctuation"] for row in at])

    def summarised(title: str, measures: Document) -> str:
        rows = zip(variables, *(measures[name] for name in MEASURES), strict=True)
        return table(title, ["variable", "peak", "at time", "cumulative", "recovered at"], rows)

    yield summarised(
        f"Change relative to doing nothing, up to time {summary['until']:.10g} (–: not recovered by then)",
        summary,
    )
    for side, ends in (document["summary_band"] or {}).items():
        yield summarised(f"The same: {side} end of the 95% interval", ends)


def add_scenario_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the scenario (each repeats; VALUE is a deviation from equilibrium)")
    for option, metavar, meaning in (
        (
            "--pulse",
            "NAME=VALUE[@START][xCOUNT/EVERY]",
            "add VALUE; Stress=-1@2x3/24 does so at 2, 26 and 50. NAME may be an event, and VALUE its amount",
        ),
        (
            "--press",
            "NAME=VALUE[@START][:DURATION]",
            "hold at VALUE; Stress=-1@2:6 does so from 2 to 8. NAME may be a condition, and VALUE its new value",
        ),
        ("--present", "NAME=VALUE", "start from VALUE (default: 0)"),
    ):
        group.add_argument(option, metavar=metavar, action="append", default=[], help=meaning)
    group.add_argument(
        "--from-latest",
        action="store_true",
        help="start from the state at the last fitted report, except where --present gives a value",
    )


def scenario_from(model: Model, arguments: argparse.Namespace) -> Scenario:
    present = [setting_from(model, text, "--present") for text in arguments.present]
    if len(dict(present)) < len(present):
        raise InputError("--present names a variable twice. Give each one value.")
    pulses = [_pulse(model, text) for text in arguments.pulse]
    presses = [_press(model, text) for text in arguments.press]
    latest = from_latest(model, Scenario()).present if arguments.from_latest else ()
    return as_scenario(model, Scenario((*pulses, *presses), (*latest, *present)))


def _pulse(model: Model, text: str) -> Pulse:
    variable, size, start, repeats = _parts(model, text, "--pulse", "x")
    if repeats is None:
        return Pulse(variable, size, start)
    count, slash, every = repeats.partition("/")
    if not slash:
        raise InputError(f"--pulse on {variable}: write repeats as xCOUNT/EVERY, such as x3/24.")
    times = typed_number(count, "The count of --pulse")
    gap = parse_duration(every, "The time between repeats of --pulse", model.time_unit)
    return Pulse(variable, size, start, times, gap)  # type: ignore[arg-type]  # Pulse refuses a fraction.


def _press(model: Model, text: str) -> Press:
    variable, value, start, length = _parts(model, text, "--press", ":")
    size = size_for(model, variable, value)
    if length is None:
        return Press(variable, size, start)
    return Press(variable, size, start, parse_duration(length, "The duration of --press", model.time_unit))


def _parts(model: Model, text: str, option: str, mark: str) -> tuple[str, float, float, str | None]:
    """The variable, value and start, and what follows `mark`. A name may hold any character."""
    name, equals, rest = text.rpartition("=")
    if not equals or text in model.variables or model.input_named(text):
        return *setting_from(model, text, option, levers=True), 0.0, None
    rest, marked, tail = rest.partition(mark)
    value, at, typed_start = rest.partition("@")
    start = parse_duration(typed_start, f"The start of {option}", model.time_unit) if at else 0.0
    return *setting_from(model, f"{name}={value}", option, levers=True), start, tail if marked else None
