"""Offering the evidence models, or the multilingual one. Nothing downloads until the user says."""

from textual.message import Message

from companion_tui.base.progress import Cancelled, Progress
from companion_tui.search.models import store
from companion_tui.search.models.pinned import EVIDENCE_DOWNLOAD, Download
from companion_tui.tui.base_app import BaseApp
from companion_tui.tui.dialogs.confirm import ConfirmDialog


class ModelsArrived(Message, bubble=False):
    """Posted to every open screen, so that it can do what it could not before."""


def offer_line(key: str, wanted: Download = EVIDENCE_DOWNLOAD) -> str:
    """A sentence with the size, so that the key may call `download_models` without asking."""
    return f"Press {key} to download {wanted.title} ({store.size_words(wanted.models)})."


async def offer_models(app: BaseApp, wanted: Download = EVIDENCE_DOWNLOAD) -> bool:
    """Ask, and download; or check and mend what is here. False if declined or stopped."""
    if not store.is_downloaded(wanted.models):
        text = (
            f"{wanted.purpose}\n\nThe download is {store.size_words(wanted.models)}, from Hugging "
            "Face. You can stop it, and go on later. Nothing of yours is sent anywhere."
        )
        question = ConfirmDialog(f"Download {wanted.title}?", text, "Download", "Not now")
        if not await app.push_screen_wait(question):
            return False
    return await download_models(app, wanted)


async def download_models(app: BaseApp, wanted: Download = EVIDENCE_DOWNLOAD) -> bool:
    """Download behind a progress bar. False if it was stopped."""

    def job(progress: Progress) -> None:
        def with_size(label: str, done: int, total: int) -> None:
            size = f"{done // 10**6} of {store.megabytes(total)} · " if 0 < done < total else ""
            progress(size + label, done, total)

        store.download(wanted.models, with_size)

    try:
        await app.run_job(f"Getting {wanted.title}", job)
    except Cancelled:
        app.tell("Stopped. The download will go on from there next time.")
        return False
    app.tell(f"Companion now has {wanted.title}.")
    for screen in app.screen_stack:
        screen.post_message(ModelsArrived())
    return True
