"""The Fit page's odd rows, scales and merged scores."""

from pathlib import Path

import pytest

DIARIES = Path(__file__).parents[1] / "readers" / "data" / "diaries"
PATIENT = Path(__file__).parents[3] / "shared" / "data" / "raw" / "fisher_P010.RData"
BOX = '#odd-rows [aria-label="Leave it out"]'


@pytest.fixture
def analyst(new_person):
    return new_person().visit("?page=fit")


def open_diary(user, kind):
    return user.upload(DIARIES / f"diary_{kind}.csv", id="open-data")


def test_an_odd_row_can_be_kept_in_one_file_only(analyst):
    assert "Row 72 (“1970-01-01 01:00:00”)" in open_diary(analyst, "1970").text("#odd-rows")
    assert analyst.page.is_checked(BOX) and "158 of 159" in analyst.text("#rows-used")
    assert "159 of 159" in analyst.click(BOX).text("#rows-used")
    assert not analyst.reload().page.is_checked(BOX)
    assert "row 72: “555”" in open_diary(analyst, "typo_555").text("#odd-rows")
    assert analyst.page.is_checked(BOX)
    assert not open_diary(analyst, "clean").has("#odd-rows")


def test_a_scale_is_proposed_and_can_be_changed(analyst):
    worry = '[aria-label="Scale of worry"]'
    assert open_diary(analyst, "clean").click("#scale-choices summary").page.input_value(worry) == "0 to 100"
    assert "must go up" in analyst.enter(worry, "7 to 1").text("#scales-error")
    assert "Correct the scale" in analyst.enter(worry, "1-7").text("#data-problem")
    assert "outside the scale of 0 to 70" in analyst.enter(worry, "0:70").text("#odd-rows")
    analyst.press_button("Keep all").click(f"{BOX} >> nth=0")
    assert [box.is_checked() for box in analyst.page.locator(BOX).all()][:2] == [True, False]
    assert analyst.enter(worry, "").page.input_value(worry) == "0 to 100"
    analyst.enter('[aria-label="Scale of all variables"]', "0 to 120")
    assert analyst.page.input_value('[aria-label="Scale of tension"]') == "0 to 120"


def test_items_are_merged_into_a_named_score(analyst):
    name = '[aria-label="Name of the score"]'
    open_diary(analyst, "clean").click("#merge-choices summary").choose("#add-score", "worry")
    analyst.choose('[aria-label="Add an item…"]', "cheerful").enter(name, "<b>Low</b> mood")
    assert analyst.text("#chosen-variables") == "tension, <b>Low</b> mood"
    assert "“cheerful”, on a scale" in analyst.text("#results")
    analyst.click('.score [aria-label="cheerful"] input')
    assert "“cheerful” (reversed on 0 to 100)" in analyst.text("#results")
    assert "no column has" in analyst.enter(name, "Tension").text("#merge-error")
    assert analyst.click("#no-variables").text("#chosen-variables") == "<b>Low</b> mood"
    assert analyst.click('.score [title^="Remove"]').text("#chosen-variables") == "none yet"
    assert analyst.click("#all-variables").text("#chosen-variables") == "worry, tension, cheerful"


def test_persons_are_found_by_their_series_and_never_mixed_unasked(analyst):
    analyst.upload(DIARIES / "study_token_id.csv", id="open-data")
    assert analyst.text("#understood") == "8 persons, 10 days, 4 reports a day."
    assert "“session” tell persons apart?" in analyst.choose("#id-column", "one person").text("#data-problem")
    assert analyst.click("#ask-id").text("#understood").startswith("8 persons")
    analyst.choose("#id-column", "one person").click("#ask-one-person")
    assert analyst.reload().text("#understood").startswith("1 person")


def test_the_times_of_the_parts_of_the_day_are_asked_for(analyst):
    assert "At about what time" in open_diary(analyst, "parts_of_day").text("#data-problem")
    for part, time in ("am", "8"), ("mid", "13:30"), ("pm", "8 pm"):
        analyst.enter(f'#results [aria-label="Time of {part}"]', time)
    assert analyst.text("#understood") == "1 person, 20 days, 3 reports a day."


@pytest.mark.skipif(not PATIENT.exists(), reason="the public data sets are not beside the checkout")
def test_a_workspace_opens_at_its_reports(analyst):
    assert analyst.upload(PATIENT, id="open-data").page.input_value("#data-sheet") == "data"
    assert len(analyst.click("#all-variables").text("#chosen-variables").split(", ")) == 23
    assert "108 of 127 rows" in analyst.text("#rows-used")
    assert "data (127 rows, 34 columns)" in analyst.text("#data-sheet")
    assert analyst.choose("#data-sheet", "trim (127 rows, 21 columns)").has("#ask-row-order")


def test_the_order_of_answers_is_confirmed_and_can_be_changed(analyst):
    def order():
        return analyst.page.locator("#answers li > span:first-child").all_inner_texts()

    assert "are words" in open_diary(analyst, "text_answers").text("#data-problem")
    assert order() == ["Not at all", "A little", "Moderately", "Quite a bit", "Extremely"]
    analyst.click('[title="Move “A little” up"]').click("#confirm-answers")
    assert "1 = A little, 2 = Not at all, 3 = Moderately" in analyst.reload().text("#results")
    analyst.click("#answer-choices summary").press_button("Change").click("#reverse-answers")
    assert order() == ["Extremely", "Quite a bit", "Moderately", "Not at all", "A little"]


def test_questions_get_names_that_the_model_keeps(analyst):
    name = '[aria-label="Name of worried"]'
    assert open_diary(analyst, "question_headers").text("#chosen-variables") == "worried, tense, cheerful"
    assert "how worried do you feel?" in analyst.click("#name-choices summary").text("#name-choices")
    assert "another column" in analyst.enter(name, "tense").text("#names-error")
    assert analyst.enter(name, "Worry").text("#chosen-variables") == "Worry, tense, cheerful"
    assert "Worry" in analyst.click("#fit").text("#findings")


def test_the_page_asks_what_a_file_leaves_open(analyst):
    assert "159 of 159" in open_diary(analyst, "no_time").click("#ask-row-order").text("#rows-used")
    open_diary(analyst, "id_case").choose("#ask-id-case", "are the same person")
    assert "2 persons" in analyst.text("#rows-used")
    assert "60 of 60" in open_diary(analyst, "days_restart").enter("#ask-beep-hours", "3").text("#rows-used")
    open_diary(analyst, "row_per_question").click("#reading-choices summary")
    assert "by the clock of America/New_York" in analyst.choose("#time-zone", "America/New York").text(
        "#results"
    )


def test_a_refused_file_is_named_above_the_one_that_stays_open(new_person):
    user = (
        new_person().visit("?page=fit").upload(b"time,a,b\n1,2,3\n2,3,5\n3,1,1\n", "first.csv", "open-data")
    )
    user.upload(b"%PDF-1.7 \x00\x01\x02", "second.pdf", "open-data")
    assert user.text("#data-error").startswith("“second.pdf” was not opened. ")
    assert user.text("#data-error + .caption") == "first.csv"


def test_two_answers_can_share_a_score(analyst):
    open_diary(analyst, "mood_and_activities").click('[title="Score “bad” as the one above"]')
    assert "1 = awful = bad, 2 = meh" in analyst.click("#confirm-answers").text("#results")
    analyst.click("#answer-choices summary").press_button("Change")
    analyst.click('[title="Score “awful = bad” apart"]').click("#confirm-answers")
    assert "1 = awful, 2 = bad" in analyst.text("#results")


@pytest.mark.parametrize(
    ("answer", "used"), [("#codes-missing", "123 of 150"), ("#codes-real", "150 of 150")]
)
def test_a_doubtful_code_is_one_question(analyst, tmp_path, answer, used):
    lines = (DIARIES / "diary_minus_one.csv").read_text().splitlines()
    (file := tmp_path / "worry.csv").write_text("\n".join(line.rpartition(",")[0] for line in lines))
    assert "missing answer?" in analyst.upload(file, id="open-data").text("#data-problem")
    assert used in analyst.click(answer).reload().text("#rows-used")


def test_a_daily_item_can_be_put_at_the_last_report(analyst):
    assert "day’s first report" in open_diary(analyst, "daily_item").text("#results")
    analyst.click("#daily-choices summary").choose('[aria-label="When tired is asked"]', "the last")
    assert "day’s last report" in analyst.reload().text("#results")
    assert not open_diary(analyst, "clean").has("#daily-choices")
