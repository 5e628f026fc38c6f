"""Editing the persona itself from the catalog: who it is, its moments and its framing prompt."""

from functools import partial

from companion_tui.base.errors import ConflictError, InputError
from companion_tui.base.text import one_line
from companion_tui.persona.earlier_names import from_signatures
from companion_tui.persona.editing.editor import Editor
from companion_tui.persona.editing.profiles import without_moment
from companion_tui.persona.profile import Profile
from companion_tui.prompt.configuration import framing_template
from companion_tui.tui.catalog.forms import moment_form, profile_form
from companion_tui.tui.catalog.text_editor import TextEditorScreen
from companion_tui.tui.catalog.view import CatalogView
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.widgets.text import MUTED, plain

_PROMPT = "$name, $date and $setting are filled in. Empty it to return to the usual prompt."


async def _save(view: CatalogView, editor: Editor, label: str, profile: Profile | None) -> None:
    if profile:
        await view.browser.work(partial(editor.set_profile, label, profile))
        view.say_done(label)


async def edit_profile(view: CatalogView, editor: Editor) -> None:
    form = profile_form(editor.persona.profile, from_signatures(editor.persona))
    await _save(view, editor, "Edited the persona", await view.app.push_screen_wait(form))


async def edit_moments(view: CatalogView, editor: Editor) -> None:
    ask = view.app.push_screen_wait
    while True:
        profile = editor.persona.profile
        moments = [
            (plain(f" {m.anchor!s:12}", "$secondary") + plain(one_line(m.title, 48)), place)
            for place, m in enumerate(profile.moments)
        ]
        others = [(plain(" + A new moment", "$primary"), -1)]
        others += [(plain(" − Delete one", MUTED), -2)] * bool(moments)
        about = "A moment is a named anchor, with a few lines that set the scene."
        place = await ask(ChoiceDialog("Moments", [*moments, *others], text=about))
        if place is None:
            return
        if place >= -1:
            form = moment_form(profile, profile.moments[place] if place >= 0 else None)
            await _save(view, editor, "Saved the moment", await ask(form))
        elif (place := await ask(ChoiceDialog("Delete which moment?", moments))) is not None:
            fewer = without_moment(profile, profile.moments[place])
            await _save(view, editor, "Deleted the moment", fewer)


def edit_prompt(view: CatalogView, editor: Editor) -> None:
    own, shown = editor.own_prompt(), framing_template(editor.persona)

    async def save(typed: str) -> None:
        nonlocal own
        if typed == shown:
            return
        if typed.strip() and "$date" not in typed and "${date}" not in typed:
            raise InputError("The prompt does not tell the model its day.", "Put $date in it.")
        try:
            await view.browser.work(partial(editor.set_prompt, own, typed if typed.strip() else ""))
        except ConflictError as error:
            own = editor.own_prompt()
            raise ConflictError(error.cause, "Save again to replace that with yours.") from error
        view.say_done("Saved the framing prompt")

    heading, key = ("Framing prompt", editor.persona.name), str(editor.persona.folder)
    view.app.push_screen(TextEditorScreen(heading, _PROMPT, shown, key=key, save=save))
