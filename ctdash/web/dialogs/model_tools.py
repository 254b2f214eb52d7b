"""Changes to the whole model: its time unit, its scales, and what a second file adds."""

from typing import Literal

from dash import html
from dash.development.base_component import Component

from ctdash.analysis.rescaling import standardize
from ctdash.model import Model
from ctdash.model.numbers import counted, listed
from ctdash.model.time_units import SECONDS_IN
from ctdash.readers.models.additions import with_addition
from ctdash.web.backend.cache import load_part
from ctdash.web.components.dialog import dialog_box, option
from ctdash.web.components.interval import converted
from ctdash.web.components.widgets import button, labelled, menu, upload
from ctdash.web.protocol.actions import action, uploaded_part
from ctdash.web.protocol.tab import Tab

Addition = Literal["diffusion", "residual", "covariance", "draws"]

_ADDITIONS: dict[Addition, tuple[str, str]] = {
    "diffusion": (
        "Diffusion…",
        "The covariance of the random input (ctsem: DIFFUSIONcov). It gives the spreads and ordinary ups and downs.",
    ),
    "draws": (
        "Draws…",
        "Posterior or bootstrap draws of this drift (ctsem: pop_DRIFT). They give bands and probabilities.",
    ),
    "covariance": ("Covariance…", "Of the drift estimates (R: vcov). It gives bands and probabilities too."),
}
_LAGGED_ADDITIONS: dict[Addition, tuple[str, str]] = {
    "residual": ("Residuals…", "The covariance of the lagged model’s residuals. It becomes the diffusion."),
    "draws": ("Draws…", "Posterior or bootstrap draws of the lagged matrix. Each is converted, for bands."),
    "covariance": (
        "Covariance…",
        "Of the lagged matrix’s estimates (R: vcov). It is converted, for bands too.",
    ),
    "diffusion": ("Diffusion…", "Only if you have it in continuous time already. It is used as it is."),
}
_ORDERS = {"": "tell from its labels", "rows": "row by row", "columns": "column by column (R)"}


@action(errors_at="dialog")
def convert_unit(tab: Tab, value: str) -> Tab:
    return converted(tab, value).viewing(dialog=None)


@action(errors_at="dialog")
def standardize_model(tab: Tab) -> Tab:
    notice = (
        "Standardised: the effects are now in units of each variable’s spread. Scale scores stay the same."
    )
    return tab.revising(standardize(tab.whole_model())).viewing(dialog=None).saying(notice)


@action(errors_at="dialog")
def set_covariance_order(tab: Tab, value: str) -> Tab:
    return tab.viewing(covariance_order=value or None)


@action(errors_at="dialog")
def add_from_file(tab: Tab, kind: Addition, filename: str) -> Tab:
    order = tab.view.covariance_order if kind == "covariance" else None
    before = tab.whole_model()
    after = with_addition(before, load_part(uploaded_part()), filename, kind, order)
    return tab.revising(after).viewing(dialog=None).saying(_added_sentence(before, after, kind, filename))


def _added_sentence(before: Model, after: Model, kind: Addition, filename: str) -> str:
    if kind in ("diffusion", "residual"):
        added = "a diffusion"
        gives = "spreads and ordinary ups and downs"
        replaced = {"diffusion": before.diffusion}
    else:
        added = "a covariance" if after.draws is None else counted(len(after.draws), "draw")
        gives = "bands and probabilities"
        replaced = {"draws": before.draws, "covariance": before.covariance}
    earlier = listed([name for name, value in replaced.items() if value is not None])
    instead = f", in place of the earlier {earlier}" if earlier else ""
    return f"Added {added} from {filename}{instead}. The model now gives {gives}."


def dialog(tab: Tab) -> Component:
    units = {unit: unit for unit in SECONDS_IN if unit != tab.model.time_unit}
    additions = _ADDITIONS if tab.model.lagged_interval is None else _LAGGED_ADDITIONS
    order = menu(
        "Order of the covariance",
        _ORDERS,
        tab.view.covariance_order or "",
        set_covariance_order(),
        id="covariance-order",
    )
    return dialog_box(
        "Convert or complete the model",
        option(
            menu("Convert to", units, None, convert_unit(), id="convert"),
            "The same process in another time unit. The numbers change to match."
            if tab.model.time_unit
            else "First say what the unit is now, in the menu above the grid.",
        ),
        option(
            button("Standardise", standardize_model(), id="standardize"),
            "Effects in units of each variable’s spread, so that they can be compared.",
        ),
        html.H3("Add from a second file"),
        *(
            option(upload(f"add-{kind}", label, add_from_file(kind=kind)), meaning)
            for kind, (label, meaning) in additions.items()
        ),
        labelled("Covariance order", order),
    )


ACTIONS = (convert_unit, standardize_model, set_covariance_order, add_from_file)
