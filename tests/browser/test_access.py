import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from scipy.linalg import expm

import ctdash
from ctdash.web.pages.learn.lessons import LESSONS
from tests.browser.test_explore import STRESS
from tests.browser.test_files import UPLOADS
from tests.browser.test_intervene import DIARY

ALL_RULES = {"resultTypes": ["violations"]}
# The themes differ only in their colours.
RULES = {"dark": {**ALL_RULES, "runOnly": ["color-contrast", "link-in-text-block"]}, "light": ALL_RULES}
VIOLATIONS = "async rules => (await axe.run(rules)).violations"


def model_screens(user):
    yield user.choose("#examples", DIARY.name).click(user.cell(0, 1))
    yield user.type_cell(0, 1, "x").press_button("Tired", "#legend")
    for opener in ("#save", "#more"):
        yield user.click(opener)
        user.press_button("Close")
    yield user.upload(UPLOADS / "stress_write_csv.csv")
    yield user.press_button("Cancel").press_button("Intervene").click("#confirm")
    yield user.click("#try-press").click("#present summary")
    yield user.press_button("Trace a path")
    yield user.click("#compare").click("#copy-reference")


def data_screens(user):
    yield (
        user.press_button("Fit")
        .click("#example-data")
        .click("#fit")
        .click("#checks summary")
        .click("#fit-options summary")
    )
    yield user.press_button("Plan a study")
    yield user.press_button("Discover").click("#wide-example")
    yield user.click("#discover")
    yield user.press_button("2. Its properties")
    yield user.press_button("3. Its weak points")


def lesson_screens(user):
    user.press_button("Learn")
    for lesson in LESSONS.values():
        yield user.choose("#lessons", lesson.title).click("#formula summary")


@pytest.mark.parametrize("screens", [model_screens, data_screens, lesson_screens])
def test_axe_finds_no_serious_violation_in_either_theme(user, screens):
    user.page.evaluate(Axe().axe_script)
    found = set()
    for _ in screens(user):
        for theme, rules in RULES.items():
            user.page.emulate_media(color_scheme=theme)
            violations = user.settle().page.evaluate(VIOLATIONS, rules)
            serious = (each for each in violations if each["impact"] in ("serious", "critical"))
            found |= {
                (theme, each["id"], node["html"][:120]) for each in serious for node in each["nodes"][:3]
            }
    assert sorted(found) == []


def tab_to(user, selector):
    for _ in range(80):
        user.page.keyboard.press("Tab")
        if user.page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return user.page.keyboard
    pytest.fail(f"Tab does not reach {selector}")


def test_a_table_gives_each_estimate_with_its_band(user):
    user.choose("#examples", DIARY.name).press_button("Table", "#centrality-curves-save")
    name, dt, estimate, band = (
        user.text("#picture-table tbody tr:nth-child(66)").replace("−", "-").split("\t")
    )
    expected = ctdash.centrality_bands(DIARY, float(dt)).tec
    assert name == "Restless"
    assert float(estimate) == pytest.approx(ctdash.centrality(DIARY, float(dt)).tec[0, 3], abs=1e-3)
    ends = [float(end) for end in band.split(" to ")]
    assert ends == pytest.approx([expected.lower[0, 3], expected.upper[0, 3]], abs=1e-3)


def test_editing_the_slider_and_the_tables_work_by_keyboard(user):
    tab_to(user, "#drift-grid td input").press("ArrowDown")
    user.page.keyboard.type("2.5\n")
    user.page.keyboard.press("Escape")
    edited = STRESS.copy()
    edited[1, 0] = 2.5
    before = user.settle().dt()
    tab_to(user, "#dt-slider").press("ArrowRight")
    assert user.settle().dt() > before

    tab_to(user, "#lagged-curves-save button").press("Enter")
    rows = [row.split("\t") for row in user.text("#picture-table tbody").replace("−", "-").splitlines()]
    shown = np.array([row[1:] for row in rows if row[0] == "Stress → Anxiety"], dtype=float)
    assert len(shown) == 21
    np.testing.assert_allclose(shown[:, 1], [expm(edited * dt)[1, 0] for dt in shown[:, 0]], atol=1e-3)
    user.page.keyboard.press("Escape")
    assert user.settle().page.evaluate("document.activeElement.closest('#lagged-curves-save') !== null")

    assert "Stress\tAnxiety\t2.500" in user.press_button("Table", "#ct-network-save").text("#picture-table")
