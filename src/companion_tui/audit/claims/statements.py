"""A reply's sentences, each reworded so that it can be weighed alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from companion_tui.audit import word_forms
from companion_tui.base.text import Span, one_line, sentences

_MOST_WORDS = 90  # the entailment model reads no further to any purpose
_LEAST_PART_WORDS = 4
_ASIDE = (
    r"you (?:see|know|understand)|sir|madam|ma'am|(?:my )?(?:dear|friend)|I (?:own|confess|admit)"
    r"|mind(?: you)?|of course|to be sure|indeed|I assure you"
)
_OPENING = re.compile(
    rf"(?i)^(?:(?:{_ASIDE}|well|why|oh|ah|yes|no|now|still|besides|however|after all|in fact"
    r"|between ourselves|to tell (?:you )?the truth|for my (?:own )?part|honestly|frankly),"
    r"|and|but|yet|so|then|the truth is(?: that|,)?|I (?:own|confess|admit)(?: that)?"
    r"|I (?:can|must|will) tell you(?: that)?) +(?=\S+ \S+ \S)"
)
_INSIDE = re.compile(rf"(?i), (?:{_ASIDE})(?:,(?= )|(?=[.!]))")
_MARKUP = re.compile(r"[*_]{1,3}|\[\^?\d+\]|^[-•>#]+ ")
_JOINT = re.compile(
    r"(?:[;:]|,? ?(?:—|--)) ?(?:(?:and|but|for|so|yet) )?"
    r"|, (?:and|but|for|so|yet|though|although|because|since) "
    r"| (?:and|but|because|though) (?=(?:I|we|he|she|they|it) )"
    r"|(?P<bare> and )"
)
_SUBJECT = re.compile(r"(?:I|[Ww]e|[Hh]e|[Ss]he|[Tt]hey)\b|(?:Mrs?\.? |Miss )?[A-Z]\w+(?= \w)")
_FIRST_WORD = re.compile(r" ?(?:never |always |then |only )?([\w'’]+)")
_VERB = re.compile(
    r"\w{2,}ed|was|were|had|have|has|am|is|are|did|do|does|could|would|will|shall|should|can"
    r"|cannot|must|\w+n['’]t"
)
_NAME = r"[A-Z][\w'’]*[a-z]"
_TITLED = rf"(?:Mrs?|Miss|Ms|Dr|General|Judge|Captain|Colonel|Lord|Lady|Sir|Aunt|Uncle)\.? {_NAME}"
_KIN = r"[Mm]y (?:husband|wife|father|mother|brother|sister|son|daughter|uncle|aunt)"
_PERSON = re.compile(rf"{_TITLED}|{_KIN}|(?:[Tt]he|a) President|{_NAME}")
_FEMININE = re.compile(r"(?i)\b(?:mrs|miss|ms|lady|aunt|wife|mother|sister|daughter)\b")
_MASCULINE = re.compile(
    r"(?i)\b(?:mr|lord|sir|uncle|husband|father|brother|son|general|captain|colonel)\b"
)
_AFTER_A_PLACE_WORD = re.compile(r"\b(?:in|at|on|from|into|near|the|of|last|next|leaving) $")
_PRONOUN = re.compile(r"\b(?:[Hh]e|[Ss]he|him|[Hh]is)\b(?!['’])")
_OPENING_IT = re.compile(r"(?:It|That) (?=(?:was|is|has|had|seem\w+|\w+ed)\b(?! \w+ (?:to|that)))")
_TOPIC = re.compile(
    r"\b(?:of|about|like|enjoy|(?:How|What) (?:was|is)) "
    r"((?:the|your) [\w'’ -]{3,40}?|[A-Z][\w'’ -]{2,30}?)(?: like)?[?.]$"
)


@dataclass(frozen=True)
class Statement:
    span: Span  # in the reply
    text: str  # as it is weighed: without asides, and with "he" or "it" replaced where that is safe
    parts: tuple[str, ...]  # the clauses of a compound sentence; otherwise empty


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _plain(sentence: str) -> str:
    text = _INSIDE.sub("", one_line(_MARKUP.sub("", sentence)))
    while opening := _OPENING.match(text):
        text = text[opening.end() :]
    return " ".join(_capitalised(text).split()[:_MOST_WORDS])


def _opens_with_verb(text: str) -> bool:
    word = first[1] if (first := _FIRST_WORD.match(text)) else ""
    return bool(_VERB.fullmatch(word)) or word_forms.present(word) != word


def _people(text: str) -> list[str]:
    """Those who seem to be named as people, in order."""
    found = []
    for match in _PERSON.finditer(text):
        name = re.sub(r"['’]s$", "", match[0])
        is_word = " " not in name and word_forms.is_common(name.lower())
        is_place = " " not in name and _AFTER_A_PLACE_WORD.search(text, 0, match.start())
        if " " not in name and match.start() == 0:  # the capital proves nothing
            is_word |= not _opens_with_verb(text[match.end() :])
        if (_FEMININE.search(name) or _MASCULINE.search(name)) or not (is_word or is_place):
            found.append(name)
    return found


def _antecedent(pronoun: str, before: Sequence[str]) -> str:
    """The one person in the nearest earlier sentence that names any whom the pronoun could mean."""
    other_sex = _MASCULINE if pronoun.lower() == "she" else _FEMININE
    for sentence in reversed(before):
        people = {name for name in _people(sentence) if not other_sex.search(name)}
        if people:
            return people.pop() if len(people) == 1 else ""
    return ""


def _resolved(text: str, question: str, before: Sequence[str]) -> str:
    it, topic = _OPENING_IT.match(text), _TOPIC.search(question)
    if it and topic and before[-1] == question:
        return _capitalised(f"{topic[1]} {text[it.end() :]}")
    pronoun = _PRONOUN.search(text)
    if not pronoun or _people(text[: pronoun.start()]) or len(text[: pronoun.start()].split()) > 3:
        return text
    if not (name := _antecedent(pronoun[0], before)):
        return text
    name += "'s" * (pronoun[0].lower() == "his")
    return _capitalised(f"{text[: pronoun.start()]}{name}{text[pronoun.end() :]}")


def _parts(text: str) -> tuple[str, ...]:
    """A clause that has no subject borrows the first one's."""
    parts: list[str] = []
    start = 0
    for joint in _JOINT.finditer(text):
        clause, rest = text[start : joint.start()], text[joint.end() :]
        if joint["bare"] and not _opens_with_verb(rest):
            continue
        if min(len(clause.split()), len(rest.split()) + bool(joint["bare"])) >= _LEAST_PART_WORDS:
            parts.append(clause)
            start = joint.end()
    if not parts:
        return ()
    subject = _SUBJECT.search(parts[0])
    whole: list[str] = []
    for part in [*parts, text[start:].rstrip(".!?")]:
        lacks_subject = subject and whole and _opens_with_verb(part)
        part = f"{subject[0]} {part}" if subject and lacks_subject else part
        whole.append(f"{_capitalised(part)}.")
    return tuple(whole)


def in_first_person(question: str) -> str:
    """A visitor's question as the persona would put it to their own papers."""
    swaps = {"you": "I", "your": "my", "yours": "mine", "yourself": "myself"}
    return re.sub(r"(?i)\byou(?:r|rs|rself)?\b", lambda word: swaps[word[0].lower()], question)


def statements(text: str, question: str = "", earlier: Sequence[str] = ()) -> list[Statement]:
    question = in_first_person(one_line(question))
    before = [*map(one_line, earlier[-2:]), *filter(None, [question])]
    found = []
    for start, end in sentences(text):
        plain = _plain(text[start:end])
        resolved = _resolved(plain, question, before[-4:])
        found.append(Statement((start, end), resolved, _parts(resolved)))
        before.append(resolved)
    return found
