"""Questions that a persona's papers can answer, for a visitor who does not know what to ask."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

from companion_tui.archive.catalog import Document
from companion_tui.dates.day import MONTHS, Day
from companion_tui.persona.admission import Admission
from companion_tui.persona.people import whos_who
from companion_tui.search.language import language_of
from companion_tui.search.vocabulary import named_lists

_LETTERS_READ = 250_000  # of the latest documents
_DAYS_OF_LATELY = 60
# A noun that is owned, and that ends its phrase: "our garden," but not "our old garden".
_OWNED = re.compile(r"\b(?:[Mm]y|[Oo]ur)\s+([a-z]{4,})\b(?=\s*[,.;!?]|\s+([a-z]+))")
_THE_THING = re.compile(r"\b(?:about|at|of|to|in)\s+the\s+([a-z]{3,})\b(?=\s*[,.;!?]|\s+([a-z]+))")


def _times(documents: Sequence[Document], today: Day) -> Iterator[str]:
    dates = [d.date for d in documents if d.date and d.date.latest <= today]
    if any(date.earliest >= today.plus(-_DAYS_OF_LATELY) for date in dates):
        yield "What have you been doing lately?"
    months = Counter(d.latest[:2] for d in reversed(dates) if d.earliest[:2] == d.latest[:2])
    for (year, month), _ in months.most_common(2):
        if year >= 1000 and (year, month) != today[:2]:
            yield f"What happened in {MONTHS[month - 1]} {year}?"


def _people(admission: Admission, *, private: bool) -> Iterator[str]:
    for person in whos_who(admission, private=private).people[:6]:
        if person.relation and person.relation != person.name.lower():
            yield f"Who is {person.name}?"


def _subjects(texts: Sequence[str]) -> Iterator[str]:
    """The things that they most often call their own, or speak of by "the"."""
    small, asking = named_lists("grammar")["English"], named_lists("asking")
    dull = small.union(*asking.values())
    for pattern, question in (
        (_OWNED, "Tell me about your {}."),
        (_THE_THING, "What do you say about the {}?"),
    ):
        uses = Counter[str]()
        for text in texts:
            nouns = (noun for noun, after in pattern.findall(text) if not after or after in small)
            uses.update({noun: min(times, 3) for noun, times in Counter(nouns).items()})
        best = (noun for noun, times in uses.most_common() if times > 1 and noun not in dull)
        yield from map(question.format, [*best][:2])


def suggest_questions(admission: Admission, limit: int = 4, *, private: bool = True) -> list[str]:
    """The curator's, and then some drawn from the admitted documents: a time, a person, a subject.

    With `private` off, no private document has a part in them.
    """
    if len(chosen := admission.persona.profile.questions_at(admission.anchor)) >= 3:
        return chosen
    own = [d for d in admission.documents if d.role == "primary" and (private or not d.private)]
    texts, room = [], _LETTERS_READ
    for document in reversed(own):
        text = admission.persona.text(document)[: max(0, room)]
        if (room := room - len(text)) <= 0 and not text:
            break
        texts += [text] * (language_of(text[:1_500]) in ("", "English"))
    times, people = _times(own, admission.anchor.day), _people(admission, private=private)
    mixed = chain.from_iterable(zip_longest(times, people, _subjects(texts), fillvalue=""))
    return list(dict.fromkeys(filter(None, chain(chosen, mixed))))[:limit]
