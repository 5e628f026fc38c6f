"""Answers in rows: of a spreadsheet, or of JSON records. The columns are guessed."""

import csv
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby, islice

from companion_tui.archive.readers.rows import headings, read_rows
from companion_tui.base.text import count, one_line
from companion_tui.encounter.review.answers import (
    Ambiguous,
    Answer,
    Choices,
    Log,
    Message,
    NoAnswers,
    conversations_log,
    role_of,
    spoken,
)

Rows = list[tuple[int, dict[str, str]]]
"""Each row's number, and its cells by heading."""

# For each field: words that name it anywhere in a heading, and headings that will do otherwise.
_HEADINGS = {
    "question": (
        "question questions query asked frage pregunta domanda vraag",
        "q prompt input user visitor human instruction user_message user_input visitor_message",
    ),
    "answer": (
        "answer answers reply replies response responses antwort réponse respuesta risposta",
        "a output completion assistant bot chatbot ai bot_message assistant_message model_output",
    ),
    "text": ("", "text content message utterance body value mes"),
    "anchor": ("anchor", "moment as_of"),
    "date": ("", "date year when at datum"),
    "id": ("", "id no nr number n ref question_id row"),
    "model": ("", "model model_name"),
    "speaker": ("", "role speaker sender author from who name"),
    "conversation": ("conversation session thread", "chat chat_id"),
}
_ABOUT_A_COLUMN = frozenset([
    "id", "no", "number", "time", "date", "length", "tokens", "words", "count", "score",
    "rating", "type", "category", "status", "ms", "expected", "reference", "correct", "ideal",
    "better",
])  # fmt: skip
_FIRST_YEAR_OF_CHATBOTS = 2015  # a later date in a log says when it was asked
_NO_COLUMN = "none"


def _words(heading: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold())


def _named(field: str, names: Sequence[str]) -> list[str]:
    """The headings that best name a field."""
    strong, weak = (each.split() for each in _HEADINGS[field])
    unwanted = _ABOUT_A_COLUMN if field in ("question", "answer") else frozenset()
    if field == "question":
        unwanted |= set(_HEADINGS["answer"][0].split())
    short = {name: words for name in names if len(words := _words(name)) < 6 and "?" not in name}
    return [n for n, w in short.items() if set(w) & set(strong) and not set(w) & unwanted] or [
        name for name, words in short.items() if "_".join(words) in weak
    ]


def _distinct(cells: Sequence[str]) -> list[str]:
    names = [one_line(cell) for cell in cells]
    return [
        name if name and names.count(name) == 1 else f"{name} (column {at})".strip()
        for at, name in enumerate(names, 1)
    ]


def rows_under_headings(text: str, choices: Choices) -> Rows:
    """Nothing, unless some row names the answers."""
    told = {one_line(c).casefold() for c in (choices.answer_column, choices.question_column) if c}

    def fields(row: list[str]) -> dict[str, int]:
        found = {field: 0 for field in _HEADINGS if _named(field, row)}
        found |= {cell: 0 for cell in row if one_line(cell).casefold() in told}
        is_header = found.keys() & {"answer", "text"} or found.keys() - _HEADINGS.keys()
        return found | {"header": 0} if is_header else {}

    header = headings(text, fields, "header")
    if not header or any(cell.rstrip().endswith("?") and len(cell) > 30 for cell in header):
        return []
    return _rows_under(text, header)


def _rows_under(text: str, header: list[str]) -> Rows:
    names, start = _distinct(header), [cell[:60] for cell in header[:200]]

    def columns(row: list[str]) -> dict[str, int]:
        is_header = [cell[:60] for cell in row[:200]] == start
        return {name: at for at, name in enumerate(names)} if is_header else {}

    rows = read_rows(text, columns, names[0], "")
    return [(number, dict.fromkeys(names, "") | cells) for number, cells in rows]


def rows_of_any_table(text: str) -> Rows:
    """For a table whose headings are unknown words, or that has none."""
    best: tuple[int, str, list[str]] = (0, ",", [])
    for separator in ",;\t|":
        with suppress(csv.Error):
            parsed = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            rows = [row for row in islice(parsed, 50) if sum(map(bool, row)) > 1]
            if rows and (even := sum(len(row) == len(rows[0]) for row in rows)) > best[0]:
                best = even, separator, rows[0]
    _, separator, first = best
    if not first:
        return []
    if not any(len(cell.split()) > 5 or cell.rstrip().endswith("?") for cell in first):
        return _rows_under(text, first)
    header = [f"column {at}" for at in range(1, len(first) + 1)]
    return [(n - 1, row) for n, row in _rows_under(f"{separator.join(header)}\n{text}", header)]


class _Table:
    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self.names = list(dict.fromkeys(name for _, row in rows for name in row))
        self.cells = {n: [row[n] for _, row in rows if row.get(n)] for n in self.names}
        self.filled = [name for name in self.names if self.cells[name]]
        self.prose = [name for name in self.filled if any(map(_is_prose, self.cells[name]))]

    def named(self, field: str) -> list[str]:
        return _named(field, self.filled)

    def first(self, field: str) -> str:
        return next(iter(self.named(field)), "")

    def asks(self, name: str) -> bool:
        return sum(cell.endswith("?") for cell in self.cells[name]) * 2 > len(self.cells[name])

    def settle(self, choice: str, told: str, likely: list[str], what: str) -> str:
        """The column that was named, or the only likely one. Otherwise it must be asked."""
        if told:
            wanted = one_line(told).casefold()
            if name := next((name for name in self.names if name.casefold() == wanted), ""):
                return name
            if told.isdecimal() and len(told) < 6 and 0 < int(told) <= len(self.names):
                return self.names[int(told) - 1]
            if wanted == _NO_COLUMN and choice != "answer_column":
                return ""
            likely = []
        elif len(likely := [name for name in likely if name in self.prose] or likely) == 1:
            return likely[0]
        options = [(name, one_line(self.cells[name][0], 50)) for name in likely or self.filled]
        options += [(_NO_COLUMN, "there are none")] * (choice != "answer_column")
        question = f"No column is headed “{told}”." if told else f"Which column holds the {what}?"
        raise Ambiguous(question, choice, options)


def _is_prose(cell: str) -> bool:
    return bool(re.search(r"[^\W\d_][,.]?\s[^\W\d_]|[?。？]", cell))


def _anchor_column(table: _Table, told: str, guesses: list[str]) -> str:
    if told or table.named("anchor"):
        return table.settle("anchor_column", told, table.named("anchor"), "anchors")
    for name in table.named("date"):
        years = [re.search(r"(?<!\d)\d{4}(?!\d)", cell) for cell in table.cells[name]]
        if any(years) and all(int(y[0]) < _FIRST_YEAR_OF_CHATBOTS for y in years if y):
            return name
        is_recent = any(year[0].startswith("20") for year in years if year)
        why = "seems to say when it was asked" if is_recent else "gives no year"
        guesses.append(f"“{name}” {why}, so it is not used as an anchor.")
    return ""


def _speaker_column(table: _Table, choices: Choices) -> str:
    """In a table with a row for each message, and not for each exchange."""
    if not table.named("text") or table.named("question"):
        return ""
    if table.named("answer") and not choices.speaker:
        return ""
    columns = table.named("speaker")
    with_roles = (name for name in columns if any(map(role_of, table.cells[name])))
    return next(with_roles, "") or next((n for n in columns if len(set(table.cells[n])) > 1), "")


def read_table(kind: str, rows: Rows, choices: Choices, name: str) -> Log:
    table, guesses = _Table(rows), list[str]()
    if not table.filled:
        raise NoAnswers("It has no rows of answers.")
    anchor = _anchor_column(table, choices.anchor_column, guesses)
    model, thread = table.first("model"), table.first("conversation")
    if speaker := _speaker_column(table, choices):
        text = table.settle("answer_column", choices.answer_column, table.named("text"), "words")
        by_thread: dict[str, list[Message]] = {}
        for _, row in rows:
            message = Message(*(row.get(column, "") for column in (speaker, text, model, anchor)))
            by_thread.setdefault(row.get(thread, ""), []).append(message)
        log = conversations_log(kind, list(by_thread.values()), choices, name)
        said = f"Each row is a message: “{speaker}” says whose, and “{text}” holds it."
        is_certain = any(map(role_of, table.cells[speaker]))
        return Log(kind, log.answers, [said, *log.guesses, *guesses], is_certain)

    asking = table.named("question") or [n for n in table.prose if table.asks(n)]
    telling = [n for n in table.prose if n not in (*asking, anchor, choices.question_column)]
    likely = table.named("answer") or table.named("text") or telling
    answer = table.settle("answer_column", choices.answer_column, likely, "answers")
    asking, question = [n for n in asking if n != answer], ""
    if asking or choices.question_column or set(telling) - {answer}:
        question = table.settle("question_column", choices.question_column, asking, "questions")
    used = [("Questions", question), ("Answers", answer), ("Anchors", anchor)]
    guesses.insert(0, " ".join(f"{what}: “{column}”." for what, column in used if column))
    identity, answers = table.first("id"), []
    for key, together in groupby(rows, lambda pair: pair[1].get(thread, "")):
        kept = [(number, row) for number, row in together if spoken(row.get(answer, ""))]
        answers += [
            Answer(
                spoken(row.get(question, "")),
                spoken(row[answer]),
                f"id {row[identity]}" if row.get(identity) else f"row {number}",
                row.get(anchor, ""),
                row.get(model, ""),
                follows=bool(key and place),
            )
            for place, (number, row) in enumerate(kept)
        ]
    if blank := [str(number) for number, row in rows if not spoken(row.get(answer, ""))]:
        listed = ", ".join(blank[:8]) + "…" * (len(blank) > 8)
        guesses.append(f"Left out: {count(len(blank), 'row')} with no answer ({listed}).")
    return Log(kind, answers, guesses, bool(question and table.named("answer")))
