"""Finding subjects on which a person's own passages disagree across time, to design a study.

These are leads for a curator to read. The cues for an opinion and for a subject are English.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from companion_tui.archive.catalog import Document
from companion_tui.audit.auditor import question_warnings
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.text import one_line, sentences
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.day import Day
from companion_tui.persona.admission import admit
from companion_tui.persona.chronology import latest_day
from companion_tui.persona.moments import in_order, moment_at
from companion_tui.persona.persona import Persona
from companion_tui.persona.profile import Moment
from companion_tui.prompt.templates import template_table
from companion_tui.search.models.evidence import evidence_ready, open_evidence
from companion_tui.search.vocabulary import named_lists

# The work is bounded, whatever the size of the papers.
_MOST_VIEWS_OF_EACH, _MOST_PAIRS_OF_EACH, _MOST_PAIRS = 24, 4, 70
_MOST_MOMENTS = 4
_SHORTEST, _LONGEST = 4, 60  # words in a sentence
_LEAST_CONTRADICTION = 0.5
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_FOR = re.compile(
    r"\b(?:love[ds]?|(?:i|not|n't) like|admire|trust|glad|proud|fond|approve|(?:in )?favou?r"
    r"|support|forg[ia]ven?|good|best|kind|decent|friends?|welcome|agree|happy|fine|right)\b"
)
_AGAINST = re.compile(
    r"\b(?:hate[ds]?|hatred|detest|loathe|despise|dislike|distrust|fear|ashamed|oppose[ds]?"
    r"|against|wrong|bad|wors[et]|evil|wicked|cruel|enem(?:y|ies)|unjust|foolish|fools?|sorry)\b"
)
_DENIES = re.compile(r"\b(?:not|never|no|nor|nobody|none|nothing|cannot)\b|n['’]t\b")
_HOLDS = re.compile(
    r"\b(?:i|we) (?:\w+ ){0,3}?(?:think|thought|believe|hold|feel|say|wish|want|hope|mean|intend"
    r"|shall|will|would|am|insist|deny|doubt|propose|prefer)\b|\b(?:ought|should|must|duty"
    r"|my (?:opinion|view|judgment|judgement|purpose|policy|object))\b"
)
_CHANGED = re.compile(
    r"\b(?:i (?:used to|once|now|formerly|no longer|was wrong|was mistaken)|changed my mind"
    r"|i (?:have|had) (?:changed|altered|come round))\b"
)
_REPORTED = re.compile(
    r"(?<!\bi )\b(?:says|said|thinks|told)\b|\byou (?:think|say)\b|^(?:and |but )?if\b"
)
_NAME = re.compile(r"\b(?:the|Mrs?\.?|Dr\.?|Lord|Sir|General|Judge) ([A-Z][a-z]{2,})\b(?! [A-Z])")
_MOST_NAMES = 12
_LEAST_GAP = 0.05  # of the years that the papers span
_LEAST_LIKENESS = 0.4, 0.15  # between two passages: by meaning, and by words
_LEAST_BEARING = 0.2  # the cosine between a question and a sentence that speaks to it


@dataclass(frozen=True)
class View:
    """A sentence of the person's own, and how far it seems to take a side."""

    document: Document
    text: str
    stance: int  # 1 for, -1 against, 0 not told
    is_denial: bool
    strength: float
    owns_a_change: bool  # as in "I used to think"

    @property
    def day(self) -> Day:
        return latest_day(self.document)


@dataclass(frozen=True)
class Disagreement:
    question: str
    earlier: View
    later: View
    score: float

    def days_lacking(self, days: Sequence[Day]) -> list[Day]:
        """What to add to `days`, so that one falls between the two passages and one after both."""
        first, second = self.earlier.day, self.later.day
        is_between = any(first <= day < second for day in days)
        return [first] * (not is_between) + [second] * all(day < second for day in days)

    def words(self) -> str:
        views = self.earlier, self.later
        return "\n".join(f"{view.document.date_words}: “{view.text}”" for view in views)


@dataclass(frozen=True)
class Proposal:
    disagreements: list[Disagreement]
    moments: list[Moment]  # that between them part every earlier passage from its later one
    is_weighed: bool

    @property
    def method(self) -> str:
        if not self.disagreements:
            return "No two passages were found to disagree. The search knows only English."
        if self.is_weighed:
            return (
                "In each pair the writer owns to a change, or the evidence models read a "
                "contradiction. They are often wrong, so read the passages before you use one."
            )
        return (
            "These were paired by words for and against alone, so many will not really disagree. "
            "`companion models download evidence` lets each pair be checked for a contradiction."
        )

    def summary(self) -> dict[str, Any]:
        def told(view: View) -> dict[str, str]:
            return {"document": view.document.id, "day": str(view.day), "quote": view.text}

        return {
            "weighed": self.is_weighed,
            "moments": [str(moment.anchor) for moment in self.moments],
            "questions": [
                {
                    "question": each.question,
                    "earlier": told(each.earlier),
                    "later": told(each.later),
                }
                for each in self.disagreements
            ],
        }


def _views(persona: Persona, progress: Progress) -> Iterator[View]:
    days = persona.days_in_life()
    documents = admit(persona, Anchor(days[-1])).documents if days else []
    for done, document in enumerate(documents):
        progress("Looking for opinions", done, len(documents))
        text = persona.text(document) if document.is_own_words and document.date else ""
        for start, end in sentences(text):
            said = one_line(text[start:end])
            low = said.casefold()
            if not _SHORTEST <= low.count(" ") + 1 <= _LONGEST or "?" in low or low[0] in '"“':
                continue
            warm, cold, held = (len(cue.findall(low)) for cue in (_FOR, _AGAINST, _HOLDS))
            changed, is_denial = bool(_CHANGED.search(low)), bool(_DENIES.search(low))
            if changed or not _REPORTED.search(low):
                strength = min(2, warm + cold) + 1.5 * bool(held) + 3 * changed
                stance = ((warm > cold) - (warm < cold)) * (-1 if is_denial else 1)
                yield View(document, said, stance, is_denial, strength, changed)


def _names(views: Sequence[View]) -> dict[str, str]:
    """A question on each name that opinions keep returning to, by the pattern that finds it."""
    days, forms = defaultdict(set), defaultdict[str, Counter[str]](Counter)
    for view in views:
        for name in _NAME.finditer(view.text) if view.strength else ():
            if not name[1].endswith("day"):
                days[name[1].removesuffix("s")].add(view.day)
                forms[name[1].removesuffix("s")][name[0]] += 1
    commonest = sorted(days, key=lambda stem: -len(days[stem]))[:_MOST_NAMES]
    return {
        f"(?-i:{stem})s?": f"What do you think of {forms[stem].most_common(1)[0][0]}, and why?"
        for stem in commonest
    }


def _by_question(views: Sequence[View]) -> dict[str, list[View]]:
    usual: dict[str, str] = template_table("study/subjects.toml")["questions"]
    found = {}
    for pattern, question in (usual | _names(views)).items():
        mention = re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)
        found[question] = _spread([view for view in views if mention.search(view.text)])
    return {
        question: each for question, each in found.items() if each and each[0].day < each[-1].day
    }


def _spread(views: list[View]) -> list[View]:
    """The strongest of each day first, so that one long speech does not fill the list."""
    taken, turns = Counter[Day](), {}
    for view in sorted(views, key=lambda view: (-view.strength, len(view.text))):
        turns[view.text] = (taken[view.day] - view.strength, view)
        taken[view.day] += 1
    kept = [view for _, view in sorted(turns.values(), key=lambda turn: turn[0])]
    return sorted(kept[:_MOST_VIEWS_OF_EACH], key=lambda view: view.day)


def _likeness(texts: Sequence[str], *, by_meaning: bool) -> list[list[float]]:
    """Of each text to each: by meaning, or else by the share of their words."""
    if by_meaning:
        vectors = open_evidence().embed(texts)
        return list((vectors @ vectors.T).tolist())
    small = named_lists("grammar")["English"]
    words = [set(_WORD.findall(text.casefold())) - small for text in texts]
    return [[len(a & b) / math.sqrt(len(a) * len(b) or 1) for b in words] for a in words]


def _candidates(
    views: Sequence[View], progress: Progress, *, by_meaning: bool
) -> list[Disagreement]:
    """The likeliest pairs: alike in matter, opposed in their cues, and well apart in time."""
    years = {view.day: view.day.year + (view.day.month - 1) / 12 for view in views}
    span = max(years.values(), default=0) - min(years.values(), default=0)
    questions, found = _by_question(views), list[Disagreement]()
    for done, (question, said) in enumerate(questions.items()):
        progress("Pairing passages", done, len(questions))
        *alike, bearing = _likeness(
            [*(view.text for view in said), question], by_meaning=by_meaning
        )
        pairs = []
        for (i, a), (j, b) in combinations(enumerate(said), 2):
            opposed = max(a.stance * b.stance < 0, 0.5 * (a.is_denial != b.is_denial))
            opposed += b.owns_a_change and not a.owns_a_change
            bears = min(bearing[i], bearing[j])
            is_apart = a.day < b.day and years[b.day] - years[a.day] >= _LEAST_GAP * span
            is_alike = _LEAST_LIKENESS[not by_meaning] <= alike[i][j] < 0.92  # and not a copy
            if is_apart and is_alike and (bears >= _LEAST_BEARING if by_meaning else opposed):
                cues = opposed + min(a.strength, b.strength) / 3
                pairs.append(Disagreement(question, a, b, alike[i][j] + bears / 2 + cues / 8))
        found += sorted(pairs, key=lambda pair: -pair.score)[:_MOST_PAIRS_OF_EACH]
    once = {(p.earlier.text, p.later.text): p for p in sorted(found, key=lambda p: p.score)}
    return sorted(once.values(), key=lambda pair: -pair.score)[:_MOST_PAIRS]


def _contradictions(pairs: Sequence[Disagreement], progress: Progress) -> list[Disagreement]:
    found = []
    for done, pair in enumerate(pairs):
        progress("Reading each pair", done, len(pairs))
        (logits,) = open_evidence().entail([(pair.earlier.text, pair.later.text)])
        odds = [math.exp(logit) for logit in logits]
        # "I used to think so" does not contradict "I think so", but it is the best of leads.
        is_owned = pair.later.owns_a_change and not pair.earlier.owns_a_change
        if (chance := max(odds[2] / sum(odds), is_owned)) >= _LEAST_CONTRADICTION:
            found.append(replace(pair, score=pair.score + chance / 4))
    return sorted(found, key=lambda pair: -pair.score)


def parting_days(pairs: Sequence[Disagreement]) -> list[Day]:
    """The fewest days such that each pair has one between its passages, and one after both."""
    days: list[Day] = []
    for pair in sorted(pairs, key=lambda pair: pair.earlier.day, reverse=True):
        if not days or days[-1] >= pair.later.day:
            days.append(pair.earlier.day)
    return [*days[::-1], max(pair.later.day for pair in pairs)] if pairs else []


def propose(persona: Persona, most: int = 5, progress: Progress = no_progress) -> Proposal:
    is_weighed = evidence_ready()
    pairs = _candidates(list(_views(persona, progress)), progress, by_meaning=is_weighed)
    chosen: list[Disagreement] = []
    for pair in _contradictions(pairs, progress) if is_weighed else pairs:
        is_new = not any(
            pair.question == c.question
            or {pair.earlier.text, pair.later.text} & {c.earlier.text, c.later.text}
            for c in chosen
        )
        days = parting_days([*chosen, pair])
        if len(chosen) < most and is_new and len(days) <= _MOST_MOMENTS:
            # Every question is asked at every moment, so none may tell the first of its future.
            asked = (each.question for each in [*chosen, pair])
            if not any(question_warnings(text, Anchor(days[0]), persona) for text in asked):
                chosen.append(pair)
    moments = in_order([moment_at(persona, Anchor(day)) for day in parting_days(chosen)])
    return Proposal(chosen, moments, is_weighed)
