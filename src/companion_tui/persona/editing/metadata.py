"""Changing what is said about documents: dates, roles, people and marks."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from companion_tui.archive.catalog import ROLES, Catalog, Document
from companion_tui.archive.splitting.attribution import NOT_THEIRS
from companion_tui.base.errors import InputError
from companion_tui.base.text import clean, one_line
from companion_tui.dates.typed import parse_date
from companion_tui.persona.importing.disagreement import DATES_DISAGREE
from companion_tui.persona.importing.hindsight import HINDSIGHT, is_about_hindsight, mark_hindsight
from companion_tui.persona.importing.plan import AWAITING_TRANSCRIPT, BY_THE_CURATOR
from companion_tui.persona.importing.stated import NO_DATE, is_about_dates
from companion_tui.persona.profile import Profile

Changes = Mapping[str, Any]
"""New values, by the name of a document's field."""

SWITCHES = ("pinned", "private", "unchecked", "reviewed")
_YES = {"yes", "y", "true", "1", "1.0", "x", "✓", "ja", "wahr", "oui", "vrai", "sí", "verdadero"}
_NO = {"", "no", "n", "false", "0", "0.0", "-", "nein", "falsch", "non", "faux", "falso"}
_OF_PEOPLE = re.compile(
    r"(?i)who wrote it\?|the persona\?|\brole\b|another name|someone else|other people"
)
_SHARED_WITH_TRANSLATION = (
    "date",
    "arrived",
    "place",
    "role",
    "writer",
    "recipient",
    "private",
    "hold",
)


def as_typed(document: Document, field: str) -> str:
    value = getattr(document, field)
    return ("yes" if value else "") if field in SWITCHES else str(value or "")


def yes_or_no(typed: str) -> bool:
    word = typed.strip().casefold()
    if word not in _YES | _NO:
        raise InputError(f"“{one_line(typed, 40)}” is not a yes or a no.", "Write yes or no.")
    return word in _YES


def from_typed(field: str, typed: str, profile: Profile) -> Any:
    text = clean(typed).strip() if field == "note" else one_line(clean(typed))
    word = text.casefold()
    if field in ("date", "arrived"):
        is_undated = not text or word in NO_DATE
        return None if is_undated else parse_date(text, (profile.born, profile.died))
    if field in SWITCHES:
        return yes_or_no(text)
    if field == "role" and word not in ROLES:
        raise InputError(f"“{one_line(text, 40)}” is not a role.", f"Use {', '.join(ROLES)}.")
    if field == "title" and not text:
        raise InputError("The title is empty.", "Give it a few words.")
    return word if field == "role" else text


def revised(document: Document, changes: Changes) -> Document:
    """The changed document, without the doubts that the change has answered."""
    new = document.but(**changes)
    if "date" in changes:
        new.date_reason = BY_THE_CURATOR
        new.queries = [q for q in new.queries if not _is_answered_by_a_date(q, document)]
        if new.hold == DATES_DISAGREE and "hold" not in changes:
            new.hold = HINDSIGHT * any(map(is_about_hindsight, new.queries))
        if new.date != document.date and "reviewed" not in changes:
            new.reviewed = False
    if ("role" in changes or "writer" in changes) and "queries" not in changes:
        new.queries = [query for query in new.queries if not _OF_PEOPLE.search(query)]
    is_held_for_people = new.hold == NOT_THEIRS or _OF_PEOPLE.search(new.hold)
    if "role" in changes and "hold" not in changes and is_held_for_people:
        new.hold = HINDSIGHT * any(map(is_about_hindsight, new.queries))
    is_released = document.hold == HINDSIGHT and not new.hold
    if changes.get("reviewed") or is_released:
        mark_hindsight(new, None)
    if changes.get("reviewed"):
        new.queries = []
    if new.start == new.end and not new.hold:
        new.hold = AWAITING_TRANSCRIPT
    return new


def _is_answered_by_a_date(query: str, document: Document) -> bool:
    return is_about_dates(query, document.date_wording) and not is_about_hindsight(query)


def revise(catalog: Catalog, changes: Mapping[str, Changes]) -> Catalog:
    """Change documents, by id. A translation follows its original, or it could be known sooner."""
    before = {document.id: document for document in catalog.documents}
    after = {key: revised(d, changes[key]) if key in changes else d for key, d in before.items()}
    for key, document in after.items():
        is_linked_now = bool(changes.get(key, {}).get("translation_of"))
        original = after.get(document.translation_of)
        if is_linked_now:
            _check_link(document, original)
            document.queries = [q for q in document.queries if not q.startswith("It translates")]
        if original and (is_linked_now or original.id in changes):
            was = None if is_linked_now else before[original.id]
            after[key] = _following(document, original, was, changes.get(key, {}))
    return catalog.but(documents=list(after.values()))


def revise_all(catalog: Catalog, documents: Collection[Document], **changes: Any) -> Catalog:
    return revise(catalog, {document.id: changes for document in documents})


def _check_link(translation: Document, original: Document | None) -> None:
    if original is None:
        raise InputError(
            f"There is no document with the id {translation.translation_of}.",
            "`companion docs` lists the ids.",
        )
    if original.translation_of:
        raise InputError(
            f"“{original.title}” would itself be a translation.", "Choose the original."
        )


def _following(
    translation: Document, original: Document, was: Document | None, own: Changes
) -> Document:
    shared = {
        field: getattr(original, field)
        for field in _SHARED_WITH_TRANSLATION
        if field not in own and (was is None or getattr(was, field) != getattr(original, field))
    }
    if shared.get("hold") == AWAITING_TRANSCRIPT or translation.hold == HINDSIGHT:
        shared.pop("hold", None)
    if was is None:  # linking takes nothing away
        shared = {field: value for field, value in shared.items() if value}
    new = revised(translation, shared)
    return new.but(date_reason="the date of its original") if "date" in shared else new


def remove(catalog: Catalog, documents: Collection[Document]) -> Catalog:
    """A source goes with its last document. No file is deleted."""
    ids = {document.id for document in documents}
    staying = [document for document in catalog.documents if document.id not in ids]
    emptied = {d.source for d in documents} - {d.source for d in staying}
    if secret := next((d for d in documents if d.private and d.source not in emptied), None):
        raise InputError(
            f"“{secret.title}” is private, and its words would stay in its file, unmarked.",
            "Set it aside instead, so that a pack can still leave it out.",
        )
    return catalog.but(
        sources=[source for source in catalog.sources if source.id not in emptied],
        documents=staying,
    )
