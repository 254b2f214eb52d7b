"""What one person's model says of the items whose ups and downs their diary does not show."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ctdash.fitting.shown.verdict import named
from ctdash.model import Model


def with_unseen_items(model: Model, steady: NDArray[np.bool_], unanswered: NDArray[np.bool_]) -> Model:
    """Such an item is no target, and has no findings but the level of a steady one."""
    profiles, caveats = list(model.profiles), list(model.caveats)
    for k in np.flatnonzero(steady | unanswered):
        level, *others = profiles[k].findings or ()
        if steady[k]:
            findings = [level, *((head, "did not vary") for head, _ in others)]
        else:
            findings = [(head, "not answered") for head, _ in (level, *others)]
        profiles[k] = replace(profiles[k], findings=tuple(findings), changeable=False)
    if names := named(model.variables, steady):
        caveats.append(f"This person never or hardly varied in {names}, so the model shows no links there.")
    if names := named(model.variables, unanswered):
        caveats.append(f"This person never answered {names}, so that part of the model is the group’s.")
    return replace(model, profiles=tuple(profiles), caveats=tuple(caveats))
