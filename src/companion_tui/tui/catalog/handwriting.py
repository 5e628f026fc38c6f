"""Having a model read pictures. Each time, the curator is told where they will go."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from companion_tui.archive.catalog import Document
from companion_tui.base.text import count
from companion_tui.persona.editing.editor import Editor
from companion_tui.persona.editing.retype import retype
from companion_tui.tui.catalog.view import CatalogView, named
from companion_tui.tui.dialogs.confirm import ConfirmDialog

if TYPE_CHECKING:
    from companion_tui.providers.model import Model

_CHECK = "What it reads is marked unchecked. Models invent words, so check it against the original."


async def read_with_model(view: CatalogView, editor: Editor) -> None:
    from companion_tui.encounter.transcribe import can_see, pages_of

    app, documents = view.app, view.browser.chosen()
    pages = await asyncio.to_thread(
        lambda: sum(len(pages_of(editor.persona, d)) for d in documents)
    )
    if not can_see(app.model()):
        app.tell("Choose a model that can see pictures.")
        if not await app.choose_model():
            return
    model = app.model()
    await model.prepare()
    where = f"sent to {model.service}" if model.service else "read on this computer"
    lines = [f"{count(pages, 'picture')} will be {where}, by {model.name}.", _CHECK]
    if typed := [d for d in documents if d.end > d.start and not d.unchecked]:
        lines.append(f"It will replace the text of {named(typed)}. That can be undone.")
    dialog = ConfirmDialog(f"Read {named(documents)}?", "\n\n".join(lines), "Read")
    if await app.push_screen_wait(dialog):
        for document in documents:  # each is saved as it comes, so stopping loses nothing
            await _read(view, editor, document, model)


async def _read(view: CatalogView, editor: Editor, document: Document, model: "Model") -> None:
    from companion_tui.encounter.transcribe import transcribe

    app, job = view.app, partial(transcribe, editor.persona, document, model)
    text = await app.with_consent(partial(app.run_async_job, "Reading handwriting", job))
    await view.change(
        f"{model.name} read {named([document])}",
        [document],
        lambda documents: retype(editor, documents[0], text, by_machine=True),
    )
