"""Flags from the dated lexicon."""

import re
from itertools import islice

from companion_tui.audit import word_forms
from companion_tui.audit.findings import Flag, flag_at
from companion_tui.audit.knowledge import Knowledge, Occurrence
from companion_tui.audit.terms import CURRENT, TermMatch, has_cue
from companion_tui.audit.words import TokenizedText, keys_of
from companion_tui.dates.day import Day

_REASONS = {
    "word": "This word is not known before about {}.",
    "phrase": "This phrase is not known before about {}.",
    "sense": "This sense is not known before about {}.",
    "invention": "Not invented, or not so called, before about {}.",
    "event": "This belongs to {} or later.",
    "person": "Not born, or not yet known, before {}.",
    "office": "No such title, office or body before {}.",
    "work": "This did not appear before {}.",
    CURRENT: "Rare, or meant otherwise, before about {}.",
    "place": "Not so named before {}.",
}
_ESTIMATED = ("word", "phrase", "sense")
_YEARS_OF_DOUBT = 10  # words are spoken for some years before they are found in print
_MOST_USES = 50


def _spellings(hit: TermMatch, text: TokenizedText) -> list[list[str]]:
    """The runs of words by which a document might hold this term."""
    found = text.keys[hit.first : hit.stop]
    runs = [found, ["".join(found)], keys_of(re.sub(r"\{.*?\}", "", hit.entry.term))]
    inflected = [
        [*run[:-1], form]
        for run in filter(None, runs)
        for stem in (run[-1], run[-1].removesuffix("e"))
        for form in (
            run[-1],
            *word_forms.bases(run[-1]),
            *(stem + e for e in ("s", "'s", "ed", "ing")),
        )
    ]
    return [list(run) for run in dict.fromkeys(map(tuple, inflected))]


def _is_same_name(hit: TermMatch, use: Occurrence) -> bool:
    """Whether a document uses the term as a name: "a new deal" at cards is not the New Deal."""
    return not hit.entry.term[0].isupper() or not use.written.islower()


def later_word(
    hit: TermMatch, text: TokenizedText, today: Day, knowledge: Knowledge | None
) -> Flag | None:
    entry = hit.current if hit.current and hit.entry.date.earliest <= today else hit.entry
    date = entry.date
    if date.earliest <= today:
        return None
    is_close = entry.kind in _ESTIMATED and date.earliest.year - today.year <= _YEARS_OF_DOUBT
    kind = entry.kind if entry.kind != CURRENT else "sense" if entry.term.islower() else "name"
    note = f" ({entry.note})" if entry.note else ""
    flag = flag_at(text.text, text.span(hit.first, hit.stop), kind, "lexicon").but(
        severity="check" if is_close or hit.derived or entry.kind == CURRENT else "anachronism",
        reason=f"This seems to come from “{entry.term}”, not known before about {date.words()}."
        if hit.derived
        else _REASONS[entry.kind].format(date.words()),
        evidence=f"Lexicon, model-labelled: {entry.term}{note}, {date.words()}.",
    )
    if knowledge is None:
        return flag
    spellings = _spellings(hit, text)
    earlier = (use for keys in spellings for use in knowledge.earlier_uses(keys))
    for use in islice(earlier, _MOST_USES):
        keys, stop = use.index.keys, use.position + use.length
        if entry.cues and not has_cue(entry.cues, keys, use.position, stop):
            flag.severity = "check"  # they had the word, though perhaps not this sense
        elif _is_same_name(hit, use):
            return None
    later = None if entry.cues else knowledge.later_use(spellings[0])
    if later and _is_same_name(hit, later):
        is_their_own = later.document.is_own_words and knowledge.is_surely_later(later.document)
        if is_their_own and later.length > 1 and entry.kind == CURRENT:
            flag.severity, flag.kind = "anachronism", "phrase"
            flag.reason += f" It is not in their papers until {later.document.date_words}."
        return later.link(flag).but(evidence=f"{flag.evidence} Found in {later.document.label}.")
    return flag
