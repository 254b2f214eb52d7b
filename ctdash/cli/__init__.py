"""The `ctdash` command. Each subcommand is a module with `add_options(parser)` and `run(arguments)`."""

import argparse
import gc
import io
import signal
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import NoReturn

from ctdash.cli.commands import (
    analyze,
    compare,
    convert,
    discover,
    experiment,
    export,
    fit,
    intervene,
    lingering,
    plan,
    pool,
    refit,
    report,
    serve,
    simulate,
    targets,
    worker,
)
from ctdash.cli.output import StandardOutput
from ctdash.model import InputError
from ctdash.model.version import VERSION

_COMMANDS = {
    serve: "open the dashboard in a browser",
    fit: "fit a model to repeated measurements",
    refit: "fit a longer export as before, and say what changed",
    lingering: "print how the levels and the lingering move over a long diary",
    analyze: "print a model's effects, centrality and time scales",
    intervene: "print what a scenario of pulses and presses does",
    targets: "rank the variables as targets for an intervention",
    compare: "print how a second model differs from a first",
    pool: "pool the models of several studies into one",
    simulate: "simulate diary data from a model",
    plan: "see how well a diary study would find the effects and the best target",
    experiment: "plan a personal experiment: a random schedule, and the days that it needs",
    discover: "find the causal network of many variables, measured on many people",
    convert: "save a model as a model file or a drift matrix",
    report: "write a printable report",
    export: "save the results as tables, a script or a picture",
    worker: "run the long jobs of a hosted dashboard",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See “{self.prog} --help”.")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: 0, or 2 after one line about bad input."""
    for stream in (sys.stdout, sys.stderr):
        # Redirected output on Windows would otherwise use a code page without Δ or →.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    output = StandardOutput(sys.stdout)
    try:
        arguments = _parser().parse_args(_with_command(sys.argv[1:] if argv is None else argv))
        with redirect_stdout(output):
            arguments.run(arguments)
        output.flush()
    except InputError as error:
        print("ctdash:", *str(error).splitlines(), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 1 if output.reader_left else 0


def program() -> int:
    """`main`, as a process of its own: SIGTERM stops it as tidily as Ctrl+C does."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    gc.freeze()  # Otherwise each full collection, and the exit, walks through all that was imported.
    return main()


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="ctdash", description="Continuous-time network models. Without a command, opens the dashboard."
    )
    parser.add_argument(
        "--version", action="version", version=f"ctdash {VERSION}", help="show the version and exit"
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command, summary in _COMMANDS.items():
        name = command.__name__.rpartition(".")[2]
        own = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        own.set_defaults(run=command.run)
        command.add_options(own)
    return parser


def _with_command(argv: Sequence[str]) -> list[str]:
    """`ctdash` and `ctdash --port 9000` mean `serve`."""
    named = argv and (not argv[0].startswith("-") or argv[0] in ("-h", "--help", "--version"))
    return list(argv) if named else ["serve", *argv]
