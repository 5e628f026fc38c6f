"""The numbers and names in a sentence, checked exactly. One changed detail is the usual fault."""

import re
from collections.abc import Iterator

from companion_tui.audit import word_forms
from companion_tui.audit.hindsight import NUMBERS
from companion_tui.audit.words import TokenizedText, keys_of

_SCALES = {"dozen": 12, "score": 20, "hundred": 100, "thousand": 1000, "million": 10**6}
_ORDINALS = "third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_VALUES = NUMBERS | {word: value for value, word in enumerate(_ORDINALS.split(), 3)}
_VALUES["twice"] = 2
_LOOSE = re.compile(r"(?i)\b(?:half a|a few|several|some) (?:dozen|hundred|thousand)\b")
_DIGITS = re.compile(r"(\d{1,12})(?:st|nd|rd|th|d|s|lbs?|ft|am|pm)?")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_NOT_NAMES = frozenset(["god", "lord", "heaven", "providence", "almighty"])


def _numbers(keys: list[str]) -> Iterator[tuple[int, int]]:
    """Each number's value and the place of its last word: `twenty-one`, `two hundred and six`."""
    total = group = 0
    for place, key in enumerate([*keys, ""]):
        digits, scale = _DIGITS.fullmatch(key), _SCALES.get(key.removesuffix("s"))
        value = int(digits[1]) if digits else _VALUES.get(key)
        room = 100 if group % 100 == 0 else 10 if group % 10 == 0 and group % 100 >= 20 else 0
        if scale and scale >= 1000:
            total, group = total + (group or 1) * scale, 0
        elif scale and (group or key != "score"):
            group = (group or 1) * scale
        elif value and not digits and (group or total) and value < room:
            group += value
        elif not (key == "and" and room == 100 and group + total):
            if total + group:
                yield total + group, place - 1
            total, group = 0, value or 0


def numbers_in(text: str) -> dict[int, str]:
    """Each number above one, with the word that it counts. "One" is as often a figure of speech."""
    found: dict[int, str] = {}
    for keys in map(keys_of, re.split(r"[,;:.]", _LOOSE.sub("", _THOUSANDS.sub("", text)))):
        counted = [*keys[1:], ""]
        found |= {value: counted[place] for value, place in _numbers(keys) if value > 1}
    return found


def names_in(text: str) -> set[str]:
    """Words that are capitalised for some better reason than their place in the sentence."""
    words, names = TokenizedText(text), set()
    for index, key in enumerate(map(word_forms.bare, words.keys)):
        is_capital = text[words.starts[index]].isupper() and len(key) > 2
        is_plain = word_forms.is_grammar(key) or key in word_forms.word_list("titles")
        is_telling = not words.opens_sentence(index) or _is_subject(words, index)
        if is_capital and is_telling and not is_plain and key not in _NOT_NAMES:
            names.add(key)
    return names


def _is_subject(words: TokenizedText, index: int) -> bool:
    key = word_forms.bare(words.keys[index])
    return not word_forms.is_common(key) and not re.search(r"(?:ly|ing|ed|s|ion|ment|wards?)$", key)


def missing_names(claim: str, record: str) -> list[str]:
    """A name matches its derivatives, as Mexico does Mexican."""
    if not (names := names_in(claim)):
        return []
    known = {word_forms.bare(key) for key in keys_of(record)}
    stems = {key[:5] for key in known if len(key) > 5}
    return sorted(
        name
        for name in names
        if known.isdisjoint([name, f"{name}s", name.removesuffix("s")])
        and not (len(name) > 5 and name[:5] in stems)
    )


def missing_numbers(claim: str, record: str) -> list[int]:
    if not (numbers := numbers_in(claim)):
        return []
    known = numbers_in(re.sub(r"\b(?:both|couple|pair)\b", "two", record))
    return [number for number in numbers if number not in known]


def changed_number(claim: str, passage: str) -> tuple[int, int] | None:
    """The claim's number and the passage's, where the two count the same thing differently."""
    ours, theirs = numbers_in(claim), numbers_in(passage)
    for number, thing in ours.items():
        if number not in theirs and thing and not word_forms.is_grammar(thing):
            for other, counted in theirs.items():
                if counted == thing and other not in ours:
                    return number, other
    return None
