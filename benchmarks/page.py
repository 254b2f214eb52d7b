"""The page against the same page in R Shiny: python -m benchmarks.page [SHINY_FOLDER]

SHINY_FOLDER holds the baseline's app.R and time_shiny.py. Without it, only ctdash is timed.
As in the baseline, a latency runs from a real input event to the animation frame after the one in which
every view holds the new values. The first load ends when the grid and both networks are drawn; the charts
follow, and their time is shown without a target. The matrices are new and random, the cache is off, and BLAS has one thread.
"""

import json
import statistics
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from ctdash.web.pages.learn.lessons import LESSONS
from tests.browser.driver import QUIET, Person, find_browser

SERVER = """
import logging, socket, sys, numpy as np, threadpoolctl, waitress
from ctdash import Model
from ctdash.web.app import create_app
p, n_draws = map(int, sys.argv[1:])
rng = np.random.default_rng()
drift = (rng.normal(0, 0.6 / p**0.5, (p, p)) * (1 - np.eye(p)) - 1.2 * np.eye(p)).round(2)
draws = drift + rng.normal(0, 0.05, (n_draws, p, p)) if n_draws else None
threadpoolctl.threadpool_limits(1)
logging.disable(logging.WARNING)
app = create_app(Model(drift, draws=draws), use_cache=False)
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
waitress.serve(app.server, sockets=[listener], threads=8)
"""
WATCH = """
const plot = id => document.querySelector(`#${id} .js-plotly-plot`);
const arrows = id => document.getElementById(id)?._cyreg?.cy.edges().map(edge => edge.data("weight")).join();
const lines = id => plot(id)?.querySelector(".js-line") && plot(id).data.map(trace => trace.y.bdata).join();
const cursor = id => document.querySelector(`#${id} .cursor`)?.style.transform;
const VIEWS = {
  slider: () => [arrows("dt-network"), cursor("lagged-curves"), cursor("centrality-curves")],
  edit: () => [arrows("ct-network"), arrows("dt-network"), lines("lagged-curves"), lines("centrality-curves")],
  lesson: () => [document.querySelector(".lesson-figure").textContent + [...document.querySelectorAll(".lesson-figure :is(.chart, .network [id]:not(.picture))")].map(view => lines(view.id) ?? arrows(view.id))],
  scenario: () => [lines("trajectories-0")],
};
const when = (done, then) => (function look() {
  done() ? requestAnimationFrame(() => then(performance.now())) : requestAnimationFrame(look);
})();
const usable = () => document.querySelector("#drift-grid [data-cell]") && arrows("ct-network") && arrows("dt-network");
when(usable, load => when(() => VIEWS.edit().every(Boolean), charts => (window.READY = {load, charts})));
window.arm = (kind, type) => {
  const before = VIEWS[kind]();
  const changed = () => VIEWS[kind]().every((view, k) => view !== before[k]);
  window.RESULT = new Promise(resolve => addEventListener(
    type, event => when(changed, now => resolve(now - event.timeStamp)), {capture: true, once: true}));
};
"""


@contextmanager
def dashboard(p, n_draws=0):
    command = [sys.executable, "-c", SERVER, str(p), str(n_draws)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[1]
    ) as server:
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}/"
        finally:
            server.terminate()


def first_load(browser, url, loads=6):
    """Each load has an empty browser cache; the first one also warms the server, as in the baseline."""
    times, user = [], None
    for _ in range(loads):
        if user:
            user.page.context.close()
        user = Person(browser.new_context(viewport={"width": 1440, "height": 900}).new_page(), url)
        user.page.add_init_script(WATCH)
        user.page.goto(url)
        times.append(user.until("window.READY"))
    return {work: statistics.median(each[work] for each in times[1:]) for work in times[0]}, user.settle()


def latency(user, kind, event, acts):
    times = []
    for act in acts:
        user.page.wait_for_timeout(200)
        times.append(act(lambda: user.page.evaluate("([kind, type]) => arm(kind, type)", [kind, event])))
    return statistics.median(times[1:])


def slider(user):
    page, box = user.page, user.page.locator("#dt-slider").bounding_box()
    x, y = box["x"] + 0.1 * box["width"], box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    user.requests.clear()

    def move(k):
        return lambda arm: (arm(), page.mouse.move(x + 5 * k, y), page.evaluate("RESULT"))[-1]

    median = latency(user, "slider", "mousemove", map(move, range(1, 21)))
    page.mouse.up()
    return median, len(user.requests)


def typing(user, kind, selector):
    page = user.page

    def enter(value):
        def act(arm):
            user.click(selector).page.keyboard.press("ControlOrMeta+a")
            page.keyboard.type(f"{value:.3f}")
            page.wait_for_timeout(100)
            arm()
            page.keyboard.press("Enter")
            return page.evaluate("RESULT")

        return act

    return latency(
        user, kind, "keydown", map(enter, np.random.default_rng().permutation(np.linspace(0.3, 0.6, 16)))
    )


def time_explore(browser, p):
    with dashboard(p) as url:
        load, user = first_load(browser, url)
        drag, requests = slider(user)
        times = {**load, "slider": drag, "edit": typing(user, "edit", user.cell(0, 1))}
        user.press_button("Intervene").press_button("Try a scenario").click("#add-scenario")
        times["scenario"] = typing(user, "scenario", "#step-0-size")
        user.page.context.close()
    assert not requests, "dragging the slider reached the server"
    return times


def time_slider_with_draws(browser):
    with dashboard(10, 4000) as url:
        _, user = first_load(browser, url, loads=2)
        drag, _ = slider(user)
        user.page.context.close()
    return drag


def time_lessons(browser):
    """Each lesson's first slider, moved by the arrow keys."""
    times = {}
    with dashboard(4) as url:
        _, user = first_load(browser, url, loads=2)
        for key in LESSONS:
            sliders = user.visit(f"?page=learn&lesson={key}").page.locator("#lesson-controls [type=range]")
            if sliders.count():
                sliders.first.focus()
                can_rise = float(sliders.first.input_value()) < float(sliders.first.get_attribute("max"))
                keys = ["ArrowRight", "ArrowLeft"][:: 1 if can_rise else -1] * 5
                times[key] = latency(user, "lesson", "keydown", (pressing(user.page, each) for each in keys))
        user.page.context.close()
    return times


def pressing(page, key):
    return lambda arm: (arm(), page.keyboard.press(key), page.evaluate("RESULT"))[-1]


def time_shiny(folder):
    lines = subprocess.check_output(
        [sys.executable, "-B", Path(folder) / "time_shiny.py", "4", "10"], text=True
    )
    return {
        row["p"]: {"load": row["load_ms"], "slider": row["slider"]["median"], "edit": row["edit"]["median"]}
        for row in map(json.loads, lines.splitlines())
    }


def main():
    shiny = time_shiny(sys.argv[1]) if len(sys.argv) > 1 else {}
    targets, missed = {"load": 1 / 1.25, "slider": 8, "edit": 3}, False
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(playwright), args=QUIET)
        for p in (4, 10, 30, 100):
            times = time_explore(browser, p)
            for work, ms in times.items():
                line = f"p = {p:<4}{work:<8}{ms:6.0f} ms"
                if work == "scenario":
                    missed |= p in shiny and ms > 1.1 * times["edit"]
                    line += f"   {ms / times['edit']:.2f}× a cell edit's time (target 1×, within 10%)"
                elif p in shiny and work in targets:
                    ratio = shiny[p][work] / ms
                    missed |= ratio < targets[work]
                    line += (
                        f"   Shiny {shiny[p][work]:4} ms   {ratio:5.2f}× its speed (target {targets[work]}×)"
                    )
                print(line, flush=True)
            for key, ms in (time_lessons(browser) if p == 4 else {}).items():
                missed |= ms > 1.1 * times["edit"]
                print(
                    f"lesson {key:<18}{ms:4.0f} ms   {ms / times['edit']:.2f}× a cell edit's time (target 1×, within 10%)"
                )
            if p == 10:
                ratio = (ms := time_slider_with_draws(browser)) / times["slider"]
                missed |= ratio > 1.1
                print(
                    f"p = 10  slider with 4,000 draws {ms:.0f} ms   {ratio:.2f}× the time without (target 1×, within 10%)"
                )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
