"""Whether a table's rows are the predictors, by what its headings, notes and labels say."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from ctdash.readers.models.names import is_counter, loosely


def _table(first: str, second: str) -> dict[str, bool]:
    return dict.fromkeys(first.split(), True) | dict.fromkeys(second.split(), False)


_IS_PREDICTOR = _table(
    "predictor sender sending cause regressor antecedent independent explanatory iv outgoing "
    "prädiktor prädiktoren voorspeller prédicteur predictora",
    "outcome receiver receiving criterion criteria dependent dv incoming kriterium kriterien uitkomst",
)
# These have everyday meanings too, as in "Data from 2020".
_MAY_BE_PREDICTOR = _table(
    "from source origin input previous preceding prior earlier impulse influencing von van "
    "exposure determinant covariate driver exogenous before past yesterday uv",
    "to target destination output response current next later subsequent predicted influenced nach naar "
    "equation consequence endogenous after tomorrow av",
)
_IS_ROW = _table("row ↓ zeile zeilen rij rijen", "column col spalte spalten kolom kolommen")
# In "rows predict columns" and "rows depend on columns": whether the predictor comes first.
_LINKS = _table(
    "→ to on onto predict predicting affect influence drive precede", "← by from regressed depend"
)
_FILLERS = _table(
    "effect variable node item drift is are was were in the and a an each at time point beep prompt day occasion wave",
    "lag lagged symptom emotion state measure measurement moment process name of on t table matrix path",
).keys() | {"1", "→", "←"}
_ABOUT_EFFECTS = re.compile(
    r"\b(effect|path|edge|arrow|influenc|predict|affects|regress|depend|model|equation|origin\b|send|receiv)|[→←]"
)
_LOOKS_DIRECTED = re.compile(
    r"[→←\\]|ed by\b|\bof\b.*\bon\b|^(from|to)\b|\bout\b|\(in\)|\bpredict|^(fixed|lagged) effects?( of)?$"
)
# A time says which side is the predictor only beside another time.
_LONE_TIME = re.compile(
    r"((time|at|variables?|items?) )*\(?(t ?\d?|time \d|lag[ -]?\d|today)\)?( variables?)?"
)
_CAPTION = re.compile(r"\d|\b(per|drift|matrix|network|estimates?|coefficients?)\b")
_INDEXED = re.compile(r"\b[ij] (on|to|→|predicts) (\w+ ){0,2}[ij]\b")
_ABOUT_TIME = re.compile(
    r"\b(previous|preceding|prior|earlier|later|next|subsequent|yesterday|tomorrow|lagged$)"
)
_REVERSING = re.compile(r"\b(not|by|regress\w*|predictors (of|for))\b")
_REWORDINGS = {
    r"[−–—‐‑‒]": "-",
    r"\(s\)": "",
    r"-+>|=>|[⟶⇒➔]": "→",
    r"<-+|[⟵⇐]": "←",
    r"\b(first|left(most|-hand)?) column|\b(on|at|along|down) the (left|side)\b": "row",
    r"\b(first|top|header) row|\b(on|at|along|across) (the )?top\b": "column",
    r"\b(lagged|predicting) (?=variable|item|node)": "predictor ",
    r"(?<=row |umn )(is|shows|represents|gives) (a|one) (separate |different )?(\w+ )?(model|regression)": "outcome",
    r"^(effects?|influence|impact) of\W*$": "predictor",
    r"^(effects?|influence|impact )? ?on\W*$": "outcome",
    r"^effects? of\W+on\W*$": "predictor outcome",
}
_LONGEST_SENTENCE = 600
_STEP = re.compile(r"\bt ?([-+]) ?(?:1|δt)\b")
_WAVE = re.compile(r"\b(?:t|time|wave) ?(\d)\b")
_WORD = re.compile(r"[^\W_]+|[↓→←]")

_MARK = (
    r"t ?[-−–+] ?1|t|(?<=\()[-−–]1|lag(?:ged)?[ _]?1?|l1|(?:t|time|wave) ?\d|predictor|outcome|from|to"
    r"|prev(?:ious)?|current|next|yesterday|today"
)
_MARKED_LABELS = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"(?P<name>.+?)[ _.,]*(?: at )?[ _.(\[{{](?P<mark>{_MARK})[)\]}}]?",
        rf"(?P<mark>{_MARK}|l)[ _.:(]+(?P<name>.+?)\)?",
        r"(?P<name>.+?) ?(?P<mark>&1|→|->)",
        r"(?P<mark>→|->) ?(?P<name>.+)",
    )
]
# A pasted subscript, and gimme's "lag", come without a gap. "Jetlag" has them too.
_GLUED_LABEL = re.compile(r"(?P<name>.+?)(?P<mark>t ?[-−–+] ?1|t|ₜ[₋₊]₁|ₜ|lag1?)", re.I)
TIME_MARK = re.compile(r"\(t( ?[-−–+] ?1)?\)|t[-−–+]1")


class Heading(NamedTuple):
    """`of_rows` is True in the corner or beside the rows, False over the columns, and None in a title or note."""

    text: str
    of_rows: bool | None


@dataclass(frozen=True)
class Direction:
    """These go into a `Reading` under the same names."""

    rows_are_predictors: bool | None = None
    direction_doubt: str = ""
    is_lagged: bool = False


def stated_direction(headings: Iterable[Heading]) -> Direction:
    parts = [
        Heading(part, of_rows)
        for text, of_rows in headings
        for part in (re.split(r"(?<=[^\W\d]{2}|.\))\.\s", text) if of_rows is None else [text])
    ]
    texts = [_plain(part.text) for part in parts]
    said: dict[bool, str] = {}
    unclear = []
    guessed = []
    hints = []
    is_sure = False
    for (original, of_rows), text in zip(parts, _with_times_as_roles(texts), strict=True):
        is_loose = of_rows is None and is_heading(text) and not set(_words(text)) & set(_IS_ROW)
        # Pasting can lose the indent of a heading that spans the columns. Another heading must confirm that.
        is_guess = is_loose and not re.search(r"[\\/]", text)
        if _is_hint(text, of_rows):
            hints.append(original)
        for claim in _claims(text, names_both_sides(text) if is_loose else of_rows):
            if claim is None:
                unclear.append(original)
            else:
                said.setdefault(claim, original)
                if is_guess:
                    guessed.append(original)
                else:
                    is_sure = True
    is_lagged = any(map(_STEP.search, texts))
    if len(said) > 1:
        return Direction(
            None, f"“{said[True][:60]}” and “{said[False][:60]}” state opposite directions.", is_lagged
        )
    # A corner such as "to \\ from" is the way to settle what a note leaves unclear.
    is_settled = is_sure and any(of_rows and names_both_sides(text) for text, of_rows in parts)
    unsure = unclear
    if not unclear and not is_sure:
        unsure = guessed + hints
    if unsure and not is_settled:
        return Direction(None, f"“{unsure[0][:80]}” seems to state a direction, but is unclear.", is_lagged)
    return Direction(next(iter(said), None), "", is_lagged)


def _is_hint(text: str, of_rows: bool | None) -> bool:
    """Whether it raises the question of direction, where no other heading answers that."""
    words = _words(text)
    if of_rows is None:
        sides = {_IS_ROW[word] for word in words if word in _IS_ROW}
        return bool(_INDEXED.search(text)) or (len(sides) == 2 and not re.search(r"rows? (and|or) col", text))
    # A few words over the columns alone say what sets those apart from the rows.
    return bool(_LONE_TIME.fullmatch(text)) or (
        not of_rows and len(words) < 4 and not _are_known(words) and not _CAPTION.search(text)
    )


def is_heading(text: str) -> bool:
    """Whether this names a role, such as "Predictor (t−1)", and nothing else."""
    words = _words(_with_times_as_roles([_plain(text)])[0])
    return _are_known(words) and bool(_roles(words, True))


def names_both_sides(corner: str) -> bool:
    """Whether this can only be a corner cell. "Outcome" alone could be a variable."""
    words = _words(_plain(corner))
    return _are_known(words) and len(set(_roles(words, True))) == 2


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text[:_LONGEST_SENTENCE]).casefold()
    for pattern, replacement in _REWORDINGS.items():
        text = re.sub(pattern, replacement, text)
    return text


def _with_times_as_roles(texts: list[str]) -> list[str]:
    """The earlier time is the predictor's. So "t" is the outcome beside t−1, and the predictor beside t+1."""
    signs = {sign for text in texts for sign in _STEP.findall(text)}
    waves = sorted({wave for text in texts for wave in _WAVE.findall(text)})
    texts = [_STEP.sub(lambda step: "predictor" if step[1] == "-" else "outcome", text) for text in texts]
    if len(waves) == 2:
        texts = [_WAVE.sub(lambda wave: "predictor" if wave[1] == waves[0] else "outcome", t) for t in texts]
    if len(signs) == 1:
        texts = [re.sub(r"\bt\b", "outcome" if "-" in signs else "predictor", text) for text in texts]
    return texts


def _words(text: str) -> list[str]:
    return [
        word if word.endswith(("is", "was", "ous")) else word.removesuffix("s")
        for word in _WORD.findall(text)
    ]


def _are_known(words: list[str]) -> bool:
    return all(
        any(word in known for known in (_IS_PREDICTOR, _MAY_BE_PREDICTOR, _IS_ROW, _FILLERS))
        for word in words
    )


def _roles(words: list[str], everyday: bool) -> list[bool]:
    roles = (
        _IS_PREDICTOR
        | (_MAY_BE_PREDICTOR if everyday else {})
        | ({"effect": False} if "cause" in words else {})
    )
    return _without_repeats(roles[word] for word in words if word in roles)


def _without_repeats(values: Iterable[bool]) -> list[bool]:
    return [value for value, _ in groupby(values)]


def _claims(text: str, of_rows: bool | None) -> Iterator[bool | None]:
    """Whether the rows are predictors, once for each time that the text says so. None stands for unclear."""
    words = _words(text)
    is_known, sure = _are_known(words), _roles(words, False)
    roles = _roles(words, is_known or not sure)
    # In "from → to" the arrow is the effect. In "from ↓ to →" it points at the columns.
    points = of_rows is not None and ("↓" in words or (words[-1:] == ["→"] and len(roles) == 1))
    is_row = _IS_ROW | ({"→": False} if points else {})
    axes = _without_repeats(is_row[word] for word in words if word in is_row)
    if "transpose" in text or (sure and re.search("vertical|horizontal", text)):
        yield None
    elif not axes:
        if of_rows is not None and roles and is_known and (of_rows or len(roles) == 1) and len(roles) < 3:
            yield roles[0] == of_rows
        elif of_rows is not None and (
            sure or roles[1:] or _LOOKS_DIRECTED.search(text) or _ABOUT_TIME.search(text)
        ):
            yield None
    elif len(axes) == len(roles) and (is_known or sure or len(axes) == 2) and not _REVERSING.search(text):
        yield from (role == axis for role, axis in zip(roles, axes, strict=True))
    elif not sure and (first_acts := _link(words)) is not None:
        yield first_acts == axes[0]
    elif sure or _ABOUT_EFFECTS.search(text) or _ABOUT_TIME.search(text) or (roles and len(axes) > 1):
        yield None


def _link(words: list[str]) -> bool | None:
    """Of two sides with a verb or an arrow between them, whether the first acts on the second."""
    places = [place for place, word in enumerate(words) if word in _IS_ROW]
    if len(places) != 2 or words[places[0]] == words[places[1]]:
        return None
    between = words[places[0] + 1 : places[1]]
    links = [_LINKS[word] for word in between if word in _LINKS]
    if not links or not all(word in _LINKS or word in _FILLERS or word.endswith("ed") for word in between):
        return None
    return all(links) and not any(word.startswith("regress") for word in words)


class Labels(NamedTuple):
    """Names without the marks that they shared, such as "(t−1)", and those marks as headings."""

    columns: list[str] | None
    rows: list[str] | None
    headings: list[Heading]


def without_time_marks(columns: list[str] | None, rows: list[str] | None) -> Labels:
    """A mark is taken off only if a whole side has it, and the two sides then have the same names."""
    has_both = all(side and not is_counter(side) for side in (columns, rows))
    options = [
        Labels(column_names, row_names, [Heading(column_mark, False), Heading(row_mark, True)])
        for column_names, column_mark in _readings(columns, has_both)
        for row_names, row_mark in _readings(rows, has_both)
    ]
    if not has_both:
        return next((each for each in options if _is_timed(each)), options[0])
    alike = (
        each
        for key in (str, loosely)
        for each in options
        if set(map(key, each.columns or ())) == set(map(key, each.rows or ()))
    )
    return next(alike, options[0])


def _is_timed(labels: Labels) -> bool:
    """With names on one side only, "To do" or "Mood T1" could well be a whole name."""
    return any(_STEP.search(text) or text in ("previous", "predictor") for text, _ in labels.headings)


def lagged_name(label: str, variables: Sequence[str]) -> str | None:
    """The variable whose previous value this is, as in "Worry_lag1" or "Worrylag"."""
    earlier = (names[0] for names, mark in _readings([label], True) if names and mark == "t-1")
    return next((name for name in earlier if name in variables), None)


def _readings(labels: list[str] | None, glued: bool) -> Iterator[tuple[list[str] | None, str]]:
    yield labels, ""
    patterns = list(_MARKED_LABELS)
    if glued:
        patterns.append(_GLUED_LABEL)
    for pattern in patterns:
        matches = [match for label in labels or () if (match := pattern.fullmatch(label[:300]))]
        marks = {_meaning(match) for match in matches}
        if len(marks) == 1 and len(matches) == len(labels or ()):
            yield [match["name"].removesuffix(" at") for match in matches], marks.pop()


def _meaning(label: re.Match[str]) -> str:
    mark = _plain(label["mark"]).replace(" ", "")
    if mark == "→":
        return "from" if label.start("mark") else "to"
    if mark.startswith(("l", "&", "-")):
        return "t-1"
    return {"prev": "previous", "today": "current"}.get(mark, mark)
