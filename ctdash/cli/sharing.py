"""What the commands that write a model to share have in common."""

import argparse

from ctdash.exports.sharing import kept_words, own_names
from ctdash.model import Model


def add_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--keep-names",
        action="store_true",
        help="also share the names of the model, its scenarios and its phases, which may hold ids and dates",
    )


def say_what_stays(model: Model, keep_names: bool) -> None:
    names, sentences = kept_words(model)
    if keep_names:
        names += own_names(model)
    print(f"Check the words that it holds before you share it: {', '.join(names)}.", *sentences, sep="\n")
