"""Writing layers of statements from numbered, dated notes, without the person's name.

Notes that do not fit one request are written up in batches, and the results are then merged in
the same way. Batches run in date order, so the early ones serve later anchors too.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import Template

import msgspec

from companion_tui.base.progress import Progress
from companion_tui.base.text import clean, estimate_tokens, one_line
from companion_tui.persona.admission import Admission
from companion_tui.prompt.request import make_request
from companion_tui.prompt.schemas import NUMBER, TEXT, Schema, list_of, one_of, shape
from companion_tui.prompt.templates import filled, template_table
from companion_tui.providers.paste import say_left
from companion_tui.providers.request import DocumentBlock, Message, Origin, Request
from companion_tui.spec.brief import brief_tokens
from companion_tui.spec.extract import predicates
from companion_tui.spec.mask import Mask
from companion_tui.spec.model_cache import CachedModel, packed
from companion_tui.spec.overlay import Ledger
from companion_tui.spec.records import Layer, Statement, Tally
from companion_tui.spec.similarity import likeness

_MOST_SHORT: dict[Layer, int] = {"anchors": 4, "core": 2, "predictions": 3, "overview": 1}
# From a large model: each layer's share of the brief, and the tokens in one of its statements.
_AT_LENGTH: dict[Layer, tuple[float, int]] = {
    "anchors": (0.27, 135),
    "core": (0.17, 115),
    "predictions": (0.31, 175),
    "overview": (0.25, 205),
}
_FIELDS: dict[Layer, tuple[str, ...]] = {
    "anchors": ("name", "text", "when"),
    "core": ("name", "text"),
    "predictions": ("name", "situation", "response", "unless"),
    "overview": ("text",),
}
_LEAST_BRIEF, _BRIEF_A_FACT = 700, 62  # tokens
_MOST_NOTES = 24_000
_LONGEST_TEXT, _LONGEST_NAME, _LONGEST_QUOTE = 1600, 60, 200
_SAME_STATEMENT = 0.8
_NOTE_NUMBERS = re.compile(r"(?i)\s*[(\[](?:notes? )?\d{1,3}(?:(?:,? and|,|-) ?\d{1,3})*[)\]]")


class DraftStatement(msgspec.Struct):
    notes: list[int] = []
    name: str = ""
    text: str = ""
    when: str = ""
    situation: str = ""
    response: str = ""
    unless: str = ""


class DraftLayer(msgspec.Struct):
    statements: list[DraftStatement]


class DraftLayers(msgspec.Struct):
    anchors: list[DraftStatement] = []
    core: list[DraftStatement] = []
    predictions: list[DraftStatement] = []
    overview: list[DraftStatement] = []


@dataclass(frozen=True)
class NumberedNote:
    text: str
    facts: Sequence[str]
    statements: Sequence[str] = ()


def fact_notes(ledger: Ledger, *, quoted: bool) -> list[NumberedNote]:
    notes = []
    for fact in ledger.standing:
        text = fact.dated
        if quoted:
            text += f": “{one_line(fact.quote, _LONGEST_QUOTE)}”"
        if again := [each.date.words() for each in ledger.repeats.get(fact.id, ()) if each.date]:
            text += f" (again: {again[-1]})"
        for old in filter(None, map(ledger.by_id.get, fact.ends)):
            text += f" (formerly{f', in {old.date.words()}' if old.date else ''}: {old.words})"
        notes.append(NumberedNote(text, [fact.id]))
    return notes


def tension_notes(ledger: Ledger, *families: str) -> list[NumberedNote]:
    """Notes on the facts that show struggles, changes of mind, and ways of weighing things."""
    return [
        note
        for fact, note in zip(ledger.standing, fact_notes(ledger, quoted=False), strict=True)
        if fact.earlier or predicates().get(fact.predicate) in ("tension", "reasoning", *families)
    ]


def statement_notes(statements: Sequence[Statement]) -> list[NumberedNote]:
    return [
        NumberedNote(statement.words, statement.facts, [statement.id]) for statement in statements
    ]


def batch_tokens(asker: CachedModel) -> int:
    return min(1400, asker.context_tokens // 4) if asker.is_small else asker.room(_MOST_NOTES)


def _tokens(note: NumberedNote) -> int:
    return estimate_tokens(note.text) + 3


def fits(asker: CachedModel, notes: Sequence[NumberedNote]) -> bool:
    return sum(map(_tokens, notes)) <= batch_tokens(asker)


def latest_that_fit(
    asker: CachedModel, notes: Sequence[NumberedNote], beside: Sequence[NumberedNote]
) -> list[NumberedNote]:
    room = batch_tokens(asker) - sum(map(_tokens, beside))
    return next(packed(notes[::-1], _tokens, room), [])[::-1] if room > 0 else []


def most_statements(layer: Layer, asker: CachedModel, facts: int) -> int:
    """A large model is asked for more as the papers grow, until the brief is full."""
    if asker.is_small:
        return _MOST_SHORT[layer]
    full = brief_tokens(asker.context_tokens, runs_on_cpu=False)
    share, each = _AT_LENGTH[layer]
    return max(1, int(min(full, _LEAST_BRIEF + _BRIEF_A_FACT * facts) * share / each))


def reply_tokens(asker: CachedModel, most: Mapping[Layer, int]) -> int:
    each = {layer: 80 if asker.is_small else _AT_LENGTH[layer][1] for layer in most}
    return min(asker.reply_room, 200 + 2 * sum(most[layer] * each[layer] for layer in most))


def _batches(notes: Sequence[NumberedNote], most_tokens: int) -> list[list[NumberedNote]]:
    """Each but the last has two notes at least, or merging would never end."""
    return list(packed(notes, lambda note: min(_tokens(note), most_tokens // 2), most_tokens))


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
    name = one_line(_tidy(written.name), _LONGEST_NAME).rstrip(".:")
    when = re.sub(r"(?i)^(?:applies |active )?when:? ", "", _tidy(written.when))
    words = _sentence(text), _sentence(unless), name[:1].upper() + name[1:], _sentence(when)
    return Statement.of(layer, *words, facts=facts, statements=statements)


@dataclass
class Author:
    asker: CachedModel
    admission: Admission
    origin: Origin
    tally: Tally
    progress: Progress
    facts: int  # how many stand, which sets the length

    def _request(self, most: Mapping[Layer, int], notes: Sequence[NumberedNote]) -> Request:
        lines = [f"{number}. {one_line(note.text)}" for number, note in enumerate(notes, 1)]
        masked = Mask.at(self.admission)("\n".join(lines))
        style = "" if self.asker.is_small else "-at-length"
        tasks = template_table(f"spec/layers{style}.toml")
        asked = [Template(tasks[layer]).substitute(most=most[layer]) for layer in most]
        if self.asker.is_small:
            ((layer, number),) = most.items()
            cited = list_of(one_of(list(range(1, len(notes) + 1))), 4, 1)
            fields = [field for field in _FIELDS[layer] if field not in ("name", "when")]
            written = shape(notes=cited, **dict.fromkeys(fields, TEXT))
            schema = shape(statements=list_of(written, number, min(number, 1 + len(notes) // 4, 3)))
        else:
            cited = list_of(NUMBER, 12, 1)
            lists: dict[str, Schema] = {
                layer: list_of(shape(notes=cited, **dict.fromkeys(_FIELDS[layer], TEXT)), n, 1)
                for layer, n in most.items()
            }
            schema = shape(**lists)
        return make_request(
            filled(f"spec/author{style}.md").strip(),
            (Message("user", (DocumentBlock("interpretation", "Notes", "", masked), *asked)),),
            (self.origin,),
            max_tokens=reply_tokens(self.asker, most),
            schema=schema,
            admission=self.admission,
        )

    async def _write(
        self, most: Mapping[Layer, int], notes: Sequence[NumberedNote]
    ) -> list[Statement]:
        def drafted(answer: DraftLayer | DraftLayers, layer: Layer) -> list[Statement | None]:
            drafts = answer.statements if isinstance(answer, DraftLayer) else getattr(answer, layer)
            return [_statement(layer, draft, notes) for draft in drafts]

        def is_whole(answer: DraftLayer | DraftLayers) -> bool:
            return all(any(drafted(answer, layer)) for layer in most)

        request = self._request(most, notes)
        answer: DraftLayer | DraftLayers
        if self.asker.is_small:
            answer = await self.asker.ask(request, DraftLayer, is_whole)
        else:
            answer = await self.asker.ask(request, DraftLayers, is_whole)
        statements = []
        for layer, number in most.items():
            self.tally.unsupported += (drafts := drafted(answer, layer)).count(None)
            kept: list[Statement] = []
            for new in filter(None, drafts):
                if all(
                    new.id != s.id and likeness(new.text, s.text) < _SAME_STATEMENT for s in kept
                ):
                    kept.append(new)
            statements += kept[:number]
        return statements

    async def layers(
        self, layers: Sequence[Layer], notes: Sequence[NumberedNote], pastes_after: int = 0
    ) -> list[Statement]:
        """A large model writes them in one request, and a small one in a request each."""
        if self.asker.is_small and layers[1:]:
            first = await self.layers(layers[:1], notes, pastes_after + 1)
            return first + await self.layers(layers[1:], notes, pastes_after)
        label = f"Writing the {' and '.join(layers)}".replace("overview", "brief")
        while notes:
            batches = _batches(notes, batch_tokens(self.asker))
            statements = []
            for done, batch in enumerate(batches):
                self.progress(label, done, len(batches))
                say_left(self.asker.model, len(batches) - done + bool(batches[1:]) + pastes_after)
                # At most half as many statements as notes, so that merging comes to an end.
                half = max(1, len(batch) // (2 * len(layers) if batches[1:] else 2))
                most = {n: min(half, most_statements(n, self.asker, self.facts)) for n in layers}
                statements += await self._write(most, batch)
            if len(batches) == 1 or len(statements) >= len(notes):
                return statements
            notes = [NumberedNote(each.words, each.facts, each.statements) for each in statements]
        return []
