"""`companion check`: audit any text."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from companion_tui.base.errors import InputError, ServiceError
from companion_tui.cli.model_options import model_options, with_model
from companion_tui.cli.options import at_option, json_option, ready_persona
from companion_tui.cli.output import remark, say, say_json

if TYPE_CHECKING:
    from companion_tui.audit.batch import Case
    from companion_tui.audit.findings import Findings
    from companion_tui.persona.persona import Persona
    from companion_tui.providers.choice import ModelChoice
    from companion_tui.providers.model import Model

_NEED_A_READER = (".pdf", ".docx", ".odt", ".rtf", ".epub", ".html", ".htm")


def _read(file: str, encoding: str) -> str:
    from companion_tui.base.files import read_bytes

    if file == "-" and sys.stdin.isatty():
        remark("Paste the text, then press Ctrl+D (on Windows, Ctrl+Z and Enter).")
    content = sys.stdin.buffer.read() if file == "-" else read_bytes(Path(file))
    try:
        if Path(file).suffix.lower() in _NEED_A_READER:
            from companion_tui.archive.readers.extract import ReadOptions
            from companion_tui.archive.readers.formats import read

            extract = read(file, content, ReadOptions(encoding=encoding))
            text, remarks = extract.text, extract.remarks
        else:
            from companion_tui.archive.readers.decoding import decode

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


def _audit(
    cases: "list[Case]", persona: "Persona | None", choice: "ModelChoice"
) -> "tuple[list[Findings], str]":
    """The findings for each case, and why a second reading failed, if one did."""
    from companion_tui.audit.auditor import audit

    found = [audit(case.text, case.anchor, persona, question=case.question) for case in cases]

    async def read_again(model: "Model") -> str:
        from companion_tui.audit.second_reader import second_reading
        from companion_tui.persona.admission import admit

        failure = ""
        for case, findings in zip(cases, found, strict=True):
            setting = admit(persona, case.anchor) if persona else case.anchor
            reading = await second_reading(model, setting, case.text, case.question, private=False)
            findings.flags.extend(reading.flags)
            findings.flags.sort(key=lambda flag: flag.start)
            if reading.failed:
                failure = reading.problem
            elif reading.problem:
                findings.remarks.append(reading.problem)
        return failure

    failure = "" if choice.kind == "archive" else with_model(choice, read_again)
    for words in dict.fromkeys(words for findings in found for words in findings.remarks):
        remark(words)
    return found, failure


def _check_lines(
    text: str, when: str | None, persona: "Persona | None", choice: "ModelChoice"
) -> str:
    from companion_tui.audit.batch import BadLine, Case, read_cases
    from companion_tui.audit.report import as_json
    from companion_tui.base.text import count

    lines = list(read_cases(text, when, persona))
    found, failure = _audit([line for line in lines if isinstance(line, Case)], persona, choice)
    results = iter(found)
    for line in lines:
        if isinstance(line, Case):
            say_json({"id": line.id, **as_json(next(results))}, indent=None)
        else:
            say_json({"id": line.id, "flags": [], "error": line.problem}, indent=None)
    if bad := [line for line in lines if isinstance(line, BadLine)]:
        raise InputError(f"{count(len(bad), 'line')} could not be checked.", bad[0].problem)
    return failure


@click.command("check")
@click.argument("file", type=click.Path(allow_dash=True))
@at_option
@click.option(
    "--persona", "reference", metavar="PERSONA", help="Check against their documents as well."
)
@click.option("--question", metavar="Q", default="", help="The question that the text answers.")
@click.option("--encoding", metavar="NAME", default="", help="The file's encoding, if misjudged.")
@json_option
@click.option("--jsonl", is_flag=True, help="Read lines of id, anchor and text; answer each.")
@model_options
def command(
    file: str,
    when: str | None,
    reference: str | None,
    question: str,
    encoding: str,
    as_json: bool,
    jsonl: bool,
    choice: "ModelChoice",
) -> None:
    """Find what in a text could not have been said at a date.

    FILE is any text, from Companion or from elsewhere; - is stdin. With a persona, quotations,
    names and numbers are checked against their documents. With --model, that model gives a second
    reading. Flags are suggestions, so the exit code is 0 whatever is found.

    \b
    Examples:
      companion check reply.txt --at "1 March 1848"
      companion check reply.txt --at congressman --persona lincoln --json
      companion check reply.txt --at 1940 --persona nora --model local
      companion check sentences.jsonl --jsonl
    """
    from companion_tui.audit import report
    from companion_tui.audit.batch import Case, anchor_for

    if not (when or reference or jsonl):
        raise InputError("There is no date to check against.", "Give one, as in --at 1848-03-01.")
    persona = ready_persona(reference) if reference else None
    if jsonl:
        failure = _check_lines(_read(file, encoding), when, persona, choice)
    else:
        anchor = anchor_for(when, persona)
        text = _read(file, encoding)
        [findings], failure = _audit([Case(file, anchor, text, question)], persona, choice)
        if as_json:
            say_json({"anchor": str(anchor), **report.as_json(findings)})
        else:
            say(f"Checked at {anchor.words()}{f', as {persona.name}' if persona else ''}.\n")
            say("\n".join(report.plain_report(text, findings, persona)))
            if not persona:
                remark("Give --persona to check quotations, names and numbers too.")
            remark(report.CAUTION)
    if failure:
        raise ServiceError("The second reading failed, but the other checks were made.", failure)
