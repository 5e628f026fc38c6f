"""A family tree in GEDCOM, as facts. Each is dated by the last birth or marriage it depends on."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from companion_tui.archive import limits
from companion_tui.archive.readers.encoding import decode
from companion_tui.base.errors import InputError
from companion_tui.base.files import explained, read_bytes
from companion_tui.base.text import one_line
from companion_tui.dates.day import DAWN, MONTHS, NEVER
from companion_tui.dates.historical import HistoricalDate
from companion_tui.persona.people.corrections import Entry, Kind
from companion_tui.persona.people.kinship import with_sex
from companion_tui.persona.people.names import read_name
from companion_tui.persona.persona import Persona

MOST_BYTES, MOST_RELATIVES = 50 * limits.MB, 2_000
_LINE = re.compile(r"\s*(\d{1,2}) +(?:(@[^@]+@) +)?(\w+)(?: (.*))?", re.ASCII)
_DAY = r"(?:(?:(\d{1,2}) )?([A-Z]{3})[A-Z]* )?(\d{3,4})(/\d\d)?"
_MONTHS = [month[:3].upper() for month in MONTHS]
_EXPORT_AGAIN = "Export the tree again from your family history program, as GEDCOM in UTF-8."
# The steps from the persona to a relative: to a parent, sibling, child or spouse.
_PATHS = {
    "p": "parent", "m": "spouse", "c": "child", "s": "sibling", "pp": "grandparent",
    "cc": "grandchild", "ps": "aunt or uncle", "sc": "niece or nephew", "mp": "parent-in-law",
    "cm": "child-in-law", "sm": "sibling-in-law", "ms": "sibling-in-law", "psc": "cousin",
    "ccc": "great-grandchild",
}  # fmt: skip
# ANSEL, GEDCOM's old alphabet, puts an accent before its letter.
_ANSEL = dict(zip(b"\xa1\xa2\xa5\xb1\xb2\xb5\xcf", "ŁØÆłøæß", strict=True)) | dict(
    zip(
        b"\xe1\xe2\xe3\xe4\xe8\xe9\xea\xf0",
        "\u0300\u0301\u0302\u0303\u0308\u030c\u030a\u0327",
        strict=True,
    )
)
_Date = HistoricalDate | None


@dataclass(eq=False, slots=True)
class _Node:
    tag: str
    value: str = ""
    children: list["_Node"] = field(default_factory=list)

    def all(self, *tags: str) -> list["_Node"]:
        return [child for child in self.children if child.tag in tags]

    def text(self, tag: str) -> str:
        return next((child.value for child in self.all(tag)), "")

    def date(self, *events: str) -> _Date:
        dates = (read_date(e.text("DATE")) for tag in events for e in self.all(tag))
        return next(filter(None, dates), None)


@dataclass(frozen=True)
class Tree:
    entries: list[Entry]
    relatives: int
    others: int  # too distant, or unrelated


def read_date(text: str) -> _Date:
    """None for a date that cannot be read, or is in another calendar."""

    def point(words: str) -> str:
        match = re.fullmatch(_DAY, words)
        if not match:
            raise ValueError(words)
        month = f"-{_MONTHS.index(match[2]) + 1:02}" if match[2] else ""
        return f"{int(match[3]) + bool(match[4]):04}{month}" + (
            f"-{int(match[1]):02}" if match[1] else ""
        )

    text = re.sub(r"@#DGREGORIAN@|GREGORIAN|\(.*\)|\.", "", text.upper())
    word, _, rest = (text := " ".join(text.split())).partition(" ")
    try:
        if word in ("BET", "FROM") and (ends := re.split(" (?:AND|TO) ", rest))[1:]:
            return HistoricalDate(f"{point(ends[0])}/{point(ends[1])}")
        forms = {"BEF": "../{}", "TO": "../{}", "AFT": "{}/..", "FROM": "{}", "INT": "{}"}
        forms |= dict.fromkeys(("ABT", "ABOUT", "CAL", "EST"), "{}~")
        return HistoricalDate(forms[word].format(point(rest)) if word in forms else point(text))
    except ValueError:
        return None


def _decoded(content: bytes) -> str:
    if re.search(rb"1 CHAR ANSEL", content[:4000]):
        text = "".join(_ANSEL.get(byte, "\ufffd") if byte > 127 else chr(byte) for byte in content)
        return unicodedata.normalize("NFC", re.sub("([\u0300-\u036f]+)(.)", r"\2\1", text))
    return decode(content).text.replace("\xa0", " ")  # as after a trip through a web page


def _records(path: Path) -> dict[str, _Node]:
    with explained("read", path):
        size = path.stat().st_size
    if size > MOST_BYTES:
        raise InputError(
            f"{path.name} has {size:,} bytes, and the limit is {MOST_BYTES:,}.",
            "Export only the persona's near relatives.",
        )
    if not (content := read_bytes(path)):
        raise InputError(f"{path.name} is empty.", _EXPORT_AGAIN)
    if not re.match(rb"\W*0 +HEAD", content[:200].replace(b"\0", b"")):
        raise InputError(f"{path.name} is not GEDCOM: it does not begin “0 HEAD”.", _EXPORT_AGAIN)
    records: dict[str, _Node] = {}
    parents: list[_Node] = []
    for number, line in enumerate(re.split(r"\r\n?|\n", _decoded(content).lstrip("\ufeff")), 1):
        if not (match := _LINE.fullmatch(line)):
            continue  # programs leave the line breaks in notes
        if (level := int(match[1])) > len(parents):
            if parents and parents[-1].tag in ("NOTE", "CONT", "CONC", "TEXT"):
                continue
            raise InputError(f"{path.name} is damaged at line {number:,}.", _EXPORT_AGAIN)
        node = _Node(match[3].upper(), one_line(match[4] or "", 200))
        if level:
            parents[level - 1].children.append(node)
        else:
            records[match[2] or node.tag] = node
        parents[level:] = [node]
    if "TRLR" not in records:
        raise InputError(f"{path.name} is cut short: it does not end “0 TRLR”.", _EXPORT_AGAIN)
    return records


def _name(node: _Node) -> str:
    return one_line(re.sub(r'/|"[^"]*"|\([^)]*\)', " ", node.text("NAME")))


def _surname(node: _Node) -> str:
    return [*node.text("NAME").split("/"), ""][1].strip()


def _latest(*dates: _Date) -> _Date:
    """None if any is unknown, since that one may be later."""
    known = [date for date in dates if date and date.latest != NEVER]
    return max(known, key=lambda date: date.latest) if len(known) == len(dates) else None


class _Family:
    def __init__(self, records: dict[str, _Node]) -> None:
        self.people = {key: node for key, node in records.items() if node.tag == "INDI"}
        self._as_child: dict[_Node, list[_Node]] = {}
        self._as_spouse: dict[_Node, list[_Node]] = {}
        for family in (node for node in records.values() if node.tag == "FAM"):
            for child in self._members(family, "CHIL"):
                self._as_child.setdefault(child, []).append(family)
            for spouse in self._members(family, "HUSB", "WIFE"):
                self._as_spouse.setdefault(spouse, []).append(family)

    def _members(self, family: _Node, *tags: str) -> list[_Node]:
        return [self.people[m.value] for m in family.all(*tags) if m.value in self.people]

    def step(self, person: _Node, step: str) -> Iterator[tuple[_Node, list[_Date]]]:
        """Each relative of that kind, with what had to happen for them to be so."""
        families = (self._as_child if step in "ps" else self._as_spouse).get(person, [])
        for family in families:
            for other in self._members(family, *(["HUSB", "WIFE"] if step in "pm" else ["CHIL"])):
                if other is person:
                    continue
                if step == "m":
                    yield other, [family.date("MARR")]
                    continue
                child = person if step == "p" else other
                is_adopted = child.all("ADOP") or any(
                    link.text("PEDI").lower() not in ("", "birth") for link in child.all("FAMC")
                )
                born = [] if step == "p" else [child.date("BIRT", "CHR", "BAPM")]
                yield other, born + [child.date("ADOP")] * bool(is_adopted)

    def relatives(self, own: _Node, born: _Date) -> dict[_Node, tuple[str, _Date]]:
        # A parent is older than the persona, but a relative may be born or married in at any time.
        reached: dict[str, dict[_Node, list[_Date]]] = {"": {own: [born] if born else []}}
        found: dict[_Node, tuple[str, _Date]] = {}
        for path, relation in _PATHS.items():
            reached[path] = {
                other: [*dates, *more]
                for person, dates in reached[path[:-1]].items()
                for other, more in self.step(person, path[-1])
            }
            for other, dates in reached[path].items():
                if other is not own:
                    known = _latest(*dates) if dates else None
                    found.setdefault(other, (with_sex(relation, other.text("SEX")), known))
            if len(found) > MOST_RELATIVES:
                raise InputError(
                    f"The tree gives over {MOST_RELATIVES:,} near relatives.", _EXPORT_AGAIN
                )
        return found

    def facts(self, person: _Node, known: _Date) -> Iterator[tuple[Kind, str, _Date]]:
        events: list[tuple[Kind, _Date]] = [
            ("born", person.date("BIRT")),
            ("died", person.date("DEAT")),
        ]
        yield from ((kind, date.words(), _latest(known, date)) for kind, date in events if date)
        for spouse, (date,) in self.step(person, "m"):
            if date:
                yield (
                    "married",
                    f"{_name_before(spouse, person)}, {date.words()}",
                    _latest(known, date),
                )
        for node in person.all("OCCU", "RESI"):
            if (
                value := node.value
                if node.tag == "OCCU"
                else node.text("PLAC") or node.text("ADDR")
            ):
                when = read_date(re.sub(r"(?i)^(FROM .*) TO .*", r"\1", node.text("DATE")))
                yield "work" if node.tag == "OCCU" else "home", value, _latest(known, when)

    def names(self, person: _Node, known: _Date) -> Iterator[tuple[Kind, str, _Date]]:
        """A wife who is listed under her husband's surname has it only from the marriage."""
        marriages = list(self.step(person, "m")) if person.text("SEX") != "M" else []
        weddings = {_surname(spouse): date for spouse, (date,) in marriages if _surname(spouse)}
        name, surname = _name(person), _surname(person)
        if surname in weddings:
            yield "name", _given(person) or "?", known
        yield "name", name, _latest(known, weddings[surname]) if surname in weddings else known
        for node in person.all("NAME"):
            for married in (node.text("_MARNM").strip("/"), _surname(_Node("", children=[node]))):
                if married != surname and married in weddings:
                    yield "name", f"{_given(person)} {married}", _latest(known, weddings[married])
            for nickname in [node.text("NICK"), *re.findall('"([^"]+)"', node.value)]:
                if nickname:  # nothing says since when, and it may be Grandad
                    yield "nickname", nickname, None


def _given(person: _Node) -> str:
    return one_line(re.sub(r'/.*|"[^"]*"|\([^)]*\)', " ", person.text("NAME")))


def _name_before(spouse: _Node, person: _Node) -> str:
    """By given name alone where the surname could be from a later marriage."""
    is_safe = spouse.text("SEX") == "M" or _surname(spouse) == _surname(person)
    return (_name(spouse) if is_safe else _given(spouse)) or "somebody"


def _find_persona(family: _Family, persona: Persona, typed: str, file: str) -> _Node:
    if node := family.people.get(f"@{typed.strip('@')}@"):
        return node
    wanted = [read_name(name) for name in ([typed] if typed else persona.profile.all_names)]
    found = {}
    for key, node in family.people.items():
        listed = [
            _name(node),
            *(f"{_given(node)} {_surname(s)}" for s, _ in family.step(node, "m")),
        ]
        for name in map(read_name, listed[: 1 if node.text("SEX") == "M" else None]):
            if any(own.parts[1:] and own.could_mean(name) for own in wanted):
                found[key] = node
    if (born := persona.profile.born) and len(found) > 1:
        found = {
            key: node
            for key, node in found.items()
            if (date := node.date("BIRT")) and abs(date.latest.year - born.latest.year) <= 1
        } or found
    if len(found) == 1:
        return next(iter(found.values()))
    listing = "; ".join(
        f"{key.strip('@')} {_name(node)}"
        for key, node in list((found or family.people).items())[:5]
    )
    raise InputError(
        f"{file} has {len(found) or 'no'} people called {typed or persona.name}.",
        f"Say which person is the persona, by name or id: {listing}." if listing else _EXPORT_AGAIN,
    )


def read_tree(path: Path, persona: Persona, which: str = "", *, private: bool = False) -> Tree:
    """The persona's near relatives. `which` picks out the persona, if their name does not."""
    family = _Family(_records(path))
    own = _find_persona(family, persona, which, path.name)
    born = own.date("BIRT") or persona.profile.born
    relatives = family.relatives(own, born)
    relatives = {n: tie for n, tie in relatives.items() if read_name(_name(n)).parts}
    always = HistoricalDate(f"{DAWN.year}")
    stated = [("", fact) for fact in family.facts(own, always) if fact[0] != "died"]
    namesakes, seen = Counter(read_name(_name(node)) for node in relatives), Counter[object]()
    for node, (relation, known) in relatives.items():
        seen[name := read_name(handle := _name(node))] += 1
        handle += f" #{seen[name]}" * (namesakes[name] > 1)
        tie: tuple[Kind, str, _Date] = ("relation", relation, known)
        stated += [
            (handle, f) for f in (*family.names(node, known), tie, *family.facts(node, known))
        ]
    entries = [
        Entry(
            person=handle,
            kind=kind,
            value=value,
            known_from=date,
            source=path.name,
            private=private,
        )
        for handle, (kind, value, date) in stated
    ]
    return Tree(entries, len(relatives), len(family.people) - len(relatives) - 1)
