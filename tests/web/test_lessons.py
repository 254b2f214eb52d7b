import re

import numpy as np
import pytest
from scipy.linalg import expm

from ctdash import Model, example
from ctdash.figures.charts import untyped
from ctdash.web.app import create_app
from ctdash.web.backend.context import begin
from ctdash.web.pages.learn.lesson import Slider
from ctdash.web.pages.learn.lessons import LESSONS

MODELS = {
    "lesson": None,
    "fitted": example("one-person"),
    "single": Model([[-1]], diffusion=[[1]]),
    "unstable": Model([[0.5, 1], [-2, 0.1]]),
    "still": Model(np.zeros((3, 3))),
    "large": Model(np.random.default_rng(0).normal(0, 0.2, (12, 12)) - np.eye(12), diffusion=np.eye(12)),
}
CASES = [(key, name) for key in LESSONS for name in MODELS if name == "lesson" or LESSONS[key].on_own_model]
UNFIT_MODELS = {
    ("direct-effects", "single"): "Use a model with at least two.",
    ("dag", "unstable"): "The model has no diffusion",
    ("dag", "still"): "The model has no diffusion",
    ("aliasing", "single"): "This model has no cycle",
    ("aliasing", "still"): "This model has no cycle",
}
BOTH = "cannot be both unmeasured and measured twice"
# Every other setting must be drawn. Each is made on top of those before it.
REFUSED_SETTINGS = {
    ("dag", "lesson"): {
        **{(f"time-{k}", 0): f"X{k + 1}(0) is the same for everyone" for k in range(4)},
        ("twice", 3): BOTH,
        ("again", 0): "X3(0) is the same for everyone",
        ("again", 10): "X3 is measured twice at time 10",
    },
    ("dag", "fitted"): {("twice", 3): BOTH, ("again", 4): "Irritated is measured twice at time 4"},
    ("dag", "single"): {
        ("unmeasured", 0): "That leaves nothing to measure",
        ("again", 1.5): "Y1 is measured twice at time 1.5",
    },
    ("dag", "large"): {("twice", 4): BOTH, ("again", 10): "Y4 is measured twice at time 10"},
}


def controls_of(lesson, model):
    with create_app().server.test_request_context():
        begin("a")
        return lesson.controls(model)


def ends(control):
    return (control.low, control.high) if isinstance(control, Slider) else list(control.options)[:6]


def within(tree):
    yield tree
    if isinstance(tree, dict | list):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from within(branch)


def by_id(panels):
    return {part["id"]: part for part in within(panels) if isinstance(part, dict) and "id" in part}


def assert_refused(answer, words):
    assert (answer.get("at"), "state" in answer) == ("lesson", False)
    assert words in answer["error"]


def assert_arrows(network, matrix):
    cells, values = untyped(network["cells"]), untyped(network["values"])
    shown = values != 0
    assert shown.any() or np.abs(matrix).max() < 1e-12
    np.testing.assert_allclose(values[shown], matrix.flat[cells[shown]], rtol=1e-6, atol=1e-12)


def assert_drawn(key, panels, model, values):
    shown = by_id(panels)
    assert "lesson-problem" not in shown
    assert {name: shown[f"control-{name}"]["value"] for name in values} == values
    parts = list(within(panels[f"figure-{key}"]))
    arrays = [untyped(part) for part in parts if isinstance(part, dict) and "bdata" in part]
    assert arrays
    assert all(np.isfinite(array).all() for array in arrays)
    assert not [part for part in parts if isinstance(part, str) and re.search(r"(^|[ −])(nan|inf)\b", part)]
    for id in shown.keys() & {"mechanism", "dag-mechanism", "true-network"}:
        assert_arrows(shown[id]["network"], model.drift)
    lagged = {
        "time-interval": {f"study-{name}": dt for name, dt in values.items()},
        "direct-effects": {"filled-in": values.get("interval")},
    }
    for id, dt in lagged.get(key, {}).items():
        assert_arrows(shown[id]["network"], expm(model.drift * dt))


@pytest.mark.parametrize(("key", "which"), CASES)
def test_every_control_can_go_to_its_ends(new_client, key, which):
    tab, model = new_client(MODELS[which]), MODELS[which] or LESSONS[key].model()
    answer = tab.send("show_lesson", value=key)
    assert answer["state"]["view"]["learn"]["lesson"] == key
    page = by_id(answer["panels"])
    panels = {id: page[id] for id in ("lesson-controls", f"figure-{key}")}
    if MODELS[which]:
        answer = tab.send("use_own_model", value=True)
        if (key, which) in UNFIT_MODELS:
            assert_refused(answer, UNFIT_MODELS[key, which])
            return
        panels |= answer["panels"]
    controls = controls_of(LESSONS[key], model)
    values = {control.name: control.read(None) for control in controls}
    assert_drawn(key, panels, model, values)
    refusals = dict(REFUSED_SETTINGS.get((key, which), {}))
    for control in controls:
        figures = []
        for value in ends(control):
            answer = tab.send("set_control", name=control.name, value=value)
            if (control.name, value) in refusals:
                assert_refused(answer, refusals.pop((control.name, value)))
                continue
            assert answer.get("error") is None, (control.name, value)
            panels |= answer["panels"]
            values[control.name] = value
            assert_drawn(key, panels, model, values)
            assert panels[f"figure-{key}"] not in figures, f"{control.name} changes nothing"
            figures.append(panels[f"figure-{key}"])
    assert not refusals
