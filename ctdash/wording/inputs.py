"""What phases, events and conditions do, in a clinician's words."""

from collections.abc import Iterable, Sequence

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.analysis.comparing.differences import mean_difference
from ctdash.analysis.inputs import (
    Peak,
    input_band,
    is_shown,
    later_peaks,
    makes_a_difference,
    overlaps,
)
from ctdash.model import Array, Model, TooLargeError
from ctdash.model.inputs import Input
from ctdash.model.numbers import format_number, listed
from ctdash.model.time_units import format_duration
from ctdash.wording.comparison import (
    MOST_LEVELS,
    by_chance,
    dynamics_answer,
    shifted,
    size_range,
    size_within,
    still_possible,
    surest_first,
)


def input_sentences(model: Model) -> list[str]:
    """Phases first, then each event and condition, then blank cells, and what may be taken as a cause.

    The sentences on one input share an entry, since only the first names it.
    """
    return list(map(" ".join, input_paragraphs(model))) + input_notes(model.inputs)


def input_paragraphs(model: Model) -> list[list[str]]:
    """As running text: the unclear phases or categories of a column share a paragraph."""
    levers = [each for own in _by_column(model.levers) for each in _gathered(model, own)]
    return _phase_paragraphs(model) + levers


def input_answers(model: Model) -> list[list[str]]:
    """The paragraphs on phases, and then one for each lever, to stand beside its chart."""
    return _phase_paragraphs(model) + [effect_sentences(model, each) for each in model.levers]


def input_headline(model: Model) -> str:
    """The first finding, with phases first; or that there is none. Empty without inputs."""
    inputs = sorted(model.inputs, key=lambda each: each.kind != "phase")
    if shown := next((each for each in inputs if makes_a_difference(model, each)), None):
        return effect_sentences(model, shown)[0]
    names = list(
        dict.fromkeys("the phases" if each.kind == "phase" else f"“{each.column}”" for each in inputs)
    )
    if not names:
        return ""
    return f"It is not clear whether {listed(names)} made a difference. That does not rule one out."


def about_input(model: Model, input: Input) -> tuple[list[str], list[str], list[str]]:
    """The answer for one input, what to keep in mind beside it, and for a phase the trend and the dynamics."""
    phases = _phase_sentences(model, input.column) if input.kind == "phase" else []
    return effect_sentences(model, input), _overlap_sentences(model, input) + input_notes([input]), phases


def _by_column(inputs: Iterable[Input]) -> list[list[Input]]:
    columns: dict[tuple[str, str], list[Input]] = {}
    for each in inputs:
        columns.setdefault((each.kind, each.column), []).append(each)
    return list(columns.values())


def _phase_paragraphs(model: Model) -> list[list[str]]:
    paragraphs = []
    for own in _by_column(each for each in model.inputs if each.kind == "phase"):
        paragraphs += _gathered(model, own)
        paragraphs.append(_phase_sentences(model, own[0].column) + _overlap_sentences(model, own[0]))
    return list(filter(None, paragraphs))


def _gathered(model: Model, column: Sequence[Input]) -> list[list[str]]:
    shown = [each for each in column if makes_a_difference(model, each)]
    paragraphs = [_findings(model, each) for each in shown]
    if unclear := [each for each in column if each not in shown]:
        paragraphs.append(_unclear(model, unclear))
    return paragraphs


def _phase_sentences(model: Model, column: str) -> list[str]:
    own, lines = [each for each in model.inputs if each.column == column], []
    if not any(each.means for each in own):
        lines.append("This allows for the lingering of the reports, and for a trend that was already there.")
    if tested := [each.dynamics_p for each in own if each.dynamics_p is not None]:
        lines.append(dynamics_answer(model.size, "differ between the phases", min(tested) * len(tested)))
    return lines


def _overlap_sentences(model: Model, input: Input) -> list[str]:
    """On the phases and the conditions that overlap, where `input` is among them."""
    names = [
        f"“{condition.column}”"
        for phases in _by_column(each for each in model.inputs if each.kind == "phase")
        for condition in model.levers
        if condition.kind == "condition" and input in (condition, *phases) and overlaps(condition, phases)
    ]
    if not names:
        return []
    both = listed(["The phases", *dict.fromkeys(names)])
    return [f"{both} overlap in time, so their effects are hard to tell apart."]


def effect_sentences(model: Model, input: Input) -> list[str]:
    """Single effects count as findings only if the overall answer for this input is clear."""
    return _findings(model, input) if makes_a_difference(model, input) else _unclear(model, [input])


def _findings(model: Model, input: Input) -> list[str]:
    names, when = model.variables, _when([input])
    sizes, band = _difference(input)
    sure = _sure(band)
    if not sure and input.means:
        return [f"{when}, no mean is clearly higher or lower{_than(input)}.", _jump_sentence(model, input)]
    if not sure:
        return [f"{when}, the variables differ when taken together, but no single one stands out."]
    verb = "settles" if input.kind == "condition" else "is"
    claims: list[str] = []
    for k in sure[:MOST_LEVELS]:
        than = "" if claims else _than(input)
        claims.append(f"{names[k]} {verb} {shifted(sizes[k], band[k])}{than} ({size_range(band[k])})")
    lines = [f"{when}, {listed(claims, MOST_LEVELS)}."]
    if more := [names[k] for k in sure[MOST_LEVELS:]]:
        lines.append(f"There is also a clear difference in {listed(more)}.")
    later = [peak for peak in _peaks(model, input) if peak.variable not in sure]
    lines += _later_sentences(model, later)
    named = {*sure, *(peak.variable for peak in later)}
    if unsure := listed([name for k, name in enumerate(names) if k not in named]):
        moment = " at the moment itself" if input.kind == "event" else ""
        lines.append(f"For {unsure}, a difference{moment} is neither shown nor ruled out.")
    if input.means:
        lines.append(_jump_sentence(model, input))
    return lines


def _jump_sentence(model: Model, phase: Input) -> str:
    """Means also differ where a slow change runs through the phases. Only a jump points to the start of one."""
    if not is_shown(model, phase):
        return "It is not clear whether this came with the start of the phase, or is part of a slow change."
    band = input_band(phase)
    jumps = [
        f"{model.variables[k]} jumped {'down' if phase.effect[k] < 0 else 'up'} by "
        f"{size_within(phase.effect[k], band[k])} ({size_range(band[k])})"
        for k in _sure(band)
    ]
    what = (
        listed(jumps, MOST_LEVELS) or "the variables jumped when taken together, but no single one stands out"
    )
    return f"At the start of the phase, and net of any trend, {what}."


def _sure(band: Band) -> list[int]:
    return [k for k in surest_first(band) if not band.holds_zero[k]]


def _peaks(model: Model, input: Input) -> list[Peak]:
    try:
        return later_peaks(model, input) if input.kind == "event" else []
    except TooLargeError:  # The jump can be told even so.
        return []


def _later_sentences(model: Model, peaks: Sequence[Peak]) -> list[str]:
    if not peaks:
        return []
    claims = [
        f"{model.variables[peak.variable]} is {shifted(peak.effect, peak.band)} "
        f"after {format_duration(peak.dt, model.time_unit, 2)} ({size_range(peak.band)})"
        for peak in peaks
    ]
    these = "These are the peaks" if claims[1:] else "That is the peak"
    doubt = f"{these} among many times looked at, so the size may be a little overstated."
    return [f"Later, {listed(claims)}.", doubt]


def _unclear(model: Model, inputs: Sequence[Input]) -> list[str]:
    """One answer for categories of one column. It gives no p: multiplied up to 1, that reads as proof of no effect."""
    if all(each.means for each in inputs):
        return _unclear_means(model, inputs)
    names, bands = model.variables, [_difference(each)[1] for each in inputs]
    span = Band(
        np.min([each.lower for each in bands], axis=0), np.max([each.upper for each in bands], axis=0)
    )
    widest = int(np.maximum(-span.lower, span.upper).argmax())
    lines = [
        f"{_when(inputs)}, it is not clear whether anything is higher or lower{_than(inputs[0])}.",
        *still_possible(f"at the widest, {names[widest]}", span[widest]),
    ]
    if singly := [name for k, name in enumerate(names) if not all(each.holds_zero[k] for each in bands)]:
        lines.append(by_chance(listed(singly)))
    return lines


def _unclear_means(model: Model, phases: Sequence[Input]) -> list[str]:
    """It gives the difference that stands out most, since the chart shows that too."""
    phase = min(phases, key=lambda each: each.means_p or 0)
    sizes, band = _difference(phase)
    k = surest_first(band)[0]
    lines = [
        f"{_when([phase])}, the mean of {model.variables[k]} is {shifted(sizes[k], band[k])}{_than(phase)}, but that can be chance."
    ]
    if band.holds_zero[k]:
        lines += still_possible("its level", band[k])
    else:
        lines.append(by_chance(model.variables[k]))
    others = [each for each in phases if each is not phase]
    if others:
        lines.append(f"{_when(others)}, the means stand out less.")
    return lines


def _difference(input: Input) -> tuple[Array, Band]:
    """What the answer is about: a phase's plain means, or else the effect of the usual amount."""
    if input.means:
        means = mean_difference(input)
        assert means.band
        return means.difference, means.band
    unit = input_band(input)
    return input.amount * input.effect, Band(input.amount * unit.lower, input.amount * unit.upper)


def means_caption(model: Model) -> str:
    if model.level != "group":
        return "The means are those of the reports themselves."
    return "Each mean is the average of the persons’ own means, among those with reports in both phases."


def mean_heading(phase: Input, name: str) -> str:
    return f"Mean {name}" if _is_dated(phase, name) else f"Mean in {name}"


def input_notes(inputs: Sequence[Input]) -> list[str]:
    """What the brackets hold, what blank cells were taken to mean, and what may be taken as a cause."""
    notes = ["Brackets hold 95% intervals."] if inputs else []
    notes += dict.fromkeys(each.note for each in inputs if each.note)
    if any(each.means for each in inputs):
        notes.append(
            "A phase’s intervals allow for the lingering of the reports. Its jump is the sudden change at its start, "
            "once a slow change, such as a trend that was already there, is taken out."
        )
    if any(each.kind == "phase" and not each.assigned for each in inputs):
        notes.append("Anything else that changed along with a phase could also explain a difference.")
    return notes + cause_sentences(each for each in inputs if each.kind != "phase")


def cause_sentences(levers: Iterable[Input]) -> list[str]:
    """Whether what follows an event or a condition can be taken as its effect."""
    columns = {each.column: each.assigned for each in levers}
    reported, assigned = (
        [f"“{name}”" for name, own in columns.items() if own is way] for way in (False, True)
    )
    lines = []
    if reported:
        was, it = ("were", "they") if reported[1:] else ("was", "it")
        lines.append(
            f"{listed(reported)} {was} not assigned at random, so {it} may be a consequence, and not a cause."
        )
    if assigned:
        was, its = ("were", "their") if assigned[1:] else ("was", "its")
        lines.append(
            f"{listed(assigned)} {was} assigned at random, so what follows can be taken as {its} effect."
        )
    return lines


def response_caption(input: Input) -> str:
    """What the chart of one input's effects over time shows."""
    course = {
        "event": "the jump in each variable, and how it spreads and fades",
        "condition": "how each variable moves to its new level",
        "phase": "how far each level jumps at its start, net of any trend",
    }
    return f"{_when([input])}: {course[input.kind]}."


def _when(inputs: Sequence[Input]) -> str:
    """Of one input, or of several categories of one column, which is then named once."""
    first, amount = inputs[0], format_number(inputs[0].amount)
    if first.kind == "phase":
        rest = [each.name.removeprefix(f"{each.column} = ") for each in inputs[1:]]
        return f"In {listed([_period(first, first.name), *rest], len(inputs))}"
    names = listed([f"“{each.name}”" for each in inputs], len(inputs))
    if not first.numeric:
        return f"Right after {names}" if first.kind == "event" else f"With {names}"
    if first.kind == "event":
        return f"Right after {names} of the usual amount, {amount}"
    return f"With {names} higher by {amount}"


def _period(phase: Input, name: str) -> str:
    return f"the phase {name}" if _is_dated(phase, name) else name


def _is_dated(phase: Input, name: str) -> bool:
    """Phases that were given by their starts are called such as "from 29 Jan 2024"."""
    return not name.startswith(f"{phase.column} = ") and name.startswith(("from ", "before "))


def _than(input: Input) -> str:
    if input.kind == "phase":
        return f" than in {_period(input, input.reference)}" if input.reference else " than outside it"
    if input.reference:
        return f" than {'after' if input.kind == 'event' else 'with'} “{input.reference}”"
    return " than without" if input.kind == "condition" and not input.numeric else ""
