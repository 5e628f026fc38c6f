"""Notices text that is no language: a PDF's scrambled text layer, or a wrong encoding.

There is no dictionary, so that any language passes. Short texts are given the benefit of the doubt.
"""

import math
import re
import unicodedata

_SAMPLE = 1500  # characters
_SHAPELESS = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]|\(cid:[0-9]+\)")
_MISDECODED = re.compile("[ÃÂÐÑ][\x80-\xbf\u0152-\u0192\u02c6\u02dc\u2013-\u203a\u20ac\u2122]|â€")
_RUN = re.compile(r"(\S)(?: ?\1){2,}")  # kisses, rules and rows of dots
_NUMERAL = re.compile(r"\b(?:[IVXLCDM]+|[ivxlcdm]+)\b")
_SYMBOL = re.compile(r"[#$%&*+<=>@\\^`{|}~]")
_LATIN = re.compile("[a-z]")
# These make 55% to 80% of the languages that use our alphabet, and about 40% of a cipher.
_COMMONEST = re.compile("[etaoinsrlu]")
_COMMONEST_IN_WELSH = re.compile("[aeioywdnrl]")  # the exception: these make about 70% of it
_SMALL_WORDS = " the ", " and ", " of ", " to ", " I ", " in ", " you ", " a "
_FEWEST_LETTERS = 60


def is_garbage(text: str) -> bool:
    middle = max(0, (len(text) - _SAMPLE) // 2)
    sample = text[middle : middle + _SAMPLE]
    if sum(map(sample.count, _SMALL_WORDS)) > 3 + len(sample) / 100:  # plain English, quickly told
        return False
    sample = _RUN.sub(r"\1", sample)
    size = len("".join(sample.split()))
    shapeless = sum(map(len, _SHAPELESS.findall(sample)))
    if shapeless >= 8 and shapeless > size / 5:
        return True
    if size >= _FEWEST_LETTERS and sum(map(str.isalnum, sample)) < size / 2:
        symbols = _SYMBOL.findall(sample)  # a table or a drawing has few kinds of them
        return len(set(symbols)) > 5 and len(symbols) > size / 8
    folded = unicodedata.normalize("NFD", _NUMERAL.sub("", sample).lower())
    letters = len(_LATIN.findall(folded))
    if letters < max(_FEWEST_LETTERS, size / 2):
        return False
    if len(_COMMONEST_IN_WELSH.findall(folded)) > 0.65 * letters:
        return False
    return len(_COMMONEST.findall(folded)) / letters < min(0.5, 0.56 - 1.1 / math.sqrt(letters))


def misdecoded(text: str) -> str:
    """A word such as `GrÃ¼ÃŸe`, which was saved in one encoding and read in another, or ""."""
    found = _MISDECODED.search(text) if not text.isascii() else None
    if found is None:
        return ""
    before, after = text[max(0, found.start() - 15) : found.start()], text[found.end() :][:15]
    return re.split(r"\s", before)[-1] + found[0] + re.split(r"\s", after)[0]
