"""Every feature through every interface, at three sizes: python -m benchmarks.product

Prints a table of seconds. Python is timed after a warm-up call. The CLI includes its start-up. The page is
the server's time from the user's action until everything has been sent: bands too.
"""

import base64
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import ctdash
from benchmarks.load import Tab, server
from benchmarks.wide_data import synthetic

DTS = np.linspace(0, 5, 200)


def model(p, draws=0):
    rng = np.random.default_rng()
    drift = rng.normal(0, 0.5 / p**0.5, (p, p)) * (1 - np.eye(p)) - 0.7 * np.eye(p)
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


def diary(rows):
    times = np.cumsum(np.random.default_rng().uniform(0.3, 2.5, rows))
    return lambda path: ctdash.simulate(model(4), times=times).to_csv(path, index=False)


def wide(variables, rows):
    return lambda path: (
        synthetic(variables, rows, np.random.default_rng().integers(10**6))[0]
        .round(4)
        .to_csv(path, index=False)
    )


@dataclass(frozen=True)
class Feature:
    """`page` lists actions; the last is timed, and the one with a filename sends the file."""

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
        [*OPEN, ("save_workbook", {})],
    ),
    Feature(
        "Fit",
        {f"{rows:,} rows": diary(rows) for rows in (150, 1500, 15_000)},
        lambda path: ctdash.fit(path, "time", ["Y1", "Y2", "Y3", "Y4"]),
        "fit {} --time time --variables Y1,Y2,Y3,Y4",
        [("open_data", {"filename": "diary.csv"}), ("show_page", {"value": "fit"}), ("start_fit", {})],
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


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def on_page(feature, path, port):
    tab, content = Tab(port), base64.b64encode(path.read_bytes()).decode()
    return [
        seconds(lambda: tab.finish(type, [content] * ("filename" in arguments), **arguments))  # noqa: B023
        for type, arguments in feature.page
    ][-1]


def measure(feature, path, port):
    command = [
        sys.executable,
        "-m",
        "ctdash",
        *(word.replace("{}", str(path)) for word in feature.command.split()),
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
