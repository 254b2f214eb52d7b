"""The eigenvalues of the drift, as half-lives and periods."""

import numpy as np

from ctdash.analysis.bands import Band, bands, has_bands, required_draws
from ctdash.analysis.dynamics import dynamics
from ctdash.model import Array, Model
from ctdash.model.time_units import unit_name
from ctdash.results.description import Description, fields_of
from ctdash.results.of_model.result import ModelResult
from ctdash.results.question import Question
from ctdash.results.table import Table, estimate_columns

HEADINGS = {
    "mode": "Mode",
    "real": "Real part",
    "imaginary": "Imaginary part",
    "half_life": "Half-life",
    "period": "Period",
}


def _table(model: Model, question: Question) -> Table:
    real_band = bands(_real_parts, required_draws(model)) if has_bands(model) else None
    return _modes(model, real_band)


def _printed(model: Model, question: Question) -> Description:
    table, names = _modes(model, None), ("real", "imaginary", "half_life", "period")
    modes = [{name: table.columns[name][mode] for name in names} for mode in range(model.size)]
    numbers = fields_of(dynamics(model), "stable", "kind", "doubling_time")
    return Description([table], numbers | {"eigenvalues": modes})


def _modes(model: Model, real_band: Band | None) -> Table:
    found, half_life_band, notes = dynamics(model), None, []
    if real_band is not None:
        half_life_band = Band(_half_lives(real_band.lower), _half_lives(real_band.upper))
        notes.append("In each draw the modes are numbered anew, slowest first. Periods have no intervals.")
    columns = {
        "mode": np.arange(1, model.size + 1),
        **estimate_columns("real", found.eigenvalues.real, real_band),
        "imaginary": found.eigenvalues.imag,
        **estimate_columns("half_life", found.half_lives, half_life_band),
        "period": found.periods,
    }
    caption = (
        f"The eigenvalues of the drift matrix, slowest first. Times are in {unit_name(model.time_unit)}."
    )
    return Table(TIME_SCALES.title, columns, HEADINGS, caption, notes)


def _real_parts(draws: Array) -> Array:
    return np.sort(np.linalg.eigvals(draws).real)[:, ::-1]


@np.errstate(divide="ignore", over="ignore")
def _half_lives(real_parts: Array) -> Array:
    return np.where(real_parts < 0, np.log(2) / -real_parts, np.inf)


TIME_SCALES: ModelResult = ModelResult(
    key="time-scales",
    title="Time scales",
    meaning="The drift's eigenvalues, slowest first. inf means never.",
    table=_table,
    printed=_printed,
)
