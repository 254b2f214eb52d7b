"""How deep JSON goes, found before it is parsed."""

import re
from itertools import accumulate

from ctdash.model.limits import MAX_JSON_DEPTH

_ALL_BUT_BRACKETS = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]+')


def is_too_deep(text: str) -> bool:
    depths = accumulate(1 if bracket in "[{" else -1 for bracket in _ALL_BUT_BRACKETS.sub("", text))
    return any(depth > MAX_JSON_DEPTH for depth in depths)
