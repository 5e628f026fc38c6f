"""English word forms: spellings, inflections, derivations, and which words are commonplace."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

DATA = Path(__file__).with_name("lexicon")
ANY_POSSESSIVE, ANY_OBJECT = "0possessive", "0object"
_POSSESSIVES = frozenset(["my", "your", "his", "her", "its", "our", "their", "thy", "one's"])
_OBJECTS = frozenset(["me", "you", "him", "her", "it", "us", "them", "thee", "one"])
_SPELLINGS = re.compile(
    r"(?<=\w{3}[iy])s(?=(?:e[dsr]?|ers|ing|ations?|ational)$)|(?<=\w{2}o)u(?=r(?:$|[^cnst]|s$))"
    r"|(?<=\w)[ao](?=e(?:m[aio]|sth|di|ol|col|t[aiu]|val|str|soph|a$|uv))|(?<=\w{3})tre(?=s?$)"
)
_RESPELT = {"s": "z", "tre": "ter"}
_NEEDS_DOUBLING = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]")  # "caring" is not from "car"
_PREFIX = re.compile(
    r"anti|non|post|pre|pro|neo|un|re|de|hyper|over|under|counter|super|ultra|multi|semi|pseudo"
)
# An ending, and the endings of the words that it may have been formed from.
_SUFFIXES = {
    "ally": ("", "al"), "ly": ("",), "ness": ("",), "less": ("",), "like": ("",),
    "able": ("", "e"), "ability": ("", "e", "able"), "ization": ("", "ize"), "ize": ("", "e", "y"),
    "ist": ("", "ism", "y"), "ism": ("", "ist"), "istic": ("ism", "ist"), "ical": ("ic", "y"),
    "ic": ("", "ia"), "al": ("",), "ian": ("",), "esque": ("",), "ish": ("",), "er": ("", "e"),
}  # fmt: skip
_SHORTEST_ROOT = 6


def sections(path: Path) -> Iterator[tuple[str, str]]:
    """Each line of a lexicon file, with the `[section]` that it stands under."""
    section = ""
    for line in map(str.strip, path.read_text(encoding="utf-8").splitlines()):
        if line.startswith("[") and line.endswith("]"):
            section = line[1:-1]
        elif section and line and not line.startswith("#"):
            yield section, line


@cache
def word_list(name: str) -> frozenset[str]:
    lines = (line for section, line in sections(DATA / "common.txt") if section == name)
    return frozenset(" ".join(lines).split())


@cache
def _irregular() -> dict[str, str]:
    verbs = (verb.split("/") for verb in word_list("irregular"))
    return {form: forms[0] for forms in verbs for form in forms[1:]}


def present(word: str) -> str:
    """`buy` for `bought`. A regular word is left as it is."""
    return _irregular().get(word, word)


@cache
def _tenses() -> dict[str, list[str]]:
    return {forms[0]: forms for forms in (verb.split("/") for verb in word_list("irregular"))}


def tenses(word: str) -> list[str]:
    """`buy` and `bought` for either of them. A regular word stands alone."""
    return _tenses().get(present(word), [word])


def bare(key: str) -> str:
    return key.removesuffix("'s")


@lru_cache(maxsize=32_768)
def respell(key: str) -> str:
    """One spelling for -ise and -ize, -our and -or, -re and -er, and the like."""
    return _SPELLINGS.sub(lambda match: _RESPELT.get(match[0], ""), key.replace("'", ""))


def _uninflected(word: str) -> Iterator[str]:
    if word in _irregular():
        yield _irregular()[word]
    if word.endswith(("ies", "ied")):
        yield word[:-3] + "y"
    if word.endswith(("ses", "xes", "zes", "ches", "shes", "oes")):
        yield word[:-2]
    if word.endswith("s") and not word.endswith("ss"):
        yield word[:-1]
    if word.endswith("men"):
        yield word[:-3] + "man"
    if (stem := word.removesuffix("ed" if word.endswith("ed") else "ing")) != word:
        yield stem + "e"
        if not _NEEDS_DOUBLING.fullmatch(stem):
            yield stem
        if stem[-2:-1] == stem[-1:]:
            yield stem[:-1]


@lru_cache(maxsize=32_768)
def bases(key: str) -> tuple[str, ...]:
    """The word itself, and then each word of which it may be an inflection."""
    forms = [key, bare(key), *(base for base in _uninflected(bare(key)) if len(base) > 1)]
    forms += [ANY_POSSESSIVE] * (key in _POSSESSIVES) + [ANY_OBJECT] * (key in _OBJECTS)
    return tuple(dict.fromkeys(map(respell, forms)))


def roots(key: str) -> Iterator[str]:
    """Words from which this one may have been derived: `unsustainably` gives `sustainable`."""
    for word in bases(key):
        stems = [word]
        if (prefix := _PREFIX.match(word)) and len(word) - prefix.end() >= _SHORTEST_ROOT:
            stems.append(word[prefix.end() :])
            yield stems[-1]
        for stem in stems:
            for suffix, endings in _SUFFIXES.items():
                if stem.endswith(suffix):
                    found = (stem[: -len(suffix)] + ending for ending in endings)
                    yield from (root for root in found if len(root) >= _SHORTEST_ROOT)
            if stem.endswith("bly"):
                yield stem[:-1] + "e"


def is_grammar(key: str) -> bool:
    return bare(key) in word_list("grammar")


@lru_cache(maxsize=32_768)
def is_common(key: str) -> bool:
    return is_grammar(key) or any(base in _respelt_common() for base in bases(key))


@cache
def _respelt_common() -> frozenset[str]:
    return frozenset(map(respell, word_list("common")))
