"""What diary apps export gives the same reports as a clean file, or a question."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from ctdash import InputError, fit, read_data
from ctdash.readers.data import DataChoices, columns, propose, split_series, to_series
from ctdash.readers.data.choices import UnorderedAnswersError
from ctdash.readers.data.shaping.short_names import short_names

DIARIES = Path(__file__).with_name("diaries")
RAW = Path(__file__).parents[4] / "shared" / "data" / "raw"
ITEMS = ("worry", "tension", "cheerful")
ORDER = ("Not at all", "A little", "Moderately", "Quite a bit", "Extremely")
CLEAN = pd.read_csv(DIARIES / "diary_clean.csv", parse_dates=["timestamp"])
HOURS = ((CLEAN.timestamp - CLEAN.timestamp[0]) / pd.Timedelta(hours=1)).to_numpy()
needs_data = pytest.mark.skipif(not RAW.exists(), reason="The public data sets are absent.")


def diary(kind):
    return read_data(DIARIES / f"diary_{kind}.csv")


def saved(frame):
    return read_data(frame.to_csv(index=False).encode())


def proposed(frame, **more):
    return to_series(frame, replace(propose(frame), **more))


def assert_clean(series, names=ITEMS):
    assert series.variables == names
    assert_array_equal(series.values, CLEAN[list(ITEMS)])
    np.testing.assert_allclose(series.times, HOURS)


@pytest.mark.parametrize("kind", ["row_per_question", "multiple_choice"])
def test_an_export_reads_as_the_clean_file(kind):
    assert_clean(proposed(diary(kind)))


def test_rows_per_question_may_be_sorted_by_question_and_have_their_own_times():
    rows = CLEAN.melt("timestamp", var_name="Item name", value_name="Response")
    rows.loc[[3, 4], "Item name"] = ["WORRY", "worry."]
    assert_clean(proposed(saved(rows)))
    rows["timestamp"] += pd.to_timedelta(rows.index // len(CLEAN) * 40, unit="s")
    assert_clean(proposed(saved(rows.assign(rt=rows.index))))


def test_persons_under_an_unknown_heading_keep_their_own_answers():
    rows = CLEAN.melt("timestamp", var_name="question", value_name="answer")
    both = pd.concat([rows.assign(who="ann").iloc[1:], rows.assign(who="bo", answer=rows.answer + 1)])
    ann, bo = proposed(saved(both), id="who").each_person()
    assert np.isnan(ann.values[0, ann.variables.index("worry")])
    assert_array_equal(ann.values[1:] + 1, bo.values[1:])


def test_na_and_none_are_questions_and_persons():
    rows = CLEAN.set_axis(["timestamp", "NA", "None", "cheerful"], axis=1)
    rows = pd.concat([rows.assign(id=id) for id in ("NA", "None")])
    for frame in rows, rows.melt(["id", "timestamp"], var_name="item", value_name="score"):
        series = proposed(saved(frame))
        assert series.persons == ("NA", "None")
        assert_clean(next(iter(series.each_person())), ("NA", "None", "cheerful"))


def test_an_item_beside_its_score_is_no_list_of_questions():
    frame = CLEAN.assign(item=np.resize(["tea", "walk"], len(CLEAN))).rename(columns={"worry": "score"})
    assert_clean(proposed(frame), ("score", *ITEMS[1:]))


def test_words_count_only_once_their_order_is_confirmed():
    frame = diary("text_answers")
    with pytest.raises(UnorderedAnswersError, match=" < ".join(ORDER)):
        proposed(frame)
    series = proposed(frame, answers=ORDER)
    assert series.values[:2].tolist() == [[3, 2, 4], [2, 2, 3]] and series.scale_ends == ((1, 5),) * 3
    assert proposed(frame, answers=ORDER[::-1]).values[0].tolist() == [3, 4, 2]
    with pytest.raises(UnorderedAnswersError, match="Quite a bit < Extremely"):
        proposed(frame, answers=ORDER[:-1])


def test_unknown_words_are_a_guess_and_numbered_ones_need_no_question():
    frame = diary("text_answers")
    with pytest.raises(UnorderedAnswersError, match="this is a guess"):
        proposed(frame.replace(dict(zip(ORDER, ["nada", "poco", "algo", "mucho", "todo"], strict=True))))
    numbered = frame.replace({text: f"{2 * k} - {text}" for k, text in enumerate(ORDER)})
    assert proposed(numbered).values[0].tolist() == [4, 2, 6]


def test_questions_get_short_names_that_can_be_changed():
    frame = diary("question_headers")
    assert_clean(proposed(frame), ("worried", "tense", "cheerful"))
    assert to_series(frame, DataChoices("timestamp", frame.columns[2])).variables == ("tense",)
    series = proposed(frame, rename={"worried": "Worry"}, scales={"Worry": (0, 120)})
    assert_clean(series, ("Worry", "tense", "cheerful"))
    assert series.scale_ends[0] == (0, 120)
    with pytest.raises(InputError, match="that of another column"):
        proposed(frame, rename={"worried": "Timestamp"})


@pytest.mark.parametrize(
    ("headers", "names"),
    [
        (["Right now I feel happy", "Right now I do not feel safe"], ["happy", "not safe"]),
        (["I am not at all worried about the future"], ["not worried future"]),
        (["I feel down and without any hope"], ["down without any hope"]),
        (["I feel tired, slow, heavy and not rested"], ["tired slow heavy not rested"]),
        (["How sad are you? （0 = not at all）"], ["sad"]),
        (["How worried are you about work?", "How worried are you about money?"], ["worried work", "worried money"]),
        (["Op dit moment voel ik me moe", "Op dit moment voel ik me somber"], ["moe", "somber"]),
        (["How sad are you? (morning)", "How sad are you? (evening)", "hours slept"], []),
    ],
)  # fmt: skip
def test_short_names_differ_and_keep_the_meaning(headers, names):
    assert list(short_names(headers).values()) == names


def test_a_number_alone_is_no_name():
    assert short_names([f"Feeling overwhelmed by daily demands {k}" for k in (1, 2)]) == {}


def test_periods_are_found_and_kept_apart():
    frame = diary("days_restart")
    series = proposed(frame, beep_hours=3)
    assert_array_equal(series.values, frame[list(ITEMS)])
    one = (24 * np.arange(6)[:, None] + 3 * np.arange(5)).ravel()
    assert_array_equal(series.times, [*one, *(one + 432)])  # A hundred intervals after hour 132.
    assert (len(series.intervals), series.intervals.max()) == (58, 12)
    parts = split_series(frame, replace(propose(frame), beep_hours=3), "period")
    assert_array_equal(parts["1"].times, one)
    mixed = frame.rename(columns={"period": "part"}).sort_values(["day", "beep"])
    with pytest.raises(InputError, match="--period part"):
        proposed(mixed, beep_hours=3)
    assert_array_equal(proposed(mixed, beep_hours=3, period="part").times, series.times)


def test_periods_are_as_likely_as_separate_runs_of_one_process():
    given = {"frame": diary("days_restart"), "time": ("day", "beep"), "variables": ITEMS[:2], "beep_hours": 3}
    apart = fit(**given, method="ml", id="period", traits=False, start="stationary")
    assert fit(**given, method="ml").minus2ll == pytest.approx(apart.minus2ll, abs=1e-3)


def test_periods_with_clock_times_are_not_shuffled_together():
    frame = diary("days_restart")
    frame["clock"] = [f"{6 + 3 * beep}:{10 + k % 47}" for k, beep in enumerate(frame.pop("beep"))]
    assert_array_equal(proposed(frame).values, frame[list(ITEMS)])


def test_phases_that_follow_each_other_are_no_periods():
    assert_clean(proposed(CLEAN.assign(timestamp=HOURS, phase=HOURS > 400)))


def test_rows_count_as_steps_on_request_and_so_do_skipped_ones():
    with pytest.raises(InputError, match="--row-order"):
        proposed(diary("no_time"))
    assert_array_equal(proposed(diary("no_time"), row_order=True).times, range(159))
    choices = DataChoices(variables="a", row_order=True)
    assert to_series(read_data(b"a,b\n1,2\n3,1\nNA,NA\n2,2\n"), choices).times.tolist() == [0, 1, 3]
    mixed = read_data(b"id,a\n1,2\n2,1\n1,\n2,5\n1,3\n")
    assert to_series(mixed, replace(choices, id="id")).times.tolist() == [0, 2, 0, 1]


def test_a_day_with_extra_reports_is_squeezed_and_a_wrong_spacing_is_named():
    rows = [(day, beep, beep % 3) for day in range(1, 9) for beep in range(1, 12 if day == 2 else 7)]
    frame, choices = pd.DataFrame(rows, columns=["day", "beep", "y"]), DataChoices(("day", "beep"), "y")
    times = to_series(frame, replace(choices, beep_hours=3)).times
    np.testing.assert_allclose(times[:18], [*range(0, 16, 3), *np.linspace(24, 39, 11), 48])
    with pytest.raises(InputError, match=r"at most 2\.39 hours"):
        to_series(frame, replace(choices, beep_hours=6))


def test_a_time_zone_gives_the_time_that_passed_and_the_local_clock():
    stamps = ["2024-03-30 21:00", "2024-03-31 09:00", "2024-10-27 02:30", "2024-10-27 09:30"]
    choices = DataChoices("t", "y", time_zone="Europe/Amsterdam")
    series = to_series(pd.DataFrame({"t": stamps, "y": range(4)}), choices)
    assert series.intervals[[0, 2]].tolist() == [11, 8]
    epoch = to_series(pd.DataFrame({"t": [1711828800, 1711868400], "y": [1, 2]}), choices)
    assert epoch.intervals.tolist() == [11]
    assert_array_equal(epoch.dates, np.array(stamps[:2], dtype="datetime64[s]"))
    with pytest.raises(InputError, match="no time zone “Mars”"):
        to_series(CLEAN, DataChoices("timestamp", ITEMS, time_zone="Mars"))


def test_ids_in_two_spellings_are_asked_about():
    frame = diary("id_case")
    with pytest.raises(InputError, match=r"“p1” and “P1”.*--id-case same"):
        proposed(frame)
    assert np.bincount(proposed(frame, id_case="same").person).tolist() == [80, 79]
    assert proposed(frame, id_case="different").persons == ("P1", "p1", "p2")
    assert proposed(frame.replace("P1", "p1."), id_case="same").persons == ("p1", "p2")
    assert proposed(frame.replace({"p1": "zo\u00eb", "P1": "zoe\u0308"})).persons == ("p2", "zoë")


def test_totals_are_no_person():
    frame = CLEAN.assign(timestamp=HOURS, id=np.where(HOURS < 400, "a", "b"))[["id", "timestamp", *ITEMS]]
    frame.loc[len(frame)] = ["Total", *frame.iloc[:, 1:].sum()]
    for table in frame, saved(frame):
        series = proposed(table)
        assert (series.persons, series.unusable, len(series.times)) == (("a", "b"), (), 159)


def test_placeholders_are_missing_and_bookkeeping_is_not_proposed():
    frame = diary("bookkeeping")
    series = proposed(frame)
    assert (series.variables, series.left_out) == (ITEMS, (("no values", 40),))
    # Under names that say nothing, by their values.
    others = frame.drop(columns="deltaUTC").rename(columns=lambda name: name.replace("_RT", "2"))
    assert propose(others.rename(columns={"elapsed": "run"})).variables == ITEMS
    assert not any(column.numeric or column.worded for column in columns(diary("multiple_choice"))[4:])


def test_raw_reports_are_preferred_to_a_larger_interpolated_table(tmp_path):
    even = np.arange(0, HOURS[-1], 2.0)
    smooth = {name: np.interp(even, HOURS, CLEAN[name]) for name in ITEMS}
    with pd.ExcelWriter(path := tmp_path / "both.xlsx") as book:
        pd.DataFrame({"time": even, **smooth}).to_excel(book, sheet_name="even", index=False)
        CLEAN.assign(timestamp=HOURS).rename(columns={"timestamp": "cumsumT"}).to_excel(
            book, sheet_name="raw", index=False
        )
    assert_clean(proposed(read_data(path)))


def test_the_choices_survive_json():
    choices = DataChoices(variables="Worry", rename={"pieker": "Worry"}, answers=ORDER, id_case="same")
    assert choices.variables == ("pieker",)
    assert DataChoices(**json.loads(json.dumps(asdict(choices)))) == choices


@needs_data
def test_public_exports():
    assert all(name.startswith("slider_") for name in propose(read_data(RAW / "mpath_example.csv")).variables)
    trial = proposed(read_data(RAW / "bringmann.txt"), beep_hours=1.5)
    assert (trial.period, len(trial.times)) == ("st_period", 11750)
    few = read_data(RAW / "fisher_P001.RData").iloc[:, [0, 1, 2, 3, *range(28, 34)]]
    assert propose(few).variables == ("energetic", "enthusiastic")


DATE, CLOCK = CLEAN.timestamp.dt.strftime("%Y-%m-%d"), CLEAN.timestamp.dt.strftime("%H:%M:%S")
SCORES, SCATTER = CLEAN[list(ITEMS)], np.random.default_rng(0).integers(1, 9, len(CLEAN))


@pytest.mark.parametrize(
    "other",
    [
        {"start_date": "2024-03-01"},
        {"joined": "2024-03-01 10:00:00"},
        {"uploaded_at": CLEAN.timestamp + pd.to_timedelta(SCATTER, unit="h")},
        {"bedtime": [f"22:{k}0" for k in SCATTER % 6]},
        {"response_time": [f"00:0{k}:10" for k in SCATTER]},
        {"Q_RecaptchaScore": SCATTER / 8, "Survey": SCATTER, "dur": SCATTER},
        {"place": np.array(["1", "2,3", "1,2,4"])[SCATTER % 3]},
    ],
    ids=lambda other: next(iter(other)),
)
def test_other_columns_are_not_taken_for_the_time_or_an_item(other):
    assert_clean(proposed(saved(pd.DataFrame({**other, "date": DATE, "clock": CLOCK, **SCORES}))))


def test_items_may_have_words_of_bookkeeping():
    names = ("no_energy", "general_condition", "sex_drive")
    assert_clean(proposed(saved(CLEAN.rename(columns=dict(zip(ITEMS, names, strict=True))))), names)


def test_items_are_proposed_where_most_prompts_were_skipped():
    frame = CLEAN.assign(gap=SCATTER)
    frame.loc[frame.index % 3 > 0, list(ITEMS)] = np.nan
    assert set(ITEMS) <= set(propose(frame).variables)


def test_the_long_table_of_pivot_longer():
    assert_clean(proposed(saved(CLEAN.melt("timestamp", var_name="name"))))


def two_persons(heading):
    later = CLEAN.assign(timestamp=CLEAN.timestamp + pd.Timedelta(minutes=50))
    return pd.concat([CLEAN.assign(**{heading: "a"}), later.assign(**{heading: "b"})], ignore_index=True)


@pytest.mark.parametrize("heading", ["Name", "ExternalReference", "RecipientEmail", "uid", "VP", "deelnemer"])
def test_persons_as_apps_head_them(heading):
    assert_clean(next(proposed(two_persons(heading)).each_person()))


def test_persons_are_not_mixed_without_a_word():
    with pytest.raises(InputError, match=r"2 persons, whose reports would be mixed.*--id participant"):
        proposed(two_persons("participant"), id=None)
    assert_clean(proposed(two_persons("participant"), id=None, where="participant", keep=("a",)))
    with pytest.raises(InputError, match="--id code"):
        proposed(two_persons("code"), id=None)


def test_a_clock_without_am_and_pm_is_refused():
    with pytest.raises(InputError, match="AM and PM seem to be missing"):
        proposed(SCORES.assign(date=DATE, time=CLEAN.timestamp.dt.strftime("%I:%M")))
    assert_clean(proposed(CLEAN.assign(timestamp=CLEAN.timestamp - pd.Timedelta(hours=8))))


def test_m_path_counts_seconds_by_the_local_clock():
    clock = pd.to_datetime(["2024-03-30 21:00", "2024-03-31 09:00", "2024-03-31 12:00"])
    seconds = (clock - pd.Timestamp(0)).total_seconds()
    frame = pd.DataFrame({"timeStampStart": seconds, "timeZoneOffset": 0, "mood": [1, 4, 2]})
    converted = frame.assign(timeStampStart=clock.tz_localize("UTC"))  # As by mpathr.
    written = frame.assign(timeStampStart=clock.strftime("%Y-%m-%dT%H:%M:%SZ"))
    forced = frame.assign(timeStampStart=clock.tz_localize("Europe/Amsterdam"))
    for each in frame, converted, written, forced:
        series = proposed(each, time_zone="Europe/Amsterdam")
        assert series.times.tolist() == [0, 11, 14]
        assert_array_equal(series.dates, clock.to_numpy())


def test_times_from_strptime_in_r():
    series = proposed(read_data(DIARIES.with_name("strptime.rds")))
    assert series.times.tolist() == [0, 9, 10.5]
    assert str(series.dates[0]) == "2024-03-30T23:00:00"


def test_a_question_loses_its_tag():
    headers = ["[1_VAS] How worried do you feel?", "[2_VAS] How tense do you feel?"]
    assert list(short_names(headers).values()) == ["worried", "tense"]
