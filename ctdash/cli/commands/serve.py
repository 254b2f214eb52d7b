"""`ctdash serve`: the dashboard."""

import argparse

from ctdash.cli.options import add_model_options, optional_model_from
from ctdash.model import InputError


def add_options(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser, required=False)
    parser.add_argument("--host", metavar="H", default="127.0.0.1", help="default: this computer only")
    parser.add_argument("--port", metavar="N", type=int, help="default: 8050, or a free port if it is taken")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(arguments: argparse.Namespace) -> None:
    # To a socket, an empty host means every network.
    if not arguments.host.strip():
        raise InputError("--host is blank. Give an address, such as 127.0.0.1.")
    if arguments.port is not None and not 0 <= arguments.port <= 65535:
        raise InputError(f"--port must be between 0 and 65535, not {arguments.port}.")
    model = optional_model_from(arguments)

    from ctdash.web.serving import serve  # Imported late: no other command needs Dash.

    serve(model, host=arguments.host, port=arguments.port, open_browser=not arguments.no_browser)
