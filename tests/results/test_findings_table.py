import io
import zipfile

import docx
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import ctdash
from ctdash import Estimates, Model, Profile
from ctdash.exports.paper.rounded import rounded_tables
from ctdash.exports.spreadsheets import model_workbook
from ctdash.results.catalogue import table
from ctdash.results.question import Question


@pytest.fixture(scope="module")
def fit():
    truth = Model([[-0.5, 0], [0.4, -0.6]], ["Worry", "Sleep"], np.eye(2))
    waves = ctdash.simulate_waves(truth, np.arange(0, 360, 3), persons=1)
    frame = pd.DataFrame(50 + 5 * waves.values, columns=truth.variables).assign(hour=waves.times)
    frame["Worry"] -= frame.hour / 10
    return ctdash.fit(frame, "hour", truth.variables, time_unit="hours", standardize=True)


def test_a_saved_model_gives_the_numbers_of_its_fit(fit, tmp_path):
    ctdash.save_model(fit.model, tmp_path / "model.json")
    found = ctdash.tables(ctdash.read_model(tmp_path / "model.json"), 1)["findings"]
    expected = fit.findings.to_frame()
    pd.testing.assert_frame_equal(found[expected.columns], expected, check_exact=True)
    assert found.changed.tolist() == [True, False]
    assert found.change[0] == pytest.approx(-35.7, abs=6)
    np.testing.assert_allclose(found.half_life, np.log(2) / -np.diag(fit.model.drift))


def test_a_plot_of_the_findings_has_the_time_unit(fit):
    said = [text.get_text() for text in fit.findings.plot("half_life").findobj(Text)]
    assert "Half-life, in hours" in said


def test_the_workbook_has_a_sheet(fit):
    content = model_workbook(fit.model, Question([1.0]))
    sheet = pd.read_excel(io.BytesIO(content), "What the data show", engine="openpyxl")
    np.testing.assert_allclose(sheet.level_lower, fit.findings.level.lower)


def test_a_bundle_has_the_table_for_word_and_latex(tmp_path):
    estimates = Estimates(level=(41.26, 37.04, 45.51))
    model = Model([[-1]], ["Worry"], profiles=[Profile(estimates=estimates)])
    ctdash.save_bundle(model, tmp_path / "paper.zip", 1)
    with zipfile.ZipFile(tmp_path / "paper.zip") as archive:
        latex = archive.read("tables/latex/findings.tex").decode()
        word = docx.Document(io.BytesIO(archive.read("tables/tables.docx")))
    assert all(number in latex for number in ("41.3", "37.0", "45.5"))
    assert ["Worry", "41.3 [37.0, 45.5]"] in [
        [" ".join(cell.text.split()) for cell in row.cells] for each in word.tables for row in each.rows
    ]


def test_a_paper_prints_only_clear_changes_and_rhythms():
    numbers = {"change": (-12.4, -19.6, -5.2), "swing": (8.26, 6, 11)}
    estimates = [
        Estimates(**numbers, changed=True, rhythmic=True, peak_hour=14.2),
        Estimates(**numbers),
        Estimates(answers="missing"),
    ]
    model = Model(-np.eye(3), profiles=[Profile(estimates=each) for each in estimates])
    [printed] = rounded_tables({"findings": table("findings", model, Question([1.0]))}, model, 1)
    assert printed.rows == [
        ["Y1", "−12 [−20, −5]", "8.3 [6.0, 11.0]", "14:00", "varied"],
        ["Y2", "none clear", "none clear", "", "varied"],
        ["Y3", "–", "–", "", "missing"],
    ]


def test_a_paper_prints_spreads_in_scale_points_like_the_report(fit):
    found = ctdash.targets(fit.model, 10)
    cells = table("variables", fit.model, Question([1.0])).cells("spread")
    sds = [profile.sd for profile in fit.model.profiles]
    np.testing.assert_allclose([float(cell.value) for cell in cells], found.spreads * sds, atol=0.05)
    assert min(sds) > 2


def test_a_model_that_was_not_fitted_has_no_such_table():
    assert "findings" not in ctdash.tables(ctdash.example("stress"), 1)
