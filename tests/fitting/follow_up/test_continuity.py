"""A file continues a model only if it holds the earlier reports."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ctdash
from ctdash import InputError
from ctdash.cli import main
from ctdash.exports.model_file import model_json
from tests.fitting.follow_up.diaries import COLUMNS, diary
from tests.fitting.follow_up.test_refit import saved

DIARY, OTHER, OLD = diary(21), diary(21, seed=1), 84
ANOTHER_PATIENT = OTHER.assign(time=DIARY["time"])
QUICK = {**COLUMNS, "method": "ml"}


@pytest.fixture(scope="module")
def earlier():
    return saved(ctdash.fit(DIARY[:OLD], **QUICK).model)


def changed(frame, row, column, value):
    frame = frame.copy()
    frame.loc[row, column] = value
    return frame


def test_another_patient_on_the_same_dates_is_refused_in_one_line(earlier, tmp_path, capsys):
    with pytest.raises(InputError, match=r"^The earlier reports in this file differ.*same_diary=True\)\.$"):
        ctdash.refit(earlier, ANOTHER_PATIENT)
    ctdash.save_model(earlier, tmp_path / "first.json")
    DIARY[OLD:].to_csv(tmp_path / "new.csv", index=False)
    command = ["refit", str(tmp_path / "first.json"), str(tmp_path / "new.csv")]
    assert main(command) != 0
    assert "none of the model’s 84 reports" in capsys.readouterr().err
    assert main([*command, "--same-diary"]) == 0
    assert "share" not in capsys.readouterr().out.replace("share in the band", "")


EXPORTS = {
    "rows in another order": DIARY.sample(frac=1, random_state=0),
    "more columns, in another order": DIARY.assign(sleep=7, note="x").iloc[:, ::-1],
    "day first": DIARY.assign(time=pd.to_datetime(DIARY["time"]).dt.strftime("%d/%m/%Y %H:%M")),
    "with an offset": DIARY.assign(time=DIARY["time"].str.replace(" ", "T") + ":00+01:00"),
    "two exports pasted together": pd.concat([DIARY[:OLD], DIARY[60:]], ignore_index=True),
    "a new row dated 1970": changed(DIARY, 100, "time", "1970-01-01 00:00"),
    "single precision": DIARY.astype({"stress": "float32"}),
}


@pytest.mark.parametrize("kind", EXPORTS)
def test_another_export_of_the_same_diary_continues_it(earlier, kind, tmp_path):
    EXPORTS[kind].to_csv(tmp_path / "later.csv", index=False, sep=";", decimal=",", na_rep="NA")
    found = ctdash.refit(earlier, tmp_path / "later.csv")
    assert (found.continuity, "share the earlier reports" in found.caveat) == ("same", True)


def test_a_spreadsheet_may_drop_the_seconds():
    twice = DIARY[10:11].assign(time=DIARY["time"][10] + ":50", stress=1.0)
    exact = pd.concat([DIARY.assign(time=DIARY["time"] + ":20"), twice]).sort_values(
        "time", ignore_index=True
    )
    found = ctdash.refit(
        ctdash.fit(exact[: OLD + 1], **QUICK).model, exact.assign(time=exact["time"].str[:-3])
    )
    assert (found.continuity, found.new_rows) == ("same", len(DIARY) - OLD)


def test_a_period_that_was_found_by_the_order_of_the_rows_is_remembered():
    frame = DIARY.assign(time=DIARY.index % 60, period=DIARY.index // 60)
    model = ctdash.fit(frame[:OLD], **QUICK).model
    assert ctdash.refit(model, frame.sample(frac=1, random_state=0)).continuity == "same"


def test_what_is_made_of_the_cells_may_change():
    frame = changed(changed(DIARY, 5, "stress", 555), 9, "worry", 7)
    model = ctdash.fit(frame[:OLD], **QUICK, keep_odd=True).model
    for now in ({"keep_odd": False}, {"missing": ["7"]}, {"variables": ["worry"]}, {"since": "2024-01-03"}):
        assert ctdash.refit(model, frame, **now).continuity == "same"


@pytest.mark.parametrize(
    "frame", [changed(DIARY, 0, "worry", 50), changed(DIARY, OLD - 1, "stress", np.nan), DIARY.drop(40)]
)
def test_a_correction_needs_the_users_word_and_is_not_said_to_share_the_reports(earlier, frame):
    with pytest.raises(InputError, match="differ"):
        ctdash.refit(earlier, frame)
    found = ctdash.refit(earlier, frame, same_diary=True)
    assert ("You said" in found.notes[0], "share" in found.caveat) == (True, False)


def test_persons_and_parts_are_each_known_by_their_own_reports():
    frame = pd.concat([diary(14, seed).assign(id=f"p{seed}", arm=seed % 2) for seed in range(6)])
    first, swapped = frame[frame.index < 60], frame.replace({"id": {"p1": "p3", "p3": "p1"}})
    joined = pd.concat([frame, diary(14, 9).assign(id="p00", arm=1)])
    pooled = ctdash.fit(first, **COLUMNS, id="id")
    each = ctdash.fit_each(first, **QUICK, id="id").fits
    arms = ctdash.fit_split(first, **QUICK, id="id", by="arm").fits
    for model in (pooled.model, pooled.persons["p1"], each["p1"].model, arms["1"].model):
        assert ctdash.refit(saved(model), joined, method="ml").continuity == "same"
        with pytest.raises(InputError, match="differ"):
            ctdash.refit(saved(model), swapped)
    for model in (pooled.persons["p2"], each["p2"].model, arms["0"].model):
        assert ctdash.refit(model, swapped, method="ml").continuity == "same"
    with pytest.raises(InputError, match="differ"):
        ctdash.refit(each["p1"].model, frame, keep="p2")
    with pytest.raises(InputError, match="of one person, but these rows are of 6"):
        ctdash.refit(each["p1"].model, frame, keep=())
    assert '"p1"' not in model_json(pooled.model)


def test_answers_that_could_be_guessed_get_no_fingerprint(earlier):
    floored = DIARY[:OLD].assign(stress=1 + (DIARY.index[:OLD] % 20 == 3))
    assert ctdash.fit(floored, "time", ["stress"], method="ml").model.recipe.fingerprint is None
    mark, other = earlier.recipe.fingerprint, ctdash.fit(DIARY[:OLD], **COLUMNS).model.recipe.fingerprint
    assert (len(mark.digest), list(mark.counts.values())) == (6, [OLD])
    assert mark.salt != other.salt and mark.digest != other.digest


@pytest.mark.parametrize("method", ["bayes", "ml"])
def test_without_a_fingerprint_a_plainly_different_diary_is_refused_and_nothing_is_claimed(method):
    model = ctdash.fit(DIARY[:OLD], **COLUMNS, method=method).model
    model = replace(model, recipe=replace(model.recipe, fingerprint=None))
    found = ctdash.refit(model, DIARY)
    assert ("could not be checked" in found.notes[0], "share" in found.caveat) == (True, False)
    for frame in (OTHER, DIARY.assign(worry=DIARY["worry"] + 10), DIARY[30:], DIARY[OLD:]):
        with pytest.raises(InputError, match="another person’s"):
            ctdash.refit(model, frame)


@pytest.mark.parametrize("phases", [{"phase": "stage"}, {"phase_starts": ["2024-01-29"]}])
def test_only_the_new_days_are_refitted_without_the_earlier_phases(phases):
    reports = diary()
    is_new = reports.time >= "2024-02-05"
    earlier = ctdash.fit(reports[~is_new], **COLUMNS, events="walk", **phases).model
    found = ctdash.refit(earlier, reports[is_new], same_diary=True)
    assert [each.kind for each in found.model.inputs] == ["event"]
    assert any("no phases" in note for note in found.notes)
