"""How often the archive voice answers a visitor's question, and a model's context has the answer.

The figures are those of ../shared/evaluation/score_questions.py, worked out in one process. They
are given for that script's questions, and for ours on some of the editions beside it.
"""

import json
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from benchmarks.common import SHARED, report, scratch_home
from benchmarks.evidence import use_downloaded_models
from companion_tui.base.text import one_line, sentences
from companion_tui.cli.root import companion
from companion_tui.encounter.composing import compose_turn
from companion_tui.persona.admission import admit
from companion_tui.persona.persona import Persona
from companion_tui.persona.registry import open_persona
from companion_tui.prompt.configuration import Configuration
from companion_tui.providers.archive_voice import ArchiveVoice, spoken
from companion_tui.search.models.pinned import MULTILINGUAL
from companion_tui.search.models.store import is_downloaded
from companion_tui.search.reading import read_for_meaning

BOOKS = {"rosher": ("Harold Rosher", SHARED / "corpora/letters/rosher-naval-air-service.txt")}
# No weight or rule was fitted to these. The German needs the multilingual model.
GROUPS = {"wollstonecraft": "Unseen", "keller": "Unseen", "luxemburg": "German"}
TARGETS = {"answered": 0.52, "time": 0.8, "wrong silence": 0.2, "silent": 0.65, "in context": 0.88}


@dataclass
class Case:
    persona: str
    anchor: str
    kind: str
    question: str
    evidence: list[str]
    period: str = ""
    id: str = ""


def runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[^\W_]+", text.lower())
    return set(zip(*(words[n:] for n in range(5)), strict=False))


def _text_of(book: Path) -> str:
    try:
        return book.read_text("utf-8")
    except UnicodeDecodeError:
        return book.read_text("latin-1")


def _our_cases() -> Iterator[Case]:
    for line in (Path(__file__).parent / "data/questions.txt").read_text("utf-8").splitlines():
        parts = [part.strip() for part in line.strip("[]").split("|")]
        if line.startswith("["):
            book, name, anchor = parts
            BOOKS[book] = name, SHARED / f"evaluation/editions/{book}.txt"
            text = one_line(re.sub(r"\[\d+\]", "", _text_of(BOOKS[book][1])))
            prose = [text[start:end] for start, end in sentences(text)]
        elif line and not line.startswith("#"):
            kind, question, period, cues = [*parts, "", ""][:4]
            found = [[s for s in prose if cue in s] for cue in cues.split("; ") if cue]
            assert all(found), line
            yield Case(book, anchor, kind, question, [s for some in found for s in some], period)


def cases() -> list[Case]:
    lines = (SHARED / "evaluation/questions.jsonl").read_text("utf-8").splitlines()
    return [*(Case(**json.loads(line)) for line in lines), *_our_cases()]


def persona_for(name: str, folder: Path) -> Persona:
    if name in BOOKS and not (folder / name).exists():
        writer, book = BOOKS[name]
        CliRunner().invoke(companion, ["new", str(folder / name), "--name", writer, str(book)])
    persona = open_persona(str(folder / name) if name in BOOKS else name)
    persona.texts.fetch()
    return persona


def outcome(case: Case, persona: Persona) -> dict[str, bool]:
    voice = Configuration(persona, persona.anchor(case.anchor), ArchiveVoice())
    made = compose_turn(voice, case.question, 32_000)
    says = bool(made.answered)
    if not case.evidence:
        return {"silent": not says}
    gold = set().union(*map(runs, case.evidence))
    has = bool(gold & runs(" ".join(spoken(made.request).split()[:250])))
    first, _, last = case.period.partition("/")
    dates = [passage.document.date for passage in made.request.passages[:3]]
    has |= any(first <= re.sub("[~?%]", "", str(date).split("/")[-1]) <= last for date in dates)
    sent = compose_turn(voice, case.question, 8_000).request.as_text()
    figures = {"answered": says and has, "wrong silence": not says}
    figures["in context"] = bool(gold & runs(sent))
    return figures | ({"time": says and has} if case.kind == "time" else {})


def shares(outcomes: list[dict[str, bool]]) -> dict[str, str]:
    columns = {name: [o[name] for o in outcomes if name in o] for name in TARGETS}
    return {name: f"{sum(c) / len(c):.2f} ({sum(c)} of {len(c)})" for name, c in columns.items()}


def main() -> None:
    every = cases()
    if "--words" not in sys.argv:
        use_downloaded_models()
    with scratch_home() as home:
        if "--words" in sys.argv:
            os.environ["COMPANION_MODELS"] = str(home / "none")
        if not is_downloaded(MULTILINGUAL):
            every = [case for case in every if GROUPS.get(case.persona) != "German"]
        personas = {name: persona_for(name, home) for name in {case.persona for case in every}}
        for name, anchor in {(case.persona, case.anchor) for case in every}:
            persona = personas[name]
            read_for_meaning(persona, admit(persona, persona.anchor(anchor)).documents)
        groups: dict[str, list[Case]] = {}
        for case in every:
            groups.setdefault(GROUPS.get(case.persona, "Fitted to"), []).append(case)
        for label, chosen in groups.items():
            figures = shares([outcome(case, personas[case.persona]) for case in chosen])
            for name, figure in figures.items():
                report(f"{label}: {name}", figure, f"{TARGETS[name]:.2f}")


if __name__ == "__main__":
    main()
