"""Checks the documents themselves for what looks later than their date, or not their writer's."""

from collections.abc import Iterator
from dataclasses import replace

from companion_tui.archive.catalog import Document
from companion_tui.audit.findings import Flag, flag_at
from companion_tui.audit.hindsight import later_dates
from companion_tui.audit.later_words import later_word
from companion_tui.audit.terms import lexicon
from companion_tui.audit.words import TokenizedText
from companion_tui.base.errors import CompanionError
from companion_tui.base.text import count, one_line
from companion_tui.dates.day import NEVER, Day
from companion_tui.persona.chronology import KNOWABLE_ROLES
from companion_tui.persona.editing.editor import EditableCatalog
from companion_tui.persona.editing.paragraphs import is_persona, paragraphs_of, signature_of
from companion_tui.persona.editing.queue import Problem, TextScan, scan_texts
from companion_tui.persona.importing.hindsight import later_years
from companion_tui.persona.importing.plan import SET_ASIDE

LIMITS = (
    "It looks for later years and words, an editor's voice, and other signatures. It cannot see an "
    "editor who writes as they did, silent changes to their words, or a wrong date that nothing "
    "betrays, and it knows English best. Finding nothing does not make an edition clean."
)
_LATER_YEAR = "That is after its date, and a model is shown it."
_FEWEST_IN_A_LETTER = 30  # words
_MOST_NAMED = 3  # of each kind, in one document


class DocumentChecker:
    """Remembers what it found, so that after a change only the changed documents are read."""

    def __init__(self) -> None:
        self._found: dict[str, tuple[object, list[Problem]]] = {}

    def scan(self, editor: EditableCatalog) -> TextScan:
        scan, suspicions = scan_texts(editor), {}
        unfetched, skipped = editor.unfetched(), dict.fromkeys(_SKIPPED, 0)
        for document in editor.catalog.documents:
            if document.role not in KNOWABLE_ROLES and not document.exception:
                continue
            if document.hold == SET_ASIDE:
                continue
            if document.source in unfetched or document.start == document.end:
                skipped["unread"] += 1
                continue
            try:
                suspicions[document.id] = self._problems(editor, document)
            except CompanionError:
                skipped["unread"] += 1
                continue
            skipped["undated"] += _last_day(document) is None
            skipped["passed"] += document.reviewed and bool(suspicions[document.id])
        gaps = [_SKIPPED[why].format(count(n, "document")) for why, n in skipped.items() if n]
        said = " ".join([f"The check read {count(len(suspicions), 'document')}.", *gaps, LIMITS])
        return replace(scan, suspicions=suspicions, coverage=said)

    def _problems(self, editor: EditableCatalog, document: Document) -> list[Problem]:
        state = document, editor.source(document), editor.profile
        if self._found.get(document.id, (None,))[0] != state:
            found = [
                *_later(editor, document),
                *_run_together(editor, document),
                *_not_theirs(editor, document),
            ]
            self._found[document.id] = state, sorted(found, key=lambda problem: -problem.risk)
        return self._found[document.id][1]


_SKIPPED = {
    "unread": "Not checked: {} with no text at hand.",
    "undated": "Not checked for later words: {} with no date.",
    "passed": "Not listed: {} with doubtful words, marked as right by you.",
}


def _last_day(document: Document) -> Day | None:
    return document.date.latest if document.date and document.date.latest != NEVER else None


def _later(editor: EditableCatalog, document: Document) -> Iterator[Problem]:
    if (day := _last_day(document)) is None:
        return
    parts = {name: getattr(document, name) for name in ("title", "writer", "recipient")}
    for name, words in (parts | {"text": editor.text(document)}).items():
        text = TokenizedText(words)
        dates = [flag for flag in later_dates(text, day) if flag.severity == "anachronism"]
        if name != "text":  # a letter may look ahead to a year, but nothing in a label should
            years = (year.span() for year in later_years(document, words))
            dates = [flag_at(words, y, "year", "").but(reason=_LATER_YEAR) for y in years]
        terms = (later_word(hit, text, day, None) for hit in lexicon().find(text))
        flags = [*dates, *(flag for flag in terms if flag and _is_telling(flag))]
        for flag in list({flag.text.casefold(): flag for flag in flags}.values())[:_MOST_NAMED]:
            risk = 8 if flag.kind == "year" else 6 if flag.kind == "event" else 2.5
            around = _around(words, flag.start, flag.end) if name == "text" else ""
            said = f"Its {name} has “{one_line(flag.text)}”{around}. {flag.reason}"
            yield Problem("later", said, risk + (name != "text"), flag.text * (name == "text"))


def _is_telling(flag: Flag) -> bool:
    """A writer knew people before they were famous, and a word's sense is only guessed."""
    is_person = flag.kind == "person" or flag.text.startswith(("Mr", "General "))
    return flag.severity == "anachronism" and flag.kind != "sense" and not is_person


def _around(text: str, start: int, end: int) -> str:
    first, last = text.find(" ", max(0, start - 40), start), text.rfind(" ", end, end + 30)
    return f" (…{one_line(text[first if first >= 0 else start : max(last, end)])}…)"


def _run_together(editor: EditableCatalog, document: Document) -> Iterator[Problem]:
    """A later dateline is a warning even if it has been cut, while words follow it."""
    for paragraph in paragraphs_of(editor, document):
        if paragraph.is_later_dateline:
            rest = editor.text(document.but(start=paragraph.end))
            if len(rest.split()) > _FEWEST_IN_A_LETTER:
                said = f"“{paragraph.words}” stands inside it, so a later document may begin there."
                opening = " ".join(rest.strip(" \n._").split()[:8])
                yield Problem("later", f"{said} If so, split it.", 7, opening)
                return


def _not_theirs(editor: EditableCatalog, document: Document) -> Iterator[Problem]:
    doubted = [p for p in paragraphs_of(editor, document) if p.is_doubtful and not p.is_cut]
    doubted.sort(key=lambda paragraph: -paragraph.odds)
    for paragraph in doubted[:_MOST_NAMED]:
        said = f"“{one_line(paragraph.words, 90)}” may be an editor's: "
        risk = 5 + max(-3, min(paragraph.odds, 4))
        yield Problem("editor", said + ", ".join(paragraph.reasons) + ".", risk, paragraph.words)
    if len(doubted) > _MOST_NAMED:
        yield Problem("editor", f"So may {count(len(doubted) - _MOST_NAMED, 'more paragraph')}.", 1)
    if document.is_own_words:
        signed = signature_of(editor, document)
        for how, name in (("Its writer is", document.writer), ("It is signed", signed)):
            if name and not is_persona(name, editor.profile):
                yield Problem("writer", f"{how} “{name}”, but it counts as their own words.", 5)
                break
