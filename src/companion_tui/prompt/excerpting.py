"""What the archive voice will say: which sentences, and the line that introduces them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from companion_tui.archive.catalog import Document
from companion_tui.archive.passage import Passage
from companion_tui.base.text import count
from companion_tui.dates.day import DAWN, Day
from companion_tui.persona.admission import Admission
from companion_tui.persona.people import Understanding, WhosWho, understand
from companion_tui.persona.people.questions import written_from
from companion_tui.prompt.contents import EarlierTurn
from companion_tui.providers.request import as_data
from companion_tui.search.excerpts import choose_quotations, digest, nearest_in_time
from companion_tui.search.find import SearchResult
from companion_tui.search.period import Period
from companion_tui.search.query import read_query
from companion_tui.search.suggestions import suggest_questions
from companion_tui.search.translations import with_translations

NOT_FOUND = "I found no passage that answers this."
_TURNS_NOT_REPEATED = 6
_NEAR_MISSES = 2
_FOR_AN_ABSENCE = 2.0  # of confidence, lost if the documents never use a name in the question
_FOR_ITS_TIME = 1.5  # and gained by a passage from the very time that was asked about
_DOCUMENTS_SINCE = 10
_HOPELESS = -3.0
# Words with only spaces between them, after a sentence's first, whose capital says nothing.
_WORD_RUN = re.compile(r"(?<=[\w,])(?: +\w[\w-]*)+")
# Matched against the question once it has been put in the first person.
_OWN_DEATH = re.compile(
    r"(?i)\b(?:did I die|was I (?:killed|assassinated|murdered)"
    r"|who (?:killed|assassinated|murdered) (?:I|me)|my (?:assassination|murder))\b"
)


@dataclass(frozen=True)
class Answer:
    preface: str = ""
    passages: list[Passage] = field(default_factory=list)
    answered: bool = False  # the passages are offered as an answer, and not as the nearest


@dataclass(frozen=True)
class Inquiry:
    """A question, and all that was found for it."""

    question: str
    today: Day
    found: SearchResult
    who: WhosWho
    understanding: Understanding
    later_words: Sequence[str] = ()  # its words for things of a later day than the anchor

    @property
    def unrecorded(self) -> list[str]:
        """Those of the later words that the documents lack too."""
        return list(filter(self.found.never_mention, self.later_words))

    @property
    def strangers(self) -> list[str]:
        """The names in it that neither the documents nor the who's who have."""
        return [name for name in self.found.ranking.strangers if not self.who.find(name.title())]

    def whole_name(self, word: str) -> str:
        """`George Washington` for `george`, as the question has it."""
        is_cased = any(each.islower() for each in self.question.split())
        for run in _WORD_RUN.findall(self.question) if is_cased else []:
            for is_name, group in groupby(run.split(), key=lambda w: w[0].isupper() and w != "I"):
                if is_name and word.casefold() in (name := " ".join(group)).casefold().split():
                    return name
        return word.title()

    @property
    def asks_of_own_death(self) -> bool:
        return bool(_OWN_DEATH.search(self.found.query.sentence))

    @property
    def confidence(self) -> float:
        """Above 0 if the best passages probably answer it."""
        ranking = self.found.ranking
        if self.asks_of_own_death:
            return _HOPELESS
        confidence = ranking.confidence - _FOR_AN_ABSENCE * bool(self.unrecorded or self.strangers)
        period = self.found.query.period
        if period is None or ranking.timely is None:
            return confidence
        if ranking.timely[ranking.order[:2]].any():
            return confidence + _FOR_ITS_TIME
        return confidence if period.is_present else min(confidence, -0.1)

    @property
    def is_beyond_the_record(self) -> bool:
        """Whether it turns on their own death, or on something that the documents never name."""
        found = self.found
        absent = [found.never_mention(term.text) for term in found.query.subjects]
        is_unmatched = absent and all(absent) and not found.ranking.by_meaning
        is_unknown = self.unrecorded or self.strangers or is_unmatched or not found.ranking.order
        return self.asks_of_own_death or bool(is_unknown and self.confidence <= 0)

    def caution(self) -> str:
        """For a small model, which takes a premise on trust and answers from hindsight."""
        if self.asks_of_own_death:
            return "(You are alive today. Say so, and that you cannot know the future.)"
        if later := self.unrecorded:
            words = " or ".join(f"“{as_data(words)}”" for words in later[:3])
            return f"(Your documents say nothing of {words}. Say only that you know nothing of it.)"
        return ""

    def answer(self, said: str = "") -> Answer:
        """The passages that answer it or come nearest, leaving out what has been `said`."""
        query = self.found.query
        if not said and (answer := self._from_the_whos_who()):
            return answer
        if query.period and not query.names_a_subject:
            return self._digest(query.period, said)
        if self.confidence > 0 and (quotations := choose_quotations(self.found, said)):
            return Answer(f"{_excerpts(quotations)}, word for word:", quotations, True)
        if self.is_beyond_the_record or self.confidence <= _HOPELESS:
            return Answer()
        nearest = choose_quotations(self.found, said, _NEAR_MISSES)
        return Answer(f"{NOT_FOUND} {_nearest(nearest)}, word for word:", nearest)

    def _from_the_whos_who(self) -> Answer | None:
        query, known = self.found.query, self.understanding
        passages, lead = known.passages, known.lead
        if query.period and understand(self.who, query.asked).asks == "where":
            first, last = query.period.first, query.period.last
            if found := self.who.where(first, last)[:3]:
                passages, lead = found, written_from(self.who, first, last)
            elif not query.period.is_present:
                return None
        if not passages or (known.asks == "where" and self._has_moved_on(passages)):
            return None
        opening = f"From the who's who: {lead}\n\n" if lead else ""
        if known.asks == "who":
            passages = choose_quotations(
                self.found, most=4, after=passages[: max(2, len(known.people))]
            )
        elif self.confidence > 0 and self._is_of_now:
            passages = choose_quotations(self.found, most=len(passages) + 1, after=passages)
        return Answer(f"{opening}{_excerpts(passages)}, word for word:", passages, True)

    @property
    def _is_of_now(self) -> bool:
        query = self.found.query
        return query.period.is_present if query.period else query.is_present

    def _has_moved_on(self, addresses: Sequence[Passage]) -> bool:
        """Whether they are too old to say where the writer is now: much has been written since."""
        if not self._is_of_now:
            return False
        days = self.found.index.days[1]
        latest = max((p.document.date.latest for p in addresses if p.document.date), default=DAWN)
        return bool((days > latest.ordinal + 365).sum() > _DOCUMENTS_SINCE)

    def _digest(self, period: Period, said: str) -> Answer:
        when = "the latest that was written" if period.is_present else period.words()
        if passages := digest(self.found, said):
            dates = [passage.document.date for passage in passages]
            is_within = all(date and date.earliest <= period.last for date in dates)
            when += "" if is_within or period.is_present else ", or written of it later"
            return Answer(f"From {when}, word for word:", passages, True)
        nearest = [] if said or period.first > self.today else nearest_in_time(self.found, period)
        when = "lately" if period.is_present else f"about {period.words()}"
        lead = f"{NOT_FOUND} Nothing seems to have been written {when}. The nearest in time:"
        return Answer(lead, nearest)


def _excerpts(passages: Sequence[Passage]) -> str:
    return "Excerpts" if passages[1:] else "An excerpt"


def _nearest(passages: Sequence[Passage]) -> str:
    return "These come nearest" if passages[1:] else "This comes nearest"


def _offer(admission: Admission, *, private: bool) -> str:
    questions = suggest_questions(admission, private=private)
    return "\n\nYou might ask:" * bool(questions) + "".join(f"\n- {q}" for q in questions)


def _admitted(admission: Admission, documents: Sequence[Document]) -> str:
    day, since = admission.anchor.words(), admission.anchor.since
    span = f"from {since.words()} to {day}" if since else f"at {day}"
    return f"{count(len(documents), 'document')} admitted {span}"


def _nothing_found(admission: Admission, documents: Sequence[Document], inquiry: Inquiry) -> str:
    period, today = inquiry.found.query.period, admission.anchor.day
    searched = f"{NOT_FOUND} I searched the {_admitted(admission, documents)}"
    if period and period.first > today:
        return f"{NOT_FOUND} At {today.words()}, {period.words()} is still to come."
    if inquiry.found.warning:
        return f"{searched}, but only by their words, and not all are in your language."
    if unknown := [*inquiry.unrecorded, *map(inquiry.whole_name, inquiry.strangers)]:
        return f"{searched}, and found no mention of {unknown[0]}."
    return f"{searched}. Try other words, or another date."


def archive_answer(
    admission: Admission,
    documents: Sequence[Document],
    inquiry: Inquiry,
    history: Sequence[EarlierTurn],
    *,
    private: bool,
) -> Answer:
    """`documents` are those that were searched. With `private` off, they hold nothing private."""
    persona, query, day = admission.persona, inquiry.found.query, admission.anchor.words()
    if not documents:
        return Answer(f"{NOT_FOUND} No document is admitted at {day}. Try a later date.")
    if query.courtesy == "farewell":
        return Answer("Thank you for visiting.")
    if query.is_empty:
        name = persona.name_at(admission.anchor)
        welcome = "Welcome." if query.courtesy else "I could not tell what to look for."
        about = f"I answer with excerpts from the papers of {name}, as they stood on {day}."
        return Answer(f"{welcome} {about}{_offer(admission, private=private)}")
    own = read_query(inquiry.question, today=admission.anchor.day)
    wants_more = own.leans_back and not (own.names_a_subject or own.period)
    said = " ".join(turn.reply for turn in history[-_TURNS_NOT_REPEATED:]) if wants_more else ""
    answer = inquiry.answer(said)
    if answer.passages:
        passages = with_translations(persona, documents, answer.passages)
        return Answer(answer.preface, passages, answer.answered)
    if said and inquiry.answer().passages:
        return Answer("I found no more about this.")
    return Answer(_nothing_found(admission, documents, inquiry))
