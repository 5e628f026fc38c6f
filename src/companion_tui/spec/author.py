"""Writing a layer of statements from numbered notes, without the person's name.

Notes that do not fit one request are written up in batches, and the results are then merged in
the same way. Batches run in date order, so the early ones serve later anchors too.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import Template

import msgspec

from companion_tui.base.progress import Progress
from companion_tui.base.text import clean, estimate_tokens, one_line
from companion_tui.persona.admission import Admission
from companion_tui.prompt.request import make_request
from companion_tui.prompt.schemas import TEXT, list_of, one_of, shape
from companion_tui.prompt.templates import filled, template_table
from companion_tui.providers.request import DocumentBlock, Message, Origin, Request
from companion_tui.spec.extract import predicates
from companion_tui.spec.mask import Mask
from companion_tui.spec.model_cache import CachedModel
from companion_tui.spec.overlay import Ledger
from companion_tui.spec.records import Layer, Statement, Tally
from companion_tui.spec.similarity import likeness

_TOKENS_A_STATEMENT = 80
_MOST: dict[Layer, tuple[int, int]] = {  # statements from a small model, and from a large one
    "anchors": (4, 14),
    "core": (2, 10),
    "predictions": (3, 24),
    "overview": (1, 4),
}
_LONGEST_TEXT, _LONGEST_QUOTE = 700, 200
_SAME_STATEMENT = 0.8
_NOTE_NUMBERS = re.compile(r"(?i)\s*[(\[](?:notes? )?\d{1,2}(?:(?:,? and|,|-) ?\d{1,2})*[)\]]")


class DraftStatement(msgspec.Struct):
    notes: list[int] = []
    text: str = ""
    situation: str = ""
    response: str = ""
    unless: str = ""


class DraftLayer(msgspec.Struct):
    statements: list[DraftStatement]


@dataclass(frozen=True)
class NumberedNote:
    text: str
    facts: Sequence[str]
    statements: Sequence[str] = ()


def fact_notes(ledger: Ledger, *, quoted: bool) -> list[NumberedNote]:
    notes = []
    for fact in ledger.standing:
        text = f"The writer {fact.words}"
        if formerly := ledger.by_id.get(fact.earlier):
            text += f" (formerly: {formerly.words})"
        if quoted:
            text += f": {one_line(fact.quote, _LONGEST_QUOTE)}"
        notes.append(NumberedNote(text, [fact.id]))
    return notes


def tension_notes(ledger: Ledger, *, quoted: bool) -> list[NumberedNote]:
    """Notes on the facts that show struggles, changes of mind, and ways of weighing things."""
    return [
        note
        for fact, note in zip(ledger.standing, fact_notes(ledger, quoted=quoted), strict=True)
        if fact.earlier or predicates().get(fact.predicate) in ("tension", "reasoning")
    ]


def statement_notes(statements: Sequence[Statement]) -> list[NumberedNote]:
    return [
        NumberedNote(statement.words, statement.facts, [statement.id]) for statement in statements
    ]


def batch_tokens(asker: CachedModel) -> int:
    return min(1400 if asker.is_small else 12_000, asker.context_tokens // 4)


def most_statements(layer: Layer, asker: CachedModel) -> int:
    return _MOST[layer][not asker.is_small]


def reply_tokens(statements: int) -> int:
    return 200 + 2 * statements * _TOKENS_A_STATEMENT


def _batches(notes: Sequence[NumberedNote], most_tokens: int) -> list[list[NumberedNote]]:
    batches: list[list[NumberedNote]] = [[]]
    room = most_tokens
    for note in notes:
        tokens = estimate_tokens(note.text) + 3
        if tokens > room and len(batches[-1]) > 1:
            batches.append([])
            room = most_tokens
        batches[-1].append(note)
        room -= tokens
    return batches


def _tidy(text: str) -> str:
    """The text without quotation marks, since these are never the person's words."""
    unquoted = re.sub(r'["“”]', "", _NOTE_NUMBERS.sub("", clean(text)))
    return one_line(unquoted, _LONGEST_TEXT)


def _sentence(text: str) -> str:
    return text + "." if text[-1:].isalnum() else text


def _statement(
    layer: Layer, written: DraftStatement, notes: Sequence[NumberedNote]
) -> Statement | None:
    cited = [notes[number - 1] for number in written.notes if 1 <= number <= len(notes)]
    text, situation, response = map(_tidy, (written.text, written.situation, written.response))
    if layer == "predictions" and situation and response:
        text = f"Situation: {_sentence(situation)} Response: {response}"
    facts = list(dict.fromkeys(key for note in cited for key in note.facts))
    statements = list(dict.fromkeys(key for note in cited for key in note.statements))
    if not (facts and re.search(r"\w", text)):
        return None
    unless = _tidy(written.unless) if layer == "predictions" else ""
    return Statement.of(
        layer, _sentence(text), _sentence(unless), facts=facts, statements=statements
    )


class Author:
    def __init__(
        self,
        asker: CachedModel,
        admission: Admission,
        origin: Origin,
        tally: Tally,
        progress: Progress,
    ) -> None:
        self.asker, self.origin, self.tally, self.progress = asker, origin, tally, progress
        self.admission, self.mask = admission, Mask(origin.persona.profile)

    def _request(self, layer: Layer, notes: Sequence[NumberedNote], most: int) -> Request:
        lines = [f"{number}. {one_line(note.text)}" for number, note in enumerate(notes, 1)]
        block = DocumentBlock("interpretation", "Notes", "", self.mask("\n".join(lines)))
        most_cited = 4 if self.asker.is_small else 12
        cited = list_of(one_of(list(range(1, len(notes) + 1))), most_cited, 1)
        fields = ("situation", "response", "unless") if layer == "predictions" else ("text",)
        written = shape(notes=cited, **dict.fromkeys(fields, TEXT))
        return make_request(
            filled("spec/author.md").strip(),
            (
                Message(
                    "user",
                    (
                        block,
                        Template(template_table("spec/layers.toml")[layer]).substitute(most=most),
                    ),
                ),
            ),
            (self.origin,),
            max_tokens=reply_tokens(most),
            schema=shape(statements=list_of(written, most, min(most, 1 + len(notes) // 4, 3))),
            admission=self.admission,
        )

    async def _write(
        self, layer: Layer, notes: Sequence[NumberedNote], most: int
    ) -> list[Statement]:
        def usable(answer: DraftLayer) -> list[Statement]:
            statements = (_statement(layer, each, notes) for each in answer.statements)
            return [statement for statement in statements if statement]

        answer = await self.asker.ask(self._request(layer, notes, most), DraftLayer, usable)
        self.tally.unsupported += len(answer.statements) - len(usable(answer))
        kept: list[Statement] = []
        for new in usable(answer):
            if all(new.id != s.id and likeness(new.text, s.text) < _SAME_STATEMENT for s in kept):
                kept.append(new)
        return kept[:most]

    async def layer(self, layer: Layer, notes: Sequence[NumberedNote]) -> list[Statement]:
        label = "Composing the brief" if layer == "overview" else f"Writing the {layer}"
        while notes:
            batches = _batches(notes, batch_tokens(self.asker))
            statements = []
            for done, batch in enumerate(batches):
                self.progress(label, done, len(batches))
                # At most half as many statements as notes, so that merging comes to an end.
                most = min(most_statements(layer, self.asker), max(1, len(batch) // 2))
                statements += await self._write(layer, batch, most)
            if len(batches) == 1:
                return statements
            notes = [NumberedNote(each.words, each.facts, each.statements) for each in statements]
        return []
