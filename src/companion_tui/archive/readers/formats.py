"""Chooses the reader for a file, by its first bytes and then by its name, and loads only that."""

import re
from importlib import import_module
from pathlib import PurePath

from companion_tui.archive.readers.extract import Extract, ReadOptions
from companion_tui.base.errors import CompanionError, InputError
from companion_tui.base.progress import Cancelled

# Each reader is the function `read` in the module of that name.
_SUFFIXES = {
    "plain": "txt text",
    "markdown": "md markdown",
    "pdf": "pdf",
    "docx": "docx docm",
    "odt": "odt",
    "rtf": "rtf",
    "html": "html htm xhtml",
    "epub": "epub",
    "mail": "eml mbox mbx",
    "tei": "xml tei",
    "table": "csv tsv xlsx xlsm",
    "json": "json jsonl ndjson",
    "layout_xml": "alto",
    "picture": "jpg jpeg png tif tiff heic heif webp gif bmp",
}
READERS = {
    f".{suffix}": name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()
}
SUFFIXES = frozenset({*READERS, ".zip"})
PACK_SUFFIX = ".companion"
_SIGNATURES = {
    "pdf": rb"\s*%PDF-",
    "rtf": rb"(?:\xef\xbb\xbf)?\s*\{\\rtf",
    "picture": rb"\xff\xd8\xff|\x89PNG|II\*\0|MM\0\*|....ftyp(?:hei|mif|hev)|RIFF....WEBP",
}
_INSIDE_ZIP = {
    "docx": "word/document",
    "epub": "META-INF/container.xml",
    "odt": "content.xml",
    "table": "xl/workbook.xml",
}
_LAYOUT = re.compile(rb"<(?:\w+:)?(?:PcGts|alto)[\s>]")
_OFFICE_97 = b"\xd0\xcf\x11\xe0"
_SAVE_AS = dict.fromkeys((".xls", ".ods", ".numbers"), "XLSX or CSV") | {".msg": "EML"}


def suffix_of(name: str) -> str:
    return PurePath(name).suffix.lower()


def unsupported(name: str) -> InputError:
    suffix = suffix_of(name)
    if suffix == PACK_SUFFIX:
        return InputError("It is a packed persona.", "Open it with `companion unpack`.")
    if suffix == ".ged":
        return InputError("It is a family tree.", "Bring it in with `companion people --gedcom`.")
    return InputError(
        f"Companion does not read {suffix or 'such'} files.",
        f"If it holds letters, save it as {_SAVE_AS.get(suffix, 'DOCX, PDF or text')}.",
    )


def read(name: str, content: bytes, options: ReadOptions) -> Extract:
    """The file's text. An `InputError` from here leaves it to the caller to name the file."""
    if not content:
        raise InputError("It is empty.", "Check that it was saved or copied in full.")
    reader = _reader(name, content)
    try:
        extract: Extract = import_module(f"{__package__}.{reader}").read(content, options)
    except (CompanionError, Cancelled):
        raise
    except Exception as error:  # each library has its own ways to fail on a broken file
        raise InputError(
            f"It is damaged, or is not the kind of file that its name says ({reader}).",
            "Open it in its own program and save it again.",
        ) from error
    if extract.unread:
        extract.remarks.append(unread_words(extract))
    return extract


def unread_words(extract: Extract) -> str:
    return f"Not read: {'; '.join(dict.fromkeys(extract.unread))}."


def is_layout_xml(name: str, content: bytes) -> bool:
    """True for PAGE XML and ALTO, which share their suffix with TEI."""
    opening = content[:4000].replace(b"\0", b"")
    return suffix_of(name) in (".xml", ".alto") and bool(_LAYOUT.search(opening))


def _reader(name: str, content: bytes) -> str:
    suffix = suffix_of(name)
    for reader, signature in _SIGNATURES.items():
        if re.match(signature, content[:1024], re.DOTALL):
            return reader
    if suffix in _SAVE_AS or suffix == PACK_SUFFIX:
        raise unsupported(name)
    if is_layout_xml(name, content):
        return "layout_xml"
    if content.startswith(_OFFICE_97) and READERS.get(suffix) != "table":
        raise InputError(
            "It is an old Word file, or one protected by a password.",
            "Open it and save it as DOCX, with no password.",
        )
    if content.startswith(b"PK\x03\x04"):
        from companion_tui.archive.readers.zipped import Archive

        names = Archive(content).names
        for reader, mark in _INSIDE_ZIP.items():
            if any(inner.startswith(mark) for inner in names):
                return reader
    if READERS.get(suffix) == "rtf":  # some editors save plain text under this name
        return "plain"
    return READERS.get(suffix, "mail" if name.lower() == "mbox" else "plain")
