"""Whatever a tab sends gets a page or an error, never a fault. FUZZ_ROUNDS asks for a longer search."""

import base64
import copy
import inspect
import io
import json
import os
import random
import zlib
from pathlib import Path
from typing import Annotated, Literal, get_args, get_origin

import numpy as np
import pytest

from ctdash.exports.model_file import cohort_json
from ctdash.model.saved.cohort import Cohort
from ctdash.web import screen
from ctdash.web.app import create_app
from ctdash.web.backend.cache import digest
from ctdash.web.pages.learn.lessons import LESSONS

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "300"))
DRAWS = (Path(__file__).parents[1] / "uploads" / "ctsem_pop_DRIFT.csv").read_bytes()
DIARY = b"time,a,b\n" + b"".join(b"%d,%d,%d\n" % (k, k % 7 + k % 3, k % 11 + k % 7) for k in range(80))
STUDY = b"id,arm,time,a,b\n" + b"".join(
    b"%d,%d,%d,%d,%d\n" % (k % 6, k % 2, k, k % 7 + k % 5, k % 11 + k % 7) for k in range(120)
)
POOLING = [("add_predictor", {"value": "arm"}), ("start_fit", {})]
COHORT = cohort_json(Cohort("c", 9, ("a",), None, 1, (0,), (1,), (None,), 0.5, (("rates", 0, 1),))).encode()
NUMBERS = [0, 1, 2, 3, 7, 99, -1, -99, 10**30]
TEXTS = [
    "",
    " ",
    "x",
    "0",
    "1",
    "2",
    "-1",
    "99",
    "0.5",
    "1e300",
    "1e-300",
    "nan",
    "2 h",
    "Stress",
    "²",
    "x" * 300,
]
ODD = [*NUMBERS, *TEXTS, None, True, 0.5, 1e18, 1e-300, [], {}, [0, 0], [7, 7], [[]], {"x": 1}, [0] * 500]


def shown(page):
    return ("show_page", {"value": page})


def intervening(section):
    steps = [("add_scenario", {}), ("add_step", {"kind": "pulse"}), ("add_step", {"kind": "press"})]
    return [shown("intervene"), *steps, ("show_section", {"value": section})]


PREVIEW = [("open_file", {"filename": "draws.csv", "parts": [DRAWS]})]
# The ways to the moments at which requests are sent.
MOMENTS = [
    [],
    PREVIEW,
    [*PREVIEW, ("accept_preview", {}), ("show_dialog", {"value": "link"})],
    *map(intervening, ["targets", "scenarios", "mediation"]),
    [shown("fit"), ("open_example_data", {})],
    [shown("fit"), ("open_data", {"filename": "diary.csv", "parts": [DIARY]}), ("start_fit", {})],
    [shown("fit"), ("open_data", {"filename": "study.csv", "parts": [STUDY]}), *POOLING],
    [shown("fit"), ("open_example_data", {}), ("open_cohort", {"filename": "c.json", "parts": [COHORT]})],
    [shown("compare"), ("show_pooling", {"value": True}), ("add_study", {"filename": "a", "parts": [DRAWS]})],
    [shown("fit"), ("show_fit_section", {"value": "plan"})],
    [shown("discover"), ("open_wide_example", {})],
    [
        shown("discover"),
        ("open_edge_list", {"filename": "edges.csv", "parts": [b"from,to\na,b\nb,c\n"]}),
        ("show_step", {"value": "properties"}),
    ],
    [shown("compare"), ("compare_with_copy", {})],
    *([shown("learn"), ("show_lesson", {"value": lesson}), ("reveal", {})] for lesson in LESSONS),
]


@pytest.fixture(scope="module")
def app():
    app = create_app()
    yield app
    # Its last jobs would otherwise run on beside later tests.
    app.server.test_client().post("/forget", data="a" * 32)


def post(app, state, action, parts=()):
    parts = [base64.b64encode(part).decode() for part in parts]
    request = {"visitor": "a" * 32, "state": state, "action": action, "parts": parts, "refining": True}
    reply = app.server.test_client().post("/exchange", json=request)
    assert reply.status_code == 200, action
    assert reply.json.keys() & {"state", "error", "download", "missing"}
    return reply.json


@pytest.fixture(scope="module")
def states(app):
    def reach(steps):
        state = post(app, None, {"type": "set_refits", "value": "2"})["state"]
        for name, arguments in steps:
            action = {"type": name, **arguments}
            state = post(app, state, action, action.pop("parts", ()))["state"]
        return state

    return list(map(reach, MOMENTS))


def argument(kind, rng):
    """Mostly of the right type, so that it reaches the action."""
    if rng.random() < 0.05:
        return rng.choice(ODD)
    if get_origin(kind) is Annotated:
        return argument(get_args(kind)[0], rng)
    if get_origin(kind) is Literal:
        return rng.choice(get_args(kind))
    if get_origin(kind) is tuple:
        return [argument(get_args(kind)[0], rng) for _ in range(rng.choice([0, 1, 2, 2, 2, 3]))]
    return rng.choice({int: NUMBERS, float: NUMBERS, str: TEXTS, bool: [True, False]}.get(kind, ODD))


def places(value):
    keys = value if isinstance(value, dict) else range(len(value))[:2] if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


def damage(document, rng):
    """Mostly near the page that is shown, and with a value of the same type."""
    document = copy.deepcopy(document)
    view = document["view"]
    holder, key = rng.choice(list(places(rng.choice([document, view, view.get(view["page"], view)]))))
    if rng.random() < 0.1:
        del holder[key]
    else:
        alike = {int: NUMBERS, str: TEXTS}.get(type(holder[key]), ODD)
        holder[key] = rng.choice(rng.choice([ODD, alike, alike]))
    return document


def send_odd_action(app, states, seed):
    rng = random.Random(seed)
    action = list(screen.ACTIONS.values())[seed % len(screen.ACTIONS)]
    at_home = [state for state in states if f".{state['view']['page']}" in action.run.__module__]
    state = rng.choice(rng.choice([states, at_home, at_home]) or states)
    _, *parameters = inspect.signature(action.run).parameters.values()
    arguments = {parameter.name: argument(parameter.annotation, rng) for parameter in parameters}
    post(app, state, action(**arguments), rng.choice([[], [b""], [b"a,b\n1,2\n"], [DRAWS]]))


def send_damaged_state(app, states, seed):
    rng = random.Random(seed)
    post(app, damage(rng.choice(states), rng), {"type": "refresh"})


def send_damaged_link(app, states, seed):
    rng = random.Random(seed)
    state = rng.choice(states)
    content = {"model": {"format": "ctdash-model", "version": 1, **state["model"]}, "view": state["view"]}
    packed = zlib.compress(json.dumps(damage(content, rng)).encode())
    fragment = "model=" + base64.urlsafe_b64encode(packed).decode()
    post(app, None, {"type": "open_link", "fragment": fragment[: rng.choice([None] * 9 + [50])]})


@pytest.mark.parametrize("send", [send_odd_action, send_damaged_state, send_damaged_link])
def test_an_odd_request_is_never_a_fault(app, states, send):
    for seed in range(ROUNDS):
        send(app, states, seed)


@pytest.mark.parametrize("action", [{}, {"type": "fly"}, {"type": []}, {"type": "refresh", "tab": 1}])
def test_an_unknown_action_is_refused(app, action):
    assert "error" in post(app, None, action)


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"null", b"\xff\xfe", b"9" * 5000, b'{"visitor": 1}'])
def test_a_damaged_body_is_refused(app, body):
    reply = app.server.test_client().post("/exchange", data=body, content_type="application/json")
    assert reply.status_code < 500
    assert reply.json["error"]


def test_a_part_that_is_not_the_models_own_is_refused(app, states):
    np.savez_compressed(packed := io.BytesIO(), draws=np.zeros((10_000, 4, 4)))
    for part in (b"text", b"PK\x03\x04", packed.getvalue()):
        answer = post(app, {**states[0], "uncertainty": digest(part)}, {"type": "save_model"}, [part])
        assert "damaged" in answer["error"]
