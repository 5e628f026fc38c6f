"""Keeps a later hand's knowledge out of a title, writer and recipient, which go to a model.

What is taken out is kept in the document's note, which never does.
"""

import re

from companion_tui.archive.catalog import Document
from companion_tui.base.text import one_line
from companion_tui.persona.chronology import KNOWABLE_ROLES

_YEAR = re.compile(r"(?<![0-9])(?:1[0-9]|20)[0-9]{2}(?![0-9])")
_SPAN_END = re.compile(r"(?<![0-9])(1[0-9]|20)[0-9]{2} ?[-–] ?([0-9]{2})(?![-0-9])")
_LOOKING_BACK = re.compile(
    r"(?i)†|\b(?:killed|died|dies|death|drowned|KIA|fell at|gefallen|gestorben|mort|afterwards?"
    r"|later|future|spätere?[rn]?|widow\w*|(?:last|final) (?:letter|card|postcard|entry|words)"
    r"|before (?:the|he|she|they|his|her|their|being|it)|eve of|never (?:came|returned|sent|saw)"
    r"|pre-?war|WW ?(?:1|I)|World War (?:1|I|One)|First World War|V-?[EJ] Day)\b"
)
_ASIDE = re.compile(r"\s*(?:\([^()]*\)?|\[[^\[\]]*\]?)")
_TAIL = re.compile(r",|\s[-–—]\s|:")
_IN_A_NAME = {"and", "of", "the", "de", "du", "la", "le", "von", "van", "der", "und", "et", "esq"}


def tells_of_later(document: Document, label: str, text: str) -> bool:
    """True if the label has a later year, or words of hindsight, that the document does not."""
    last = document.date.latest.year if document.date else 0
    years = [year for year in _YEAR.findall(label) if int(year) > last and year not in text]
    years += [a + b for a, b in _SPAN_END.findall(label) if int(a + b) > last and a + b not in text]
    cues = _LOOKING_BACK.findall(label)
    return bool(years) or any(cue.casefold() not in text.casefold() for cue in cues)


def keep_out_hindsight(document: Document, text: str, plain_title: str) -> None:
    """`plain_title` stands in for a title of which nothing can be kept."""
    if document.role not in KNOWABLE_ROLES:
        return
    was = {"writer": document.writer, "recipient": document.recipient, "title": document.title}
    for field in ("writer", "recipient"):
        if name := was[field]:
            bare = "; ".join(filter(None, (_name(document, n, text) for n in _people(name))))
            setattr(document, field, bare)
            document.title = document.title.replace(name, bare)
    if document.date and tells_of_later(document, document.title, text):
        title = _ASIDE.sub("", document.title).strip()
        is_clean = title and not tells_of_later(document, title, text)
        document.title = title if is_clean else plain_title
    for field, label in was.items():
        if label != getattr(document, field):
            document.note = f"{document.note} Its {field} was given as “{label}”.".lstrip()
            if tells_of_later(document, label, text):
                document.queries.append(
                    f"Its {field}, “{one_line(label, 80)}”, may tell what came after. "
                    "Those words were moved to the note."
                )


def _people(names: str) -> list[str]:
    return re.split(r"; (?![^()\[\]]*[)\]])", names)


def _name(document: Document, name: str, text: str) -> str:
    """The name alone. Even "(husband)" may be news, so any aside that is not in the text goes."""
    supplied = re.fullmatch(r"\[([^\[\]]*)\]", name)  # by an archivist, who thinks it likely
    kept = _ASIDE.sub(lambda aside: aside[0] if _is_harmless(aside[0], text) else "", name)
    kept = supplied[1] if supplied else kept
    for mark in _TAIL.finditer(kept):
        tail = _TAIL.split(kept[mark.end() :])[0]
        is_prose = any(
            w.islower() and w not in _IN_A_NAME for w in re.findall(r"\b[^\W\d_]+", tail)
        )
        if (is_prose and tail.strip() not in text) or tells_of_later(document, tail, text):
            kept = kept[: mark.start()]
            break
    if tells_of_later(document, kept, text):
        starts = (found.start() for p in (_YEAR, _LOOKING_BACK) for found in p.finditer(kept))
        kept = re.sub(r"\s[bd]\.\s*$", "", kept[: min(starts, default=0)]).rstrip(" ,-–(")
    return name if supplied and kept == supplied[1] else kept.strip()


def _is_harmless(aside: str, text: str) -> bool:
    words = aside.strip(" ()[]")
    return (
        (not aside[0].isspace() and words.isalpha()) or words in ("?", "") or aside.strip() in text
    )
