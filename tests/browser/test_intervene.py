import numpy as np
import pytest
from scipy.linalg import expm

import ctdash
from ctdash.exports.model_file import model_json
from tests.analysis.cases import diary_model
from tests.browser.test_explore import STRESS
from tests.exports.test_report import text

DIARY = ctdash.example("one-person")


@pytest.fixture
def clinician(new_person):
    return new_person().visit("?page=intervene")


def bands_of(user, chart):
    return {trace["name"]: trace for trace in user.traces(chart) if trace.get("fill")}


def scores(user, kind):
    rows = user.page.eval_on_selector_all(
        f"#{kind}-scores tbody tr",
        "rows => rows.map(row => [row.cells[0].innerText, row.querySelector('.bar > span').innerText])",
    )
    return {name: float(text.replace("−", "-")) for name, text in rows}


def test_nothing_is_ranked_or_reported_until_the_valences_are_confirmed(clinician):
    assert not clinician.has("#headline")
    assert "confirm" in clinician.click("#report").text("#report-error")
    assert clinician.click("#confirm").has("#headline")
    assert not clinician.choose("#examples", DIARY.name).has("#headline")


def test_the_conclusions_of_ryan_and_hamaker(clinician):
    clinician.click("#confirm")
    assert "Discomfort" in clinician.text("#pulse-answer")
    assert "Discomfort" in clinician.text("#press-answer")
    assert "Stress" in clinician.text("#hold-answer")
    areas = {"Stress": 0.282, "Anxiety": 0.028, "Self-Consciousness": 0.151, "Discomfort": -1.141}
    assert scores(clinician, "hold") == pytest.approx(
        {name: area / 1.5 for name, area in areas.items()}, abs=0.006
    )
    assert clinician.enter("#dt-value", "0.1").text("#pick-ei1") == "Discomfort"
    assert clinician.enter("#dt-value", "1").text("#pick-ei1") == "Anxiety"


def test_goal_valence_and_changeability_change_the_advice(clinician):
    clinician.click("#confirm").click('[aria-label="Discomfort can be changed"]')
    assert "Stress" in clinician.text("#pulse-answer")
    clinician.choose("#outcome", "Self-Consciousness").choose('[aria-label="Higher Anxiety is"]', "neither")
    assert "Lower Anxiety" in clinician.enter("#horizon", "15 min").text("#pulse-answer")
    assert "Raise Anxiety" in clinician.choose('[aria-label="Higher Self-Consciousness is"]', "better").text(
        "#pulse-answer"
    )


def test_a_fitted_model_gives_chances_and_its_caveat(clinician):
    clinician.choose("#examples", DIARY.name).click("#confirm")
    assert "measurement error" in clinician.text("#answer")
    expected = ctdash.targets(DIARY, 8).pulse
    assert f"{expected.probability.max():.0%}" in clinician.text("#pulse-scores")


def opening(user, model):
    return user.upload(model_json(model).encode(), "diary.json").click("#accept")


def test_a_diary_that_shows_no_links_names_no_target_and_starts_from_its_latest_level(clinician):
    opening(clinician, diary_model(5, 0.35, link=0.3, levels_at="on 10 May 2024"))
    assert "point to no target. The chance that any does is 35%." in clinician.text("#headline")
    assert "35%" in clinician.text("#pulse-scores")
    assert not any(map(clinician.has, ("#try-pulse", "#try-press", "#discrete")))
    assert "Item" not in " ".join(clinician.page.locator("#answer > p, [id$=-ranking] > p").all_inner_texts())
    said = clinician.press_button("Try a scenario").click("#add-scenario").text("#scenario-view")
    assert "Scenarios start from the latest level, on 10 May 2024." in said
    assert "leave out the momentary part" in said
    arrows = clinician.press_button("Explore").arrows("ct-network")
    assert all(data["doubtful"] == (cause != outcome) for (cause, outcome), data in arrows.items())


def test_no_target_is_named_before_the_draws_are_weighed(clinician):
    clinician.page.evaluate(
        """() => {
            window.said = new Set();
            const note = () => said.add(document.getElementById("headline")?.textContent ?? "");
            new MutationObserver(note).observe(document.body, {subtree: true, childList: true, characterData: true});
        }"""
    )
    assert opening(clinician, diary_model(5, 1)).text("#headline").startswith("No clear winner.")
    assert max(map(abs, scores(clinician, "hold").values())) < 0.01
    assert not clinician.has("#discrete")
    assert not any("Item" in headline for headline in clinician.page.evaluate("[...said]"))


def test_a_fit_without_advice_says_why_until_it_becomes_a_what_if(clinician):
    opening(clinician, diary_model(2, 1, link=0.3, n=50, no_advice="The model does not suit these data."))
    assert clinician.reload().text("#headline") == "The model does not suit these data."
    clinician.press_button("Explore").type_cell(1, 0, "0.5").press_button("Intervene")
    assert clinician.text("#headline").startswith("A what-if, not evidence. Lower Item 01")
    assert clinician.text("#press-answer.unsure") == "What-if: Lower Item 01"


def test_a_target_can_be_tried_as_a_scenario(clinician):
    curve = clinician.click("#confirm").click("#try-pulse").curves("trajectories-3")["Stress"]
    np.testing.assert_allclose(curve["y"], [-expm(STRESS * dt)[0, 3] for dt in curve["x"]], atol=1e-10)


def test_the_papers_scenarios_stand_side_by_side(clinician):
    clinician.press_button("Try a scenario")
    for position, held in enumerate(([], [1], [0, 2])):
        drift = STRESS.copy()
        drift[held] = 0
        curve = clinician.curves(f"trajectories-{position}")["Discomfort"]
        np.testing.assert_allclose(curve["y"], [expm(drift * dt)[3, 1] for dt in curve["x"]], atol=1e-10)


def test_a_press_is_released_and_bad_steps_keep_the_scenario(clinician):
    clinician.press_button("Try a scenario").press_button("Edit", "#outcome-1").enter(
        "#step-0-duration", "30 min"
    )
    clinician.enter("#step-0-duration", "-1")
    assert "negative" in clinician.text("#scenario-error")
    clinician.click("#add-pulse").choose("#step-1-variable", "Anxiety")
    assert "Anxiety is held" in clinician.text("#scenario-error")
    clinician.enter("#step-1-size", "0")
    pressed = STRESS.copy()
    pressed[1] = 0
    curve = clinician.curves("trajectories-1")["Anxiety"]
    released = [
        (expm(STRESS * (dt - 0.5)) @ expm(pressed * 0.5))[1, 1] if dt > 0.5 else 1 for dt in curve["x"]
    ]
    np.testing.assert_allclose(curve["y"], released, atol=1e-9)


def test_a_destabilising_press_is_said_to_be_so(clinician):
    clinician.open_matrix([[1, -2], [2, -3]], ["a", "b"]).press_button("Try a scenario").click(
        "#add-scenario"
    )
    clinician.choose("#step-0-kind", "Hold (press)").choose("#step-0-variable", "b")
    assert "unstable" in clinician.text("#outcome-0")


def test_scale_scores_bands_and_fluctuation(clinician):
    clinician.choose("#examples", DIARY.name).press_button("Try a scenario").click("#add-scenario")
    clinician.click("#present summary").enter('[aria-label="Present value of Tired"]', "5").enter(
        "#step-0-size", "-1,5"
    )
    curves = clinician.curves("trajectories-0")
    assert curves["Tired"]["y"][0] == pytest.approx(5)
    assert curves["Self-doubt"]["y"][0] == pytest.approx(DIARY.profiles[0].mean - 1.5)
    assert curves["Self-doubt, doing nothing"]["y"][0] == pytest.approx(DIARY.profiles[0].mean)
    assert curves["Self-doubt, ordinary high"]["y"][-1] == pytest.approx(1.97 + 1.96 * 0.92, abs=0.1)
    assert "scale" in clinician.text("#outcome-0 .caveat")
    assert set(bands_of(clinician, "trajectories-0")) == set(DIARY.variables)


def test_mediation(clinician):
    clinician.press_button("Trace a path").enter("#dt-value", "0.1")
    assert [clinician.number(f"#effect-{part}") for part in ("total", "direct")] == [-0.436, -0.480]
    clinician.tap("path-network", "n0")
    assert clinician.number("#effect-direct") == round(
        expm(STRESS[np.ix_([0, 1, 3], [0, 1, 3])] * 0.1)[2, 1], 3
    )
    marked = {pair for pair, data in clinician.arrows("path-network").items() if data["marked"]}
    assert marked == {("Anxiety", "Self-Consciousness"), ("Self-Consciousness", "Discomfort")}


def test_bands_go_with_an_edit_and_come_back_with_undo(user):
    user.choose("#examples", DIARY.name)
    band = bands_of(user, "centrality-curves")["Restless"]
    dts, upper = np.split(band["x"], 2)[0], np.split(band["y"], 2)[0]
    np.testing.assert_allclose(upper, ctdash.centrality_bands(DIARY, dts).tec.upper[:, 3], atol=1e-9)
    doubtful = {pair for pair, data in user.arrows("ct-network").items() if data["doubtful"]}
    assert ("Tired", "Self-doubt") in doubtful
    assert ("Restless", "Irritated") not in doubtful
    assert len(bands_of(user, "lagged-curves")) == 12
    assert user.has("#lagged-curves .shapelayer path")
    user.type_cell(0, 1, "0.5")
    assert not bands_of(user, "centrality-curves")
    assert not any(data["doubtful"] for data in user.arrows("dt-network").values())
    assert bands_of(user.click("#undo"), "centrality-curves")


def test_the_tab_sends_its_draws_again_to_a_server_that_forgot_them(new_person, app):
    user = new_person().visit().choose("#examples", DIARY.name)
    for cache in ("parts", "results"):
        app.server.extensions[cache].clear()
    assert len(bands_of(user.reload(), "centrality-curves")) == 4


def test_the_report_opens_offline(clinician, new_person, tmp_path):
    clinician.choose("#examples", DIARY.name).click("#confirm")
    file = tmp_path / "report.html"
    file.write_bytes(clinician.download(lambda: clinician.click("#report")))
    reader = new_person(file.as_uri())
    reader.page.goto(reader.url)
    assert "Restless" in reader.text("body")
    assert "measurement error" in reader.text("body")


def said_by(user, panels):
    """Each sentence, and each row of a table, as the report would write it."""
    said = user.page.eval_on_selector_all(
        f":is({panels}) :is(p, tr)",
        """parts => parts.map(part => {
            const bar = part.querySelector(".bar");
            if (!bar) return part.cells ? [...part.cells].map(cell => cell.innerText).join(" ") : part.textContent;
            const [score, reason] = ["span", "small"].map(tag => bar.querySelector(tag)?.textContent ?? "");
            const chance = part.cells[2]?.textContent.replace("<", "under ").replace(">", "over ") ?? "";
            return [part.cells[0].textContent, reason, score, bar.title.replace("95% interval:", ""), chance].join(" ");
        })""",
    )
    return [" ".join(each.split()) for each in said]


@pytest.mark.parametrize(
    ("example", "horizon", "outcome", "until"),
    [
        (DIARY.name, "5", "the overall burden", "90 min"),
        (DIARY.name, "40", "Irritated", ""),
        ("Stress-Discomfort", "", "Anxiety", "7"),
    ],
)
def test_the_report_says_what_the_page_says(clinician, example, horizon, outcome, until):
    clinician.choose("#examples", example).click("#confirm").enter("#horizon", horizon).choose(
        "#outcome", outcome
    )
    said = said_by(clinician, "#answer, [id$=-ranking], #ranking-notes")
    clinician.click("#try-press").enter("#until", until).click("#present summary")
    clinician.enter("#present input >> nth=1", "3.5")
    said += said_by(clinician, "[id^=outcome-]")
    report = text(clinician.download(lambda: clinician.click("#report")).decode())
    assert len(said) > 35 and any(each.startswith("Start from") for each in said)
    sentences = [sentence for each in said for sentence in each.split(". ")]
    assert [sentence for sentence in sentences if sentence not in report] == []


def test_the_report_holds_a_path_once_it_was_traced(clinician):
    def printed():
        return text(clinician.download(lambda: clinician.click("#report")).decode())

    clinician.choose("#examples", DIARY.name).click("#confirm")
    assert "Indirect" not in printed()
    clinician.press_button("Trace a path").choose("#cause", "Restless").choose("#effect", "Irritated")
    clinician.enter("#dt-value", "37 min").click('#path input[aria-label="Tired"]')
    said = [clinician.text("#effect-sentence"), "with Self-doubt held"]
    said += [
        f"{clinician.text(f'#effect-{part}')} SDs {clinician.text(f'#effect-{part}-interval')}"
        for part in ("total", "direct", "indirect")
    ]
    assert clinician.number("#effect-total") == pytest.approx(expm(DIARY.drift * 37 / 60)[2, 3], abs=0.005)
    clinician.press_button("What to work on")
    report = printed()
    assert [each for each in said if each not in report] == []


def test_a_second_target_is_tried_together_with_the_best(clinician):
    assert "As a second target, also lower Stress" in clinician.click("#confirm").text("#pulse-ranking")
    curve = clinician.click("#try-pulse-both").curves("trajectories-3")["Anxiety"]
    np.testing.assert_allclose(
        curve["y"], [-expm(STRESS * dt)[1, [0, 3]].sum() for dt in curve["x"]], atol=1e-10
    )


def test_effects_in_sds_say_so_and_their_peak_time_has_an_interval(clinician):
    clinician.choose("#examples", DIARY.name).press_button("Trace a path")
    said = clinician.choose("#cause", "Restless").choose("#effect", "Irritated").text("#path")
    assert "If Restless rises by 1 SD" in said and clinician.text("#effect-total + .unit").strip() == "SDs"
    assert f"One SD is {DIARY.profiles[3].sd:.2g} points of Restless" in said
    band = ctdash.peak_time_band(DIARY)[2, 3]
    assert f"(95% interval {60 * band.lower:.0f} min to " in clinician.press_button("Explore").text("#detail")


def test_the_back_button_returns_to_the_previous_page(user):
    assert user.press_button("Intervene").has("#goal")
    user.page.go_back()
    assert user.settle().has("#drift-grid")
