"""Whether material may leave this machine. The answer is the user's, so no persona carries it."""

from collections.abc import Callable, Sequence
from datetime import date

import msgspec

from companion_tui.base.errors import InputError
from companion_tui.base.home import config_dir
from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT, StoredFile
from companion_tui.base.text import count, one_line
from companion_tui.persona.persona import Persona
from companion_tui.providers.request import Origin

_STAY_HERE = "Choose a model on this computer: archive, local, or a server such as Ollama."
_MOST_LISTED = 12


class Agreement(Record, kw_only=True):
    service: str
    persona: str = ""  # its name; empty for text that belongs to no persona
    folder: str = ""
    agreed_on: str = ""

    @property
    def subject(self) -> tuple[str, str, str]:
        return self.service, self.persona, self.folder

    @property
    def words(self) -> str:
        return f"{self.persona or 'Text of your own'} to {self.service}"


class Consents(Record, kw_only=True):
    format: int = FORMAT
    agreements: list[Agreement] = msgspec.field(default_factory=list, name="agreement")


class MustStayHere(InputError):
    """A local-only persona or a private document was about to leave. No consent overrides it."""


def _summary(service: str, origins: Sequence[Origin], most: int | None) -> str:
    if not origins:
        return (
            f"The text that you gave will go to {service}.\nSo may other text that you give later."
        )
    lines = []
    for origin in origins:
        documents, name = origin.documents, one_line(origin.persona.name)
        if not documents:
            lines.append(f"Material about {name} will go to {service}.")
            continue
        lines.append(
            f"{count(len(documents), 'document')} of {name} will go to {service}, whole or in part:"
        )
        lines += [f"  {one_line(document.label, 120)}" for document in documents[:most]]
        if most is not None and len(documents) > most:
            lines.append(f"  and {len(documents) - most:,} more")
    lines.append(
        "The conversation goes too. Later requests may send any other of this persona's "
        "documents, except those marked private."
    )
    return "\n".join(lines)


class ConsentNeeded(InputError):
    def __init__(self, service: str, origins: Sequence[Origin], cost: str = "") -> None:
        self.service, self.origins, self.cost = service, tuple(origins), cost
        self.summary = f"{_summary(service, origins, _MOST_LISTED)}\n{cost}".strip()
        self.full_summary = _summary(service, origins, None)
        super().__init__(
            f"{self.summary}\nNothing has been sent, because you have not agreed to this yet.",
            "Run the command in a terminal to be asked, or add --allow-remote.",
        )


def check(service: str, origins: Sequence[Origin], *, allowed: bool = False) -> None:
    for origin in origins:
        _check_may_leave(service, origin)
    if allowed:
        return
    agreed = {agreement.subject for agreement in agreements()}
    asked = [origin for origin in origins if _agreement(service, origin).subject not in agreed]
    if asked or (not origins and _agreement(service, None).subject not in agreed):
        raise ConsentNeeded(service, asked)


def grant(needed: ConsentNeeded) -> None:
    origins: Sequence[Origin | None] = needed.origins or [None]
    new = [_agreement(needed.service, origin) for origin in origins]
    _change(lambda old: list({each.subject: each for each in [*old, *new]}.values()))


def agreements() -> list[Agreement]:
    file = _file()
    return file.load().agreements if file.path.exists() else []


def withdraw(withdrawn: Sequence[Agreement]) -> None:
    subjects = {agreement.subject for agreement in withdrawn}
    _change(lambda old: [agreement for agreement in old if agreement.subject not in subjects])


def _check_may_leave(service: str, origin: Origin) -> None:
    persona = origin.persona
    # Read afresh as well, since another window may have changed it.
    saved = Persona(persona.reference, persona.folder, persona.bundled).profile
    if persona.profile.local_only or saved.local_only:
        raise MustStayHere(
            f"{persona.name} is local-only, so nothing has been sent to {service}.", _STAY_HERE
        )
    for document in origin.documents:
        now = persona.document(document.id)  # it may have been marked since the request was made
        if document.private or (now and now.private):
            raise MustStayHere(
                f"“{document.label}” is private, so nothing has been sent to {service}.", _STAY_HERE
            )
    if origin.holds_private:
        raise MustStayHere(
            f"This draws on a private document, so nothing has been sent to {service}.", _STAY_HERE
        )


def _agreement(service: str, origin: Origin | None) -> Agreement:
    return Agreement(
        service=service,
        persona=origin.persona.name if origin else "",
        folder=str(origin.persona.folder.resolve()) if origin else "",
        agreed_on=date.today().isoformat(),
    )


def _file() -> StoredFile[Consents]:
    return StoredFile(Consents, config_dir() / "consent.toml")


def _change(change: Callable[[list[Agreement]], list[Agreement]]) -> None:
    file = _file()
    consents = file.load() if file.path.exists() else Consents()
    file.save(consents.but(agreements=change(consents.agreements)))
