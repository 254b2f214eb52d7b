"""Which variable to work on: rankings for a pulse, a press and a hold."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.bands import Band, drift_draws, percentiles, unstable_share
from ctdash.analysis.dynamics import dynamics, is_stable
from ctdash.analysis.responses import free_drift
from ctdash.analysis.stationary import stationary_covariance
from ctdash.analysis.targets.benefits import (
    Goal,
    benefit,
    best_first,
    discrete_picks,
    held_benefits,
    hold_gains,
    leaders,
    mean_lagged,
    mean_lagged_held,
    push_gains,
)
from ctdash.analysis.targets.pairs import added_benefit, best_addition, best_pair
from ctdash.analysis.transition import chunks, require_finite
from ctdash.model import Array, DataFrame, InputError, Model, TooLargeError
from ctdash.model.arrays import as_finite
from ctdash.model.display import Tabular
from ctdash.model.limits import MAX_MAGNITUDE
from ctdash.model.profile import Valence
from ctdash.model.scales import has_scores, origins_and_units, scale_ends, score_unit
from ctdash.model.scenario import Press, Pulse, Scenario
from ctdash.tidy import tidy_frame

__all__ = [
    "CLEAR_SHARE",
    "KINDS",
    "NO_LINKS",
    "Ranking",
    "Targets",
    "carries_advice",
    "discrete_picks",
    "goal_of",
    "score_band",
    "spreads_of",
    "targets",
]

Flags = NDArray[np.bool_]
SpreadSource = Literal["model", "user", "assumed"]

KINDS = ("pulse", "press", "hold")
CLEAR_SHARE = 0.8
NO_LINKS = "These data do not show that any variable acts on another, so they point to no target."
_MOST_CONTENDERS = 3
FIXED, IS_OUTCOME = "cannot be changed", "is the outcome itself"
DESTABILISES, STAYS_UNSTABLE = "makes the system unstable", "leaves the system unstable"
HARMS, NO_EFFECT, OVERFLOWS = "would do harm", "no effect", "too large to compute"


@dataclass(frozen=True, eq=False)
class Ranking:
    """The targets for one kind of intervention. Arrays are indexed [variable]; changes are in spreads.

    Attributes:
        score: the mean benefit to the other variables; NaN if it overflows, and then never eligible.
        direction: +1 to raise the target, −1 to lower it, 0 to hold it at its usual level.
        own_change: the target's own mean change, up (+) or down (−).
        improvement: [target, variable], the mean change for the better; 0 for valence "neither".
        reason: why a target is not `eligible`, else "".
        best: the eligible target with the highest score; of `tied` ones, the first. It is advice only
            if the ranking is not `in_doubt`.
        order: positions, eligible targets first, by falling score.
        pair: the best two together; `pair_score` is their benefit to the remaining variables.
        second: the target that adds most to `best`; `second_gain` is what it adds for the remaining variables.
        probability: the share of draws in which each is best. In the rest, nothing helps.
        score_band: 95% of the draws' scores; NaN if too many overflow.
        improvement_band, second_band: the same for the row of `improvement` of `best`, and for `second_gain`.
        clear: whether `best` wins in 80% of the draws. False for a tie, and for a model that carries no
            advice; otherwise None without draws.
        in_doubt: the evidence carries neither `best` nor, if there is none, that nothing helps.
        contenders: where no target is clear, the few to which the evidence narrows the choice, if any.
    """

    kind: str
    score: Array
    direction: NDArray[np.int_]
    own_change: Array
    improvement: Array
    eligible: Flags
    reason: tuple[str, ...]
    best: str | None
    tied: tuple[str, ...]
    order: tuple[int, ...]
    pair: tuple[str, ...] | None
    pair_direction: tuple[int, ...] | None
    pair_score: float | None
    second: str | None
    second_direction: int | None
    second_gain: float | None
    probability: Array | None = None
    score_band: Band | None = None
    improvement_band: Band | None = None
    second_band: Band | None = None
    clear: bool | None = None
    in_doubt: bool = False
    contenders: tuple[str, ...] = ()

    @property
    def advised(self) -> str | None:
        """`best`, if the evidence carries it."""
        return None if self.in_doubt else self.best

    @property
    def second_advised(self) -> str | None:
        """`second`, if `best` is advised by itself and the evidence shows that `second` adds to it."""
        adds = self.second_band is None or self.second_band.lower > 0
        return self.second if self.advised and not self.tied and adds else None


@dataclass(frozen=True, eq=False, repr=False)
class Targets(Tabular):
    """Three rankings, and what they rest on.

    Attributes:
        weights: as used: 0 for valence "neither"; with an outcome, 1 for it and 0 for the rest.
        points: the scale points in one of the model's units; None if it has no scores.
        unit: of a change times `points`: "point", "SD", or "" if it is not known.
        room: [2, variable], how far each can fall and rise before it leaves its scale, in the model's units.
        spread_source: "user" if any spread was given; `unknown_spreads` names those taken as 1.
        unconfirmed: the variables whose valence was not given, and counts as "worse".
        stable: whether the model is, before any intervention.
        picks: what each discrete-time measure ranks first at `dt`; None without `dt`.
        chance_of_links, no_advice, edited: the model's.
    """

    variables: tuple[str, ...]
    time_unit: str | None
    horizon: float
    outcome: str | None
    valences: tuple[Valence, ...]
    unconfirmed: tuple[str, ...]
    weights: Array
    spreads: Array
    points: Array | None
    unit: str
    room: Array
    spread_source: SpreadSource
    unknown_spreads: tuple[str, ...]
    stable: bool
    pulse: Ranking
    press: Ranking
    hold: Ranking
    n_draws: int
    unstable_share: float | None
    dt: float | None
    picks: dict[str, tuple[str, ...]] | None
    chance_of_links: float | None
    no_advice: str
    edited: bool

    @property
    def rankings(self) -> dict[str, Ranking]:
        return {"pulse": self.pulse, "press": self.press, "hold": self.hold}

    @property
    def in_doubt(self) -> bool:
        """Whether doubt leaves no ranking with a target to advise."""
        rankings = self.rankings.values()
        return any(each.in_doubt for each in rankings) and not any(each.advised for each in rankings)

    def move(self, target: int, direction: int) -> float:
        """The change to advise, in the model's units: one spread, or as much as the scale has room for."""
        room = self.room[int(direction > 0), target]
        return float(direction * min(self.spreads[target], room if room > 0 else np.inf))

    def to_frame(self) -> DataFrame:
        rankings = self.rankings.values()
        fields = ["score", "direction", "own_change", "eligible", "reason"]
        fields += ["probability"] if self.n_draws else []
        columns: dict[str, Any] = {field: [getattr(each, field) for each in rankings] for field in fields}
        columns["best"] = [[name == each.best for name in self.variables] for each in rankings]
        columns["advised"] = [[name == each.advised for name in self.variables] for each in rankings]
        columns["second_gain"] = [
            [each.second_gain if name == each.second else np.nan for name in self.variables]
            for each in rankings
        ]
        columns["second_advised"] = [
            [name == each.second_advised for name in self.variables] for each in rankings
        ]
        if bands := [each.score_band for each in rankings if each.score_band]:
            columns["score_lower"] = [band.lower for band in bands]
            columns["score_upper"] = [band.upper for band in bands]
        return tidy_frame({"kind": KINDS, "variable": self.variables}, columns)


def targets(
    model: Model,
    horizon: float,
    outcome: str | int | None = None,
    better: Iterable[str | int] = (),
    dt: float | None = None,
) -> Targets:
    """Rank the variables by their mean benefit over [0, horizon], to the others or to one `outcome`.

    Valences, weights and spreads come from `model.profiles`; higher is better for those in `better`.
    A pulse or a press moves the target one spread towards its better end. A hold scores its mean IEC.
    """
    better = [better] if isinstance(better, str | int) else list(better)
    goal = goal_of(model, horizon, outcome, better)
    chosen = None if outcome is None else model.index(outcome)
    given = _given_valences(model, better)
    valences: tuple[Valence, ...] = tuple(valence or "worse" for valence in given)
    spreads, source = spreads_of(model)
    dt = None if dt is None else float(as_finite(dt, "Δt", (), MAX_MAGNITUDE**2))
    picks = None if dt is None else {key: found[0] for key, found in discrete_picks(model, dt).items()}

    barred = [
        IS_OUTCOME if k == chosen else "" if profile.changeable else FIXED
        for k, profile in enumerate(model.profiles)
    ]
    rankings = _rankings(model, goal, barred)
    draws = drift_draws(model)
    if draws is not None:
        rankings = _with_doubt(model, rankings, goal.aligned(draws), goal, np.array(barred) == "")
    if not carries_advice(model):
        rankings = [replace(ranking, clear=False, in_doubt=True, contenders=()) for ranking in rankings]
    unknown = [source != "model" and profile.spread is None for profile in model.profiles]
    origins, points = origins_and_units(model)
    return Targets(
        variables=model.variables,
        time_unit=model.time_unit,
        horizon=goal.horizon,
        outcome=None if chosen is None else model.variables[chosen],
        valences=valences,
        unconfirmed=_names(model, [valence is None for valence in given]),
        weights=goal.weights,
        spreads=spreads,
        points=points if has_scores(model) else None,
        unit=score_unit(model),
        room=(scale_ends(model) - origins) / points * [[-1], [1]],
        spread_source=source,
        unknown_spreads=_names(model, unknown),
        stable=dynamics(model).stable,
        pulse=rankings[0],
        press=rankings[1],
        hold=rankings[2],
        n_draws=0 if draws is None else len(draws),
        unstable_share=None if draws is None else unstable_share(draws),
        dt=dt,
        picks=picks,
        chance_of_links=model.chance_of_links,
        no_advice=model.no_advice,
        edited=model.edited,
    )


def carries_advice(source: Model | Targets) -> bool:
    """False if the fit says so, or does not show that any variable acts on another."""
    chance = source.chance_of_links
    return not source.no_advice and (chance is None or chance >= CLEAR_SHARE or len(source.variables) == 1)


def spreads_of(model: Model) -> tuple[Array, SpreadSource]:
    """The stationary SDs, if the model has them and all are positive; else the user's, or 1."""
    if model.diffusion is not None and dynamics(model).stable:
        with suppress(TooLargeError):
            variances = np.diag(stationary_covariance(model.drift, model.diffusion))
            if (variances > 0).all():
                return np.sqrt(variances), "model"
    given = [profile.spread for profile in model.profiles]
    return np.array([spread or 1.0 for spread in given]), "user" if any(given) else "assumed"


def best_scenario(found: Targets, kind: str, with_second: bool = False) -> Scenario:
    """The "pulse" or "press" that its ranking advises, alone or with any second target that it advises."""
    ranking = found.rankings[kind]
    if ranking.advised is None:
        raise InputError(
            "No target is known to help, so there is none to try. Choose another horizon or goal."
        )
    directions = {ranking.advised: int(ranking.direction[ranking.order[0]])}
    if with_second and ranking.second_advised and ranking.second_direction:
        directions[ranking.second_advised] = ranking.second_direction
    steps = tuple(
        (Pulse if kind == "pulse" else Press)(name, found.move(found.variables.index(name), direction))
        for name, direction in directions.items()
    )
    verbs = {"Lower" if step.size < 0 else "Raise" for step in steps}
    lasting = f"{verbs.pop() if len(verbs) == 1 else 'Move'} and hold"
    return Scenario(
        steps, name=f"{'A brief push on' if kind == 'pulse' else lasting} {' and '.join(directions)}"
    )


def _given_valences(model: Model, better: Iterable[str | int]) -> list[Valence | None]:
    valences = [profile.valence for profile in model.profiles]
    for variable in [better] if isinstance(better, str | int) else better:
        valences[model.index(variable)] = "better"
    return valences


def goal_of(model: Model, horizon: float, outcome: str | int | None, better: Iterable[str | int]) -> Goal:
    horizon = float(as_finite(horizon, "The horizon", (), MAX_MAGNITUDE**2))
    if horizon <= 0:
        raise InputError(f"The horizon must be above 0, not {horizon:g}. Give the time to look ahead.")
    outcome = None if outcome is None else model.index(outcome)
    valences = np.array([valence or "worse" for valence in _given_valences(model, better)])
    valued = valences != "neither"
    if outcome is None:
        weights = valued * np.array([profile.weight for profile in model.profiles])
    elif valued[outcome]:
        weights = np.eye(model.size)[outcome]
    else:
        raise InputError(
            f"{model.variables[outcome]} is the outcome, so say whether higher is worse or better for it."
        )
    return Goal(horizon, np.where(valences == "better", -1, 1) / spreads_of(model)[0], valued, weights)


def _gains(drift: Array, goal: Goal) -> Array:
    """The mean fall of each variable, in aligned units: (..., p, p) → (..., kind, target, variable)."""
    p = drift.shape[-1]
    free, gains = mean_lagged(drift, goal.horizon), np.empty((*drift.shape[:-2], len(KINDS), p, p))
    gains[..., 0, :, :] = free.mT
    for part in chunks(p, 4 * drift.size):
        singles = np.arange(p)[part, None]
        held = mean_lagged_held(drift, goal.horizon, singles)
        gains[..., 1, part, :] = push_gains(held, singles)[..., 0, :]
        gains[..., 2, part, :] = hold_gains(free[..., None, :, :], held, singles, goal)
    return gains


def _scores(gains: Array, goal: Goal) -> Array:
    return benefit(gains, ~np.eye(gains.shape[-1], dtype=bool), goal)


def _drawn(draws: Array, goal: Goal, best: list[int]) -> tuple[Array, Array]:
    """Every target's score, and the gains of each kind's `best`: both are [kind, draw, variable]."""
    lasting_scores = held_benefits(draws, goal)
    if lasting_scores is None:
        parts = [_gains(draws[part], goal) for part in chunks(len(draws), 4 * draws.shape[-1] ** 3)]
        gains = np.concatenate(parts).swapaxes(0, 1)
        return _scores(gains, goal), gains[range(len(KINDS)), :, best]
    # The scores are known, so only the best press and the best hold need an exponential of their own.
    free = mean_lagged(draws, goal.horizon)
    singles = np.array(best[1:])[:, None]
    held = mean_lagged_held(draws, goal.horizon, singles)
    pulsed = free[..., best[0]]
    pressed = push_gains(held, singles)[:, 0, 0]
    blocked = hold_gains(free[:, None], held, singles, goal)[:, 1]
    return np.stack([_scores(free.mT, goal), *lasting_scores]), np.stack([pulsed, pressed, blocked])


def _rankings(model: Model, goal: Goal, barred: list[str]) -> list[Ranking]:
    drift = goal.aligned(model.drift)
    gains = _gains(drift, goal)
    require_finite(gains[:1], np.array([goal.horizon]), 0)
    unsettled = DESTABILISES if dynamics(model).stable else STAYS_UNSTABLE
    settles = is_stable(np.stack([free_drift(model.drift, [k]) for k in range(model.size)]))
    barred_if_held = [reason or ("" if ok else unsettled) for reason, ok in zip(barred, settles, strict=True)]
    return [
        _ranking(model, goal, kind, found, gains[0].T, barred if kind == "pulse" else barred_if_held)
        for kind, found in zip(KINDS, gains, strict=True)
    ]


def _ranking(model: Model, goal: Goal, kind: str, gains: Array, free: Array, barred: list[str]) -> Ranking:
    score = _scores(gains, goal)
    pushes = np.where(~goal.valued & (score < 0) & (kind != "hold"), -1.0, 1.0)
    score = score * pushes + 0.0
    gains = np.where(np.isfinite(gains), gains * pushes[:, None], np.nan)
    lowering = np.zeros(model.size) if kind == "hold" else -np.sign(goal.scale)
    reasons = tuple(reason or _flaw(value) for reason, value in zip(barred, score, strict=True))
    eligible = np.array(reasons) == ""
    order = sorted(best_first(score), key=lambda k: not eligible[k])
    first = _names(model, leaders(score, eligible))
    # Two targets can block a path, or settle a system, that neither can alone.
    candidates = [k for k in order if reasons[k] in ("", NO_EFFECT, STAYS_UNSTABLE)]
    pair = best_pair(kind, goal.aligned(model.drift), free, goal, candidates)
    both = None
    if first:
        both = best_addition(kind, goal.aligned(model.drift), goal, order[0], pushes[order[0]], candidates)
    return Ranking(
        kind=kind,
        score=score,
        direction=(lowering * pushes).astype(int),
        own_change=lowering * np.diag(gains) + 0.0,
        improvement=np.where(goal.valued, gains, 0.0) + 0.0,
        eligible=eligible,
        reason=reasons,
        best=first[0] if first else None,
        tied=first if len(first) > 1 else (),
        order=tuple(order),
        pair=tuple(model.variables[k] for k in pair.members) if pair else None,
        pair_direction=tuple(map(int, lowering[list(pair.members)] * pair.pushes)) if pair else None,
        pair_score=pair.score if pair else None,
        second=model.variables[both.members[1]] if both else None,
        second_direction=int(lowering[both.members[1]] * both.pushes[1]) if both else None,
        second_gain=both.score if both else None,
        clear=False if len(first) > 1 else None,
        contenders=first if len(first) > 1 else (),
    )


def _flaw(score: float) -> str:
    return "" if score > 0 else HARMS if score < 0 else NO_EFFECT if score == 0 else OVERFLOWS


def _with_doubt(
    model: Model, rankings: list[Ranking], draws: Array, goal: Goal, allowed: Flags
) -> list[Ranking]:
    """Every draw is scored with the estimate's spreads and directions: they are the advice being judged."""
    scores, gains_of_best = np.empty((2, len(KINDS), *draws.shape[:2]))
    for part in chunks(len(draws), 16 * draws[0].size):
        scores[:, part], gains_of_best[:, part] = _drawn(
            draws[part], goal, [each.order[0] for each in rankings]
        )
    # The draws take for granted that there are links. Without any, no target helps.
    doubted, linked = [], 1.0 if model.chance_of_links is None else model.chance_of_links
    for ranking, lowered, gain in zip(rankings, scores, gains_of_best, strict=True):
        pushes = _pushes(ranking.direction, goal.scale)
        score, gain = lowered * pushes, np.where(goal.valued, gain * pushes[ranking.order[0]], 0.0)
        helpful = allowed & (score > 0)
        won = leaders(score, helpful) if ranking.kind == "pulse" else _stable_leaders(score, helpful, draws)
        probability = linked * (won / np.maximum(won.sum(axis=1, keepdims=True), 1)).mean(axis=0)
        clear = bool(ranking.best and not ranking.tied and probability[ranking.order[0]] >= CLEAR_SHARE)
        nothing_helps = ranking.best is None and 1 - probability.sum() >= CLEAR_SHARE - 1e-9
        few = [] if clear else _contenders(ranking, probability, int(allowed.sum()))
        doubted.append(
            replace(
                ranking,
                probability=probability,
                score_band=score_band(score),
                improvement_band=score_band(gain) if ranking.best else None,
                second_band=_second_band(model, ranking, draws, goal),
                clear=clear,
                in_doubt=not (clear or nothing_helps),
                contenders=tuple(model.variables[k] for k in few),
            )
        )
    return doubted


def _pushes(direction: Any, scale: Array) -> Array:
    """1 for a move down in aligned units, or for a hold; −1 for a move up."""
    return np.where(np.multiply(direction, scale) > 0, -1.0, 1.0)


def _second_band(model: Model, ranking: Ranking, draws: Array, goal: Goal) -> Band | None:
    if ranking.second is None:
        return None
    group = np.array([[ranking.order[0], model.index(ranking.second)]])
    pushes = _pushes([ranking.direction[ranking.order[0]], ranking.second_direction], goal.scale[group])
    parts = chunks(len(draws), 8 * draws[0].size)
    added = [added_benefit(ranking.kind, draws[part], goal, group, pushes) for part in parts]
    return score_band(np.concatenate(added))[0]


def _contenders(ranking: Ranking, probability: Array, candidates: int) -> list[int]:
    """The estimate's best and its likeliest rivals, if they are few and together win in 80% of the draws."""
    eligible = [k for k in ranking.order if ranking.eligible[k]]
    likeliest = eligible[:1] + sorted(eligible[1:], key=lambda k: -probability[k])
    # More than half of the candidates would win most draws by chance alone.
    for count in range(2, min(_MOST_CONTENDERS, candidates // 2) + 1):
        if probability[likeliest[:count]].sum() >= CLEAR_SHARE:
            return sorted(likeliest[:count], key=lambda k: -probability[k])
    return []


def _stable_leaders(scores: Array, allowed: Flags, draws: Array) -> Flags:
    """In each draw, the best of the targets that can be held. Stability is slow, so only leaders are tried."""
    allowed, tried = allowed.copy(), np.zeros_like(allowed)
    while (new := leaders(scores, allowed) & ~tried).any():
        for k in np.flatnonzero(new.any(axis=0)).tolist():
            allowed[new[:, k], k] = is_stable(free_drift(draws[new[:, k]], [k]))
        tried |= new
    return leaders(scores, allowed)


def score_band(scores: Array) -> Band:
    lower, upper = np.full((2, scores.shape[1]), np.nan)
    for k, column in enumerate(scores.T):
        with suppress(TooLargeError):
            band = percentiles(column)
            lower[k], upper[k] = band.lower, band.upper
    return Band(lower, upper)


def _names(model: Model, flags: Iterable[Any]) -> tuple[str, ...]:
    return tuple(name for name, flag in zip(model.variables, flags, strict=True) if flag)
