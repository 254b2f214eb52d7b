"""What is left of a patient on the disk."""

import shutil
import subprocess

import pytest

from tests.browser.driver import QUIET, Person
from tests.fitting.follow_up.diaries import diary
from tests.waiting import until

PLANTED = ("Quaggasdottir", "Okapiworry", "Zebrawalks", "Lemurname")


def found_in(profile, words):
    found = set()
    for file in filter(lambda path: path.is_file(), profile.rglob("*")):
        try:
            content = file.read_bytes()
        except FileNotFoundError:  # The running browser has just removed it.
            continue
        found |= {
            (word, str(file.relative_to(profile)))
            for word in words
            for encoding in ("utf-8", "utf-16-le")
            if word.encode(encoding) in content
        }
    return found


@pytest.mark.parametrize("is_secure", [True, False], ids=["loopback", "plain http"])
def test_after_forgetting_the_profile_holds_nothing_readable(
    playwright, whole_browser, url, tmp_path, is_secure
):
    context = playwright.chromium.launch_persistent_context(
        tmp_path,
        executable_path=whole_browser,
        args=[*QUIET, "--enable-aggressive-domstorage-flushing"],
    )
    user = Person(context.new_page(), url)
    if not is_secure:
        user.page.add_init_script("Object.defineProperty(window, 'isSecureContext', {value: false})")
    file = diary(10).rename(columns={"worry": "Okapiworry"}).to_csv(index=False).encode()
    user.visit("?page=fit").upload(file, "Quaggasdottir.csv", "open-data").click("#fit")
    # A browser also stores what was entered in the controls of a page that is left.
    user.page.press("#correlated", "ArrowDown")
    user.settle().page.click("#open")
    user.page.locator("dialog textarea").press_sequentially("Lemurname")
    user.reload()
    user.click("#use-fit-intervene").click("#confirm").press_button("Try a scenario").click("#add-scenario")
    user.enter("#scenario-name", "Zebrawalks").enter(".model-name", "Lemurname")
    assert user.reload().page.input_value(".model-name") == "Lemurname"
    (key,) = context.cookies()
    # Chromium writes to the disk after some seconds. Once this is there, so is all that came before.
    user.page.evaluate("sessionStorage.setItem('probe', 'Written-by-now')")
    until(lambda: found_in(tmp_path, ["Written-by-now"]))

    user.click("#save").click("#forget")
    with user.page.expect_navigation():
        user.page.click("#forget-confirm")
    assert key["name"] not in [each["name"] for each in user.loaded().page.context.cookies()]
    assert not found_in(tmp_path, [*PLANTED, key["value"]])
    context.close()
    assert not found_in(tmp_path, [*PLANTED, key["value"]])
    assert user.problems == []


def test_a_tab_without_its_key_says_so_and_starts_afresh(user):
    user.open_matrix([[-1, 0.5], [0, -2]], ["Zebra", "Finch"]).page.goto("about:blank")
    user.page.context.clear_cookies()
    assert "Zebra" not in user.visit().names()
    assert "removed this tab’s key" in user.text("#page-error")


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_the_cipher_is_chacha20(user):
    secret, text = bytes(range(100, 132)).hex(), "Müdigkeit → 睡眠 " * 1000
    sealed = user.page.evaluate("([secret, text]) => ctdash.cipher(secret).seal(text)", [secret, text])
    nonce, content = sealed[:12].encode("latin-1"), sealed[12:].encode("latin-1")
    command = ["openssl", "enc", "-d", "-chacha20", "-K", secret, "-iv", "01000000" + nonce.hex()]
    assert subprocess.check_output(command, input=content).decode() == text
