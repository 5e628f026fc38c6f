"""Names, places and numbers that the admitted documents do not hold."""

import re
from collections.abc import Iterator

from companion_tui.audit import word_forms
from companion_tui.audit.findings import Flag, flag_at
from companion_tui.audit.hindsight import NUMBERS
from companion_tui.audit.knowledge import Knowledge
from companion_tui.audit.own_future import own_future_flag
from companion_tui.audit.tense import around, is_past
from companion_tui.audit.terms import lexicon
from companion_tui.audit.words import TokenizedText
from companion_tui.base.text import Span

_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e|[Mm]y|[Oo]ur|me|us)\b")
_ACQUAINTANCE = re.compile(
    r"\b(?:I|[Ww]e) (?:\w+ )?(?:met|saw|knew|visited|dined|went|lived|stayed|spoke|wrote|married)\b"
    r"|\b(?:told|visited|wrote to|asked|gave) (?:me|us)\b|\b(?:[Mm]y|[Oo]ur) (?:\w+ )?"
    r"(?:friend|cousin|uncle|aunt|brother|sister|son|daughter|neighbou?r|husband|wife)\b"
)
_DAYS_OF_DOUBT = 365
_NO_CLAIM = re.compile(
    r"(?i)\b(?:suppose|imagine|if|whether|no (?:memory|recollection|record))\b"
    r"|(?:not|n['’]t|never) (?:recall|remember|recollect|say|written|mention)"
)
_AFTER_A_SUBJECT = re.compile(
    r"['’]s | and (?:I|me|[A-Z]\w+)\b|, (?:my|our|who)\b"
    r"| (?:always|never|once|came|went|took|gave|said|told|wrote|brought|used to|would|had)\b"
)
_PLAIN_ENDING = re.compile(r"(?:ly|ing|ed|s|ion|ment|ity|ence|ance|ery|ship|ism|ful|ure)$")
_NUMBER = re.compile(
    r"(?i)(?<![\w\[])\d{1,12}(?:,\d{3}){0,4}(?![\w\]])(?!(?<=\n\d)[.)])"
    rf"|\b(?P<word>{'|'.join(NUMBERS)})(?:[- ](?P<unit>{'|'.join(list(NUMBERS)[1:10])}))?\b"
)
_SPELLED = {value: word for word, value in NUMBERS.items()}
_SMALLEST = 3  # "one" and "two" are as often figures of speech


def _is_memory(text: TokenizedText, span: Span) -> bool:
    before, after = around(text, span)
    if after.endswith("?") or _NO_CLAIM.search(before):
        return False
    return bool(_FIRST_PERSON.search(before + after)) or is_past(before + after)


def _is_name(text: TokenizedText, index: int) -> bool:
    key = word_forms.bare(text.keys[index])
    if not text.text[text.starts[index]].isupper() or len(key) < 2 or word_forms.is_grammar(key):
        return False
    lists = word_forms.word_list("household"), word_forms.word_list("titles")
    if any(base in words for base in word_forms.bases(key) for words in lists):
        return False
    if index and text.keys[index - 1] in lists[1] and text.gap(index) in (" ", ". "):
        return True
    if word_forms.is_common(key):
        return False
    if not text.opens_sentence(index):
        return True
    rest = text.text[text.starts[index] + len(key) : text.ends[index] + 24]
    return not _PLAIN_ENDING.search(key) and bool(_AFTER_A_SUBJECT.match(rest))


def _name_runs(text: TokenizedText) -> Iterator[Span]:
    first = None
    for index in range(len(text)):
        is_name = _is_name(text, index)
        if first is not None and not (is_name and text.gap(index) in (" ", "-", "\n")):
            yield first, index
            first = None
        if is_name and first is None:
            first = index
    if first is not None:
        yield first, len(text)


class _Record:
    """The admitted documents, with their headings and whatever the persona has been told."""

    def __init__(self, knowledge: Knowledge, heard: TokenizedText) -> None:
        self.knowledge = knowledge
        admission = knowledge.admission
        profile = admission.persona.profile
        moment = profile.moment(admission.anchor.moment)
        told = [profile.name, *profile.aliases, moment.setting if moment else ""]
        told += [admission.anchor.words(), profile.born.words() if profile.born else ""]
        self._told = set(map(word_forms.bare, [*heard.keys, *TokenizedText(" ".join(told)).keys]))
        self._answers: dict[tuple[str, ...], bool] = {}

    def holds(self, *keys: str) -> bool:
        if keys not in self._answers:
            self._answers[keys] = self._told.issuperset(keys) or self._is_written(list(keys))
        return self._answers[keys]

    def _is_written(self, keys: list[str]) -> bool:
        knowledge, last = self.knowledge, keys[-1]
        if any(map(knowledge.could_know, knowledge.index.headed(keys))):
            return True
        endings = dict.fromkeys([last, f"{last}'s", f"{last}s", last.removesuffix("s")])
        return any(
            any(uses([*keys[:-1], ending]))
            for uses in (knowledge.own_uses, knowledge.wider_uses)
            for ending in endings
        )


def _names(text: TokenizedText, record: _Record, is_public: bytearray) -> Iterator[Flag]:
    knowledge, today = record.knowledge, record.knowledge.admission.anchor.day
    for first, stop in _name_runs(text):
        keys = [word_forms.bare(key) for key in text.keys[first:stop]]
        if not (unknown := [key for key in keys if not record.holds(key)]):
            continue
        span = text.span(first, stop)
        is_memory = _is_memory(text, span)
        flag = flag_at(text.text, span, "not-in-record", "record")
        later = knowledge.later_use(keys) or knowledge.later_use(unknown[-1:])
        if later and not later.written[0].isupper():
            later = None
        if later and text.opens_sentence(first) and not is_memory:
            continue
        # Anyone of that day might name a public figure, though not remember meeting them.
        if is_public[span[0]] or (len(keys) == 1 and lexicon().is_public_name(keys[0], today)):
            is_memory = is_memory and bool(_ACQUAINTANCE.search(" ".join(around(text, span))))
        elif later:
            flag = own_future_flag(flag.but(kind="name", by="own-future"), later, knowledge)
            # People know a name for a while before they happen to write it.
            date = later.document.date
            is_distant = date is not None and date.earliest > today.plus(_DAYS_OF_DOUBT)
            yield flag if is_memory and is_distant else flag.but(severity="check")
            continue
        if is_memory:
            yield flag.but(reason="This name is in no admitted document, nor in the question.")


def _wordings(match: re.Match[str]) -> list[list[str]]:
    """Each way of writing a number: `21`, `21st`, `twenty-one`. None for a very small one."""
    if match["word"]:
        value = sum(NUMBERS.get((word or "").lower(), 0) for word in match.groups())
    else:
        value = int(match[0].replace(",", ""))
    if value < _SMALLEST:
        return []
    wordings = [match[0], f"{value:,}", *(f"{value}{end}" for end in ("", "th", "st", "nd", "rd"))]
    if value < 100:
        wordings.append(
            _SPELLED.get(value) or f"{_SPELLED[value - value % 10]} {_SPELLED[value % 10]}"
        )
    return [TokenizedText(wording).keys for wording in wordings]


def _numbers(text: TokenizedText, record: _Record) -> Iterator[Flag]:
    for match in _NUMBER.finditer(text.text):
        wordings = _wordings(match)
        is_stated = wordings and _is_memory(text, match.span())
        if is_stated and not any(record.holds(*keys) for keys in wordings):
            yield flag_at(text.text, match.span(), "not-in-record", "record").but(
                reason="This number is in no admitted document, nor in the question."
            )


def unrecorded(
    text: TokenizedText, knowledge: Knowledge, heard: TokenizedText, is_public: bytearray
) -> Iterator[Flag]:
    """Flags for names and numbers that neither the documents nor `heard` contain.

    `is_public` marks the characters that the lexicon knows to be in time.
    """
    record = _Record(knowledge, heard)
    yield from _names(text, record, is_public)
    yield from _numbers(text, record)
