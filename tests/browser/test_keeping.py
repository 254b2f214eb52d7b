"""Work is never lost silently: not by a reload, a closed tab, a second press or a second file."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ctdash
from ctdash.exports.model_file import model_json
from tests.browser.driver import Person
from tests.browser.test_discover import collider_data
from tests.browser.test_fit import CASES, by_maximum_likelihood, upload_frame
from tests.browser.test_intervene import DIARY, bands_of

MINE = [[-1, 0.5], [0, -2]]
PATIENT = pd.read_csv(CASES / "diary_improving.csv")
SHELVES = "async () => (await indexedDB.databases()).length"


def open_model(user, model):
    return user.upload(model_json(model).encode(), "mine.json").click("#accept")


def drop_everything(app):
    """As a restart of the server does."""
    for kind in ("results", "parts", "finished"):
        app.server.extensions[kind].cache.clear()


def asks_on_closing(user):
    asked = []

    def stay(dialog):
        asked.append(dialog.type)
        dialog.dismiss()

    user.page.once("dialog", stay)
    user.page.close(run_before_unload=True)
    while not asked and not user.page.is_closed():
        user.page.context.cookies()  # Lets Playwright deliver its events.
    if asked:
        # Chromium crashes if the profile is closed before the tab has had the answer, so hear from the tab first.
        user.settle()
    return asked == ["beforeunload"]


@pytest.fixture
def fitted(new_person):
    return by_maximum_likelihood(upload_frame(new_person().visit("?page=fit"), PATIENT)).click("#fit")


def test_undo_and_redo_survive_a_reload_and_are_private_to_the_tab(user, new_person):
    user.open_matrix(MINE, ["Zebra", "Finch"]).press_button("Learn").click("#explore-lesson")
    assert "replaced “model”" in user.text("#notice")
    lesson = user.grid().tolist()
    assert user.reload().click("#undo").grid().tolist() == MINE
    assert user.reload().click("#redo").grid().tolist() == lesson
    assert new_person().visit().page.is_disabled("#undo")


def test_large_draws_and_files_outlast_both_a_reload_and_the_servers_memory(newcomer, app):
    draws = MINE + np.random.default_rng(0).normal(0, 0.1, (20_000, 2, 2))
    model = ctdash.Model(MINE, ["Zebra", "Finch"], draws=draws)
    large = PATIENT.assign(note="Okapi " * 7000)
    assert len(large.to_csv()) > 6 * 2**20
    user = open_model(newcomer().visit(), model)
    interval = user.page.get_attribute(user.cell(0, 1), "title")
    rows = upload_frame(user.press_button("Fit"), large).text("#rows-used")
    user.click("#example-data").choose("#examples", DIARY.name)
    user.page.goto("about:blank")
    drop_everything(app)
    assert user.visit().click("#undo").page.get_attribute(user.cell(0, 1), "title") == interval
    assert "95%" in interval
    assert user.click("#undo").text("#rows-used") == rows

    assert user.page.evaluate(SHELVES) == 1
    user.click("#save").click("#forget")
    old = user.page.evaluate("JSON.parse(sessionStorage['ctdash.shelf']).id")
    with user.page.expect_navigation():
        user.page.click("#forget-confirm")
    assert user.loaded().page.is_disabled("#undo")
    left = user.page.evaluate(
        "async () => JSON.stringify([sessionStorage, localStorage, await indexedDB.databases()])"
    )
    assert old not in left
    assert "Zebra" not in left


def test_a_duplicated_tab_keeps_its_own_copy_of_the_draws(newcomer, app):
    first = newcomer().visit().choose("#examples", DIARY.name).reload()
    with first.page.expect_popup() as opened:
        first.page.evaluate("void window.open(location.href)")  # This copies sessionStorage too.
    second = Person(opened.value, first.url).loaded()
    second.until("Object.keys(localStorage).length === 2")
    second.settle()
    first.click("#save").click("#forget")
    with first.page.expect_navigation():
        first.page.click("#forget-confirm")
    drop_everything(app)
    assert bands_of(second.reload(), "centrality-curves")


def test_on_plain_http_small_parts_still_outlast_a_reload(newcomer, app):
    user = newcomer()
    user.page.add_init_script("Object.defineProperty(window, 'isSecureContext', {value: false})")
    user.visit().choose("#examples", DIARY.name).type_cell(0, 1, "0.5").reload()
    drop_everything(app)
    assert bands_of(user.click("#undo"), "centrality-curves")
    assert user.page.evaluate(SHELVES) == 0


def test_an_hour_after_a_tab_was_left_nothing_of_it_remains(newcomer):
    open_tab, left = newcomer().visit(), newcomer().visit()
    left.open_matrix(MINE, ["Zebra", "Finch"]).page.goto("about:blank")
    assert open_tab.page.evaluate(SHELVES) == 2
    left.page.clock.set_system_time(time.time() + 3700)
    assert "Zebra" not in left.visit().names()
    assert "closed for over an hour" in left.text("#page-error")
    left.until("Object.keys(localStorage).length === 2")
    assert left.page.evaluate(SHELVES) == 2  # Its new one, and that of the tab that stayed open.


def test_closing_asks_only_if_work_is_in_no_file(new_person):
    looked = new_person().visit().choose("#examples", DIARY.name).open_matrix(MINE).enter("#dt-value", "2")
    assert not asks_on_closing(looked)
    assert not asks_on_closing(new_person().visit().type_cell(0, 1, "3").click("#undo"))
    user = new_person().visit().type_cell(0, 1, "3").reload().choose("#examples", DIARY.name)
    assert asks_on_closing(user)
    user.click("#undo").click("#save").download(lambda: user.click("#save-model"))
    assert not asks_on_closing(user)


def test_an_arrow_key_opens_the_examples_and_only_enter_chooses(user):
    first = user.names()
    user.page.press("#examples", "ArrowDown")
    assert user.settle().page.is_disabled("#undo")
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "Enter"):
        user.page.keyboard.press(key)
    assert user.settle().names() != first
    assert user.click("#undo").page.is_disabled("#undo")


def test_an_edit_says_what_it_dropped(user):
    open_model(user, replace(DIARY, diffusion=np.eye(4))).type_cell(0, 1, "0.5")
    assert "dropped the uncertainty (draws" in user.text(".matrix #notice")
    assert bands_of(user.click("#notice-undo"), "centrality-curves")
    assert not user.has("#notice")
    assert "the diffusion" in user.click("#add-variable").text("#notice")
    assert not user.type_cell(0, 1, "0.7").has("#notice")


def test_completing_a_model_says_so_and_keeps_the_view(user):
    user.open_matrix(MINE).enter("#dt-value", "0.3").click("#more").upload(
        b"4,0\n0,1", "q.csv", "add-diffusion"
    )
    assert "Added a diffusion from q.csv" in user.text("#notice")
    assert "Standardised" in user.click("#more").click("#standardize").text("#notice")
    assert user.dt() == 0.3
    assert user.click("#notice-undo").grid().tolist() == MINE


def test_another_time_unit_keeps_the_length_of_the_horizon(user):
    user.choose("#examples", DIARY.name).press_button("Intervene").enter("#horizon", "3")
    user.press_button("Explore").click("#more").choose("#convert", "minutes")
    assert "from hours to minutes" in user.text("#notice")
    assert user.press_button("Intervene").page.input_value("#horizon") == "180"
    assert user.click("#undo").page.input_value("#horizon") == "3"


def test_a_fit_stays_when_a_setting_changes(fitted):
    estimates = fitted.grid("fitted-grid")
    fitted.click('#variables [aria-label="cheerful"]')
    assert "earlier settings" in fitted.text("#earlier-fit")
    np.testing.assert_array_equal(fitted.reload().grid("fitted-grid"), estimates)
    intervals = fitted.page.locator("#fitted-grid td small").all_text_contents()
    assert len(intervals) == estimates.size
    # The editor shows more digits than the fit, which rounds each estimate by its interval.
    np.testing.assert_allclose(fitted.click("#use-fit").grid(), estimates, atol=0.0051)
    assert fitted.page.locator("#drift-grid td small").all_text_contents() == intervals
    assert len(fitted.press_button("Fit").click("#fit-anew").grid("fitted-grid")) == 2
    assert not fitted.has("#earlier-fit")
    np.testing.assert_array_equal(fitted.click("#undo").grid("fitted-grid"), estimates)
    assert not fitted.click("#fit-settings-back").has("#earlier-fit")
    assert "cheerful" in fitted.text("#chosen-variables")
    assert asks_on_closing(fitted)


def test_cancelling_a_fit_brings_the_last_one_back(fitted, gate):
    estimates = fitted.grid("fitted-grid")
    with gate():
        fitted.click("#row-choices summary").enter("#rows-since", "2024-04-20").page.click("#fit")
        assert "earlier settings" in fitted.click("#cancel").text("#earlier-fit")
    np.testing.assert_array_equal(fitted.grid("fitted-grid"), estimates)


def test_opening_the_same_fit_again_keeps_goals_and_scenarios(fitted):
    def saved():
        content = fitted.click("#save").download(lambda: fitted.click("#save-model"))
        fitted.press_button("Close")
        return content

    fitted.click("#use-fit-intervene").click("#confirm").press_button("Try a scenario").click("#add-scenario")
    before = saved()
    assert b'"worse"' in before
    fitted.press_button("Fit").click("#use-fit-intervene")
    assert saved() == before
    fitted.press_button("Explore").type_cell(0, 1, "0.01").press_button("Fit").click("#use-fit-intervene")
    assert "replaced your what-if" in fitted.text("#notice")
    assert saved() == before


def test_a_filter_belongs_to_its_file(fitted):
    everything = fitted.text("#rows-used")
    fitted.click('#variables [aria-label="cheerful"]').click("#row-choices summary")
    some = fitted.enter("#rows-since", "2024-04-20").click("#fit").text("#rows-used")
    assert upload_frame(fitted, PATIENT).text("#rows-used") == some != everything
    assert fitted.has("#fitted-grid")
    assert upload_frame(fitted, PATIENT.assign(worry=PATIENT.tension)).text("#rows-used") == everything
    assert "without the last one’s fit and date range" in fitted.text("#notice")
    assert fitted.text("#chosen-variables") == "worry, tension"
    assert not fitted.has("#fitted-grid")
    assert fitted.click("#notice-undo").text("#rows-used") == some
    fitted.click("#use-fit-intervene").click("#confirm")
    assert "2024-04-20" in fitted.download(lambda: fitted.click("#report")).decode()


def test_undo_leads_back_to_a_choice_on_discover(new_person):
    user = new_person().visit("?page=discover").upload(collider_data(), "wide.csv", "open-wide")
    epoque = '[aria-label="epoque of d"]'
    before = user.page.input_value(epoque)
    user.enter(epoque, "7").press_button("Explore").reload()
    assert user.click("#undo").page.input_value(epoque) == before
    assert user.click("#redo").page.input_value(epoque) == "7"


def test_back_leads_out_of_the_lessons(user):
    first = user.press_button("Learn").text("#lesson-text h2")
    second = user.click("#next").text("#lesson-text h2")
    user.page.go_back()
    assert user.settle().text("#lesson-text h2") == first
    user.page.go_back()
    assert user.settle().has("#drift-grid")
    user.page.go_forward()
    user.page.go_forward()
    assert user.settle().text("#lesson-text h2") == second


def test_a_choice_that_drops_the_network_says_so_and_undo_brings_it_back(new_person):
    user = new_person().visit("?page=discover").upload(collider_data(), "wide.csv", "open-wide")
    links = set(user.click("#discover").arrows("causal-network"))
    user.choose("#boundary-outcome", "a").click("#search-options summary")
    user.enter("#search-level", user.page.input_value("#search-level") + "0")
    assert user.has("#causal-network") and not user.has("#notice")
    user.enter("#search-level", "0.002")
    assert "dropped the network" in user.text("#notice") and not user.has("#causal-network")
    assert set(user.reload().click("#undo").arrows("causal-network")) == links
    assert user.text("#boundary") == "b and c"

    user.upload(collider_data(), "wide.csv", "open-wide").press_button("1. The network")
    assert set(user.arrows("causal-network")) == links
    user.press_button("Variables").enter('[aria-label="epoque of d"]', "7").click("#discover")
    user.click("#wide-example")
    assert "the network and your edits to the Variable Table" in user.text("#notice")
    assert user.press_button("Undo this").has("#causal-network")
