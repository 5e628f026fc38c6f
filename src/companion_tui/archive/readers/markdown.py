"""Markdown is kept as it was typed, less its comments and footnotes."""

import re

from companion_tui.archive.readers import plain
from companion_tui.archive.readers.extract import Extract, ReadOptions

_NOTE = re.compile(
    r"<!--(?s:.*?)(?:-->|\Z)"
    r"|^\[\^[^\]\s]{1,40}\]:.*(?:\n(?:\n?(?: {4}|\t))?\S.*)*"  # with its continuation lines
    r"|\[\^[^\]\s]{1,40}\]"
    r"|\^\[[^\]]{1,2000}\]",
    re.MULTILINE,
)
_PICTURE = re.compile(r"!\[[^\]\n]{0,300}\][(\[]|<img\b")


def read(content: bytes, options: ReadOptions) -> Extract:
    extract = plain.read(content, options)
    extract.cuts = [note.span() for note in _NOTE.finditer(extract.text, extract.parts[0].start)]
    extract.count_unread("picture", len(_PICTURE.findall(extract.text)))
    return extract
