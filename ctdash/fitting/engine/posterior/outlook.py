"""How much longer a diary would have to run to show its links.

Near the mode, the data say about the links u what one normal measurement would: b ~ N(H·u, H). A diary k times
as long adds another, with (k − 1)·H. That is simulated for each draw of u, without any refit.
"""

import numpy as np

from ctdash.fitting.engine.blocks.process import Links
from ctdash.fitting.engine.posterior.mixture import Posterior
from ctdash.model import Array

_LENGTHS = 2 ** np.arange(0.25, 7.1, 0.25)
_CLEAR_Z = 1.96
_DRAWS = 400


def length_needed(posterior: Posterior, found_at: float, share: float) -> float:
    """As a multiple of the present length, if there are links; infinite past 128.

    By then, in this `share` of the cases, their chance has reached `found_at` and one of them excludes zero.
    """
    layout, normal = posterior.layout, posterior.linked.likeliest
    place = layout.places[Links]
    sds, chances = np.array(layout.block(Links).prior[1:]).T
    information, pull = normal.said_of(place)
    sizes, axes = np.linalg.eigh(information)
    sizes, seen = np.maximum(sizes, 0), pull @ axes
    links = posterior.linked.draws[:_DRAWS, place] @ axes
    noise = np.random.default_rng(0).standard_normal(links.shape)

    def evidence(measured: Array, information: Array) -> Array:
        """[draw, strength]: the log of each one's chance beforehand times its Bayes factor."""
        spread = 1 + np.outer(sds**2, information)
        return (measured**2 @ (sds[:, None] ** 2 / spread).T - np.log(spread).sum(axis=1)) / 2 + np.log(
            chances
        )

    def log_odds(chance: float) -> float:
        return float(np.log(chance + 1e-12) - np.log(1 - chance + 1e-12))

    now = np.logaddexp.reduce(evidence(seen, sizes))
    wanted = now + log_odds(found_at) - log_odds(posterior.chance_of_links)
    for length in _LENGTHS:
        added = (length - 1) * sizes
        measured = seen + added * links + np.sqrt(added) * noise
        each = evidence(measured, length * sizes)
        variances = 1 / (length * sizes + sds[each.argmax(axis=1), None] ** -2)
        z = (variances * measured) @ axes.T / np.sqrt(variances @ axes.T**2)
        if (
            np.mean((np.logaddexp.reduce(each, axis=1) >= wanted) & (np.abs(z).max(axis=1) > _CLEAR_Z))
            >= share
        ):
            return float(length)
    return np.inf
