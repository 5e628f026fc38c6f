"""ZIP files, and the formats that are ZIP files inside. Members are only ever read into memory."""

import io
import lzma
import zipfile
import zlib
from pathlib import Path
from xml.etree.ElementTree import Element

from companion_tui.archive import limits
from companion_tui.base.errors import InputError

_BROKEN = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)
_COPY_AGAIN = "Copy or download it again."
_SAVE_AGAIN = "Open it in its own program and save it again, or get another copy."


class Archive:
    def __init__(self, source: bytes | Path) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source)
        except (*_BROKEN, NotImplementedError) as error:
            raise InputError("It is damaged or incomplete.", _COPY_AGAIN) from error
        members = self._zip.infolist()
        self.members = [m for m in members if not m.filename.endswith(("/", "\\"))]
        self.names = {member.filename for member in self.members}
        self.expanded_size = sum(member.file_size for member in members)
        self._markup_read = 0
        limits.check(len(members), limits.ARCHIVE_MEMBERS, "files inside")
        limits.check(self.expanded_size, limits.ARCHIVE_BYTES, "bytes once expanded")
        packed_size = len(source) if isinstance(source, bytes) else source.stat().st_size
        check_expansion(packed_size, self.expanded_size)

    def read(self, member: zipfile.ZipInfo) -> bytes:
        if member.flag_bits & 1:
            raise InputError("It is encrypted.", "Unzip it with its password, and add the folder.")
        # The other methods expand without bound before a false size can be noticed.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("It is compressed in an unusual way.", "Unzip it, and add the folder.")
        limits.check(member.file_size, limits.FILE_BYTES, "bytes")
        check_expansion(member.compress_size, member.file_size)
        try:
            with self._zip.open(member) as file:
                return file.read(member.file_size + 1)
        except (*_BROKEN, NotImplementedError) as error:
            raise InputError("It is damaged inside.", _COPY_AGAIN) from error

    def markup(self, name: str) -> bytes:
        """One part of a DOCX, ODT or EPUB. All the parts that are read share one limit."""
        if name not in self.names:
            raise InputError(f"It is damaged: its part {name} is missing.", _COPY_AGAIN)
        member = self._zip.getinfo(name)
        self._markup_read += member.file_size
        limits.check(self._markup_read, limits.TEXT_BYTES, "bytes of markup")
        try:
            return self.read(member)
        except InputError as error:  # nobody would think of unzipping a Word file
            raise InputError(error.cause, _SAVE_AGAIN) from error

    def xml(self, name: str) -> Element:
        from companion_tui.archive.readers.xml import parse_xml

        return parse_xml(self.markup(name))

    def optional(self, name: str) -> Element:
        """A part that need not be there, and is then empty."""
        return self.xml(name) if name in self.names else Element("")


def check_expansion(packed: int, expanded: int) -> None:
    if expanded > max(limits.ARCHIVE_FREE_BYTES, packed * limits.ARCHIVE_RATIO):
        raise InputError(
            f"It would expand to {expanded:,} bytes, over the limit of "
            f"{limits.ARCHIVE_RATIO} times its size.",
            "If you trust it, unzip it yourself and add the folder.",
        )
