"""A person at Firefox. Playwright drives only its own build of it, so this goes through Selenium."""

import contextlib
import shutil
import sys

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser.driver import Person
from tests.waiting import PATIENCE, until


@contextlib.contextmanager
def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox")
    options.add_argument("-headless")
    options.enable_bidi = True  # For the console.
    options.set_preference("dom.disable_beforeunload", True)  # Its question would keep Firefox from closing.
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    with webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver"))) as driver:
        driver.set_window_size(1440, 990)
        driver.set_script_timeout(PATIENCE)
        yield driver


class _Page:
    """As much of Playwright's page as the journeys need."""

    def __init__(self, driver):
        self.driver = driver
        self.goto, self.reload = driver.get, driver.refresh

    def wait_for_selector(self, selector):
        return WebDriverWait(self.driver, PATIENCE).until(lambda d: d.find_element(By.CSS_SELECTOR, selector))

    def evaluate(self, function, *arguments):
        return self.driver.execute_script(f"return ({function})(...arguments)", *arguments)

    def eval_on_selector(self, selector, function):
        return self.evaluate(function, self.wait_for_selector(selector))

    def eval_on_selector_all(self, selector, function):
        return self.evaluate(function, self.driver.find_elements(By.CSS_SELECTOR, selector))

    def click(self, selector):
        self.wait_for_selector(selector).click()

    def inner_text(self, selector):
        return self.wait_for_selector(selector).get_property("innerText")

    def input_value(self, selector):
        return self.wait_for_selector(selector).get_property("value")


class FirefoxPerson(Person):
    """In a new tab, which must be the one in front while it is used."""

    def __init__(self, driver, url, downloads):
        driver.switch_to.new_window("tab")
        self.page, self.url, self._driver, self._downloads = _Page(driver), url, driver, downloads

    def press_button(self, name, within="body"):
        self.page.wait_for_selector(within).find_element(By.XPATH, f'.//button[.="{name}"]').click()
        return self.settle()

    def type_cell(self, row, column, text):
        self.page.click(self.cell(row, column))
        field = self._driver.switch_to.active_element
        field.send_keys(Keys.COMMAND if sys.platform == "darwin" else Keys.CONTROL, "a")
        field.send_keys(text, Keys.ENTER)
        return self.settle()

    def upload(self, file, id="open"):
        answers = self.page.evaluate("() => ctdash.answers.get()")
        self.page.wait_for_selector(f"#{id}-file").send_keys(str(file))
        self.until(f"ctdash.answers.get() > {answers}")
        return self.settle()

    def download(self, act):
        def finished():
            new = set(self._downloads.iterdir()) - before
            return len(new) == 1 and (file := new.pop()).suffix != ".part" and file.read_bytes()

        before = set(self._downloads.iterdir())
        act()
        return until(finished)
