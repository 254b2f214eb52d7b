import numpy as np
import pytest

import ctdash


def rows(user, id):
    cells = user.page.eval_on_selector_all(
        f"#{id} tbody tr",
        "rows => rows.map(row => [...row.children].map(c => c.querySelector('input')?.value ?? c.innerText))",
    )
    return {
        name: [float(text.replace("−", "-").replace(",", "") or "nan") for text in rest]
        for name, *rest in cells
    }


def test_parameters_convert_both_ways(new_person):
    user = new_person().visit("?page=learn&lesson=change-scores")
    assert rows(user, "conversions")["Effect X → X"] == [-0.41, 0.664, -0.336]
    assert rows(user, "conversions")["Error variance, X"] == [1, 0.682, 0.682]
    assert rows(user.slide("#control-dt", 4), "conversions")["Effect X → X"] == [-0.41, 0.194, -0.202]
    expected = [-0.402, 0.2, -0.2]
    assert rows(user.enter("#number-0-2", "-0,2"), "conversions")["Effect X → X"] == expected
    user.enter("#number-0-2", "-0.5")
    assert "No real drift matrix exists" in user.text("#lesson-controls")
    assert rows(user, "conversions")["Effect X → X"][:2] == expected[:2]
    user.slide("#control-dt", 1).press_button("Two")
    assert rows(user, "conversions")["Effect X → Y"] == [0.17, 0.106, 0.106]
    assert user.curves("chord")["Autoregressive"]["y"] == pytest.approx([0.106], abs=5e-4)


@pytest.mark.parametrize("drift", [[[0.2]], [[-1, 0], [0.5, -2]], np.eye(12, k=-1) - np.eye(12)])
def test_the_users_model_is_converted(new_person, drift):
    user = new_person().visit().open_matrix(drift).click("text=Learn")
    user.choose("#lessons", "3a. Change scores").click("#own-model")
    dt = float(user.page.input_value("#control-dt"))
    rate = drift[0][0]
    (found,) = rows(user, "conversions").values()
    assert found == pytest.approx([rate, np.exp(rate * dt), np.expm1(rate * dt) / dt], rel=5e-3)


def test_memory_grows_as_published(new_person):
    user = new_person().visit("?page=learn&lesson=change-curves")
    assert rows(user, "second-wave")["Memory"] == [28.26, 35.04]
    assert rows(user.slide("#control-strength", 0), "second-wave")["Memory"] == [36.5, 36.5]
    user.slide("#control-strength", 1).press_button("Proportional").press_button("Memory and a skill")
    curves = user.curves("change-curves")
    assert curves["Memory"]["y"][-1] == pytest.approx(34.12 * np.exp(0.64))
    assert curves["Skill, change scores"]["y"][1] == pytest.approx(curves["Skill"]["y"][11])


def test_a_panel_is_fitted_four_ways(new_person):
    user = new_person().visit("?page=learn&lesson=unequal-intervals")
    panel = ctdash.draw_panel(
        ctdash.Model([[-0.4]], diffusion=[[1]]), seed=1, start_mean=2, start_covariance=2
    )
    _, stepped, *shown = rows(user, "four-fits").values()
    assert stepped[0] == -0.33
    expected = ctdash.fit_four_ways(panel).to_frame()
    assert [row[0] for row in shown] == pytest.approx([-0.48, -0.25, -0.33, -0.40], abs=0.03)
    assert [row[4] for row in shown] == pytest.approx(expected["minus2ll"].tolist(), abs=0.006)
    assert [row[5] > 0 for row in shown] == [True, True, False, False]
    _, _, *shown = rows(user.choose("#control-design", "Each their own, 1 to 4"), "four-fits").values()
    assert [row[5] > 0 for row in shown] == [True, True, True, False]
