"""The lines around a reply: who asked, who spoke, and how the turn stands."""

from collections.abc import Callable, Sequence

from textual.content import Content

from companion_tui.audit.findings import Findings
from companion_tui.audit.verdicts import is_weighed, sentences_of
from companion_tui.base.text import count
from companion_tui.encounter.flagging import open_flags
from companion_tui.encounter.seal import verdicts_are_ours
from companion_tui.encounter.transcript import Transcript, Turn
from companion_tui.tui.encounter.speakers import named
from companion_tui.tui.encounter.weigher import WEIGHING, has_models
from companion_tui.tui.widgets.text import MUTED, joined, model_words, plain, tagged
from companion_tui.tui.widgets.verdict_marks import sum_parts

_UNFINISHED = {
    "incomplete": "Incomplete: the reply was cut short.",
    "stopped": "Stopped before it was finished.",
    "refused": "Refused by the model.",
    "failed": "Failed.",
}
_BY_HAND = "! Written or edited by hand, so its quotations are unverified."


def asker(turn: Turn, siblings: Sequence[Turn]) -> Content:
    name = plain("Asked" if turn.elsewhere else "You", "bold $secondary")
    if len(siblings) > 1 and not turn.elsewhere:
        place = next(number for number, other in enumerate(siblings, 1) if other is turn)
        name += Content.assemble(
            tagged(plain("  ‹ ", "$primary"), action="branch(-1)"),
            tagged(plain(f"branch {place} of {len(siblings)}", MUTED), action="branches"),
            tagged(plain(" › ", "$primary"), action="branch(1)"),
        )
    return name


def question(turn: Turn) -> Content:
    words = plain(turn.question or "(No question)" * bool(turn.elsewhere), "$secondary")
    return joined(words, plain(turn.instruction, f"italic {MUTED}"), between="\n")


def speaker(transcript: Transcript, turn: Turn) -> Content:
    """On a committee one person may sit twice, so the year is part of the name."""
    name = f"{turn.speaker}, {turn.as_anchor().day.year}" if turn.seat else turn.speaker
    name = "The chatbot" if turn.elsewhere else name
    fiction = transcript.is_fiction(turn)
    facts = ["fiction" * fiction, turn.voice, f"round {turn.round}" * bool(turn.round)]
    aside = plain(f" ({', '.join(filter(None, facts))})", MUTED)
    return named(transcript, turn.seat, name) + aside


def _review(turn: Turn) -> Content:
    if turn.reviewed_by:
        return plain(f"✓ reviewed by {turn.reviewed_by}", "$success")
    if waiting := open_flags(turn):
        return tagged(plain(f"⚐ {len(waiting)} to review", "$warning"), action="review")
    return plain("unreviewed" if turn.reply.strip() else "", MUTED)


def verdicts(
    turn: Turn, findings: Findings, key: Callable[[str], str], *, is_weighing: bool
) -> list[list[Content]]:
    """Their sum, and what could not be weighed with the key that mends it."""
    if turn.voice == "excerpts" or not turn.reply.strip():
        return []
    if is_weighing:
        return [[plain(WEIGHING, f"italic {MUTED}")]]
    parts = [tagged(part, action="sentences") for part in sum_parts(findings) if part]
    remarks = [plain(remark, MUTED) for remark in findings.remarks]
    if is_weighed(findings):
        is_doubted = any(f.status != "dismissed" for s in sentences_of(findings) for f in s.flags)
        again = plain(key("encounter.without"), "bold $primary") + " ask again without them"
        is_offered = is_doubted and key("encounter.without")
        return [
            [*parts, tagged(again, action="again('avoiding')") if is_offered else plain("")],
            remarks,
        ]
    remedy = plain(key("desk.weigh"), "bold $primary") + " weigh them"
    is_explained = turn.claims and verdicts_are_ours(turn) and not has_models()  # by the offer
    return [[*parts, tagged(remedy, action="weigh")], [] if is_explained else remarks]


def standing(
    turn: Turn, key: Callable[[str], str], *, by_hand: bool = False
) -> list[list[Content]]:
    """What went wrong and the remedy, then the anchor, model and review."""
    trouble = " ".join(filter(None, [_UNFINISHED.get(turn.status), turn.problem]))
    remedies = [
        tagged(plain(key(binding), "bold $primary") + f" {words}", action=action)
        for binding, words, action in (
            ("encounter.retry", "ask again", "again"),
            ("encounter.model", "another model", "again('model')"),
        )
        if trouble and key(binding)
    ]
    facts = [turn.as_anchor().words(), "" if turn.voice == "excerpts" else model_words(turn.model)]
    if turn.voice != "excerpts" and turn.left_out_count:
        facts.append(f"{count(turn.left_out_count, 'document')} left out")
    if turn.hears:
        facts.append("could hear the others")
    unsent = plain("")
    if turn.turns_left_out:
        words = f"{count(turn.turns_left_out, 'earlier turn')} not sent"
        unsent = tagged(plain(words, "$warning"), action="context")
    colour = "$warning" if turn.status == "stopped" else "$error"
    return [
        [plain(trouble and f"! {trouble}", colour)],
        remedies,
        [plain(_BY_HAND * by_hand, "$warning")],
        [*(plain(fact, MUTED) for fact in facts), unsent, _review(turn)],
    ]
