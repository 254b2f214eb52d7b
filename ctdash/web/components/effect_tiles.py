"""The total, direct and indirect part of an effect at the slider's Δt."""

from dash import html
from dash.development.base_component import Component

from ctdash.analysis.bands import EffectBands
from ctdash.analysis.effects import PathEffects
from ctdash.model import Model
from ctdash.model.scales import state_unit
from ctdash.results.advice.path import PARTS, part_cells
from ctdash.web.components.widgets import at_dt
from ctdash.wording.effects import lagged_sentences


def effect_sentence(model: Model, split: PathEffects, bands: EffectBands | None) -> Component:
    sentences = lagged_sentences(model, split, bands.total if bands else None)
    return html.P(at_dt(split.dts, sentences, id="effect-sentence"), className="lead")


def effect_tiles(
    model: Model, split: PathEffects, bands: EffectBands | None, meanings: tuple[str, str, str]
) -> Component:
    unit = html.Small(f" {state_unit(model)}s", className="unit") if state_unit(model) else None
    tiles = []
    for part, meaning in zip(PARTS, meanings, strict=True):
        values = getattr(split, part)  # Without bands, the browser rounds them.
        interval = None
        if bands is not None:
            cells = part_cells(split, bands, part)
            values = [cell.value for cell in cells]
            # A blank line would collapse, and move what is below it.
            intervals = [cell.interval or "exact" for cell in cells]
            interval = html.Small(at_dt(split.dts, intervals, id=f"effect-{part}-interval"))
        name = html.Span(part.title(), className=f"key {part}")
        size = html.Div([at_dt(split.dts, values, id=f"effect-{part}"), unit])
        tiles.append(html.Div([name, size, interval, html.Small(meaning)], className="tile"))
    return html.Div(tiles, className="tiles")
