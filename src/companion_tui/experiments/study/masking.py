"""Taking out of an answer what would give its condition away, and warning of what is left."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from companion_tui.base.text import count, for_display, one_line
from companion_tui.experiments.study.answers import StudyState, UnitAnswer
from companion_tui.experiments.study.conditions import right_guess
from companion_tui.experiments.study.seal import Seal
from companion_tui.experiments.study.units import BIOGRAPHY_LABEL
from companion_tui.prompt.contents import describe

_CITATION_MARKS = re.compile(
    r"^[ \t]*\[\^?\w{1,12}\]:.*"  # a footnote's own line
    r"|^[ \t*_#]*(?:sources?|references?|citations?)[*_]*:.*(?:\n[ \t]*(?:[-•*\[]|\d+\.).*)*"
    r"| ?(?:\[\d{1,3}(?:[,–-] ?\d{1,3})*\](?:\([^)\s]{0,200}\))?|\[\^[^\]\s]{1,40}\]"
    r"|(?<!\w)\(\d{1,2}(?:[,–-] ?\d{1,2})*\)|【[^】\n]{0,80}】|[⁰¹²³⁴⁵⁶⁷⁸⁹†‡]+"
    r"|[<‹]sup>.{0,80}?[<‹]/sup>"
    r"|[\[(](?:see )?(?:source|doc|document|excerpt|cite|ref)s?\.? ?[:#\d][^\])\n]{0,120}[\])]"
    r"|\[(?:source|document|excerpt|interpretation)s?\]"
    r"|[<‹]/?(?:document|excerpt|interpretation|people|cite|sup)\b[^>\n]{0,80}>)",
    re.IGNORECASE | re.MULTILINE,
)
_INSIDE = r"(?:[^\[\]()\n]|[\[(][^\[\]()\n]{0,300}[\])]){1,400}"  # with one level of nesting
_ASIDE = re.compile(rf" ?(?:\[{_INSIDE}\]|\({_INSIDE}\))")
_POINTING = frozenset(["see", "cf", "source", "sources", "from", "document", "excerpt", "and"])
_MOST_BESIDE_A_LABEL = 4  # words; with more, the aside is taken for the speaker's own
_MARKDOWN = re.compile(r"\*+(?=\S)|(?<=\S)\*+|^#{1,6} |^> ?", re.MULTILINE)
_ONE_TYPOGRAPHY = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'"})
_ASSISTANTS = ("ChatGPT", "OpenAI", "Anthropic")
_UNNAMED = "[a name]"
# Each with the number of answers that must have it before it is a pattern and not a chance.
_MARKS = {
    "square brackets": (r"\[", 1),
    "tags or links": (r"[<‹]/?\w+>|https?://", 1),
    "talk of what it was given": (
        r"(?i)\b(?:excerpts?|your own words|account of (?:your|my) life|as an AI|language model"
        r"|the (?:documents?|material|passages?|specification|interpretation|biography))\b",
        1,
    ),
    "quotation marks": ('"', 2),
    "parentheses": (r"\(", 2),
    "lists": (r"(?m)^(?:[-•]|\d+\.) ", 2),
    "dashes": ("—|--", 3),
    "years": (r"\b(?:1\d|20)\d\d\b", 3),
    "emoji": ("[\u2600-\u27bf\U0001f300-\U0001faff]", 1),
}


@dataclass(frozen=True)
class Labels:
    """How sources were introduced to the model, in the one typography that a rater sees."""

    names: Sequence[str] = ()  # titles, and words such as "your own words"
    dates: Sequence[str] = ()
    headings: Sequence[str] = ()  # a title with all that followed it


def _plain(texts: Iterable[str]) -> list[str]:
    found = {one_line(_MARKDOWN.sub("", text)).translate(_ONE_TYPOGRAPHY) for text in texts}
    return sorted(found - {""}, key=lambda text: (-len(text), text))


def labels_sent(state: StudyState) -> Labels:
    """Those of every unit together, so that answers are treated alike in every condition."""
    units, persona = state.seal.units, state.study.persona
    ids = {sent.document for unit in units if unit.condition != "biography" for sent in unit.sent}
    documents = [document for name in ids if (document := persona.document(name))]
    pairs = {BIOGRAPHY_LABEL, *((d.title, describe(d)) for d in documents)}
    pairs |= {(a.title, a.about) for unit in units for a in unit.attachments}
    dates = {d.date_words for d in documents}
    parts = {part for title, about in pairs for part in (title, *about.split("; "))}
    headings = (f"{title} ({about})" for title, about in pairs)
    return Labels(_plain(parts - dates), _plain(dates), _plain(headings))


def _without(text: str, labels: Sequence[str]) -> str:
    """With a null character in place of each label."""
    folded = text.casefold()
    for label in (label for label in labels if label.casefold() in folded):
        # A title of one word, such as "Home", is a label only as it was written.
        flags = re.IGNORECASE if " " in label else re.NOFLAG
        text = re.sub(rf"(?<!\w){re.escape(label)}(?!\w)", "\0", text, flags=flags)
    return text


def _is_label(text: str, labels: Labels, *, is_aside: bool = True) -> bool:
    unnamed = _without(text, labels.names)
    rest = _without(unnamed, labels.dates)
    words = [word for word in re.findall(r"\w+", rest.casefold()) if word not in _POINTING]
    if is_aside and "\0" in unnamed:
        return len(words) <= _MOST_BESIDE_A_LABEL or unnamed.lstrip(" [(\"'").startswith("\0")
    return "\0" in rest and not words


def _balanced(line: str) -> str:
    """Without any square bracket that has no partner."""
    opened, stray = list[int](), set()
    for found in re.finditer(r"[\[\]]", line):
        if found[0] == "[":
            opened.append(found.start())
        elif opened:
            opened.pop()
        else:
            stray.add(found.start())
    stray.update(opened)
    return "".join(letter for at, letter in enumerate(line) if at not in stray) if stray else line


def _telling_names(seal: Seal) -> list[str]:
    """The names of models and biographers, which would give a condition away."""
    names = [*_ASSISTANTS, *(model.name for model in seal.protocol.models if ":" in model.name)]
    names += [
        m.choice().model_id for m in seal.protocol.models if not m.choice().model_id.isalpha()
    ]
    for biography in seal.biographies:
        names += [biography.title, biography.writer, *biography.writer.split()[-1:]]
    return _plain(name for name in names if len(name) > 3 and name not in seal.name)


def blind_text(reply: str, seal: Seal, labels: Labels | None = None) -> str:
    """The reply without our labels, citation marks, habits of typography, or telling names."""
    sent = labels or Labels()
    text = _CITATION_MARKS.sub("", for_display(reply))
    text = _MARKDOWN.sub("", text).translate(_ONE_TYPOGRAPHY)
    text = _without(text, sent.headings)
    text = _ASIDE.sub(lambda aside: "" if _is_label(aside[0], sent) else aside[0], text)
    text = re.sub("\0:?", "", text)
    lines = text.split("\n")
    kept = [line for line in lines if not _is_label(line, sent, is_aside=False)] or lines
    text = "\n".join(map(_balanced, kept))
    for name in _telling_names(seal):
        text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", _UNNAMED, text)
    text = re.sub(r"[^\S\n]+", " ", text)
    text = re.sub(r" ?(?:\[ ?\]|\( ?\))| (?=[.,;:!?](?:\s|$))(?<=\w )", "", text)
    return re.sub(r"\s*\n\s*", "\n\n", text).strip()


def blind_texts(state: StudyState) -> dict[str, str]:
    """Each answer that can be scored, as a rater reads it, by its id."""
    labels = labels_sent(state)
    return {answer.id: blind_text(answer.reply, state.seal, labels) for answer in state.scorable}


def _only_in_one(texts: dict[str, list[str]]) -> Iterator[str]:
    for mark, (pattern, least) in _MARKS.items():
        found = [(c, m) for c, each in texts.items() for t in each if (m := re.search(pattern, t))]
        having = Counter(condition for condition, _ in found)
        kinds = set(map(right_guess, having))
        # Two conditions that are both given the documents may share a mark, and it tells as much.
        is_telling = len(having) == 1 or (len(kinds) == 1 < len(set(map(right_guess, texts))))
        if is_telling and len(found) >= least:
            first = found[0][1]
            example = one_line(first.string[max(0, first.start() - 15) : first.end() + 30])
            whose = f"{' and '.join(having)} ({count(len(found), 'answer')})"
            yield f"Only {whose} has {mark}, as in “…{example}…”."


def _by_length(texts: dict[str, list[str]]) -> Iterator[str]:
    sizes = {condition: [len(text.split()) for text in each] for condition, each in texts.items()}
    for condition, own in sizes.items():
        others = [size for other, each in sizes.items() if other != condition for size in each]
        if len(own) > 2 and min(own) > max(others) * 1.1:
            yield (
                f"Every answer of {condition} is longer than all the others: about "
                f"{median(own):.0f} words against {median(others):.0f}."
            )
        elif len(own) > 2 and len(sizes) > 2 and max(own) * 1.1 < min(others):
            yield f"Every answer of {condition} is shorter than all the others."


def telling_marks(state: StudyState, answers: Sequence[UnitAnswer]) -> list[str]:
    """What is left in the answers that may show a rater their condition."""
    shown, texts = blind_texts(state), defaultdict(list)
    for answer in answers:
        texts[answer.unit.condition].append(shown[answer.id])
    found = [*_only_in_one(texts), *_by_length(texts)] if len(texts) > 1 else []
    return [f"{line} That may give the condition away." for line in found]
