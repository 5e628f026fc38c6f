"""Small text tools. Those used for display keep the length, so that offsets stay true."""

import hashlib
import itertools
import re
import unicodedata
from collections.abc import Container

Span = tuple[int, int]

_SURROGATE = re.compile("[\ud800-\udfff]")
_BLANK_CONTROLS = re.compile("[\t\r\x0b\x0c\x85\u2028\u2029]")
_OTHER_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_WRAPPED_LINE = re.compile(r"(?m)^([^\n]{48,90})\n(?=\S)")
_SENTENCE_END = re.compile(
    r"""[.!?](?<![.!?]{2})[.!?]*+["'”’)\]_]*+(?=\s+["'“‘(\[_]*[^\sa-z])|[。！？]|\n[ \t]*\n"""
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:Mr|Mrs|Ms|Messrs|Dr|St|Gen|Col|Capt|Lieut|Lt|Maj|Gov|Hon|Rev|Prof|Esq|Jr|Sr|No|Co"
    r"|Jan|Feb|Aug|Sept|Oct|Nov|Dec|viz|vs|Wm)|(?<![\w'’])[A-HJ-Z])$"
)


def clean(text: str) -> str:
    """Make text storable: LF line ends and no lone surrogates. Do this before taking offsets."""
    return _SURROGATE.sub("\ufffd", text.replace("\r\n", "\n").replace("\r", "\n"))


def for_display(text: str) -> str:
    """Swap each character that could steer a terminal for one harmless character."""
    return _OTHER_CONTROLS.sub("\ufffd", _BLANK_CONTROLS.sub(" ", text))


def reflow(text: str) -> str:
    """Join the lines of hard-wrapped prose. Verse, addresses and signatures keep their breaks."""
    return _WRAPPED_LINE.sub(r"\1 ", text)


def one_line(text: str, width: int | None = None) -> str:
    """Collapse white space, and cut to `width` characters with an ellipsis."""
    line = " ".join(text.split())
    return line if width is None or len(line) <= width else line[: width - 1].rstrip() + "…"


def without_underscores(text: str) -> str:
    """On one line, and without the underscores that stand for italics in an e-book."""
    return one_line(text.replace("_", ""))


def sentences(text: str) -> list[Span]:
    """The span of each sentence, without surrounding space. A blank line always ends one."""
    ends = [
        match.end()
        for match in _SENTENCE_END.finditer(text)
        if match[0] != "."
        or not _ABBREVIATION.search(text, max(0, match.start() - 8), match.start())
    ]
    spans = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        piece = text[start:end]
        if body := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            spans.append((first, first + len(body)))
    return spans


def digest(content: str | bytes) -> str:
    """The SHA-256 of bytes, or of text as UTF-8."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()


def slug(text: str, width: int = 48) -> str:
    """A lower-case name that is safe in a file name on every system. It may be empty."""
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)
    )
    return "-".join(re.findall(r"[^\W_]+", letters.lower()))[:width].strip("-")


def unused_id(wanted: str, taken: Container[str]) -> str:
    others = (f"{wanted}-{number}" for number in itertools.count(2))
    return wanted if wanted not in taken else next(key for key in others if key not in taken)


def count(number: int, noun: str, plural: str = "") -> str:
    """`1 letter`, `2,000 letters`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def estimate_tokens(text: str) -> int:
    """A cautious guess. Counting bytes keeps it cautious for scripts other than Latin too."""
    size = len(text) if text.isascii() else len(text.encode("utf-8", "replace"))
    extra_bytes = size - len(text)
    return int(len(text) / 3.8 + extra_bytes / 2.5) + 1
