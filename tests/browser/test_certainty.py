"""No arrow looks surer than it is, and no difference or file goes astray."""

import io

import numpy as np
import pandas as pd
import pytest

from ctdash import Model
from ctdash.exports.model_file import model_json

DRIFT = np.array([[-1, 0.5], [0.1, -2]])


def saved(drift=DRIFT, names=("a", "b"), **more):
    return model_json(Model(drift, names, time_unit="hours", **more))


def opened(user, text):
    return user.upload(text.encode(), "model.json").click("#accept")


def looks(user, id):
    return {
        ends: "unknown" if data["untested"] else "pale" if data["doubtful"] else "sure"
        for ends, data in user.arrows(id).items()
        if ends[0] != ends[1]
    }


def test_each_network_shows_only_the_certainty_that_it_has(user):
    unknown = {("b", "a"): "unknown", ("a", "b"): "unknown"}
    tested = {("b", "a"): "sure", ("a", "b"): "pale"}
    opened(user, saved())
    assert looks(user, "ct-network") == looks(user, "dt-network") == unknown
    assert "certainty unknown" in user.text("#network-key")
    assert "pale" not in user.text("#network-key")

    opened(user, saved(drift_se=np.full((2, 2), 0.1)))
    assert (looks(user, "ct-network"), looks(user, "dt-network")) == (tested, unknown)
    assert "pale: could be zero\nopen head: certainty unknown" in user.text("#network-key")
    picture = user.download(lambda: user.press_button("SVG", "#dt-network-save")).decode()
    assert "unknown" in picture
    assert "Pale" not in picture

    opened(user, saved(covariance=0.01 * np.eye(4)))
    assert looks(user, "ct-network") == tested
    assert "unknown" not in [*looks(user, "dt-network").values(), *user.text("#network-key").split()]


def test_a_lessons_truth_is_not_in_doubt(new_person):
    student = new_person().visit("?page=learn&lesson=direct-effects")
    assert set(looks(student, "mechanism").values()) == set(looks(student, "filled-in").values()) == {"sure"}


def test_a_file_goes_where_it_is_dropped(user):
    opened(user, saved(name="Mine")).click("#compare")
    for place, name in (("#uncompared p", "Earlier"), ("#models h2", "Other")):
        user.drop(place, {"first.json": saved(name=name)}).click("#accept")
        assert f"(second): Mine\n\nReference (first): {name}" in user.text("#models")
    studies = {f"{k}.json": saved(k * DRIFT, covariance=0.01 * np.eye(4)) for k in (1, 2)}
    user.click("#pool-studies").drop("#pooled", studies)
    user.page.wait_for_selector("#pooled-answer")
    assert user.page.locator("#studies .chosen-line b").all_inner_texts() == list(studies)


def test_a_small_sure_difference_leads_the_table_of_all(user):
    names, first = list("abcdef"), -np.eye(6)
    second, errors = first + 0.2, np.full((6, 6), 0.3)
    second[4, 5], errors[4, 5] = 0.05, 0.01
    opened(user, saved(second, names, drift_se=errors)).click("#compare")
    user.upload(saved(first, names, drift_se=errors).encode(), "first.json", "open-reference").click(
        "#accept"
    )
    rows = user.page.locator("#differences tbody tr").all_inner_texts()
    assert len(rows) == 36
    # 0.05 ± 1.96 · √2 · 0.01
    assert rows[0].split() == ["f", "→", "e", "0.000", "0.050", "0.050", "0.022", "to", "0.078"]
    assert [ends for ends, look in looks(user, "drift-difference").items() if look != "pale"] == [("f", "e")]
    assert set(looks(user, "lagged-difference").values()) == {"unknown"}
    table = pd.read_csv(io.BytesIO(user.download(lambda: user.click("#save-differences"))))
    assert len(table) == 36
    assert table.query("difference_lower > 0")[["from", "to"]].to_numpy().tolist() == [["f", "e"]]


def test_past_the_size_for_bands_the_page_says_what_it_does_not_know(user):
    drift = np.diag(np.full(50, 0.5), 1) - np.eye(51)
    draws = drift + np.random.default_rng(0).normal(0, 0.01, (100, 51, 51))
    opened(user, saved(drift, None, draws=draws))
    assert set(looks(user, "dt-network").values()) == {"unknown"}
    assert "certainty unknown" in user.text("#network-key")
    changes = user.click("#compare").click("#copy-reference").text("#changes")
    assert "150 of 2,601 direct effects" in changes
    assert "For intervals, save the CSV" in changes
    table = pd.read_csv(io.BytesIO(user.download(lambda: user.click("#save-differences"))))
    assert table.difference_lower.count() == 2601


def test_the_intervals_of_a_large_comparison_can_be_cancelled_and_taken_up_again(user, gate):
    drift = np.diag(np.full(11, 0.5), 1) - np.eye(12)
    opened(user, saved(drift, None, draws=drift + np.random.default_rng(0).normal(0, 0.01, (1000, 12, 12))))
    with gate():
        user.click("#compare").page.click("#copy-reference")
        assert "was cancelled" in user.click("#cancel").text("#changes")
    assert "95%" not in user.text("#differences thead")
    first = user.click("#want-intervals").page.locator("#differences tbody tr").first.inner_text().split()
    # 0 ± 1.96 · √2 · 0.01
    assert [float(first[k].replace("−", "-")) for k in (-3, -1)] == pytest.approx([-0.028, 0.028], abs=0.003)


def test_only_its_own_row_takes_a_file_as_a_cohort(new_person):
    user = new_person().visit("?page=fit").press_button("Example")
    assert user.drop(".labelled:has(#open-cohort)", {"notes.txt": "no cohort"}).has("#cohort-error")
    diary = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["a", "b"])
    user.drop(".card:has(#open-cohort) h2", {"second.csv": diary.to_csv(index_label="time")})
    assert "second.csv" in user.text(".card:has(#open-data)")
    assert not user.has("#cohort-error")
