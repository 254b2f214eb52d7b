"""The state of one browser tab. It lives in that tab, so any process can answer any request."""

import io
import secrets
import zipfile
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from pydantic import BaseModel

from ctdash.analysis.dynamics import first_interval, natural_range
from ctdash.model import InputError, Model
from ctdash.model.saved.document import from_document, to_document
from ctdash.web.backend.cache import keep_part, load_part
from ctdash.web.protocol.losses import dropped_sentence, replaced_sentence
from ctdash.web.protocol.view import PageView, View

_LARGE_FIELDS = ("draws", "level_draws", "covariance")
_INPUT_DRAWS = "input_"


class _State(BaseModel):
    model: dict[str, Any]
    uncertainty: str | None
    view: dict[str, Any]
    reference: dict[str, Any] | None = None
    reference_uncertainty: str | None = None


@dataclass(frozen=True)
class Tab:
    """`model` leaves out the draws and the covariance; `uncertainty` is the key of the part that holds them."""

    model: Model
    uncertainty: str | None
    view: View
    reference: Model | None = None  # The model that `model` is compared with.
    reference_uncertainty: str | None = None
    notice: str = ""  # What the action did that the user might not see. It is shown once, beside Undo.

    @classmethod
    def open(cls, model: Model, view_type: type[View]) -> Self:
        view = view_type(opening=secrets.token_hex(4), dt=first_interval(natural_range(model)))
        return cls(*_split(model), view)

    @classmethod
    def decode(cls, state: dict[str, Any], view_type: type[View]) -> Self:
        sent = _State.model_validate(state)
        model, reference = (
            from_document(sent.model),
            from_document(sent.reference) if sent.reference else None,
        )
        view = view_type.model_validate(sent.view)
        return cls(model, sent.uncertainty, view, reference, sent.reference_uncertainty).viewing()

    def encode(self) -> dict[str, Any]:
        return {
            "model": to_document(self.model),
            "uncertainty": self.uncertainty,
            "view": self.view.model_dump(),
            "reference": self.reference and to_document(self.reference),
            "reference_uncertainty": self.reference_uncertainty,
            "choices": {own.page: own.chosen() for own in self.view.pages()},
            "notice": self.notice,
        }

    def opening(self, model: Model) -> Self:
        """Another model, with a fresh view of it on the same page."""
        fresh = self.open(model, type(self.view)).viewing(**self.view.lasting())
        fresh = fresh.viewing(**{own.page: own.for_another_model() for own in fresh.view.pages()})
        kept = replace(fresh, reference=self.reference, reference_uncertainty=self.reference_uncertainty)
        return kept.saying(replaced_sentence(self.model, model))

    def revising(self, model: Model) -> Self:
        """The same model in another form, given whole. The view of it stays."""
        light, uncertainty = _split(model)
        return replace(self, model=light, uncertainty=uncertainty)

    def saying(self, notice: str) -> Self:
        return replace(self, notice=notice)

    def comparing(self, reference: Model) -> Self:
        light, uncertainty = _split(reference)
        return replace(self, reference=light, reference_uncertainty=uncertainty).viewing(preview=None)

    def without_reference(self) -> Self:
        return replace(self, reference=None, reference_uncertainty=None)

    def viewing(self, **changes: Any) -> Self:
        view = self.view.model_validate({**dict(self.view), **changes}) if changes else self.view
        if any(variable >= self.model.size for variable in view.selection):
            view = view.model_copy(update={"selection": ()})
        if view.end is not None and view.dt > view.end:
            view = view.model_copy(update={"dt": view.end})
        return replace(self, view=view)

    def changing(self, kind: type[PageView], /, **changes: Any) -> Self:
        """With some of one page's own settings changed."""
        return self.viewing(**{kind.page: {**dict(self.view.of(kind)), **changes}})

    def editing(self, model: Model) -> Self:
        """The uncertainty belongs to the drift, and stays only while that does."""
        kept = self.uncertainty if np.array_equal(model.drift, self.model.drift) else None
        notice = dropped_sentence(self.model, model, kept != self.uncertainty)
        edited = replace(self, model=model, uncertainty=kept, notice=notice)
        return edited.forgetting_variables() if model.size < self.model.size else edited

    def forgetting_variables(self) -> Self:
        """The view names variables by position, and positions shift when one is removed."""
        return self.viewing(
            selection=(), **{own.page: own.forgetting_variables() for own in self.view.pages()}
        )

    def whole_model(self) -> Model:
        return whole_model(self.model, self.uncertainty)

    def whole_reference(self) -> Model | None:
        return self.reference and whole_model(self.reference, self.reference_uncertainty)


def whole_model(model: Model, uncertainty: str | None) -> Model:
    if uncertainty is None:
        return model
    large = _large_fields(load_part(uncertainty))
    inputs = [
        replace(each, draws=large.pop(f"{_INPUT_DRAWS}{k}", None)) for k, each in enumerate(model.inputs)
    ]
    return replace(
        model, inputs=tuple(inputs), **{name: large[name] for name in _LARGE_FIELDS if name in large}
    )


def _large_fields(part: bytes) -> dict[str, Any]:
    """A tab can name any part, and only what `_split` wrote is opened: nothing that unpacks to more."""
    with suppress(Exception), zipfile.ZipFile(io.BytesIO(part)) as archive:  # Damage raises all kinds.
        if sum(member.file_size for member in archive.infolist()) <= len(part):
            arrays = np.load(io.BytesIO(part), allow_pickle=False)
            return {
                name: arrays[name]
                for name in arrays
                if name in _LARGE_FIELDS or name.startswith(_INPUT_DRAWS)
            }
    raise InputError("The model’s draws or covariance are damaged. Open its file again.")


def _split(model: Model) -> tuple[Model, str | None]:
    large = {name: getattr(model, name) for name in _LARGE_FIELDS if getattr(model, name) is not None}
    if not large:
        return model, None
    large |= {
        f"{_INPUT_DRAWS}{k}": each.draws for k, each in enumerate(model.inputs) if each.draws is not None
    }
    packed = io.BytesIO()
    np.savez(packed, **large)
    return replace(model, draws=None, level_draws=None, covariance=None), keep_part(packed.getvalue())
