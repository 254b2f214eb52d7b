import os

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import QUIET, Person, find_browser, served


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as running:
        yield running


@pytest.fixture(scope="session")
def browser(playwright):
    path = find_browser(playwright)
    if path is None:
        advice = (
            "No browser found. Install Chromium or Chrome, run `python -m playwright install chromium`, "
            "or set CTDASH_BROWSER to a browser's path."
        )
        (pytest.fail if os.environ.get("CTDASH_REQUIRE_BROWSER") else pytest.skip)(advice)
    return playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="session")
def url():
    with served() as address:
        yield address


@pytest.fixture
def new_person(browser, url):
    """Opens tabs of one browser profile. A console error or an outside request fails the test."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    people = []

    def open_tab(address=url):
        people.append(Person(context.new_page(), address))
        return people[-1]

    yield open_tab
    context.close()
    for person in people:
        assert person.problems == []
        assert [sent for sent in person.requests if not sent.startswith((person.url, "data:", "blob:"))] == []


@pytest.fixture
def user(new_person):
    return new_person().visit()
