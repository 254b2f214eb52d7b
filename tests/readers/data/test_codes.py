"""Numbers that stand for a missing value, and real ones that look like them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ctdash import read_data
from ctdash.readers.data import DataChoices, to_series
from ctdash.readers.data.codes import DoubtfulCodesError

DIARIES = Path(__file__).parent / "diaries"


def ratings(low, high, n_items=1, seed=0):
    values = np.random.default_rng(seed).integers(low, high + 1, (120, n_items))
    return pd.DataFrame(values, columns=[*"abc"][:n_items], dtype=float)


def read(frame, **choices):
    return to_series(frame.assign(t=range(len(frame))), DataChoices("t", frame.columns, **choices))


def answered(frame):
    """As read once any question is answered with “it means missing”."""
    try:
        return read(frame)
    except DoubtfulCodesError as asked:
        return read(frame, missing=asked.codes)


def assert_same(series, clean):
    expected = read(clean)
    np.testing.assert_array_equal(series.times, expected.times)
    np.testing.assert_array_equal(series.values, expected.values)
    assert series.scale_ends == expected.scale_ends


def test_minus_one_at_skipped_prompts():
    frame = read_data(DIARIES / "diary_minus_one.csv")
    series = to_series(frame, DataChoices("answered", ("worry", "tension")))
    np.testing.assert_array_equal(series.values, frame.loc[frame.worry != -1, ["worry", "tension"]])
    assert (len(series.times), series.scale_ends) == (123, ((0, 100), (0, 100)))
    stated = DataChoices("answered", ("worry", "tension"), scales={"worry": (-1, 100), "tension": (-1, 100)})
    assert len(to_series(frame, stated).times) == 150


@pytest.mark.parametrize("n_items", [1, 3])
@pytest.mark.parametrize("n_cells", [1, 4, 30])
@pytest.mark.parametrize(
    ("ends", "codes"),
    [
        ((1, 5), [-1, 9, -9, 77, 88, 99, -99, 999]),
        ((1, 7), [-1, 9, -9, 77, 88, 99, -99, 999]),
        ((0, 6), [-1, -9, 88, 99]),
        ((0, 10), [-1, -9, 88, 99]),
        ((-3, 3), [-9, 9, 99, -99]),
        ((0, 100), [-1, -9, -99, 999, 888]),
    ],
)
def test_a_customary_code_is_never_a_score(ends, codes, n_cells, n_items):
    clean = ratings(*ends, n_items)
    is_code = np.random.default_rng(1).random(clean.shape).argsort(axis=0) < n_cells
    for code in codes:
        assert_same(answered(clean.mask(is_code, code)), clean.mask(is_code))


@pytest.mark.parametrize(
    ("ends", "code"), [((1, 5), 8), ((1, 7), -2), ((1, 7), 11), ((0, 100), -4), ((0, 100), 254)]
)
def test_any_frequent_lone_value_is_asked_about(ends, code):
    clean = ratings(*ends)
    frame = clean.mask(clean.index.to_series() % 6 == 1, code, axis=0)
    with pytest.raises(DoubtfulCodesError, match=f"row 1.*={code}"):
        read(frame)
    assert_same(answered(frame), frame.mask(frame == code))
    assert_same(read(frame, scales={"a": ends}), frame.mask(frame == code))
    np.testing.assert_array_equal(read(frame, missing="NA").values, frame)


def test_a_rarely_used_negative_side_is_no_code():
    frame = ratings(0, 4, 3)
    frame.loc[3, "a"] = frame.loc[9, "b"] = frame.loc[20, "c"] = -1
    with pytest.raises(DoubtfulCodesError):
        read(frame)
    frame.loc[30, "c"] = -2
    np.testing.assert_array_equal(read(frame).values, frame)


def test_a_late_wave_is_no_code():
    waves = np.tile([0, 7, 14, 28, 77], 24)
    frame = ratings(1, 7).assign(day=waves, id=np.repeat(range(24), 5))
    np.testing.assert_array_equal(to_series(frame, DataChoices("day", "a", "id")).times, waves)


def test_one_question_covers_all_codes_and_spares_other_columns():
    frame = ratings(1, 5).assign(slider=np.arange(120) * 7 % 101)
    frame.loc[:19, "a"] = [8, 9] * 10
    with pytest.raises(DoubtfulCodesError, match="--missing=a=8 --missing=a=9"):
        read(frame)
    np.testing.assert_array_equal(answered(frame).values, frame.assign(a=frame.a.where(frame.a < 8)))


@pytest.mark.parametrize(
    ("ends", "code", "is_evident"), [((1, 7), 0, True), ((1, 5), 0, False), ((0, 3), -1, False)]
)
def test_a_value_next_to_the_scale_that_fills_whole_rows(ends, code, is_evident):
    frame = ratings(*ends, 3)
    frame[::8] = code
    if not is_evident:
        with pytest.raises(DoubtfulCodesError):
            read(frame)
    assert_same(read(frame) if is_evident else answered(frame), frame.mask(frame == code))


@pytest.mark.parametrize(
    "draw",
    [
        lambda z: (1.3 + z).round().clip(-3, 3),
        lambda z: (3 * z).round().clip(-3, 3),
        lambda z: (2.5 + z).round().clip(1, 7),
        lambda z: (3 + 1.5 * z).round().clip(0, 6),
        lambda z: (5 + 2 * z).round().clip(1, 10),
        lambda z: (15 + 25 * z).round().clip(0, 100),
        lambda z: np.exp(1 + z).round(),
        lambda z: 15 * np.exp(z).round(),
    ],
)
def test_real_scores_stay(draw):
    for seed in range(30):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(
            draw(0.8 * rng.normal(size=(120, 1)) + 0.6 * rng.normal(size=(120, 3))), columns=[*"abc"]
        )
        np.testing.assert_array_equal(read(frame, keep_odd=True).values, frame)
