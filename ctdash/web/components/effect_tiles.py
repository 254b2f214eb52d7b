"""The total, direct and indirect part of an effect at the slider's Δt."""

from dash import html
from dash.development.base_component import Component

from ctdash.analysis.bands import EffectBands
from ctdash.analysis.effects import PathEffects
from ctdash.model import Model
from ctdash.model.numbers import format_interval
from ctdash.model.scales import state_unit
from ctdash.web.components.widgets import at_dt
from ctdash.wording.effects import lagged_sentences


def effect_sentence(model: Model, split: PathEffects, bands: EffectBands | None) -> Component:
    sentences = lagged_sentences(model, split, bands.total if bands else None)
    return html.P(at_dt(split.dts, sentences, id="effect-sentence"), className="lead")


def effect_tiles(
    model: Model, split: PathEffects, bands: EffectBands | None, meanings: tuple[str, str, str]
) -> Component:
    tiles, unit = [], html.Small(f" {state_unit(model)}s", className="unit") if state_unit(model) else None
    for part, meaning in zip(("total", "direct", "indirect"), meanings, strict=True):
        lines = [
            html.Span(part.title(), className=f"key {part}"),
            html.Div([at_dt(split.dts, getattr(split, part), id=f"effect-{part}"), unit]),
        ]
        if bands is not None:
            band = getattr(bands, part)
            ends = zip(band.lower.tolist(), band.upper.tolist(), strict=True)
            intervals = [format_interval(lower, upper) for lower, upper in ends]
            lines.append(html.Small(at_dt(split.dts, intervals, id=f"effect-{part}-interval")))
        tiles.append(html.Div([*lines, html.Small(meaning)], className="tile"))
    return html.Div(tiles, className="tiles")
