"""Continuous-time network models. Matrices are indexed [outcome, predictor] throughout."""

from importlib import import_module
from typing import TYPE_CHECKING

from ctdash.analysis.bands import (
    Band,
    CentralityBands,
    EffectBands,
    Estimated,
    LaggedBands,
    centrality_bands,
    effect_bands,
    lagged_bands,
)
from ctdash.analysis.centrality import Centrality, centrality
from ctdash.analysis.comparing.contrasts import Contrast, contrast
from ctdash.analysis.comparison import Comparison, compare
from ctdash.analysis.discrete import DiscreteCentrality, discrete_centrality
from ctdash.analysis.dynamics import Dynamics, dynamics, natural_range
from ctdash.analysis.effects import LaggedEffects, PathEffects, effects, lagged_effects
from ctdash.analysis.inputs import InputEffects, input_effects
from ctdash.analysis.interventions import (
    ScenarioBands,
    SummaryBands,
    Trajectories,
    fluctuation,
    intervene,
    press_response,
    pulse_response,
    scenario_bands,
    summary_bands,
)
from ctdash.analysis.landmarks import Landmarks, landmarks, peak_time_band
from ctdash.analysis.rescaling import convert_time, standardize
from ctdash.analysis.sampling import Design, simulate
from ctdash.analysis.scenarios.exercises import Exercise
from ctdash.analysis.scenarios.summary import Summary, summarize
from ctdash.analysis.targets.levers import Levers, levers
from ctdash.analysis.targets.rankings import Targets, targets
from ctdash.discovery.discover import Discovery, discover
from ctdash.discovery.inputs import SearchOptions
from ctdash.discovery.stability import link_stability
from ctdash.discovery.structure.modules import Modules, find_modules
from ctdash.discovery.structure.properties import Properties, network_properties
from ctdash.discovery.structure.robustness import WeakPoints, weak_points
from ctdash.examples import example
from ctdash.exports.model_file import save_cohort, save_model
from ctdash.exports.paper.bundle import save_bundle
from ctdash.exports.report import report
from ctdash.exports.schedule import save_schedule
from ctdash.exports.sharing import shareable
from ctdash.fitting.api import fit, fit_each, fit_split, lingering_over_time, pool, refit
from ctdash.fitting.planning.experiment import ExperimentPlan, plan_experiment
from ctdash.fitting.planning.study import StudyPlan, plan_study
from ctdash.fitting.result import Fit, Forecasts
from ctdash.fitting.shown.findings import Findings
from ctdash.fitting.shown.group import Group
from ctdash.fitting.shown.verdict import Verdict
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
from ctdash.model.network import Network
from ctdash.model.saved.cohort import Cohort
from ctdash.model.scenario import Press, Pulse, Scenario
from ctdash.model.version import VERSION
from ctdash.readers import read_model
from ctdash.readers.cohorts import read_cohort
from ctdash.readers.data import read_data
from ctdash.readers.variables.networks import read_network
from ctdash.results.catalogue import tables

__version__ = VERSION

# These result types load when they are first used, so that the command line starts quickly.
_LATE = {
    "Expectation": "ctdash.fitting.follow_up.expectation",
    "Fits": "ctdash.fitting.several",
    "Lingering": "ctdash.fitting.follow_up.lingering",
    "PooledModels": "ctdash.fitting.pooling.studies",
    "Refit": "ctdash.fitting.follow_up.refit",
}

if TYPE_CHECKING:
    from ctdash.fitting.follow_up.expectation import Expectation
    from ctdash.fitting.follow_up.lingering import Lingering
    from ctdash.fitting.follow_up.refit import Refit
    from ctdash.fitting.pooling.studies import PooledModels
    from ctdash.fitting.several import Fits
else:

    def __getattr__(name: str) -> type:
        if name not in _LATE:
            raise AttributeError(f"module 'ctdash' has no attribute {name!r}")
        return getattr(import_module(_LATE[name]), name)


__all__ = [
    "Band",
    "Centrality",
    "CentralityBands",
    "Cohort",
    "Comparison",
    "Contrast",
    "Design",
    "Discovery",
    "DiscreteCentrality",
    "Dynamics",
    "EffectBands",
    "Estimated",
    "Estimates",
    "Exercise",
    "Expectation",
    "ExperimentPlan",
    "Findings",
    "Fit",
    "Fits",
    "Forecasts",
    "Group",
    "Input",
    "InputEffects",
    "InputError",
    "LaggedBands",
    "LaggedEffects",
    "Landmarks",
    "Levers",
    "Lingering",
    "Model",
    "Modules",
    "Network",
    "PathEffects",
    "PooledModels",
    "Press",
    "Profile",
    "Properties",
    "Pulse",
    "Refit",
    "Scenario",
    "ScenarioBands",
    "SearchOptions",
    "StudyPlan",
    "Summary",
    "SummaryBands",
    "Targets",
    "TooLargeError",
    "Trajectories",
    "Verdict",
    "WeakPoints",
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
