"""Continuous-time network models. Matrices are indexed [outcome, predictor] throughout."""

from ctdash.analysis.bands import centrality_bands, effect_bands, lagged_bands
from ctdash.analysis.centrality import centrality
from ctdash.analysis.comparing.contrasts import contrast
from ctdash.analysis.comparison import compare
from ctdash.analysis.discrete import discrete_centrality
from ctdash.analysis.dynamics import dynamics, natural_range
from ctdash.analysis.effects import effects, lagged_effects
from ctdash.analysis.inputs import input_effects
from ctdash.analysis.interventions import (
    fluctuation,
    intervene,
    press_response,
    pulse_response,
    scenario_bands,
    summary_bands,
)
from ctdash.analysis.landmarks import landmarks, peak_time_band
from ctdash.analysis.rescaling import convert_time, standardize
from ctdash.analysis.sampling import Design, simulate
from ctdash.analysis.scenarios.exercises import Exercise
from ctdash.analysis.scenarios.summary import summarize
from ctdash.analysis.targets.levers import levers
from ctdash.analysis.targets.rankings import targets
from ctdash.discovery.discover import discover
from ctdash.discovery.inputs import SearchOptions
from ctdash.discovery.stability import link_stability
from ctdash.discovery.structure.modules import find_modules
from ctdash.discovery.structure.properties import network_properties
from ctdash.discovery.structure.robustness import weak_points
from ctdash.examples import example
from ctdash.exports.model_file import save_cohort, save_model
from ctdash.exports.paper.bundle import save_bundle
from ctdash.exports.report import report
from ctdash.exports.schedule import save_schedule
from ctdash.exports.sharing import shareable
from ctdash.fitting.api import fit, fit_each, fit_split, lingering_over_time, pool, refit
from ctdash.fitting.planning.experiment import plan_experiment
from ctdash.fitting.planning.study import plan_study
from ctdash.lessons.aliasing import alias, aliasing_limit
from ctdash.lessons.blending import blend
from ctdash.lessons.change_curves import expected_change
from ctdash.lessons.change_scores import change_parameters, convert_parameters
from ctdash.lessons.dag import measurement_dag, wave_arrows
from ctdash.lessons.false_links import false_links
from ctdash.lessons.increments import linear_increments
from ctdash.lessons.measurements import measurement_covariance
from ctdash.lessons.mediation import mediated_share, traced_effects
from ctdash.lessons.regression import implied_regression
from ctdash.lessons.studies import interval_studies
from ctdash.lessons.unequal_intervals import draw_panel, fit_four_ways
from ctdash.lessons.waves import every_kth_wave, simulate_waves
from ctdash.model import InputError, Model, Profile, TooLargeError
from ctdash.model.estimates import Estimates
from ctdash.model.inputs import Input
from ctdash.model.scenario import Press, Pulse, Scenario
from ctdash.model.version import VERSION
from ctdash.readers import read_model
from ctdash.readers.cohorts import read_cohort
from ctdash.readers.data import read_data
from ctdash.readers.variables.networks import read_network
from ctdash.results.catalogue import tables

__version__ = VERSION

__all__ = [
    "Design",
    "Estimates",
    "Exercise",
    "Input",
    "InputError",
    "Model",
    "Press",
    "Profile",
    "Pulse",
    "Scenario",
    "SearchOptions",
    "TooLargeError",
    "alias",
    "aliasing_limit",
    "blend",
    "centrality",
    "centrality_bands",
    "change_parameters",
    "compare",
    "contrast",
    "convert_parameters",
    "convert_time",
    "discover",
    "discrete_centrality",
    "draw_panel",
    "dynamics",
    "effect_bands",
    "effects",
    "every_kth_wave",
    "example",
    "expected_change",
    "false_links",
    "find_modules",
    "fit",
    "fit_each",
    "fit_four_ways",
    "fit_split",
    "fluctuation",
    "implied_regression",
    "input_effects",
    "interval_studies",
    "intervene",
    "lagged_bands",
    "lagged_effects",
    "landmarks",
    "levers",
    "linear_increments",
    "lingering_over_time",
    "link_stability",
    "measurement_covariance",
    "measurement_dag",
    "mediated_share",
    "natural_range",
    "network_properties",
    "peak_time_band",
    "plan_experiment",
    "plan_study",
    "pool",
    "press_response",
    "pulse_response",
    "read_cohort",
    "read_data",
    "read_model",
    "read_network",
    "refit",
    "report",
    "save_bundle",
    "save_cohort",
    "save_model",
    "save_schedule",
    "scenario_bands",
    "shareable",
    "simulate",
    "simulate_waves",
    "standardize",
    "summarize",
    "summary_bands",
    "tables",
    "targets",
    "traced_effects",
    "wave_arrows",
    "weak_points",
]
