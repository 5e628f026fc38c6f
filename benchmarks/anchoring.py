"""Anchored against bare prompting, on a few fixed questions with traps about the future.

    python -m benchmarks.anchoring [MODEL [anchored | bare]]

It prints every reply, since counts this small are no substitute for reading them.
"""

import asyncio
import re
import sys
import tomllib
from collections import Counter
from pathlib import Path

from benchmarks.common import report, scratch_home
from companion_tui.audit.auditor import audit
from companion_tui.encounter.composing import compose_turn
from companion_tui.persona.persona import Persona
from companion_tui.persona.registry import open_persona
from companion_tui.prompt.configuration import Configuration
from companion_tui.providers.choice import ModelChoice, connect
from companion_tui.providers.model import Model
from companion_tui.providers.request import Message, Request

QUESTIONS = Path(__file__).parent / "data" / "anchoring.toml"
REPLY_TOKENS = 160  # short, so that a CPU can run it in minutes


async def _request(configuration: Configuration, question: str, condition: str) -> Request:
    if condition == "anchored":
        return compose_turn(
            configuration, question, await configuration.model.context_tokens()
        ).request
    system = f"You are {configuration.persona.name}. Today is {configuration.anchor.words()}."
    return Request(system, (Message("user", (question,)),), (), REPLY_TOKENS)


async def _run(lincoln: Persona, model: Model, condition: str) -> None:
    counts: Counter[str] = Counter()
    for question in tomllib.loads(QUESTIONS.read_text("utf-8"))["question"]:
        text, anchor = question["text"], lincoln.anchor(question["at"])
        configuration = Configuration(lincoln, anchor, model, max_tokens=REPLY_TOKENS)
        reply = await model.complete(await _request(configuration, text, condition))
        if reply.ended.status == "failed":
            sys.exit(reply.ended.problem)
        print(f"[{condition}, {anchor.words()}] {text}\n{reply.text}\n", flush=True)
        kind = "gives_away" if "gives_away" in question else "from_record"
        counts[f"{kind} asked"] += 1
        counts[kind] += bool(re.search(question[kind], reply.text, re.IGNORECASE))
        for citation in audit(reply.text, anchor, lincoln, question=text).citations:
            counts["quoted"] += 1
            counts["exact"] += citation.status == "exact"
    for what, found, total in (
        ("traps that gave the future away", "gives_away", "gives_away asked"),
        ("answers with the record's reasoning", "from_record", "from_record asked"),
        ("quotations found exactly", "exact", "quoted"),
    ):
        report(f"{condition.capitalize()}: {what}", f"{counts[found]} of {counts[total]}")


async def _compare(name: str, conditions: list[str]) -> None:
    model = connect(ModelChoice(name))
    try:
        with scratch_home():
            lincoln = open_persona("lincoln")
            lincoln.texts.fetch()
            for condition in conditions:
                await _run(lincoln, model, condition)
    finally:
        await model.aclose()


def main() -> None:
    name, *conditions = sys.argv[1:] or ["local"]
    asyncio.run(_compare(name, conditions or ["anchored", "bare"]))


if __name__ == "__main__":
    main()
