"""`ctdash lingering`: how the levels and the lingering move over one long diary."""

import argparse
from pathlib import Path

from ctdash.cli.fit_options import add_fit_options, keywords_from
from ctdash.cli.layout import show
from ctdash.cli.output import progress_bar
from ctdash.fitting import api
from ctdash.readers.data.tables.files import data_table
from ctdash.results.fits.lingering import describe_lingering


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="DATA", type=Path, help="one person's diary, of at least 200 reports")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_fit_options(parser)


def run(arguments: argparse.Namespace) -> None:
    frame = data_table(arguments.file, arguments.sheet)
    keywords = keywords_from(arguments, list(map(str, frame.columns)))
    with progress_bar("Fitting") as progress:
        found = api.lingering_over_time(frame, progress=progress, **keywords)
    show(describe_lingering(found), arguments.json)
