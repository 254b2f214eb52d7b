"""The README and docs: their examples run, their links resolve, and they name all that is public."""

import argparse
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import ctdash
from ctdash import cli

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = {
    path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(DOCS.glob("**/*.md"))]
}
SERVERS = ("serve", "worker")
UPLOADS = {
    "draws.csv": "ctsem_pop_DRIFT.csv",
    "drift.csv": "stress_write_csv.csv",
    "matrix.csv": "stress_write_csv.csv",
    "after.csv": "stress_write_csv.csv",
    "var1.csv": "stress_lagged_half_hour.csv",
}


def blocks(text, language):
    text = re.sub(r"(refits[ =])\d+", r"\g<1>4", text)  # A full study plan takes half a minute.
    return re.findall(rf"^ *```{language}\n(.*?)```", text, re.DOTALL | re.MULTILINE)


def prose(text):
    return re.sub(r"```.*?```", "", text, flags=re.DOTALL)


def commands(text):
    lines = "\n".join(blocks(text, "sh")).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if re.match(r"\s*ctdash\b", line)]


def anchors(text):
    headings = re.findall(r"^#+ (.*)", prose(text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def each_page(having=bool):
    pages = [page for page in PAGES if having(PAGES[page])]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.relative_to(ROOT).as_posix())


def chain(*variables):
    p = len(variables)
    return ctdash.Model(0.4 * np.eye(p, k=-1) - 0.5 * np.eye(p), variables, np.eye(p), time_unit="hours")


def write_diary(folder):
    model = chain("worry", "tension", "fatigue")
    hours = np.arange(200) * 2
    moments = pd.Timestamp("2024-01-15") + pd.to_timedelta(hours, "h")
    diary = pd.DataFrame(ctdash.simulate_waves(model, hours, persons=2).values[:200], columns=model.variables)
    diary["date"], diary["clock"] = moments.strftime("%Y-%m-%d"), moments.strftime("%H:%M")
    diary.assign(id=1, phase=np.repeat(["before", "after"], 100)).to_csv(folder / "diary.csv", index=False)


def write_panels(folder):
    waves = ctdash.simulate_waves(chain("a", "b"), np.arange(7), persons=40)
    panel = pd.DataFrame(waves.values, columns=["a", "b"]).assign(wave=waves.times, id=waves.person)
    panel.to_csv(folder / "panel.csv", index=False)
    renamed = panel.rename(columns={"a": "anomia", "b": "authority", "id": "person"})
    pyreadstat.write_sav(renamed, str(folder / "panel.sav"))


def write_survey(folder):
    sleep, pain, noise = np.random.default_rng(0).normal(size=(3, 200))
    pd.DataFrame({"sleep": sleep, "pain": pain, "ptsd": pain - sleep + noise}).to_csv(
        folder / "survey.csv", index=False
    )
    (folder / "links.csv").write_text("source,target\na,b\nb,c\nc,d\nb,d\nd,e\n")


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """Small files under the names that the examples use."""
    folder = tmp_path_factory.mktemp("samples")
    for name, upload in UPLOADS.items():
        shutil.copy(ROOT / "tests" / "uploads" / upload, folder / name)
    before = ctdash.example("stress")
    ctdash.save_model(before, folder / "before.json")
    ctdash.save_model(replace(before, drift=before.drift - np.eye(4)), folder / "after.json")
    for write in (write_diary, write_panels, write_survey):
        write(folder)
    return folder


@pytest.fixture
def scratch(samples, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(samples, tmp_path / "scratch"))


@each_page(lambda text: blocks(text, "python"))
def test_the_python_examples_run(page, scratch):
    printed = []
    code = compile("\n".join(blocks(PAGES[page], "python")), f"the examples of {page.name}", "exec")
    exec(code, {"print": lambda *values, **_: printed.append(values[0])})
    if page.name == "python.md":
        peak_dt, equilibrium = printed[4:6]
        assert [peak_dt, *equilibrium] == pytest.approx([1, -1, -0.8, -0.2])


@each_page(commands)
def test_the_commands_run(page, scratch, capsys):
    for argv in map(cli._with_command, commands(PAGES[page])):
        if argv[0] in SERVERS:
            cli._parser().parse_args(argv)
        else:
            assert cli.main(argv) == 0, (argv, capsys.readouterr().err)


@each_page()
def test_the_links_resolve(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(PAGES[page])):
        name, _, anchor = link.partition("#")
        target = (page.parent / name).resolve() if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target.read_text(encoding="utf-8")), link


def test_the_index_lists_every_page():
    pages = [page.relative_to(DOCS).as_posix() for page in DOCS.glob("*/**/*.md")]
    assert [page for page in pages if f"({page})" not in PAGES[DOCS / "README.md"]] == []


def test_every_picture_is_shown_and_can_be_remade():
    shown = set(re.findall(r"pictures/([\w-]+)\.png", " ".join(PAGES.values())))
    assert shown == {picture.stem for picture in DOCS.glob("guide/pictures/*.png")}
    script = (DOCS / "guide/pictures/remake.py").read_text(encoding="utf-8")
    assert [name for name in shown if not re.search(rf'"{name}(\.png)?"', script)] == []


def test_the_reference_has_every_public_name():
    text = prose(PAGES[DOCS / "reference/python.md"])
    assert [name for name in ctdash.__all__ if not re.search(rf"`(ctdash\.)?{name}[`(]", text)] == []


def command_parsers():
    (found,) = (each for each in cli._parser()._actions if isinstance(each, argparse._SubParsersAction))
    return found.choices


def test_the_reference_has_every_command():
    headings = " ".join(re.findall(r"^## .*", PAGES[DOCS / "reference/cli.md"], re.MULTILINE))
    assert [name for name in command_parsers() if not re.search(rf"`ctdash {name}\b", headings)] == []


@pytest.mark.parametrize("command", command_parsers())
def test_help_explains_every_option(command):
    parser = command_parsers()[command]
    assert [action.dest for action in parser._actions if not action.help] == []
    printed = parser.format_help()
    assert [option for option in parser._option_string_actions if option not in printed] == []


def test_the_options_that_the_reference_names_exist():
    known = {option for parser in command_parsers().values() for option in parser._option_string_actions}
    text = " ".join(PAGES[page] for page in DOCS.glob("reference/*.md"))
    assert set(re.findall(r"`(--[a-z][\w-]*)", text)) - known == set()
