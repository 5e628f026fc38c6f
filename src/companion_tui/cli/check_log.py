"""What `companion check` does with a log: it checks the answers, and leaves the questions alone."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from companion_tui.audit import report
from companion_tui.audit.batch import Case, anchor_for
from companion_tui.audit.findings import Findings
from companion_tui.base.text import one_line
from companion_tui.cli.output import remark, say
from companion_tui.encounter.review.answers import Ambiguous, Choices, Log
from companion_tui.encounter.review.logs import log_in, seems_a_log, summary
from companion_tui.persona.persona import Persona

_MARKS = ("citations", "flags", "claims", "second_reading")


def recognised(content: bytes, file: str, choices: Choices, persona: Persona | None) -> Log | None:
    """Nothing for any other text, which is then checked whole."""
    name = "standard input" if file == "-" else Path(file).name
    is_told = choices != Choices(encoding=choices.encoding) or name.lower().endswith(
        (".xlsx", ".zip")
    )
    if not (is_told or seems_a_log(content, name, choices)):
        return None
    try:
        log = log_in(content, name, choices, persona.name if persona else "")
    except Ambiguous as doubt:
        if is_told or doubt.choice == "conversation":
            raise
        remark(f"{name} is checked as one text, since it is unclear as a log. {doubt}")
        return None
    remark(f"{summary(log, name)} Give --whole to check it as one text.")
    return log


class LogCheck:
    """Shows each answer's findings as they come, or gathers them as JSON."""

    def __init__(self, log: Log, text: str, when: str | None, persona: Persona | None) -> None:
        self.cases = [
            Case(
                answer.row, anchor_for(answer.when or when, persona), answer.reply, answer.question
            )
            for answer in log.answers
        ]
        self._text, self._persona, self._reached = text, persona, 0
        self.json: dict[str, Any] = {"anchor": str(self.cases[0].anchor), "answers": []}

    def show(self, case: Case, findings: Findings) -> None:
        say(f"{case.id}: {one_line(case.question, 90)}".rstrip(": "))
        say(report.plain_report(case.text, findings, case.anchor, self._persona) + "\n")

    def gather(self, case: Case, findings: Findings) -> None:
        """At the top, offsets count in the file, as for any text; under `answers`, in the reply."""
        own = report.as_json(findings)
        about = {"id": case.id, "anchor": str(case.anchor), "question": case.question}
        self.json["answers"].append({**about, "reply": case.text, **own})
        begins = self._text.find(case.text, self._reached)
        for key, value in own.items():
            if key in _MARKS:
                value = [self._in_file(mark, case, begins) | {"answer": case.id} for mark in value]
            if isinstance(value, list):
                held = self.json.setdefault(key, [])
                held += [item for item in value if key != "remarks" or item not in held]
            else:
                self.json[key] = self.json.get(key) or value
        self._reached = begins + len(case.text) if begins >= 0 else self._reached

    def _in_file(self, mark: dict[str, Any], case: Case, begins: int) -> dict[str, Any]:
        """The file may spell the reply with escapes. Words that it does not hold have no span."""
        words = case.text[mark["start"] : mark["end"]]
        with suppress(ValueError):
            at = begins + mark["start"] if begins >= 0 else self._text.index(words, self._reached)
            return mark | {"start": at, "end": at + len(words)}
        return mark | {"start": 0, "end": 0}
