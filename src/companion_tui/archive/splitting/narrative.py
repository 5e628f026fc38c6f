"""What an editor says of the document below: when it was written, and by whom."""

import re
from itertools import product
from typing import NamedTuple

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.pieces import Label, Piece
from companion_tui.archive.splitting.sections import Section
from companion_tui.archive.splitting.wording import names_a_genre, unquoted
from companion_tui.base.text import without_underscores
from companion_tui.dates.written import WrittenDate, find_dates

_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!\b[A-Z][a-z]{2})(?<!Sept)(?<!Prof)(?<!Capt)"
    r"[.!?][\"”')\]]* (?=[A-Z\[])"
)
_DELIVERED = re.compile(
    r"(?i)\b(?:delivered|written|spoken|read before|preached|gehalten|prononcé|pronunciad[oa])\b"
)
_OF_A_LIFE = re.compile(r"(?i)\b(?:born|died)\b")
_ANSWERED = re.compile(
    r"(?i)\b(?:reply|answer|replying|answering) to\b[^,;]*$"
    r"|\b(?:since|until|died|born)\b[^,;]{0,12}$"
)
_LONG_AFTER = re.compile(
    r"(?i)\b(?:years? (?:later|after\w*)|long after\w*|afterwards?|in (?:after|later) \w+|old age"
    r"|recollect\w+|reminiscen\w+|autobiograph\w+|memoirs?|looking back|recall\w*|subsequent\w*"
    r"|page \d+|preface|article|essay|of this (?:period|time))\b"
)
_MOVES_ON = re.compile(
    r"\b(?:following|next) (?:[A-Z]|year|spring|summer|autumn|winter)"
    r"|\b[A-Z][a-z]+(?<!The) following"
)
_SAME_DAY = re.compile(r"(?i)\b(?:same (?:letter|day|date|evening|entry|occasion))\b")
_SPOKEN = re.compile(
    r"(?i)\b(?:said|saying|spoke|replied|reply|rose|proposed|words|speech|toast)\b"
)
_NAME = r"(?:[A-Z][\w'’-]*\.? (?:(?:of|de|von|the) )?){0,5}[A-Z][\w-]+"
_RELATION = rf"\b(?:[Mm]y|[Hh]is|[Hh]er) (?:[a-z]+ )?(?:{'|'.join(sorted(cues.KIN))})\b"
_WHO = rf"(?P<who>\b(?:[Ss]?[Hh]e|I)\b|{_RELATION}(?: [A-Z]\w+)?|{_NAME})"
_VERB = (
    r"(?:writes?|wrote|written|says|said|adds|added|continue[sd]|repl(?:ies|ied)|answer(?:s|ed)"
    r"|tells|told|remark(?:s|ed)|conclude[sd]|describe[sd]|record(?:s|ed)|notes|sen[dt]s?|spoke"
    r"|speaks|gives)\b"
)
_BYSTANDERS = (
    "friend|correspondent|lady|gentleman|writer|critic|(?:eye-?)?witness|visitor|clergyman"
)
_NARRATOR = re.compile(r"\bI (?:[a-z]+ )?(?:said|replied|answered|asked)\W*$")
_TITLES = "|".join(sorted(cues.HONORIFICS - {"the", "his", "her"}))
_SUBJECTS = [
    re.compile(pattern)
    for pattern in (
        rf"(?<!\bto )(?<!\bof )(?<!\bat )(?<!\bin )(?<!rom ){_WHO}(?:, [^,]{{3,90}},)?"
        rf"(?: (?:\w+ly|thus|also|again|then|had|has|himself|herself|rose and))* {_VERB}",
        rf"\b(?:letters?|note|lines|reply|answer|account)\b[^,.;]{{0,24}}? (?:from|by) {_WHO}"
        r"(?=,? (?:to|dated|is|was|who|which)\b|[:,])",
        rf"{_WHO}['’]s (?:\w+ )?(?:letters?|reply|answer|diary|journal|account|words)\b",
        rf"\b(?:writes|wrote|says|said|quote from) {_WHO}(?=[,:])",
        rf"^(?=(?:The )?(?i:{_TITLES})\b){_WHO}(?:,| in| who) .* {_VERB}\W*$",
        rf"\b(?:speech|reply|words|pen) of {_WHO}",
        rf"\b(?P<who>[Aa]n? (?:[a-z]+ )?(?:{_BYSTANDERS}))\b.* {_VERB}[^,]*$",
    )
]
_OPENERS = re.compile(
    r"^(?:(?:And|But|Then|Again|Here|Thus|Later|As|When|While|So|Meanwhile|The) )+"
)
_TO_THEM = re.compile(
    rf"\b(?:to|wrote|writes) (?P<to>{_RELATION}|him\b|her\b(?! [a-z]+[,:])|{_NAME})"
)


class Introduction(NamedTuple):
    """The paragraph with which a narrator leads in to a document."""

    text: str = ""
    sentence: str = ""  # its last

    @property
    def date(self) -> WrittenDate | None:
        """The date in `On October 3d he wrote`, but not in `In reply to hers of May 2`."""
        before = self.text[: -len(self.sentence)].rstrip()
        earlier = _SENTENCE_END.split(before)[-1]
        is_same_paper = cues.WRITES.search(earlier) and not re.search(
            r"(?i)\b(?:later|again|another|next)\b", self.sentence
        )
        sentences = (earlier, self.sentence) if is_same_paper else (self.sentence,)
        dates = [d for text in sentences for d in find_dates(text) if _dates_a_paper(d, text)]
        last = [
            date for date in find_dates(self.sentence) if date in dates and (date.month or date.day)
        ]
        return max(reversed(last or dates), key=lambda date: date.names_a_day, default=None)

    @property
    def year(self) -> int | None:
        years = re.findall(r"\b1[5-9]\d\d\b", self.text)
        return int(years[-1]) if years else None

    @property
    def looks_back(self) -> bool:
        return bool(_LONG_AFTER.search(self.sentence))

    @property
    def names_a_paper(self) -> bool:
        return any(map(cues.WRITES.search, _SENTENCE_END.split(self.text)[-2:]))

    @property
    def is_brief(self) -> bool:
        """As in `And again:` or `She continues:`"""
        return 0 < len(self.sentence) < 60

    @property
    def moves_on(self) -> bool:
        """As in `The August following`."""
        return bool(_MOVES_ON.search(self.sentence))

    @property
    def is_same_day(self) -> bool:
        return bool(_SAME_DAY.search(self.sentence))

    @property
    def is_spoken(self) -> bool:
        return bool(_SPOKEN.search(self.sentence)) and not cues.WRITES.search(self.sentence)

    @property
    def subject(self) -> str:
        """Who writes or speaks, as the narrator calls them: a name, `she` or `my father`."""
        if _NARRATOR.search(self.sentence):
            return "The narrator"
        sentences = _SENTENCE_END.split(self.text)[:-3:-1]
        for sentence, pattern in product(sentences, _SUBJECTS):
            names = [_OPENERS.sub("", match["who"]) for match in pattern.finditer(sentence)]
            if names := [n for n in names if n != "I" and not find_dates(n.partition(" ")[2] or n)]:
                return names[-1]
        return ""

    @property
    def addressee(self) -> str:
        matches = _TO_THEM.finditer(self.sentence)
        return next((match["to"] for match in matches if not find_dates(match["to"])), "")


def _dates_a_paper(date: WrittenDate, sentence: str) -> bool:
    before = sentence[: date.start]
    is_ordinal = bool(date.day) and bool(re.search(r"(?i)\b(?:on|dated|of) the $", before))
    is_paged = 0 < (date.year or 0) < 1400 and not date.short_year
    is_whole = not is_paged and (0 < date.month <= 12 or (date.year or 0) > 1400)
    is_numbered = is_ordinal and date.wording[0].isdigit()
    return (is_whole or is_numbered) and not date.bound and not _ANSWERED.search(before)


def introduction(section: Section) -> Introduction:
    remarks = [p for p in section.head if p.label == Label.HEADNOTE] or section.above[-2:]
    piece = next((p for p in reversed(remarks) if p.kind != "rule"), None)
    if piece is None or (piece.kind == "note" and not piece.leads_in):
        return Introduction()
    text = without_underscores(unquoted(piece.raw[-1200:]))
    sentence = _SENTENCE_END.split(text)[-1]
    is_leading = text.rstrip("]").endswith((":", "-", "—", ",")) or re.search(
        r"\bfollow|^\W*A(?:gain| letter)\b", sentence
    )
    return Introduction(text, sentence) if is_leading else Introduction()


def occasion(section: Section) -> WrittenDate | None:
    """The date in an editor's few lines under a title, which say when it was delivered."""
    remarks = (
        p for p in section.head + section.body[:2] if p.label == Label.HEADNOTE or p.kind == "note"
    )
    return next(filter(None, map(_delivered, remarks)), None)


def _delivered(piece: Piece) -> WrittenDate | None:
    text = " ".join(piece.raw[:1500].split())
    said = _DELIVERED.search(text)
    is_note = piece.kind == "note"
    if said and (is_note or said.start() < 120) and not (piece.is_body and said[0] == "written"):
        dates = [date for date in find_dates(text[: said.end() + 400]) if date.year]
        return dates[-1] if dates and (is_note or dates[-1].month) else None
    is_set_off = is_note or text[0] in "_(["
    is_bare = is_note and len(text) < 80 and not _OF_A_LIFE.search(text)
    if not (is_bare or (is_set_off and names_a_genre(text, 5))):
        return None
    dates = [date for date in find_dates(text[:300]) if date.year and date.month]
    return next((date for date in dates if date.day), dates[0] if dates else None)
