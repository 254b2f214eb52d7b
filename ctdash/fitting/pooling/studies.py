"""A meta-analysis of drift matrices. They do not depend on the interval, so studies that differ in it can be pooled."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ctdash.analysis.comparing.alignment import align
from ctdash.analysis.dynamics import is_stable
from ctdash.analysis.stationary import stationary_covariance
from ctdash.analysis.targets.rankings import CLEAR_SHARE
from ctdash.fitting.engine.blocks.process import Links
from ctdash.fitting.pooling.draws import LINKS, RATES, GroupDraws, chance_from, pairing_of
from ctdash.fitting.pooling.hierarchy import Evidence, Prior, Solution
from ctdash.fitting.shown.group import Variation
from ctdash.model import Array, DataFrame, InputError, Model, Profile
from ctdash.model.design import as_seed
from ctdash.model.display import Tabular
from ctdash.model.limits import MAX_FIT_VARIABLES, MAX_POOLED_MODELS
from ctdash.model.numbers import listed
from ctdash.tidy import tidy_frame

_DRAWS, _ROUNDS = 1000, 12
_STRENGTHS = ((0.1, 1), (0.3, 1), (1, 1))
# In units of the typical rate: the SD of an effect beforehand, and the usual SD between studies.
_WIDE, _USUAL = 10.0, {RATES: 0.25, LINKS: 0.12}
# A covariance from few draws or persons is nearly singular, so it moves this far towards its diagonal.
_TO_DIAGONAL, _LEAST_VARIANCE = 0.05, 1e-6
_SURE = 1 - 1e-12
_NOT_SHARED = (
    "These studies show links, but not that they have any in common, so the typical one points to no target."
)


@dataclass(frozen=True, eq=False, repr=False)
class PooledModels(Tabular):
    """In the order, time unit and scales of the first model.

    Attributes:
        model: of the typical study. Its `chance_of_links` is that of links in any of the studies.
        studies: each one's own, drawn towards that.
        notes: what was converted and assumed.
        chance_of_shared_links: that the typical study has links, which it lacks if those of the studies cancel.
    """

    model: Model
    studies: tuple[Model, ...]
    variation: Variation
    notes: tuple[str, ...]
    chance_of_shared_links: float

    def to_frame(self) -> DataFrame:
        assert self.model.draws is not None
        lower, upper = np.percentile(self.model.draws, [2.5, 97.5], axis=0)
        columns = {"drift": self.model.drift.T, "drift_lower": lower.T, "drift_upper": upper.T}
        names = self.model.variables
        return tidy_frame({"from": names, "to": names}, columns).merge(self.variation.to_frame())


def pool_models(models: Iterable[Model], seed: int = 0) -> PooledModels:
    """Models of the same variables from separate samples, each with draws or a covariance of its estimates."""
    given = list(models)
    models, notes = _matched(given)
    first, n, p = models[0], len(models), models[0].size
    units = _units(models).ravel()
    means, covariances = map(np.array, zip(*map(_moments, models), strict=True))
    covariances = covariances / np.outer(units, units) * (1 - _TO_DIAGONAL * (1 - np.eye(p * p)))
    information = np.linalg.inv(covariances + _LEAST_VARIANCE * np.eye(p * p)).astype(np.float32)
    evidence = Evidence(information, (information @ (means / units)[..., None])[..., 0])
    kinds = np.where(np.eye(p).ravel(), RATES, LINKS)
    prior = Prior(np.ones((n, 1)), np.full(p * p, _WIDE), np.array([_USUAL[kind] for kind in kinds]), kinds)
    solution = Solution(evidence, prior, prior.spreads)
    for _ in range(_ROUNDS):
        solution = Solution(evidence, prior, solution.better_spreads())
    draws = GroupDraws(solution, [str(k) for k in range(n)], "", _DRAWS, as_seed(seed))
    pairing, ranges = pairing_of(draws.coefficients), [each.interval_range for each in models]

    def made(estimate: Array, drawn: Array, name: str, origin: str) -> Model:
        drawn = (drawn * units).reshape(-1, p, p)
        return Model(
            (estimate * units).reshape(p, p),
            first.variables,
            draws=drawn,
            drift_se=drawn.std(axis=0, ddof=1),
            pairing=pairing,
            samples=[mark for each in given for mark in _samples(each)],
            name=name,
            time_unit=first.time_unit,
            origin=origin,
            level="group",
            interval_range=None if None in ranges else (np.min(ranges), np.max(ranges)),  # type: ignore[arg-type]
            profiles=[Profile(sd=each.sd, valence=each.valence) for each in given[0].profiles],
        )

    origin = f"Pooled from {n} models: {', '.join(each.name for each in models)}."
    typical = made(solution.coefficients[0], draws.coefficients[:, 0], f"{n} models pooled", origin)
    if all(each.diffusion is not None for each in models):
        typical = replace(typical, diffusion=np.mean([each.diffusion for each in models], axis=0))  # type: ignore[arg-type]
    shared = chance_from(draws.log_odds(np.ones(1), LINKS, _STRENGTHS))
    links = kinds == LINKS
    own = map(_log_bayes_factor, models, (means / units)[:, links], covariances[:, links][:, :, links])
    anywhere = max(_chance_in_any(np.array(list(own))), shared) if p > 1 else shared
    typical = replace(
        typical,
        chance_of_links=anywhere,
        no_advice=_NOT_SHARED if shared < CLEAR_SHARE <= anywhere else "",
        caveats=tuple(_caveats(models)),
    )
    studies = tuple(
        replace(
            made(solution.members[k], draws.of_member(k), each.name, f"Drawn towards {n - 1} other models."),
            diffusion=each.diffusion,
            caveats=each.caveats,
        )
        for k, each in enumerate(models)
    )
    variation = draws.variation(first.variables, np.diag(units).reshape(-1, p, p))
    return PooledModels(typical, studies, variation, notes, shared)


def _log_bayes_factor(model: Model, links: Array, covariance: Array) -> float:
    """For links in one study. A fit's draws take links for granted, so its own chance goes before them."""
    if model.chance_of_links is not None:
        chance, none = np.clip(model.chance_of_links, 1 - _SURE, _SURE), Links.STRENGTHS[0][1]
        return float(np.log(chance / (1 - chance) * none / (1 - none)))
    variances, axes = np.linalg.eigh(covariance + _LEAST_VARIANCE * np.eye(len(links)))
    widths = 1 + np.array([sd for sd, _ in _STRENGTHS])[:, None] ** 2 / variances
    logs = ((links @ axes) ** 2 / variances * (1 - 1 / widths) - np.log(widths)).sum(axis=1) / 2
    return float(np.logaddexp.reduce(logs) - np.log(len(logs)))


def _chance_in_any(log_factors: Array) -> float:
    """From even odds that none has links. Otherwise each set of one or more studies is as likely to have them."""
    # The sum over all sets of their factors' product is ∏(1 + B), of which 1 is the empty set's.
    log_all = float(np.logaddexp(log_factors, 0).sum())
    log_sets = log_all + np.log(-np.expm1(-log_all))
    return chance_from(log_sets - np.log(2.0 ** len(log_factors) - 1))


def _caveats(models: list[Model]) -> list[str]:
    """Each of the studies' own once, after the names of those who have it."""
    names: dict[str, list[str]] = {}
    for model in models:
        for caveat in model.caveats:
            names.setdefault(caveat, []).append(f"“{model.name}”")
    lines = [f"Of {listed(these, 4)}: {caveat}" for caveat, these in names.items()]
    if doubted := [f"“{each.name}”" for each in models if each.no_advice]:
        return [f"This rests in part on {listed(doubted, 4)}, which alone would carry no advice.", *lines]
    return lines


def _samples(model: Model) -> tuple[str, ...]:
    return model.samples or (model.pairing or pairing_of(model.drift),)


def _matched(models: list[Model]) -> tuple[list[Model], tuple[str, ...]]:
    if not 2 <= len(models) <= MAX_POOLED_MODELS:
        raise InputError(f"Pool between 2 and {MAX_POOLED_MODELS} models, not {len(models)}.")
    if models[0].size > MAX_FIT_VARIABLES:
        raise InputError(
            f"Pooled models can have at most {MAX_FIT_VARIABLES} variables, not {models[0].size}."
        )
    _check_samples(models)
    models, notes = _on_one_scale(models)
    matched, notes = [], ["The models are taken to come from separate samples.", *notes]
    for model in models:
        if model.draws is None and model.covariance is None:
            raise InputError(
                f"“{model.name}” has no draws or covariance of its estimates, so its weight is not known. "
                "Add either, or leave it out."
            )
        match = align(model, models[0])
        if odd := match.only_first + match.only_second:
            raise InputError(
                f"Only one of “{models[0].name}” and “{model.name}” has {', '.join(odd)}. A direct effect depends "
                "on which other variables are in the model, so pool only models of the same ones."
            )
        matched.append(_in_order(match.first, models[0].variables))
        if model is not models[0]:
            notes += [
                f"Matching “{model.name}” (here the first model) to “{models[0].name}”: {note}"
                for note in match.notes
            ]
    return matched, tuple(notes)


def _check_samples(models: list[Model]) -> None:
    seen: dict[str, Model] = {}
    for model in models:
        for mark in _samples(model):
            if mark in seen:
                raise InputError(
                    f"“{model.name}” rests on some of the same data as “{seen[mark].name}”. Pool separate samples only."
                )
        seen |= dict.fromkeys(_samples(model), model)


def _on_one_scale(models: list[Model]) -> tuple[list[Model], list[str]]:
    """With the SDs by which `align` converts them. A point of one study need not be a point of another."""
    if all(profile.sd for model in models for profile in model.profiles):
        alike = [
            replace(each, profiles=tuple(replace(one, sd=1.0) for one in each.profiles)) for each in models
        ]
        return alike, ["All models are standardised, so each counts in its own SDs."]
    widths = dict(zip(map(str.casefold, models[0].variables), map(_width, models[0].profiles), strict=True))
    stretched, notes = [], []
    for model in models:
        profiles, others = list(model.profiles), []
        for k, name in enumerate(model.variables):
            wanted, own = widths.get(name.casefold()), _width(profiles[k])
            if not (wanted and own):
                continue
            sd = (profiles[k].sd or 1.0) * wanted / own
            profiles[k] = replace(profiles[k], sd=sd, minimum=None, maximum=None)
            if wanted != own:
                others.append(name)
        stretched.append(replace(model, profiles=tuple(profiles)))
        if others:
            notes.append(
                f"In “{model.name}”, the scale of {listed(others)} has other ends, and was stretched to those of “{models[0].name}”."
            )
    return stretched, notes


def _width(profile: Profile) -> float | None:
    return None if profile.minimum is None or profile.maximum is None else profile.maximum - profile.minimum


def _in_order(model: Model, variables: tuple[str, ...]) -> Model:
    order = np.array([model.variables.index(name) for name in variables])
    rows = dict.fromkeys(("drift", "diffusion", "draws"), order)
    rows["covariance"] = (order[:, None] * len(order) + order).ravel()
    known = {name: value for name in rows if (value := getattr(model, name)) is not None}
    matrices: dict[str, Any] = {
        name: value[..., rows[name][:, None], rows[name]] for name, value in known.items()
    }
    profiles = tuple(model.profiles[k] for k in order)
    return replace(
        model, variables=variables, profiles=profiles, inputs=(), latest=None, recipe=None, **matrices
    )


def _moments(model: Model) -> tuple[Array, Array]:
    if model.draws is None:
        assert model.covariance is not None
        return model.drift.ravel(), model.covariance
    flat = model.draws.reshape(len(model.draws), -1)
    return flat.mean(axis=0), np.atleast_2d(np.cov(flat.T))


def _units(models: list[Model]) -> Array:
    """[outcome, cause]: the size of an effect that is as strong as the two variables' rates, in their SDs."""
    rates = np.median([np.abs(each.drift.diagonal()) for each in models], axis=0)
    rates = np.maximum(rates, rates.max() / 10 or 1)
    sds = np.ones(len(rates))
    for each in models:
        if each.diffusion is not None and each.diffusion.diagonal().all() and is_stable(each.drift):
            sds = np.sqrt(stationary_covariance(each.drift, each.diffusion).diagonal())
            break
    return np.sqrt(np.outer(rates, rates)) * np.outer(sds, 1 / sds)
