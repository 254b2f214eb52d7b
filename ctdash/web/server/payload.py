"""A request's JSON, measured before it is parsed: parsing can take many times its size in memory."""

from typing import Any, NoReturn

from flask import abort, make_response, request
from werkzeug.exceptions import BadRequest, RequestEntityTooLarge

from ctdash.model.limits import MAX_JSON_DEPTH, MAX_REQUEST_MARKS, MAX_UPLOAD_BYTES, is_too_deep

UPLOAD_TOO_LARGE = (
    f"The page takes files of up to {MAX_UPLOAD_BYTES // 2**20} MB. "
    "Choose a smaller file, or use the ctdash command."
)
_ALL_BUT_MARKS = bytes(set(range(256)) - set(b',"[]{}'))


def read_payload() -> Any:
    try:
        body = request.get_data()
    except RequestEntityTooLarge:
        _refuse(413, UPLOAD_TOO_LARGE)
    if len(body.translate(None, _ALL_BUT_MARKS)) > MAX_REQUEST_MARKS:
        _refuse(413, "The request holds too many values. Enter less at once, or open it as a file.")
    if is_too_deep(body.decode("latin-1")):
        _refuse(400, f"The request is nested over {MAX_JSON_DEPTH} levels deep. Reload the page.")
    try:
        return request.get_json()
    except (BadRequest, RecursionError):
        _refuse(400, "The request is incomplete or damaged. Try again.")


def _refuse(status: int, message: str) -> NoReturn:
    """In the form of any other answer, so that the page shows it."""
    abort(make_response({"at": "page", "error": message}, status))
