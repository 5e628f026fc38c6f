"""A catalogued document as paragraphs, each with the signs that say whose words it may be."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

from companion_tui.archive.catalog import Document
from companion_tui.archive.splitting.names import Self
from companion_tui.archive.splitting.proposal import Hints
from companion_tui.archive.texts import kept_text
from companion_tui.base.text import Span, one_line
from companion_tui.dates.written import find_dates
from companion_tui.persona.editing.editor import EditableCatalog
from companion_tui.persona.importing.hindsight import find_hindsight, later_years
from companion_tui.persona.profile import Profile

NAMES_WRITER = "names the writer"
BEFORE, AFTER = "before the letter begins", "after the signature"
EDITORIAL, LOOKS_BACK = "an editor's phrase", "looks back on a later year"
_SAYS_I = "says “I”"
FRAME, QUOTED = "part of the heading or close", "in quotation marks"
SAYS_YOU, _VERSE = "says “you”", "verse or a list"
_NARRATIVE = "part of an account of the writer"
LATER_YEAR = "a later year"
# How far each sign moves the log odds that a paragraph is an editor's.
_WEIGHTS = {
    _NARRATIVE: 5.75,
    LOOKS_BACK: 3.5,
    NAMES_WRITER: 2.5,
    EDITORIAL: 2.0,
    "marked as a note": 2.5,
    BEFORE: 2.5,
    AFTER: 2.0,
    "in brackets": 1.5,
    LATER_YEAR: 1.0,
    "impersonal": 1.0,
    _SAYS_I: -2.5,
    SAYS_YOU: -1.5,
    _VERSE: -2.0,
    FRAME: -6.0,
}
_PRIOR = -3.0
_PARAGRAPH = re.compile(r"^[^\S\n]*\S.*(?:\n[^\S\n]*\S.*)*", re.MULTILINE)
_ASIDE = re.compile(r"\[[^\[\]\s]+(?:\s+[^\[\]\s]+){2,}\s*\]")
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|«[^»]*»|„[^“]*“')
_FIRST = re.compile(
    r"\bI\b(?!\.)|(?i:\b(?:me|my|mine|myself|we|our|us|ich|mi(?:ch|r)|mein\w*|wir|uns|je|j(?=['’])"
    r"|moi|mon|ma|mes|nous|yo|mis?|ik|mijn?)\b)"
)
_SECOND = re.compile(r"(?i)\b(?:you|yours?|thee|thou|thy|dich|dir|dein\w*|ihnen|vous|votre|toi)\b")
_EDITORIAL = re.compile(
    r"(?i:\b(?:the (?:following|next|preceding|foregoing|above|last) (?:\w+ )?(?:letters?|extracts?"
    r"|entry|entries|note)|(?:this|these) (?:letters?|extracts?|entry) (?:was|were|is|are|refers?)"
    r"|here (?:referred|alluded|omitted|printed)|(?:this|he|she|letter) (?:refers|alludes) to"
    r"|the (?:reference|allusion) is|the present (?:editor|writer)"
    r"|(?:he|she) (?:writes|wrote)(?: to| as follows|:)|in the original"
    r"|see (?:above|below|note|vol|p)"
    r"|(?:rest|remainder) of (?:the|this) letter|(?:is|are) (?:torn|missing|illegible)"
    r"|(?:transcribed|typed|copied|found|annotated) (?:by|among)|(?:editor|transcriber)['’]s"
    r"|endorsed|ibid|op\. cit|herausgeber\w*|note de l['’]éditeur)\b)"
    r"|\bMSS?\.|(?:--|—) ?(?:E[Dd]|T[Rr])\w*\.|\bpp?\. \d"
)
_NOTE = re.compile(r"\[?(?:[*†‡]+ ?\w|\[\w{1,3}\] |(?i:(?:foot)?note\b[ \d]*[:.]))")
_GREETING = re.compile(
    r"(?i)[\W_]*(?:(?:my|very|own|meine?|mon|ma|mi) )*(?:dear\w*|darling|sirs?|madam|gentlemen"
    r"|liebe[rs]?|ch[eè]re?|querid[oa])\b"
)
_CLOSING = re.compile(
    r"(?i)\b(?:yours?|ever|love|affectionate\w*|truly|faithfully|sincerely|luck|wishes|regards"
    r"|deine?|ihre?|votre)\b"
)
_POSTSCRIPT = re.compile(
    r"(?i)[\W_]*(?:P\.? ?(?:P\.? ?)?S(?![a-z])|N\. ?B(?![a-z])|post-?script|nachschrift)"
)
_NO_NAME = re.compile(
    r"(?i)\b(?:friend|servant|admirer|husband|wife|father|mother|papa|mamm?a|mum|dad|son|daughter"
    r"|brother|sister|uncle|aunt|cousin|nephew|niece|president|captain|a\. d\. c|sir|madam)\b"
)
_RELATIVE = r"(?i:un[ck]le|aunt\w*|co[uz]+s?[ie]n|brother|sister|grand(?:[mp]a|father|mother)\w*)"
_IN_A_SENTENCE = r"\b(?:at|in|of|for|with)(?: (?:your|my|his|her|our|the))? _?"
_KISSES = re.compile(r"\b[Xx]{2,}\b")
_SHORT = 12  # words in a heading, dateline or signature
_LONG = 600  # characters: more than a lead-in such as "Mr. Lincoln said:"
_RIGHT_HAND = 20  # columns
_HEAD = 6  # paragraphs, among which a letter begins


@dataclass(eq=False)
class Paragraph:
    """A paragraph, or an aside in brackets within one. Offsets are in the source."""

    document: Document
    start: int
    end: int
    words: str  # on one line
    is_cut: bool
    layout: frozenset[str]  # how it is printed
    signs: set[str] = field(default_factory=set)
    indent: int = 0

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def is_aside(self) -> bool:
        return "within a paragraph" in self.layout

    @property
    def is_later_dateline(self) -> bool:
        is_short = self.words.count(" ") < _SHORT and (self.is_aside or FRAME in self.signs)
        return (
            LATER_YEAR in self.signs and is_short and any(d.month for d in find_dates(self.words))
        )

    @property
    def odds(self) -> float:
        """The log odds that it is not the writer's, from its own signs."""
        return _PRIOR + sum(_WEIGHTS[sign] for sign in self.signs)

    @property
    def is_doubtful(self) -> bool:
        """Whatever follows a signature is doubtful, unless it speaks to the recipient."""
        if {AFTER, LATER_YEAR} <= self.signs:  # however short: "Tom d. 1944"
            return True
        is_outside = AFTER in self.signs and not self.signs & {FRAME, SAYS_YOU, _VERSE}
        return self.words.count(" ") > 2 and (self.odds > 0 or is_outside)

    @property
    def reasons(self) -> list[str]:
        """The signs against its being the writer's, strongest first."""
        return [sign for sign, weight in _WEIGHTS.items() if weight > 0 and sign in self.signs]


@dataclass(frozen=True)
class _Writer:
    names: Self
    mention: re.Pattern[str]
    relative: re.Pattern[str]  # "uncle Winslow" and "Miss Sally Winslow" only share the surname


@lru_cache(maxsize=256)
def _writer(name: str, aliases: tuple[str, ...]) -> _Writer:
    parts = re.findall(r"[^\W\d_]+", name.partition(",")[0])
    forms = [*parts[:1], *parts[-1:], *(alias for alias in aliases if alias.isalpha())]
    named = [re.escape(form.capitalize()) + r"\b" for form in forms if len(form) > 2]
    named += [r"\. ?".join(part[0] for part in parts) + r"\."] * (len(parts) > 1)
    mention = rf"(?<!Mrs\. )(?<!Mrs )(?<!Miss )(?<!Lady )\b(?:{'|'.join(named) or '(?!)'})"
    given = "|".join(map(re.escape, [*parts, *aliases]))
    other = rf"(?:Miss|Mrs?\.?|Master) (?!(?:{given})\b)[A-Z][a-z]+"
    relative = rf"\b(?:{_RELATIVE}|{other}) {parts[-1].capitalize()}\b" if parts[1:] else "(?!)"
    return _Writer(
        Self(Hints(name, aliases)), re.compile(mention + r"(?! [A-Z][a-z])"), re.compile(relative)
    )


def _writer_of(document: Document, profile: Profile) -> _Writer:
    if document.role == "primary":
        return _writer(profile.name, tuple(profile.aliases))
    return _writer(document.writer, ())


def is_persona(name: str, profile: Profile, *, addressed: bool = False) -> bool:
    return _writer(profile.name, tuple(profile.aliases)).names.is_named(name, addressed=addressed)


def paragraphs_of(editor: EditableCatalog, document: Document) -> list[Paragraph]:
    """In order, with those that are cut. Each aside follows the paragraph that holds it."""
    state = document, editor.source(document), editor.profile
    known: tuple[object, list[Paragraph]] = editor.paragraphs.get(document.id, (None, []))
    if known[0] != state:
        known = editor.paragraphs[document.id] = state, _read(editor, document)
    return known[1]


def _read(editor: EditableCatalog, document: Document) -> list[Paragraph]:
    text, writer = editor.source_text(document), _writer_of(document, editor.profile)
    start = document.start
    if not text[(margin := text.rfind("\n", 0, start) + 1) : start].strip():
        start = margin  # the first line's indent is part of its layout
    found = [
        _paragraph(document, text, *match.span())
        for match in _PARAGRAPH.finditer(text, start, document.end)
    ] or [_paragraph(document, text, start, document.end)] * (start < document.end)
    _place(found, document, writer)
    every = [each for whole in found for each in (whole, *_asides(whole, text))]
    for paragraph in every:
        paragraph.signs.update(_voice(paragraph, writer))
        if {AFTER, LATER_YEAR} <= paragraph.signs and not paragraph.is_later_dateline:
            paragraph.signs.discard(FRAME)
    _mark_narrative(found)
    return [paragraph for paragraph in every if paragraph.words]


def _mark_narrative(found: list[Paragraph]) -> None:
    """Where paragraph after paragraph names the writer, those between are the narrator's too."""
    for _, group in groupby(found, key=lambda p: (FRAME in p.signs, p.layout)):
        run = list(group)
        naming = [p for p in run if NAMES_WRITER in p.signs and SAYS_YOU not in p.signs]
        naming = [p for p in naming if not _is_diary_entry(p)]
        is_essay = not run[0].document.recipient and any(len(p.words) > _LONG for p in naming)
        is_enough = len(naming) >= (
            len(run) / 2 if is_essay and len(run) < 3 else max(2, len(run) / 3)
        )
        if is_enough and not any(SAYS_YOU in p.signs for p in run):
            for paragraph in run:
                paragraph.signs.add(_NARRATIVE)


def _is_diary_entry(paragraph: Paragraph) -> bool:
    """It opens with its document's date, and goes on in the first person."""
    wording = one_line(paragraph.document.date_wording)
    return _SAYS_I in paragraph.signs and bool(wording) and 0 <= paragraph.words.find(wording) < 15


def _paragraph(document: Document, text: str, start: int, end: int) -> Paragraph:
    lines, start = text[start:end].expandtabs(4).split("\n"), max(start, document.start)
    cuts = [(a, b) for a, b in document.cuts if a < end and b > start]
    kept = one_line(kept_text(document.but(start=start, end=end, cuts=cuts), text))
    words = kept or one_line(text[start:end])
    indent = min(len(line) - len(line.lstrip()) for line in lines)
    layout = {
        f"indented by {indent}": indent > 0,
        "in brackets": words[:1] in "[(" and words.rstrip("._")[-1:] in "])",
        "in italics": words.startswith("_") and words.rstrip(".").endswith("_"),
        "in capitals": words.isupper(),
        QUOTED: words[:1] in '"“«„',
        "marked as a note": bool(_NOTE.match(words)),
    }
    paragraph = Paragraph(
        document, start, end, words, not kept, frozenset(k for k, v in layout.items() if v)
    )
    paragraph.signs, paragraph.indent = set(paragraph.layout & _WEIGHTS.keys()), indent
    if len(lines) > 1 and sum(not line.lstrip(' "“_')[:1].islower() for line in lines) == len(
        lines
    ):
        paragraph.signs.update([_VERSE] * all(len(x.strip()) < 58 for x in lines))
    return paragraph


def _asides(whole: Paragraph, text: str) -> Iterator[Paragraph]:
    if whole.is_cut:
        return
    cuts = [(max(a, whole.start), min(b, whole.end)) for a, b in whole.document.cuts]
    cuts = [(a, b) for a, b in cuts if len(text[a:b].split()) > 1]
    kept = [
        match.span()
        for match in _ASIDE.finditer(text, whole.start, whole.end)
        if one_line(match[0]) != whole.words
        and not any(a < match.end() and match.start() < b for a, b in cuts)
    ]
    for start, end in sorted([*cuts, *kept]):
        words = one_line(text[start:end])
        signs = {"in brackets"} if words.startswith("[") else set()
        layout = frozenset({"within a paragraph", *signs})
        yield Paragraph(whole.document, start, end, words, (start, end) in cuts, layout, signs)


def _signature_in(words: str) -> str:
    """The name that closes a short paragraph, as in "Your loving sister, Nora"."""
    name = re.split(r"[,;:!]|--|—|\b[a-z]{4,}\b\.?", _KISSES.sub("", words).strip("_*[]() "))[
        -1
    ].strip(' _"”')
    parts = name.split()
    is_name = 0 < len(parts) <= 5 and parts[0][0].isupper() and parts[-1][0].isupper()
    return name if is_name and not re.search(r"[\d?]", name) else ""


def signature_of(editor: EditableCatalog, document: Document) -> str:
    """The name under its closing words, if it ends as a letter does."""
    last = [line.strip() for line in editor.text(document)[-300:].split("\n") if line.strip()][-3:]
    close = ", ".join(last[-2:])
    if not last or len(last[-1].split()) > _SHORT or not _CLOSING.search(close[-70:]):
        return ""
    name = _signature_in(close)
    is_name = all(part[0].isupper() or len(part) < 4 for part in name.split())
    is_greeted = re.search(rf"(?i)\b(?:dear\w*|to) {re.escape(name)}", close)
    if re.search(rf"{_IN_A_SENTENCE}{re.escape(name)}\W*$", " ".join(last)):
        return ""  # "my love to friends at Cumberland"
    if not is_name or is_greeted or _CLOSING.search(name) or _NO_NAME.fullmatch(name.rstrip(". ")):
        return ""
    return name.rstrip("._") if name.strip("Xx .") and " and " not in name.lower() else ""


def _is_mostly_names(words: str) -> bool:
    """As are a title, an address and a countersignature."""
    initials = re.findall(r"\b([^\W\d_])[^\W\d_]{3,}", words)
    return sum(map(str.islower, initials)) * 4 <= len(initials)


def _place(found: list[Paragraph], document: Document, writer: _Writer) -> None:
    """Mark the frame of the letter, and the prose that stands outside it."""
    wording, opening, closing = one_line(document.date_wording), None, None
    has_body = False
    for index, paragraph in enumerate(found):
        words = paragraph.words
        is_short = words.count(" ") < _SHORT
        is_dateline = bool(wording) and 0 <= words.find(wording) < 70 and words.count(" ") < 18
        greets, name = _GREETING.match(words), _signature_in(words[-80:])
        signs = bool(name) and writer.names.is_named(name)
        signs = signs and (is_short or bool(_CLOSING.search(words[-80:])))
        # A pet name that we do not know is still a signature, by where it stands.
        signs |= bool(name) and words.count(" ") < 6 and paragraph.indent >= _RIGHT_HAND
        if is_short and index < _HEAD and closing is None:
            is_dateline |= "in italics" in paragraph.layout or any(
                date.has_year for date in find_dates(words[:20])
            )
        is_heading = is_short and (index == 0 or _is_mostly_names(words))
        if is_dateline or is_heading or (is_short and (greets or signs or words.endswith(","))):
            paragraph.signs.add(FRAME)
        if opening is None and index < _HEAD and (greets or is_dateline):
            opening = index
        elif signs and has_body and not paragraph.is_cut:  # before the body, it is a byline
            closing = index if closing is None else closing
        elif closing is not None and (greets or is_dateline or _POSTSCRIPT.match(words)):
            closing = None
        elif closing is not None:
            paragraph.signs.add(AFTER)
        has_body |= FRAME not in paragraph.signs and (opening is not None or len(words) > 200)
    is_dated_at_foot = opening is not None and all(FRAME in p.signs for p in found[opening:])
    for paragraph in [] if is_dated_at_foot else found[: opening or 0]:
        paragraph.signs.add(BEFORE)


def _voice(paragraph: Paragraph, writer: _Writer) -> Iterator[str]:
    words, document = paragraph.words, paragraph.document
    spoken = words if words[:1] in '"“«„' else _QUOTED.sub(" ", words)
    length, first = spoken.count(" ") + 1, len(_FIRST.findall(spoken))
    second = len(_SECOND.findall(spoken))
    if first * 70 > length:
        yield _SAYS_I
    if second * 150 > length:
        yield SAYS_YOU
    if not first and not second and length >= 8:
        yield "impersonal"
    spoken = writer.relative.sub("somebody", spoken)
    named = writer.mention.search(spoken)
    is_signature = (
        named and len(spoken) - named.end() < 3 and not spoken[: named.start()].endswith("by ")
    )
    if length >= 5 and named and not is_signature and not re.search(r"\bI, ", spoken):
        yield NAMES_WRITER
    if _EDITORIAL.search(spoken):
        yield EDITORIAL
    if later_years(document, words):
        yield LOOKS_BACK if find_hindsight(document, words) else LATER_YEAR
