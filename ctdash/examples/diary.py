"""The example data: a diary simulated from a made-up model, in which one effect changes halfway."""

import numpy as np

from ctdash.analysis.sampling import Design, prompt_seconds, sample_reports
from ctdash.model import Model

EXAMPLE_DATA_NAME = "Simulated diary (not a real person).csv"

_SEED = 1
# With a momentary part, it takes this long a diary to show each link in each half.
_DESIGN = Design(days=160, prompts=10, jitter=0.8, compliance=0.85)
_FIRST_MIDNIGHT = np.datetime64("2024-01-15T00:00")
_VARIABLES = ("Stress", "Worry", "Tension", "Low mood")
_MEANS = np.array([5.2, 4.9, 4.8, 5.0])
_DIFFUSION = np.array([[0.55, 0.05, 0.05, 0], [0.05, 0.25, 0, 0.025], [0.05, 0, 0.25, 0], [0, 0.025, 0, 0.2]])
# About 30% of each variable's variance. A bad moment colours all the answers, so they correlate.
_MOMENTARY_SDS = np.sqrt([0.56, 0.33, 0.33, 0.37])
_MOMENTARY = np.outer(_MOMENTARY_SDS, _MOMENTARY_SDS) * (0.3 + 0.7 * np.eye(4))


def phase_model(phase: str) -> Model:
    """The truth behind the data. After the change, stress no longer feeds worry."""
    stress_on_worry = {"before": 0.21, "after": 0.0}[phase]
    drift = [
        [-0.21, 0, 0, 0],
        [stress_on_worry, -0.24, 0, 0],
        [0, 0.24, -0.3, 0],
        [0, 0.18, 0, -0.21],
    ]
    return Model(drift, _VARIABLES, _DIFFUSION, momentary=_MOMENTARY, time_unit="hours")


def example_data() -> bytes:
    """A CSV export of one person's scores from 0 to 10, with skipped prompts. It is the same at every call."""
    rng = np.random.default_rng(_SEED)
    minutes = prompt_seconds(_DESIGN, rng).ravel() // 60
    lines = [",".join(["date", "time", "phase", *_VARIABLES])]
    for phase, at in zip(("before", "after"), np.split(minutes, 2), strict=True):
        scores = np.clip(_MEANS + sample_reports(phase_model(phase), at / 60, np.zeros(len(at)), rng), 0, 10)
        answered = rng.random(len(at)) < _DESIGN.compliance
        for stamp, row, given in zip(
            np.datetime_as_string(_FIRST_MIDNIGHT + at), scores, answered, strict=True
        ):
            lines.append(",".join([*stamp.split("T"), phase, *(f"{x:.1f}" if given else "" for x in row)]))
    return "\n".join([*lines, ""]).encode()
