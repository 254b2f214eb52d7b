"""Names that fit their room and stay distinct. Widths are estimates, as multiples of the font size."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate

# A line may break after a space, an underscore or a hyphen, and around a Chinese or Japanese character.
_WORD = re.compile(r"[\u2e80-\u9fff]|[^ _\-\u2e80-\u9fff]*[ _\-]+|[^ _\-\u2e80-\u9fff]+")
_LONGEST_STEM = 6  # Letters that the names share, and that stay so that a word is whole.


def text_width(text: str) -> float:
    """Of its longest line, in a broad sans-serif font."""
    return max(sum(map(_letter_width, line)) for line in text.split("\n"))


def short_names(names: Sequence[str], width: float, lines: int = 1) -> list[str]:
    """In one or two lines. A name that is too long keeps its start, and what sets it apart from its like."""
    first, second = (width - 1, width) if lines == 2 else (0.35 * width, 0.65 * width - 1)
    alike = defaultdict(list)
    for name in names:
        alike[_start(name, first)].append(name)

    def shortened(name: str) -> str:
        start = _start(name, first)
        if lines == 1 and len(alike[start]) == 1:
            return _cut(name, width)
        rest = _own_part(name, alike[start], len(start), second)
        is_whole = lines == 2 and name.startswith(start + rest)
        if not is_whole:
            gap = "…"
        elif start[-1:].islower() and rest[:1].islower():
            gap = "-"
        else:
            gap = ""
        if lines == 2:
            gap += "\n"
        return start.rstrip() + gap + _cut(rest.strip(), second)

    labels = [_wrapped(name, width, lines) or shortened(name) for name in names]
    counts = Counter(labels)
    return [
        label if counts[label] == 1 else f"{k + 1}: {_cut(name, width - 2.5)}"
        for k, (name, label) in enumerate(zip(names, labels, strict=True))
    ]


def _letter_width(letter: str) -> float:
    if unicodedata.combining(letter):
        return 0
    if letter in "mwMW…" or unicodedata.east_asian_width(letter) in "WF":
        return 1
    return 0.35 if letter in " fijlrtI.,:;'-()" else 0.72 if letter.isupper() else 0.62


def _fitting(parts: Sequence[str], width: float) -> int:
    return sum(total <= width for total in accumulate(map(text_width, parts)))


def _start(name: str, width: float) -> str:
    """Whole words, unless they leave most of the room empty."""
    words = _WORD.findall(name)
    whole = "".join(words[: _fitting(words, width)])
    return whole if text_width(whole) > 0.3 * width else name[: _fitting(name, width)]


def _wrapped(name: str, width: float, lines: int) -> str:
    """Empty if it does not fit."""
    if text_width(name) <= width:
        return name
    words = _WORD.findall(name) if lines == 2 else []
    splits = ["".join(words[:k]).rstrip() + "\n" + "".join(words[k:]) for k in range(1, len(words))]
    best = min(splits, key=text_width, default=name)
    return best if text_width(best) <= width else ""


def _own_part(name: str, alike: list[str], begin: int, width: float) -> str:
    """From `begin` on, and without as much of what all `alike` share as it takes to fit."""
    if len(alike) == 1:
        return name[begin:]
    shared = _shared_start(alike)
    word = max((at for at in accumulate(map(len, _WORD.findall(name))) if at <= shared), default=0)
    rest = name[max(begin, word if shared - word <= _LONGEST_STEM else shared - 3) :]
    common = set.intersection(*(set(_WORD.findall(each)) for each in alike))
    own = "".join(each for each in _WORD.findall(rest) if each not in common).strip()
    tries = [name[begin:], rest or name[begin:], own or rest or name[begin:]]
    return next((text for text in tries if text_width(text) <= width), tries[-1])


def _shared_start(texts: list[str]) -> int:
    columns = zip(*texts, strict=False)
    return next((k for k, letters in enumerate(columns) if len(set(letters)) > 1), min(map(len, texts)))


def _cut(text: str, width: float) -> str:
    """A number at the end stays, since it often tells items or waves apart."""
    if text_width(text) <= width:
        return text
    number = text[len(text.rstrip("0123456789")) :][-3:]
    return f"{text[: _fitting(text, width - 1 - text_width(number))].rstrip()}…{number}"
