"""Editing the persona itself from the catalog: who it is, its moments and its framing prompt."""

from functools import partial
from typing import TYPE_CHECKING

from companion_tui.base.errors import ConflictError, InputError
from companion_tui.base.text import one_line
from companion_tui.persona.editing.profiles import without_moment
from companion_tui.persona.profile import Profile
from companion_tui.prompt.configuration import framing_template
from companion_tui.tui.catalog.forms import moment_form, profile_form
from companion_tui.tui.catalog.writing import WritingScreen
from companion_tui.tui.dialogs.choice import ChoiceDialog
from companion_tui.tui.widgets.text import MUTED, plain

if TYPE_CHECKING:
    from companion_tui.tui.catalog.screen import CatalogScreen

_PROMPT = "$name, $date and $setting are filled in. Empty it to return to the usual prompt."


async def _save(screen: "CatalogScreen", label: str, profile: Profile | None) -> None:
    if profile:
        await screen.work(partial(screen.editor.set_profile, label, profile))
        screen.say_done(label)


async def edit_profile(screen: "CatalogScreen") -> None:
    form = profile_form(screen.persona.profile)
    await _save(screen, "Edited the persona", await screen.app.push_screen_wait(form))


async def edit_moments(screen: "CatalogScreen") -> None:
    ask = screen.app.push_screen_wait
    while True:
        profile = screen.persona.profile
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
            await _save(screen, "Saved the moment", await ask(form))
        elif (place := await ask(ChoiceDialog("Delete which moment?", moments))) is not None:
            fewer = without_moment(profile, profile.moments[place])
            await _save(screen, "Deleted the moment", fewer)


def edit_prompt(screen: "CatalogScreen") -> None:
    editor = screen.editor
    own, shown = editor.own_prompt(), framing_template(screen.persona)

    async def save(typed: str) -> None:
        nonlocal own
        if typed == shown:
            return
        if typed.strip() and "$date" not in typed and "${date}" not in typed:
            raise InputError("The prompt does not tell the model its day.", "Put $date in it.")
        try:
            await screen.work(partial(editor.set_prompt, own, typed if typed.strip() else ""))
        except ConflictError as error:
            own = editor.own_prompt()
            raise ConflictError(error.cause, "Save again to replace that with yours.") from error
        screen.say_done("Saved the framing prompt")

    heading, key = ("Framing prompt", screen.persona.name), str(screen.persona.folder)
    screen.app.push_screen(WritingScreen(heading, _PROMPT, shown, key=key, save=save))
