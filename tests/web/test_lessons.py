import numpy as np
import pytest
from flask import g

from ctdash import Model, example
from ctdash.web.app import create_app
from ctdash.web.pages.learn.lesson import Slider
from ctdash.web.pages.learn.lessons import LESSONS

OWN_MODELS = [
    example("one-person"),
    Model([[-1]], diffusion=[[1]]),
    Model([[0.5, 1], [-2, 0.1]]),
    Model(np.zeros((3, 3))),
    Model(np.random.default_rng(0).normal(0, 0.2, (12, 12)) - np.eye(12), diffusion=np.eye(12)),
]


def settings(lesson, model):
    with create_app().server.test_request_context():
        g.visitor = "a"
        controls = lesson.controls(model)
    for control in controls:
        ends = (control.low, control.high) if isinstance(control, Slider) else list(control.options)[:6]
        yield from ((control.name, value) for value in ends)


def drawn_or_refused(answer):
    return "state" in answer or (answer["at"] == "lesson" and len(answer["error"]) > 20)


@pytest.mark.parametrize("key", LESSONS)
def test_every_control_can_go_to_its_ends(client, key):
    assert client.send("show_lesson", value=key)["state"]["view"]["learn"]["lesson"] == key
    for name, value in settings(LESSONS[key], LESSONS[key].model()):
        assert drawn_or_refused(client.send("set_control", name=name, value=value)), (name, value)


@pytest.mark.parametrize("key", [key for key, lesson in LESSONS.items() if lesson.on_own_model])
@pytest.mark.parametrize("model", OWN_MODELS)
def test_a_users_model_is_drawn_or_refused_in_words(new_client, key, model):
    tab = new_client(model)
    tab.send("show_lesson", value=key)
    assert drawn_or_refused(tab.send("use_own_model", value=True))
    for name, value in settings(LESSONS[key], model):
        assert drawn_or_refused(tab.send("set_control", name=name, value=value)), (name, value)
