"""`companion check`: audit any text."""

import sys
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from companion_tui.base.errors import InputError, ServiceError
from companion_tui.base.text import count
from companion_tui.cli.logs import log_options
from companion_tui.cli.model_options import model_options, with_model
from companion_tui.cli.options import at_option, json_option, ready_persona, ready_to_check
from companion_tui.cli.output import remark, say, say_json

if TYPE_CHECKING:
    from companion_tui.audit.batch import BadLine, Case
    from companion_tui.audit.findings import Findings
    from companion_tui.encounter.review.answers import Choices
    from companion_tui.persona.persona import Persona
    from companion_tui.providers.choice import ModelChoice
    from companion_tui.providers.model import Model

_NEED_A_READER = (".pdf", ".docx", ".odt", ".rtf", ".epub", ".html", ".htm")


def _content(file: str) -> bytes:
    from companion_tui.base.files import read_bytes

    if file == "-" and sys.stdin.isatty():
        remark("Paste the text, then press Ctrl+D (on Windows, Ctrl+Z and Enter).")
    return sys.stdin.buffer.read() if file == "-" else read_bytes(Path(file))


def _read(file: str, content: bytes, encoding: str) -> str:
    try:
        if Path(file).suffix.lower() in _NEED_A_READER:
            from companion_tui.archive.readers.extract import ReadOptions
            from companion_tui.archive.readers.formats import read

            extract = read(file, content, ReadOptions(encoding=encoding))
            text, remarks = extract.text, extract.remarks
        else:
            from companion_tui.archive.readers.encoding import decode

            text, used, remarks = decode(content, encoding)
            if used and b"\r" in content:  # offsets must count in the text as it was given
                text = content.decode(used).removeprefix("\ufeff")
        if not text.strip():
            raise InputError("It is empty.", "Give some text to check.")
    except InputError as error:
        name = "standard input" if file == "-" else file
        raise InputError(f"Cannot check {name}. {error.cause}", error.next_step) from None
    for words in remarks:
        remark(words)
    return text


def _check_each(
    lines: "list[Case | BadLine]",
    persona: "Persona | None",
    choice: "ModelChoice",
    show: "Callable[[Case, Findings], None]",
) -> None:
    """Each result is shown as soon as it is known, so a slow model that is stopped loses little."""
    from companion_tui.audit.auditor import full_audit
    from companion_tui.audit.batch import BadLine
    from companion_tui.persona.admission import admit

    if persona:
        ready_to_check(persona)
    waiting = deque(lines)
    said: set[str] = set()
    failures: list[str] = []

    async def check_rest(model: "Model | None") -> None:
        while waiting:  # asking for consent interrupts this, and it is then called again
            if isinstance(case := waiting[0], BadLine):
                say_json(
                    {"id": case.id, "flags": [], "claims": [], "error": case.problem}, indent=None
                )
                waiting.popleft()
                continue
            findings = full_audit(case.text, case.anchor, persona, case.question)
            if model:
                from companion_tui.audit.second_reader import second_reading

                setting = admit(persona, case.anchor) if persona else case.anchor
                read = await second_reading(model, setting, case.text, case.question, private=False)
                findings.flags[:] = sorted(findings.flags + read.flags, key=lambda flag: flag.start)
                findings.second_reading.extend(read.claims)
                (failures if read.failed else findings.remarks).append(read.problem)
            show(case, findings)
            waiting.popleft()
            for words in sorted(set(filter(None, findings.remarks)) - said):
                remark(words)
                said.add(words)

    if choice.is_archive:
        import asyncio

        asyncio.run(check_rest(None))
    else:
        with_model(choice, check_rest)
    if bad := [line for line in lines if isinstance(line, BadLine)]:
        raise InputError(f"{count(len(bad), 'line')} could not be checked.", bad[0].problem)
    if failures:
        raise ServiceError(
            "The second reading failed, but the other checks were made.", failures[0]
        )


@click.command("check")
@click.argument("file", type=click.Path(allow_dash=True))
@at_option
@click.option(
    "--persona", "reference", metavar="PERSONA", help="Check against their documents as well."
)
@click.option("--question", metavar="Q", default="", help="The question that the text answers.")
@click.option("--whole", is_flag=True, help="Check it as one text, even if it seems to be a log.")
@log_options
@json_option
@click.option(
    "--jsonl", is_flag=True, help="Read lines of id, anchor, text and question; answer each."
)
@model_options
def command(
    file: str,
    when: str | None,
    reference: str | None,
    question: str,
    whole: bool,
    choices: "Choices",
    as_json: bool,
    jsonl: bool,
    choice: "ModelChoice",
) -> None:
    """Find what in a text could not have been said at a date.

    FILE is any text, from Companion or from elsewhere; - is stdin. With a persona, each sentence
    gets a verdict, and quotations, names and numbers are checked against their documents.
    In a spreadsheet or a chat log, such as `review` reads, each answer is checked by itself.
    With --model, that model gives a second reading.
    Flags are suggestions, so the exit code is 0 whatever is found.

    \b
    Examples:
      companion check reply.txt --at "1 March 1848"
      companion check reply.txt --at congressman --persona lincoln --json
      companion check reply.txt --at 1940 --persona nora --model local
      companion check sentences.jsonl --jsonl
    """
    from companion_tui.audit import report
    from companion_tui.audit.batch import Case, anchor_for, read_cases
    from companion_tui.cli.check_log import LogCheck, recognised

    if not (when or reference or jsonl):
        raise InputError("There is no date to check against.", "Give one, as in --at 1848-03-01.")
    persona = ready_persona(reference) if reference else None

    def show(case: Case, findings: "Findings") -> None:
        if jsonl:
            say_json({"id": case.id, **report.as_json(findings)}, indent=None)
        elif as_json:
            say_json({"anchor": str(case.anchor), **report.as_json(findings)})
        else:
            say(report.plain_report(case.text, findings, case.anchor, persona))
            if not persona:
                remark("Give --persona to check sentences, quotations, names and numbers too.")
            remark(report.CAUTION)

    content = _content(file)
    if not (whole or jsonl or question) and (log := recognised(content, file, choices, persona)):
        is_packed = content.startswith(b"PK\x03\x04")
        text = "" if is_packed else _read(file, content, choices.encoding)
        each = LogCheck(log, text, when, persona)
        _check_each(list(each.cases), persona, choice, each.gather if as_json else each.show)
        say_json(each.json) if as_json else remark(report.CAUTION)
        return
    text = _read(file, content, choices.encoding)
    if jsonl:
        lines = list(read_cases(text, when, persona, question))
    else:
        lines = [Case(file, anchor_for(when, persona), text, question)]
    _check_each(lines, persona, choice, show)
