import contextlib
import os
import pickle
from functools import partial

import pytest
from playwright.sync_api import sync_playwright

from ctdash.web.app import create_app
from tests.browser.driver import QUIET, Person, find_browser, find_headless_shell, served
from tests.hosting.work import held

VIEWPORT = {"width": 1440, "height": 900}
# With one process for all tabs, the page's scripts are compiled once. That halves the work of a visit.
THRIFTY = ["--process-per-site", "--disable-gpu"]


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as running:
        yield running


def required(path):
    if path is None:
        advice = (
            "No browser found. Install Chromium or Chrome, run `python -m playwright install chromium`, "
            "or set CTDASH_BROWSER to a browser's path."
        )
        (pytest.fail if os.environ.get("CTDASH_REQUIRE_BROWSER") else pytest.skip)(advice)
    return path


@pytest.fixture(scope="session")
def whole_browser(playwright):
    """The path of a browser as users have it, for what the headless shell leaves out."""
    return required(find_browser(playwright))


@pytest.fixture(scope="session")
def browser(playwright):
    path = required(find_headless_shell() or find_browser(playwright))
    return playwright.chromium.launch(executable_path=path, args=[*QUIET, *THRIFTY])


@pytest.fixture(scope="session")
def app():
    return create_app()


@pytest.fixture(scope="session")
def url(app):
    with served(app) as address:
        yield address


@pytest.fixture
def gate(app, tmp_path):
    """`with gate():` no job that starts can end, so a test of Cancel need not be quicker than its job."""

    @contextlib.contextmanager
    def closed(app=app):
        runner, opened = app.server.extensions["runner"], tmp_path / "opened"
        start = runner.start

        def start_held(visitor, name, key, work, most_waiting):
            start(visitor, name, key, pickle.dumps(partial(held, opened, work)), most_waiting)

        opened.unlink(missing_ok=True)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(runner, "start", start_held)
            try:
                yield
            finally:
                opened.touch()

    return closed


@pytest.fixture(scope="session")
def shared_profile(browser, url):
    """A tab's work is private to it, so the tests can share a profile with its caches."""
    profile = browser.new_context(viewport=VIEWPORT)
    profile.new_page().goto(f"{url}health")  # This tab keeps the process alive between tests.
    return profile


@contextlib.contextmanager
def tabs_of(profile, url):
    """A console error or an outside request fails the test."""
    people, others = [], profile.pages

    def open_tab(address=url):
        people.append(Person(profile.new_page(), address))
        return people[-1]

    yield open_tab
    for page in profile.pages:
        if page not in others:
            page.close()
    profile.clear_cookies()
    for person in people:
        assert person.problems == []
        assert [sent for sent in person.requests if not sent.startswith((person.url, "data:", "blob:"))] == []


@pytest.fixture
def new_person(shared_profile, url):
    with tabs_of(shared_profile, url) as open_tab:
        yield open_tab


@pytest.fixture
def newcomer(browser, url):
    """Like `new_person`, in a profile of the test's own, whose databases can be counted and clock set."""
    with browser.new_context(viewport=VIEWPORT) as profile, tabs_of(profile, url) as open_tab:
        yield open_tab


@pytest.fixture
def user(new_person):
    return new_person().visit()
