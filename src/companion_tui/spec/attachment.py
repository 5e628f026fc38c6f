"""Whether a question is sent with the behavioral specification, and with how much of it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from companion_tui.base.text import count
from companion_tui.persona.admission import Admission
from companion_tui.prompt.contents import Attachment
from companion_tui.prompt.templates import template_table
from companion_tui.spec import brief, store
from companion_tui.spec.similarity import Nearness

TITLE = "An interpretation of how you reason"
ABOUT = "a reader's inference from your writing to {}; not your words, so never quote it"
_HEADING_TOKENS = 50
_POLITENESS = re.compile(
    r"(?<!what )\b(?:would|could|can|will|may) (?:you|i) (?:please |kindly )?"
    r"(?:tell|say|remind|describe|name|list|recall|quote|repeat|ask)\b"
)
_ASKS_FOR_THE_RECORD = re.compile(
    r"\b(?:what|when|where|who|whom|which|how (?:many|much|long|old|far))\b[^.?!]{0,30}"
    r"\b(?:did|have|had) you (?:\w+ )?(?:say|said|writ|wrote|tell|told|call)|^(?:please )?quote\b"
)
_ASKS_FOR_JUDGEMENT = re.compile(
    r"\b(?:would|should|ought|suppos\w+|imagin\w+|what if|if (?:you|a|an|i|my|your|someone)"
    r"|advi[cs]e|counsel|opinions?|(?:your|the) (?:views?|stand|attitude)|judge?ment|why"
    r"|will you|in favou?r of|(?:is|was|were you|are you) (?:wrong|right)|what right|means? to you"
    r"|d(?:o|id) you (?:\w+ )?(?:think|believe|feel|make of|value|fear|hope|regard|consider|prefer"
    r"|trust|approve|agree|favou?r|support|oppose|say to)|how (?:do|does|can|might|will|shall)"
    r"|(?:is|was) it (?:\w+ )?(?:right|wrong|fair|just|wise|better|best|worth|proper)"
    r"|justif\w+|owes?|deserves?|matters? (?:most|more)|what makes|more important)\b"
    r"|(?:^|[.?!,] )(?:may|must|shall|can) (?!i\b|you\b|\d)"
    r"|\b(?:how|what) you (?:\w+ )?(?:decide|choose|judge|weigh|think|believe|value|feel|go about)"
    r"|\byour (?:\w+ )?(?:principles?|philosophy|beliefs?|values|outlook|character|convictions?)"
    r"|[.!] what (?:do|will) you (?:do|say)\b(?! for a living)"
    r"|\bwhat (?:sort|kind) of (?:a )?(?:person|man|woman) are you"
)
_NEIGHBOURS, _MARGIN = 3, 0.02


@dataclass(frozen=True)
class Interpretation:
    """With no `text`, nothing is to be attached, and `remark` says why."""

    title: str = TITLE
    about: str = ""
    text: str = ""
    private: bool = False
    remark: str = ""


@cache
def _examples() -> Nearness:
    """It keeps the examples' vectors between questions."""
    return Nearness()


def _leaning(question: str) -> float | None:
    """How much nearer it is to examples of judgement than of recall. None without the models."""
    if not Nearness().by_meaning:
        return None
    nearness, means = _examples(), []
    for examples in template_table("spec/questions.toml").values():
        if (cosines := nearness.cosines(question, examples)) is None:
            return None
        means.append(sum(sorted(cosines)[-_NEIGHBOURS:]) / _NEIGHBOURS)
    return means[0] - means[1]


def calls_for_judgement(question: str) -> bool:
    """By its wording or its meaning. In doubt it is recall, which a specification can harm."""
    asked = _POLITENESS.sub("", " ".join(question.casefold().split()))
    if _ASKS_FOR_THE_RECORD.search(asked):
        return False
    return bool(_ASKS_FOR_JUDGEMENT.search(asked)) or (_leaning(question) or 0) > _MARGIN


def brief_among(attachments: Iterable[Attachment]) -> str:
    """The brief that went with a turn, or nothing."""
    return next((each.text for each in attachments if each.title == TITLE), "")


def still_stands(text: str, admission: Admission, *, private: bool) -> bool:
    """Whether every line of a brief that was sent earlier could be sent today."""
    spec = store.choose(admission, private=private).spec
    today = brief.as_text(spec, spec.standing) if spec else ""
    return set(filter(None, text.splitlines())) <= set(today.splitlines())


def interpretation_for(
    admission: Admission,
    question: str,
    mode: Literal["off", "on", "auto"],
    budget_tokens: int,
    *,
    private: bool = True,
) -> Interpretation | None:
    """None when it is not wanted. Without `private`, nothing drawn from a private document."""
    if mode == "off" or (mode == "auto" and not calls_for_judgement(question)):
        return None
    choice = store.choose(admission, private=private)
    if (spec := choice.spec) is None:
        return Interpretation(remark=f"{choice.remark} Build one with `companion spec build`.")
    room = min(budget_tokens - _HEADING_TOKENS, spec.stored.brief_tokens, brief.MOST_TOKENS)
    sent, remark = brief.fitting(spec, room), choice.remark
    if len(sent) < len(spec.standing):
        whole = count(len(spec.standing), "statement")
        remark += f" There was room for {len(sent)} of the specification's {whole}."
    return Interpretation(
        about=ABOUT.format(spec.anchor.words()),
        text=brief.as_text(spec, sent),
        private=bool(sent) and store.is_private(spec, admission.persona),
        remark=remark.strip(),
    )
