"""One effect, split into a direct and an indirect part."""

from ctdash.analysis.bands import EffectBands
from ctdash.analysis.effects import PathEffects
from ctdash.figures.charts import Figure, noted, time_chart, with_unobserved
from ctdash.figures.curves import held_note, split_traces
from ctdash.figures.theme import variable_colour
from ctdash.model import Model
from ctdash.model.numbers import format_decimals, with_unit
from ctdash.model.scales import state_unit
from ctdash.results.rounding import Cell, number_cells
from ctdash.wording.effects import effect_axis, part_meanings

PARTS = ("total", "direct", "indirect")


def path_figure(model: Model, split: PathEffects, bands: EffectBands | None, end: float) -> Figure:
    traces = split_traces(split, variable_colour(model.index(split.cause)), bands)
    figure = time_chart(traces, end, model.time_unit, effect_axis(model))
    return with_unobserved(noted(figure, held_note(split)), model.interval_range)


def part_cells(split: PathEffects, bands: EffectBands | None, part: str) -> list[Cell]:
    """One for each Δt. Without bands, they have the digits of every number that follows the page's slider."""
    values = getattr(split, part)
    if bands is None:
        return [Cell(format_decimals(value, 3)) for value in values.tolist()]
    return number_cells(values, getattr(bands, part))


def path_rows(
    model: Model, split: PathEffects, bands: EffectBands | None, at: int
) -> list[tuple[str, str, Cell]]:
    """The name, the meaning and the size of each part, at one position of the Δt."""
    rows = []
    for part, meaning in zip(PARTS, part_meanings(split), strict=True):
        size = part_cells(split, bands, part)[at]
        rows.append((part.title(), meaning, size._replace(value=with_unit(size.value, state_unit(model)))))
    return rows
