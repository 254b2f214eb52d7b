"""What one person's model says of the items whose ups and downs their diary does not show."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ctdash.fitting.shown.verdict import named
from ctdash.model import Model
from ctdash.model.estimates import Estimates


def with_unseen_items(model: Model, steady: NDArray[np.bool_], unanswered: NDArray[np.bool_]) -> Model:
    """Such an item is no target, and has no estimates but the level of a steady one."""
    profiles, caveats = list(model.profiles), list(model.caveats)
    for k in np.flatnonzero(steady | unanswered):
        found = profiles[k].estimates or Estimates()
        kept = Estimates(level=found.level, answers="steady") if steady[k] else Estimates(answers="missing")
        profiles[k] = replace(profiles[k], estimates=kept, changeable=False)
    if names := named(model.variables, steady):
        caveats.append(f"This person never or hardly varied in {names}, so the model shows no links there.")
    if names := named(model.variables, unanswered):
        caveats.append(f"This person never answered {names}, so that part of the model is the group’s.")
    return replace(model, profiles=tuple(profiles), caveats=tuple(caveats))
