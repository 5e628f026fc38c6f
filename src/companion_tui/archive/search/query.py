"""From a question to what is searched for.

A question names the writer and asks about them; the answer says "I" and has none of the asking.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from companion_tui.archive.search.language import language_of
from companion_tui.archive.search.vocabulary import is_unspaced, kin_of, named_lists, words_of
from companion_tui.base.text import slug

_MOST_CHARACTERS = 2_000
_MOST_TERMS = 40
_GENERAL_WEIGHT = 0.35
_CARRIED_WEIGHT = 0.6
_CAPITALISED = r"[^\W\d_a-zß-ÿ][^\W\d_]*"
_NAME = re.compile(rf"\b((?:(?:Mrs?\.|[A-Z]\.|{_CAPITALISED}) )*{_CAPITALISED})(['’]s\b)?")
_THE_AUTHOR = re.compile(r"(?i)\bthe (?:author|narrator|writer|diarist)\b(['’]s\b)?")
_QUOTED = re.compile(r'["“]([^"“”]+)["”]')
_SECOND_PERSON = {"you": "I", "your": "my", "yours": "mine", "yourself": "myself"}
_SHE = {"she": "I", "her": "my", "herself": "myself"}
_HE = {"he": "I", "his": "my", "him": "me", "himself": "myself"}
_SMALL_TALK = re.compile(
    r"(?i)\b(?:(?:how|who|where) are you|hello|good (?:day|morning|evening))\b"
)
_LEANS_BACK = re.compile(
    r"(?i)^\W*(?:and|but|so|then|what about|how about)\b"
    r"|\b(?:he|she|him|her|his|they|them|their|it|else|(?:that|this|those|there|then)(?=\W*$))\b"
)


@dataclass(frozen=True)
class Term:
    text: str  # a word, or several that must stand together
    weight: float = 1.0
    kin: tuple[str, ...] = ()
    is_name: bool = False
    carried: bool = False  # from an earlier question


@dataclass(frozen=True)
class Query:
    terms: tuple[Term, ...]
    phrases: tuple[str, ...]  # neighbouring terms, which count for more when found together
    sentence: str  # as the writer might put it, for search by meaning
    leans_back: bool = False  # it cannot be understood without the question before

    @property
    def names_a_subject(self) -> bool:
        return any(term.weight == 1 for term in self.terms)

    def following(self, earlier: "Query") -> "Query":
        """This question, with the subject of the one before."""
        if not self.names_a_subject:
            return earlier
        own = {term.text for term in self.terms}
        carried = [
            replace(term, weight=_CARRIED_WEIGHT, carried=True)
            for term in earlier.terms
            if term.weight == 1 and term.text not in own
        ]
        sentence = " ".join([self.sentence, *(term.text for term in carried)])
        return Query((*self.terms, *carried), self.phrases, sentence)


def _in_first_person(question: str, names: Sequence[str]) -> str:
    name_words = {word for name in names for word in slug(name, 200).split("-")}
    is_one_word = len(name_words) == 1  # then "Mary Seacole" is taken for "Seacole"
    small = named_lists("grammar")["English"] | {"mr", "given", "describe"}

    def own_name(match: re.Match[str]) -> str:
        words = match[1].split()
        opening = words.pop(0) + " " if len(words) > 1 and slug(words[0]) in small else ""
        known = [slug(word) in name_words for word in words if slug(word) not in small]
        if not any(known) or not (all(known) or is_one_word):
            return match[0]
        return opening + ("my" if match[2] else "I")

    text = _THE_AUTHOR.sub(lambda match: "my" if match[1] else "I", question)
    text = _NAME.sub(own_name, text)
    pronouns = dict(_SECOND_PERSON)
    if text != question:  # the first "he" or "she" in a question about the writer is the writer
        first = next((word for word in words_of(text) if word in _SHE or word in _HE), "")
        pronouns |= _SHE if first in _SHE else _HE
    return re.sub(r"\w+", lambda word: pronouns.get(word[0].lower(), word[0]), text)


def read_query(question: str, names: Sequence[str] = (), language: str = "") -> Query:
    """`names` are the writer's. `language` is the documents', for a query too short to tell."""
    question = " ".join(question[-_MOST_CHARACTERS:].split())
    grammar, asking = named_lists("grammar"), named_lists("asking")
    small = grammar.get(language_of(question) or language, grammar["English"])
    text = _in_first_person(question, names)
    words = words_of(text)
    proper = set(words_of(" ".join(re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", text))))
    kept = [i for i, w in enumerate(words) if w not in small and w not in asking["framing"]]
    terms = {
        word: Term(word, _GENERAL_WEIGHT)
        if word in asking["general"] or word in ("mr", "mrs") or is_unspaced(word)
        else Term(word, 1.0, kin_of(word), word in proper)
        for word in (words[i] for i in kept)
    }
    phrases = [" ".join(words[a : b + 1]) for a, b in pairwise(kept) if b - a <= 3]
    quoted = (" ".join(words_of(quotation)) for quotation in _QUOTED.findall(question))
    for phrase in filter(None, [*quoted, *filter(is_unspaced, phrases)]):
        terms.setdefault(phrase, Term(phrase))
    sentence = " ".join(w for w in text.split() if w.strip(",?.").lower() not in asking["framing"])
    subjects = sum(term.weight == 1 for term in terms.values())
    leans_back = subjects == 0 or (subjects <= 2 and bool(_LEANS_BACK.search(text)))
    return Query(
        tuple(terms.values())[-_MOST_TERMS:],
        tuple(dict.fromkeys(phrases))[-_MOST_TERMS:],
        sentence,
        leans_back and not _SMALL_TALK.search(question),
    )


def literal_query(text: str) -> Query:
    """Every word as it stands: for "to be or not to be", or the writer's own name."""
    words = words_of(text[:_MOST_CHARACTERS])[:_MOST_TERMS]
    phrases = (" ".join(words),) if len(words) > 1 else ()
    return Query(tuple(map(Term, dict.fromkeys(words))), phrases, text)
