"""A cohort as the units and the prior of one person's problem."""

from itertools import product

import numpy as np

from ctdash.fitting.engine.blocks.levels import Level
from ctdash.fitting.engine.blocks.process import Links
from ctdash.fitting.engine.layout import Layout, StandIn
from ctdash.model import Array, InputError
from ctdash.model.saved.cohort import Cohort
from ctdash.model.series import Series, format_ends
from ctdash.model.time_units import SECONDS_IN

# A new person's own diary can always overrule the cohort on whether there are links.
_LEAST_CHANCE = 0.02
# Hardly anyone's answers vary this many times more, or less, than is typical, on average over the items.
_OTHER_SCALE = 6.0


def parameter_names(layout: Layout, variables: tuple[str, ...]) -> list[str]:
    """Of the parameters before the course of the levels. They do not depend on the order of the variables."""
    pairs = [
        " & ".join(sorted((variables[a], variables[b])))
        for a, b in np.transpose(np.tril_indices(len(variables), -1))
    ]

    def each(kind: str) -> list[str]:
        return [f"{kind}: {name}" for name in variables]

    return [
        "rates",
        *each("rate"),
        *(
            f"link: {variables[cause]} → {variables[to]}"
            for to, cause in np.argwhere(layout.block(Links).free)
        ),
        *(f"{part}: {pair}" for part, pair in product(("correlation", "momentary correlation"), pairs)),
        "shares",
        *each("share"),
        *each("spread"),
        "spreads",
        *each("momentary variance"),
        "rates at the same input",
        *each("rate at the same input"),
        *each("level"),
    ]


def cohort_units(cohort: Cohort, series: Series) -> tuple[Array, float]:
    """Its scales in the order of the series, and its interval in the series' unit of time."""
    order, ours, theirs = _positions(cohort, series.variables), series.time_unit, cohort.time_unit
    if (ours is None) != (theirs is None):
        known, unknown = ("cohort's", "diary's") if theirs else ("diary's", "cohort's")
        raise InputError(
            f"The {known} times are in {ours or theirs}, but the unit of the {unknown} is not known. Fit both with a time unit."
        )
    for name, column, k in zip(series.variables, series.values.T, order, strict=True):
        if (ends := cohort.scale_ends[k]) and (np.nanmin(column) < ends[0] or np.nanmax(column) > ends[1]):
            raise InputError(
                f"In the cohort, “{name}” runs from {format_ends(ends)}, but this diary has scores outside that. "
                "Use a cohort with the same scales."
            )
    scales = np.take(cohort.scales, order)
    relative = np.nanstd(series.values, axis=0) / scales
    varies = np.nanmax(series.values, axis=0) > np.nanmin(series.values, axis=0)
    if not varies.any():
        raise InputError("This person gives the same answers every time, so there is nothing to fit.")
    size = float(np.exp(np.log(relative[varies]).mean()))
    if not 1 / _OTHER_SCALE < size < _OTHER_SCALE:
        how = f"{max(size, 1 / size):.0f} times {'more' if size > 1 else 'less'}"
        raise InputError(
            f"These answers vary about {how} than those in the cohort, so they seem to be on another scale. "
            "Use a cohort with the same scales, or none."
        )
    ratio = SECONDS_IN[theirs] / SECONDS_IN[ours] if ours and theirs else 1.0
    return scales, cohort.interval * ratio


def adopt_prior(layout: Layout, cohort: Cohort, variables: tuple[str, ...]) -> None:
    """For all but the levels, which are the person's own: a new patient may be far worse off than the cohort."""
    spelled = tuple(cohort.variables[k] for k in _positions(cohort, variables))
    known = {name: moments for name, *moments in cohort.parameters}
    names = parameter_names(layout, spelled)[: layout.places[Level].start]
    try:
        means, sds = np.transpose([known[name] for name in names])
    except KeyError as missing:
        raise InputError(
            f"The cohort lacks the parameter “{missing.args[0]}”. Save the cohort again."
        ) from None
    layout.known = StandIn(means, sds, 0)
    links, chance = layout.block(Links), min(max(cohort.chance_of_links, _LEAST_CHANCE), 1 - _LEAST_CHANCE)
    if links.size:
        links.prior = ((0.0, 1 - chance), (1.0, chance))


def _positions(cohort: Cohort, variables: tuple[str, ...]) -> list[int]:
    theirs, ours = ([name.casefold() for name in names] for names in (cohort.variables, variables))
    if sorted(theirs) != sorted(ours):
        raise InputError(
            f"The cohort has the items {', '.join(cohort.variables)}, but this fit has {', '.join(variables)}. "
            "Choose the same items, under the same names."
        )
    return [theirs.index(name) for name in ours]
