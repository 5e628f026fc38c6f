"""Finds the files in what the curator named: single files, folders and ZIPs."""

import os
import re
import stat
import unicodedata
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from companion_tui.archive import limits
from companion_tui.archive.readers import formats
from companion_tui.base.errors import InputError
from companion_tui.base.files import explained, read_bytes
from companion_tui.base.text import clean
from companion_tui.persona.importing.plan import InputFile, Outcome

_CLUTTER = re.compile(r"\..*|~\$.*|__MACOSX|Thumbs\.db|desktop\.ini", re.IGNORECASE | re.DOTALL)
_OURS = {"persona.toml", "catalog.toml", "lexicon.toml", "prompt.md", "encounters", "spec", "read"}
_LINK = InputError("It is a link, and links are not followed.", "Add the file itself.")


def left_out(label: str, error: InputError, *, skipped: bool = False) -> Outcome:
    return Outcome(clean(label), "skipped" if skipped else "failed", [str(error)], error=error)


def read_file(path: Path) -> bytes:
    with explained("read", path):
        facts = path.stat()
    if not stat.S_ISREG(facts.st_mode):
        raise InputError("It is not an ordinary file.", "Save it as a file first.")
    limits.check(facts.st_size, limits.FILE_BYTES, "bytes")
    return read_bytes(path)


def gather(paths: Sequence[Path], persona_folder: Path) -> Iterator[InputFile | Outcome]:
    for path in dict.fromkeys(paths):
        if os.path.isdir(path):  # noqa: PTH112 (unlike Path.is_dir, it never raises)
            found = list(_folder(path, persona_folder.resolve()))
            empty = InputError("There are no files in that folder.", "Choose another.")
            yield from found or [left_out(str(path), empty)]
        else:
            yield from _file(path)


def check_apart(folder: Path, paths: Sequence[Path]) -> None:
    """Refuse to make a persona in `folder` if that would write among the curator's letters."""
    target = folder.resolve()
    boxes = [path.resolve() for path in paths if os.path.isdir(path)]  # noqa: PTH112
    box = next((box for box in boxes if target.is_relative_to(box)), None)
    if box or (os.path.isdir(target) and _has_letters(target)):  # noqa: PTH112
        beside = f"{box or target}-persona"
        files = '" "'.join(map(str, paths[:3] or [folder]))
        raise InputError(
            f"{folder} is {'inside ' * (box not in (None, target))}a folder of letters, "
            "and Companion never writes into one.",
            f'Name a new folder first, and then the letters: companion new "{beside}" "{files}" '
            "--name NAME",
        )


def _has_letters(folder: Path) -> bool:
    for _, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_clutter(name)]
        if "persona.toml" in names:
            folders.clear()
        elif any(is_readable(n) and not is_clutter(n) and n not in _OURS for n in names):
            return True
    return False


def _item_name(name: str) -> str:
    return unicodedata.normalize("NFC", clean(name))


def _file(path: Path) -> Iterator[InputFile | Outcome]:
    if formats.suffix_of(path.name) == ".zip" and os.path.isfile(path):  # noqa: PTH113
        yield from _zip(str(path), path, [], depth=1)
    else:
        yield InputFile(clean(str(path.parent)), _item_name(path.name), partial(read_file, path))


def is_clutter(name: str) -> bool:
    return bool(_CLUTTER.fullmatch(name))


def is_readable(name: str) -> bool:
    suffix = formats.suffix_of(name)
    return suffix in formats.SUFFIXES or not suffix[1:].isalpha()  # "3.4.41" has no real suffix


def _folder(folder: Path, persona_folder: Path) -> Iterator[InputFile | Outcome]:
    try:
        with explained("read", folder):
            paths = sorted(folder.iterdir())
            links = {path for path in paths if path.is_symlink()}
    except InputError as error:
        yield left_out(str(folder), error)
        return
    is_persona = folder.resolve() == persona_folder or folder / "persona.toml" in paths
    for path in paths:
        if is_clutter(path.name) or (is_persona and path.name in _OURS):
            continue
        if path in links:
            yield left_out(str(path), _LINK, skipped=True)
        elif path.is_dir():
            yield from _folder(path, persona_folder)
        elif is_readable(path.name):
            yield from _file(path)
        else:
            yield left_out(str(path), formats.unsupported(path.name), skipped=True)


def _zip(
    label: str, source: Path | InputFile, sizes: list[int], depth: int
) -> Iterator[InputFile | Outcome]:
    """`sizes` holds the outermost archive's size, then the expansion of every archive in it."""
    from companion_tui.archive.readers.zipped import Archive, check_expansion

    try:
        limits.check(depth, limits.ARCHIVE_DEPTH, "levels of archives within archives")
        archive = Archive(source if isinstance(source, Path) else source.read())
        sizes += [source.stat().st_size] if isinstance(source, Path) else []
        sizes.append(archive.expanded_size)
        check_expansion(sizes[0], sum(sizes[1:]))
        if not archive.members:
            raise InputError("There are no files in it.", "Choose another.")
    except InputError as error:
        yield left_out(label, error)
        return
    for member in sorted(archive.members, key=lambda member: member.filename):
        *folders, name = steps = member.filename.replace("\\", "/").split("/")
        item = InputFile(
            clean("/".join([label, *folders])), _item_name(name), partial(archive.read, member)
        )
        if ".." in steps or not steps[0] or steps[0].endswith(":"):
            escapes = InputError("Its path leads out of the archive.", "Zip it again by itself.")
            yield left_out(item.label, escapes)
        elif any(is_clutter(step) for step in steps if step != "."):
            continue
        elif stat.S_ISLNK(member.external_attr >> 16):
            yield left_out(item.label, _LINK, skipped=True)
        elif formats.suffix_of(name) == ".zip":
            yield from _zip(item.label, item, sizes, depth + 1)
        elif is_readable(name):
            yield item
        else:
            yield left_out(item.label, formats.unsupported(name), skipped=True)
