"""Links that carry a model and a view in their fragment, which browsers do not send to a server.

A fragment is "model=" and then, in URL-safe Base64, the zlib-compressed JSON of `model` and `reference`
(each a model file) and `view`. A link to a lesson has only the `view`.
"""

import base64
import json
import zlib
from dataclasses import replace
from typing import Any

from dash import html
from dash.development.base_component import Component

from ctdash.exports.sharing import shareable
from ctdash.model import InputError, Model
from ctdash.model.limits import MAX_JSON_DEPTH, MAX_LINK_BYTES, MAX_LINK_CHARACTERS, is_too_deep
from ctdash.model.saved.file import from_file_document, to_file_document
from ctdash.web.backend.cache import cached
from ctdash.web.components.dialog import dialog_box
from ctdash.web.components.widgets import Widget, button
from ctdash.web.dialogs.sharing import save_shared_model, what_is_shared
from ctdash.web.pages.learn.view import LearnView
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.losses import replaced_sentence
from ctdash.web.protocol.tab import Tab
from ctdash.web.protocol.view import PageView, View

_PREFIX = "model="
_NOT_SHARED = {"opening", "preview", "dialog", "making", "pasted", "covariance_order", "keep_names"}


@action()
def open_link(tab: Tab, fragment: str) -> Tab:
    try:
        content = json.loads(_unpacked(fragment))
        model, view, reference = content.get("model"), content["view"], content.get("reference")
        settings = {name: view[name] for name in View.model_fields.keys() - _NOT_SHARED if name in view}
        for own in tab.view.pages():
            settings[own.page] = _page_settings(own, view)
    except InputError:
        raise
    except (ValueError, zlib.error, KeyError, TypeError, AttributeError):
        raise InputError(
            "This link is incomplete or damaged. Copy all of it, or ask for the model file."
        ) from None
    if model is None:
        return tab.viewing(page="learn", learn=settings["learn"], preview=None, dialog=None)
    opened = Tab.open(from_file_document(model), type(tab.view)).viewing(**settings)
    opened = opened.saying(replaced_sentence(tab.model, opened.model))
    return opened if reference is None else opened.comparing(from_file_document(reference))


def _page_settings(own: PageView, view: dict[str, Any]) -> PageView | dict[str, Any]:
    if own.not_shared is True:
        return own
    # Earlier links hold a page's settings among the shared ones, and some that are no longer shared.
    return {name: value for name, value in view.get(own.page, view).items() if name not in own.not_shared}


def _unpacked(fragment: str) -> str:
    if len(fragment) > MAX_LINK_CHARACTERS:
        raise _past_limit(f"has over {MAX_LINK_CHARACTERS:,} characters")
    packed = base64.urlsafe_b64decode(fragment.removeprefix(_PREFIX) + "==")
    content = zlib.decompressobj().decompress(packed, MAX_LINK_BYTES + 1)
    if len(content) > MAX_LINK_BYTES:
        raise _past_limit(f"unpacks to over {MAX_LINK_BYTES // 2**20} MB")
    if is_too_deep(text := content.decode()):
        raise _past_limit(f"is nested over {MAX_JSON_DEPTH} levels deep")
    return text


def _past_limit(how: str) -> InputError:
    return InputError(f"This link {how}. Ask for the model file.")


def dialog(tab: Tab) -> Component:
    fragment = cached(link_fragment, tab)
    if not fragment:
        return dialog_box(
            "Share a link",
            html.P("This model is too large for a link. Share it as a file.", id="link-too-long"),
            *what_is_shared(tab),
            confirm=button("Save the model to share", save_shared_model(), "primary", id="save-model"),
        )
    held: list[Component]
    if _is_lesson(tab):
        held = [
            html.P("The link holds this lesson and its settings, and no model of yours.", id="link-holds")
        ]
    else:
        models = "the model" if tab.reference is None else "the model, and the one that it is compared with"
        warning = f"The link itself holds {models}. Whoever has the link can read the numbers and scenarios."
        held = [html.P(warning, id="link-holds", className="caveat"), *what_is_shared(tab)]
    return dialog_box(
        "Share a link",
        Widget("Link", id="link", fragment=fragment),
        *held,
        html.P(
            "It opens ctdash at this address. If that is your own computer, the reader needs ctdash running on theirs, "
            "and puts the part from # onwards behind its address.",
            className="caption",
        ),
    )


def link_fragment(tab: Tab) -> str:
    """Empty if it would be too long."""
    left_out: dict[str, Any] = {own.page: own.not_shared for own in tab.view.pages()}
    view = tab.view.model_dump(exclude=left_out | dict.fromkeys(_NOT_SHARED, True))
    if _is_lesson(tab):
        return _packed({"view": {"learn": view["learn"]}})
    models = {"model": tab.whole_model(), "reference": tab.whole_reference()}
    if any(
        model and model.draws is not None and model.draws.nbytes > MAX_LINK_BYTES for model in models.values()
    ):
        return ""
    shared = {role: shareable(model, tab.view.keep_names) for role, model in models.items() if model}
    return _packed({role: _link_document(model) for role, model in shared.items()} | {"view": view})


def _link_document(model: Model) -> dict[str, Any]:
    """Without each variable's estimates, which would crowd out the model."""
    profiles = tuple(replace(profile, estimates=None) for profile in model.profiles)
    return to_file_document(replace(model, profiles=profiles))


def _is_lesson(tab: Tab) -> bool:
    """With “Run it on my model”, the lesson is about the model, and needs it."""
    return tab.view.page == "learn" and not tab.view.of(LearnView).own_model


def _packed(content: dict[str, Any]) -> str:
    text = json.dumps(content, separators=(",", ":")).encode()
    fragment = _PREFIX + base64.urlsafe_b64encode(zlib.compress(text, 9)).decode().rstrip("=")
    return fragment if len(fragment) <= MAX_LINK_CHARACTERS and len(text) <= MAX_LINK_BYTES else ""


ACTIONS = (open_link,)
