"""From a question to what is searched for.

A question names the writer and asks about them; the answer says "I" and has none of the asking.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from companion_tui.base.text import slug
from companion_tui.search.language import language_of
from companion_tui.search.vocabulary import is_unspaced, kin_of, named_lists, words_of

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
_OF_A_LETTER = re.compile(r"(?i)\b(?:letters?|wr[io]te|told|(?:say|said) to|tell (?!me|us))")
# Ways of asking whose words would lead a search astray, and what they come to.
_IDIOMS = (
    (r"\bdo for a living\b", "work"),
    (r"\bwhere (?:do|did|does) I live\b", "where is my house"),
    (r"\b(?:gr[oe]w|growing) up\b", "childhood"),
    (r"\bpass(?:ed)? away\b", "die"),
    (r"\blose an? (child|baby|son|daughter)\b", r"have my \1 die"),
    (r"\bwhere (?:(?:are|were) I|do I come) from\b", "where was I born"),
)
# Words that mark an answer to a kind of question. Its last subject goes in the braces.
_CUES = (
    (r"^who (?:is|was)\b", ("name is {}", "name was {}", "named {}", "{} is", "{} was")),
    (r"^what (?:happened to|became of)\b", ("died", "killed", "married", "gone")),
    (r"^why\b", ("because", "reason", "necessary", "in order")),
    (
        r"\b(?:think|feel|views?|opinions?) (?:of|about|on)\b",
        ("wrong", "evil", "unjust", "wise", "best", "hate", "admire", "my opinion"),
    ),
)
_OWNED = re.compile(
    r"\b(my|i) (?:(?:own|favou?rite|first|ever|not|really|often|still|have|has|any|an?|be|been|get"
    r"|like|enjoy|want to) )*(?=(\w+))"
)


@dataclass(frozen=True)
class Term:
    text: str  # a word, or several that must stand together
    weight: float = 1.0
    kin: tuple[str, ...] = ()
    is_name: bool = False
    carried: bool = False  # from an earlier question
    whose: str = ""  # "my" or "I", if the writer's own thing or doing is asked about


@dataclass(frozen=True)
class Query:
    terms: tuple[Term, ...]
    phrases: tuple[str, ...]  # neighbouring terms, which count for more when found together
    sentence: str  # as the writer might put it, for search by meaning
    leans_back: bool = False  # it cannot be understood without the question before
    cues: tuple[str, ...] = ()  # they tell for a passage that has a term, and are nothing alone
    asks_of_a_letter: bool = False  # so a name in it may be a correspondent's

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
        return replace(self, terms=(*self.terms, *carried), sentence=sentence)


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


def _cues(question: str, terms: Sequence[Term]) -> tuple[str, ...]:
    kinds = [cues for kind, cues in _CUES if terms and re.search(kind, question, re.IGNORECASE)]
    cues = [cue.format(terms[-1].text) for cues in kinds for cue in cues]
    for term in terms:
        leads = {"my": ("my", "our"), "I": ("I", "I was", "I am", "I have", "my"), "": ()}
        cues += [f"{lead} {term.text}" for lead in leads[term.whose]]
    return tuple(cues[:_MOST_TERMS])


def read_query(question: str, names: Sequence[str] = (), language: str = "") -> Query:
    """`names` are the writer's. `language` is the documents', for a query too short to tell."""
    question = " ".join(question[-_MOST_CHARACTERS:].split())
    grammar, asking = named_lists("grammar"), named_lists("asking")
    small = grammar.get(language_of(question) or language, grammar["English"])
    text = _in_first_person(question, names)
    for idiom, plainly in _IDIOMS:
        text = re.sub(idiom, plainly, text, flags=re.IGNORECASE)
    words = words_of(text)
    owners = {word: owner.replace("i", "I") for owner, word in _OWNED.findall(" ".join(words))}
    proper = set(words_of(" ".join(re.findall(r"(?<=[a-z,] )(?<! a )(?<! an )[A-Z][a-z]+", text))))
    kept = [i for i, w in enumerate(words) if w not in small and w not in asking["framing"]]
    terms = {
        word: Term(word, _GENERAL_WEIGHT)
        if word in asking["general"] or word in ("mr", "mrs") or is_unspaced(word)
        else Term(word, 1.0, kin_of(word), word in proper, whose=owners.get(word, ""))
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
        _cues(text, list(terms.values())),
        bool(_OF_A_LETTER.search(question)),
    )


def literal_query(text: str) -> Query:
    """Every word as it stands: for "to be or not to be", or the writer's own name."""
    words = words_of(text[:_MOST_CHARACTERS])[:_MOST_TERMS]
    phrases = (" ".join(words),) if len(words) > 1 else ()
    return Query(tuple(map(Term, dict.fromkeys(words))), phrases, text)
