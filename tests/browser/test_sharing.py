import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import expm

import ctdash
from tests.browser.test_explore import STRESS, assert_every_view_shows
from tests.browser.test_files import UPLOADS
from tests.browser.test_intervene import DIARY, bands_of


def test_a_binary_file_opens(user):
    user.click("#add-variable").upload(UPLOADS / "stress.rds")
    assert "Anxiety lowers Discomfort" in user.text("#preview-sentence")
    assert_every_view_shows(user.click("#accept"), STRESS)


def test_a_pasted_article_table_has_intervals_on_cells_and_no_bands(user):
    user.paste((UPLOADS / "stress_pasted_from_article.txt").read_text(encoding="utf-8")).click("#accept")
    assert "(95%: 4.8 to 6.2)" in user.page.get_attribute(user.cell(1, 0), "title")
    assert not bands_of(user, "centrality-curves")
    assert "pop_DRIFT" in user.text("#origin")


def test_draws_from_a_second_file(user):
    user.upload(UPLOADS / "ctsem_popmeans.csv").click("#accept").click("#more")
    user.upload(UPLOADS / "ctsem_pop_DRIFT.csv", id="add-draws")
    assert "pat_restl" in bands_of(user, "centrality-curves")


def test_a_choice_of_sheet(user):
    book = io.BytesIO()
    with pd.ExcelWriter(book, engine="xlsxwriter") as writer:
        for sheet, factor in (("Before", 1), ("After", 2)):
            pd.DataFrame(STRESS * factor, list("abcd"), list("abcd")).to_excel(writer, sheet_name=sheet)
    user.upload(book.getvalue(), "two.xlsx").choose("#preview-sheet", "After").click("#accept")
    np.testing.assert_allclose(user.grid(), 2 * STRESS)


def test_a_lagged_matrix_without_a_drift_is_explained(user):
    user.upload(UPLOADS / "lagged_no_real_logarithm.csv").press_button("lagged (VAR) effects")
    assert "eigenvalue" in user.enter("#preview-interval", "1").text("#preview-question")
    assert_every_view_shows(user.press_button("Cancel"), STRESS)


def test_converting_the_time_unit_keeps_the_process(user):
    user.click("#more").choose("#convert", "days")
    np.testing.assert_allclose(user.grid(), 24 * STRESS, atol=0.5)
    assert user.click(user.cell(3, 1)).enter("#dt-value", "6 min").number("#effect-total") == -0.436


def test_the_model_file_brings_everything_back(user):
    user.choose("#examples", DIARY.name).press_button("Intervene").click("#confirm").click("#try-press")
    saved = user.download(lambda: user.click("#save").click("#save-model"))
    user.press_button("Close").choose("#examples", "Stress-Discomfort").upload(saved, "mine.json").click(
        "#accept"
    )
    assert user.download(lambda: user.click("#save").click("#save-model")) == saved


def test_tables_and_the_script_hold_the_numbers_shown(user, tmp_path):
    user.enter('[aria-label="Name of variable 1"]', "=1+1").enter("#dt-value", "0.123").click("#save")
    book = pd.read_excel(
        io.BytesIO(user.download(lambda: user.click("#save-workbook"))), None, engine="openpyxl"
    )
    title, lagged = next((title, sheet) for title, sheet in book.items() if "lagged" in sheet.columns)
    row = lagged[np.isclose(lagged.dt, 0.123) & (lagged["from"] == "=1+1") & (lagged.to == "Anxiety")]
    assert row.lagged.item() == pytest.approx(expm(STRESS * 0.123)[1, 0])
    assert len(pd.read_csv(io.BytesIO(user.download(lambda: user.choose("#save-table", title))))) == len(
        lagged
    )
    (tmp_path / "script.py").write_bytes(user.download(lambda: user.click("#save-script")))
    root = str(Path(ctdash.__file__).parents[1])
    run = f"import runpy, sys; sys.path.insert(0, {root!r}); runpy.run_path('script.py', run_name='__main__')"
    assert b"=1+1" in subprocess.check_output([sys.executable, "-X", "utf8", "-c", run], cwd=tmp_path)


def test_a_link_carries_the_model_and_the_view(user, new_person):
    user.type_cell(3, 1, "-4").enter("#dt-value", "0.321").click("#save").click("#share")
    assert "holds the model" in user.text("dialog")
    student = new_person().visit(user.page.input_value("#link").removeprefix(user.url))
    assert student.dt() == 0.321
    assert student.text("#detail h2") == "Anxiety → Discomfort"
    assert student.grid()[3, 1] == -4
    assert student.type_cell(3, 1, "-5").reload().grid()[3, 1] == -5


def test_an_old_link_opens_and_its_draws_outlast_a_reload(new_person):
    link = (Path(__file__).parents[1] / "web" / "link-version-3.txt").read_text().strip()
    student = new_person().visit(f"#{link}")
    assert student.dt() == 0.25
    assert_every_view_shows(student, STRESS)
    saved = json.loads(student.reload().download(lambda: student.click("#save").click("#save-model")))
    np.testing.assert_allclose(saved["draws"], [0.9 * STRESS, 1.1 * STRESS])


def test_a_model_too_large_for_a_link_offers_the_file(user):
    user.upload(UPLOADS / "ctsem_pop_DRIFT.csv").click("#accept").click("#save").click("#share")
    assert user.has("#link-too-long")
    assert b'"draws"' in user.download(lambda: user.click("#save-model"))


def test_a_damaged_link_is_reported(new_person):
    user = new_person().visit("#model=eNqrVsrNT0nNUbK")
    assert "damaged" in user.text("#page-error")
    assert_every_view_shows(user, STRESS)


def test_comparing_matches_names_and_aligns_time_units(user):
    before = STRESS.copy()
    before[3, 1] = -3
    order = [2, 0, 3, 1]
    names = np.array(user.names())[order]
    table = pd.DataFrame(24 * before[np.ix_(order, order)], names, names).to_csv().encode()
    user.click("#compare").upload(table, id="open-reference").click("#accept").choose(
        "#unstated-unit", "days"
    )
    arrows = user.arrows("drift-difference")
    assert list(arrows) == [("Anxiety", "Discomfort")]
    assert arrows["Anxiety", "Discomfort"]["weight"] == pytest.approx(-4.3)
    curve = user.curves("effect-overlay")["Anxiety → Discomfort, reference"]
    np.testing.assert_allclose(curve["y"], [expm(before * dt)[3, 1] for dt in curve["x"]], atol=1e-10)
    assert user.click("#swap").arrows("drift-difference")["Anxiety", "Discomfort"]["weight"] == pytest.approx(
        4.3 * 24
    )


def test_differences_have_intervals_where_both_models_have_draws(user):
    user.choose("#examples", DIARY.name).click("#compare").choose("#reference-examples", "Stress-Discomfort")
    assert user.has("#uncompared")
    user.click("#copy-reference")
    assert "95%" in user.text("#differences")
    assert len(bands_of(user, "effect-overlay")) == 1
    script = {}
    exec(user.download(lambda: user.click("#save").click("#save-script")), script)
    compared = script["build_tables"]()["comparison"]
    assert (compared.difference == 0).all()
    assert compared.difference_upper.max() > 0.5
