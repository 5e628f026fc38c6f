"""How verdicts look: their signs, their sum, and the card that explains one."""

from dataclasses import dataclass

from textual.content import Content
from textual.widgets import Static

from companion_tui.audit.findings import Claim, Evidence, Findings
from companion_tui.audit.verdicts import ALSO, Meaning, Sentence, decisions, ruled, tally, whose
from companion_tui.base.plain_marks import without_marks
from companion_tui.base.text import one_line
from companion_tui.tui.widgets.text import MUTED, abbreviated, joined, plain

TONES = {"sound": "$success", "open": MUTED, "doubt": "$warning", "fault": "$error"}
_PASSED_OVER = "It bears on the question, and the reply seems to have passed it over."


@dataclass(frozen=True, eq=False)
class PassedOver:
    """A mark for a passage of "Also in the record". It stands on no words of the reply."""

    passage: Evidence
    start: int = 0
    end: int = 0


def colour(sentence: Sentence) -> str:
    return MUTED if sentence.is_dismissed else TONES[sentence.meaning.tone]


def sign(sentence: Sentence) -> Content:
    shown = "–" if sentence.is_dismissed else sentence.meaning.sign
    return plain(shown, colour(sentence))


def gravity(sentence: Sentence) -> int:
    return -1 if sentence.is_dismissed else list(TONES).index(sentence.meaning.tone)


def _part(meaning: Meaning | None, words: str) -> Content:
    return plain(words, TONES[meaning.tone] if meaning else MUTED)


def sum_parts(findings: Findings) -> list[Content]:
    """`✓ 4 supported`, and so on. They double as the key to the signs."""
    parts = [_part(m, f"{m.sign} {words}" if m else words) for m, words in tally(findings)]
    return [*parts, plain(ruled(findings), MUTED)]


def sums(findings: Findings) -> list[Content]:
    """The sum in words, and then in signs, for where there is less room."""
    parts = tally(findings)
    long = [_part(meaning, words) for meaning, words in parts]
    short = [_part(m, f"{words.split()[0]}{m.sign}" if m else words) for m, words in parts]
    return [joined(*long, between=", "), joined(*short, between=", "), joined(*short, between=" ")]


def _verdict(sentence: Sentence) -> Content:
    claim = sentence.claim
    by = "" if claim.judge == "audit" else f", says {whose(claim)}"
    return plain(sentence.meaning.words, colour(sentence)) + plain(by, MUTED)


def style_in_place(sentence: Sentence) -> str:
    """A whole sentence in colour would shout, and hide the flags within it. So would a rule."""
    is_doubted = any(flag.status != "dismissed" for flag in sentence.flags)
    tint = colour(sentence) if sentence.meaning.flag_kind else TONES["doubt"]
    return f"on {tint} 12%" if is_doubted else ""


def note(sentence: Sentence) -> Content:
    """One line under the reply, for a sentence that was doubted or ruled on."""
    claim = sentence.claim
    when = claim.date.words() if claim.date and sentence.meaning.is_source else ""
    is_waiting = any(flag.status == "suggested" for flag in sentence.flags)
    is_disputed = is_waiting and not sentence.meaning.flag_kind  # as by a second reader
    judged = [f.status for f in sentence.flags if f.status != "suggested"][:1]
    return joined(
        _verdict(sentence) + plain(" ⚐" * (is_waiting and not is_disputed), TONES["doubt"]),
        plain("⚐ disputed" * is_disputed, TONES["doubt"]),
        *(status for status in judged if claim.judge != "human"),
        abbreviated(when),
        plain(without_marks(one_line(claim.text)), MUTED),
    )


def passed_over_note(mark: PassedOver) -> Content:
    when = abbreviated(mark.passage.date.words()) if mark.passage.date else "undated"
    return plain(f"{when}: ", MUTED) + plain(
        without_marks(one_line(mark.passage.quote)), f"italic {MUTED}"
    )


def passages_of(sentence: Sentence) -> list[Claim | Evidence]:
    """The standing verdict's passage, then every other that was given for the sentence."""
    found: dict[tuple[str, int], Claim | Evidence] = {}
    for claim in (sentence.claim, *sentence.others):
        given: list[Claim | Evidence] = [claim, *claim.also]
        for passage in given:
            if passage.document or passage is sentence.claim:
                found.setdefault((passage.document, passage.source_start), passage)
    return list(found.values())


def card(mark: Sentence | PassedOver, passage: int = 0) -> Content:
    if isinstance(mark, PassedOver):
        return joined(plain(f"+ {ALSO}", "bold $secondary"), _PASSED_OVER, between="\n")
    passages = len(passages_of(mark))
    heading = joined(
        joined(sign(mark), _verdict(mark), between=" ").stylize("bold"),
        plain(f"passage {passage + 1} of {passages}" * (passages > 1), MUTED),
    )
    reason = one_line(mark.claim.reason) or mark.meaning.means * (mark.claim.judge != "human")
    return joined(heading, reason, plain("; ".join(decisions(mark)), MUTED), between="\n")


class Card(Static):
    """Stands over a document, and says what its lit passage has to do with the reply."""

    DEFAULT_CLASSES = "panel"
    DEFAULT_CSS = "Card { display: none; height: auto; max-height: 10; }"

    def show(self, content: Content | None) -> None:
        self.display = bool(content)
        self.update(content or Content())
