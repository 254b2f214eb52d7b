import numpy as np
import pytest
from scipy.linalg import expm

STRESS = np.array([[-6, 1.25, 0, 5], [5.5, -2.5, 0, 0], [0, 5.9, -6, 0], [0, -7.3, 2.5, -6]])
NAMES = ["Stress", "Anxiety", "Self-Consciousness", "Discomfort"]


def shown_matrix(user, id, names=NAMES):
    matrix = np.zeros((len(names), len(names)))
    for (source, target), data in user.arrows(id).items():
        matrix[names.index(target), names.index(source)] = data["weight"]
    return matrix


def assert_every_view_shows(user, drift, names=NAMES):
    np.testing.assert_allclose(user.grid(), drift, atol=1e-3)
    np.testing.assert_allclose(shown_matrix(user, "ct-network", names), drift)
    np.testing.assert_allclose(shown_matrix(user, "dt-network", names), expm(drift * user.dt()), atol=1e-10)
    for name, curve in user.curves("centrality-curves").items():
        k = names.index(name)
        phi = expm(drift * curve["x"][30])
        assert curve["y"][30] == pytest.approx(phi[:, k].sum() - phi[k, k], abs=1e-10)


def test_opens_on_stress_discomfort_without_scrolling(user):
    assert user.names() == NAMES
    assert_every_view_shows(user, STRESS)
    assert user.arrows("ct-network")["Anxiety", "Discomfort"]["label"] == "−7.30"
    curve = user.curves("lagged-curves")["Anxiety → Discomfort"]
    np.testing.assert_allclose(curve["y"], [expm(STRESS * dt)[3, 1] for dt in curve["x"]], atol=1e-10)
    assert "Stable" in user.text("#stability")
    assert user.page.evaluate("document.documentElement.scrollHeight <= innerHeight")


def test_arrows_that_only_the_dt_network_has_are_marked(user):
    marked = {pair for pair, data in user.arrows("dt-network").items() if data["marked"]}
    assert marked == {(NAMES[i], NAMES[j]) for j, i in np.argwhere(STRESS == 0)}


def test_dragging_the_slider_asks_nothing_of_the_server(user):
    box, before = user.page.locator("#dt-slider").bounding_box(), user.dt()
    cursor = user.page.locator("#lagged-curves .cursor")
    left = cursor.bounding_box()["x"]
    user.requests.clear()
    user.page.mouse.move(box["x"] + box["width"] * 0.3, box["y"] + box["height"] / 2)
    user.page.mouse.down()
    user.page.mouse.move(box["x"] + box["width"] * 0.7, box["y"] + box["height"] / 2, steps=12)
    user.page.mouse.up()
    user.settle()
    assert user.dt() > before
    assert cursor.bounding_box()["x"] > left
    assert_every_view_shows(user, STRESS)
    assert user.requests == []


def test_a_typed_dt_is_exact(user):
    for typed, dt in [("0,123456", 0.123456), ("7.77", 7.77), ("0", 0), ("45 min", 0.75)]:
        assert user.enter("#dt-value", typed).dt() == dt
        assert_every_view_shows(user, STRESS)


def test_the_range_can_be_set_and_follows_the_model_again_when_blank(user):
    natural = user.page.get_attribute("#dt-slider", "max")
    user.enter("#dt-range", "0.2")
    assert user.page.get_attribute("#dt-slider", "max") == "0.2"
    assert user.dt() == 0.2
    user.enter("#dt-range", "")
    assert user.page.get_attribute("#dt-slider", "max") == natural


def test_play_moves_dt(user):
    before = user.dt()
    # Paused from within the page, before playing can come to its end.
    user.page.evaluate(
        """before => {
        const pause = () => (ctdash.dt.get() > before ? play.click() : requestAnimationFrame(pause));
        pause();
    }""",
        before,
    )
    user.click("#play").until(f"Number(document.getElementById('dt-value').value) > {before}")
    assert user.settle().text("#play") == "Play"
    assert user.dt() < float(user.page.get_attribute("#dt-slider", "max"))
    assert_every_view_shows(user, STRESS)


def test_edit_undo_and_redo(user):
    edited = STRESS.copy()
    edited[0, 2] = -1.75
    assert_every_view_shows(user.type_cell(0, 2, "-1,75"), edited)
    assert_every_view_shows(user.click("#undo"), STRESS)
    user.page.keyboard.press("Control+Shift+z")
    assert_every_view_shows(user.settle(), edited)


def test_quick_typing_loses_no_cell(user):
    user.click(user.cell(0, 0))
    for text in ("-3", "0.5", "0.25", "1", "2", "-4"):
        user.page.keyboard.type(text)
        user.page.keyboard.press("ArrowDown" if text == "-4" else "Tab")
    user.page.keyboard.type("1.5\n-7\n")
    edited = STRESS.copy()
    edited[0], edited[1, :2], edited[2:, 1] = [-3, 0.5, 0.25, 1], [2, -4], [1.5, -7]
    assert_every_view_shows(user.settle(), edited)


def test_pasting_a_block(user):
    user.click(user.cell(1, 1)).paste("-3,5\t0,5\r\n1\t−4\r\n")
    edited = STRESS.copy()
    edited[1:3, 1:3] = [[-3.5, 0.5], [1, -4]]
    assert_every_view_shows(user, edited)
    user.click(user.cell(3, 3)).paste("1\t2\n3\t4")
    assert "does not fit" in user.text("#grid-error")
    assert_every_view_shows(user, edited)


def test_add_rename_and_remove_variables(user):
    user.click("#add-variable").enter('[aria-label="Name of variable 5"]', "Sleep").type_cell(0, 4, "-2")
    user.page.hover('[aria-label="Name of variable 2"]')
    user.press_button("Remove Anxiety")
    drift = np.array([[-6, 0, 5, -2], [0, -6, 0, 0], [0, 2.5, -6, 0], [0, 0, 0, -6]])
    assert_every_view_shows(user, drift, ["Stress", "Self-Consciousness", "Discomfort", "Sleep"])


@pytest.mark.parametrize(("p", "scale"), [(23, 1), (12, 1 / 60), (4, 1 / 3600)])
def test_no_number_in_the_grid_is_cut(user, p, scale):
    drift = scale * (np.random.default_rng(p).normal(0, 0.05, (p, p)) - np.eye(p) / 2)
    drift[0, 1] = -4e-12
    user.page.set_viewport_size({"width": 1280, "height": 800})
    assert user.open_matrix(drift).text(user.cell(0, 1)) == "0"
    np.testing.assert_allclose(user.grid(), drift, atol=0.01 * scale)
    user.page.eval_on_selector("#drift-grid", "grid => { grid.scrollLeft = 17 }")
    cut = user.settle().page.eval_on_selector_all(
        "#drift-grid td > span",
        """numbers => numbers.filter(number => {
            const text = number.getBoundingClientRect(), grid = number.closest(".grid");
            const edges = [grid, grid.querySelector(".to")].map(each => each.getBoundingClientRect().right);
            const isCut = edges.some(edge => text.left + 2 < edge && edge < text.right - 2);
            return getComputedStyle(number).visibility === "visible" && (isCut || text.width > number.parentNode.clientWidth);
        }).map(number => number.textContent)""",
    )
    assert cut == []


def test_a_stated_unit_is_converted_and_a_missing_one_is_labelled(user):
    drift = user.enter("#dt-value", "0.5").grid()
    assert user.choose("#time-unit", "per day").text("#dt-words") == "30 min"
    np.testing.assert_allclose(user.grid(), 24 * drift, atol=0.5)
    assert "same process" in user.text("#notice")
    user.click("#undo").choose("#time-unit", "wrong unit?").choose("#time-unit", "per day")
    assert user.text("#dt-words") == "12 h" and "same numbers" in user.text("#notice")
    np.testing.assert_array_equal(user.grid(), drift)


def test_a_bad_cell_keeps_the_last_good_model(user):
    for typed, cause in [
        ("abc", "not a number"),
        ("", "blank"),
        ("NaN", "not a number"),
        ("1e300", "too large"),
        ("1e8", "overflow"),
    ]:
        user.type_cell(0, 1, typed).click(user.cell(2, 2))
        assert cause in user.text("#grid-error")
        assert_every_view_shows(user, STRESS)
    assert not user.type_cell(0, 1, "1").has("#grid-error")


def test_a_refused_cell_stays_listed_while_typing_goes_on(user):
    user.type_cell(0, 1, "2x").type_cell(0, 2, "3")
    assert "Anxiety → Stress" in user.text("#grid-error")


def test_a_network_that_has_moved_still_takes_clicks(user):
    user.tap("ct-network", "n0")
    user.page.add_style_tag(content="main { padding-top: 90px }")
    user.page.mouse.move(0, 0)
    assert user.tap("ct-network", "n1").text("#detail h2") == "Anxiety"


def test_a_repeated_name_is_refused(user):
    user.enter('[aria-label="Name of variable 2"]', "Stress")
    assert "used twice" in user.text("#grid-error")
    assert user.names() == NAMES


def test_an_unstable_model_is_shown_and_an_overflowing_dt_refused(user):
    user.type_cell(1, 1, "9").enter("#dt-value", "0.25").enter("#dt-value", "5000")
    assert "Unstable" in user.text("#stability")
    assert "overflow" in user.text("#interval-error")
    assert user.dt() == 0.25
    edited = STRESS.copy()
    edited[1, 1] = 9
    assert_every_view_shows(user, edited)


def click_curve(user):
    curve = user.press_button("Curves").curves("lagged-curves")["Anxiety → Discomfort"]
    lowest = int(curve["y"].argmin())
    x, y = user.page.eval_on_selector(
        "#lagged-curves .js-plotly-plot",
        """(plot, [x, y]) => {
            const {xaxis, yaxis} = plot._fullLayout, box = plot.getBoundingClientRect();
            return [box.x + xaxis._offset + xaxis.l2p(x), box.y + yaxis._offset + yaxis.l2p(y)];
        }""",
        [curve["x"][lowest], curve["y"][lowest]],
    )
    user.page.mouse.move(x, y)
    user.page.wait_for_selector("#lagged-curves .hovertext")
    user.page.mouse.click(x, y)
    user.settle()


@pytest.mark.parametrize(
    "select",
    [lambda user: user.click(user.cell(3, 1)), lambda user: user.tap("ct-network", "e1-3"), click_curve],
)
def test_selecting_a_cell_an_arrow_or_a_curve_highlights_all(user, select):
    user.enter("#dt-value", "0.1")
    select(user)
    assert user.page.get_attribute("#drift-grid td.selected", "data-cell") == "3,1"
    for network in ("ct-network", "dt-network"):
        assert [pair for pair, data in user.arrows(network).items() if data["selected"]] == [
            ("Anxiety", "Discomfort")
        ]
    bright = {name for name, curve in user.curves("lagged-curves").items() if curve["opacity"] == 1}
    assert bright == {f"Anxiety → Discomfort{part}" for part in ("", ", direct", ", indirect")}
    assert [user.number(f"#effect-{part}") for part in ("total", "direct", "indirect")] == [
        -0.436,
        -0.480,
        0.044,
    ]
    assert user.text("#effect-sentence") == "If Anxiety rises by 1, Discomfort is 0.44 lower after 6 min."


def test_selecting_a_node_shows_its_pulse_and_press(user):
    user.tap("dt-network", "n1")
    pressed = STRESS.copy()
    pressed[1] = 0
    for chart, drift in (("pulse-curves", STRESS), ("press-curves", pressed)):
        curve = user.curves(chart)["Discomfort"]
        np.testing.assert_allclose(curve["y"], [expm(drift * dt)[3, 1] for dt in curve["x"]], atol=1e-10)


def test_a_dragged_node_stays_and_moves_in_both_networks(user):
    x, y = user.place_of("ct-network", "n0")
    twin = user.place_of("dt-network", "n0")
    user.page.mouse.move(x, y)
    user.page.mouse.down()
    user.page.mouse.move(x + 60, y + 70, steps=5)
    user.page.mouse.up()
    user.settle().type_cell(0, 1, "1").reload()
    assert user.place_of("ct-network", "n0") == pytest.approx((x + 60, y + 70), abs=2)
    assert user.place_of("dt-network", "n0") == pytest.approx((twin[0] + 60, twin[1] + 70), abs=2)


def test_a_dense_model_shows_its_strongest_arrows_and_says_so(user):
    drift = np.random.default_rng(1).normal(0, 0.2, (12, 12)) - 2 * np.eye(12)
    user.open_matrix(drift)
    assert "hidden: 30 of 132" in user.text("#dt-network-note")
    cross = np.abs(expm(drift * user.dt())) * (1 - np.eye(12))
    shown = sorted(abs(data["weight"]) for data in user.arrows("dt-network").values())
    np.testing.assert_allclose(shown, np.sort(cross.ravel())[-30:])


def test_other_centrality_measures(user):
    user.enter("#dt-value", "0.1")
    for label, value in [("IEC", -0.0713395747), ("EI2", 0.9637725957), ("Betweenness", 3)]:
        curve = user.press_button(label).curves("centrality-curves")["Discomfort"]
        assert np.interp(0.1, curve["x"], curve["y"]) == pytest.approx(value)


def test_names_stay_text(user):
    name = '<b>x</b> %{y} a"b'
    user.enter('[aria-label="Name of variable 1"]', name).click(user.cell(1, 0))
    assert name in user.text("#effect-sentence")
    assert '&lt;b&gt;x&lt;/b&gt; %{y} a"b' in user.curves("centrality-curves")
    assert (name, "Anxiety") in user.arrows("ct-network")
