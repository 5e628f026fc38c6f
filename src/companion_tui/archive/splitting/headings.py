"""Reading who wrote to whom from a heading, and spelling an editor's capitals as a name."""

import re
from functools import lru_cache
from typing import NamedTuple

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.names import looks_like_name, name_parts, words_of
from companion_tui.dates.vocabulary import fold

_KIND = r"""(?P<genre>(?:(?:cipher|private|open|unfinished|from\ a
    |(?:extracts?|copy|draft|fragment|part|portion)\ (?:of|from)\ an?)\ )?
    (?:letter|telegram|de?i?spatch|note|postcard|orders?|instructions|brief|lettre|carta)):?"""
_NAMES_ITS_KIND = re.compile(rf"{_KIND}\ (?:to|from)\ ", re.IGNORECASE | re.VERBOSE)
_LINK = re.compile(r"(?i)(?:^| )(?:to|from|an|à|al?|aux?) |^d[eu] ")
_SAME = re.compile(r"(?i)(?:the )?same|d(?:en|ie|er)selben?|(?:la )?même|(?:la )?mism[oa]")
_FORMS = [
    re.compile(form, re.IGNORECASE | re.VERBOSE)
    for form in (
        rf"(?:{_KIND}\ )?(?:to|an|à|aux?)\ (?P<to>.+?)(?:(?<!written)\ from\ (?P<by>.+))?",
        rf"(?:{_KIND}\ )?(?:from|von|del?|du(?!.*\ to\ ))\ (?P<by>.+?)"
        r"\ (?:to|an|à|aux?|al?)\ (?P<to>.+)",
        rf"(?:{_KIND}\ )?from\ (?P<by>.+)",
        r"(?:de|du|de\ la)\ (?P<by>(?:m\.|mme|mlle|(?:madame|roi|reine|prince|princesse)\b).*)",
        r"(?P<genre>carta|lettre)\ al?\ (?P<to>.+)",
        r"(?P<to>al?\ (?:la\ )?(?:m(?=\.)|mme|mlle|monsieur|madame|sra?|señora?"
        r"|don|doña|su|sa|son|ses|mism[oa])\b.*)",
        rf"(?:{_KIND}\ of\ )?(?P<by>.{{2,60}}?),?\ (?:to|an|à)\ (?P<to>.+)",
    )
]
# A full stop after a whole word ends the name: "TO J. F. SPEED. SPRINGFIELD, May 18".
_END_OF_NAME = re.compile(r"(?<=\w)--|—|[(\[;:]|,? (?i:on|about|concerning|regarding) |\.(?=,? )|$")
_SHOUTED = re.compile(r"(?<!\w)[^\W\d_a-z][^\W\d_]*(?:['’][^\W\d_]+)?\.?")
_ORDINAL_ENDING = re.compile(r"(?<=\d)(?:ST|ND|RD|TH)\b")
_SHORT_FORMS = cues.HONORIFICS | {"gouv", "alex", "thos", "chas", "benj", "messrs", "brig", "secy"}


class Parties(NamedTuple):
    writer: str = ""
    recipient: str = ""
    genre: str = ""
    is_certain: bool = True  # "Hamilton to Jay" has the same shape as "Welcome to Kossuth"


@lru_cache(maxsize=4096)
def parties(heading: str) -> Parties | None:
    if not _LINK.search(heading):
        return None
    match = next(filter(None, (form.fullmatch(heading) for form in _FORMS)), None)
    if match is None:
        return None
    found = {key: value or "" for key, value in match.groupdict().items()}
    writer, recipient = _name(found.get("by", "")), _name(found.get("to", ""))
    is_certain = match.re is not _FORMS[-1]
    if match.re is _FORMS[-2]:
        recipient = recipient.partition(" ")[2]
    if not is_certain and any(fold(word) in cues.GENRES for word in words_of(found["by"])):
        return None
    is_source = cues.PERIODICAL.search(writer) or not looks_like_name(writer)
    if match.re is _FORMS[2] and not found["genre"] and is_source:
        return None  # "From the Boston Advertiser"
    if _is_english_an(heading):
        return None
    return Parties(writer, recipient, in_mixed_case(found.get("genre", "")), is_certain)


def _is_english_an(heading: str) -> bool:
    """`An Address to the People`, as against `An Elise`."""
    match = re.search(r"(?i)(?:^| )an ([aeiou].*)", heading)
    rest = (
        words_of(match[1]) if match and " to " not in heading[: match.start() + 1].lower() else []
    )
    is_named = bool(rest) and rest[0].lower().startswith(("ihre", "eine"))
    is_phrase = len(rest) > 2 or any(fold(word) in cues.GENRES for word in rest)
    return is_phrase and not is_named and not heading.lower().startswith("to ")


def names_its_kind(heading: str) -> bool:
    """`Part of a letter to his sister` is a heading, however much it reads like a sentence."""
    return bool(_NAMES_ITS_KIND.match(heading))


def is_ditto(name: str) -> bool:
    """As in "To the same"."""
    return bool(_SAME.fullmatch(name))


def _name(text: str) -> str:
    for stop in _END_OF_NAME.finditer(text):
        last = fold((words_of(text[: stop.start()]) or [""])[-1])
        if (
            stop[0] != "."
            or (len(last) > 3 and last not in _SHORT_FORMS)
            or _is_surname(text, stop)
        ):
            text = text[: stop.start()]
            break
    text = text.strip(" ,")
    return in_mixed_case(text if re.search(r"\b\w\.$", text) else text.rstrip("."), opens=False)


def _is_surname(text: str, stop: re.Match[str]) -> bool:
    parts = name_parts(text[: stop.start()])
    last = fold(words_of(text[: stop.start()])[-1]) if parts else ""
    return len(parts) > 1 and len(parts[-1]) == 3 and last == parts[-1]


@lru_cache(maxsize=4096)
def in_mixed_case(text: str, *, opens: bool = True) -> str:
    """`TO GENERAL G. B. McCLELLAN` as `To General G. B. McClellan`."""
    text = _ORDINAL_ENDING.sub(lambda match: match[0].lower(), text)
    return _SHOUTED.sub(lambda word: _respelt(word[0], opens and not word.start()), text)


@lru_cache(maxsize=8192)
def _respelt(word: str, is_first: bool) -> str:
    """One word, with the full stop after it if there is one."""
    bare = word.rstrip(".")
    if re.fullmatch(r"M[cC][A-Z]+|[OD]['’][A-Z]+", bare):
        return word[:2].capitalize() + word[2:].capitalize()
    is_initial = len(word) == 2 and len(bare) == 1
    if not word.isupper() or is_initial or re.fullmatch(r"[IVX]+", bare):
        return word
    is_small = bare.lower() in cues.SMALL_WORDS or bare in ("HIS", "HER")
    return word.lower() if is_small and not is_first else word.capitalize()
