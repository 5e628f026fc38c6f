"""Plain text. Offsets count in the original itself, so lines can be cited."""

from companion_tui.archive.readers.encoding import decode
from companion_tui.archive.readers.extract import Extract, ReadOptions, Section
from companion_tui.archive.readers.front_matter import read_front_matter


def read(content: bytes, options: ReadOptions) -> Extract:
    text, encoding, remarks = decode(content, options.encoding)
    stated, start = read_front_matter(text)
    end = len(text.rstrip("\0\x1a"))  # padding, and the end-of-file mark of DOS
    part = Section(start, end, stated, "the front matter", single="date" in stated)
    extract = Extract(text, encoding, [part], remarks=remarks)
    if "\f" in text.strip():
        extract.pages = [0, *(at + 1 for at, character in enumerate(text) if character == "\f")]
    return extract
