"""What the catalog says of one document, for the panel under its text."""

from collections.abc import Sequence

from textual.content import Content

from companion_tui.archive.catalog import Document, Role
from companion_tui.archive.citation import chicago_note
from companion_tui.base.text import count, one_line
from companion_tui.persona.editing.editor import EditableCatalog
from companion_tui.persona.editing.queue import Problem
from companion_tui.persona.importing.plan import AWAITING_TRANSCRIPT
from companion_tui.tui.widgets.text import MUTED, joined, plain

ROLE_MEANINGS: dict[Role, str] = {
    "primary": "their own words",
    "received": "written to them",
    "context": "a contemporary's, which they could have seen",
    "biography": "about them, later; withheld",
    "editorial": "an editor's words; withheld",
}


def about(editor: EditableCatalog, document: Document, problems: Sequence[Problem]) -> Content:
    doubts = [plain(f"! {one_line(problem.words)}", "$warning") for problem in problems]
    wording = f"“{one_line(document.date_wording, 60)}”" if document.date_wording else ""
    wording *= document.date_wording != document.date_words
    why = ", ".join(filter(None, [wording, one_line(document.date_reason)]))
    date = joined(document.date_words if document.date else "", plain(why, MUTED))
    people = [f"from {document.writer}" * bool(document.writer)]
    people += [f"to {document.recipient}" * bool(document.recipient)]
    people += [f"at {document.place}" * bool(document.place)]
    # A role says too much of a translation, or of what may turn out to be anybody's.
    meaning = "" if document.translation_of or document.hold else ROLE_MEANINGS[document.role]
    whose = joined(one_line(" ".join(people)), plain(meaning, MUTED))
    candidates = editor.catalog.documents if document.translation_of else []
    original = next((d for d in candidates if d.id == document.translation_of), None)
    remarks = [
        f"Arrived {document.arrived.words()}." if document.arrived else "",
        f"Held: {document.hold}." * (document.hold not in ("", AWAITING_TRANSCRIPT)),
        f"Always admitted: {document.exception}." * bool(document.exception),
        f"Translates {original.title if original else document.translation_of}."
        * bool(document.translation_of),
        "Private: never sent to a remote service." * document.private,
        "Pinned: sent before the others." * document.pinned,
    ]
    source = editor.source(document)
    file = source.name + f", line {document.line:,}" * (document.line > 1)
    file += f" and {count(len(source.attachments), 'more file')}" * bool(source.attachments)
    if source.citation:
        file += f" · {chicago_note(source.citation, short=True)}"
    return joined(
        *doubts,
        date,
        whose,
        *map(one_line, remarks),
        plain(one_line(document.note), "italic"),
        plain(one_line(file), MUTED),
        between="\n",
    )
