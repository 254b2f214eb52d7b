"""Text that any XML reader accepts."""

import re

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_text(text: str) -> str:
    """ElementTree escapes markup, but lets through the characters that XML forbids."""
    return _FORBIDDEN.sub("\ufffd", text)
