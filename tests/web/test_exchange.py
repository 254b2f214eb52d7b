import base64
import json
import re
import zlib

import numpy as np
import pytest

from ctdash import Model
from ctdash.web.pages.explore import centrality
from ctdash.web.protocol.actions import action, by_name

HARD = {
    "one variable": [[-1]],
    "zero": np.zeros((3, 3)),
    "defective": np.eye(5, k=-1) - np.eye(5),
    "stiff": [[-1e6, 1], [1e5, -1e-2]],
    "undamped": [[0, 40], [-40, 0]],
    "unstable": [[900, 1], [2, -1]],
    "unstable when pressed": [[1, -2], [2, -3]],
    "largest": np.random.default_rng(0).normal(0, 0.05, (100, 100)) - np.eye(100),
}


def test_only_changed_panels_are_sent(client):
    assert client.send("refresh")["panels"] == {}
    assert set(client.send("show_measure", value="iec")["panels"]) == {
        "centrality-curves",
        "centrality-caption",
        "measure",
    }


def test_any_process_can_answer(client, new_client):
    client.send("set_cell", row=0, column=1, value="2")
    other = new_client()
    other.state = client.state
    assert other.send("set_cell", row=1, column=0, value="3")["state"]["model"]["drift"][0][1] == 2


def test_results_are_cached_for_each_visitor(new_client, monkeypatch):
    calls, original = [], centrality.statistic_values
    monkeypatch.setattr(centrality, "statistic_values", lambda *args: calls.append(1) or original(*args))
    first = new_client(Model(-np.eye(7)))
    first.send("refresh")
    first.send("refresh")
    assert len(calls) == 1
    new_client(app=first.app, visitor="b" * 32).send("refresh")
    assert len(calls) == 2


@pytest.mark.parametrize("name", HARD)
def test_hard_models_draw_every_view(new_client, name):
    tab = new_client(Model(HARD[name]))
    last = len(HARD[name]) - 1
    answers = [tab.send("select", value=value) for value in ([0, last], [last, last], [last])]
    answers += [tab.send("show_measure", value=measure) for measure in ("iec", "ei2")]
    assert [answer.get("error") for answer in answers] == [None] * 5


@pytest.mark.parametrize(
    ("action", "arguments"),
    [
        ("set_cell", {"row": 9, "column": 0, "value": "1"}),
        ("set_cell", {"row": -1, "column": 0, "value": "1"}),
        ("remove_variable", {"variable": 9}),
        ("set_dt", {"value": "-1"}),
        ("set_range", {"value": "0"}),
        ("show_measure", {"value": "closeness"}),
        ("set_time_unit", {"value": "fortnights"}),
    ],
)
def test_a_bad_action_is_an_error_and_changes_nothing(client, action, arguments):
    answer = client.send(action, **arguments)
    assert answer["error"]
    assert "state" not in answer


def test_an_edit_drops_the_uncertainty_and_a_new_name_does_not(client):
    client.send("open_example", value="one-person")
    assert client.send("rename_variable", variable=0, value="Doubt")["state"]["uncertainty"]
    state = client.send("set_cell", row=0, column=1, value="2")["state"]
    assert state["uncertainty"] is None
    assert "drift_se" not in state["model"]


def test_two_actions_of_one_name_are_an_error():
    @action()
    def show_measure(tab):
        return tab

    with pytest.raises(ValueError, match="Two actions are called show_measure"):
        by_name(centrality.show_measure, show_measure)


def test_a_link_keeps_each_pages_settings_whether_flat_or_nested(client, new_client):
    intervene = {"section": "mediation", "horizon": 3, "outcome": 1, "scenario": 2, "until": 9}
    intervene |= {"fluctuating": None, "mediators": [2], "traced": False}
    learn = {"lesson": "blend", "values": {"spread": 20}, "guess": 1, "revealed": True, "presenting": True}
    flat = {"dt": 0.5, "own_effects": True, "measure": "iec", **intervene, "learn": learn}
    content = {"model": {"format": "ctdash-model", "version": 1, **client.state["model"]}, "view": flat}
    packed = base64.urlsafe_b64encode(zlib.compress(json.dumps(content).encode())).decode()
    view = client.send("open_link", fragment=f"model={packed}")["state"]["view"]
    assert [view["dt"], view["own_effects"]] == [0.5, True]
    assert [view["learn"][name] for name in learn] == ["blend", {"spread": 20}, None, False, False]
    assert [view["explore"]["measure"], view["intervene"]] == ["iec", intervene]

    client.send("set_refits", value="7")
    dialog = json.dumps(client.send("show_dialog", value="link")["panels"]["dialog"])
    again = new_client().send("open_link", fragment=re.search(r"model=[\w-]+", dialog)[0])["state"]["view"]
    assert {**again, "opening": ""} == {**view, "opening": ""}


def test_plans_keep_their_length_in_another_unit(client):
    client.send("set_horizon", value="2 d")
    client.send("set_until", value="5")
    client.send("set_step", step=0, setting="start", value="1h30")
    client.send("set_time_unit", value="minutes")
    view = client.state["view"]["intervene"]
    assert (view["horizon"], view["until"]) == (2880, 300)
    assert client.state["model"]["scenarios"][0]["interventions"][0]["start"] == 90
