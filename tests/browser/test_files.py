import json
from pathlib import Path

import numpy as np
import pytest
from scipy.linalg import expm

from ctdash.examples import EXAMPLES, example
from tests.browser.test_explore import NAMES, STRESS, assert_every_view_shows

UPLOADS = Path(__file__).parents[1] / "uploads"


def test_every_example_opens(user):
    for key, title in EXAMPLES.items():
        user.choose("#examples", title)
        assert_every_view_shows(user, example(key).drift, list(example(key).variables))


def test_a_file_is_previewed_before_it_replaces_the_model(user):
    user.choose("#examples", EXAMPLES["blank"]).upload(UPLOADS / "stress_rows_reordered.csv")
    assert "Anxiety lowers Discomfort" in user.text("#preview-sentence")
    assert len(user.grid()) == 3
    assert "Discomfort lowers Anxiety" in user.press_button("causes (qgraph)").text("#preview-sentence")
    assert_every_view_shows(user.click("#accept"), STRESS.T)
    assert len(user.click("#undo").grid()) == 3


def test_a_dropped_file_opens(user):
    user.drop("body", {"mine.csv": "a;b\n-1;0,5\n0;-2"})
    assert_every_view_shows(user.click("#accept"), np.array([[-1, 0.5], [0, -2]]), ["a", "b"])


def test_a_matrix_that_looks_lagged_is_asked_about(user):
    assert user.upload(b"0.6,0.1\n0.2,0.5").page.is_disabled("#accept")
    assert "look like lagged" in user.text("#preview-question")
    np.testing.assert_array_equal(user.grid(), STRESS)
    user.press_button("lagged (VAR) effects").enter("#preview-interval", "2").click("#accept")
    np.testing.assert_allclose(expm(2 * user.grid()), [[0.6, 0.1], [0.2, 0.5]], atol=2e-3)


def test_a_pasted_whole_matrix_that_looks_lagged_is_asked_about(user):
    block = "\n".join("\t".join(map(str, row)) for row in expm(STRESS * 0.1))
    assert user.click(user.cell(0, 0)).paste(block).has("#preview-question")


def test_an_empty_file_keeps_the_model(user):
    assert user.upload(b"").text("#page-error")
    assert_every_view_shows(user, STRESS)


def test_a_saved_matrix_opens_again(user):
    saved = user.download(lambda: user.click("#save").click("#save-matrix"))
    user.press_button("Close").choose("#examples", EXAMPLES["blank"]).upload(saved).click("#accept")
    assert user.names() == NAMES
    assert_every_view_shows(user, STRESS)


def test_a_reload_keeps_the_model_and_two_tabs_never_mix(user, new_person):
    other = new_person().visit()
    user.type_cell(0, 1, "2").enter("#dt-value", "0.333")
    other.type_cell(0, 1, "3")
    assert user.reload().grid()[0, 1] == 2
    assert user.dt() == 0.333
    assert other.reload().grid()[0, 1] == 3


def test_a_server_that_does_not_answer_is_reported_and_loses_nothing(user):
    user.page.route("**/exchange", lambda route: route.abort())
    user.type_cell(0, 1, "2")
    assert "did not answer" in user.text("#page-error")
    user.page.unroute("**/exchange")
    user.problems.clear()
    assert user.type_cell(0, 1, "2").grid()[0, 1] == 2


@pytest.mark.parametrize("first_unit", ["not stated", "hours"])
def test_a_lagged_interval_keeps_its_length_when_the_unit_changes(user, first_unit):
    user.upload(b"0.6,0.1\n0.2,0.5").press_button("lagged (VAR) effects").choose("#preview-unit", first_unit)
    user.enter("#preview-interval", "3 mins").choose("#preview-unit", "minutes")
    assert user.page.input_value("#preview-interval") == "3 mins"
    np.testing.assert_allclose(expm(3 * user.click("#accept").grid()), [[0.6, 0.1], [0.2, 0.5]], atol=2e-3)


def test_a_lagged_matrix_stays_the_same_process_in_every_unit(user):
    lagged = [[0.6, 0.1], [0.2, 0.5]]
    user.upload(b"0.6,0.1\n0.2,0.5").press_button("lagged (VAR) effects").enter("#preview-interval", "90 min")
    assert user.click("#accept").page.input_value("#time-unit") == "hours"
    for unit, interval in (("per minute", 90), ("per hour", 1.5)):
        np.testing.assert_allclose(expm(interval * user.choose("#time-unit", unit).grid()), lagged, atol=2e-3)


def test_a_typed_comma_that_may_group_thousands_is_asked_about(user):
    assert "two ways" in user.type_cell(0, 1, "1,000").text("#grid-error")
    np.testing.assert_array_equal(user.grid(), STRESS)
    assert user.type_cell(0, 1, "0,125").grid()[0, 1] == 0.125
    assert user.click(user.cell(0, 1)).paste("1,250\t0,5").grid()[0, 1:3].tolist() == [1.25, 0.5]


def test_an_article_table_pasted_into_any_cell_opens(user):
    text = (UPLOADS / "stress_pasted_from_article.txt").read_text(encoding="utf-8")
    user.choose("#examples", EXAMPLES["blank"]).click(user.cell(1, 1)).paste(text)
    assert "standard errors" in user.text("#preview-contents")
    assert user.click("#accept").names() == NAMES
    np.testing.assert_array_equal(user.grid(), STRESS)


def test_refused_text_stays_in_the_box_to_be_corrected(user):
    text = "\ta\tb\na\t-1\t0.5x\nb\t0\t-2"
    user.click(user.cell(0, 0)).paste(text)
    assert "0.5x" in user.text("#pasted-error")
    assert user.reload().click("#open").page.input_value("#pasted") == text
    user.page.fill("#pasted", text.replace("0.5x", "5"))
    assert user.click("#read-pasted").grid("preview-grid")[0, 1] == 5
    user.click("#correct-text").page.fill("#pasted", text.replace("x", ""))
    assert user.click("#read-pasted").click("#accept").grid().tolist() == [[-1, 0.5], [0, -2]]
    assert user.click("#open").page.input_value("#pasted") == ""


def test_open_offers_a_file_too(user):
    with user.click("#open").page.expect_file_chooser() as chooser:
        user.page.click("#choose-file")
    chooser.value.set_files(UPLOADS / "openmx_parameters.csv")
    assert user.click("#accept").grid()[1, 0] == 0.71


def test_what_is_added_to_a_lagged_model_is_converted(user):
    user.upload(b"0.5").press_button("lagged (VAR) effects").enter("#preview-interval", "2").click("#accept")
    user.click("#more").upload(b"0.0025", id="add-covariance")
    # log(0.5)/2 = −0.347, with a standard error of 0.05/(0.5·2).
    assert user.text(user.cell(0, 0)).split() == ["−0.347", "−0.44", "to", "−0.25"]
    assert "delta method" in user.text("#origin")
    user.click("#more").upload(b"0.75", id="add-residual")
    saved = json.loads(user.download(lambda: user.click("#save").click("#save-model")))
    assert saved["diffusion"] == [[pytest.approx(np.log(2))]]


def test_an_unclear_direction_is_asked_about(user):
    user.upload(b"Note. The matrix is transposed.\n\ta\tb\na\t-1\t0.5\nb\t0\t-2")
    assert "unclear" in user.text("#preview-question") and user.page.is_disabled("#accept")
    assert user.press_button("causes (qgraph)").click("#accept").grid().tolist() == [[-1, 0], [0.5, -2]]
