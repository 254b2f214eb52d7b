"""Centrality over Δt: the continuous-time measures, and the discrete-time ones to compare."""

from dash.development.base_component import Component

from ctdash.figures.charts import with_unobserved
from ctdash.figures.curves import variable_figure
from ctdash.results.statistics import BY_KEY, STATISTICS, statistic_bands, statistic_values
from ctdash.web.backend.cache import cached_if_large
from ctdash.web.components.selection import select
from ctdash.web.components.uncertainty import from_draws
from ctdash.web.components.widgets import Panels, box, card, chart, switch
from ctdash.web.pages.explore.view import ExploreView, Measure
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.frames import Frames
from ctdash.web.protocol.tab import Tab


@action(errors_at="selection")
def show_measure(tab: Tab, value: Measure) -> Tab:
    return tab.changing(ExploreView, measure=value)


def panels(tab: Tab, times: Frames) -> list[Component]:
    model, statistic = tab.model, BY_KEY[tab.view.of(ExploreView).measure]
    keys = (statistic.key,)
    values = cached_if_large(model.size, statistic_values, model.drift, times.dts, keys)
    band = from_draws(tab, statistic_bands, times.dts, keys)
    figure, note = variable_figure(
        model.variables,
        times.dts,
        values[:, 0],
        model.time_unit,
        statistic.axis(model),
        tab.view.selection[:1],
        band=band[:, 0] if band else None,
    )
    figure = with_unobserved(figure, model.interval_range)
    options = {each.key: each.label for each in STATISTICS}
    return [
        chart("centrality-curves", figure, f"{statistic.name} over Δt", cursor=True, on_select=select()),
        box("centrality-caption", f"{statistic.meaning} {note}"),
        switch("Measure", options, statistic.key, show_measure(), id="measure"),
    ]


def layout(panels: Panels) -> Component:
    return card(
        "Centrality", panels["centrality-caption"], panels["centrality-curves"], tools=[panels["measure"]]
    )


ACTIONS = (show_measure,)
