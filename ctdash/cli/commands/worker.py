"""`ctdash worker`: runs a hosted dashboard's long jobs."""

import argparse

from ctdash.model import InputError


def add_to(commands: argparse._SubParsersAction) -> argparse.ArgumentParser:
    summary = "run the long jobs of a hosted dashboard"
    parser = commands.add_parser("worker", help=summary, description=f"{summary.capitalize()}.")
    parser.add_argument("--processes", metavar="N", type=int, help="default: one per core, and at least 2")
    return parser


def run(arguments: argparse.Namespace) -> None:
    from ctdash.web.server.settings import Settings

    if arguments.processes is not None and arguments.processes < 1:
        raise InputError(f"--processes must be at least 1, not {arguments.processes}.")
    if not (url := Settings.from_environment().redis_url):
        raise InputError("A worker needs Redis. Set CTDASH_REDIS_URL to the same address as for the app.")

    from ctdash.web.backend.hosted.worker import work  # Imported late: Celery is optional.

    work(url, arguments.processes)
