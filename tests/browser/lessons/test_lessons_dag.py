import numpy as np
import pytest

import ctdash


@pytest.fixture
def student(new_person):
    return new_person().visit("?page=learn&lesson=dag")


def rows(user, id):
    lines = user.text(f"#{id} tbody").strip().splitlines()
    return {line.split("\t")[0]: line.split("\t")[1:] for line in lines}


def test_the_chain_shows_its_false_arrows(student):
    arrows = rows(student, "dag-arrows")
    assert arrows["X1(2) → X4(10)"] == ["−2.54", "−0.0597", "No"]
    assert arrows["X2(5) → X4(10)"] == ["21.54", "0.836", "No"]
    assert arrows["X3(5) → X4(10)"] == ["4.823", "0.596", "Yes"]
    assert set(student.arrows("dag-mechanism")) == {("X1", "X2"), ("X2", "X3"), ("X3", "X4")}
    drawn = student.curves("dag-measurements")
    assert {name for name in drawn if name.endswith("false")} == {
        f"{name}, false" for name, cells in arrows.items() if cells[-1] == "No"
    }
    arrow = drawn["X1(2) → X4(10)"]
    assert (arrow["x"][0], arrow["x"][-1], np.argmax(arrow["marker"]["size"])) == (2, 10, len(arrow["x"]) - 1)
    curve = student.curves("dag-waves")["X1 → X3"]
    np.testing.assert_allclose(curve["y"], np.array(curve["x"]) / 2)


def test_a_process_can_be_unmeasured_or_measured_twice(student):
    student.choose("#control-unmeasured", "X2")
    assert rows(student, "dag-arrows")["X1(2) → X4(10)"][0] == "19.63"
    student.choose("#control-twice", "X3").slide("#control-again", 9)
    assert "X3(9) → X4(10)" in rows(student, "dag-arrows")


@pytest.mark.parametrize(
    ("control", "time", "words"), [("again", 5, "measured twice at time 5"), ("time-0", 0, "singular")]
)
def test_impossible_times_keep_the_last_figure(student, control, time, words):
    before = rows(student.choose("#control-twice", "X3"), "dag-arrows")
    student.slide(f"#control-{control}", time)
    assert words in student.text("#lesson-controls")
    assert rows(student, "dag-arrows") == before


def test_it_runs_on_the_users_model_once_that_has_a_diffusion(new_person, tmp_path):
    user = new_person().visit("?page=learn&lesson=dag").click("#own-model")
    assert "no diffusion" in user.text("#lesson-controls")
    model = ctdash.Model([[-1, 0], [0.8, -1]], ["a", "<b>b"], np.eye(2))
    ctdash.save_model(model, tmp_path / "pair.json")
    user.upload(tmp_path / "pair.json").click("#accept").visit("?page=learn&lesson=dag").click("#own-model")
    user.slide("#control-time-0", 1).slide("#control-time-1", 0)
    expected = ctdash.implied_regression(model, ("a", 1), [("<b>b", 0)]).coefficients[0]
    coefficient, _, real = rows(user, "dag-arrows")["<b>b(0) → a(1)"]
    assert (float(coefficient), real) == (pytest.approx(expected, rel=1e-3), "No")


def test_aspirin_seems_to_act_directly(new_person):
    user = new_person().visit("?page=learn&lesson=aspirin")
    assert (user.text("#aspirin-share"), user.number("#aspirin-total")) == ("15.9%", -0.425)
    assert rows(user, "aspirin-published")["Slowest (1/6)"] == ["−0.187", "59.6%", "60%", "88.4%", "92%"]
    assert user.curves("aspirin-by-time")["Slower (1/3)"]["y"][-1] == pytest.approx(74.6, abs=0.05)
    assert user.slide("#control-time", 5).text("#aspirin-share") == "21.6%"
    assert user.press_button("10", "#control-count").text("#aspirin-share") == "91.5%"
    user.press_button("1", "#control-count").slide("#control-speed", 0.33)
    assert user.curves("aspirin-by-speed")["Your study"]["y"][0] == pytest.approx(74.6, abs=0.5)
