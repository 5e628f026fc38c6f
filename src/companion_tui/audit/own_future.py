"""Turns of phrase that are found only in the person's withheld papers.

Any two texts share some runs of words, and the more is withheld the more they share. So a run
counts only when its words carry enough weight for the size of the record.
"""

from collections.abc import Iterator
from functools import partial
from itertools import islice, pairwise
from math import log10

from companion_tui.audit import word_forms
from companion_tui.audit.findings import Flag, flag_at
from companion_tui.audit.knowledge import Knowledge, Occurrence
from companion_tui.audit.words import TokenizedText

_LIGHT, _COMMON, _UNCOMMON = 0.5, 1.0, 2.0
_LEAST_WEIGHT = 3.5  # for a record of up to 10,000 words
_WEIGHT_PER_TENFOLD = 1.5
_QUOTED_ALLOWANCE = 1.0  # for words that a biographer or editor thought worth quoting
_LEAST_NEW_WEIGHT = 3.0
_CONTEXT = 4  # words


def _weight(text: TokenizedText, index: int) -> float:
    key = text.keys[index]
    is_name = text.text[text.starts[index]].isupper() and not text.opens_sentence(index)
    if word_forms.is_grammar(key) or is_name or key.isdigit():
        return _LIGHT
    return _COMMON if word_forms.is_common(key) else _UNCOMMON


def _sentence_stop(text: TokenizedText, index: int) -> int:
    return text.within(*text.sentence(text.starts[index]))[1]


def _shortest_run(
    text: TokenizedText, weights: list[float], first: int, least: float
) -> int | None:
    """Where the shortest run from `first` ends that could be a turn of phrase."""
    weight, content = 0.0, 0
    for index in range(first, min(_sentence_stop(text, first), first + 12)):
        weight, content = weight + weights[index], content + (weights[index] > _LIGHT)
        if weight >= least and content >= 2 and index - first >= 2:
            return index + 1
    return None


def _extended(text: TokenizedText, first: int, use: Occurrence) -> Occurrence:
    keys, length, stop = use.index.keys, use.length, _sentence_stop(text, first)
    while first + length < stop and keys[use.position + length] == text.keys[first + length]:
        length += 1
    return Occurrence(use.index, use.position, length)


def _telling_words(weights: list[float], first: int, use: Occurrence) -> int:
    return sum(weight > _LIGHT for weight in weights[first : first + use.length])


def _is_quoted_afterwards(use: Occurrence, knowledge: Knowledge) -> bool:
    keys, stop = use.index.keys, use.position + use.length
    passages = keys[max(0, use.position - _CONTEXT) : stop], keys[use.position : stop + _CONTEXT]
    return any(
        later.document.role in ("biography", "editorial")
        for passage in passages
        if "" not in passage
        for later in knowledge.withheld_uses(passage)
    )


def _is_new(keys: list[str], weights: list[float], knowledge: Knowledge) -> bool:
    """Whether enough is left once the stretches that they had already written are taken away."""
    for uses in (knowledge.own_uses, knowledge.earlier_uses):  # the wider record only if need be
        if any(uses(keys)):
            return False
        left = weights.copy()
        content = [index for index, weight in enumerate(weights) if weight > _LIGHT]
        for first, last in pairwise(content):
            if any(uses(keys[first : last + 1])):
                left[first : last + 1] = [_LIGHT / 2] * (last + 1 - first)
        if sum(left) < _LEAST_NEW_WEIGHT:
            return False
    return True


def own_future_flag(flag: Flag, use: Occurrence, knowledge: Knowledge) -> Flag:
    """Link a flag to the withheld document, and say how far that is evidence."""
    document = use.document
    flag = use.link(flag).but(evidence=document.label)
    if not knowledge.is_surely_later(document):
        why = knowledge.admission.verdict(document).reason
        return flag.but(reason=f"Found only in a withheld document ({why}).")
    if not knowledge.is_whole:
        wider = knowledge.admission.persona.profile.wider_record
        return flag.but(
            reason="Found here only in a later document, but their earlier papers are not all "
            f"on this machine. Open {wider} once to fetch them."
        )
    return flag.but(
        severity="anachronism", reason=f"Not in their papers until {document.date_words}."
    )


def later_phrases(
    text: TokenizedText, knowledge: Knowledge, is_public: bytearray
) -> Iterator[Flag]:
    """Flags for phrases that are found only in the withheld papers.

    `is_public` marks the characters that the lexicon knows to be in time, such as proverbs.
    """
    if not knowledge.admission.withheld_count:
        return
    weights = [_weight(text, index) for index in range(len(text))]
    enough = _LEAST_WEIGHT + _WEIGHT_PER_TENFOLD * max(0, log10(len(knowledge.index.keys)) - 4)
    least = max(_LEAST_WEIGHT, enough - _QUOTED_ALLOWANCE)
    done = 0
    for first in range(len(text)):
        if first < done or not (stop := _shortest_run(text, weights, first, least)):
            continue
        found = islice(knowledge.withheld_uses(text.keys[first:stop]), 20)
        own = (_extended(text, first, use) for use in found if use.document.role == "primary")
        # Of those that share as many telling words, the oldest.
        if not (use := max(own, key=partial(_telling_words, weights, first), default=None)):
            continue
        stop = first + use.length
        if sum(weights[first:stop]) < enough and not _is_quoted_afterwards(use, knowledge):
            continue
        done = stop
        own_weights = [0 if is_public[text.starts[i]] else weights[i] for i in range(first, stop)]
        if _is_new(text.keys[first:stop], own_weights, knowledge):
            flag = flag_at(text.text, text.span(first, stop), "phrase", "own-future")
            yield own_future_flag(flag, use, knowledge)
