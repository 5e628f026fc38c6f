"""Rich Text Format."""

import re

from striprtf.striprtf import rtf_to_text

from companion_tui.archive import limits
from companion_tui.archive.readers.extract import Extract, ReadOptions
from companion_tui.archive.readers.flow import Flow
from companion_tui.base.errors import InputError

_TOKEN = re.compile(r"\\([a-z]+)(-?\d+)? ?|\\.|[{}]", re.DOTALL)
# Private-use characters that carry our own marks through the library.
_NOTE, _END_NOTE, _PAGE = "\uf8f0", "\uf8f1", "\uf8f2"
_UNREAD = (
    ("picture", "", r"pict(?<!nonshppict\{\\pict)"),
    ("text box", "text boxes", "shptxt|dptxbxtext"),
    ("comment", "", "annotation"),
    ("page header or footer", "page headers or footers", "(?:header|footer)[lrf]?"),
    ("embedded file", "", "object"),
)


def read(content: bytes, options: ReadOptions) -> Extract:
    limits.check(len(content), limits.TEXT_BYTES, "bytes of markup")
    try:  # RTF should be ASCII, but some programs write other characters as they stand
        marked = _marked(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        marked = _marked(content.decode("cp1252", "replace"))
    text = rtf_to_text(marked, errors="replace")  # type: ignore[no-untyped-call]
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # pair surrogates
    flow = Flow()
    for index, piece in enumerate(re.split(f"{_NOTE}([^{_END_NOTE}]*){_END_NOTE}", text)):
        if index % 2:
            with flow.note():
                flow.words(piece)
            continue
        for number, page in enumerate(piece.split(_PAGE)):
            if number:
                flow.page()
            flow.write(page.replace("|\n", "\n"))
    extract = flow.extract()
    for noun, plural, group in _UNREAD:
        extract.count_unread(noun, len(re.findall(rf"\{{(?:\\\*)?\\(?:{group})\b", marked)), plural)
    return extract


def _marked(rtf: str) -> str:
    """Mark footnotes and pages, and hide deleted and hidden text, which the library would show."""
    closers: list[str] = []

    def mark(token: re.Match[str]) -> str:
        word = token[1]
        if token[0] == "{":
            closers.append("}")
            limits.check(len(closers), limits.MARKUP_DEPTH, "levels of nested markup")
        elif not closers:
            return ""
        elif token[0] == "}":
            return closers.pop()
        elif word in ("footnote", "deleted", "v") and token[2] != "0" and closers[-1] == "}":
            closers[-1] = _END_NOTE + "}"
            return _NOTE
        elif word in ("deleted", "v") and token[2] == "0" and closers[-1] != "}":
            closers[-1] = "}"
            return _END_NOTE
        elif word == "par":
            return r"\par\par "
        elif word == "page":
            return token[0] + _PAGE
        return token[0]

    marked = _TOKEN.sub(mark, rtf.replace("\\*\\footnote", "\\footnote"))
    if closers:
        raise InputError("It ends in the middle.", "Copy it again, or save it again as RTF.")
    return marked
