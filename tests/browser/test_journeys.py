"""A clinician, a teacher and a researcher from start to end, in Chromium and in Firefox."""

import html
import shutil
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from scipy.linalg import expm

import ctdash
from ctdash.model.numbers import format_within
from tests.browser.test_fit import CASES
from tests.browser.test_intervene import bands_of
from tests.browser.test_sharing import UPLOADS
from tests.hosting.cluster import require


@pytest.fixture(scope="module")
def new_firefox_person(url, tmp_path_factory):
    require("geckodriver", "firefox" if shutil.which("firefox") else "firefox-esr")
    from tests.browser.firefox import FirefoxPerson, firefox

    downloads, problems = tmp_path_factory.mktemp("downloads"), []
    with firefox(downloads) as driver:
        driver.script.add_javascript_error_handler(problems.append)
        driver.script.add_console_message_handler(
            lambda entry: entry.level == "error" and problems.append(entry)
        )
        yield lambda: FirefoxPerson(driver, url, downloads)
    assert problems == []


@pytest.fixture(params=["new_person", "new_firefox_person"], ids=["chromium", "firefox"])
def new_tab(request):
    return request.getfixturevalue(request.param)


def test_a_clinician_goes_from_a_diary_to_a_printed_report(new_tab):
    diary, names = CASES / "diary_improving.csv", ["worry", "tension", "cheerful"]
    expected = ctdash.fit(diary, "timestamp", names, standardize=True)
    clinician = new_tab().visit("?page=fit").upload(diary, id="open-data").click("#fit").reload()
    found = expected.findings.level
    level = format_within(found.value[0], found.lower[0], found.upper[0])
    assert level in clinician.text("#findings")
    assert f"{expected.chance_of_links:.0%}" in clinician.text("#links")
    arrow = clinician.arrows("fitted-network")["worry", "tension"]
    assert arrow["weight"] == pytest.approx(expected.model.drift[1, 0], abs=0.01)

    answer = clinician.click("#use-fit-intervene").click("#confirm").text("#headline")
    report = html.unescape(clinician.download(lambda: clinician.click("#report")).decode())
    assert [text for text in (*names, answer, f"{expected.chance_of_links:.0%}") if text not in report] == []


def test_a_teacher_goes_from_a_lesson_through_an_edit_to_a_shared_link(new_tab):
    teacher = new_tab().visit("?page=learn").click("#explore-lesson").type_cell(3, 1, "-3")
    drift = ctdash.example("stress").drift.copy()
    drift[3, 1] = -3
    arrow = teacher.arrows("dt-network")["Anxiety", "Discomfort"]
    assert arrow["weight"] == pytest.approx(expm(drift * teacher.dt())[3, 1], abs=0.001)
    shown = teacher.press_button("Learn").click("#own-model").text(".lesson-figure")
    link = teacher.click("#save").click("#share").page.input_value("#link")

    student = new_tab().visit(link.removeprefix(teacher.url))
    assert student.text(".lesson-figure") == shown
    np.testing.assert_allclose(student.press_button("Explore").grid(), drift)


def test_a_researcher_goes_from_ctsem_draws_to_a_figure_for_a_paper(new_tab):
    researcher = new_tab().visit().upload(UPLOADS / "ctsem_pop_DRIFT.rds")
    assert "200 draws" in researcher.text("#preview-contents")
    np.testing.assert_allclose(researcher.click("#accept").grid()[0], [-0.973, 0.032, -0.683, 0.801])
    assert len(bands_of(researcher, "centrality-curves")) == 4
    svg = researcher.download(lambda: researcher.press_button("SVG", "#centrality-curves"))
    assert "Total effect centrality" in "".join(ET.fromstring(svg).itertext())
    png = researcher.download(lambda: researcher.press_button("PNG", "#dt-network-save"))
    assert png.startswith(b"\x89PNG")
    assert int.from_bytes(png[16:20]) > 1500
