"""What the archive voice will say: which sentences, and the line that introduces them."""

import re
from collections.abc import Sequence

from companion_tui.archive.catalog import Document
from companion_tui.archive.passage import Passage
from companion_tui.base.text import count
from companion_tui.persona.admission import Admission
from companion_tui.prompt.contents import EarlierTurn
from companion_tui.providers.request import as_data
from companion_tui.search.excerpts import Answer, choose_quotations, latest_words, subject_is_absent
from companion_tui.search.find import SearchResult
from companion_tui.search.query import read_query
from companion_tui.search.vocabulary import searchable
from companion_tui.search.words import WordTable

_TURNS_NOT_REPEATED = 6
# Matched against the question once it has been put in the first person.
_OWN_DEATH = re.compile(
    r"(?i)\b(?:did I die|(?:were|was) I (?:killed|assassinated|murdered)"
    r"|who (?:killed|assassinated|murdered) I|my (?:assassination|murder))\b"
)


def _unrecorded(later: Sequence[str], found: SearchResult) -> list[str]:
    """The question's words for things of a later day, where the passages found lack them too."""
    passages = WordTable(enumerate(passage.text for passage in found.passages if later))
    return [words for words in later if not passages.having([searchable(words)])]


def is_beyond_the_record(later_words: Sequence[str], found: SearchResult) -> bool:
    """Whether it turns on their own death, or on something that the documents never name."""
    asks_of_death = _OWN_DEATH.search(found.query.sentence)
    return bool(subject_is_absent(found) or asks_of_death or _unrecorded(later_words, found))


def caution(later_words: Sequence[str], found: SearchResult) -> str:
    """For a small model, which takes a question's premise on trust and answers from hindsight."""
    if _OWN_DEATH.search(found.query.sentence):
        return "(You are alive today. Say so, and that you cannot know the future.)"
    if later := _unrecorded(later_words, found):
        words = " or ".join(f"“{as_data(words)}”" for words in later[:3])
        return f"(Your documents say nothing of {words}. Say only that you know nothing of it.)"
    return ""


def _introduction(answer: Answer) -> str:
    if not answer.is_direct:
        return "No direct answer was found. This excerpt comes nearest, word for word:"
    return f"{'Excerpts' if answer.quotations[1:] else 'An excerpt'}, word for word:"


def excerpts_in_reply(
    admission: Admission,
    documents: Sequence[Document],
    question: str,
    found: SearchResult,
    history: Sequence[EarlierTurn],
    later_words: Sequence[str],
) -> tuple[str, list[Passage]]:
    persona, day = admission.persona, admission.anchor.words()
    if not documents:
        return f"The record does not say. No document is admitted at {day}. Try a later date.", []
    wants_more = not read_query(question).names_a_subject
    said = " ".join(turn.reply for turn in history[-_TURNS_NOT_REPEATED:]) if wants_more else ""
    if not found.query.terms and (latest := latest_words(persona, documents, said)):
        return "The question names no subject. Here is a recent excerpt, word for word:", latest
    if not is_beyond_the_record(later_words, found):
        answer = choose_quotations(persona, found, said)
        if answer.quotations:
            return _introduction(answer), answer.quotations
        if said and choose_quotations(persona, found).quotations:
            return "The record does not say any more about this.", []
    if found.warning:
        return "The record does not say, or not in this language. Try the documents' own.", []
    since = admission.anchor.since
    span = f"from {since.words()} to {day}" if since else f"at {day}"
    return (
        f"The record does not say. The {count(len(documents), 'document')} admitted {span} "
        f"{'seem' if documents[1:] else 'seems'} to be silent on this. "
        "Try other words, or another date."
    ), []
