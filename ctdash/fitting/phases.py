"""Before and after: the jumps come from the fit of all phases together, and the dynamics from a fit of each."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ctdash.analysis.bands import Estimated, overall_p
from ctdash.analysis.comparing.contrasts import Contrast, contrast
from ctdash.analysis.comparing.differences import mean_difference
from ctdash.analysis.inputs import input_band
from ctdash.fitting.result import Fit
from ctdash.fitting.shown.phase_means import phase_rows
from ctdash.model import InputError, Model
from ctdash.model.inputs import Input
from ctdash.model.series import Series
from ctdash.parallel import Progress, part_of

_NOTE = "The levels are the plain means of the reports. Their intervals allow for the lingering."


def with_phases(
    fit: Fit, series: Series, fitted: Callable[[Series, Progress | None], Fit], progress: Progress | None
) -> Fit:
    """With a contrast of each phase against the first, where both can be `fitted` alone."""
    phases = [each for each in fit.model.inputs if each.kind == "phase"]
    masks = phase_rows(series, phases)
    others = tuple(each for each in series.exposures if each.kind != "phase")
    plain = replace(series, exposures=others, predictors=())
    ends = np.cumsum([0, *map(np.mean, masks.values())])
    models: dict[str, Model] = {}
    for (name, mask), shares in zip(masks.items(), pairwise(ends.clip(max=1)), strict=True):
        try:
            part = fitted(plain.rows(mask, name=name), part_of(progress, *shares))
        except InputError:  # An item that never moved in this phase, say. Its levels are still known.
            continue
        pairing = fit.model.pairing if part.n_persons > 1 else ""
        # Alone, a phase does not know how far levels wander between phases, so its own would seem too sure.
        models[name] = replace(part.model, level_draws=None, pairing=pairing)
    found = {
        each.name: _contrast(each, models) for each in phases if {each.name, each.reference} <= set(models)
    }
    inputs = (
        replace(each, dynamics_p=found[each.name].dynamics_p) if each.name in found else each
        for each in fit.model.inputs
    )
    return replace(fit, model=replace(fit.model, inputs=tuple(inputs)), contrasts=tuple(found.values()))


def phase_title(phase: Input) -> str:
    return f"{phase.name} against {phase.reference}"


def _contrast(phase: Input, models: dict[str, Model]) -> Contrast:
    assert phase.draws is not None
    found = contrast(phase_title(phase), models[phase.reference], models[phase.name])
    band = input_band(phase)
    return replace(
        found,
        levels=mean_difference(phase) if phase.means and all(phase.means) else None,
        means_p=phase.means_p,
        jumps=Estimated(band.lower, band.upper, phase.effect),
        levels_p=overall_p(phase.draws),
        notes=(_NOTE, found.notes[-1]),
    )
