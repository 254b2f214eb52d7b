"""Continuous-time network models. Matrices are indexed [outcome, predictor] throughout."""

from ctdash.analysis.bands import centrality_bands, effect_bands, lagged_bands
from ctdash.analysis.centrality import centrality
from ctdash.analysis.comparison import compare
from ctdash.analysis.discrete import discrete_centrality
from ctdash.analysis.dynamics import dynamics, natural_range
from ctdash.analysis.effects import effects, lagged_effects
from ctdash.analysis.fluctuation import fluctuation
from ctdash.analysis.interventions import intervene, press_response, pulse_response
from ctdash.analysis.landmarks import landmarks
from ctdash.analysis.rescaling import convert_time, standardize
from ctdash.analysis.sampling import Design, simulate
from ctdash.analysis.scenario_bands import scenario_bands
from ctdash.analysis.scenario_summary import summarize
from ctdash.analysis.targets import targets
from ctdash.examples import example
from ctdash.exports.model_file import save_model
from ctdash.exports.report import report
from ctdash.exports.tables import tables
from ctdash.fitting.api import fit, fit_each, fit_split
from ctdash.fitting.planning import plan_study
from ctdash.model import InputError, Model, Profile, TooLargeError
from ctdash.model.scenario import Press, Pulse, Scenario
from ctdash.readers import read_model
from ctdash.readers.data import read_data

__all__ = [
    "Design",
    "InputError",
    "Model",
    "Press",
    "Profile",
    "Pulse",
    "Scenario",
    "TooLargeError",
    "centrality",
    "centrality_bands",
    "compare",
    "convert_time",
    "discrete_centrality",
    "dynamics",
    "effect_bands",
    "effects",
    "example",
    "fit",
    "fit_each",
    "fit_split",
    "fluctuation",
    "intervene",
    "lagged_bands",
    "lagged_effects",
    "landmarks",
    "natural_range",
    "plan_study",
    "press_response",
    "pulse_response",
    "read_data",
    "read_model",
    "report",
    "save_model",
    "scenario_bands",
    "simulate",
    "standardize",
    "summarize",
    "tables",
    "targets",
]
