"""Which two models are compared."""

from dataclasses import replace

from dash import html
from dash.development.base_component import Component

from ctdash.examples import EXAMPLES, example
from ctdash.model.edits import with_time_unit
from ctdash.model.time_units import SECONDS_IN
from ctdash.web.components.opening import open_file
from ctdash.web.components.widgets import box, button, labelled, menu, message, upload
from ctdash.web.pages.compare.studies import show_pooling
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.tab import Tab


@action(errors_at="models")
def compare_with_example(tab: Tab, value: str) -> Tab:
    return tab.comparing(example(value))


@action(errors_at="models")
def compare_with_copy(tab: Tab) -> Tab:
    return replace(tab, reference=tab.model, reference_uncertainty=tab.uncertainty)


@action(errors_at="models")
def swap_models(tab: Tab) -> Tab:
    reference = tab.whole_reference()
    return tab if reference is None else tab.opening(reference).comparing(tab.whole_model())


@action(errors_at="models")
def stop_comparing(tab: Tab) -> Tab:
    return tab.without_reference().viewing(page="explore")


@action(errors_at="models")
def state_time_unit(tab: Tab, value: str) -> Tab:
    """For the model that has none."""
    model, reference = (
        each and with_time_unit(each, each.time_unit or value) for each in (tab.model, tab.reference)
    )
    return replace(tab, model=model or tab.model, reference=reference)


def panel(tab: Tab) -> Component:
    chosen = tab.reference is not None
    unstated = [each.name for each in (tab.model, tab.reference) if each and each.time_unit is None]
    unit = menu("Choose", {unit: unit for unit in SECONDS_IN}, None, state_time_unit(), id="unstated-unit")
    tools = [
        button("Pool several studies…", show_pooling(value=True), id="pool-studies"),
        button("Swap", swap_models(), id="swap", disabled=not chosen),
        button("Stop", stop_comparing(), id="stop-comparing"),
    ]
    sources = [
        upload("open-reference", "Open…", open_file(role="reference"), zone="#uncompared"),
        menu("Examples", EXAMPLES, None, compare_with_example(), id="reference-examples"),
        button(
            "Copy the current one",
            compare_with_copy(),
            id="copy-reference",
            title="Then edit the current model, or open another",
        ),
    ]
    return box(
        "models",
        html.Div([html.H2("Two models"), html.Div(tools, className="tools")], className="card-head"),
        html.P([html.Span("Current (second): ", className="key total"), html.B(tab.model.name)]),
        html.P(
            [
                html.Span("Reference (first): ", className="key direct"),
                html.B(tab.reference.name if tab.reference else "none yet"),
            ]
        ),
        html.Div(sources, className="tools"),
        labelled(f"Time unit of {unstated[0]}", unit) if len(unstated) == 1 and chosen else None,
        message("models"),
        className="card",
    )


ACTIONS = (compare_with_example, compare_with_copy, swap_models, stop_comparing, state_time_unit)
