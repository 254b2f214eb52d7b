"""The tables as a journal prints them: few columns, rounded, and each interval beside its estimate."""

import math
from dataclasses import dataclass

import numpy as np

from ctdash.exports.tables import TABLES
from ctdash.model import Array, DataFrame, Model
from ctdash.model.numbers import chance, decimals_for, format_within
from ctdash.model.time_units import format_duration, unit_name
from ctdash.wording.effects import effect_axis, rate_unit

MOST_ROWS = 1000
_FROM_TO = {"from": "From", "to": "To"}
_VARIABLE = {"variable": "Variable"}
# The columns that are printed, with their headings; and a note.
_PRINTED = {
    "drift": (_FROM_TO | {"drift": "Drift"}, "Direct effects, in {rate}."),
    "time-scales": (
        {
            "mode": "Mode",
            "real": "Real part",
            "imaginary": "Imaginary part",
            "half_life": "Half-life",
            "period": "Period",
        },
        "The eigenvalues of the drift matrix, slowest first. Times are in {unit}.",
    ),
    "lagged": (_FROM_TO | {"lagged": "Effect"}, "{effect}."),
    "peaks": (
        _FROM_TO | {"peak_dt": "Δt of the peak", "peak": "Effect"},
        "Times are in {unit}. A dash: the effect is always 0, or had not peaked within the range searched.",
    ),
    "centrality": (
        _VARIABLE | {"tec": "TEC", "iec": "IEC"},
        "TEC: total effect centrality. IEC: indirect effect centrality.",
    ),
    "path": (
        _FROM_TO | {"through": "Held", "total": "Total", "direct": "Direct", "indirect": "Indirect"},
        "{effect}. The direct part remains when the mediators are held.",
    ),
    "targets": (
        {
            "kind": "Kind",
            **_VARIABLE,
            "direction": "Direction",
            "score": "Benefit",
            "probability": "Chance best",
            "reason": "Left out",
        },
        "The mean benefit over {horizon}, in usual spreads.",
    ),
    "summaries": (
        {
            "scenario": "Scenario",
            **_VARIABLE,
            "peak": "Peak",
            "peak_time": "Time of peak",
            "cumulative": "Cumulative",
        },
        "Changes from doing nothing, in the model's units. Times are in {unit}.",
    ),
    "inputs": (
        {"input": "Influence", "kind": "Kind", "reference": "Against", **_VARIABLE, "effect": "Effect"},
        "In scale points for one unit: an event's jump, or the shift of the level.",
    ),
    "levers": (
        {
            "benefit": "Benefit to",
            "input": "Influence",
            "amount": "Amount",
            "score": "Benefit",
            "probability": "Chance best",
        },
        "The mean benefit over {horizon}, in usual spreads.",
    ),
}


@dataclass(frozen=True)
class Rounded:
    """`is_number` says which columns are set flush right."""

    key: str
    title: str
    head: list[str]
    rows: list[list[str]]
    is_number: list[bool]
    note: str

    def shares(self) -> list[float]:
        """Of a page's width, for each column. A narrow table does not fill the page."""
        letters = [
            4 + min(max(*map(len, head.split()), *map(len, cells)), 26)
            for head, *cells in zip(self.head, *self.rows, strict=True)
        ]
        return [count / max(sum(letters), 92) for count in letters]


def rounded_tables(
    frames: dict[str, DataFrame], model: Model, dt: float, horizon: float | None
) -> list[Rounded]:
    """Tables over Δt keep only their rows at `dt`. One that is still too long to print is left out."""
    words = {
        "rate": rate_unit(model),
        "effect": effect_axis(model),
        "unit": unit_name(model.time_unit),
        "horizon": horizon and format_duration(horizon, model.time_unit),
    }
    tables = []
    for key in (key for key in _PRINTED if key in frames):
        frame, title, (headings, note) = frames[key], TABLES[key].title, _PRINTED[key]
        if "dt" in frame:
            frame, title = frame[frame["dt"] == dt], f"{title} at Δt = {format_duration(dt, model.time_unit)}"
        if not 0 < len(frame) <= MOST_ROWS:
            continue
        cells = {name: _cells(frame, name) for name in headings if name in frame}
        cells = {name: column for name, column in cells.items() if any(column)}
        has_interval = {name: f"{name}_lower" in frame for name in cells}
        head = [headings[name] + " [95% interval]" * has_interval[name] for name in cells]
        rows = [list(row) for row in zip(*cells.values(), strict=True)]
        is_number = [frame[name].dtype.kind in "if" for name in cells]
        tables.append(Rounded(key, title, head, rows, is_number, note.format(**words)))
    return tables


def _cells(frame: DataFrame, name: str) -> list[str]:
    """A column has the decimals of its typical interval, or else of its typical value. A narrower one has more."""
    if frame[name].dtype.kind != "f":
        return frame[name].fillna("").astype(str).tolist()
    values = frame[name].to_numpy()
    if name == "probability":
        return ["" if math.isnan(share) else chance(share) for share in values]
    lower, upper = (
        np.broadcast_to(frame.get(f"{name}_{end}", np.nan), values.shape) for end in ("lower", "upper")
    )
    with np.errstate(invalid="ignore"):
        decimals = max(decimals_for(_typical(upper - lower) or _typical(values)), 2)
    texts = []
    for value, low, high in zip(values.tolist(), lower.tolist(), upper.tolist(), strict=True):
        estimate, start, end = (_number(each, low, high, decimals) for each in (value, low, high))
        texts.append(estimate if math.isnan(value) or math.isnan(low) else f"{estimate} [{start}, {end}]")
    return texts


def _typical(values: Array) -> float:
    """The median size, without what is 0 but for rounding errors, or very small beside the largest."""
    sizes = np.abs(values[np.isfinite(values)])
    sizes = sizes[sizes > max(1e-12, sizes.max(initial=0) / 1000)]
    return float(np.median(sizes)) if sizes.size else 0.0


def _number(value: float, lower: float, upper: float, decimals: int) -> str:
    if not math.isfinite(value):
        return "–" if math.isnan(value) else "∞" if value > 0 else "−∞"
    return format_within(value, lower, upper, decimals)
