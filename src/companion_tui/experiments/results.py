"""An experiment's answers: one file for each unit, written once, and a journal of the asking."""

import json
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from companion_tui.base.files import explained, inside, read_bytes
from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT, StoredFile
from companion_tui.base.text import clean, digest, one_line
from companion_tui.providers.events import Reply, Status, Usage
from companion_tui.providers.workload import Unit
from companion_tui.version import __version__


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Result(Record, kw_only=True):
    format: int = FORMAT
    key: str
    model: str
    request_sha256: str
    exemption: str = ""  # from the boundary, where the request had one
    status: Status
    problem: str = ""
    prompt_cut: bool = False
    answered_at: str = ""
    version: str = ""
    batch: str = ""
    reply: str = ""
    usage: Usage | None = None

    @property
    def is_sound(self) -> bool:
        """Whole, not empty, and written with the whole prompt in view."""
        return self.status == "complete" and not self.prompt_cut and bool(self.reply.strip())

    @property
    def sha256(self) -> str:
        return digest(json.dumps([self.reply, self.status, self.prompt_cut]))


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _file(self, unit: str) -> StoredFile[Result]:
        return StoredFile(Result, inside(self.folder, f"{unit}.toml"))

    def has(self, unit: str) -> bool:
        return self._file(unit).path.exists()

    def get(self, unit: str) -> Result | None:
        return self._file(unit).load() if self.has(unit) else None

    def keep(self, unit: Unit, reply: Reply, batch: str = "") -> None:
        """Raises `ConflictError` sooner than replace an answer."""
        result = Result(
            key=unit.key,
            model=unit.model.name,
            request_sha256=unit.request.sha256(),
            exemption=unit.request.exemption,
            status=reply.ended.status,
            problem=clean(reply.ended.problem),
            prompt_cut=reply.ended.prompt_cut,
            answered_at=now(),
            version=__version__,
            batch=batch,
            reply=clean(reply.text),
            usage=reply.ended.usage,
        )
        self._file(unit.id).save(result)
        self.note("answered", unit.id, result.sha256)

    def note(self, event: str, unit: str, detail: str = "") -> None:
        path = inside(self.folder, "journal.jsonl")
        entry = {"format": FORMAT, "at": now(), "event": event, "unit": unit, "detail": detail}
        with explained("save", path):
            self.folder.mkdir(parents=True, exist_ok=True)
            with path.open("ab") as file:
                # The line break comes first, so that a line torn by a kill spoils no other.
                file.write(b"\n" + json.dumps(entry).encode())

    def _entries(self, field: str = "detail") -> list[tuple[str, str, str]]:
        """Each entry's event, unit and `field`."""
        path = inside(self.folder, "journal.jsonl")
        entries = []
        for line in read_bytes(path).splitlines() if path.exists() else []:
            with suppress(ValueError, KeyError, TypeError, RecursionError):
                entry = json.loads(line)
                entries.append((str(entry["event"]), str(entry["unit"]), str(entry[field])))
        return entries

    def _journal(self, event: str, field: str = "detail") -> list[tuple[str, str]]:
        return [(unit, value) for kind, unit, value in self._entries(field) if kind == event]

    @property
    def site(self) -> str:
        """The chat site and model that the person who pastes last named."""
        return next((named for _, named in reversed(self._journal("site"))), "")

    def name_site(self, site: str) -> None:
        """It stands for the replies that are pasted from now on."""
        if (site := one_line(clean(site), 120)) != self.site:
            self.note("site", "", site)

    def sites(self) -> dict[str, str]:
        """By unit, the site that was named when its answer came."""
        site, found = "", {}
        for event, unit, detail in self._entries():
            if event == "site":
                site = detail
            elif event == "answered":
                found[unit] = site
        return found

    def first_noted(self, event: str, unit: str) -> str:
        """When the journal first has this event for the unit, or an empty string."""
        return next((at for name, at in self._journal(event, "at") if name == unit), "")

    def times_asked(self) -> Counter[str]:
        """How often each unit was sent. More than once means a failure before the answer."""
        return Counter(unit for unit, _ in self._journal("asked"))

    def tampered(self, units: set[str]) -> list[str]:
        """Those of `units` whose first answer has since been edited or deleted."""
        first = dict(reversed(self._journal("answered")))
        kept = {unit: self.get(unit) for unit in sorted(units & first.keys())}
        return [unit for unit, result in kept.items() if not result or result.sha256 != first[unit]]
