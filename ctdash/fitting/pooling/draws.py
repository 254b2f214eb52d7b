"""Draws of a solved hierarchy: of the group, of each member, and of how much they differ."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from hashlib import sha256
from typing import Self

import numpy as np

from ctdash.analysis.bands import Estimated, percentiles
from ctdash.fitting.engine.posterior.clusters import Clusters, own_noise, systematic_noise
from ctdash.fitting.pooling.hierarchy import Prior, Solution, inverse_root
from ctdash.fitting.shown.group import Variation
from ctdash.model import Array

RATES, LINKS, LEVELS, TREND = "rates", "links", "levels", "trend"
# What costs a factorisation for each draw of the spreads is done for this many.
_SPREAD_DRAWS = 10
_NEGLIGIBLE = 0.01
# In simulations, the SD of an effect is off by about this share, beyond what the posterior of the spreads shows.
_VARIATION_ERROR = 0.25
_BURN_IN, _CHAIN = 30, 200
# Times the usual spread. That leaves a level to the person's own reports, and a trend as free as in a single diary.
UNSHRUNK = {LEVELS: 20.0, TREND: 3.0}


def unshrunk(prior: Prior, spreads: Array) -> Array:
    """Spreads [..., parameter] under which no one's level or trend is drawn towards the others'.

    The estimated spreads have no room for the few who are far worse off than the rest, or who alone get worse.
    They would explain them as usual people in one long bad spell, with the wrong level and the wrong rates.
    """
    factors = np.array([UNSHRUNK.get(family, 0.0) for family in prior.families])
    return np.maximum(spreads, factors * prior.spreads)


class GroupDraws:
    """Attributes:
    coefficients: [draw, term, parameter], of B.
    spreads: [draw, parameter], of σ.
    """

    def __init__(self, solution: Solution, members: Sequence[str], name: str, count: int, seed: int) -> None:
        self.solution, self._seed, prior = solution, seed, solution.prior
        rng, design = own_noise(name, seed), prior.design
        self.spreads = solution.drawn_spreads(rng, count)
        weighted = design * solution.reliability.mean(axis=1, keepdims=True)
        leverages = (weighted @ np.linalg.inv(design.T @ weighted) * design).sum(axis=1)
        scores = (design[:, :, None] * solution.residuals[:, None]).reshape(len(design), -1)
        clusters = Clusters(members, scores - scores.mean(axis=0), leverages)
        noise, turns = rng.standard_normal((count, scores.shape[1])), 1
        if clusters.model_share > _NEGLIGIBLE:
            turns = _SPREAD_DRAWS
        for turn, spreads in enumerate(self.spreads[:turns]):
            each = Solution(solution.evidence, prior, spreads) if turns > 1 else solution
            noise[turn::turns] = each.drawn(noise[turn::turns]) - solution.coefficients.ravel()
        error, *pulls = (
            systematic_noise(name, seed, k, count, len(prior.sds)) for k in range(1 + design.shape[1])
        )
        departures = clusters.departures(
            noise, solution.covariance, np.hstack([each / prior.sds for each in pulls]), seed
        )
        self.coefficients = solution.coefficients + departures.reshape(count, *solution.coefficients.shape)
        self.coefficients[:, 0] += error * prior.errors

    def loosen(self, measures: Array, factors: Array) -> None:
        """Widen each term's draws of these `measures` [parameter, measure], and let what is tied to them follow."""
        solution, size = self.solution, len(measures)
        along = solution.covariance[:size, :size] @ measures
        further = (self.coefficients - solution.coefficients) @ measures * (factors - 1)
        self.coefficients += further @ np.linalg.solve(measures.T @ along, along.T)

    def for_persons(self) -> Self:
        """The same draws of the group, whose members keep their own levels and trends."""
        found, prior = copy(self), self.solution.prior
        found.solution = Solution(self.solution.evidence, prior, unshrunk(prior, self.solution.spreads))
        found.spreads = unshrunk(prior, self.spreads)
        return found

    def of_member(self, member: int, count: int | None = None) -> Array:
        """[draw, parameter], in step with the group's. A `count` of a few is drawn under the estimated spreads."""
        solution, rng = self.solution, np.random.default_rng([self._seed, member])
        expected = solution.prior.design[member] @ self.coefficients[:count]
        information, pull = solution.evidence.information[member], solution.evidence.pulls[member]
        draws, spreads = (
            rng.standard_normal(expected.shape),
            solution.spreads[None] if count else self.spreads[:_SPREAD_DRAWS],
        )
        for turn, each in enumerate(spreads):
            part, root = (
                slice(turn, None, len(spreads)),
                solution.roots[member] if count else inverse_root(information, each) * each,
            )
            draws[part] = (
                expected[part] + (draws[part] + (pull - expected[part] @ information) @ root.T) @ root
            )
        return draws

    @cached_property
    def log_odds_to_differ(self) -> dict[str, float]:
        families = dict.fromkeys(self.solution.prior.families.tolist())
        return {family: self.solution.log_odds_to_differ(family) for family in families}

    def log_odds(self, terms: Array, kind: str, strengths: Sequence[tuple[float, float]]) -> float:
        """That the group's parameters of this kind are not all 0 at these terms. `strengths` are (SD, weight) pairs."""
        solution, own = self.solution, self.solution.prior.families == kind
        if not own.any():
            return -np.inf
        picker = np.kron(terms, np.eye(len(own))[own])
        precision = np.linalg.inv(picker @ solution.covariance @ picker.T)
        # The evidence counts for less where the persons disagree more than the model expects.
        drawn = np.cov((terms @ self.coefficients)[:, own].T)
        temper = min(own.sum() / np.sum(precision * drawn), 1)
        sizes, axes = np.linalg.eigh(precision - np.diag(solution.prior.sds[own] ** -2) / (terms @ terms))
        sizes, pulls = (
            temper * sizes.clip(0),
            temper * (terms @ solution.coefficients)[own] @ precision @ axes,
        )
        sds, weights = np.array([each for each in strengths if each[0]]).T
        widths = 1 + np.outer(sds**2, sizes)
        logs = ((sds[:, None] * pulls) ** 2 / widths - np.log(widths)).sum(axis=1) / 2
        return float(np.logaddexp.reduce(logs + np.log(weights / weights.sum())))

    def own_log_odds(self, member: int, kind: str) -> float:
        """That this member's parameters of this kind are not all 0, from even odds: the Savage–Dickey ratio."""
        solution, own = self.solution, self.solution.prior.families == kind
        if not own.any():
            return -np.inf
        expected = solution.prior.design[member] @ solution.coefficients
        root = solution.roots[member][:, own].astype(float)
        before = _log_density_at_zero(expected[own], np.diag(solution.spreads[own] ** 2))
        after = _log_density_at_zero(solution.members[member, own], root.T @ root)
        return before - after

    def variation(self, variables: tuple[str, ...], slopes: Array) -> Variation:
        """`slopes` [parameter, outcome, cause] are those of the drift at the typical member."""
        kinds, rng = self.solution.prior.families, np.random.default_rng(self._seed)
        chances = {family: chance_from(odds) for family, odds in self.log_odds_to_differ.items()}
        differ = {kind: rng.random(len(self.spreads)) < chance for kind, chance in chances.items()}
        variances = (self.spreads * np.transpose([differ[kind] for kind in kinds])) ** 2
        chances = {kind: chances[kind] for kind in (LEVELS, RATES, LINKS) if kind in chances}
        sds = np.sqrt(np.tensordot(variances, slopes**2, 1))
        return Variation(variables, estimated(sds * rng.lognormal(0, _VARIATION_ERROR, sds.shape)), chances)

    def level_covariances(self) -> Array:
        """[draw, variable, variable], of the members' levels around their groups'. A Gibbs chain, as σ has no correlations."""
        from scipy.linalg import solve_triangular

        solution, rng = self.solution, np.random.default_rng(self._seed)
        own, (n, terms) = solution.prior.kinds == LEVELS, solution.prior.design.shape
        p, variances, roots = (
            int(own.sum()),
            solution.spreads[own] ** 2,
            solution.roots[:, :, own].astype(float),
        )
        precisions = np.linalg.inv(roots.mT @ roots)
        pulls = precisions @ (solution.residuals[:, own] * variances)[..., None]
        sizes, axes = np.linalg.eigh(precisions - np.diag(1 / variances))
        information, root, found = axes * sizes.clip(0)[:, None] @ axes.mT, np.diag(variances**-0.5), []
        for _ in range(_BURN_IN + _CHAIN):
            factor = np.linalg.cholesky(posterior := information + root @ root.T)
            levels = np.linalg.solve(posterior, pulls + factor @ rng.standard_normal(pulls.shape))[..., 0]
            # Bartlett's root of a Wishart draw. Beforehand, each correlation is uniform.
            bartlett = np.tril(rng.standard_normal((p, p)), -1) + np.diag(
                np.sqrt(rng.chisquare(n - terms + p + 1 - np.arange(p)))
            )
            root = solve_triangular(
                np.linalg.cholesky(levels.T @ levels + np.diag(variances)).T, bartlett, check_finite=False
            )
            found.append(root @ root.T)
        return np.linalg.inv(found[_BURN_IN:])


def _log_density_at_zero(mean: Array, covariance: Array) -> float:
    """Of a normal distribution, up to a constant."""
    return -float(mean @ np.linalg.solve(covariance, mean) + np.linalg.slogdet(covariance).logabsdet) / 2


def chance_from(log_odds: float) -> float:
    return float(np.exp(-np.logaddexp(0, -log_odds)))


def pairing_of(*arrays: Array) -> str:
    """A name for a set of draws, which says nothing about them."""
    return sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:16]


def estimated(draws: Array) -> Estimated:
    band = percentiles(draws)
    return Estimated(band.lower, band.upper, draws.mean(axis=0).clip(band.lower, band.upper))
