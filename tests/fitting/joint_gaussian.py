"""Each person's measurements as one multivariate normal, from what a `Fit` reports."""

import numpy as np
from scipy.linalg import block_diag, expm, solve_continuous_lyapunov


def over(drift, diffusion, dt):
    """Φ, H and Q, from block exponentials that have no growing part."""
    p, identity = len(drift), np.eye(len(drift))
    both = expm(np.block([[drift, identity], [np.zeros((p, 2 * p))]]) * dt)
    generator = np.zeros((p * p + 1, p * p + 1))
    generator[:-1] = np.c_[np.kron(drift, identity) + np.kron(identity, drift), diffusion.ravel()]
    return both[:p, :p], both[:p, p:], expm(generator * dt)[:-1, -1].reshape(p, p)


def moments(fit, times):
    drift, diffusion, p = fit.model.drift, fit.model.diffusion, fit.model.size

    def part(name, *shape):
        return np.zeros(shape) if getattr(fit, name) is None else getattr(fit, name)

    # Of (first state, intercept).
    if fit.options.start == "stationary":
        settled = solve_continuous_lyapunov(drift, -diffusion)
        from_equilibrium = np.vstack([np.eye(p), -drift])
        mean = from_equilibrium @ fit.means
        start = from_equilibrium @ part("trait_covariance", p, p) @ from_equilibrium.T
        start[:p, :p] += settled
    else:
        cross = part("initial_by_slope_covariance", p, p)
        mean = np.r_[fit.initial_means, part("intercept", p)]
        start = np.block([[fit.initial_covariance, cross], [cross.T, part("slope_covariance", p, p)]])
    ages = times - (times[0] if fit.options.origin is None else fit.options.origin)
    since_start = [over(drift, diffusion, age) for age in ages]
    loadings = np.block([[phi, h] for phi, h, _ in since_start])

    def built_up(i, j):
        return expm(drift * (ages[i] - ages[j])) @ since_start[j][2] if i >= j else built_up(j, i).T

    rows = range(len(times))
    covariance = loadings @ start @ loadings.T + np.block([[built_up(i, j) for j in rows] for i in rows])
    errors = block_diag(*[np.diag(part("measurement_variances", p))] * len(times))
    return loadings @ mean + np.outer(times - fit.trend_origin, part("trend", p)).ravel(), covariance + errors


def minus2ll_and_residuals(fit, series):
    total, residuals = 0.0, []
    for person in series.each_person():
        mean, covariance = moments(fit, person.times)
        errors = person.values.ravel() - mean
        seen, row = ~np.isnan(errors), np.arange(len(errors)) // fit.model.size
        among = covariance[seen][:, seen]
        total += np.linalg.slogdet(2 * np.pi * among)[1] + errors[seen] @ np.linalg.solve(among, errors[seen])
        for cell, error in enumerate(errors):
            past = seen & (row < row[cell])
            weights = np.linalg.solve(covariance[past][:, past], covariance[past, cell])
            variance = covariance[cell, cell] - weights @ covariance[past, cell]
            residuals.append((error - weights @ errors[past]) / np.sqrt(variance))
    return total, np.reshape(residuals, series.values.shape)
