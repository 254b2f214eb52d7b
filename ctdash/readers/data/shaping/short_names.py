"""Short names for columns whose header is a whole question."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from typing import TYPE_CHECKING

from ctdash.readers.data.frames import listed, with_note

if TYPE_CHECKING:
    import pandas as pd

_MOST_WORDS = 3
# The third is a tag such as [3_VAS]. Without the last, "not at all sad" would become "not all sad".
_ASIDE = re.compile(r"\([^()]*\)|<[^<>]*>|^\[\d+_\w+\]|(?<=not )at all\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+(?:['’-][^\W_]+)*")
_NEGATION = re.compile(r"not?|never|cannot|without|\w+n['’]t|niet|geen|nicht|keine?|pas")
_FILLER = re.compile(
    r"an?|the|i|i['’]m|me|my|you|your|it|this|that|am|is|are|was|were|be|been|do|did|does|have|has|had|how|what"
    r"|which|much|many|extent|degree|to|of|in|on|at|for|about|with|and|or|right|now|moment|currently|feel|felt"
    r"|feeling|since|please|rate|indicate|would|could"
)


def with_short_names(frame: pd.DataFrame) -> pd.DataFrame:
    """`attrs["short_names"]` keeps each of them by its header, so that a column is found by either."""
    if not (short := short_names(frame.columns.tolist())):
        return frame
    renamed = frame.rename(columns=short)
    renamed.attrs = {**frame.attrs, "short_names": short}
    return with_note(
        renamed, f"Headers that are whole questions were shortened: {listed([*short.values()])}."
    )


def short_names(headers: list[str]) -> dict[str, str]:
    """A question keeps its whole header if no short name tells it from the other columns."""
    openings = Counter(tuple(header.split()[:2]) for header in headers)
    questions = {
        header: _WORD.findall(_ASIDE.sub(" ", unicodedata.normalize("NFKC", header)))
        for header in headers
        if len(words := header.split()) > (2 if "?" in header else 3 if openings[tuple(words[:2])] > 1 else 4)
    }
    uses = Counter(word for words in questions.values() for word in {each.casefold() for each in words})
    names = {header: _telling(words, uses, len(questions)) for header, words in questions.items()}
    names = {header: name for header, name in names.items() if any(map(str.isalpha, name))}
    taken = Counter((names.get(header) or header).casefold() for header in headers)
    return {header: name for header, name in names.items() if name != header and taken[name.casefold()] == 1}


def _telling(words: list[str], uses: Counter[str], n_questions: int) -> str:
    """The words that the fewest other questions have. A negation always stays, with what it negates."""
    words = [word for word in dict.fromkeys(words) if not _FILLER.fullmatch(word.casefold())]
    telling = sorted(words, key=lambda word: uses[word.casefold()])
    if len(words) > _MOST_WORDS:
        telling = [word for word in telling if uses[word.casefold()] <= max(n_questions / 2, 1)] or telling
    kept = set(telling[:_MOST_WORDS])
    for k, word in enumerate(words):
        if _NEGATION.fullmatch(word.casefold()):
            negated = [later for later in words[k + 1 :] if later.casefold() != "any"][:1]
            kept.update([word, *negated])
    return " ".join(word for word in words if word in kept)
