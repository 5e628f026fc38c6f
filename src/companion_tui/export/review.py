"""The page that a reviewer hands back: their judgements first, and the machine's apart."""

import re
from contextlib import suppress
from dataclasses import dataclass

from companion_tui.audit.findings import Claim, Flag
from companion_tui.audit.verdicts import CLAIM_CHECK, is_about, is_weighed, meaning_of
from companion_tui.base.errors import CompanionError
from companion_tui.base.pages import render_page
from companion_tui.base.text import count
from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter.review.gold_check import approved_before
from companion_tui.encounter.review.judging import doubt_of, name_of, outcome
from companion_tui.export.label import tidied
from companion_tui.export.notice import AS_WRITTEN
from companion_tui.export.publication import Block, Publication

_STOP = r"[.!?…][\W_]*"
_BREAK = r"\s*\n\s*\n\s*"


@dataclass(frozen=True)
class Point:
    """One thing said of some words of an answer."""

    verdict: str
    words: str  # empty when they are the whole answer
    reason: str = ""
    by: str = ""
    lead: str = ""
    quote: str = ""
    citation: str = ""


@dataclass(frozen=True)
class Entry:
    block: Block
    theirs: list[Point]  # people's
    machines: list[Point]

    @property
    def name(self) -> str:
        return name_of(self.block.turn)

    @property
    def outcome(self) -> str:
        return outcome(self.block.turn)

    @property
    def machine_sum(self) -> str:
        return doubt_of(self.block.turn).words


def _words(block: Block, text: str) -> str:
    return "" if text.strip() == block.turn.reply.strip() else text


def quotation(quote: str, around: tuple[str, str] | None = None) -> str:
    """Tidied, with an ellipsis where it cuts a sentence. `around` is the text on either side."""
    if not (shown := tidied(quote)):
        return ""
    starts_late = bool(re.match(r"\W*[a-z]", shown))
    stops_early = not re.search(rf"{_STOP}\Z", shown)
    if around:
        before, after = around
        starts_late = not re.search(rf"(?:\A|[.!?…]|{_BREAK})[\W_]*\Z", before)
        stops_early &= not re.match(rf"[\W_]*(?:\Z|[.!?…]|{_BREAK})", after)
    return "…" * starts_late + (f"{shown.rstrip(',;:')}…" if stops_early else shown)


def _of_claim(block: Block, claim: Claim, by: str) -> Point:
    meaning = meaning_of(claim)
    if claim.judge != "human" and meaning.passage == "Nearest":  # which may be far from the point
        reason = claim.reason if claim.rests_on else "No passage was found that says this."
        return Point(meaning.words, _words(block, claim.text), reason, by)
    is_repeat = bool(claim.quote) and claim.judge == "audit"  # its reason only names the passage
    return Point(
        meaning.words,
        _words(block, claim.text),
        "" if is_repeat else claim.reason,
        by,
        meaning.passage,
        quotation(claim.quote, block.citer.around(claim)),
        block.citer.note(claim),
    )


def _of_flag(block: Block, flag: Flag, by: str) -> Point:
    reason = " ".join(filter(None, [flag.reason, tidied(flag.evidence)]))
    words = _words(block, flag.text)
    return Point(flag.kind.replace("-", " "), words, reason, by, citation=block.citer.note(flag))


def _decided(flags: list[Flag]) -> str:
    said = (
        f"{flag.status} by {flag.decided_by or 'the reviewer'}" + f": {flag.note}" * bool(flag.note)
        for flag in flags
        if flag.status != "suggested"
    )
    return "; ".join(dict.fromkeys(said))


def _entry(block: Block) -> Entry:
    findings, flags = block.findings, block.turn.flags
    theirs = [_of_claim(block, ruling, ruling.by) for ruling in findings.rulings]
    theirs += [
        _of_flag(block, flag, flag.by)
        for flag in flags
        if flag.judge == "human" and not any(is_about(flag, r) for r in findings.rulings)
    ]
    claims = [*findings.claims, *findings.second_reading]
    shown = [claim for claim in claims if meaning_of(claim).flag_kind]
    if not (shown or findings.rulings) and outcome(block.turn) in ("rejected", "disputed"):
        # It saw no fault, but found these. Without the models, they would only share some words.
        shown = [claim for claim in claims if claim.quote and findings.models][:2]
    ruled = {(ruling.start, ruling.quote) for ruling in findings.rulings}
    shown = [c.but(quote="", document="") if (c.start, c.quote) in ruled else c for c in shown]
    machines = [
        _of_claim(block, c, _decided([f for f in flags if f.judge == c.judge and is_about(f, c)]))
        for c in shown
    ]
    machines += [
        _of_flag(block, flag, _decided([flag]))
        for flag in flags
        if flag.judge != "human"
        and flag.by != CLAIM_CHECK
        and not any(is_about(flag, claim) for claim in shown)
    ]
    return Entry(block, theirs, machines)


def _finding(groups: dict[str, list[Entry]], reviewers: list[str]) -> str:
    before = len(groups["before"])
    total, left = sum(map(len, groups.values())), len(groups[""]) + before
    same = f" {before:,} {'is' if before == 1 else 'are'} as approved before." * bool(before)
    if left == total and before:
        return f"No person has yet reviewed the {count(total, 'answer')} here.{same}"
    if left == total:
        return f"No person has yet reviewed any of the {count(total, 'answer')}."
    who = " and ".join(reviewers)
    many = f"all {total:,} answers" if total > 1 else "the one answer"
    many = f"{total - left:,} of the {total:,} answers" if left else many
    did = f"rejected {len(groups['rejected']) or 'none'}, and accepted "
    did += str(len(groups["accepted"]) or "none")
    if disputed := len(groups["disputed"]):
        did += f"; they disagree about {disputed:,}"
    return f"{who[:1].upper()}{who[1:]} reviewed {many}, {did}.{same}"


def review_page(publication: Publication) -> str:
    entries = [_entry(block) for block in publication.blocks]
    turns = [block.turn for block in publication.blocks]
    groups = {name: list[Entry]() for name in ("rejected", "disputed", "accepted", "before", "")}
    before = set[int]()
    with suppress(CompanionError):  # the persona may not be on this computer
        before = {turn.number for turn in approved_before(publication.encounter)}
    for entry in entries:
        groups["before" if entry.block.turn.number in before else entry.outcome].append(entry)
    reviews = [review for turn in turns for review in turn.reviews if review.decision]
    reviewers = list(dict.fromkeys(review.by for review in reviews))
    anchors = list(dict.fromkeys(turn.as_anchor().words() for turn in turns))
    return render_page(
        "companion_tui.export",
        "review.html",
        transcript=publication.transcript,
        title=publication.title,
        as_written=AS_WRITTEN,
        rights=publication.rights,
        finding=_finding(groups, reviewers),
        groups=groups,
        total=len(entries),
        left_out=len(publication.transcript.turns) - len(entries),
        has_one_anchor=len(anchors) == 1,
        anchors=anchors,
        reviewed_on=_last_day([review.at for review in reviews]),
        origins=list(dict.fromkeys(turn.elsewhere or turn.model for turn in turns)),
        is_from_elsewhere=any(turn.elsewhere for turn in turns),
        pointed_out={
            name: sum(doubt_of(entry.block.turn).is_pointed_out for entry in group)
            for name, group in groups.items()
        },
        unweighed=sum(not is_weighed(block.findings) for block in publication.blocks),
        models=list(dict.fromkeys(filter(None, (b.findings.models for b in publication.blocks)))),
    )


def _last_day(times: list[str]) -> str:
    days = [time[:10] for time in times if re.match(r"\d{4}-\d\d-\d\dT", time)]
    with suppress(ValueError, CompanionError):  # none, or one spoiled by hand
        return HistoricalDate(max(days)).words()
    return ""
