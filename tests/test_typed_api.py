"""What editors, `help()` and type checkers see of the public names."""

import inspect
import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

import ctdash
from ctdash.fitting.keywords import RefitKeywords
from ctdash.fitting.options import FitOptions
from ctdash.readers.data import DataChoices

PUBLIC = {name: getattr(ctdash, name) for name in ctdash.__all__}
FUNCTIONS = {name: each for name, each in PUBLIC.items() if inspect.isfunction(each)}
DEFAULTS = {field.name: field.default for kind in (DataChoices, FitOptions) for field in fields(kind)}
OF_FIT = inspect.signature(ctdash.fit).parameters
OTHER_ARGUMENTS = {
    "fit": {"thorough"},
    "fit_each": {"thorough"},
    "fit_split": {"thorough", "by"},
    "lingering_over_time": set(),
    "refit": {"model", "same_diary"},
}


def test_every_public_function_names_and_types_all_its_options():
    for name, function in FUNCTIONS.items():
        assert function.__doc__, name
        for parameter in inspect.signature(function).parameters.values():
            assert parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL), name
            assert parameter.annotation is not parameter.empty, (name, parameter.name)


@pytest.mark.parametrize("name", OTHER_ARGUMENTS)
def test_the_signature_agrees_with_the_option_classes(name):
    parameters = inspect.signature(FUNCTIONS[name]).parameters
    assert set(parameters) == {*DEFAULTS, "frame", "sheet", "progress", *OTHER_ARGUMENTS[name]}
    for option, default in DEFAULTS.items():
        shown = parameters[option].default
        if name == "refit":
            assert repr(shown) == "<as before>", option
        elif shown is not inspect.Parameter.empty:
            assert shown == default and type(shown) is type(default), option


def test_type_checkers_get_the_types_of_fit_for_its_relatives():
    declared = {name: kind.__forward_arg__ for name, kind in RefitKeywords.__annotations__.items()}
    assert declared == {name: OF_FIT[name].annotation for name in (*DEFAULTS, "sheet")}


def test_the_help_of_fit_explains_every_option():
    entries = re.findall(r"^    ([\w, ]+): ", inspect.getdoc(ctdash.fit), re.MULTILINE)
    explained = [name for entry in entries for name in entry.split(", ") if name.isidentifier()]
    assert explained == list(OF_FIT)


@pytest.mark.parametrize("name", OTHER_ARGUMENTS)
def test_a_mistyped_option_gets_the_closest_one(name):
    with pytest.raises(ctdash.InputError, match=r"“standardise”.*Did you mean standardize\?"):
        FUNCTIONS[name]("diary.csv", standardise=True)
    with pytest.raises(ctdash.InputError, match=r"Choose from: .*measurement_error"):
        FUNCTIONS[name]("diary.csv", xyz=True)


def test_what_the_functions_return_can_be_named():
    for name, function in FUNCTIONS.items():
        if not function.__module__.startswith("ctdash.lessons"):
            returned = str(inspect.signature(function).return_annotation)
            kinds = set(re.findall(r"\b[A-Z]\w+", returned)) - {"None", "Any", "DataFrame", "Array"}
            assert kinds <= set(PUBLIC), name
    assert not hasattr(ctdash, "Fitt")


SCRIPT = """
import ctdash

found: ctdash.Fit = ctdash.fit("diary.csv", "time", ["a"], scales={"a": (0, 100)}, missing=[-99, "x"], since=3)
parts: ctdash.Fits = ctdash.fit_split("diary.csv", "time", "a", by="arm", merge={"m": ["a", "-b"]})
later: ctdash.Refit = ctdash.refit(found.model, "diary.csv", variables=["a"], zeros=[("a", "b")])
found.plot("tec", dt=2).savefig("tec.pdf")
ctdash.centrality(found.model, [1, 2]).plot("iec")
version: str = ctdash.__version__
ctdash.fit("diary.csv", trend="yes")  # arg-type
ctdash.fit("diary.csv", trends=True)  # call-arg
ctdash.fit_each("diary.csv", "time", "a", "id", method="mle")  # arg-type
ctdash.lingering_over_time("diary.csv", "time", "a", sed=1)  # call-arg
found.model.plot(arrows="some")  # arg-type
rows: str = later.fit.n_rows  # assignment
ctdash.Fitt  # attr-defined
"""


def test_a_type_checker_finds_just_the_mistakes_in_a_script():
    command = [sys.executable, "-m", "mypy", "--config-file=", "--ignore-missing-imports"]
    command += ["--follow-imports=silent", "--cache-dir=.mypy_cache/script", "-c", SCRIPT]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=False)
    found = re.findall(r"^<string>:(\d+): error: .*\[([\w-]+)\]$", done.stdout, re.MULTILINE)
    lines = enumerate(SCRIPT.splitlines(), 1)
    expected = [(str(number), line.split("# ")[1]) for number, line in lines if "# " in line]
    assert found == expected, done.stdout + done.stderr
