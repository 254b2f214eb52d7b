"""Events, conditions and phases on Explore and Intervene."""

from dataclasses import replace

import numpy as np
import pytest

import ctdash
from ctdash.exports.drawing import draw
from ctdash.exports.model_file import model_json
from ctdash.model.scales import to_scores
from ctdash.results.of_model.drift import mechanism
from tests.analysis.influenced import influenced, made_input
from tests.exports.test_drawing import middle, parts

MODEL = influenced()


def opened(user, model=MODEL):
    user.upload(model_json(model).encode(), "model.json")
    return user.click("#accept") if user.has("#accept") else user


def test_explore_draws_the_inputs_and_follows_the_chosen_one(user):
    arrows = opened(user).arrows("ct-network")
    assert (arrows["walk", "Worry"]["weight"], arrows["walk", "Worry"]["doubtful"]) == (-6, False)
    assert arrows["phase = 2", "Tension"]["doubtful"]
    assert user.page.evaluate("document.documentElement.scrollHeight") <= 900
    user.tap("ct-network", "i1")
    curve = user.curves("input-curves")["Worry"]
    expected = ctdash.input_effects(MODEL, curve["x"])
    np.testing.assert_allclose(curve["y"], expected.effect[:, 1, 0], atol=1e-12)
    band = next(trace for trace in user.traces("input-curves") if trace.get("fill"))
    np.testing.assert_allclose(band["y"][: len(curve["x"])], expected.band.upper[:, 1, 0], atol=1e-12)
    assert "may be a consequence" in user.text("#detail")
    assert not user.tap("ct-network", "n0").has("#input")
    user.tap("ct-network", "i0").choose("#input", "phase = 2")
    assert "Worry is 9 points lower than in phase = 1 (4.2 to 13.8)" in user.text("#detail")
    assert user.page.eval_on_selector("#detail", "card => card.scrollHeight <= card.clientHeight")
    assert b"95% intervals" in user.download(lambda: user.press_button("SVG", "#input-curves"))
    assert b">walk<" in user.download(lambda: user.press_button("SVG", "#ct-network-save"))


def test_edits_keep_the_inputs_and_undo_brings_their_bands_back(user):
    opened(user).type_cell(0, 0, "-2").press_button("Clear")
    assert user.curves("input-curves")["Worry"]["y"][0] == pytest.approx(-6)
    assert not any(trace.get("fill") for trace in user.traces("input-curves"))
    user.press_button("+ Add").press_button("Undo").press_button("Undo").tap("ct-network", "i0")
    assert "(4.2 to 8)" in user.text("#detail")


def test_a_saved_picture_places_the_inputs_as_the_page_does(user):
    user.page.set_viewport_size({"width": 1920, "height": 1080})
    opened(user)
    size = user.page.eval_on_selector(
        ".network:has(#ct-network)", "box => [box.clientWidth, box.clientHeight]"
    )
    nodes = parts(draw(mechanism(MODEL), *size, alone=False), "node").values()
    box = user.page.locator("#ct-network").bounding_box()
    for id, node in zip(("n0", "n1", "n2", "i0", "i1", "i2"), nodes, strict=True):
        x, y = user.place_of("ct-network", id)
        assert complex(x - box["x"], y - box["y"]) == pytest.approx(middle(node), abs=0.3)


def test_a_link_carries_inputs_and_their_scenarios(user, new_person):
    plan = ctdash.Scenario((ctdash.Pulse("walk", 2),))
    opened(user, replace(MODEL, draws=None, scenarios=[plan])).choose("#input", "dose")
    link = user.click("#save").click("#share").page.input_value("#link")
    other = new_person().visit(link[link.index("#") :])
    assert "With “dose” higher by 100, Worry settles 8 points lower" in other.text("#detail")
    other.press_button("Intervene").press_button("Try a scenario")
    assert other.curves("trajectories-0")["Worry"]["y"][0] == pytest.approx(38)


def test_a_lever_is_ranked_tried_and_scheduled(user):
    opened(user).press_button("Intervene").enter("#horizon", "20")
    found = ctdash.levers(MODEL, 20).overall
    assert user.text("#overall-answer") == "dose, 100 higher"
    assert user.number("#overall-scores tbody tr:first-child .bar > span") == pytest.approx(
        found.score[1], rel=0.02
    )
    assert "may be a consequence" in user.text("#levers")
    user.click("#try-overall").enter("#step-0-size", "80").enter("#step-0-duration", "4")
    user.click("#add-event").enter("#step-1-count", "3").click("#add-press").enter("#step-2-start", "1.5")
    plan = [ctdash.Press("dose", 30, 0, 4), ctdash.Pulse("walk", 1, 0, 3, 1), ctdash.Press("Worry", -1, 1.5)]
    curve = user.curves("trajectories-0")["Tension"]
    np.testing.assert_allclose(
        curve["y"], to_scores(MODEL, ctdash.intervene(MODEL, curve["x"], plan).state)[:, 1]
    )
    assert "may be a consequence" in user.text("#outcome-0")
    user.choose("#step-0-kind", "Event")
    assert user.page.input_value("#step-0-size") == "1"


def test_an_experiment_answers_first_and_needs_no_links(user):
    exercises = (
        made_input(name, "event", effect, assigned=True, target="Worry")
        for name, effect in (("<b>breathe</b>", [-9, -9, 4]), ("note", [-4, 0, 0]))
    )
    opened(user, influenced(*exercises, chance_of_links=0.2)).press_button("Intervene")
    assert user.text("#headline").startswith(
        "Of the exercises, “<b>breathe</b>” helps the other variables most"
    )
    assert "consequence" not in user.text("#levers")
