"""The review queue: which documents the curator should check, and why."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from companion_tui.archive.catalog import Document
from companion_tui.archive.splitting.attribution import NOT_THEIRS
from companion_tui.base.errors import CompanionError
from companion_tui.dates.interpret import outside_life
from companion_tui.persona.chronology import KNOWABLE_ROLES
from companion_tui.persona.editing.duplicates import find_duplicates
from companion_tui.persona.editing.editor import EditableCatalog
from companion_tui.persona.importing.plan import AWAITING_TRANSCRIPT, NEEDS_TRANSCRIPT, SET_ASIDE

Kind = Literal[
    "missing", "transcript", "undated", "life", "query", "unchecked", "duplicate",
    "later", "editor", "writer",
]  # fmt: skip
_BETWEEN_OTHERS = "It seems to be between other people. If it is not, or was seen, give it a role."
_OF_LIFE = re.compile(r"birth|death|born|died")


class Problem(NamedTuple):
    kind: Kind
    words: str
    risk: float = 1  # 0 to 10: how likely it is to put the future, or another's words, in a reply
    about: str = ""  # the words in the text that it concerns


@dataclass(frozen=True)
class TextScan:
    """What can be found only by reading every text."""

    twins: dict[str, str] = field(default_factory=dict)  # by document
    unreadable: dict[str, str] = field(default_factory=dict)  # the cause, by source
    suspicions: dict[str, list[Problem]] = field(default_factory=dict)  # from `audit.documents`
    coverage: str = ""  # what that check read and cannot see; empty if it has not run


def scan_texts(editor: EditableCatalog) -> TextScan:
    texts, unreadable, unfetched = {}, {}, editor.unfetched()
    for document in editor.catalog.documents:
        if document.source in unreadable or document.source in unfetched:
            continue
        try:
            text = editor.text(document)
        except CompanionError as error:
            unreadable[document.source] = error.cause
            continue
        if document.role in KNOWABLE_ROLES and document.hold != SET_ASIDE:
            texts[document.id] = text
    dates = {document.id: document.date for document in editor.catalog.documents}
    return TextScan(find_duplicates(texts, dates), editor.lost_originals() | unreadable)


def find_problems(editor: EditableCatalog, found: TextScan) -> dict[str, list[Problem]]:
    """Each document's problems, by its id. Documents with none are left out."""
    by_id = {document.id: document for document in editor.catalog.documents}
    life = editor.profile.born, editor.profile.died
    result = {}
    for key, document in by_id.items():
        own = []
        if cause := found.unreadable.get(document.source):
            own.append(Problem("missing", cause))
        if document.hold == AWAITING_TRANSCRIPT:
            own.append(Problem("transcript", NEEDS_TRANSCRIPT))
        if not document.reviewed and document.hold != SET_ASIDE:
            is_theirs = document.role in ("primary", "received")
            problem = outside_life(document.date, life) if document.date and is_theirs else ""
            own += _doubts(document, problem) + found.suspicions.get(key, [])
            if (twin := by_id.get(found.twins.get(key, ""))) and twin.hold != SET_ASIDE:
                where = f"{twin.label}, in {editor.source(twin).name}"
                own.append(Problem("duplicate", f"It seems a duplicate of {where}."))
        if own:
            result[key] = sorted(own, key=lambda problem: -problem.risk)
    return result


def risk_of(document: Document, problems: list[Problem]) -> float:
    """Its worst problem's risk. What is withheld already can do no harm, and comes last."""
    is_withheld = document.hold or not document.date or document.role not in KNOWABLE_ROLES
    worst = max((problem.risk for problem in problems), default=0)
    return worst / 10 if is_withheld and not document.exception else worst


def _doubts(document: Document, outside: str) -> list[Problem]:
    found = [Problem("query", query, 4) for query in document.queries if query != NEEDS_TRANSCRIPT]
    if document.role not in KNOWABLE_ROLES:
        return found
    if document.date is None and not document.exception:
        found.insert(0, Problem("undated", "It has no date, so it is withheld."))
    if outside and not any(_OF_LIFE.search(query) for query in document.queries):
        found.append(Problem("life", f"Its date is {outside} of the persona.", 4))
    if document.hold == NOT_THEIRS and not document.queries:
        found.append(Problem("query", _BETWEEN_OTHERS))
    if document.unchecked:
        found.append(Problem("unchecked", "A machine read it. Check it against the original.", 2))
    return found
