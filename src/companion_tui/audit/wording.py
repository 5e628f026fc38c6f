"""Whether words in a text are really a lexicon's term: by their spacing, case and accents."""

import re
from itertools import accumulate

from companion_tui.audit import word_forms
from companion_tui.audit.words import Words, fold, keys_of

_OPEN_GAP = re.compile(r"""[\s\-‐‑–\u00ad_*"“”'‘’]{0,12}""")


def breaks_fit(term: Words, parts: list[str], text: Words, first: int, used: list[str]) -> bool:
    """Open, hyphenated and closed forms are one, but `drop out` is not `dropout`."""
    term_breaks = dict(zip(accumulate(map(len, parts[:-1])), range(1, len(parts)), strict=True))
    telling = sum(not word_forms.is_grammar(part) for part in parts)
    for index, at in enumerate(accumulate(map(len, used[:-1])), first + 1):
        gap, place = text.gap(index), term_breaks.pop(at, None)
        is_long = len(parts) > 4 or (gap == ", " and telling > 2)
        is_punctuated = place and (gap.strip() in term.gap(place) or is_long)
        if not _OPEN_GAP.fullmatch(gap) and not is_punctuated:
            return False
        if "\n\n" in gap:
            return False
        pair = text.keys[index - 1 : index + 1]
        if not text.is_joined(index):
            is_tight = place is None or all(map(term.is_joined, range(1, len(term))))
            is_particle = len(parts) < 3 and any(map(word_forms.is_grammar, pair))
            if is_tight and (is_particle or all(map(word_forms.is_common, used))):
                return False  # "drop out", "his mind set on it", "on a large scale"
        if place is None and (min(map(len, pair)) < 2 or pair[0] != used[index - first - 1]):
            return False
    return not term_breaks or len("".join(parts)) > 4


def case_fits(term: Words, text: Words, first: int, stop: int) -> bool:
    written = [text.written(index) for index in range(first, stop)]
    wanted = [term.written(index) for index in range(len(term))]
    if len(wanted) != len(written):
        wanted, written = ["".join(wanted)], ["".join(written)]
    if len(wanted) > 2 and wanted[0] in ("The", "A", "An"):
        wanted, written = wanted[1:], written[1:]
    is_particular = len(wanted) > 1 and any(
        have[0].isupper() and not word_forms.is_common(fold(have)) for have in written
    )
    for want, have in zip(wanted, written, strict=True):
        if is_particular and fold(want) in word_forms.word_list("generic"):
            continue  # "the Dreyfus affair"
        capitals = len(want) if want.isupper() or len(want) < 3 else 1
        pairs = zip(want[:capitals], have, strict=False)
        if any(ours.isupper() and theirs.islower() for ours, theirs in pairs):
            return False
    return True


def accents_fit(term: str, written: str) -> bool:
    """`detente` is `détente`, but `attached` is not from `attaché`, nor is `même` a meme."""
    if term.isascii():
        return written.replace("’", "").isascii() or term[0].isupper()
    return not written.isascii() or keys_of(term) == keys_of(written.removesuffix("s"))
