"""Opens a packed persona. It may be a stranger's, so nothing in it chooses where a file goes."""

import shutil
import stat
from contextlib import suppress
from pathlib import Path
from zipfile import ZipInfo

from companion_tui.archive.catalog import Catalog
from companion_tui.archive.readers.formats import PACK_SUFFIX
from companion_tui.archive.readers.zipped import Archive
from companion_tui.base import bookmarks
from companion_tui.base.errors import InputError
from companion_tui.base.file_names import is_portable
from companion_tui.base.files import draft_beside, explained, inside, read_bytes, rename
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.stored import parse
from companion_tui.export.pack import MANIFEST, Manifest
from companion_tui.persona.persona import Persona
from companion_tui.persona.profile import Profile
from companion_tui.persona.registry import open_persona, saved_dir, unused_folder

_ASK_AGAIN = "Ask for it to be packed again with `companion pack`."
_DEEPEST = 12


def is_pack(path: Path) -> bool:
    return path.suffix.lower() == PACK_SUFFIX and path.is_file()


class Pack:
    """Everything that can be checked is checked on opening, before any file is written."""

    def __init__(self, path: Path) -> None:
        with explained("read", path):
            path.stat()
        try:
            self._archive = Archive(path)
            self._check_names()
            self.manifest = parse(Manifest, self._archive.markup(MANIFEST), Path(MANIFEST))
            parse(Profile, self._archive.markup("persona.toml"), Path("persona.toml"))
            self.catalog = parse(
                Catalog, self._archive.markup("catalog.toml"), Path("catalog.toml")
            )
        except InputError as error:
            raise InputError(f"{path.name}: {error.cause}", error.next_step) from error
        for file in (file for source in self.catalog.sources for file in source.files):
            if file not in self._archive.names:
                raise InputError(f"{path.name} lacks {file}, which its catalog lists.", _ASK_AGAIN)

    def _check_names(self) -> None:
        if MANIFEST not in self._archive.names:
            raise InputError(
                "It is not a packed persona.", "If it holds letters, give it to `companion new`."
            )
        for member in self._archive.members:
            steps = member.filename.split("/")
            is_link = stat.S_ISLNK(member.external_attr >> 16)
            is_plain = all(is_portable(step) and not step.startswith(".") for step in steps)
            if is_link or not is_plain or len(steps) > _DEEPEST:
                raise InputError(
                    f"It holds a link or an unsafe path, {member.filename[:80]!r}, "
                    "so nothing was unpacked.",
                    _ASK_AGAIN,
                )

    def unpacked_before(self) -> Persona | None:
        for folder in [*sorted(saved_dir().glob("*")), *bookmarks.recall("persona")]:
            with suppress(InputError):
                if parse(Manifest, read_bytes(folder / MANIFEST), folder) == self.manifest:
                    return open_persona(str(folder))
        return None

    def unpack(self, folder: Path | None = None, progress: Progress = no_progress) -> Persona:
        """Unpack into a new or empty folder, by default among the saved personas, or not at all."""
        folder = (folder or unused_folder(self.manifest.folder)).resolve()
        draft = draft_beside(folder)
        with explained("unpack into", folder):
            if folder.exists() and any(folder.iterdir()):
                raise InputError(f"{folder} is not empty.", "Name a new folder.")
            try:
                draft.mkdir(parents=True)
                members = self._archive.members
                for index, member in enumerate(members):
                    progress(f"Unpacking {self.manifest.name}", index, len(members))
                    self._extract(member, draft)
                folder.mkdir(exist_ok=True)
                for child in sorted(draft.iterdir(), key=lambda c: c.name == "persona.toml"):
                    rename(child, folder / child.name)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
        bookmarks.remember("persona", folder)
        return open_persona(str(folder))

    def _extract(self, member: ZipInfo, folder: Path) -> None:
        path = inside(folder, member.filename)
        try:
            content = self._archive.read(member)
        except InputError as error:
            raise InputError(f"{member.filename}: {error.cause}", _ASK_AGAIN) from error
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
