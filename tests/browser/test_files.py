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
    user.page.evaluate(
        """() => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File(["a;b\\n-1;0,5\\n0;-2"], "mine.csv"));
            document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
        }"""
    )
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


@pytest.mark.parametrize("content", [b"", b"1,2,3\n4,5,6", b"a,a\n-1,0\n0,-1", b"-1,x\n0,-1"])
def test_a_bad_file_keeps_the_model(user, content):
    assert user.upload(content).text("#page-error")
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
