"""Continuous-time network models. Matrices are indexed [outcome, predictor] throughout."""

from ctdash.analysis.centrality import centrality
from ctdash.analysis.effects import effects, lagged_effects
from ctdash.model import InputError, Model, Profile

__all__ = ["InputError", "Model", "Profile", "centrality", "effects", "lagged_effects"]
