"""Telling what kind of log a file is, and reading its answers."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from companion_tui.archive import limits
from companion_tui.archive.readers.encoding import decode
from companion_tui.archive.readers.json_text import json_values
from companion_tui.archive.readers.rows import is_workbook, sheets_of
from companion_tui.base.errors import InputError
from companion_tui.base.files import read_bytes
from companion_tui.base.text import count
from companion_tui.encounter.review.answers import Ambiguous, Choices, Log, NoAnswers
from companion_tui.encounter.review.chats import read_json
from companion_tui.encounter.review.labelled import read_labelled
from companion_tui.encounter.review.tables import read_table, rows_of_any_table, rows_under_headings

_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls")
_JSON = (".json", ".jsonl", ".ndjson")
_DOCUMENTS = (".pdf", ".docx", ".odt", ".rtf", ".html", ".htm")
_KINDS = (
    "Give a spreadsheet with columns headed question and answer, a log with lines that begin "
    "Q: and A:, JSON Lines, or an export from ChatGPT, Claude or SillyTavern."
)
_WORTH_A_LOOK = 20 * limits.MB


def read_log(path: Path, choices: Choices | None = None, name: str = "") -> Log:
    """`name` is the persona's, which may label its answers. Raises `Ambiguous` for a choice."""
    return log_in(read_bytes(path), path.name, choices or Choices(), name)


def log_in(content: bytes, file_name: str, choices: Choices, name: str = "") -> Log:
    try:
        log = _read(content, file_name, choices, name)
        if not log.answers:
            raise NoAnswers("No answers were found in it.")
    except Ambiguous:
        raise
    except RecursionError:
        raise InputError(f"Cannot review {file_name}. It is nested too deeply.", _KINDS) from None
    except InputError as error:
        kind = NoAnswers if isinstance(error, NoAnswers) else InputError
        raise kind(f"Cannot review {file_name}. {error.cause}", error.next_step or _KINDS) from None
    numbered = [a if a.row else replace(a, row=f"answer {n}") for n, a in enumerate(log.answers, 1)]
    return replace(log, answers=numbered)


def summary(log: Log, file_name: str) -> str:
    read = f"{file_name}: {count(len(log.answers), 'answer')}, read as {log.kind}."
    return " ".join([read, *log.guesses])


def might_be_a_log(path: Path) -> bool:
    """For telling a chatbot's answers from a person's papers."""
    suffix = path.suffix.lower()
    if not path.is_file() or suffix in _DOCUMENTS:
        return False
    if suffix not in (*_JSON, ".zip") and path.stat().st_size > _WORTH_A_LOOK:
        return False
    try:
        return seems_a_log(read_bytes(path), path.name)
    except InputError:  # importing it explains why
        return False


def seems_a_log(content: bytes, file_name: str, choices: Choices | None = None) -> bool:
    """False for a table of letters, or a play. Where there is a choice, the first is tried."""
    choices = choices or Choices()
    try:
        log = log_in(content, file_name, choices)
    except Ambiguous as doubt:
        if doubt.choice == "conversation" or getattr(choices, doubt.choice):
            return doubt.choice == "conversation"
        first = replace(choices, **{doubt.choice: doubt.options[0][0]})
        return seems_a_log(content, file_name, first)
    except InputError:
        return False
    asked = sum("?" in answer.question for answer in log.answers)
    return log.is_certain or asked >= max(3, len(log.answers) / 2)


def _read(content: bytes, file_name: str, choices: Choices, name: str) -> Log:
    suffix = PurePosixPath(file_name).suffix.lower()
    if suffix in _DOCUMENTS:
        from companion_tui.archive.readers.extract import ReadOptions
        from companion_tui.archive.readers.formats import read

        text = read(file_name, content, ReadOptions(encoding=choices.encoding)).text
        return read_labelled(text, choices, name)
    if content.startswith(b"PK\x03\x04") and (chats := _zipped_chats(content)) is not None:
        return read_json(chats, choices, name)
    if suffix == ".zip":
        raise NoAnswers("It holds no conversations.json, as ChatGPT's and Claude's exports do.")
    if is_workbook(content):
        return _read_workbook(content, choices, name)
    text, _, remarks = decode(content, choices.encoding)
    log = _read_text(text, suffix, choices, name)
    return replace(log, guesses=[*log.guesses, *remarks])


def _read_text(text: str, suffix: str, choices: Choices, name: str) -> Log:
    if not text.strip():
        raise NoAnswers("It is empty.")
    text = re.sub(r"\x1b\[[\d;]*m", "", text)  # the colours of a log kept from a terminal
    if suffix in _JSON or re.match(r'\s*(\[\s*)*\{\s*"', text):
        return read_json(_parsed(text), choices, name)
    if suffix not in _TABLES:
        with suppress(NoAnswers):
            return read_labelled(text, choices, name)
    rows = rows_under_headings(text, choices)
    if suffix in _TABLES:
        rows = rows or rows_of_any_table(text)
    elif not rows or len(rows[0][1]) < 2:
        raise NoAnswers("No questions and answers were found in it.")
    return read_table("a table", rows, choices, name)


def _read_workbook(content: bytes, choices: Choices, name: str) -> Log:
    sheets = sheets_of(content).sheets
    if choices.sheet:
        chosen = [sheet for sheet in sheets if sheet.name.casefold() == choices.sheet.casefold()]
    else:
        chosen = [sheet for sheet in sheets if rows_under_headings(sheet.text, choices)] or sheets
    if len(chosen) != 1:
        options = [(sheet.name, "") for sheet in chosen or sheets]
        raise Ambiguous("Which sheet holds the answers?", "sheet", options)
    log = _read_text(chosen[0].text, ".csv", choices, name)
    return replace(log, kind=f"a table (the sheet “{chosen[0].name}”)")


def _zipped_chats(content: bytes) -> list[Any] | None:
    """The conversations in an account's export, which may be divided among several files."""
    from companion_tui.archive.readers.zipped import Archive

    archive = Archive(content)
    wanted = re.compile(r"(^|/)conversations(-\d+)?\.json$")
    members = [member for member in archive.members if wanted.search(member.filename)]
    values = [_parsed(decode(archive.read(member), "").text) for member in members]
    return (
        [each for v in values for each in (v if isinstance(v, list) else [v])] if values else None
    )


def _parsed(text: str) -> Any:
    """One JSON value, or a list of those that follow one another."""
    values = json_values(text)
    return values[0] if len(values) == 1 else values
