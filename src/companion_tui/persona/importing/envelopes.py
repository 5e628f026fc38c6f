"""An envelope is nobody's words. It is evidence of when a letter was posted, and to whom."""

import re
from typing import NamedTuple

from companion_tui.archive.catalog import Document
from companion_tui.base.text import one_line
from companion_tui.dates.day import MONTHS
from companion_tui.dates.historical import HistoricalDate
from companion_tui.dates.interpret import Life, read
from companion_tui.dates.written import find_dates
from companion_tui.persona.importing.disagreement import are_apart

POSTMARK = "the postmark"
_ADDRESSEE = re.compile(
    r"(?i)(?:to:? |an )?((?:[0-9]{3,8},? )?(?:mrs?|ms|miss|master|messrs|dr|revd?|sir|lady|pte"
    r"|private|cpl|sgt|lt|lieut|capt|major|herrn?|frau|fräulein|frl|familie|m|mme|mlle|monsieur"
    r"|madame|mademoiselle|sra?|señora?|sig|signora?)\b\.? ?[^\W\d_][^:!?]{1,40}?"
    r"|.{3,40}, esq\.?),?"
)
_STREET = re.compile(
    r"(?i)^[0-9]{1,4}[a-z]?,? \w|\w [0-9]{1,4}$|\b(?:street|st|road|rd|lane|row|avenue|terrace"
    r"|house|farm|cottage|c/o|rue|regt|battalion|coy|b\.?e\.?f)\b|stra(?:ss|ß)e"
)
_OF_A_LETTER = re.compile(r"(?i)\b(?:dear|darling|liebe\w*|ch[eè]re?|yours?|you|we|love)\b")
_SENTENCE = re.compile(r"(?:\b[a-z]+ ){2}[a-z]")
_MISREAD = {"0CT": "OCT", "N0V": "NOV", "0KT": "OKT", "JU1": "JUL"}  # a postmark's worn capitals
_SHORT_MONTHS = [
    "JA",
    "FE",
    "MR",
    "AP",
    "MY",
    "JU",
    "JY",
    "AU",
    "SP",
    "OC",
    "NO",
    "DE",
]  # as the British Post Office had them
_SHORT_MONTH = re.compile(rf"(?<=[0-9] )({'|'.join(_SHORT_MONTHS)})(?= [0-9])")
_TIME = re.compile(r"(?i)\b[0-9]{1,2}(?:[.: ][0-9]{2})? ?[AP]\.?M\b\.?")
_MOST_CHARACTERS = 300
_DAYS_UNPOSTED = 60


class Envelope(NamedTuple):
    recipient: str
    date: HistoricalDate | None
    wording: str = ""
    place: str = ""  # where it was posted


def read_envelope(text: str, life: Life, *, is_named_so: bool = False) -> Envelope | None:
    """An addressee over an address, perhaps with a postmark, and no message; or else None."""
    if len(text) > _MOST_CHARACTERS or (_OF_A_LETTER.search(text) and not is_named_so):
        return None
    lines = [one_line(line) for line in text.split("\n") if line.strip()]
    at = next((n for n, line in enumerate(lines) if _ADDRESSEE.fullmatch(line)), None)
    is_addressed = at is not None and any(map(_STREET.search, lines[at + 1 : at + 3]))
    if not is_named_so and not (is_addressed and not any(map(_SENTENCE.search, lines))):
        return None
    addressee = _ADDRESSEE.fullmatch(lines[at]) if at is not None else None
    recipient = addressee[1].lstrip("0123456789, ") if addressee else ""
    postmark = _TIME.sub("", " ".join(lines[:at] + ["|"] + lines[at:] * (at is not None)))
    postmark = _SHORT_MONTH.sub(lambda m: MONTHS[_SHORT_MONTHS.index(m[0])], postmark)
    for wrong, right in _MISREAD.items():
        postmark = postmark.replace(wrong, right)
    for written in find_dates(one_line(postmark).title()):
        if written.has_year and written.month and (reading := read(written, life)).date:
            is_town = at != 0 and lines[0].isupper() and lines[0].replace(" ", "").isalpha()
            return Envelope(recipient, reading.date, reading.wording, lines[0].title() * is_town)
    return Envelope(recipient, None)


def as_envelope(document: Document, envelope: Envelope, is_to_them: bool) -> None:
    """Make a document of an envelope that came without its letter."""
    document.title = f"Envelope to {envelope.recipient}" if envelope.recipient else "An envelope"
    document.role = "received" if is_to_them else "context"
    document.writer, document.recipient, document.place = "", envelope.recipient, envelope.place
    document.cuts, document.hold = [], ""
    document.queries = ["It is an envelope. If its letter is here, join the two."]
    if envelope.date:
        document.date, document.date_wording = envelope.date, envelope.wording
        document.date_reason = POSTMARK


def take_evidence(letter: Document, envelope: Envelope) -> None:
    """Fill in what the letter lacks. A postmark long after its date is taken, with a query."""
    letter.recipient = letter.recipient or envelope.recipient
    letter.place = letter.place or envelope.place
    if (posted := envelope.date) is None:
        return
    if letter.date and letter.date.latest != letter.date.earliest:
        is_better = letter.date.earliest <= posted.latest
    else:
        is_better = not letter.date or letter.date.latest.plus(_DAYS_UNPOSTED) < posted.earliest
    if (
        letter.date
        and are_apart(letter.date, posted)
        and (is_better or posted.latest < letter.date.earliest)
    ):
        letter.queries.append(
            f"Its date is {letter.date_words}, but its envelope is postmarked {posted.words()}. "
            "The later was taken."
        )
    if is_better:
        if not letter.date:
            letter.queries = [query for query in letter.queries if "date" not in query.lower()]
        letter.date, letter.date_wording = posted, envelope.wording
        letter.date_reason = POSTMARK
