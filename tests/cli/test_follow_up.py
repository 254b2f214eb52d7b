import json
from dataclasses import replace

import numpy as np
import pytest

import ctdash
from tests.fitting.follow_up.diaries import COLUMNS, diary


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, frame = tmp_path_factory.mktemp("follow-up"), diary()
    model = ctdash.fit(frame[:168], **COLUMNS, events="walk").model
    calm = ctdash.Scenario((ctdash.Press("stress", -15),), name="Calm")
    ctdash.save_model(replace(model, scenarios=[calm]), folder / "old.json")
    frame.to_csv(folder / "longer.csv", index=False)
    frame.drop(columns="walk").to_csv(folder / "other.csv", index=False)
    return folder / "old.json", folder / "longer.csv", folder / "other.csv"


def test_a_refit_says_what_changed_and_saves_the_model(files, printed, tmp_path):
    text = printed("refit", *files[:2], "--output", tmp_path / "new.json")
    assert "There are 84 new reports" in text
    assert "Share in the band" in text
    new = ctdash.read_model(tmp_path / "new.json")
    assert (new.recipe.rows, new.scenarios[0].name) == (252, "Calm")
    found = json.loads(printed("refit", *files[:2], "--scenario", "calm", "--json"))
    held = ctdash.read_model(files[0]).profiles[0].mean - 15
    assert found["expected"]["difference"][0] == pytest.approx(diary()["stress"][168:].mean() - held)
    assert found["variables"][0]["level"] == new.profiles[0].mean


def test_a_refit_loses_nothing_to_a_slip(files, refusal):
    before = files[0].read_bytes()
    assert "lacks the column “walk”" in refusal("refit", files[0], files[2])
    assert "is the earlier model" in refusal("refit", *files[:2], "--output", files[0])
    assert "Choose from “Calm”" in refusal("refit", *files[:2], "--scenario", "Rest")
    assert files[0].read_bytes() == before


def test_a_scenario_starts_from_the_latest_reports(files, printed, refusal):
    found = json.loads(
        printed("intervene", files[0], "--from-latest", "--present", "worry=3", "--dt", "0", "--json")
    )
    np.testing.assert_allclose(found["at"][0]["state"], [ctdash.read_model(files[0]).latest[0], 3])
    assert "does not know its latest reports" in refusal("intervene", "example:stress", "--from-latest")


def test_the_lingering_has_a_row_for_each_window(files, printed):
    arguments = "lingering", files[1], "--time", "time", "--variables", "stress,worry"
    assert "overlap by about half" in " ".join(printed(*arguments).split())
    found = json.loads(printed(*arguments, "--json"))
    assert np.shape(found["half_life"]["upper"]) == np.shape(found["windows"]) == (4, 2)
