"""Nothing is cut off, scrolls sideways or parts a number from its unit, whatever the names and the screen."""

import numpy as np
import pandas as pd
import pytest

import ctdash
from ctdash.analysis.sampling import Design
from ctdash.exports.model_file import model_json
from tests.browser.test_fit import upload_frame
from tests.browser.test_intervene import DIARY

SCREENS = ((1440, 900), (1024, 768), (390, 844))
NAMES = [
    name
    for k, place in enumerate(("work", "home", "school", "night"), 1)
    for name in (
        f"Feeling overwhelmed by demands at {place}",
        f"気分の落ち込みと興味の喪失について{k}",
        f"negative_affect_rumination_item_{k}",
    )
]
FAULTS = r"""() => {
    const faults = [];
    const report = (kind, element, text = element.textContent) =>
        faults.push(`${kind} in #${element.closest("[id]:not([id=''])").id}: ${text.slice(0, 50)}`);
    const all = (selector) => [...document.querySelectorAll(`main :is(${selector})`)].filter((each) => each.checkVisibility());
    const sticksOut = (inner, outer, sides = ["left", "top", "right", "bottom"]) => {
        const [a, b] = [inner, outer].map((each) => each.getBoundingClientRect());
        return a.width > 0 && sides.some((side) => (a[side] - b[side]) * (["left", "top"].includes(side) ? -1 : 1) > 1.5);
    };
    if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");

    for (const text of all(".chart text")) if (sticksOut(text, text.closest(".chart"))) report("cut label", text.closest(".chart"), text.textContent);
    for (const each of all(".card *:not(svg *, .chart *, .network *, .grid *, .table *, option)"))
        if (sticksOut(each, each.closest(".card"), ["left", "right"])) report("outside its card", each);
    for (const table of all(".table")) if (table.scrollWidth > table.clientWidth + 1) report("sideways table", table);
    // A drift grid has a column for each variable, so it scrolls, and shortens the names that its tooltips give.
    for (const each of all("td, th, button, .chip, .check, .tile, h2, h3, p")) {
        const isCut = each.scrollWidth > each.clientWidth + 1 || each.scrollHeight > each.clientHeight + 3;
        if (isCut && each.clientWidth && !each.closest(".grid th")) report("cut text", each);
    }

    const ruler = document.createElement("canvas").getContext("2d");
    for (const menu of all("select")) {
        const { fontSize, fontFamily, paddingLeft } = getComputedStyle(menu);
        const text = menu.selectedOptions[0]?.text ?? "";
        ruler.font = `${fontSize} ${fontFamily}`;
        const isCut = ruler.measureText(text).width > menu.clientWidth - 2 * parseFloat(paddingLeft) - 16;
        const isShortened = text.length > 24 && menu.title === text && getComputedStyle(menu).textOverflow === "ellipsis";
        if (isCut && !isShortened) report("cut choice", menu, text);
    }

    const WITH_UNIT = /\d (s|min|h|(second|minute|hour|day|week|month|year|point|SD|time unit)s?|per \w+)\b/g;
    for (const block of all("p, li, td, th, h2, .caption, .tile > div, #stability")) {
        const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
        const letters = [];
        while (walker.nextNode()) for (let k = 0; k < walker.currentNode.length; k++) letters.push([walker.currentNode, k]);
        const lineOf = ([node, k]) => {
            const range = new Range();
            range.setStart(node, k);
            range.setEnd(node, k + 1);
            return range.getBoundingClientRect();
        };
        for (const { 0: found, index } of block.textContent.matchAll(WITH_UNIT)) {
            const [number, unit] = [letters[index], letters[index + found.length - 1]].map(lineOf);
            if (unit.top > number.bottom - 3 && number.height) report("parted unit", block, found);
        }
    }
    return faults;
}"""


def long_named(size):
    rng = np.random.default_rng(size)
    drift = rng.normal(0, 0.4 / size**0.5, (size, size)) - np.eye(size)
    draws = drift + rng.normal(0, 0.05, (100, size, size))
    return ctdash.Model(drift, NAMES[:size], np.eye(size), time_unit="hours", draws=draws)


def opened(user, size):
    if size is None:
        return user.choose("#examples", DIARY.name)
    user.upload(model_json(long_named(size)).encode(), "model.json")
    return user.click("#accept") if user.has("#accept") else user


def model_screens(user, size):
    yield opened(user, size)
    yield user.press_button("Heatmap")
    yield user.press_button("Curves").click(user.cell(1, 0))
    yield user.click("#legend button:first-child")
    yield user.press_button("Intervene")
    yield user.click("#confirm")
    yield user.press_button("Try a scenario").click("#add-scenario")
    yield user.press_button("Trace a path")
    yield user.click("#compare").click("#copy-reference")


def fit_screens(user, size):
    frame = ctdash.simulate(long_named(size), Design(days=12), seed=1)
    yield upload_frame(user.press_button("Fit"), frame.rename(columns={"timestamp": "Response Time"}))
    yield user.press_button("All").click("#fit-options summary").click("#fit")
    yield user.press_button("Explore it").press_button("Fit").press_button("Plan a study")
    yield user.press_button("Plan an experiment")


def group_screens(user, size):
    frames = [
        ctdash.simulate(long_named(size), Design(days=8), seed=k).assign(
            id=f"participant-2026-site-north-{k:04}"
        )
        for k in range(4)
    ]
    upload_frame(user.press_button("Fit"), pd.concat(frames))
    yield user.click("#fit")
    yield user.choose("#fit-mode", "one model for each person").click("#fit")


def discover_screens(user, size):
    values = np.random.default_rng(0).normal(size=(400, size)).cumsum(axis=1)
    wide = pd.DataFrame(values, columns=NAMES[:size]).to_csv(index=False).encode()
    yield user.press_button("Discover").upload(
        wide, "気分の落ち込み_wide_export_of_the_whole_study_2026.csv", "open-wide"
    )
    yield user.click("#discover")
    yield user.press_button("2. Its properties")
    yield user.press_button("3. Its weak points")


def test_long_names_stay_distinct_in_the_drift_grid(user):
    opened(user, 12)
    for heads in ("thead th[title]", "tbody th"):
        assert len(set(user.page.locator(f"#drift-grid {heads}").all_inner_texts())) == 12


@pytest.mark.parametrize(
    ("screens", "size"),
    [
        (model_screens, None),
        (model_screens, 4),
        (model_screens, 12),
        (group_screens, 4),
        (fit_screens, 12),
        (discover_screens, 12),
    ],
)
def test_everything_can_be_read_on_every_screen(user, screens, size):
    found = {}
    for step, _ in enumerate(screens(user, size)):
        for width, height in SCREENS[::-1]:
            user.page.set_viewport_size({"width": width, "height": height})
            user.settle().settle()
            for fault in user.page.evaluate(FAULTS):
                found.setdefault(fault, []).append((step, width))
    assert found == {}
