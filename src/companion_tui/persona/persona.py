"""A persona: a folder with a profile, a catalog and documents."""

from bisect import bisect_left, bisect_right
from copy import copy
from functools import cached_property
from pathlib import Path

from companion_tui.archive.catalog import Catalog, Document
from companion_tui.archive.texts import TextStore
from companion_tui.base import bookmarks
from companion_tui.base.errors import InputError
from companion_tui.base.files import folder_gone, inside, renamed
from companion_tui.base.records import R
from companion_tui.base.stored import StoredFile, parse_cached
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.day import NEVER, Day
from companion_tui.persona.chronology import Chronology
from companion_tui.persona.profile import Profile, name_on


class Persona:
    """Work is written to `folder`. What is not there is read from the `bundled` original."""

    def __init__(self, reference: str, folder: Path, bundled: Path | None = None) -> None:
        self.reference = reference  # what `open_persona` takes to find it again
        self.folder = folder
        self.bundled = bundled
        self.former_folders: tuple[Path, ...] = ()  # its names since it was opened
        self._identity = folder.stat() if not bundled and folder.is_dir() else None
        self.original = self  # a snapshot keeps this, so that the two can share a cache
        self._profile_file = StoredFile(Profile, self.path_to_write("persona.toml"))
        self._catalog_file = StoredFile(Catalog, self.path_to_write("catalog.toml"))
        self.profile = self._load(self._profile_file)

    @property
    def name(self) -> str:
        """The name that the curator knows. A model is told `name_at` instead."""
        return self.profile.name

    def name_at(self, anchor: Anchor) -> str:
        return name_on(anchor.day, self.name, self.profile.earlier_names)

    def follow_folder(self) -> bool:
        """Keep up with a folder that is renamed while it is open. False if it cannot be found."""
        if self._identity is None or self.folder.is_dir():
            return True
        folder = renamed(self.folder, self._identity)
        try:  # a new folder may be given a deleted one's identity
            if not folder or StoredFile(Profile, folder / "persona.toml").load().name != self.name:
                return False
        except InputError:
            return False
        is_named = not Path(self.reference).is_absolute() and folder.parent == self.folder.parent
        self.reference = folder.name if is_named else str(folder)
        self.former_folders, self.folder = (*self.former_folders, self.folder), folder
        for file in (self._profile_file, self._catalog_file):
            file.move_to(folder / file.path.name)
        bookmarks.remember("persona", folder)
        return True

    def _need_folder(self) -> None:
        if not self.follow_folder():
            raise folder_gone(self.folder)

    def path_to_write(self, relative: str) -> Path:
        self._need_folder()
        return inside(self.folder, relative)

    def path_to_read(self, relative: str) -> Path:
        self.follow_folder()
        own = inside(self.folder, relative)
        return inside(self.bundled, relative) if self.bundled and not own.exists() else own

    @cached_property
    def catalog(self) -> Catalog:
        """Treat it as read-only, and pass a changed copy to `save_catalog`."""
        exists = self.path_to_read("catalog.toml").exists()
        return self._load(self._catalog_file) if exists else Catalog()

    @cached_property
    def chronology(self) -> Chronology:
        """Replaced whenever the catalog is, so an index may be cached against it."""
        return Chronology(self.catalog.documents, self.profile.post_days)

    @cached_property
    def texts(self) -> TextStore:
        return TextStore(self.catalog, self.path_to_read)

    def days_in_life(self) -> list[Day]:
        """The day from which each dated document is known, in order, within their lifetime."""
        days, (first, last) = self.chronology.latest_days, self.profile.lifetime
        stop = min(bisect_right(days, last), bisect_left(days, NEVER))
        return days[bisect_left(days, first) : stop]

    def document(self, document_id: str) -> Document | None:
        return self.chronology.by_id.get(document_id)

    def text(self, document: Document) -> str:
        return self.texts.text(document)

    def anchor(self, when: str | None = None) -> Anchor:
        """Read a moment's id or a typed date. With neither, the persona's usual anchor."""
        from companion_tui.dates.typed import parse_anchor

        when = (when or self.profile.default_anchor).strip()
        if not when:
            return self._last_anchor()
        if moment := self.profile.moment(when):
            return moment.as_anchor()
        try:
            return parse_anchor(when, (self.profile.born, self.profile.died))
        except InputError as error:
            if not self.profile.moments:
                raise
            moments = ", ".join(moment.id for moment in self.profile.moments)
            raise InputError(
                error.cause, f"{error.next_step} Or name a moment: {moments}."
            ) from None

    def save_profile(self, profile: Profile) -> None:
        self._need_folder()
        self._profile_file.save(profile)
        if profile.post_days != self.profile.post_days:
            self._forget("chronology")
        self.profile = profile

    def save_catalog(self, catalog: Catalog) -> None:
        self._need_folder()
        self._catalog_file.save(catalog)
        self._forget("chronology", "texts")
        self.catalog = catalog

    def reload(self) -> None:
        """Take up changes that another window or program has made."""
        self._need_folder()
        self.profile = self._load(self._profile_file)
        self._forget("catalog", "chronology", "texts")

    def refresh(self) -> None:
        """Reload if another window has saved, and have the catalog ready."""
        self._need_folder()
        if self._profile_file.changed_on_disk() or self._catalog_file.changed_on_disk():
            self.reload()
        _ = self.catalog

    def snapshot(self) -> "Persona":
        """A copy that goes on showing the catalog as it is now, whatever is saved later."""
        _ = self.chronology, self.texts  # so that the two share them
        return copy(self)

    def _forget(self, *names: str) -> None:
        for name in names:
            self.__dict__.pop(name, None)

    def _load(self, file: StoredFile[R]) -> R:
        path = self.path_to_read(file.path.name)
        return (file if path == file.path else StoredFile(file.kind, path)).load(parse_cached)

    def _last_anchor(self) -> Anchor:
        if days := self.days_in_life():
            return Anchor(days[-1])
        if self.profile.died:
            return Anchor(self.profile.died.latest)
        raise InputError(
            f"{self.name} has no dated documents from their lifetime to take an anchor from.",
            "Give a date with --at, or date a document in the catalog.",
        )
