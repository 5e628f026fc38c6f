"""What one document says about people and places. No other document has a say in it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from companion_tui.archive.catalog import Document
from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.names import Self, looks_like_name, words_of
from companion_tui.base.text import Span, one_line, sentences, without_underscores
from companion_tui.dates.vocabulary import fold, words
from companion_tui.dates.written import find_dates
from companion_tui.persona.people.kinship import SPELLINGS, converse, relation_named, sex_of
from companion_tui.persona.people.names import read_name, sex_shown_by, tidy

# After the kinds of fact come a correspondent, and the ways in which a name is used in prose:
# as only a person's is, as a place's is, as neither, as a person's at a sentence's start, and
# with a `he` or `she` after it. A title, or `you are the only sister`, states the sex outright.
ClueKind = Literal[
    "nickname",
    "relation",
    "place",
    "born",
    "letter",
    "person",
    "locative",
    "word",
    "opening",
    "sex",
    "stated sex",
]


class Clue(NamedTuple):
    person: str  # empty for the persona
    kind: ClueKind
    value: str
    start: int
    end: int


_HEAD, _FOOT, _LONGEST_LINE, _LONGEST_QUOTE = 500, 1200, 70, 400
_LINE = re.compile(r"[^\s_][^\n]*")
_KIN = "|".join(map(re.escape, SPELLINGS))
_KIN_WORD = re.compile(rf"(?i)(?<![\w-])(?:{_KIN})(?![\w'’-])")
_SALUTATION = re.compile(rf"(?ix:(?:{cues.DEAR},?\ )+)([^,:;!\n—]{{1,40}}?)\ ?(?:[,:;!—]|--|\.?$)")
_SIGNING = re.compile(
    r"(?i)\b(?:your|thy|deine?|eure?|euer|ihre?|ton|ta|votre|tu|su)\s+(?:[^\s.!?]+\s+){0,4}?"
    rf"({_KIN})(?![\w'’-])(?=\s*(?:[,.]|$|(?-i:[A-Z])|(?:and|&) ))"
)
# What may stand before `your loving son`, as against `do not fret about your son`.
_LEADS_TO_SIGNING = re.compile(r"(?i)(?:[,.!;_—-]|\n\s*\n|\b(?:am|remain|me|from|ever|always))\s*$")
_CAPITALISED = r"(?:Mc|Mac|O['’])?[A-ZÀ-ÖØ-Þ][a-zß-öø-ÿ]+"
_TITLE = (
    r"(?:(?:Mrs?|Dr|Capt|Col|Gen|Lieut|Rev|Prof|Mme|Mlle)\.?|Miss|Sir|Lady|Lord|Aunt|Auntie|Un[ck]le"
    r"|Cousin|Captain|Colonel|General|Major|Judge|Governor|Herr|Frau|Tante|Onkel|Madame)"
)
_NAME = (
    rf"(?:{_TITLE}\s(?:[A-Z]\.\s){{0,3}})?{_CAPITALISED}"
    rf"(?:\s(?:[A-Z]\.\s){{0,2}}(?!{_TITLE}\s){_CAPITALISED}){{0,2}}(?![\w-]*\w)"
)
_NAMED = re.compile(rf"(?=[A-ZÀ-Þ])(?<![\w'’-]){_NAME}")
_TITLED = re.compile(rf"{_TITLE}\s")
_DOES = re.compile(
    r"\s(?:(?:has|had)\s)?(?:and\s(?:I|myself)\b|sa(?:id|ys)|t(?:old|ells)|ask(?:ed|s)|wr(?:ote|ites|itten)"
    r"|th(?:inks|ought)|want(?:s|ed)|kn(?:ows|ew)|c[ao]me|comes|went|goes|gone|walk(?:s|ed)|sat"
    r"|call(?:s|ed)|dined|sends|sent|g[ai]ve|gives|took|brought|laughed|likes|slept|died|read"
    r"|arrived|returned|(?:was|is)\s(?:born|ill|well|married|asleep|dead))\b"
)
_PRONOUN = re.compile(
    r"(?:[^A-Z.!?]|\bI\b){0,80}?(?:[.!?]\s+)?\b(?:([Hh]e|[Hh]is)|[Ss]he|[Hh]er)\b"
)
_YOU_ARE = re.compile(
    r"\b[Yy]ou(?:\s(?:are|were|have\sbeen)|['’]re)\s(?:still\s|always\s)?(?:an?|the|my)\s"
    rf"(?:(?!(?:of|to|for|that|with|my|your|our)\s)[a-z]+\s){{0,3}}?({_KIN}|girl|boy|woman|man)"
    r"(?![\w'’-])"
)
_SEXES = {"girl": "F", "woman": "F", "boy": "M", "man": "M"}
_BORN = re.compile(r"\swas\sborn\b")
_QUALITY = r"(?:(?:own|dear|dearest|old|little|only|good|poor|late|\w+est|elder|younger)\s){0,2}"
_RELATIVE = rf"{_QUALITY}((?i:{_KIN})|boy|girl)"
_INTRODUCED = re.compile(rf"\b((?i:my|our|your))\s{_RELATIVE}(,?)\s$")
_EXPLAINED = re.compile(
    rf"(?:,|\s\(|,?\s(?:who\s)?is)\s?(my|our|your)\s{_RELATIVE}(?=[,.;)]|\sand)"
)
_PARENTS = {w.title() for w in SPELLINGS if relation_named(w) in ("mother", "father")}
_ADDRESSED = re.compile(r"(?:,\s+my|\bdear(?:est)?)\s+$")  # as in `Adieu, my Polly`
_ANOTHERS = re.compile(r"(?i)\b(?:his|her|their|your|['’]s)\s+\w+\s+(?:and|&)\s+$")
_ARRIVED = re.compile(rf"\bI\s(?:am|have)\s(?:(?:now|just)\s)?arrived\sat\s+({_NAME})(?!['’]s)")
_LOCATIVE = words("in at near into towards through across from via reached")
_DETERMINERS = words("""
    the a an this that his her their your my our its old new holy heavenly every no
    der die das den dem des ein eine le la les el los""")
_NOT_NAMES = words("""
    january february march april may june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday christmas easter god lord heaven
    providence nature christ jesus he she it they we you who one the and but then when so yes no oh
    congress government parliament his her him thy thou mr mrs dr st miss sir madam dear
    there here to everybody nobody everyone somebody someone""")
_OPENERS = words("""
    and but so then when if as after before while yet now poor dear little old yesterday today
    tell give ask well for with to on in at of since though perhaps the that what did does
    has is""")
_SPOKEN_AT = re.compile(r"(?i)^(?:delivered|written|given) (?:at|in) ")
_TIMES = re.compile(
    r"(?i)\b(?:\w+days?|\w+tag|mittwoch|morning|evening|night|afternoon|noon|midnight|o'clock"
    r"|[ap]\. ?m|later|undated|private|confidential|continued)\b\.?|\b(?:den|le|the)\W*$"
)


def _lines(text: str, start: int, end: int) -> list[Span]:
    return [match.span() for match in _LINE.finditer(text, start, end)]


def _is_name(text: str) -> bool:
    parts = [fold(word) for word in words_of(text)]
    is_vague = all(p in cues.KIN or p in cues.HONORIFICS or p in _NOT_NAMES for p in parts)
    return looks_like_name(text) and not is_vague and any(len(part) > 1 for part in parts)


def _without_dates(line: str) -> str:
    for date in reversed(find_dates(line)):
        line = f"{line[: date.start]},{line[date.end :]}"
    pieces = (piece.strip(' _.;:()[]-—–"') for piece in _TIMES.sub("", line).split(","))
    return ", ".join(
        piece for piece in pieces if re.search(r"[^\W\d]\.?[^\W\d]", _TIMES.sub("", piece))
    )


def _is_address(text: str) -> bool:
    found = [word for word in words_of(text) if fold(word) not in cues.SMALL_WORDS]
    first = fold(next(iter(words_of(text)), ""))
    return (
        0 < len(found) <= 9
        and sum(word[0].isupper() for word in found) > len(found) * 0.6
        and first not in ("to", "from", "an", "von", "my", "mr", "mrs", "hon", "miss", "and")
        and not any(fold(word) in cues.GENRES or fold(word) == "to" for word in words_of(text))
        and not (
            cues.NUMBER.fullmatch(text) or cues.CHAPTER.match(text) or cues.GREETING.match(text)
        )
        and not all(fold(word) in _NOT_NAMES for word in found)
    )


def _address(text: str, document: Document) -> tuple[str, Span] | None:
    """The place on the dateline, or on the lines just above it."""
    above: list[Span] = []
    for start, end in _lines(text, 0, _HEAD)[:7]:
        line = text[start:end].strip()
        if len(line) > _LONGEST_LINE + 10 or _SALUTATION.match(line):
            return None
        if dates := find_dates(line):
            here = _without_dates(without_underscores(line[: dates[0].start]))
            if here and not _is_address(here):
                return None
            parts = [*(_without_dates(without_underscores(text[a:b])) for a, b in above), here]
            place = _SPOKEN_AT.sub("", one_line(", ".join(filter(None, parts))))
            place = place.title().replace("'S", "'s") if place.isupper() else place
            return (place, (above[0][0] if above else start, end)) if place else None
        is_heading = fold(line.strip("_.")) in fold(document.title) or (
            line.isupper() and not line.rstrip("_").endswith(",")
        )
        above = [*above[-2:], (start, end)] if _is_address(line) and not is_heading else []
    return None


def _salutation(text: str) -> tuple[str, Span] | None:
    for start, end in _lines(text, 0, _HEAD)[:9]:
        runs_on = text[start].islower() and text[:start].rstrip()[-1:].islower()
        if not runs_on and (match := _SALUTATION.match(text[start:end].rstrip("_ "))):
            called = re.sub(r"(?i)^(?:(?:old|little|good|own) )+", "", match[1])
            return tidy(called), (start, start + match.end())
    return None


def _signature(text: str) -> tuple[str, str, Span] | None:
    """The relationship that the writer signs as, and the name under it. Either may be empty."""
    lines = _lines(text, max(0, len(text) - _FOOT), len(text))
    for index in reversed(range(1, len(lines))):
        start, end = lines[index]
        if end - start > _LONGEST_LINE or not cues.CLOSING.search(text[start:end]):
            continue
        below = lines[index + 1] if index + 1 < len(lines) else (end, end)
        name = tidy(text[slice(*below)])
        runs_on = text[below[0] : below[0] + 1].islower() and text[start:end][-1].isalpha()
        is_signed = looks_like_name(name) and not cues.POSTSCRIPT.match(name) and not runs_on
        end = below[1] if is_signed else end
        signing = _SIGNING.search(text, start, end)
        if signing and not _LEADS_TO_SIGNING.search(text, max(0, start - 20), signing.start()):
            signing = None
        relation = relation_named(signing[1] if signing else name if is_signed else "")
        if relation or is_signed:
            return relation, name if is_signed else "", (start, end)
    return None


def _correspondent(document: Document, called: str, self: Self) -> str:
    named = document.recipient if document.role == "primary" else document.writer
    if re.search(r" (?:and|&|und|et) ", named):
        return ""
    for name in (tidy(named), called):
        is_kin = relation_named(name) not in ("", "friend", "neighbour", "child")
        if is_kin or (_is_name(name) and not self.is_named(name)):
            return name
    return ""


def _sex_of_reader(reader: str, text: str, called: str, greeting: Span) -> Iterator[Clue]:
    if sex := _SEXES.get(called.lower()):
        yield Clue(reader, "stated sex", sex, *greeting)
    for match in _YOU_ARE.finditer(text):
        sex = _SEXES.get(match[1]) or sex_of(relation_named(match[1]))
        if sex and not _is_quoted(text, match.start()):
            yield Clue(reader, "stated sex", sex, *sentence_at(text, match.start()))


def _letter(document: Document, text: str, self: Self) -> Iterator[Clue]:
    is_own = document.role == "primary"
    called, greeting = _salutation(text) or ("", (0, 0))
    signed_as, signed, signature = _signature(text) or ("", "", (0, 0))
    theirs, their_span = (called, greeting) if is_own else (signed, signature)
    ours, our_span = (signed, signature) if is_own else (called, greeting)
    other = _correspondent(document, theirs, self)
    found, span = _address(text, document) or ("", (0, 0))
    place = document.place or found
    if place and (is_own or other):
        is_written = fold(place) in fold(found) or fold(found) in fold(place)
        yield Clue("" if is_own else other, "place", place, *(span if is_written else (0, 0)))
    if ours and (_is_name(ours) or (ours.istitle() and is_own and relation_named(ours))):
        yield Clue("", "nickname", ours, *our_span)
    if not other:
        return
    yield Clue(other, "letter", "", *their_span)
    if theirs != other and (_is_name(theirs) or read_name(theirs) == read_name(other)):
        yield Clue(other, "nickname", theirs, *their_span)
    if is_own:
        yield from _sex_of_reader(other, text, called, greeting)
    greeted_as = relation_named(called) or relation_named(called.partition(" ")[0])
    if greeted_as == "child":  # as anyone older may write
        greeted_as = ""
    relations = [
        (greeted_as if is_own else converse(greeted_as), greeting),
        (converse(signed_as) if is_own else signed_as, signature),
    ]
    if (filed_as := relation_named(other)) not in dict(relations):
        relations.append((filed_as, their_span))
    yield from (Clue(other, "relation", each, *at) for each, at in relations if each)


def sentence_at(text: str, position: int) -> Span:
    """The sentence around a position, cut short if it runs on."""
    origin = max(0, position - _LONGEST_QUOTE)
    spans = sentences(text[origin : position + _LONGEST_QUOTE])
    start, end = next((span for span in spans if origin + span[1] > position), (0, 0))
    return origin + start, origin + end


def _is_quoted(text: str, position: int) -> bool:
    """Inside quotation marks, `my sister` is someone else's."""
    before = text[text.rfind("\n\n", 0, position) + 1 : position]
    return before.count('"') % 2 == 1 or before.count("“") > before.count("”")


def _stated_relation(text: str, start: int, end: int, whose: tuple[str, ...]) -> str:
    """From `my sister Edith`, `my sister, Edith,` or `Edith, my sister`."""
    before = _INTRODUCED.search(text, max(0, start - 50), start)
    if before and before[3] and text[end : end + 1] not in (",", ".", ";"):
        before = None
    match = before or _EXPLAINED.match(text, end)
    if not match or match[1].lower() not in whose or text[end : end + 2] in ("'s", "’s"):
        return ""
    if _is_quoted(text, start) or (not before and _KIN_WORD.match(text, match.end() + 2)):
        return ""
    is_plural = text[start:end].endswith("s" if match[1].lower() == "our" else "ans")
    if is_plural and match[2] in ("sister", "brother"):  # our sister States
        return ""
    children = {"boy": "son", "girl": "daughter"} if before else {}
    return relation_named(match[2]) or children.get(match[2], "")


def _is_no_name(name: str, self: Self) -> bool:
    """Or none but the persona's own. Mr and Mrs with their surname may be somebody else."""
    first, last = name.lower().split()[0], name.lower().split()[-1]
    if {last, last.removesuffix("s")} & _NOT_NAMES or last in cues.HONORIFICS:
        return True
    if _TITLED.match(name):
        return not name.startswith("Mr") and self.is_named(name)
    return first in _NOT_NAMES or self.is_named(name)


def _use(name: str, previous: str, following: str, is_opening: bool) -> ClueKind | None:
    if _TITLED.match(name):
        return "person"
    if previous in _DETERMINERS or previous in _LOCATIVE:
        return "locative"
    if _DOES.match(following) or following[:2] in ("'s", "’s"):
        return "opening" if is_opening else "person"
    return None if is_opening else "word"


def _prose(document: Document, text: str, self: Self) -> Iterator[Clue]:
    is_own = document.role == "primary"
    seen: set[tuple[str, str]] = set()
    # A word that is also used without its capital, as `night` is, is no name here.
    common = set(re.findall(r"\b[a-zß-ÿ]+", text))
    for match in _ARRIVED.finditer(text.replace("_", " ") if is_own else ""):
        if not _TITLED.match(match[1]) and not _is_quoted(text, match.start()):
            yield Clue("", "place", one_line(match[1]), *sentence_at(text, match.start()))
    for match in _NAMED.finditer(text):
        (start, end), parts = match.span(), match[0].split()
        lead = text[max(0, start - 24) : start]
        is_opening = lead.rstrip(" \n_\"“'‘(-—")[-1:] in ".!?:" or lead.rstrip(" ").endswith("\n\n")
        previous = lead.split()[-1].lower() if lead.strip() else ""
        if parts[1:] and parts[0].lower() in _OPENERS:
            start = text.index(parts[1], start + len(parts[0]))
            previous, is_opening = parts.pop(0).lower(), False
        name = " ".join(parts)
        if relation := relation_named(name):  # Mother, as against her mother or a Mother Superior
            is_signature = not text[end : end + 3].strip(" .\n") and "\n" in lead[-8:]
            is_anothers = previous in _DETERMINERS or _ANOTHERS.search(lead)  # his Papa and Mama
            is_theirs = is_own and not is_anothers and not is_signature
            if not is_theirs or name not in _PARENTS or _is_quoted(text, start):
                continue
        elif _is_no_name(name, self):
            continue
        else:
            relation = _stated_relation(text, start, end, ("my", "our") if is_own else ("your",))
        if not name.startswith("Mr") and (sex := sex_shown_by(name)):
            yield Clue(name, "stated sex", sex, *sentence_at(text, start))
        if previous not in _DETERMINERS and (pronoun := _PRONOUN.match(text, end)):
            yield Clue(name, "sex", "M" if pronoun[1] else "F", start, pronoun.end())
        following = text[end : end + 20]
        is_addressed = _ADDRESSED.search(lead) and following.startswith((",", ";", ".", "!"))
        kind = "person" if relation or is_addressed else _use(name, previous, following, is_opening)
        if not kind or (name.lower() in common and not relation):
            continue
        if relation and (name, relation) not in seen:
            seen.add((name, relation))
            yield Clue(name, "relation", relation, *sentence_at(text, start))
        if _BORN.match(text, end) and kind != "locative" and not _is_quoted(text, start):
            span = sentence_at(text, start)
            yield Clue(name, "born", one_line(text[slice(*span)]), *span)
        if (name, kind) not in seen:
            seen.add((name, kind))
            yield Clue(name, kind, "", start, end)


def read_clues(document: Document, text: str, self: Self) -> list[Clue]:
    """Nothing is taken from a third party's words, since `my sister` would be theirs."""
    if document.role not in ("primary", "received"):
        return []
    return [*_letter(document, text, self), *_prose(document, text, self)]
