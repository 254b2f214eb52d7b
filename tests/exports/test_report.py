import html
import re
from dataclasses import replace

import numpy as np
import pytest

from ctdash import InputError, Model, Press, Profile, Pulse, Scenario, example, report
from ctdash.model.recipe import Recipe
from ctdash.wording.uncertainty import ASSUMPTIONS
from tests.analysis.cases import diary_model


def section(page, name):
    return re.search(f'<section id="{name}">(.*?)</section>', page, re.DOTALL)[1]


def text(markup):
    return " ".join(html.unescape(re.sub("<.*?>", " ", markup)).split())


def test_it_gives_the_known_answers_and_tries_them():
    page = report(replace(example("stress"), scenarios=()), 1.5)
    assert re.findall('class="answer">(.*?)<', page) == ["Lower Discomfort"] * 2 + ["Keep Stress steady"]
    # The published areas, 0.365 and 0.210, over 1.5 hours.
    assert f"Discomfort {0.365 / 1.5:.3f} ● Stress {0.210 / 1.5:.3f}" in text(section(page, "ranking"))
    assert section(page, "scenarios").count("<svg") == 2
    assert all(sentence in text(page) for sentence in ASSUMPTIONS)


def test_a_fitted_model_shows_its_doubts_and_needs_nothing_outside():
    model = example("one-person")
    page = report(model, 5)
    assert model.caveats[0] in text(section(page, "ranking"))
    assert "Chance best" in text(section(page, "ranking"))
    assert "fill-opacity: 0.13" in section(page, "scenarios")
    assert model.origin in text(page)
    assert not re.search(r'<script|src=|href="(?!data:|#)|url\((?!#)|@import', page)


def test_saved_scenarios_replace_the_suggested_ones():
    model = replace(example("stress"), scenarios=[Scenario([Pulse("Anxiety", -1, start=9)], name="A walk")])
    shown = section(report(model, 1.5), "scenarios")
    assert re.findall("<h3>(.*?)<", shown) == ["A walk"]
    assert float(re.findall(r">([\d.]+)</text>", shown.partition(">Time (")[0])[-1]) >= 9


def test_users_text_stays_text():
    tag = "<b>x</b>"
    scenario = Scenario([Pulse(tag, -1)], name=tag)
    model = Model([[-1, 0], [1, -1]], [tag, "y"], name=tag, origin=tag, caveats=[tag], scenarios=[scenario])
    page = report(model, 2, "y")
    assert tag not in page
    assert "&amp;lt;" not in page
    assert all(tag in text(section(page, name)) for name in ("network", "ranking", "scenarios", "limits"))


@pytest.mark.parametrize("p", [1, 2, 14])
def test_nothing_is_suggested_where_nothing_helps(p):
    page = report(Model(-np.eye(p)), 1)
    assert ("No single target helps" if p > 1 else "at least two variables") in page
    assert 'id="scenarios"' not in page


def test_a_scenario_that_overflows_leaves_the_others():
    scenarios = [Scenario([Press("Y2", 1)]), Scenario([Pulse("Y1", 1)])]
    shown = section(report(Model([[1, -2], [2, -3]], scenarios=scenarios), 1, until=2000), "scenarios")
    assert (shown.count("<svg"), shown.count('class="caveat"')) == (1, 1)


def test_a_suggested_scenario_moves_one_spread_the_better_way():
    model = Model([[-1, 0], [-1, -1]], profiles=[Profile(valence="better", spread=3), Profile()])
    shown = text(section(report(model, 2), "scenarios"))
    assert "Raise Y1 by 3 once" in shown
    assert "Y2 at −3" in shown


def test_a_diary_without_links_gets_what_it_does_show_and_no_suggestion():
    model = diary_model(2, 0, n=10, levels_at="on 10 May 2024")
    page = report(replace(model, drift=np.diag([-np.log(2) / 3, -0.4])), 8)
    # The stationary variance of the second is 0.8 / (2·0.4), beside a momentary one of 0.7.
    assert "Item 01 3 1 to 7 3 h 29% ● Item 02 3.5 1 to 7 1.7 h 41%" in text(section(page, "variables"))
    assert "the latest one, on 10 May 2024" in text(section(page, "variables"))
    assert "acts on another is under 1%" in text(section(page, "network"))
    assert "Chance best" in text(section(page, "ranking"))


def test_doubtful_targets_are_neither_marked_nor_tried():
    model = diary_model(5, 0.4, link=0.3, n=100, levels_at="on 10 May 2024")
    page = report(model, 8)
    assert 'class="best"' not in page and 'id="scenarios"' not in page
    shown = text(
        section(report(replace(model, scenarios=[Scenario([Pulse("Item 01", -1)])]), 8), "scenarios")
    )
    assert "Scenarios start from the latest level, on 10 May 2024." in shown
    assert "point to no target" in shown


def test_the_horizon_leaves_the_scenarios_alone_and_until_ends_them():
    short, long, cut = (
        section(report(example("stress"), *asked), "scenarios") for asked in ([1], [50], [50, None, 0.5])
    )
    assert short == long
    assert "within 30 min" in cut and "within 30 min" not in long


def test_a_typed_present_state_is_stated():
    scenario = Scenario([Pulse("Item 01", -1)], [("Item 02", 2)])
    shown = text(report(diary_model(2, 1, n=10, scenarios=[scenario]), 8))
    assert "Start from Item 02 at 5.5, with the rest at their usual levels." in shown


@pytest.mark.parametrize(
    ("choices", "said"),
    [
        ({}, "No range of dates or selection of rows was set."),
        (
            {"since": "2024-03-01", "until": "2024-04-01"},
            "Only the rows from 2024-03-01 up to 2024-04-01 were used.",
        ),
        ({"where": "phase", "keep": ["A", "B"]}, "Only the rows in which phase is “A” or “B” were used."),
    ],
)
def test_the_filter_behind_a_fit_is_stated(choices, said):
    recipe = Recipe(sources=("a", "b"), choices=choices, rows=50, last_time=1)
    assert said in text(section(report(Model(-np.eye(2), recipe=recipe), 1), "limits"))


def test_a_path_is_split_at_its_interval():
    chain = Model([[-1, 0, 0], [1, -1, 0], [0.5, 1, -1]], ["a", "b", "c"], time_unit="hours")
    shown = text(section(report(chain, 1, path=("a", "c", None), dt=1.234), "path"))
    direct, indirect = np.array([0.5 * 1.234, 1.234**2 / 2]) * np.exp(-1.234)
    assert f"c is {direct + indirect:.2g} higher after 1.23 h" in shown
    assert f"Direct with b held {direct:.3f} Indirect through b {indirect:.3f}" in shown
    assert 'id="path"' not in report(chain, 1)
    with pytest.raises(InputError, match="Give both"):
        report(chain, 1, path=("a", "c", None))


def test_a_path_that_overflows_leaves_the_rest():
    stable_by_its_mediator = Model([[1, -2, 0], [2, -3, 0], [1, 0, -1]])
    page = report(stable_by_its_mediator, 1, path=(0, 2, None), dt=2000)
    assert "The path cannot be traced" in page and 'id="ranking"' in page
