"""One patient's work never reaches another's model."""

import base64
import json
import re
import zlib
from dataclasses import replace

import pandas as pd
import pytest

import ctdash
from ctdash.model.edits import with_profile
from tests.fitting.follow_up.diaries import COLUMNS, diary

DIARY = diary(14)
OTHER = diary(14, seed=1).assign(time=DIARY["time"])


def anns(model):
    plan = ctdash.Scenario((ctdash.Press("stress", -1),), name="Walks")
    return with_profile(replace(model, name="Ann", scenarios=[plan]), 0, valence="better")


@pytest.fixture(scope="module")
def ann():
    return anns(ctdash.fit(DIARY[:60], **COLUMNS, method="ml").model)


def opened(tab, frame):
    tab.send("show_page", value="fit")
    tab.painted = {}
    return json.dumps(
        tab.send("open_data", [frame.to_csv(index=False).encode()], filename="next.csv")["panels"]
    )


def fitted(tab, action="start_fit"):
    """The name, the scenarios and the first direction of the model that the fit opens."""
    answer = tab.send(action)
    while answer["unfinished"]:
        answer = tab.send("refresh")
    model = tab.send("use_fit", page="fit")["state"]["model"]
    return model["name"], len(model["scenarios"]), model["profiles"][0].get("valence")


def test_another_patients_file_starts_afresh(new_client, ann):
    tab = new_client(ann)
    tab.send("add_exercise")
    tab.send("set_higher_is", name="stress", value="better")
    page = opened(tab, OTHER)
    assert ("same-diary" in page, "refit-offer" in page, "Ann" in page) == (True, False, False)
    assert fitted(tab) == ("next", 0, None)
    assert (tab.state["view"]["fit"]["exercises"], tab.state["view"]["fit"]["better"]) == ([], [])


def test_another_file_ends_the_comparison(new_client, ann):
    tab = new_client(ann)
    assert tab.send("compare_with_example", value="stress")["state"]["reference"]
    opened(tab, OTHER)
    assert tab.state["reference"] is None
    assert "reference in Compare" in tab.state["notice"]


def test_her_own_longer_file_continues_also_with_other_items(new_client, ann):
    tab = new_client(ann)
    tab.send("add_exercise")
    assert "refit-offer" in opened(tab, DIARY)
    tab.send("tick_data_choice", name="variables", item="worry", value=False)
    assert fitted(tab) == ("Ann", 1, "better")
    assert tab.state["view"]["fit"]["exercises"]


def test_without_a_fingerprint_only_the_button_continues(new_client, ann):
    tab = new_client(replace(ann, recipe=replace(ann.recipe, fingerprint=None)))
    assert "could not be checked" in opened(tab, DIARY)
    before = tab.state
    assert fitted(tab) == ("next", 0, None)
    tab.state = before
    assert fitted(tab, "refit_as_before") == ("Ann", 1, "better")


def test_choosing_another_persons_rows_ends_the_follow_up(new_client):
    both = pd.concat([DIARY.assign(id="a"), OTHER.assign(id="b")])
    tab = new_client(anns(ctdash.fit_each(both[both.index < 60], **COLUMNS, id="id").fits["a"].model))
    opened(tab, both)
    assert fitted(tab, "refit_as_before") == ("Ann", 1, "better")
    tab.send("tick_data_choice", name="keep", item="b", value=True)
    tab.send("tick_data_choice", name="keep", item="a", value=False)
    assert fitted(tab) == ("next", 0, None)


def link_of(tab):
    tab.painted = {}
    dialog = json.dumps(tab.send("show_dialog", value="link")["panels"]["dialog"])
    fragment = re.search(r'"(model=[\w-]+)"', dialog)[1]
    return fragment, zlib.decompress(base64.urlsafe_b64decode(fragment[6:] + "==")).decode()


def test_the_page_shares_her_names_only_once_she_agrees(new_client, ann):
    def shared():
        files = [tab.send(action)["download"] for action in ("save_script", "save_shared_model")]
        return [
            link_of(tab)[1],
            *(each["filename"] + base64.b64decode(each["content"]).decode() for each in files),
        ]

    tab = new_client(replace(ann, levels_at="on 10 January 2024"))
    opened(tab, DIARY)
    assert tab.send("compare_with_copy")["state"]["reference"]
    assert not any(re.search("Ann|Walks|January|next.csv|recipe", text) for text in shared())
    assert "Ann" in json.dumps(tab.send("show_dialog", value="save")["panels"]["dialog"])
    tab.send("set_keep_names", value=True)
    assert all("Ann" in text and "Walks" in text and "January" not in text for text in shared())
    assert "fingerprint" in base64.b64decode(tab.send("save_model")["download"]["content"]).decode()
    assert not tab.send("open_example", value="chain")["state"]["view"]["keep_names"]


def test_a_link_to_a_lesson_holds_the_lesson_alone_and_leaves_the_readers_model(new_client, ann):
    teacher, student = new_client(ann), new_client(ctdash.example("chain"))
    teacher.send("show_lesson", value="aspirin")
    fragment, text = link_of(teacher)
    assert json.loads(text) == {"view": {"learn": {"lesson": "aspirin", "values": {}, "own_model": False}}}
    state = student.send("open_link", fragment=fragment)["state"]
    assert (state["view"]["page"], state["view"]["learn"]["lesson"]) == ("learn", "aspirin")
    assert state["model"]["name"] == ctdash.example("chain").name
