"""Items on which a person hardly ever gives another answer, while others do.

Such answers show the person's level and nothing else. In the likelihood they would drive that person's SD
towards 0 without end, and the whole group's with it. So they are set aside, and the person's model holds the item still.
"""

import numpy as np
from numpy.typing import NDArray

from ctdash.fitting.engine.blocks.course import Course
from ctdash.fitting.engine.blocks.levels import Level
from ctdash.fitting.engine.blocks.process import Correlations, Links, Spreads
from ctdash.fitting.engine.layout import Layout
from ctdash.fitting.engine.models import LEAST_PERSONAL_ERROR
from ctdash.fitting.options import FitOptions
from ctdash.fitting.scales import PersonMoments
from ctdash.model import Array

# Fewer answers than these are often alike by chance.
ROWS_TO_EXPECT_CHANGE = 6


def steady_items(moments: PersonMoments, options: FitOptions) -> NDArray[np.bool_]:
    """[person, variable], from the moments of the scaled values: those that vary less than any model's do.

    There are none unless a group or a cohort says how much is usual.
    """
    has_group = bool(options.pooled or options.cohort)
    return has_group & (moments.counts >= ROWS_TO_EXPECT_CHANGE) & (moments.sds < LEAST_PERSONAL_ERROR)


def held_still(layout: Layout, vectors: Array, steady: NDArray[np.bool_], means: Array) -> Array:
    """One person's vectors [..., parameter], with each steady item at its mean, with no course and tied to nothing."""
    vectors, places = vectors.copy(), layout.places
    vectors[..., places[Level]][..., steady] = means[steady]
    vectors[..., places[Spreads]][..., steady] = np.log(LEAST_PERSONAL_ERROR)
    touched = steady[:, None] | steady
    vectors[..., places[Links]][..., touched[layout.block(Links).free]] = 0
    vectors[..., places[Correlations]][..., np.tile(touched[np.tril_indices(len(steady), -1)], 2)] = 0
    for block in layout.blocks:
        if isinstance(block, Course):
            values = vectors[..., places[type(block)]]
            coefficients = values.reshape(*values.shape[:-1], block.count, -1) @ block.alike.T
            coefficients[..., steady] = 0
            values[...] = (coefficients @ np.linalg.inv(block.alike.T)).reshape(values.shape)
    return vectors
