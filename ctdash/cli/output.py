"""The files that a command writes, and a progress bar while it works."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from ctdash.exports.writing import write_whole
from ctdash.model import InputError
from ctdash.parallel import Progress

_DELAY_SECONDS = 0.7

File = str | os.PathLike[str]


class StandardOutput:
    """The reader of a pipe may leave early, as `head` does. The command then goes on, and writes its files."""

    def __init__(self, stream: TextIO) -> None:
        self.stream, self.reader_left = stream, False

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)

    def write(self, text: str) -> int:
        with self._while_read():
            self.stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._while_read():
            self.stream.flush()

    @contextmanager
    def _while_read(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            self.reader_left = True
            # Python flushes once more on exit, which must not fail too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.stream.fileno())


def write_output(path: File, content: bytes, inputs: Iterable[File | None]) -> None:
    """Write --output whole or not at all, and say so. It never replaces one of the command's `inputs`."""
    for source in inputs:
        _spare(path, {"the model's own file": source}, "--output")
    write_unless_input(path, content, {})
    say_written(str(path))


def check_output(
    path: Path, inputs: Mapping[str, File | None], option: str = "--output", is_folder: bool = False
) -> None:
    """Before long work. `inputs` are the files that the command reads, by what a message calls them."""
    _spare(path, inputs, option)
    if path.is_dir() and not is_folder:
        raise InputError(f"{option} is a folder. Name a file, such as {path.name or 'model'}.json.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder “{path.parent}”. Choose another {option}.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"Cannot write “{path}”: Permission denied. Choose another {option}.")


def write_unless_input(
    path: File, content: bytes, inputs: Mapping[str, File | None], option: str = "--output"
) -> None:
    _spare(path, inputs, option)
    write_whole(path, content, f"Choose another {option}.")


def say_written(what: str, beside_json: bool = False) -> None:
    """With --json, standard output holds the JSON alone."""
    print(f"Wrote {what}.", file=sys.stderr if beside_json else sys.stdout)


def is_same_file(one: File, other: File) -> bool:
    with suppress(OSError):  # One of the two does not exist yet.
        return Path(one).samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def _spare(path: File, inputs: Mapping[str, File | None], option: str) -> None:
    for what, source in inputs.items():
        # The readers expand a ~ that the shell left alone.
        if source and is_same_file(path, os.path.expanduser(source)):  # noqa: PTH111
            raise InputError(f"{option} is {what}. Choose another name.")


@contextmanager
def progress_bar(label: str) -> Iterator[Progress | None]:
    """On standard error, if that is a terminal. It appears after a moment, and is wiped at the end."""
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}"
    with tqdm(desc=label, total=1, delay=_DELAY_SECONDS, leave=False, miniters=0, bar_format=layout) as bar:

        def show(share: float) -> None:
            bar.update(min(share, 1) - bar.n)

        yield show
