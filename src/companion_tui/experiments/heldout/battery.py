"""The questions of a test: made backwards from held-out passages, or loaded from a file."""

import json
import re
from collections.abc import Sequence
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import msgspec

from companion_tui.archive.catalog import Document
from companion_tui.archive.readers.encoding import decode
from companion_tui.archive.readers.rows import read_sheet
from companion_tui.audit.words import keys_of
from companion_tui.base.errors import InputError, ServiceError
from companion_tui.base.files import read_bytes, write_atomic
from companion_tui.base.progress import Progress
from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT
from companion_tui.base.text import clean, count, estimate_tokens, one_line
from companion_tui.experiments.heldout.leaks import find_leaks, shared_run
from companion_tui.persona.admission import Admission
from companion_tui.persona.persona import Persona
from companion_tui.prompt.request import make_request
from companion_tui.prompt.schemas import NUMBER, TEXT, list_of, one_of, shape
from companion_tui.prompt.templates import filled, template_table
from companion_tui.providers.paste import say_left
from companion_tui.providers.request import Message, Origin, Request
from companion_tui.spec.extract import (
    Chunk,
    Reading,
    documents_in,
    find_in,
    numbered_blocks,
    pieces,
    readings,
)
from companion_tui.spec.model_cache import CachedModel
from companion_tui.spec.similarity import stems

_PASSAGE_TOKENS, _LEAST_PASSAGE_TOKENS = 90, 12
_TRIES_A_QUESTION = 2
_RECALL_EVERY = 6
_SIGNS = {
    "interpretation": re.compile(
        r"\b(?:I|[Ww]e) (?:\w+ ){0,2}(?:think|thought|believe|felt|would|could not|should|must|"
        r"mean|decid|determin|resolv|refus|chose|made up|told|prefer|hate|never|always|tr[iy])"
        r"|\b(?:because|rather|instead|ought|duty|wrong|afraid|ashamed|proud|so I|but I)\b"
    ),
    "recall": re.compile(r"(?<=[a-z,] )[A-Z][a-z]+|\d+|\b(?:[Mm]y|[Oo]ur|I (?:have|am|was))\b"),
}
# Talk of the letter itself, which is what openings and closings are made of.
_COURTESY = re.compile(
    r"(?i)\b(?:(?:your|this|my|long) (?:\w+ )?(?:letters?|card|note)|writ(?:e|ing|ten) (?:to )?you"
    r"|hear from you|must (?:close|stop)|(?:best|much|with|my) love|yours? (?:\w+ )?"
    r"(?:friend|truly|sincerely|ever|loving|affectionate\w*)"
    r"|(?:my )?dear(?:est)? [\w. ]{1,25}[,:—])"
)


class BatteryQuestion(Record, kw_only=True):
    id: str
    type: str = ""
    text: str
    passage: str
    document: str = ""  # the held-out document that has the passage word for word
    leaks: list[str] = []


class QuestionReply(msgspec.Struct):
    question: str


class ChosenQuestion(msgspec.Struct):
    document: int = 0
    passage: str = ""
    type: str = ""
    question: str = ""


class ChosenQuestions(msgspec.Struct):
    questions: list[ChosenQuestion]


def held_out(admission: Admission) -> list[Document]:
    """Their own writing that is surely later than the anchor."""
    later = [d for d in admission.withheld if admission.verdict(d).ground == "later"]
    return [document for document in later if document.is_own_words]


def candidates(
    persona: Persona, documents: Sequence[Document], wanted: int
) -> list[tuple[str, list[Chunk]]]:
    """For each question, its kind and the likeliest passages in its share of the later writing."""
    every = pieces(persona, documents, _PASSAGE_TOKENS * 2, aim=_PASSAGE_TOKENS)
    usable = [piece for piece in every if estimate_tokens(piece.text) >= _LEAST_PASSAGE_TOKENS]
    wanted, chosen = min(wanted, len(usable)), []
    telling = [piece for piece in usable if _merit(piece, "interpretation") > 0]
    if len(telling) < wanted:  # the next best make up the number
        best = sorted(usable, key=lambda piece: -_merit(piece, "interpretation"))[:wanted]
        telling = sorted(best, key=usable.index)
    for number in range(wanted):
        kind = "interpretation" if (number + 1) % _RECALL_EVERY else "recall"
        share = telling[number * len(telling) // wanted : (number + 1) * len(telling) // wanted]
        share.sort(key=lambda piece: -_merit(piece, kind))
        chosen.append((kind, share[:_TRIES_A_QUESTION]))
    return chosen


def _merit(piece: Chunk, kind: str) -> int:
    text = one_line(piece.text)
    return len(set(_SIGNS[kind].findall(text))) - 3 * len(_COURTESY.findall(text))


def choosing_requests(
    asker: CachedModel, persona: Persona, documents: Sequence[Document], wanted: int
) -> list[tuple[Reading, int, Request]]:
    """A large model picks the passages itself. Each request has its share of the questions."""
    every = readings(asker, persona, documents)
    step = -(-len(every) // -(-wanted // 5))  # a long record is sampled, five or so to a request
    every = every[::step]
    ends = list(accumulate(sum(len(piece.text) for piece in reading) for reading in every))
    marks = [0, *(round(wanted * end / ends[-1]) for end in ends)]
    item = shape(document=NUMBER, passage=TEXT, type=one_of(list(_SIGNS)), question=TEXT)
    made = []
    for reading, (before, after) in zip(every, pairwise(marks), strict=True):
        if share := after - before:
            most = share + 1  # one to spare, since some are thrown out
            request = make_request(
                filled("heldout/choose.md").strip(),
                (Message("user", (*numbered_blocks(reading), f"Set {most} questions.")),),
                (Origin(persona, documents_in(reading)),),
                min(200 + 400 * most, asker.reply_room),
                shape(questions=list_of(item, most)),
                exemption="held-out",
            )
            made.append((reading, share, request))
    return made


def _found(reading: Reading, answer: ChosenQuestions) -> list[BatteryQuestion]:
    """Those whose passage is in the documents, and is not copied into the question."""
    questions = {}
    for each in answer.questions:
        text, found = one_line(clean(each.question)), find_in(reading, each.passage, each.document)
        if text and found and not shared_run(text, each.passage):
            piece, (start, end) = found
            passage = Chunk(piece.document, piece.start + start, piece.text[start:end])
            kind = each.type if each.type in _SIGNS else "interpretation"
            questions[passage.text] = question_on(passage, 0, kind, text)
    return list(questions.values())


async def choose_questions(
    asker: CachedModel,
    requests: Sequence[tuple[Reading, int, Request]],
    progress: Progress,
    pastes_after: int = 0,
) -> list[BatteryQuestion]:
    questions: list[BatteryQuestion] = []
    spare: list[BatteryQuestion] = []
    for done, (reading, share, request) in enumerate(requests):
        progress("Making questions", done, len(requests))
        say_left(asker.model, len(requests) - done + pastes_after)
        answer = await asker.ask(request, ChosenQuestions, partial(_found, reading))
        found = _found(reading, answer)
        questions += found[:share]
        spare += found[share:]
    questions = (questions + spare)[: sum(share for _, share, _ in requests)]
    if not questions:
        raise _no_questions(asker)
    return [question.but(id=str(number)) for number, question in enumerate(questions, 1)]


def _no_questions(asker: CachedModel) -> ServiceError:
    return ServiceError(
        f"Every question by {asker.model.name} was off the subject, or copied its answer.",
        "Choose a more capable model, or load questions with --battery.",
    )


def question_request(persona: Persona, piece: Chunk, kind: str) -> Request:
    message = Message(
        "user", (piece.block(), template_table("heldout/texts.toml")["question"][kind])
    )
    origin = Origin(persona, (piece.document,))
    return make_request(
        filled("heldout/question.md").strip(),
        (message,),
        (origin,),
        200,
        shape(question=TEXT),
        exemption="held-out",
    )


def question_on(piece: Chunk, number: int, kind: str, text: str) -> BatteryQuestion:
    passage = one_line(piece.text)
    return BatteryQuestion(
        id=str(number), type=kind, text=text, passage=passage, document=piece.document.id
    )


async def make_questions(
    asker: CachedModel,
    persona: Persona,
    chosen: Sequence[tuple[str, list[Chunk]]],
    progress: Progress,
) -> list[BatteryQuestion]:
    """A question that copies its passage, or shares no word with it, is passed over."""
    questions: list[BatteryQuestion] = []
    failure = None
    for done, (kind, passages) in enumerate(chosen):
        progress("Making questions", done, len(chosen))
        for piece in passages:
            answer = await asker.ask_or_skip(question_request(persona, piece, kind), QuestionReply)
            if isinstance(answer, ServiceError):
                failure = answer
                continue
            text = one_line(clean(answer.question))
            if stems(text) & stems(piece.text) and not shared_run(text, piece.text):
                questions.append(question_on(piece, len(questions) + 1, kind, text))
                break
    if not questions:
        raise failure or _no_questions(asker)
    return questions


def save_battery(questions: Sequence[BatteryQuestion], path: Path, model: str) -> None:
    rows = [
        {"id": q.id, "type": q.type, "text": q.text, "held_out_passage": q.passage}
        | {"document": q.document}
        for q in questions
    ]
    battery = {"format": FORMAT, "metadata": {"model": model}, "questions": rows}
    write_atomic(path, json.dumps(battery, indent=2, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    content = read_bytes(path)
    try:
        value = json.loads(decode(content).text)
    except (ValueError, RecursionError, InputError) as error:
        raise InputError(f"{path} is not JSON: {error}.", "Mend it in a text editor.") from error
    version = value.get("format") if isinstance(value, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise InputError(f"{path} was saved by a newer Companion.", "Upgrade Companion to open it.")
    return value


def _field(row: dict[str, Any], *names: str) -> str:
    values = (row[name] for name in names if isinstance(row.get(name), str | int))
    return one_line(clean(str(next(values, ""))))


def load_battery(path: Path) -> tuple[list[BatteryQuestion], int]:
    """The questions, and how many others were left out for having no passage to score against."""
    rows: Any
    if path.suffix.lower() in (".csv", ".tsv"):
        rows = [cells for _, cells in read_sheet(path, ("question", "passage"))]
    else:
        rows = read_json(path)
        rows = rows.get("questions") if isinstance(rows, dict) else rows
    rows = [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []
    every = [
        BatteryQuestion(
            id=_field(row, "id") or str(number),
            type=_field(row, "type", "tier").replace("_", " "),
            text=_field(row, "text", "question"),
            passage=_field(row, "held_out_passage", "passage"),
            document=_field(row, "document"),
        )
        for number, row in enumerate(rows, 1)
    ]
    questions = [question for question in every if question.text and question.passage]
    if not questions:
        raise InputError(
            f"{path} has no question with a held-out passage.",
            'Give {"questions": [{"id": 1, "text": "…", "held_out_passage": "…"}]}, or a CSV '
            "with the columns question and passage.",
        )
    if len({question.id for question in questions}) < len(questions):
        raise InputError(f"Two questions in {path} have the same id.", "Give each its own.")
    return questions, len(every) - len(questions)


def load_traced(
    path: Path, most: int | None, admission: Admission, *, remote: bool
) -> tuple[list[BatteryQuestion], list[str]]:
    """A battery's questions, each with its document, and notices. Private passages stay here."""
    persona = admission.persona
    questions, passageless = load_battery(path)
    questions = questions[:most]
    texts = {d.id: " ".join(keys_of(persona.text(d))) for d in held_out(admission)}
    private = [d for d in persona.chronology.documents if remote and d.private]
    passages = {question.id: question.passage for question in questions}
    in_private = find_leaks(passages, ((d.id, persona.text(d)) for d in private))
    kept, untraced = [], 0
    for question in questions:
        words = " ".join(keys_of(question.passage))
        holders = [key for key, text in texts.items() if words in text]
        untraced += not holders
        if not in_private[question.id] and all(
            d.id not in (question.document, *holders) for d in private
        ):
            kept.append(question.but(document=holders[0] if holders else question.document))
    counts = {
        "Left out for having no held-out passage": passageless,
        "Left out as private": len(questions) - len(kept),
        "With a passage that is not word for word in the later writing": untraced,
    }
    return kept, [f"{why}: {count(n, 'question')}." for why, n in counts.items() if n]
