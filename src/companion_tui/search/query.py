"""From a question to what is searched for.

A question names the writer and asks about them; the answer says "I" and has none of the asking.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from companion_tui.base.text import slug
from companion_tui.dates.day import Day
from companion_tui.search.language import language_of
from companion_tui.search.period import Period, read_period
from companion_tui.search.vocabulary import is_unspaced, named_lists, words_of

Courtesy = Literal["", "greeting", "farewell"]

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
# Grammar put right after "you" has become "I", and idioms whose words would lead a search astray.
_PLAINLY = (
    (r"\bdo for a living\b", "work at"),
    (r"\bpass(?:ed)? away\b", "die"),
    (r"\b(?:are|is) I\b", "am I"),
    (r"\bwere I\b", "was I"),
    (r"\bdoes I\b", "do I"),
    (r"\bhas I\b", "have I"),
    (r"\bI(?: are|['’]re)\b", "I am"),
    (r"\bI were\b", "I was"),
    (r"\b(to|for|with|about|at|of|from|on|by) I\b", r"\1 me"),
    (r"\b(ma[dk]es?|g[ai]ves?|sen[dt]s?|pay|paid) I\b", r"\1 me"),
)
_TELL_ME = re.compile(
    r"(?i)^(?:please )?(?:(?:can|could|will|would) you )?(?:please )?"
    r"(?:tell (?:me|us)(?: (?:a bit|a little|more|something))?(?= \w)|talk(?: to me)?(?= about))"
    r"(?: about)? "
)
_GREETING = (
    r"hel+o|hi(?:ya)?|hey(?: there)?|howdy|greetings|good (?:day|morning|afternoon|evening)"
    r"|how (?:are|have) you(?: been| doing| keeping| feeling)?(?: today)?"
    r"|how do you do|how['’]?s it going"
    r"|how are things|(?:it(?:['’]s| is) )?(?:so |very |an? )?(?:\w+) to (?:meet|see|talk to|speak"
    r" (?:to|with)) you(?=\W*(?:$|[.!,]))|who are you|i hope (?:you|i)\b[^.!?]*"
    r"|(?:can|may|could|is it \w+ if|do you mind if) i ask(?: you)?(?: a| some| a few)?"
    r" (?:questions?|things|something)|(?:do|have) you (?:have|got) (?:a \w+|time) to (?:talk|chat)"
)
_FAREWELL = (
    r"(?:good-? ?)?bye(?: for now| now)?|cheers|farewell|"
    r"good ?night|see you(?: \w+)?|take care|good luck|god bless(?: you)?"
    r"|(?:many )?thanks?\b[^.!?,]*|i (?:must|have to|should|need to) (?:be going|go)(?: now)?"
    r"|that(?:['’]s| is) all\b[^.!?,]*|it(?: was|['’]s been| has been) [^.!?,]*(?:you|pleasure)"
)
# A clause of courtesy, with the name of whoever is addressed.
_COURTESY = re.compile(
    rf"(?:^|(?<=[.!?,;]))\s*(?i:(?:(?:oh|well|and|ok(?:ay)?),? )?"
    rf"(?:{_GREETING}|(?P<bye>{_FAREWELL})))"
    rf"(?:,? (?:(?:Mrs?\.|Dr\.|{_CAPITALISED}|sir|madam|there|again|dear) ?){{1,3}})?"
    r"\s*(?:[.!?,;]+|$)"
)
_ASKS = re.compile(
    r"(?i)\w\W*\?|(?:^|[.!,] )(?:wh\w+|how|did|do|does|is|are|was|were|have you|can|could) \w"
    r"|\b(?:tell|describe|explain|about|wonder\w*|know)\b"
)
_PRESENT = re.compile(r"(?i)(?:\w+ ){0,2}(?:do|does|am|is|are|will|would)\b")
_LEANS_BACK = re.compile(
    r"(?i)^\W*(?:and|but|so|then|what about|how about)\b"
    r"|^(?:(?!my )\S+ )*?(?:he|she|him|her|his|they|them|their|else"  # not "my aunt and her dog"
    r"|(?:it|that|this|those|there|then)(?=\W*$))\b"
)


@dataclass(frozen=True)
class Term:
    text: str  # a word, or several that must stand together
    weight: float = 1.0
    is_name: bool = False
    carried: bool = False  # from an earlier question
    also: tuple[str, ...] = ()  # other names for the same person


@dataclass(frozen=True)
class Query:
    terms: tuple[Term, ...]
    phrases: tuple[str, ...]  # neighbouring terms, which count for more when found together
    sentence: str  # as the writer might put it, for the models
    asked: str = ""  # as it was put, less any courtesies and the words for its time
    leans_back: bool = False  # it cannot be understood without the question before
    period: Period | None = None
    courtesy: Courtesy = ""  # when that is all there is to it
    language: str = ""  # empty if it is too short to tell

    @property
    def subjects(self) -> list[Term]:
        return [term for term in self.terms if term.weight == 1]

    @property
    def names_a_subject(self) -> bool:
        return bool(self.subjects)

    @property
    def asks(self) -> bool:
        """Whether it is put as a question, and not as words to look up."""
        return bool(_ASKS.search(self.asked))

    @property
    def is_present(self) -> bool:
        """Whether it is in the present tense."""
        return not self.period and bool(_PRESENT.match(self.sentence))

    @property
    def taken_as_known(self) -> list[Term]:
        """Such as "war" in "the war", where no name or time says which: the latest is meant."""
        if any(term.is_name for term in self.terms) or (self.period and not self.period.is_present):
            return []
        known = {word for lead, word in pairwise(words_of(self.asked)) if lead in ("the", "this")}
        return [term for term in self.subjects if term.text in known]

    @property
    def is_empty(self) -> bool:
        """True for "Why?" or "Go on", which give nothing to look for by themselves."""
        is_slight = not self.terms or (not self.subjects and len(self.sentence.split()) < 4)
        return is_slight and not self.period

    def following(self, earlier: "Query") -> "Query":
        """This question, with the subject of the one before."""
        if not self.names_a_subject:
            return replace(earlier, period=self.period or earlier.period)
        own = {term.text for term in self.terms}
        carried = [
            replace(term, weight=_CARRIED_WEIGHT, carried=True)
            for term in earlier.terms
            if (term.weight == 1 or (term.carried and term.is_name)) and term.text not in own
        ]
        sentence, asked = (
            " ".join([text, *(term.text for term in carried)])
            for text in (self.sentence, self.asked)
        )
        return replace(self, terms=(*self.terms, *carried), sentence=sentence, asked=asked)

    def knowing(self, other_names: Sequence[str]) -> "Query":
        """With other names for the people whom it names."""
        also = tuple(other_names)
        return replace(self, terms=tuple(replace(t, also=also * t.is_name) for t in self.terms))


def _in_first_person(question: str, names: Sequence[str]) -> str:
    name_words = {word for name in names for word in slug(name, 200).split("-")}
    is_one_word = len(name_words) == 1  # then "Mary Seacole" is taken for "Seacole"
    small = named_lists("grammar")["English"] | {"mr", "given", "describe"}
    is_addressed = bool(re.search(r"(?i)\byour?\b", question))

    def own_name(match: re.Match[str]) -> str:
        words = match[1].split()
        opening = words.pop(0) + " " if len(words) > 1 and slug(words[0]) in small else ""
        known = [slug(word) in name_words for word in words if slug(word) not in small]
        if not any(known) or not (all(known) or is_one_word):
            return match[0]
        before, after = match.string[: match.start()], match.string[match.end() :]
        if is_addressed:  # then the name is only called out, or is a namesake's
            is_called = after[:1] == "," if not before else before.endswith(", ")
            return "" if is_called and not opening else match[0]
        return opening + ("my" if match[2] else "I")

    text = _THE_AUTHOR.sub(lambda match: "my" if match[1] else "I", question)
    text = _NAME.sub(own_name, text)
    pronouns = dict(_SECOND_PERSON)
    if text != question and not is_addressed:  # the first "he" or "she" is then the writer
        first = next((word for word in words_of(text) if word in _SHE or word in _HE), "")
        pronouns |= _SHE if first in _SHE else _HE
    text = re.sub(r"\w+", lambda word: pronouns.get(word[0].lower(), word[0]), text)
    for wrong, right in _PLAINLY:
        text = re.sub(wrong, right, text, flags=re.IGNORECASE)
    text = re.sub(r"^, |, (?=\W*$)", "", text)
    return text[:1].upper() + text[1:] if question[:1].isupper() else text


def _without_courtesies(question: str) -> tuple[str, Courtesy]:
    found = list(_COURTESY.finditer(question))
    rest = _COURTESY.sub("", question).strip()
    if not found or _ASKS.search(rest):
        return rest, ""
    return "", "farewell" if any(match["bye"] for match in found) else "greeting"


def read_query(
    question: str,
    names: Sequence[str] = (),
    language: str = "",
    *,
    today: Day | None = None,
    born: Day | None = None,
    earlier: Period | None = None,
) -> Query:
    """`names` are the writer's. `language` is the documents', for a query too short to tell.

    A time is read only given `today`. See `read_period` for `born` and `earlier`.
    """
    question = " ".join(question[-_MOST_CHARACTERS:].split())
    grammar, asking, asked_in = named_lists("grammar"), named_lists("asking"), language_of(question)
    small = grammar.get(asked_in) or grammar["English"] | grammar.get(language, frozenset())
    text, courtesy = _without_courtesies(question)
    text = _TELL_ME.sub("", text)
    period, timeless = read_period(text, today, born, earlier) if today else (None, text)
    asked, timeless = timeless, _in_first_person(timeless, names)
    words = words_of(timeless)
    capitals = re.findall(r"(?<=[a-z,.] )(?<! a )(?<! an )(?<!\w{4}\. )[A-Z][\w'’]+", text)
    proper = set(words_of(" ".join(capitals)))
    general = asking["general"] | asking["titles"] | (asking["doings"] if period else frozenset())
    kept = [i for i, w in enumerate(words) if w not in small and w not in asking["framing"]]
    terms = {
        word: Term(word, _GENERAL_WEIGHT)
        if word in general or is_unspaced(word) or (len(word) == 1 and word in proper)
        else Term(word, 1.0, word in proper)
        for word in (words[i] for i in kept)
    }
    phrases = [" ".join(words[a : b + 1]) for a, b in pairwise(kept) if b - a <= 3]
    phrases += [f"my {words[i]}" for i in kept if i and words[i - 1] == "my"]
    quoted = (" ".join(words_of(quotation)) for quotation in _QUOTED.findall(question))
    for phrase in filter(None, [*quoted, *filter(is_unspaced, phrases)]):
        terms.setdefault(phrase, Term(phrase))
    subjects = sum(term.weight == 1 for term in terms.values())
    is_bare = subjects == 0 and not period and not (terms and {"i", "my"} & set(words))
    return Query(
        tuple(terms.values())[-_MOST_TERMS:],
        tuple(dict.fromkeys(phrases))[-_MOST_TERMS:],
        _in_first_person(text, names) if period and period.is_feast else timeless,
        asked,
        not courtesy and (is_bare or (subjects <= 2 and bool(_LEANS_BACK.match(timeless)))),
        period,
        courtesy,
        asked_in,
    )


def literal_query(text: str) -> Query:
    """Every word as it stands: for "to be or not to be", or the writer's own name."""
    words = words_of(text[:_MOST_CHARACTERS])[:_MOST_TERMS]
    phrases = (" ".join(words),) if len(words) > 1 else ()
    return Query(tuple(map(Term, dict.fromkeys(words))), phrases, text, text)
