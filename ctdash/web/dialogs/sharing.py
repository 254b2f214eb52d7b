"""What every way of sharing shows: the words that go along, and the choice to keep the user's own names."""

from collections.abc import Sequence

from dash import html
from dash.development.base_component import Component

from ctdash.exports.model_file import model_json
from ctdash.exports.sharing import kept_words, own_names, shareable
from ctdash.web.components.widgets import check, folded, paragraphs
from ctdash.web.protocol.actions import Download, action
from ctdash.web.protocol.tab import Tab


@action(errors_at="dialog")
def set_keep_names(tab: Tab, value: bool) -> Tab:
    return tab.viewing(keep_names=value)


@action(errors_at="dialog")
def save_shared_model(tab: Tab) -> Download:
    return Download(
        "shared-model.json", model_json(shareable(tab.whole_model(), tab.view.keep_names)).encode()
    )


def what_is_shared(tab: Tab) -> list[Component]:
    models = [model for model in (tab.model, tab.reference) if model]
    words = [kept_words(model) for model in models]
    names = _quoted([name for own, _ in words for name in own])
    lead = f"File names, ids and dates are left out, unless you add them. These names go along: {names}."
    shown: list[Component] = [html.P(lead, id="shared-names", className="caption")]
    if texts := list(dict.fromkeys(text for _, own in words for text in own)):
        shown.append(folded("The notes that go along", *paragraphs(texts, "caption"), id="shared-notes"))
    if own := [name for model in models for name in own_names(model)]:
        label = f"Also share {_quoted(own)}"
        choice = check(label, tab.view.keep_names, set_keep_names(), showLabel=True, id="keep-names")
        shown.append(html.Div(choice))
    return shown


def _quoted(names: Sequence[str]) -> str:
    return ", ".join(f"“{name}”" for name in dict.fromkeys(names))


ACTIONS = (set_keep_names, save_shared_model)
