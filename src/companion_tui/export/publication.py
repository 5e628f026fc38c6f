"""The turns chosen for export, with their notes. Every format is written from this."""

from collections.abc import Container, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from companion_tui.archive.citation import Cited
from companion_tui.audit.findings import Citation, Claim, Evidence, Findings, Flag
from companion_tui.audit.report import other_flags, verdict_words
from companion_tui.audit.verdicts import Sentence, decisions, is_weighed, sentences_of, sum_up
from companion_tui.base.errors import CompanionError, InputError
from companion_tui.base.plain_marks import without_marks
from companion_tui.base.text import count, one_line
from companion_tui.encounter.branches import question_askers
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.recheck import findings_today, rechecked
from companion_tui.encounter.seal import EDITED_VERDICTS, is_as_recorded, verdicts_are_ours
from companion_tui.encounter.transcript import DocumentReceipt, Transcript, Turn
from companion_tui.export.citations import Citer, Reference
from companion_tui.export.names import public_names, publicly_signed
from companion_tui.export.notice import notice
from companion_tui.persona.earlier_texts import text_as_it_was

NEW_BRANCH = "A new branch"
_WHOS_WHO = "The computer was also told who the people in the papers are."
_STATUS_WORDS = {
    "exact": "Verified quotation",
    "altered": "Altered quotation",
    "translated": "Translated quotation",
    "perhaps translated": "Not found, and perhaps a translation",
    "later": "Quoted from a document withheld at this anchor",
    "not-theirs": "Not their own words",
    "flagged": "Flagged by the curator",
    "absent": "Not found in the documents",
}


@dataclass(frozen=True)
class Note:
    """A quotation's footnote."""

    number: int
    citation: Citation
    receipt: DocumentReceipt | None
    source: Reference | None

    @property
    def is_verified(self) -> bool:
        return self.citation.status == "exact"

    @property
    def verdict(self) -> str:
        return _STATUS_WORDS[self.citation.standing]

    @property
    def reference(self) -> Cited:
        return self.source.note(self.citation.page) if self.source else Cited()


@dataclass(frozen=True)
class SentenceNote:
    """A sentence's verdict. One that a person dismissed keeps its passage back, as a flag does."""

    name: str  # unique within the publication
    sentence: Sentence
    reference: Cited

    @property
    def sign(self) -> str:
        return "–" if self.sentence.is_dismissed else self.sentence.meaning.sign

    @property
    def tone(self) -> str:
        return "open" if self.sentence.is_dismissed else self.sentence.meaning.tone

    @property
    def verdict(self) -> str:
        words = (
            "doubt dismissed" if self.sentence.is_dismissed else verdict_words(self.sentence.claim)
        )
        return words[:1].upper() + words[1:]

    @property
    def reason(self) -> str:
        return "" if self.sentence.is_dismissed else self.sentence.claim.reason

    @property
    def passage(self) -> str:
        claim, lead = self.sentence.claim, self.sentence.meaning.passage
        if self.sentence.is_dismissed or not claim.quote:
            return ""
        return f"{lead or 'See'}: “{without_marks(one_line(claim.quote))}”"

    @property
    def standing(self) -> str:
        is_waiting = any(flag.status == "suggested" for flag in self.sentence.flags)
        return "; ".join([*decisions(self.sentence), *["not yet reviewed"] * is_waiting])


@dataclass(frozen=True)
class Block:
    turn: Turn
    shows_question: bool
    notice: str
    circumstances: list[str]  # branches, exceptions and failures that a reader should know of
    notes: list[Note]
    findings: Findings
    receipts: dict[str, DocumentReceipt]
    citer: Citer

    def reference(self, passage: Claim | Evidence) -> str:
        receipt = self.receipts.get(passage.document)
        if receipt is None:
            return passage.document
        return receipt.label + f" ({receipt.role})" * (receipt.role != "primary")

    @cached_property
    def sentences(self) -> list[SentenceNote]:
        """Excerpts have their notes already, and a sentence that was never weighed has none."""
        is_judged = self.turn.voice != "excerpts" and is_weighed(self.findings)
        notes, cited = [], [note.source for note in self.notes]
        for number, s in enumerate(sentences_of(self.findings), 1):
            if s.claim.judge == "human" or (is_judged and s.meaning.sign):
                name = f"sentence-{self.turn.number}-{number}"
                notes.append(SentenceNote(name, s, self.citer.after(s.claim, cited)))
                cited += [self.citer.of(s.claim)] * bool(notes[-1].passage)
        return notes

    @property
    def other_flags(self) -> list[Flag]:
        """Those that no sentence's note tells of."""
        if not self.sentences:
            return self.flags
        return [flag for flag in other_flags(self.findings) if flag.status != "dismissed"]

    @property
    def passed_over(self) -> list[str]:
        return [
            f"“{without_marks(one_line(p.quote))}” {self.citer.note(p)}"
            for p in self.findings.passed_over
        ]

    @property
    def verdict_sum(self) -> str:
        if self.turn.voice == "excerpts" or not self.turn.reply.strip():
            return ""
        words = sum_up(self.findings)
        return f"{words[:1].upper()}{words[1:]}."

    @property
    def weighed_by(self) -> str:
        models = self.findings.models
        return (
            models and f"The verdicts are a machine's guesses, unless they name a person: {models}."
        )

    @property
    def flags(self) -> list[Flag]:
        return [flag for flag in self.turn.flags if flag.status != "dismissed"]

    @property
    def review(self) -> str:
        if said := [
            f"{r.decision.capitalize() or 'Noted'} by {r.by}. {r.note}".strip()
            + f" A better answer, in their words: {r.better}" * bool(r.better)
            for r in self.turn.reviews
        ]:
            return " ".join(said)
        reviewer = self.turn.reviewed_by
        return f"Reviewed by {reviewer}." if reviewer else "Not reviewed by a person."


def flag_standing(flag: Flag) -> str:
    """Who raised a flag, and what a person made of it."""
    if flag.judge == "human":
        return f"flagged by {flag.by or 'the curator'}"
    raised = f"suggested by {'the model ' + flag.by if flag.judge == 'model' else 'the audit'}"
    if flag.status == "suggested":
        return f"{raised}, not yet reviewed"
    return f"{raised}, {flag.status} by {flag.decided_by or 'the curator'}"


def choose_turns(transcript: Transcript, choice: str) -> list[Turn]:
    """Read a choice such as `1,3-5`. With none, every turn."""
    if not choice.strip():
        return transcript.turns
    chosen: set[int] = set()
    for piece in choice.replace("–", "-").split(","):
        ends = [end.strip() for end in piece.split("-")]
        known = all(e.isdecimal() and len(e) < 9 and transcript.turn(int(e)) for e in ends)
        if len(ends) > 2 or not known or int(ends[0]) > int(ends[-1]):
            raise InputError(
                f"“{piece.strip()}” does not name turns of this transcript, "
                f"which has {count(len(transcript.turns), 'turn')}.",
                "Choose them as in 1,3-5.",
            )
        chosen |= {t.number for t in transcript.turns if int(ends[0]) <= t.number <= int(ends[-1])}
    return [turn for turn in transcript.turns if turn.number in chosen]


class Publication:
    def __init__(self, encounter: Encounter, turns: Sequence[Turn]) -> None:
        self.encounter = encounter
        self.transcript = encounter.transcript
        self.blocks: list[Block] = []
        askers, notes = question_askers(turns), 0
        public = public_names()
        for turn in (publicly_signed(turn, public) for turn in turns):
            citer = Citer(encounter, turn)
            self.blocks.append(
                Block(
                    turn,
                    turn.number in askers,
                    notice(turn, fiction=self.transcript.is_fiction(turn)),
                    self._circumstances(turn),
                    [
                        Note(n, quoted, receipt, citer.reference(receipt) if receipt else None)
                        for n, (quoted, receipt) in enumerate(rechecked(encounter, turn), notes + 1)
                    ],
                    findings_today(encounter, turn),
                    self.transcript.receipts(turn),
                    citer,
                )
            )
            notes += len(turn.citations)

    def only(self, numbers: Container[int]) -> Self:
        """With some of its turns, which are not checked again."""
        part, blocks = copy(self), [b for b in self.blocks if b.turn.number in numbers]
        askers = question_askers([block.turn for block in blocks])
        part.blocks = [replace(b, shows_question=b.turn.number in askers) for b in blocks]
        return part

    @property
    def speakers(self) -> str:
        seats = {(b.turn.speaker, b.turn.as_anchor().words()): None for b in self.blocks}
        return "; ".join(f"{name}, {day}" for name, day in seats) or self.transcript.persona.name

    @property
    def title(self) -> str:
        names = list(dict.fromkeys(block.turn.speaker for block in self.blocks))
        whom = " and ".join(names) or self.transcript.persona.name
        return self.transcript.title or f"An encounter with {whom}"

    @property
    def rights(self) -> list[str]:
        """The credit line of each source that is quoted."""
        sources = [note.source for block in self.blocks for note in block.notes]
        sources += [block.citer.of(p) for block in self.blocks for p in block.turn.passages]
        return list(dict.fromkeys(s.source.rights for s in sources if s and s.source.rights))

    def privacy_warning(self) -> str:
        """Names any private documents that these turns quote, or that a model wrote them from."""
        names = []
        for block in self.blocks:
            turn, receipts = block.turn, self.transcript.receipts(block.turn)
            used = [c.document for c in turn.citations] + [flag.document for flag in turn.flags]
            used += (passage.document for passage in turn.passages)
            if turn.voice != "excerpts":
                used += turn.sent
            shown = [*map(receipts.get, used), *(note.receipt for note in block.notes)]
            found = [r.label for r in shown if r and self._is_private(turn, r)]
            found += [item.title for item in self.transcript.attached_to(turn) if item.private]
            if not found and turn.private and turn.voice != "excerpts":
                found = [f"something private that turn {turn.number} was reminded of"]
            names += found
        listed = "; ".join(dict.fromkeys(names))
        return f"These turns draw on private documents: {listed}." if names else ""

    def _is_private(self, turn: Turn, receipt: DocumentReceipt | None) -> bool:
        if receipt is None or receipt.private:
            return receipt is not None
        with suppress(CompanionError):  # it may have been made private since
            document = self.encounter.persona(turn).document(receipt.id)
            return bool(document and document.private)
        return False

    def document_text(self, turn: Turn, receipt: DocumentReceipt) -> str | None:
        """The document, if it is at hand and still as the turn saw it."""
        with suppress(CompanionError):
            persona = self.encounter.persona(turn)
            persona.texts.fetch_nearby()
            return text_as_it_was(persona, receipt.id, receipt.sha256)
        return None

    def _circumstances(self, turn: Turn) -> list[str]:
        lines = []
        if turn.parent != turn.number - 1 and not self.transcript.for_review:
            after = f"after turn {turn.parent}" if turn.parent else "from the beginning"
            lines.append(f"{NEW_BRANCH}, {after}.")
        if turn.visitor:
            lines.append(f"The visitor said that they were: {turn.visitor}.")
        lead_ins = {
            "tabled": "Laid on the table by the curator",
            "heard": "Allowed by the curator to hear",
            "interpretation": "Also given a model's interpretation",
        }
        lines += [
            _WHOS_WHO if a.kind == "people" else f"{lead_ins[a.kind]}: {a.title}."
            for a in self.transcript.attached_to(turn)
        ]
        receipts = self.transcript.receipts(turn)
        lines += [
            f"Admitted as an exception: {receipts[i].label} ({receipts[i].exception})."
            for i in turn.sent
            if i in receipts and receipts[i].exception
        ]
        if not is_as_recorded(self.transcript, turn):
            lines.append("This turn was written or edited by hand.")
        elif turn.voice != "excerpts" and not (turn.sent or turn.elsewhere):
            lines.append("The model was given no documents.")
        if not verdicts_are_ours(turn):
            lines.append(EDITED_VERDICTS)
        if turn.prompt_cut:
            lines.append("The server probably cut the sources short.")
        return [*lines, turn.problem] if turn.problem else lines
