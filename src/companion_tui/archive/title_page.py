"""Proposes a book's citation from its Project Gutenberg header and its title page.

A part that cannot be read with some confidence is left empty, since it would be printed.
"""

import re

from companion_tui.archive.citation import SourceCitation, combined
from companion_tui.base.text import one_line

_OPENING = 30_000  # characters; an old Gutenberg licence comes before the title page
_MOST_LINES = 70
_START = re.compile(r"(?im)^\*+ ?(?:START OF TH|END.THE SMALL PRINT)[^*]*\*.*$")
_HEADER = re.compile(r"(?m)^(Title|Author|Editor|Translator)s?: *(.+(?:\n +\S.*)*)")
_EBOOK = re.compile(r"(?i)\[e-?(?:book|text) ?#([0-9]+)\]")
_FIRST_PUBLISHED = re.compile(r"(?m)^Original publication: *(.+): ([^:\n]+?), *([0-9]{4})")
_NUMBER_WORDS = "one two three four five six seven eight nine ten".split()  # noqa: SIM905
_VOLUME = re.compile(
    rf"(?i)[-—,;:. (]{{0,6}}\b(?:vol(?:ume)?|tome|band|deel)\b\.? *([0-9]+|[ivxl]+|"
    rf"{'|'.join(_NUMBER_WORDS)})\b\.?(?: *\(?(?:of|de|von|van) \w+\)?)?\)?"
)
_ORDINALS = {
    "second": "2nd", "2d": "2nd", "2nd": "2nd", "third": "3rd", "3d": "3rd", "3rd": "3rd",
    "fourth": "4th", "fifth": "5th", "sixth": "6th", "new": "new", "revised": "rev.",
}  # fmt: skip
_EDITION = re.compile(rf"(?i)(?:^(?:a )?|[;,] )({'|'.join(_ORDINALS)}) ed(?:ition)?\b\.?")
_CITIES = (
    "London|New York|Boston|Philadelphia|Chicago|Edinburgh|Glasgow|Dublin|Oxford|Cambridge|"
    "Washington|Toronto|Montreal|Sydney|Melbourne|Baltimore|Cincinnati|Hartford|Richmond|"
    "San Francisco|New Haven|Garden City|Manchester|Calcutta|Paris|Bruxelles|Genève|Berlin|"
    "Leipzig|München|Stuttgart|Hamburg|Frankfurt|Weimar|Wien|Zürich|Amsterdam|Leiden|Haarlem|"
    "Madrid|Barcelona|Lisboa|Roma|Milano|Firenze|Torino|Stockholm|Helsinki"
)
_CITY = re.compile(rf"(?i)(?:{_CITIES})(?: (?:and|&) (?:{_CITIES}))?")
_FIRM = re.compile(
    r"(?i)(?:&|\band) (?:co|company|sons?|brothers)\b|\b(?:company|press|sons|verlag|publishers?|"
    r"publishing|librairie|[ée]diteurs?|ltd|limited|cie)\b"
)
_NO_FIRM = re.compile(r"(?i)print|copyright|riverside|electrotyp|norwood|rights|\bby\b|[0-9]")
_PUBLISHED_BY = re.compile(r"(?im)^(?:printed and )?published(?: for .*|\nfor .*)?\sby\s(.*)")
_ADDRESS = re.compile(r"(?i)[0-9]|\b(?:street|st|square|row|lane|avenue|rue|road|piccadilly)\b")
_YEAR = re.compile(r"(?i)1[5-9][0-9]{2}|20[0-9]{2}|M\.?D\.?[CLXVI.]{2,}|MCM[LXVI]*")
_BETWEEN = re.compile(
    r":|(?<![0-9])(?:--|—)|(?:--|—)(?![0-9])|(?<! to)[.,]? (?=(?:1[5-9]|20)[0-9]{2}\.?$)"
)
_COPYRIGHT = re.compile(r"(?i)(?:copyright|©|published)\b[a-z, ]{0,14}(1[6-9][0-9]{2}|20[0-9]{2})")
_ROLES = {
    "editor": r"edited|compiled|selected and arranged|herausgegeben",
    "translator": r"translated|übersetzt|traduit",
}
_KIN = re.compile(r"(?i)^(?:his|her) (?:\w+ )?(?:son|daughter|wife|widow|nephew|niece)\b,? ?")
_NO_NAME = re.compile(r"(?i)\b(?:his|her|the|with|of|in|from|vol\w*)\b|[0-9]")
_END = re.compile(
    r"(?i)(?:table of |detailed )?(?:contents|preface|introduct|foreword|chapter\b|letter [i1]\b|"
    r"inhalt|vorwort|voorwoord|table$)"
)
_SMALL = {"a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "the", "to", "de", "der"}


def from_title_page(text: str, *, is_book: bool) -> SourceCitation | None:
    """Without a Gutenberg header, a title page is sought only in what is known to be a book."""
    opening = text[:_OPENING]
    starts = list(_START.finditer(opening)) if "gutenberg" in opening.lower() else []
    if not starts:
        return _title_page(opening, needs_title=True) if is_book else None
    header = _header(opening[: starts[-1].start()])
    page = _title_page(opening[starts[-1].end() :], needs_title=False)
    citation = combined(header, page)
    if citation:  # Gutenberg lists some editors as authors
        others = {"Various", *f"{citation.editor} and {citation.translator}".split(" and ")}
        authors = citation.author.partition(" and Edited by")[0].split(" and ")
        citation.author = " and ".join(name for name in authors if name not in others)
        if citation.year in citation.title and not (citation.city or citation.publisher):
            citation.year = ""
    return citation


def _header(text: str) -> SourceCitation | None:
    found = {"repository": "Project Gutenberg"}
    for key, value in _HEADER.findall(text):
        first, *more = (line.strip() for line in value.split("\n"))
        if key == "Title":
            found |= title_parts(_whole_title(first, more))
        else:
            names = [*filter(None, [found.get(key.lower())]), first, *more]
            found[key.lower()] = " and ".join(re.sub(r" ?\(.*?\) ?", " ", n).strip() for n in names)
    if ebook := _EBOOK.search(text):
        found["accession"] = f"ebook {ebook[1]}"
    if imprint := _FIRST_PUBLISHED.search(text):
        found |= {"publisher": imprint[2], "year": imprint[3]}
    return SourceCitation.proposed("its Project Gutenberg header", found)


def _whole_title(first: str, more: list[str]) -> str:
    """A further line goes on with the title, or is a subtitle. A long subtitle is left off."""
    rest = " ".join(more)
    if not rest or re.search(r"(?:[,:;]|\b(?:of|and|to|the|from))$", first) or rest[0].islower():
        return f"{first} {rest}".strip()
    is_wanted = len(rest) < 60 and not rest.lower().startswith("edited")
    return f"{first.rstrip('.')}: {rest}" if is_wanted else first


def title_parts(title: str) -> dict[str, str]:
    """The title, and any volume or edition that it names."""
    found, title = {}, one_line(title, 400)
    if edition := _EDITION.search(title):
        found["edition"] = f"{_ORDINALS[edition[1].lower()]} ed."
        title = title[: edition.start()] + title[edition.end() :]
    if (volume := _VOLUME.search(title)) and volume.start():
        found["volume"] = _number(volume[1])
        title = title[: volume.start()]  # what follows is the volume's own title
    return found | {"title": title.strip(" ,;:")}


def _title_page(text: str, *, needs_title: bool) -> SourceCitation | None:
    lines = _page_lines(text)
    found = _imprint(lines)
    for role, verbs in _ROLES.items():
        found[role] = _named_after(verbs, lines)
    for line in lines:
        if edition := _EDITION.match(line):
            found.setdefault("edition", f"{_ORDINALS[edition[1].lower()]} ed.")
        if volume := _VOLUME.fullmatch(line):
            found.setdefault("volume", _number(volume[1]))
    if needs_title:
        if not (found.get("publisher") or found["editor"] or found["translator"]):
            return None  # a place and a year alone are as likely a letter's dateline
        found |= _title_and_author(lines)
    return SourceCitation.proposed("its title page", found)


def _page_lines(text: str) -> list[str]:
    """The short lines before the contents or the first prose, less transcribers' remarks."""
    lines: list[str] = []
    for paragraph in re.split(r"\n\s*\n", re.sub(r"\[[^\[\]]{0,600}\]", "", text[:9000])):
        own = [one_line(line).strip("_*= ") for line in paragraph.split("\n")]
        own = [line for line in own if any(map(str.isalnum, line))]
        if re.search(r"(?i)produced by|prepared by|transcriber|gutenberg|http|e-?text", paragraph):
            continue
        if len(own) > 2 and sum(len(line) > 55 and not line.isupper() for line in own) > 1:
            if len(lines) > 3:
                break
            continue
        for line in own:
            if _END.match(line) and len(lines) > 2:
                return lines
            lines.append(line)
    return lines[:_MOST_LINES]


def _named_after(verbs: str, lines: list[str]) -> str:
    credit = re.compile(rf"(?i)(?:^|and |, )(?:{verbs})\b.{{0,70}}?\b(?:by|von|par)\b(.*)")
    for at in range(len(lines)):
        for size in (1, 2, 3):
            if match := credit.search(" ".join(lines[at : at + size])):
                rest = _KIN.sub("", match[1].strip(" :"))
                name = rest or _KIN.sub("", "".join(lines[at + size : at + size + 1]))
                return _person(name)
    return ""


def _person(words: str) -> str:
    name = re.sub(r"(?: (?:[A-Z]\.){2,})+$", "", words.partition(",")[0]).strip(" .")
    return "" if _NO_NAME.search(name) or not 1 < len(name.split()) < 8 else _cased(name)


def _imprint(lines: list[str]) -> dict[str, str]:
    """The first city that stands alone, the firm beside it, and the year."""
    page = _PUBLISHED_BY.sub(r"\1", "\n".join(lines)).split("\n")
    words = [bare for line in page for cut in _BETWEEN.split(line) if (bare := cut.strip(" .,"))]
    city = next((i for i, piece in enumerate(words) if _CITY.fullmatch(piece)), None)
    near = range(len(words)) if city is None else [city + 1, city - 1, city + 2, city - 2, city - 3]
    names = {i: _firm(words[i]) for i in near if 0 <= i < len(words)}
    firm = next((i for i, name in names.items() if name and _FIRM.search(words[i])), None)
    if city is not None and _is_plain_firm(names.get(city + 1, ""), words[city + 1 :]):
        firm = city + 1
    found = {"publisher": _cased(names[firm])} if firm is not None else {}
    if city is not None:
        found["city"] = _cased(re.split(r"(?i) (?:and|&) ", words[city])[0])
    anchor = city if city is not None else firm
    # Far from an imprint, a lone year may be that of the letters, unless it ends the page.
    after = (
        [line.strip(".") for line in lines[-1:]]
        if anchor is None
        else words[max(anchor - 1, 0) : anchor + 8]
    )
    years = [_number(piece) for piece in after if _YEAR.fullmatch(piece)]
    years += [match[1] for line in lines if (match := _COPYRIGHT.match(line))]
    return found | {"year": years[0]} if years else found


def _firm(piece: str) -> str:
    """The name without its address, or nothing if it is a printer's or a notice."""
    kept = [part for part in piece.split(", ") if not _ADDRESS.search(part)]
    name = re.sub(
        r"(?i)^the |,? (?:limited|ltd|inc|publishers?|[ée]diteurs?)$", "", ", ".join(kept)
    )
    name += "." * name.lower().endswith((" co", " cie"))
    return "" if _NO_FIRM.search(name) or len(name) > 60 else name


def _is_plain_firm(name: str, onward: list[str]) -> bool:
    """True for a bare name, such as John Murray, between the city and an address or a year."""
    is_followed = any(_ADDRESS.search(piece) or _YEAR.fullmatch(piece) for piece in onward[:2])
    is_name = _person(name) and not (_CITY.fullmatch(name) or _YEAR.fullmatch(name))
    return bool(is_name and is_followed)


def _title_and_author(lines: list[str]) -> dict[str, str]:
    credit = re.compile(rf"(?i)by\b|with\b|in \w+ vol|vol\w*\b|{'|'.join(_ROLES.values())}")
    end = next((at for at, line in enumerate(lines[:8]) if credit.match(line)), 0)
    title = " ".join(lines[:end])
    half = title[: len(title) // 2].strip()
    title = half if title == f"{half} {half}" else title  # a half-title comes first
    found = title_parts(_cased(title).rstrip(".")) if end else {}
    if end and (by := re.match(r"(?i)by\b ?(.*)", lines[end])):
        found["author"] = _person(by[1] or "".join(lines[end + 1 : end + 2]))
    return found


def _cased(words: str) -> str:
    """Capitals, as on a title page, become those of a title."""
    if not words.isupper():
        return words
    cased = re.sub(r"[^\W\d_]+(?:['’]S\b)?", lambda word: word[0].capitalize(), words)
    return re.sub(
        r"(?<=\w )\w+(?= )", lambda w: w[0].lower() if w[0].lower() in _SMALL else w[0], cased
    )


def _number(written: str) -> str:
    """In digits, from digits, a word or a Roman numeral."""
    written = written.lower().replace(".", "")
    if written.isdecimal():
        return written
    if written in _NUMBER_WORDS:
        return str(_NUMBER_WORDS.index(written) + 1)
    worth = dict(zip("ivxlcdm", (1, 5, 10, 50, 100, 500, 1000), strict=True))
    values = [worth.get(letter, 1) for letter in written]
    return str(sum(-a if a < b else a for a, b in zip(values, [*values[1:], 0], strict=True)))
