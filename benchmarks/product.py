"""Every feature through every interface, small and large: python -m benchmarks.product

Prints a table of seconds. Python is timed after a warm-up call. The CLI includes its start-up. The page is
the server's time from the user's action until everything has been sent: bands too.
"""

import base64
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import ctdash
from benchmarks.load import Tab, server
from benchmarks.measuring import seconds
from benchmarks.truths import influenced, study
from benchmarks.wide_data import synthetic
from ctdash.analysis.dynamics import is_stable

DTS = np.linspace(0, 5, 200)
ITEMS = ["Y1", "Y2", "Y3", "Y4"]


def model(p, draws=0):
    rng = np.random.default_rng()
    drift = rng.normal(0, 0.5 / p**0.5, (p, p)) * (1 - np.eye(p)) - 0.7 * np.eye(p)
    if not is_stable(drift):  # An unstable model cannot be simulated.
        return model(p, draws)
    spread = drift + rng.normal(0, 0.03, (draws, p, p)) if draws else None
    return ctdash.Model(
        drift,
        None,
        np.eye(p),
        spread,
        time_unit="hours",
        scenarios=[ctdash.Scenario([ctdash.Press("Y1", -1, 0, 2)])],
    )


def model_file(p, draws=0):
    return lambda path: ctdash.save_model(model(p, draws), path)


def two_models(p):
    return lambda path: [model_file(p, 1000)(each) for each in (path, f"{path}.json")]


def diary(rows):
    times = np.cumsum(np.random.default_rng().uniform(0.3, 2.5, rows))
    return lambda path: ctdash.simulate(model(4), times=times).to_csv(path, index=False)


def many_people(persons):
    return lambda path: (
        study(None, persons, 14).diaries.drop(columns=["arm", "period"]).to_csv(path, index=False)
    )


def with_walks(days):
    return lambda path: influenced(days, days).diary.drop(columns=["dose", "phase"]).to_csv(path, index=False)


def longer_diary(rows):
    """With the model of its first half beside it."""

    def write(path):
        diary(rows)(path)
        ctdash.save_model(ctdash.fit(pd.read_csv(path)[: rows // 2], "time", ITEMS).model, f"{path}.json")

    return write


def wide(variables, rows):
    return lambda path: (
        synthetic(variables, rows, np.random.default_rng().integers(10**6))[0]
        .round(4)
        .to_csv(path, index=False)
    )


@dataclass(frozen=True)
class Feature:
    """`page` lists actions; the last is timed, and one with a filename sends the file, or "input.json" beside it."""

    name: str
    sizes: dict[str, Callable[[Path], None]]
    python: Callable[[Path], object]
    command: str
    page: list[tuple[str, dict]]


def on_model(function, *arguments):
    return lambda path: function(ctdash.read_model(path), *arguments)


MODELS = {f"{p} variables": model_file(p) for p in (2, 8, 80)}
DRAWS = {f"8 variables, {n:,} draws": model_file(8, n) for n in (200, 1000, 10_000)}
OPEN = [("open_file", {"filename": "model.json"}), ("accept_preview", {})]
CONFIRMED = [*OPEN, ("confirm_valences", {})]
DATA = [("open_data", {"filename": "diary.csv"}), ("show_page", {"value": "fit"})]
NAMES = list(study(0, 1, 1).variables)
INTERVENE = ("show_page", {"value": "intervene"})
FEATURES = [
    Feature("Open and explore", MODELS, on_model(ctdash.centrality, DTS), "analyze {} --dt 1", OPEN),
    Feature("Bands", DRAWS, on_model(ctdash.centrality_bands, DTS), "analyze {} --dt 1", OPEN),
    Feature(
        "Targets", MODELS, on_model(ctdash.targets, 5), "targets {} --horizon 5", [*CONFIRMED, INTERVENE]
    ),
    Feature(
        "Scenario",
        MODELS,
        on_model(ctdash.intervene, DTS, ctdash.Press("Y1", -1)),
        "intervene {} --dt 1 --press Y1=-1",
        [*OPEN, ("show_section", {"value": "scenarios"}), INTERVENE],
    ),
    Feature(
        "Report",
        MODELS,
        on_model(ctdash.report, 5),
        "report {} --horizon 5 --output {}.html",
        [*CONFIRMED, ("save_report", {})],
    ),
    Feature(
        "Compare",
        MODELS,
        lambda path: ctdash.compare(ctdash.read_model(path), ctdash.read_model(path), DTS),
        "compare {} {} --dt 1",
        [*OPEN, ("compare_with_copy", {}), ("show_page", {"value": "compare"})],
    ),
    Feature(
        "All tables",
        {f"{p} variables": model_file(p) for p in (2, 8, 30)},
        on_model(ctdash.tables, DTS),
        "export {} --output {}.xlsx",
        [*OPEN, ("save_results", {"value": "workbook"})],
    ),
    Feature(
        "Fit",
        {f"{rows:,} rows": diary(rows) for rows in (150, 1500, 15_000)},
        lambda path: ctdash.fit(path, "time", ITEMS),
        "fit {} --time time --variables Y1,Y2,Y3,Y4",
        [*DATA, ("start_fit", {})],
    ),
    Feature(
        "Fit with an event",
        {f"{days} days": with_walks(days) for days in (30, 360)},
        lambda path: ctdash.fit(path, "hours", NAMES, events="walk"),
        f"fit {{}} --time hours --variables '{','.join(NAMES)}' --event walk",
        [*DATA, ("add_input", {"role": "events", "value": "walk"}), ("start_fit", {})],
    ),
    Feature(
        "Pooled fit",
        {f"{persons} persons": many_people(persons) for persons in (10, 100)},
        lambda path: ctdash.fit(path, "hours", NAMES, "id"),
        f"fit {{}} --time hours --variables '{','.join(NAMES)}' --id id",
        [*DATA, ("start_fit", {})],
    ),
    Feature(
        "Refit",
        {f"{rows:,} rows": longer_diary(rows) for rows in (150, 1500)},
        lambda path: ctdash.refit(ctdash.read_model(f"{path}.json"), path),
        "refit {}.json {}",
        [("open_file", {"filename": "input.json"}), OPEN[1], *DATA, ("refit_as_before", {})],
    ),
    Feature(
        "Pool two studies",
        {f"{p} variables": two_models(p) for p in (2, 8)},
        lambda path: ctdash.pool([ctdash.read_model(path), ctdash.read_model(f"{path}.json")]),
        "pool {} {}.json",
        [
            ("show_pooling", {"value": True}),
            *[("add_study", {"filename": name}) for name in ("a.json", "input.json")],
            ("show_page", {"value": "compare"}),
        ],
    ),
    Feature(
        "Plan an experiment",
        {f"{p} variables": model_file(p, 1000) for p in (3, 8)},
        on_model(ctdash.plan_experiment, {"Y1": 1}),
        "experiment {} --try Y1=1",
        [*CONFIRMED, ("show_fit_section", {"value": "experiment"}), DATA[1], ("start_experiment", {})],
    ),
    Feature(
        "Bundle for a paper",
        {f"{p} variables": model_file(p, 1000) for p in (2, 12)},
        lambda path: ctdash.save_bundle(ctdash.read_model(path), f"{path}.zip"),
        "export {} --output {}.zip",
        [*OPEN, ("save_results", {"value": "bundle"})],
    ),
    Feature(
        "Plan 20 studies",
        {f"{p} variables": model_file(p) for p in (2, 4, 8)},
        on_model(ctdash.plan_study, ctdash.Design(), 20),
        "plan {} --refits 20",
        [
            *OPEN,
            ("set_refits", {"value": "20"}),
            ("show_fit_section", {"value": "plan"}),
            ("show_page", {"value": "fit"}),
            ("start_plan", {}),
        ],
    ),
    Feature(
        "Discover",
        {f"{p:,} × {n:,}": wide(p, n) for p, n in ((20, 200), (150, 1000), (1500, 1000))},
        ctdash.discover,
        "discover {}",
        [
            ("open_wide_data", {"filename": "wide.csv"}),
            ("show_page", {"value": "discover"}),
            ("start_discovery", {}),
        ],
    ),
]


def on_page(feature, path, port):
    tab, times = Tab(port), []
    for type, arguments in feature.page:
        file = path.with_suffix(".json") if arguments.get("filename") == "input.json" else path
        parts = [base64.b64encode(file.read_bytes()).decode()] if "filename" in arguments else []
        times.append(seconds(partial(tab.finish, type, parts, **arguments)))
    return times[-1]


def measure(feature, path, port):
    command = [
        sys.executable,
        "-m",
        "ctdash",
        *(word.replace("{}", str(path)) for word in shlex.split(feature.command)),
    ]
    return (
        on_page(feature, path, port),
        seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL)),
        seconds(lambda: feature.python(path)),
    )


def main(names):
    print("| Feature | Size | Page | CLI | Python |\n|---|---|--:|--:|--:|")
    with server() as (port, _), tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input")
        for feature in (each for each in FEATURES if not names or each.name in names):
            for position, (size, write) in enumerate(feature.sizes.items()):
                write(path)
                if position == 0:
                    feature.python(path)
                    on_page(feature, path, port)
                cells = " | ".join(
                    f"{each:.2g}" if each < 10 else f"{each:.0f}" for each in measure(feature, path, port)
                )
                print(f"| {feature.name * (position == 0)} | {size} | {cells} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1:])
