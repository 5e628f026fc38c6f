"""Each sealed unit with its answer and its scores, and how far the study has got."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from companion_tui.base.text import count, one_line
from companion_tui.experiments.blinding import opaque_id
from companion_tui.experiments.results import Result
from companion_tui.experiments.study import scores
from companion_tui.experiments.study.chatbots import replies_of
from companion_tui.experiments.study.fingerprints import fingerprint
from companion_tui.experiments.study.scores import Judge, MergeCounts, Score, Scorecard
from companion_tui.experiments.study.seal import Seal
from companion_tui.experiments.study.study import Study
from companion_tui.experiments.study.units import PlannedUnit

OUTCOMES = ("complete", "refused", "incomplete", "prompt-cut", "empty", "not-run")


@dataclass(frozen=True)
class UnitAnswer:
    unit: PlannedUnit
    result: Result | None
    id: str  # all that a rater is told

    @property
    def reply(self) -> str:
        return self.result.reply if self.result else ""

    @property
    def faults(self) -> list[str]:
        result = self.result
        if result is None:
            return ["not-run"]
        found = {
            "refused": result.status == "refused",
            "incomplete": result.status not in ("complete", "refused"),
            "prompt-cut": result.prompt_cut,
            "empty": not result.reply.strip(),
        }
        return [fault for fault, applies in found.items() if applies]

    @property
    def outcome(self) -> str:
        return next(iter(self.faults), "complete")


class StudyState:
    """A sealed study's answers and scores, as they now are.

    A score belongs to one answer, rubric and set of documents, and lapses if any changes.
    """

    def __init__(self, study: Study, seal: Seal) -> None:
        self.study, self.seal, self.protocol = study, seal, seal.protocol
        self.study_id = opaque_id(seal.secret, "study")
        judged_against = {
            moment.id: fingerprint(
                sorted(p.sha256 for p in seal.parts if p.kind == "rubric" or p.moment == moment.id)
            )
            for moment in self.protocol.moments
        }
        self.answers = []
        brought = {c.name: replies_of(c, self.protocol) for c in self.protocol.chatbots}
        for unit in seal.units:
            result = study.results.get(unit.id)
            if unit.condition in brought:
                reply = brought[unit.condition].get((unit.moment, unit.question), "")
                result = Result(
                    key=unit.key, model="", request_sha256="", status="complete", reply=reply
                )
            content = (unit.id, result.sha256 if result else "", judged_against[unit.moment])
            self.answers.append(UnitAnswer(unit, result, opaque_id(seal.secret, *content)))
        excluded = {*self.protocol.exclude, "empty", "not-run"}
        self.scorable = [a for a in self.answers if not excluded.intersection(a.faults)]

    @cached_property
    def cards(self) -> list[Scorecard]:
        """Each rater's scorecard, with only the finished scores of the current answers."""
        ids, axes = {answer.id for answer in self.scorable}, self.protocol.axes
        cards = (
            card.but(scores=[s for s in card.by_id.values() if s.id in ids and s.is_complete(axes)])
            for card in scores.scorecards(self.study)
            if card.study == self.study_id
        )
        return [card for card in cards if card.scores]

    @cached_property
    def unfinished(self) -> list[Scorecard]:
        """The same for scores that lack an axis. They count for nothing, but have notes."""
        axes = self.protocol.axes
        return [
            card.but(
                scores=[s for s in card.by_id.values() if s.is_begun and not s.is_complete(axes)]
            )
            for card in scores.scorecards(self.study)
            if card.study == self.study_id
        ]

    def scores(self, judge: Judge) -> dict[str, dict[str, Score]]:
        """By rater, then by answer."""
        return {card.rater: card.by_id for card in self.cards if card.judge == judge}

    def select(self, *, condition: str = "", moment: str = "", model: str = "") -> list[UnitAnswer]:
        return [
            answer
            for answer in self.answers
            if condition in ("", answer.unit.condition)
            and moment in ("", answer.unit.moment)
            and (model in ("", answer.unit.model) or not answer.unit.model)
        ]

    @cached_property
    def _sites(self) -> dict[str, str]:
        return self.study.results.sites()

    def answerer(self, model: str, answers: Sequence[UnitAnswer] = ()) -> str:
        """A model in words. Of pasted `answers`, by default all, only the curator's word is had."""
        if model not in self.protocol.pasted:
            return model
        pasted = (a.unit.id for a in answers or self.answers if a.unit.model == model and a.result)
        sites = list(dict.fromkeys(self._sites.get(unit, "") for unit in pasted))
        if not any(sites):
            return "an unnamed chat site"
        named = "; ".join(site or "one unnamed" for site in sites)
        return f"{'chat sites' if sites[1:] else 'a chat site'} ({named}, by the curator's account)"

    @property
    def answerers(self) -> list[str]:
        return list(dict.fromkeys(self.answerer(m) or name for m, name in self.protocol.series))

    @property
    def unanswered(self) -> list[UnitAnswer]:
        return [answer for answer in self.answers if answer.result is None]

    @property
    def queue(self) -> list[UnitAnswer]:
        """The answers that have yet to be scored by enough people."""
        times = Counter(name for given in self.scores("human").values() for name in given)
        return [answer for answer in self.scorable if times[answer.id] < self.protocol.gate.raters]

    @property
    def is_scored(self) -> bool:
        return bool(self.scorable) and not self.unanswered and not self.queue

    @cached_property
    def revealed_at(self) -> str:
        """When a report first showed these answers with their conditions."""
        return self.study.results.first_noted("revealed", self._these_answers)

    @property
    def _these_answers(self) -> str:
        return fingerprint([answer.id for answer in self.answers])

    def reveal(self) -> None:
        if not self.revealed_at:
            self.study.results.note("revealed", self._these_answers)
            del self.revealed_at

    @property
    def outcomes(self) -> dict[str, int]:
        tally = Counter(answer.outcome for answer in self.answers)
        return {outcome: tally[outcome] for outcome in OUTCOMES}

    @property
    def outcome_words(self) -> str:
        return ", ".join(f"{n:,} {k.replace('-', ' ')}" for k, n in self.outcomes.items() if n)

    @property
    def score_words(self) -> str:
        lines = [
            f"{card.label} has scored {len(card.scores):,} of {len(self.scorable):,}."
            for card in self.cards
        ]
        waiting = f"Waiting for a person's score: {count(len(self.queue), 'answer')}."
        return "\n".join([*lines, "Every answer is scored." if self.is_scored else waiting])

    def summary(self) -> dict[str, Any]:
        return {
            "seal": self.seal.sha256,
            "rehearsal": self.protocol.is_rehearsal,
            "units": len(self.answers),
            "answered": len(self.answers) - len(self.unanswered),
            "outcomes": self.outcomes,
            "scorable": len(self.scorable),
            "queued": len(self.queue),
            "raters": [
                {"rater": c.rater, "judge": c.judge, "scored": len(c.scores)} for c in self.cards
            ],
        }

    def read_scores(self, path: Path, by_model: str = "") -> Scorecard:
        axes = self.protocol.axes
        card = scores.read_score_file(path, self.study_id, [axis.id for axis in axes])
        if by_model.strip():
            card = card.but(rater=one_line(by_model, 200), judge="model")
        return card.but(scores=[s for s in card.by_id.values() if s.is_begun])

    def take_scores(self, card: Scorecard) -> MergeCounts:
        merged = scores.merge(self.study, card)
        merged.unfinished = sum(not s.is_complete(self.protocol.axes) for s in card.scores)
        merged.stale = len(card.by_id.keys() - {answer.id for answer in self.scorable})
        for stale in ("cards", "unfinished"):
            self.__dict__.pop(stale, None)
        return merged


def import_words(card: Scorecard, merged: MergeCounts) -> str:
    tally = {
        "new": merged.added,
        "replacing an earlier score": merged.replaced,
        "older than the score that is here": merged.older,
        "not counted, as their answers are no longer in the study": merged.stale,
    }
    told = ", ".join(f"{number:,} {what}" for what, number in tally.items() if number)
    words = f"Scores from {card.label}: {told or 'none new'}."
    if merged.unfinished:
        words += f" Unfinished, and kept with their notes but not counted: {merged.unfinished:,}."
    return words + "".join(f" Those of {name} are now under this name." for name in merged.renamed)
