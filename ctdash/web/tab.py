"""The state of one browser tab. It lives in that tab, so any process can answer any request."""

import io
import secrets
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ctdash.analysis.dynamics import natural_range
from ctdash.model import Model
from ctdash.model.document import from_document, to_document
from ctdash.web.cache import keep_part, load_part
from ctdash.web.timeline import first_interval
from ctdash.web.view import View

_LARGE_FIELDS = ("draws", "covariance")


@dataclass(frozen=True)
class Tab:
    """`model` leaves out the draws and the covariance; `uncertainty` is the key of the part that holds them."""

    model: Model
    uncertainty: str | None
    view: View
    reference: Model | None = None  # The model that `model` is compared with.
    reference_uncertainty: str | None = None

    @classmethod
    def open(cls, model: Model) -> Self:
        view = View(opening=secrets.token_hex(4), dt=first_interval(natural_range(model)))
        return cls(*_split(model), view)

    @classmethod
    def decode(cls, state: dict[str, Any]) -> Self:
        model, view = from_document(state["model"]), View.model_validate(state["view"])
        reference = state.get("reference") and from_document(state["reference"])
        return cls(model, state["uncertainty"], view, reference, state.get("reference_uncertainty")).viewing()

    def encode(self) -> dict[str, Any]:
        return {
            "model": to_document(self.model),
            "uncertainty": self.uncertainty,
            "view": self.view.model_dump(),
            "reference": self.reference and to_document(self.reference),
            "reference_uncertainty": self.reference_uncertainty,
        }

    def opening(self, model: Model) -> Self:
        """Another model, with a fresh view of it on the same page."""
        fresh = self.open(model).viewing(**self.view.lasting())
        return replace(fresh, reference=self.reference, reference_uncertainty=self.reference_uncertainty)

    def comparing(self, reference: Model) -> Self:
        light, uncertainty = _split(reference)
        return replace(self, reference=light, reference_uncertainty=uncertainty).viewing(preview=None)

    def viewing(self, **changes: Any) -> Self:
        view = View.model_validate({**dict(self.view), **changes}) if changes else self.view
        if any(variable >= self.model.size for variable in view.selection):
            view = view.model_copy(update={"selection": ()})
        if view.end is not None and view.dt > view.end:
            view = view.model_copy(update={"dt": view.end})
        return replace(self, view=view)

    def editing(self, model: Model) -> Self:
        """The uncertainty belongs to the drift, and stays only while that does."""
        kept = self.uncertainty if np.array_equal(model.drift, self.model.drift) else None
        edited = replace(self, model=model, uncertainty=kept)
        return edited.forgetting_variables() if model.size < self.model.size else edited

    def forgetting_variables(self) -> Self:
        """The view names variables by position, and positions shift when one is removed."""
        return self.viewing(selection=(), outcome=None, fluctuating=0, mediators=None)

    def whole_model(self) -> Model:
        return whole_model(self.model, self.uncertainty)

    def whole_reference(self) -> Model | None:
        return self.reference and whole_model(self.reference, self.reference_uncertainty)


def whole_model(model: Model, uncertainty: str | None) -> Model:
    if uncertainty is None:
        return model
    return replace(model, **np.load(io.BytesIO(load_part(uncertainty)), allow_pickle=False))


def _split(model: Model) -> tuple[Model, str | None]:
    large = {name: getattr(model, name) for name in _LARGE_FIELDS if getattr(model, name) is not None}
    if not large:
        return model, None
    packed = io.BytesIO()
    np.savez(packed, **large)
    return replace(model, draws=None, covariance=None), keep_part(packed.getvalue())
