"""A plain log, in which each message begins with `Q:`, `A:` or a speaker's name."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from companion_tui.encounter.review.answers import (
    Choices,
    Log,
    Message,
    NoAnswers,
    conversations_log,
    role_of,
)

_TIME = r"(?:\[[^\]\n]{0,40}\]|\([^)\n]{0,40}\))"
_NAME = r"[^\W\d_][\w.'’-]{0,30}(?: [\w.'’-]{1,30}){0,3}?"
_LABEL = re.compile(
    rf"""^[ \t]*(?:
        (?:[>#*•-]{{1,6}}[ ]?|{_TIME}[ ]|\d[\d/.:,T -]{{0,24}}(?:[AP]M|Z)?[.)]?[ ](?:-[ ])?){{0,2}}
        [*_]{{0,2}}(?P<name>{_NAME.replace(" ", "[ ]")})(?:[ ]said)?[*_]{{0,2}}(?:[ ]{_TIME})?
        [^\S\n]?[:：](?!//|\d\d)[*_]{{0,2}}
      | (?P<letter>[QA]\d{{0,4}})[.)](?=\s)
      | \#{{1,6}}[ ](?P<heading>\w+(?:[ ]\d+)?)[ \t]*$
    )""",
    re.MULTILINE | re.VERBOSE,
)
_RULE = re.compile(r"(?:\n[ \t]*[-=*_]{3,}[ \t]*)+\s*\Z")


def _name(match: re.Match[str]) -> str:
    return match["name"] or match["letter"] or match["heading"]


def _is_a_phrase(label: str, choices: Choices) -> bool:
    """As in `You ask: …`, which is prose."""
    is_chosen = label.casefold() == choices.speaker.casefold()
    return " " in label and label.split()[-1].islower() and not is_chosen


def _speakers(found: list[re.Match[str]], text: str, chosen: str) -> set[str]:
    """The labels that are speakers, and not words such as `Note:` within a message."""
    names = [_name(match) for match in found]
    known = {name for name in names if role_of(name) or name.casefold() == chosen.casefold()}
    letters = {name for name in known if re.fullmatch(r"[A-Za-z] ?\d*", name)}
    if "asks" in map(role_of, known - letters) and not letters & set(names[:2]):
        known -= letters  # beside `User:`, a line that begins `A:` is an item in a list
    if {role_of(name) for name in known} >= {"asks", "answers"}:
        return known
    following = {b for a, b in pairwise(names) if a in known and role_of(a) == "asks"}
    if following - known:
        return known | following
    times = Counter(names)
    for match, after in pairwise(found):
        is_answered = times[_name(after)] > 1 or _name(after) in known
        if is_answered and text[match.end() : after.start()].rstrip().endswith("?"):
            known |= {_name(match), _name(after)}
    return known if len(known) > 1 else known | {name for name in times if times[name] > 1}


def read_labelled(text: str, choices: Choices, name: str) -> Log:
    found = [match for match in _LABEL.finditer(text) if not _is_a_phrase(_name(match), choices)]
    speakers = _speakers(found, text, choices.speaker)
    found = [match for match in found if _name(match) in speakers]
    if len({_name(match) for match in found}) < 2:
        raise NoAnswers("No questions and answers were found in it.")
    ends = [match.start() for match in found[1:]] + [len(text)]
    messages = [
        Message(_name(match), _RULE.sub("", text[match.end() : end].rstrip()))
        for match, end in zip(found, ends, strict=True)
    ]
    log = conversations_log("a labelled log", [messages], choices, name)
    if before := len(text[: found[0].start()].split()):
        log.guesses.append(f"Left out: what stands before the first speaker ({before:,} words).")
    roles = {role_of(message.speaker) for message in messages}
    is_named = "asks" in roles and any("?" in answer.question for answer in log.answers)
    return replace(log, is_certain=is_named or roles >= {"asks", "answers"})
