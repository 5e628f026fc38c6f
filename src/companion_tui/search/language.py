"""A guess at the language of a text, good enough to say when a search cannot work."""

import unicodedata
from collections import Counter

from companion_tui.search.vocabulary import named_lists, words_of

_SCRIPTS = {
    "CYRILLIC": "a language written in Cyrillic",
    "ARABIC": "a language written in Arabic script",
    "DEVANAGARI": "a language written in Devanagari",
    "GREEK": "Greek",
    "HEBREW": "Hebrew or Yiddish",
    "HANGUL": "Korean",
    **dict.fromkeys(("CJK", "HIRAGANA", "KATAKANA"), "Chinese or Japanese"),
}


def language_of(text: str) -> str:
    """Its name, or nothing if the text is too short or too mixed to tell."""
    if not text.isascii():
        letters = [c for c in text[:400] if c.isalpha()]
        scripts = Counter(_SCRIPTS.get(unicodedata.name(c, "?").split()[0], "") for c in letters)
        if letters and (script := scripts.most_common(1)[0][0]):
            return script
    words = words_of(text)
    (second, _), (best, name) = sorted(
        (sum(word in small for word in words), name)
        for name, small in named_lists("grammar").items()
    )[-2:]
    return name if best >= max(2, len(words) / 6) and best > second * 1.3 else ""
