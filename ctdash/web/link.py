"""Links that carry a model and a view in their fragment, which browsers do not send to a server.

A fragment is "model=" and then, in URL-safe Base64, the zlib-compressed JSON of `model` and `reference`
(each a model file) and `view`.
"""

import base64
import json
import zlib

from dash import html
from dash.development.base_component import Component

from ctdash.model import InputError
from ctdash.model.file import from_file_document, to_file_document
from ctdash.web.actions import action
from ctdash.web.cache import cached
from ctdash.web.dialog import dialog_box
from ctdash.web.saving import save_model
from ctdash.web.tab import Tab
from ctdash.web.view import View
from ctdash.web.widgets import Widget, button

# Longer links are cut off by common mail and chat programs.
MOST_CHARACTERS = 8000
_MOST_UNPACKED_BYTES = 2**20
_PREFIX = "model="
_NOT_SHARED = {"opening", "preview", "dialog", "covariance_order", "fit", "discover"}


@action(errors_at="page")
def open_link(tab: Tab, fragment: str) -> Tab:
    try:
        packed = base64.urlsafe_b64decode(fragment.removeprefix(_PREFIX)[: 2 * MOST_CHARACTERS] + "==")
        content = json.loads(zlib.decompressobj().decompress(packed, _MOST_UNPACKED_BYTES))
        model, view, reference = content["model"], content["view"], content.get("reference")
        settings = {name: view[name] for name in View.model_fields.keys() - _NOT_SHARED if name in view}
    except (ValueError, zlib.error, KeyError, TypeError, RecursionError):
        raise InputError(
            "This link is incomplete or damaged. Copy all of it, or ask for the model file."
        ) from None
    opened = Tab.open(from_file_document(model)).viewing(
        **settings, fit=tab.view.fit, discover=tab.view.discover
    )
    return opened if reference is None else opened.comparing(from_file_document(reference))


def dialog(tab: Tab) -> Component:
    fragment = cached(link_fragment, tab)
    if not fragment:
        return dialog_box(
            "Share a link",
            html.P(
                "This model is too large for a link. Share the model file, which holds all of it.",
                id="link-too-long",
            ),
            confirm=button("Save the model file", save_model(), "primary", id="save-model"),
        )
    return dialog_box(
        "Share a link",
        Widget("Link", id="link", fragment=fragment),
        html.P(
            "The link itself holds the model: its numbers, names and scenarios. Whoever has the link can read them.",
            className="caveat",
        ),
        html.P(
            "It opens ctdash at this address. If that is your own computer, the reader needs ctdash running on theirs, "
            "and puts the part from # onwards behind its address.",
            className="caption",
        ),
    )


def link_fragment(tab: Tab) -> str:
    """Empty if it would be too long."""
    models = {"model": tab.whole_model(), "reference": tab.whole_reference()}
    if any(
        model and model.draws is not None and model.draws.nbytes > _MOST_UNPACKED_BYTES
        for model in models.values()
    ):
        return ""
    content = {role: to_file_document(model) for role, model in models.items() if model}
    text = json.dumps(
        {
            **content,
            "view": tab.view.model_dump(exclude={**dict.fromkeys(_NOT_SHARED, True), "learn": {"file"}}),
        },
        separators=(",", ":"),
    ).encode()
    fragment = _PREFIX + base64.urlsafe_b64encode(zlib.compress(text, 9)).decode().rstrip("=")
    return fragment if len(fragment) <= MOST_CHARACTERS and len(text) <= _MOST_UNPACKED_BYTES else ""


ACTIONS = (open_link,)
