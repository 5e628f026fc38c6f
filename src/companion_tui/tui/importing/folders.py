"""What the picker lists and says of a folder or a file. Nothing here changes anything."""

import os
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from companion_tui.archive.readers import formats
from companion_tui.archive.readers.formats import PACK_SUFFIX
from companion_tui.base.errors import InputError
from companion_tui.base.files import explained
from companion_tui.base.text import count, reflow
from companion_tui.persona.importing.files import is_clutter, is_readable

_KINDS = {
    "plain": "text file", "markdown": "text file", "pdf": "PDF", "docx": "Word file",
    "odt": "ODT file", "rtf": "RTF file", "html": "web page", "epub": "ebook", "mail": "email file",
    "tei": "XML file", "table": "spreadsheet", "picture": "picture",
}  # fmt: skip
_MOST_COUNTED = 5000
_GLIMPSE = 1500


class Entry(NamedTuple):
    path: Path
    is_folder: bool

    @property
    def is_usable(self) -> bool:
        return (
            self.is_folder or is_readable(self.path.name) or self.path.suffix.lower() == PACK_SUFFIX
        )


def kind_of(name: str) -> str:
    suffix = formats.suffix_of(name)
    others = {".zip": "ZIP", PACK_SUFFIX: "packed persona"}
    return _KINDS.get(formats.READERS.get(suffix, "")) or others.get(suffix, "text file")


def entries(folder: Path) -> list[Entry]:
    with explained("open", folder), os.scandir(folder) as found:
        listed = [
            Entry(Path(each.path), os.path.isdir(each))  # noqa: PTH112 (it never raises)
            for each in found
            if not is_clutter(each.name)
        ]
    return sorted(listed, key=lambda e: (not e.is_folder, not e.is_usable, e.path.name.casefold()))


def contents(folder: Path) -> str:
    """What a folder and those within it hold. A huge one is only sampled."""
    kinds, others, seen = Counter[str](), 0, 0
    for _, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_clutter(name)]
        names = [name for name in names if not is_clutter(name)]
        kinds.update(kind_of(name) for name in names if is_readable(name))
        others += sum(not is_readable(name) for name in names)
        if (seen := seen + len(names) + 1) > _MOST_COUNTED:
            break
    lines = [count(number, kind) for kind, number in kinds.most_common()]
    lines = lines or ["Nothing that Companion reads."]
    lines += [f"\n{count(others, 'other file')} will be skipped."] * bool(others)
    lines += ["\nThere are many more. Is this the right folder?"] * (seen > _MOST_COUNTED)
    return "\n".join(lines)


def glimpse(path: Path) -> str:
    from companion_tui.archive.readers.encoding import decode

    if not Entry(path, is_folder=False).is_usable:
        return str(formats.unsupported(path.name))
    with explained("read", path):
        size, kind = path.stat().st_size, kind_of(path.name)
        facts = f"{kind[0].upper()}{kind[1:]}, {max(1, round(size / 1000)):,} kB"
        if kind == "text file" and path.is_file():
            with path.open("rb") as file, suppress(InputError):
                return (
                    f"{facts}\n\n{reflow(decode(file.read(2 * _GLIMPSE)).text[:_GLIMPSE]).strip()}"
                )
    return facts
