"""Run ctdash from this folder, with nothing installed but Python.

    python run.py [ARGUMENTS]        the `ctdash` command; without arguments, the dashboard
    python run.py test [ARGUMENTS]   pytest

The pinned packages go into .venv, on the first run and whenever the pins change.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
WINDOWS = os.name == "nt"
PYTHON = VENV / ("Scripts/python.exe" if WINDOWS else "bin/python")
OLDEST_PYTHON = (3, 11)


def main(arguments: "list[str]") -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"ctdash needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    if arguments[:1] == ["test"]:
        install("requirements-dev.txt")
        os.chdir(ROOT)
        hand_over("pytest", arguments[1:])
    else:
        install("requirements.txt")
        # The working folder stays the user's, so that their file names mean what they typed.
        os.environ["PYTHONPATH"] = str(ROOT)
        hand_over("ctdash", arguments)


def install(requirements: str) -> None:
    # pip comes last, so an environment whose creation was cut short has none.
    if not (PYTHON.exists() and PYTHON.with_stem("pip").exists()):
        step(
            [sys.executable, "-m", "venv", str(VENV)],
            "Could not create .venv. On Debian and Ubuntu, install the package python3-venv.",
        )
    pins, installed = (ROOT / requirements).read_bytes(), VENV / requirements
    if installed.exists() and installed.read_bytes() == pins:
        return
    print(f"Installing {requirements} into .venv. This can take a few minutes.", file=sys.stderr)
    step(
        [str(PYTHON), "-m", "pip", "install", "-q", "--disable-pip-version-check", "-r", requirements],
        "Could not install the packages. Check the internet connection, or delete .venv, and try again.",
    )
    installed.write_bytes(pins)


def step(command: "list[str]", advice: str) -> None:
    # Standard output is kept for the command's own result, which may be JSON.
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit(advice)


def hand_over(module: str, arguments: "list[str]") -> None:
    """Become the program, so that signals reach it. Windows cannot, and waits for it instead."""
    command = [str(PYTHON), "-P", "-m", module, *arguments]
    if WINDOWS:
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
