"""Writing a file so that it is either whole or as it was, and text that any XML reader accepts."""

import errno
import os
import re
import shutil
from pathlib import Path

from ctdash.model import InputError

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_whole(path: str | os.PathLike[str], content: bytes, fix: str = "Choose another path.") -> None:
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # A pipe or a device must not be replaced.
            target.write_bytes(content)
        else:
            _replace(Path(os.path.realpath(target)), content)
    except OSError as error:
        raise InputError(f"Cannot write “{path}”: {error.strerror}. {fix}") from None


def _replace(target: Path, content: bytes) -> None:
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    # Not `tempfile`, whose files ignore the user's default permissions.
    draft = target.with_name(f".ctdash-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def xml_text(text: str) -> str:
    """ElementTree escapes markup, but lets through the characters that XML forbids."""
    return _FORBIDDEN.sub("\ufffd", text)
