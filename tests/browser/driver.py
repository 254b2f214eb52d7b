"""A served dashboard and a person at it, for the browser tests and the benchmarks."""

import base64
import contextlib
import logging
import os
import shutil
import socket
import threading
from pathlib import Path

import numpy as np
import waitress

from ctdash.web.app import create_app
from tests.waiting import PATIENCE

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
CY = "document.getElementById(id)._cyreg.cy"
# The page reads a file or a paste before it sends it, and does not count as busy meanwhile.
COUNT_READS = """
    window.readsUnderWay = 0;
    window.FileReader = class extends FileReader {
        constructor() {
            super();
            readsUnderWay++;
            this.addEventListener("loadend", () => readsUnderWay--);
        }
    };
"""
# Idle for three frames in a row, and for the tasks between them.
SETTLE = """async (seconds) => {
    const end = performance.now() + 1000 * seconds;
    const isBusy = () => window.readsUnderWay || document.body.matches("[data-busy], [data-refining], [data-storing]");
    const pause = () => new Promise((resolve) => setTimeout(resolve, 10));
    const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    for (let idle = 0; idle < 3; await (idle ? frame() : pause())) {
        if (performance.now() > end) throw new Error("The page stays busy.");
        idle = isBusy() ? 0 : idle + 1;
    }
}"""


def find_browser(playwright):
    names = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
    found = [os.environ.get("CTDASH_BROWSER"), *map(shutil.which, names), playwright.chromium.executable_path]
    return next((path for path in found if path and Path(path).exists()), None)


def find_headless_shell():
    """Chromium without its windows, which take much of a short test's time. CTDASH_BROWSER overrules it."""
    if os.environ.get("CTDASH_BROWSER"):
        return None
    return shutil.which("chromium-headless-shell") or shutil.which("chrome-headless-shell")


@contextlib.contextmanager
def served(app=None):
    app = app or create_app()
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # As ctdash serve does.
    listener = socket.create_server(("127.0.0.1", 0))
    server = waitress.create_server(app.server, sockets=[listener], threads=4)
    threading.Thread(target=server.run, daemon=True).start()
    yield f"http://127.0.0.1:{listener.getsockname()[1]}/"


def unpack(values):
    if isinstance(values, dict) and "bdata" in values:
        return np.frombuffer(base64.b64decode(values["bdata"]), values["dtype"])
    return np.asarray(values)


class Person:
    """Each method acts as a user would, then waits until the page has answered."""

    def __init__(self, page, url):
        self.page, self.url, self.problems, self.requests = page, url, [], []
        page.set_default_timeout(1000 * PATIENCE)
        page.add_init_script(COUNT_READS)
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on(
            "console", lambda entry: entry.type in ("error", "warning") and self.problems.append(entry.text)
        )
        page.on("request", self._note)

    def _note(self, request):
        # A tab with a job sends signs of life on a timer, whatever the person does.
        if not request.url.startswith(f"{self.url}tab/"):
            self.requests.append(request.url)

    def visit(self, path=""):
        self.page.goto(self.url + path)
        return self.loaded()

    def reload(self):
        self.page.reload()
        return self.loaded()

    def loaded(self):
        self.page.wait_for_selector("main .card")
        self.until("Boolean(window.Plotly)")
        return self.settle()

    def until(self, expression):
        """Its first true value. Playwright's own waiting needs eval, which the page's security policy forbids."""
        return self.page.evaluate(
            f"""async () => {{
                for (const end = performance.now() + {1000 * PATIENCE}; !({expression}); await new Promise(requestAnimationFrame))
                    if (performance.now() > end) throw new Error("It never came true.");
                return {expression};
            }}"""
        )

    def settle(self):
        self.page.evaluate(SETTLE, PATIENCE)
        return self

    def click(self, selector):
        self.page.click(selector)
        return self.settle()

    def press_button(self, name, within="body"):
        self.page.locator(within).get_by_role("button", name=name, exact=True).click()
        return self.settle()

    def enter(self, selector, text):
        self.page.fill(selector, text)
        self.page.press(selector, "Enter")
        return self.settle()

    def slide(self, selector, value):
        self.page.fill(selector, f"{value:g}")
        return self.settle()

    def choose(self, selector, label):
        self.page.select_option(selector, label=label)
        return self.settle()

    def text(self, selector):
        return self.page.inner_text(selector)

    def number(self, selector):
        return float(self.text(selector).replace("−", "-"))

    def has(self, selector):
        return self.page.locator(selector).count() > 0

    def cell(self, row, column):
        return f'#drift-grid [data-cell="{row},{column}"]'

    def type_cell(self, row, column, text):
        self.page.click(self.cell(row, column))
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.press("Delete")
        self.page.keyboard.type(text)
        self.page.keyboard.press("Enter")
        return self.settle()

    def grid(self, id="drift-grid"):
        rows = self.page.eval_on_selector_all(
            f"#{id} tbody tr",
            "rows => rows.map(row => [...row.querySelectorAll('td > span')].map(s => s.textContent))",
        )
        return np.array([[float(text.replace("−", "-")) for text in row] for row in rows])

    def names(self):
        return self.page.eval_on_selector_all(
            "#drift-grid .name", "inputs => inputs.map(input => input.value)"
        )

    def paste(self, text):
        self.page.evaluate(
            """text => {
                const clipboardData = new DataTransfer();
                clipboardData.setData("text/plain", text);
                document.activeElement.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}));
            }""",
            text,
        )
        return self.settle()

    def upload(self, file, name="model.csv", id="open"):
        given = file if isinstance(file, Path) else {"name": name, "mimeType": "text/plain", "buffer": file}
        with self.page.expect_response("**/exchange"):
            self.page.set_input_files(f"#{id}-file", given)
        return self.settle()

    def drop(self, selector, files):
        """`files` maps names to text."""
        with self.page.expect_response("**/exchange"):
            self.page.eval_on_selector(
                selector,
                """(target, files) => {
                    const dataTransfer = new DataTransfer();
                    for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
                    target.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
                }""",
                files,
            )
        return self.settle()

    def open_matrix(self, drift, names=None):
        header = [] if names is None else ["\t".join(names)]
        rows = ["\t".join(map(repr, row)) for row in np.asarray(drift, float).tolist()]
        self.upload("\n".join(header + rows).encode(), "model.tsv").press_button("a drift matrix")
        return self.click("#accept")

    def download(self, act):
        with self.page.expect_download() as event:
            act()
        return Path(event.value.path()).read_bytes()

    def arrows(self, id):
        """{(name of the node at the tail, name of the node at the head): data}"""
        edges = self.page.evaluate(
            f"id => {CY}.edges().map(e => [e.source().data('name'), e.target().data('name'), e.data()])", id
        )
        return {(source, target): data for source, target, data in edges}

    def place_of(self, id, element):
        """A point of the page that lies on a node, or on the middle of an arrow."""
        self.page.locator(f"#{id}").scroll_into_view_if_needed()
        point = self.page.evaluate(
            f"([id, key]) => {{ const e = {CY}.getElementById(key); return e.isNode() ? e.renderedPosition() : e.renderedMidpoint() }}",
            [id, element],
        )
        box = self.page.locator(f"#{id}").bounding_box()
        return box["x"] + point["x"], box["y"] + point["y"]

    def tap(self, id, element):
        self.page.mouse.click(*self.place_of(id, element))
        return self.settle()

    def traces(self, id):
        found = self.page.eval_on_selector(f"#{id} .js-plotly-plot", "plot => plot.data")
        return [{**trace, "x": unpack(trace["x"]), "y": unpack(trace["y"])} for trace in found]

    def curves(self, id):
        return {
            trace["name"]: trace for trace in self.traces(id) if trace.get("name") and not trace.get("fill")
        }

    def dt(self):
        return float(self.page.input_value("#dt-value"))
