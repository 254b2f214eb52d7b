"""Explore's grid of small charts and its heatmap, and what is in view together."""

import numpy as np
import pytest
from scipy.linalg import expm

from tests.browser.test_explore import NAMES, STRESS


def shown_as(user):
    return user.text('#lagged-picture [aria-pressed="true"]')


def middle(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def crossing(user, cause, outcome):
    """The point under the name on top and beside the name on the left, as a reader would find it."""
    labels = user.page.locator("#lagged-curves text")
    above = min(
        (each.bounding_box() for each in labels.filter(has_text=cause).all()), key=lambda box: box["y"]
    )
    beside = min(
        (each.bounding_box() for each in labels.filter(has_text=outcome).all()), key=lambda box: box["x"]
    )
    return middle(above)[0], middle(beside)[1]


def heatmap(user):
    return user.page.eval_on_selector("#lagged-curves .js-plotly-plot", "plot => plot.data[0].z")


def test_a_tangle_gets_the_grid_and_a_selection_one_chart_until_the_user_chooses(user):
    assert shown_as(user) == "Grid"
    assert shown_as(user.click(user.cell(3, 1))) == "Curves"
    assert shown_as(user.press_button("Clear")) == "Grid"
    assert shown_as(user.open_matrix([[-1, 0], [1, -1]])) == "Curves"
    user.press_button("On itself").press_button("Grid").type_cell(0, 1, "0.5").reload()
    assert shown_as(user) == "Grid"
    assert len(user.curves("lagged-curves")) == 2


@pytest.mark.parametrize("picture", ["Grid", "Heatmap"])
def test_a_click_selects_the_effect_of_the_column_on_the_row(user, picture):
    x, y = crossing(user.press_button(picture), "Anxiety", "Discomfort")
    user.page.mouse.click(x, y)
    assert user.settle().text("#detail h2") == "Anxiety → Discomfort"
    assert middle(user.page.locator("#lagged-curves .selected").bounding_box()) == pytest.approx(
        (x, y), abs=4
    )


def test_the_cursor_marks_the_interval_on_the_small_charts_axis(user):
    user.enter("#dt-value", "0.8")
    tick = user.page.locator("#lagged-curves .xtick text", has_text="0.8").bounding_box()
    assert user.page.locator("#lagged-curves .cursor").bounding_box()["x"] == pytest.approx(
        middle(tick)[0], abs=1
    )


def test_the_heatmap_follows_the_slider_without_a_request(user):
    user.press_button("Heatmap").requests.clear()
    for dt in (0.1, 0.9):
        np.testing.assert_allclose(heatmap(user.slide("#dt-slider", dt)), expm(STRESS * dt), atol=1e-10)
    user.slide("#dt-slider", 0.1)
    number = user.page.locator("#lagged-curves .heatmap-label text", has_text="−0.44").bounding_box()
    assert middle(number) == pytest.approx(crossing(user, "Anxiety", "Discomfort"), abs=4)
    assert "Anxiety → Discomfort\t−0.436" in user.press_button("Table", "#lagged-curves-save").text(
        "#picture-table"
    )
    assert user.requests == []
    saved = (
        user.press_button("Close").download(lambda: user.press_button("SVG", "#lagged-curves-save")).decode()
    )
    assert all(text in saved for text in ("−0.44", "after 6 min", "From (cause)", NAMES[3]))


def test_the_grid_is_saved_with_its_headings(user):
    saved = user.download(lambda: user.press_button("SVG", "#lagged-curves-save")).decode()
    assert all(text in saved for text in ("From (cause)", "To (outcome)", "Δt (hours)"))


def test_look_closer_starts_with_the_strongest_effect(user):
    assert user.text("#detail h2") == "Look closer: Anxiety → Discomfort"
    assert user.number("#effect-total") == pytest.approx(expm(STRESS * user.dt())[3, 1], abs=1e-3)
    assert not user.has("#drift-grid td.selected")
    assert user.open_matrix(-np.eye(2)).text("#detail h2") == "Look closer"


def in_view(user, *ids):
    boxes = [user.page.locator(f"#{id}").bounding_box() for id in ids]
    return all(
        box["y"] >= 0 and box["y"] + box["height"] <= user.page.viewport_size["height"] for box in boxes
    )


@pytest.mark.parametrize(("width", "height"), [(1024, 640), (1280, 720), (1440, 900)])
def test_the_controls_and_what_they_change_are_in_view_together(user, width, height):
    views = ("drift-grid", "dt-slider", "ct-network", "dt-network", "lagged-curves", "centrality-curves")
    user.page.set_viewport_size({"width": width, "height": height})
    assert in_view(user.settle(), *views, "effect-total")
    assert in_view(user.type_cell(0, 1, "2"), *views, "effect-total")


def test_the_controls_stay_in_view_while_a_large_model_scrolls(user):
    user.page.set_viewport_size({"width": 1024, "height": 640})
    user.open_matrix(np.random.default_rng(0).normal(0, 0.1, (30, 30)) - np.eye(30)).press_button("Heatmap")
    user.page.evaluate("scrollTo(0, document.body.scrollHeight)")
    assert user.page.evaluate("scrollY") > 100
    assert in_view(user.settle(), "drift-grid", "dt-slider", "lagged-curves")
