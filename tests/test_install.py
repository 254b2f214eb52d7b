"""The package works once installed, away from the checkout. Nothing is downloaded."""

import os
import re
import shutil
import subprocess
import sys
import threading
import tomllib
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import ctdash
from tests.waiting import PATIENCE

ROOT = Path(__file__).parents[1]
OFFLINE = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def pip(*arguments, cwd):
    run(sys.executable, "-m", "pip", *arguments, *OFFLINE, cwd=cwd)


def as_wheel(source):
    pip("wheel", ".", cwd=source)
    return str(next(source.glob("ctdash-*.whl")))


def as_git_url(source):
    if not shutil.which("git"):
        pytest.skip("Install git to test installing from a git URL.")
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "--message", "A copy"]):
        run("git", *settings, *command, cwd=source)
    return f"git+{source.as_uri()}"


def copy_of_the_checkout(source):
    for folder in ("ctdash", "assets"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / file, source)
    return source


@contextmanager
def serving(target):
    command = [shutil.which("ctdash", path=target / "bin"), "serve", "--no-browser", "--port", "0"]
    environment = {**os.environ, "PYTHONPATH": str(target)}
    with subprocess.Popen(command, cwd=target.parent, env=environment, stdout=subprocess.PIPE) as server:
        watchdog = threading.Timer(PATIENCE, server.kill)
        watchdog.start()
        try:
            address = re.search(rb"http://127\.0\.0\.1:\d+", server.stdout.readline())
            assert address, "The server printed no address."
            yield address[0].decode()
        finally:
            watchdog.cancel()
            server.kill()


def fetch(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=PATIENCE) as response:
        return response.read()


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_the_installed_command_serves_the_styled_page(package, tmp_path):
    source, target = copy_of_the_checkout(tmp_path / "source"), tmp_path / "installed"
    pip("install", package(source), "--target", str(target), cwd=tmp_path)
    source.rename(tmp_path / "moved")
    assert (target / "ctdash/py.typed").is_file()
    assert (target / f"ctdash-{ctdash.__version__}.dist-info").is_dir()

    with serving(target) as address:
        page = fetch(address).decode()
        assert "<title>ctdash</title>" in page and "/assets/style.css" in page
        assert fetch(f"{address}/assets/style.css") == (target / "ctdash/web/assets/style.css").read_bytes()
        for file in [*ROOT.glob("assets/**/*.js"), *ROOT.glob("assets/**/*.css")]:
            assert file.relative_to(ROOT).as_posix() in page
        for path in re.findall(r'(?:src|href)="(/[^"]+)"', page):
            assert fetch(address + path), path


@pytest.mark.parametrize("file", ["requirements.txt", "requirements-dev.txt"])
def test_the_pins_meet_the_declared_dependencies(file):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = project["dependencies"] + (project["optional-dependencies"]["dev"] if "dev" in file else [])
    pins = re.findall(r"^([\w-]+)==(\S+)", (ROOT / file).read_text(), re.MULTILINE)
    for wanted in map(Requirement, declared):
        versions = [version for name, version in pins if name == wanted.name]
        assert versions and all(version in wanted.specifier for version in versions), wanted


def test_the_tests_use_the_pins_that_users_get():
    runtime, hosted, dev = (
        set((ROOT / f"requirements{kind}.txt").read_text().splitlines()) for kind in ("", "-hosted", "-dev")
    )
    assert runtime <= hosted <= dev
