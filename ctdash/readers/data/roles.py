"""What a column's name suggests."""

import re
from collections.abc import Sequence

NOT_THE_REPORTS = 5
_PERSON = re.compile(
    r"(?:(?:participant|subject|subj|person|patient|client|user|respondent|pp|ppt|p|s|vp|proband)"
    r" ?(?:id|nr|no|num|number|code|name)|id|participant|subject|subj|person|patient|client|user"
    r"|respondent|pp|ppn|ppt|record id|alias|proband|vpn?|teilnehmer|deelnemer|proefpersoon)"
)
_MAY_BE_PERSON = re.compile(
    r"(?:\w+ )*id|uu?id|name|code|initials|pseudonym|(?:\w+ )?e ?mail|external reference"
)
_BEEP = re.compile(r"(?:beep|prompt|signal|ping|notification) ?(?:no|nr|num|number|var|index)?")
_DAY = re.compile(r"(?:study )?(?:day|dag|tag|jour|d[ií]a|giorno) ?(?:no|nr|num|number|var|index)?|date")
_DAY_PART = re.compile(
    r"\b(?:[ap] ?m|mid|midday|morning|noon|afternoon|evening|night|bedtime|ochtend|avond|morgens?|abends?"
    r"|matin|soir|mañana|noche|mattina|sera)\b"
)
_TIME = re.compile(
    r"\b(?:time\w*|\w*stamp|date\w*|epoch|unix\w*|t|ts|hours?|minutes?|seconds?|days?|weeks?|months?"
    r"|years?|wave|age|occasion|visit|tijd|zeit)\b"
)
# What values cannot tell from an answer, or only in a long table.
_BOOKKEEPING = re.compile(
    r"^(?:(?:study|treatment|exp\w*) )?(?:phase|condition|group|sex|gender|survey)$|\bno$"
    r"|\b(?:id|index|row|nr|number(?! of)|status|progress|finished|recaptcha|dur|dauer|duur"
    r"|duration|latency|abort\w*|complete\w*|session|version|latitude|longitude|lat|lon|weekday|trial|obs"
    r"|rts?|(?:reaction|response|completion) ?times?|time (?:spent|taken|since|to \w+)|delta\w*|offset|utc"
    r"|(?:t|time) ?diff?|dt|lag|interval|delay|^battery|ms|msec"
    r"|page submit|(?:first|last) click|click count)\b"
)
_QUESTION = re.compile(
    r"(?:question|item|variable|var|measure|vraag|frage)(?: ?(?:id|name|label|text|code|key))?"
)
_ANSWER = re.compile(
    r"(?:(?:user|numeric) )?(?:answer|response|value|score|rating|antwoord|antwort|wert|valeur|valor)"
    r"(?: ?(?:value|text|amount))?"
)


def words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def is_person_name(name: str) -> bool:
    return bool(_PERSON.fullmatch(words(name)))


def may_be_person_name(name: str) -> bool:
    text = words(name)
    is_other = re.search(r"survey|question|session|beep|prompt|response|item|trigger|form|day|wave", text)
    return bool(_MAY_BE_PERSON.fullmatch(text)) and not is_other


def is_beep_name(name: str) -> bool:
    return bool(_BEEP.fullmatch(words(name)))


def is_day_name(name: str) -> bool:
    return bool(_DAY.fullmatch(words(name)))


def are_day_parts(texts: Sequence[str]) -> bool:
    return len(texts) <= 8 and sum(bool(_DAY_PART.search(words(text))) for text in texts) > 1


def is_minute_name(name: str) -> bool:
    return bool(re.fullmatch(r"min(?:u+t\w{0,2})?", words(name)))


def is_date_name(name: str) -> bool:
    return bool(re.search(r"\bdate|stamp\b", words(name)))


def is_period_name(name: str) -> bool:
    return bool(
        re.search(r"\b(?:period\w?|phase|wave|burst|week|round|cycle|stage)(?:\b|no|nr)", words(name))
    )


def is_question_name(name: str) -> bool:
    return bool(_QUESTION.fullmatch(words(name)))


def is_answer_name(name: str) -> bool:
    return bool(_ANSWER.fullmatch(words(name)))


def is_time_name(name: str) -> bool:
    return bool(_TIME.search(words(name))) or is_day_name(name)


def is_bookkeeping_name(name: str) -> bool:
    is_index = is_person_name(name) or is_beep_name(name) or is_day_name(name)
    return is_index or bool(_TIME.fullmatch(words(name)) or _BOOKKEEPING.search(words(name)))


def time_name_rank(name: str) -> int:
    """Lowest for the moment of answering, then for that of planning, and `NOT_THE_REPORTS` for what is neither."""
    text = words(name)
    if re.search(r"\bbed|sleep|\bwake|woke|duration|latency", text):
        return NOT_THE_REPORTS
    if re.search(r"upload|sync|modified|updated|received", text):
        return 4
    if re.search(r"sched|beep|sent|prompt|notif|expir|issued|plan|trigger", text):
        return 3
    if re.search(r"\b(?:e|end|ended|stop|finish\w*|recorded)\b", text):
        return 2
    return 0 if re.search(r"resp|answer|start|^time$|stamp", text) else 1


def plain_time_rank(name: str) -> int:
    """Lowest for "time" or "time in hours", and highest for what may be an item, such as "hours slept"."""
    text = words(name)
    if re.fullmatch(
        r"t|time(?: in)?(?: (?:h|s|min|point|hours|minutes|seconds|days|weeks|months|years))?", text
    ):
        return 0
    return 2 if text == "age" else 1 if _TIME.fullmatch(text) or is_day_name(name) else 3
