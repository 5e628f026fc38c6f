"""Describing each piece by named features: how it looks, what it says, and where it stands.

The names are the rows of `weights.tsv`. After changing one, run `scripts/fit_splitter.py`.
"""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.names import Self
from companion_tui.archive.splitting.pieces import Piece
from companion_tui.archive.splitting.sections import names_apparatus
from companion_tui.archive.splitting.wording import is_capitals, names_a_genre, unquoted
from companion_tui.dates.vocabulary import words
from companion_tui.dates.written import WrittenDate

PROSE = ("prose", "greeted prose", "signed prose", "postscript", "entry")
_WORD = re.compile(r"[^\W\d_]+")
_YEAR = re.compile(r"1[5-9]\d\d\b")
_CITATION = re.compile(r"\b(?:pp?|vol|Vol|ibid|cf|Cf|MSS?)\. |\bSee |\bpage \d")
_LONGEST_READ = 1500  # characters of a paragraph: enough to hear its voice
_NEARBY = 40  # pieces
_VOCABULARY = {
    "says I": words("i my me myself ich mir mich mein meine je j moi mon mes yo mi ik mijn"),
    "says we": words("we our us wir uns nous notre nosotros wij"),
    "says you": words("you your yours thee thy du dir dich ihnen vous votre tu usted"),
    "says he or she": words("he his him she her himself herself er seine ihm il elle"),
    "speaks of today": words("""today yesterday tomorrow morrow tonight morning night heute gestern
        hier aujourd demain hoy ayer"""),
    "in the present": words("am shall will hope think have can bin habe suis ai"),
    "in the past": words("was had were became war hatte wurde était avait fut"),
    "looks back": words("""afterwards afterward subsequently later period death died career
        eventually später"""),
    "speaks of the papers": words("""following letters correspondence extract extracts writes
        refers referred alludes allusion foregoing preceding addressed dated quoted edition
        published printed manuscript volume chapter reader diary journal briefe lettres"""),
}
_LANDMARKS = {
    "greeted prose": "greeting", "salutation": "greeting", "signed prose": "signature",
    "closing": "signature", "signature": "signature", "address": "address", "number": "number",
    "chapter": "chapter", "apparatus": "apparatus", "footnotes": "footnotes",
}  # fmt: skip


class Look(NamedTuple):
    """What can be said of a piece by itself."""

    form: str
    setting: tuple[str, ...]
    signs: list[str]
    words: frozenset[str]


def look_at(piece: Piece, me: Self) -> Look:
    form, raw = _form(piece), piece.raw
    setting = []
    if piece.is_quoted:
        setting.append("in quotation marks")
    elif raw[0] in "[(":
        setting.append("in brackets" if raw[0] == "[" else "in parentheses")
    if raw[0] == "_" and raw.rstrip(".:, ").endswith("_"):
        setting.append("in italics")
    if is_capitals(piece.plain[:80]):
        setting.append("in capitals")
    if form not in PROSE:
        return Look(form, tuple(setting), list(_signs_of_a_line(piece, me)), frozenset())
    if margin := piece.margin:
        setting.append(f"indented by {min(margin, 8)}")
    text = raw[:_LONGEST_READ] if piece.is_quoted else unquoted(raw[:_LONGEST_READ])
    used = frozenset(_WORD.findall(text.lower()))
    return Look(form, tuple(setting), list(_signs_of_prose(piece, text, used, me)), used)


def _form(piece: Piece) -> str:
    if piece.kind == "prose":
        if piece.greeting:
            return "greeted prose"
        if cues.POSTSCRIPT.match(piece.plain):
            return "postscript"
        return "signed prose" if piece.signature else "prose"
    if piece.signature and piece.kind != "entry":
        return "signature"
    if piece.kind in ("title", "label") and cues.FOOTNOTES.match(piece.plain):
        return "footnotes"
    return "apparatus" if names_apparatus(piece) else piece.kind


def _signs_of_a_line(piece: Piece, me: Self) -> Iterator[str]:
    text = piece.plain
    yield f"ends with {text[-1] if text.endswith((',', '.', ':', ']')) else 'no stop'}"
    yield ("flush", "set in", "set far in")[bisect_right((2, 16), piece.indent)]
    yield ("a word or two", "a few words", "a long line")[bisect_right((14, 60), len(text))]
    if piece.kind == "note" and piece.leads_in:
        yield "introduces a quotation"
    if piece.raw[0] == "#":
        yield "marked as a heading"
    if piece.kind in ("title", "label", "address"):
        if names_a_genre(text):
            yield "names a kind of paper"
        if me.is_mentioned(text):
            yield "names the writer"
        if text[:1].isdigit():
            yield "numbered"


def _signs_of_prose(piece: Piece, text: str, used: frozenset[str], me: Self) -> Iterator[str]:
    raw = piece.raw
    size = ("one line", "short", "middling", "long")[bisect_right((75, 200, 600), len(raw))]
    yield size
    for name, vocabulary in _VOCABULARY.items():
        if count := len(used & vocabulary):
            yield name
            if count > 1:
                yield f"{name}, often"
        elif name == "says I":
            yield f"never says I, {size}"
    if me.is_mentioned(text):
        yield "names the writer"
        if used.isdisjoint(_VOCABULARY["says I"]):
            yield "names the writer, and never says I"
    if _YEAR.search(text, 30 if piece.date else 0):
        yield "names a year"
    if _CITATION.search(text):
        yield "cites a page"
    yield from _signs_of_its_ends(piece)


def _signs_of_its_ends(piece: Piece) -> Iterator[str]:
    raw = piece.raw
    ending = raw[-160:].rstrip("-—_] \n")
    if ending.endswith(":") or raw.endswith(("--", "—", "--]")):
        yield "ends with a colon"
        if cues.WRITES.search(ending) or cues.SAYS.search(ending):
            yield "introduces a quotation"
    elif piece.closes_a_quotation:
        yield "closes its quotation" if piece.is_quoted else "ends by quoting"
    elif piece.is_quoted:
        yield "leaves its quotation open"
    elif ending[-1:].isalpha() or ending.endswith(","):
        yield "ends in mid-sentence"
    if raw[0] == "*" or raw[:2].rstrip(".) ").isdigit():
        yield "starred" if raw[0] == "*" else "numbered"
    if piece.is_run_in:
        yield "run in"
    if cues.CLOSING.search(raw[-60:]):
        yield "ends with a farewell"


def grade(value: float, *steps: float) -> str:
    """A number as the name of the range that holds it."""
    index = bisect_right(steps, value)
    return f"under {steps[index]}" if index < len(steps) else f"{steps[-1]} or more"


def features(row: Sequence[Piece], looks: Sequence[Look]) -> list[list[str]]:
    """Each piece's features, before anything is known of who speaks in this book."""
    found: list[list[str]] = [[look.form] for look in looks]
    for add in (_own, _spacing, _neighbours, _heads, _landmarks, _dates, _settings):
        add(found, row, looks)
    return found


def _group(form: str) -> str:
    return "text" if form in PROSE else "line"


def _own(found: list[list[str]], row: Sequence[Piece], looks: Sequence[Look]) -> None:
    for names, look in zip(found, looks, strict=True):
        group = "text" if look.form in PROSE else look.form
        names += [f"{group}: {sign}" for sign in look.signs]
        names += [f"{group}: {way}" for way in look.setting if not way.startswith("indented")]
        if look.form == "entry":
            names += [f"entry: {sign}" for sign in look.signs if "says I" in sign]


def _spacing(found: list[list[str]], row: Sequence[Piece], looks: Sequence[Look]) -> None:
    """The space above a piece, against what this book leaves above paragraphs and documents."""
    ordinary = _commonest((p.gap for p in row[1:] if p.is_body and len(p.raw) > 75), 1)
    widest = sorted(
        max(piece.gap for piece in row[first : last + 1])
        for first, last in _runs(looks)
        if first and any(p.greeting or (p.date and p.kind != "note") for p in row[first : last + 1])
    )
    usual = min(ordinary + 2, widest[len(widest) // 3]) if widest else ordinary
    book = "spaced" if usual > ordinary else "unspaced"
    for index, (names, piece, look) in enumerate(zip(found, row, looks, strict=True)):
        space = "close" if piece.gap < ordinary else "ordinary" if piece.gap == ordinary else "wide"
        if piece.gap > ordinary and piece.gap >= usual:
            space = "widest" if piece.gap > ordinary + 1 else "as over documents"
        below = row[index + 1].gap if index + 1 < len(row) else 9
        lean = "more" if below > piece.gap else "less" if below < piece.gap else "as much"
        names += (
            f"{_group(look.form)}: space {space}, book {book}",
            f"{look.form}: space {space}, book {book}",
            f"{look.form}: {lean} space below",
        )


def _commonest(values: Iterable[int], default: int) -> int:
    return next((value for value, _ in Counter(values).most_common(1)), default)


def _runs(looks: Sequence[Look]) -> Iterator[tuple[int, int]]:
    """Each run of short lines, from its first to the paragraph below it."""
    first = 0
    for is_prose, run in groupby(looks, lambda look: look.form in PROSE):
        last = first + len(list(run))
        if not is_prose:
            yield first, last
        first = last


_CARRIED = {
    "ends with a colon", "introduces a quotation", "closes its quotation",
    "leaves its quotation open", "ends in mid-sentence", "ends with a farewell",
    "names the writer", "says I", "ends with ,", "ends with :", "speaks of the papers",
}  # fmt: skip


def _neighbours(found: list[list[str]], row: Sequence[Piece], looks: Sequence[Look]) -> None:
    edge = Look("edge", (), [], frozenset())
    above = spoken = edge  # `spoken` passes over notes and rules
    for names, look, below in zip(found, looks, [*looks[1:], edge], strict=False):
        form, group = look.form, _group(look.form)
        names += (f"{form} under {above.form}", f"{form} over {below.form}")
        names += (f"{group} under {above.form}", f"{group} over {below.form}")
        if spoken is not above:
            names.append(f"{group} resumes after {spoken.form}")
        quoted = "quoted " if "in quotation marks" in look.setting else ""
        names += [f"{quoted}{group}, above: {sign}" for sign in spoken.signs if sign in _CARRIED]
        if "introduces a quotation" in spoken.signs and group == "text":
            is_apart = setting_of(look) != setting_of(spoken)
            voice = "says I" if "says I" in look.signs else "never says I"
            names.append(f"introduced, set {'apart' if is_apart else 'alike'}, {voice}")
        if "in quotation marks" in below.setting and not quoted:
            names.append(f"{group} over a quotation")
        if group == "line" and below.form in PROSE:
            names += [f"line, below: {sign}" for sign in below.signs if sign in _CARRIED]
        is_aside = form in ("note", "rule") and "introduces a quotation" not in look.signs
        above, spoken = look, spoken if is_aside else look


def _heads(found: list[list[str]], row: Sequence[Piece], looks: Sequence[Look]) -> None:
    """What else stands in the same run of short lines."""
    for first, last in _runs(looks):
        forms = [look.form for look in looks[first : last + 1]]
        gaps = [piece.gap for piece in row[first : last + 1]]
        for at in range(last - first):
            names, form = found[first + at], forms[at]
            over, under = set(forms[at + 1 : at + 7]), set(forms[max(0, at - 6) : at])
            names += [f"{form}, further down: {other}" for other in over - {"prose"}]
            names += [f"{form}, further up: {other}" for other in under]
            if max(gaps[at + 1 : at + 7], default=0) > gaps[at]:
                names.append("line: a wider space follows")
            if max(gaps[max(0, at - 6) : at], default=0) > gaps[at]:
                names.append("line: a wider space came before")
            if last - first - at > 8:
                names.append("line: in a long list")


def _landmarks(found: list[list[str]], row: Sequence[Piece], looks: Sequence[Look]) -> None:
    """The nearest marks of a letter or a chapter, and whether the book is a diary hereabouts."""
    marks = [
        "address"
        if look.form == "number" and piece.plain[:3].lower() in cues.LETTER
        else _LANDMARKS.get(look.form, "")
        for piece, look in zip(row, looks, strict=True)
    ]
    dated = [p.kind in ("dateline", "entry") and bool(p.date and p.date.day) for p in row]
    finer = [
        mark or ("date" if p.kind in ("dateline", "entry") else "")
        or ("introduction" if "introduces a quotation" in look.signs else "")
        or (look.form if look.form in ("title", "marker", "postscript") else "")
        for mark, p, look in zip(marks, row, looks, strict=True)
    ]  # fmt: skip
    days = [0, *accumulate(dated)]
    letters = [0, *accumulate(m in ("greeting", "address", "signature") for m in marks)]
    signed = marks.count("signature") / (1 + max(marks.count("greeting"), marks.count("address")))
    habit = "mostly signed" if signed > 0.6 else "seldom signed"
    headed = (marks.count("address") + marks.count("number")) / (1 + marks.count("greeting"))
    style = "headed" if headed > 0.6 and len(row) > 12 else "unheaded"
    columns = [_nearest(each, step) for each in (marks, finer) for step in (1, -1)]
    for index, (names, look, *near) in enumerate(zip(found, looks, *columns, strict=True)):
        (after, _), (before, _), (since, distance), (until, ahead) = near
        form, group = look.form, _group(look.form)
        first, last = max(0, index - _NEARBY), min(len(row), index + _NEARBY)
        is_diary = days[last] - days[first] > 1 + 1.5 * (letters[last] - letters[first])
        names += (f"{group} since {after}", f"{group} between {since} and {until}")
        if not days[index + 1] or days[index] == days[-1]:
            names.append(f"{group} {'after the last' if days[index] else 'before the first'} date")
        if group == "text":
            names.append(f"text since {since}, {grade(distance, 2, 4, 10, 30)} back")
            names.append(f"text until {until}, {grade(ahead, 2, 4, 10, 30)} on")
        if form != "prose":
            names.append(f"{form} {'in a diary' if is_diary else 'among letters'}")
            names.append(f"{form} since {after}, book {habit}")
            names.append(f"{form} since {after}, book {style}")
            names.append(f"{form} until {before}")


def _nearest(marks: Sequence[str], step: int) -> list[tuple[str, int]]:
    """For each piece, the last mark before it (or with a step of -1, after it), and how far off."""
    nearest, mark, distance = [], "nothing", 0
    for other in marks[::step]:
        distance += 1
        nearest.append((mark, distance))
        if other:
            mark, distance = other, 0
    return nearest[::step]


def _dates(found: list[list[str]], row: Sequence[Piece], looks: Sequence[Look]) -> None:
    """How full each date is, and how it falls in the order of the dates around it."""
    dated = [(i, p.date) for i, p in enumerate(row) if p.date]
    for index, date in dated:
        parts = [
            n
            for n, has in (("day", date.day), ("month", date.month), ("year", date.has_year))
            if has
        ]
        fullness = " and ".join(parts) or "weekday"
        found[index].append(f"{looks[index].form}: gives {fullness}")
        if date.start > 3:
            found[index].append(f"{looks[index].form}: gives a place")
        if date.until:
            found[index].append(f"{looks[index].form}: gives a span")
    days = [(i, date) for i, date in dated if date.names_a_day and date.month <= 12]
    for at, (index, date) in enumerate(days[1:], 1):
        before, form = days[at - 1][1], looks[index].form
        step = _days_between(before, date)
        found[index].append(f"{form}: days since the last date, {grade(step, -20, 0, 1, 8, 90)}")
        if at + 1 < len(days):
            across = _days_between(before, days[at + 1][1])
            if 0 <= across < 60:
                found[index].append(f"{form}: {'in' if 0 <= step <= across else 'out of'} order")
    latest = 0
    years = [piece.date.year or 0 if piece.date else 0 for piece in row]
    for names, piece, look, year in zip(found, row, looks, years, strict=True):
        latest = year if year > 1000 else latest
        if latest and "names a year" in look.signs:
            ahead = max(map(int, _YEAR.findall(piece.raw))) - latest
            names.append(f"text: its latest year is ahead by {grade(ahead, 0, 1, 3)}")


def _days_between(first: WrittenDate, second: WrittenDate) -> int:
    days = 31 * (second.month - first.month) + second.day - first.day
    if first.year and second.year:
        return days + 372 * ((second.year - first.year + 50) % 100 - 50)
    return (days + 60) % 372 - 60


def setting_of(look: Look) -> tuple[str, ...]:
    return tuple(way for way in look.setting if way != "in capitals")


def _settings(found: list[list[str]], row: Sequence[Piece], looks: Sequence[Look]) -> None:
    """Whether a paragraph is set as those are that plainly belong to a letter or an entry."""
    sure: Counter[tuple[str, ...]] = Counter()
    voices: defaultdict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    prose = [index for index, look in enumerate(looks) if look.form in PROSE]
    is_sure = {
        index: looks[index].form not in ("prose", "postscript")
        or (index > 0 and looks[index - 1].form in ("salutation", "dateline"))
        for index in prose
    }
    for index in prose:
        look = looks[index]
        sure[setting_of(look)] += is_sure[index]
        voices[setting_of(look)].update(("all", *(s for s in look.signs if s in _CARRIED)))
    everywhere = sum(voices.values(), Counter[str]())
    usual = {}
    for setting, voice in voices.items():
        rest = everywhere - voice
        share = sure[setting] / sure.total() if sure.total() else -1
        usual[setting] = [
            f"text: its setting's share of openings, {grade(share, 0, 0.03, 0.2, 0.6)}"
        ]
        for sign in ("says I", "names the writer", "introduces a quotation"):
            if min(rest["all"], voice["all"]) > 3:
                lead = voice[sign] / voice["all"] - rest[sign] / rest["all"]
                usual[setting].append(
                    f"text: its setting {sign} more by {grade(lead, -0.3, -0.1, 0.1, 0.3)}"
                )
    above = opening = prose[0] if prose else 0
    for index in prose:
        setting = setting_of(looks[index])
        found[index] += usual[setting]
        opening = index if is_sure[index] else opening
        for name, other in (("the paragraph above", above), ("the last opening", opening)):
            if other != index:
                change = _change(row[other], row[index])
                found[index].append(
                    f"{'verse' if _is_verse(row[index]) else 'text'}: against {name}, {change}"
                )
        above = above if _is_verse(row[index]) else index


def _is_verse(piece: Piece) -> bool:
    return piece.indent > 1 and len(piece.raw) < 58 * (1 + piece.raw.count("\n"))


def _change(first: Piece, second: Piece) -> str:
    step = second.margin - first.margin
    margin = "set in" if step > 1 else "set out" if step < -1 else "level"
    if first.is_quoted == second.is_quoted:
        return margin
    return f"{margin} and {'quoted' if second.is_quoted else 'unquoted'}"
