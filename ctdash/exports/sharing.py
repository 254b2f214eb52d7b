"""The model that links, scripts, bundles and shared files hold: one without a file name, an id or a date."""

import re
from collections.abc import Iterator
from dataclasses import replace
from hashlib import sha256

from ctdash.examples import EXAMPLES, example
from ctdash.model import Model

# Only what is listed or rewritten here is shared, so a new field of a model stays private until it is added.
_AS_THEY_ARE = (
    *("drift", "drift_se", "covariance", "draws", "level_draws", "diffusion", "momentary", "chance_of_links"),
    *("lagged_interval", "lagged_se", "variables", "time_unit", "interval_range", "level", "edited"),
)
WITH_COHORT = "with a cohort as the prior"
# Free text can hold anything, so only these phrases of ctdash's own are kept. Each also matches what it becomes.
_KEPT_OF_ORIGIN = (
    r"The typical person of one part of the group",
    rf"Fitted (?:with priors|{WITH_COHORT}|by maximum likelihood) to [\d,]+ measurements of "
    r"(?:one person|[\d,]+ persons)(?:, and drawn towards the [\d,]+ others?)?",
    r"Pooled from \d+ models",
    r"Drawn towards \d+ other models",
    r"Read from a file",
)
_REWORDED = {
    r"^The typical person with .*?\. (?=Fitted)": "The typical person of one part of the group. ",
    r"with the cohort “.*” as the prior": WITH_COHORT,
    r" and a momentary part": "",
}
# What a recipe says, by the keywords of `ctdash.fit` that it holds.
_FROM_RECIPE = {
    "Only a selection of the rows was used": ("since", "until", "keep"),
    "Some variables are scores merged from several items": ("merge",),
    "Some effects were fixed at zero": ("zeros",),
    "A linear trend was included": ("trend",),
}
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_DATE = rf"\b(?:\d{{1,4}}([-/.])\d\d?\1\d{{2,4}}|\d\d? {_MONTH}(?: \d{{4}})?|{_MONTH} (?:\d\d?, )?\d{{4}})(?:[ T]\d\d?:[\d:]+)?"
_FILE = r"\S+\.(?i:csv|tsv|txt|json|xlsx?|sav|dta|rds|rdata|out)\b"
_QUOTED = "“[^”]*”"
# Such a name or id cannot be told from the words and numbers of a sentence.
_ORDINARY = re.compile(r"[a-z]+|\d\d?|Model|Data")
_IN_CAVEATS = {
    r"^Of “.*?”[^“”:]*(?=: )": "Of one or more of the pooled models",
    r"(?<=rests in part on ).*(?=, which alone)": "models",
    r"(?<=rests on )the odd rows? .*?(?=;|\.(?: |$))": "odd rows",  # A data frame's rows may be named by date or id.
}


def shareable(model: Model, keep_names: bool = False) -> Model:
    """The same numbers, without the file name, the ids, the dates, the recipe, the findings in words or the last state.

    The model is called "Model", and its scenarios and phases get numbers, unless `keep_names` keeps what they
    are called. The names of variables, events and conditions stay, and so do the cautions.
    """
    names = {} if keep_names else _numbered_inputs(model)

    def renamed(name: str) -> str:
        return names.get(name, name)

    inputs = (
        replace(
            each, name=renamed(each.name), reference=renamed(each.reference), note=_cleaned(each.note, model)
        )
        for each in model.inputs
    )
    scenarios = (
        scenario if keep_names else replace(scenario.renamed(renamed), name=f"Scenario {number}")
        for number, scenario in enumerate(model.scenarios, 1)
    )
    return Model(
        **{name: getattr(model, name) for name in _AS_THEY_ARE},
        name=model.name if keep_names or model.name in EXAMPLES.values() else "Model",
        origin=model.origin if is_built_in(model) else _origin(model),
        caveats=[_cleaned(each, model) for each in model.caveats],
        no_advice=_cleaned(model.no_advice, model),
        levels_at=model.levels_at and "at the end of the data",
        pairing=_hashed(model.pairing),
        samples=[_hashed(each) for each in model.samples or ()],
        profiles=[replace(profile, findings=None) for profile in model.profiles],
        inputs=inputs,
        scenarios=scenarios,
    )


def own_names(model: Model) -> list[str]:
    """Those that only `keep_names` shares."""
    hidden = set(_names(shareable(model)))
    return [name for name in dict.fromkeys(_names(model)) if name not in hidden]


def kept_words(model: Model) -> tuple[list[str], list[str]]:
    """The names and the sentences that are always shared, for the user to read."""
    shared = shareable(model)
    levers = (name for each in shared.levers for name in (each.name, each.reference))
    names = (*shared.variables, *levers, *(each.column for each in shared.inputs))
    sentences = (shared.origin, *shared.caveats, shared.no_advice, *(each.note for each in shared.inputs))
    return list(dict.fromkeys(filter(None, names))), list(dict.fromkeys(filter(None, sentences)))


def is_built_in(model: Model) -> bool:
    """Then its origin is public, and holds the credit that its data are due."""
    return any(model.origin == example(key).origin for key in EXAMPLES)


def _names(model: Model) -> Iterator[str]:
    yield model.name
    yield from (scenario.name for scenario in model.scenarios)
    yield from (name for each in model.inputs for name in (each.reference, each.name) if name)


def _numbered_inputs(model: Model) -> dict[str, str]:
    """New names for all phases, and for the categories of a column that has a date or an id among them."""
    private = re.compile(_private(model))
    names: dict[str, str] = {}
    for kind, column in dict.fromkeys((each.kind, each.column) for each in model.inputs):
        inputs = (each for each in model.inputs if (each.kind, each.column) == (kind, column))
        own = dict.fromkeys(name for each in inputs for name in (each.reference, each.name) if name)
        if kind == "phase" or any(private.search(name.removeprefix(column)) for name in own):
            stem = "phase" if kind == "phase" else f"{column} ="
            names |= {name: f"{stem} {number}" for number, name in enumerate(own, 1)}
    return names


def _private(model: Model) -> str:
    """A pattern for dates, file names, and the model's own name, id and selection of rows."""
    recorded = [model.name]
    if model.recipe:
        kept = model.recipe.choices.get("keep")
        recorded += [model.recipe.person or "", *map(str, kept if isinstance(kept, list) else ())]
    telling = (word for word in recorded if word and not _ORDINARY.fullmatch(word))
    return "|".join([_DATE, _FILE, *(rf"(?<!\w){re.escape(word)}(?!\w)" for word in telling)])


def _cleaned(sentence: str, model: Model) -> str:
    """A caution must reach the reader. What it quotes may be a model's name or a cell, so that is left out."""
    numbered = _numbered_inputs(model)
    inputs = (name for each in model.inputs for name in (each.name, each.column) if name not in numbered)
    shared = {*model.variables, *inputs}
    for pattern, words in _IN_CAVEATS.items():
        sentence = re.sub(pattern, words, sentence)
    sentence = re.sub(_QUOTED, lambda found: found[0] if found[0][1:-1] in shared else "“…”", sentence)
    return re.sub(_private(model), lambda found: found[0] if found[0] in shared else "…", sentence)


def _hashed(pairing: str) -> str:
    """It must stay equal between models that were drawn together. A fit's own is a hash already."""
    if re.fullmatch("[0-9a-f]{16}|", pairing):
        return pairing
    return sha256(pairing.encode(errors="replace")).hexdigest()[:16]


def _origin(model: Model) -> str:
    text, recipe = model.origin, model.recipe
    for pattern, words in _REWORDED.items():
        text = re.sub(pattern, words, text)
    given = {**recipe.choices, **recipe.options} if recipe else {}
    text += "".join(phrase for phrase, keys in _FROM_RECIPE.items() if any(map(given.get, keys)))
    found = (re.search(pattern, text) for pattern in (*_KEPT_OF_ORIGIN, *_FROM_RECIPE))
    return " ".join(f"{each[0]}." for each in found if each)
