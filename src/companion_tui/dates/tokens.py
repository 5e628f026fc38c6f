"""Text as a row of tokens, each with a one-letter kind, so that a date is a pattern of letters.

y year        q two-digit year   Y dual year    n small number   o ordinal     N numeric date
m month       r Republican date  w weekday      s season         f feast       t time of day
D decade      C century          B "BC"         O Old Style      - until       x anything else
a about       ? perhaps          b before       z after          p early, mid or late
"""

import re
from typing import NamedTuple

from companion_tui.dates import vocabulary as v

_TOKEN = re.compile(
    r"""(?=\S)(?:(?=\d)(?:
    (?P<iso>(?<![\d.])(?<!\d,\ )(?<!\d,)[12]\d{3}(?P<mark>[-/._])\d\d?(?P=mark)\d\d?(?!\d))
    |(?P<numeric>(?<![\d.$£/])\d\d?(?P<sep>[-/.])\ ?(?:\d\d?|[IVX]{1,4})(?P=sep)\ ?'?
        (?:[12]\d{3}|\d\d)(?![\d/]|[.:]\d|\ ?[AP]\.?\ ?M\b)
        |(?<=\d{3}/)\d\d?\.\d\d?\.[12]\d{3}\b
        |\d\d?\.?\ [IVX]{1,4}\.?\ [12]\d{3}|(?<![\d.$£/])\d\d?/\d\d?\.?\ (?:[12]\d{3}|\d\d)(?=\.?$))
    |(?P<thousand>(?<=\ de\ )[12]\.\d{3}\b)
    |(?P<time>\d\d?(?:[.:]\ ?\d\d)?\ ?(?:[AP]\.?\ ?M\b|o['’]?\ ?clock|Uhr\b|heures?\b|M\.(?!\ ?\w))
        |\d\d?:\d\d(?::\d\d)?)
    )|(?P<quaker>\d\d?(?:st|nd|rd|th|d)?\.?\ ?mo(?:nth)?\b
        |[a-z]{3,6}(?:st|nd|rd|th)[- ]month(?=,?\ \d))
    |(?P<republican>(?P<name>[^\W\d_]{6,11}),?\ (?:de\ )?(?:l['’])?an\ (?P<an>[IVX]{1,4}|\d\d?)\b)
    |(?P<decade>[12]\d\d(?:0['’]?s\b|0er\b|[-–—_?x]{1,2}(?![\w-])))
    |(?P<dual>1\d{3}(?:/\d\d?|[-–]\d\d?(?!\.?\ (?:de\ )?\w{3,}\.?,?\ \d))(?!\w|[-/.]\d)
        |1\d{3}/1\d{3})
    |(?P<short>['’‘]\d\d\b)
    |(?P<number>\d{1,9})(?P<suffix>\.?[°º]|(?:\^?\{|\^)[a-z]{1,3}\}?|[^\W\d_]{1,4}\b)?
    |(?P<bc>B\.?\ ?C\b(?:\.?E\b)?|v\.\ ?Chr\b|av\.?\ J\.?-?C\b|a\.\ ?(?:de\ )?C\b)
    |(?P<old>O\.\ ?S\b|OS\b|old\ style|a\.\ ?St\b|Julian\b)
    |(?P<skip>A\.?\ ?D\b|N\.\ ?S\b|new\ style|CE\b|n\.\ ?Chr\b|[,._*\[\]()'’])
    |(?P<feast>(?:Christmas|Xmas|Boxing|New\ Year['’]?s)[ -](?:Day|Eve|Night)\b)
    |(?P<spelt>(?:one\ thousand\s+\w+|(?:six|seven|eigh|nine)teen)\s+hundred
        (?:\s+and\s+[a-z]+(?:-[a-z]+)?)?)
    |(?P<compound>(?P<tens>twenty|thirty)[- ](?P<unit>[a-z]+(?:st|nd|rd|th))\b)
    |(?P<word>[^\W\d_]+)(?:(?:['’^]|\^?\{)(?:b?r|b?re|r?y|[glt])\b\}?)?
    |(?P<dash>[-–—]+|[&/])
    |(?P<other>\S))""",
    re.VERBOSE | re.IGNORECASE,
)
_ORDINAL_SUFFIXES = v.words("st nd rd th d er re e eme ten te ter o ro °")
_WORDS: dict[str, tuple[str, int]] = {
    word: (kind, table[word] if isinstance(table, dict) else 0)
    for kind, table in (
        ("", v.FILLER), ("-", v.UNTIL), ("a", v.ABOUT), ("?", v.PERHAPS), ("b", v.BEFORE),
        ("t", v.TIME_OF_DAY), ("z", v.AFTER),
        ("p", v.PART), ("C", v.CENTURY), ("f", frozenset(v.FEAST)),
        ("o", v.ORDINAL), ("s", v.SEASON), ("w", v.WEEKDAY), ("m", v.MONTH),
    )
    for word in table
}  # fmt: skip
_MISREAD_ONE = re.compile(  # "December ll." and "August I, 1861"
    r"(?<=[a-z.] )(?:l[l\d]?|[123]l)(?=[.,]|st\b|th\b)|(?<=[A-Za-z.] )II?(?=(?:st|th)?, 1\d{3})"
)
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[^\W\d_]{3,}")
_DATE_WORDS = {word for word, (kind, _) in _WORDS.items() if kind and kind in "fosmw"} | {
    *v.REPUBLICAN_MONTH, "hundred", "boxing", "year", "years",
}  # fmt: skip
_PLAIN_KINDS = {
    "iso": "N", "numeric": "N", "time": "t", "dual": "Y", "bc": "B", "old": "O", "skip": "",
    "feast": "f", "dash": "-",
}  # fmt: skip


class Token(NamedTuple):
    kind: str
    value: int
    start: int
    end: int
    text: str


def tokens(text: str) -> list[Token]:
    """Every token that matters to a date. Commas, stops and words such as "of" are dropped."""
    found: list[Token] = []
    dropped = ""
    for match in _TOKEN.finditer(_MISREAD_ONE.sub(lambda day: re.sub("[lI]", "1", day[0]), text)):
        kind, value = _read(match)
        if kind == "n" and dropped and v.fold(dropped) in v.DAY_ARTICLES:
            kind = "o"
        elif kind == "z" and text[match.end() : match.end() + 2] in (" [", " ("):
            kind = ""  # "Sunday after [May 11]": the editor has supplied the day itself
        elif kind == "-" and dropped == "." and [t.kind for t in found[-2:]] == ["m", "n"]:
            kind = "x"  # "December 9.--65 miles": the dash ends the date
        dropped = "" if kind else match[0]
        if kind:
            found.append(Token(kind, value, match.start(), match.end(), match[0]))
    return found


def may_hold_a_date(text: str) -> bool:
    """A quick look that spares most lines the tokenizer."""
    return bool(_DIGIT.search(text)) or not _DATE_WORDS.isdisjoint(map(v.fold, _WORD.findall(text)))


def _read(match: re.Match[str]) -> tuple[str, int]:
    group, text = match.lastgroup, match[0]
    if group == "word":
        word = v.fold(match["word"])
        if len(word) < 3 and text.isupper() and match.start() and word not in v.FILLER:
            return "x", 0  # "Washington, D.C." is no circa
        return _WORDS.get(word, ("x", 0))
    if group in _PLAIN_KINDS:
        return _PLAIN_KINDS[group], 0
    if group in ("number", "suffix"):
        return _number(match["number"], v.fold((match["suffix"] or "").strip(".^{}")))
    if group == "thousand":  # "de 1.936"
        return "y", int(text.replace(".", ""))
    if group == "short":
        return "q", int(text[1:])
    if group == "decade":
        return "D", int(text[:3])
    if group == "quaker":
        nth = re.split(r"[- ]|(?<=\d)\D", text)[0]
        month = int(nth) if nth.isdigit() else v.ORDINAL.get(v.fold(nth), 0)
        return ("m", month) if 1 <= month <= 12 else ("x", 0)
    if group == "republican" and (name := v.fold(match["name"])) in v.REPUBLICAN_MONTH:
        year = int(match["an"]) if match["an"].isdigit() else v.roman(v.fold(match["an"]))
        return "r", 100 * year + v.REPUBLICAN_MONTH[name]
    if group == "spelt":
        return _spelt_year(text)
    if group == "compound" and (unit := v.ORDINAL.get(v.fold(match["unit"]), 10)) < 10:
        return "o", v.CARDINAL.get(v.fold(match["tens"]), 0) + unit
    return {"?": "?", "~": "a"}.get(text, "x"), 0


def _number(digits: str, suffix: str) -> tuple[str, int]:
    number = int(digits)
    if digits + suffix in v.MONTH:
        return "m", v.MONTH[digits + suffix]
    if suffix in ("bc", "bce"):
        return "y", 1 - number
    if suffix:
        return "o" if suffix in _ORDINAL_SUFFIXES and len(digits) <= 2 else "x", number
    return "n" if len(digits) <= 2 else "y" if 100 <= number < 3000 else "x", number


def _spelt_year(text: str) -> tuple[str, int]:
    hundreds, _, rest = text.lower().partition("hundred")
    century = sum(
        v.CARDINAL.get(word, 0) for word in hundreds.replace("one thousand", "ten").split()
    )
    return "y", 100 * century + sum(v.CARDINAL.get(word, 0) for word in re.split(r"\W+", rest))
