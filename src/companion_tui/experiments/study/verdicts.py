"""The evidence models' verdict on each sentence, beside the scores that people gave."""

import json
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec

from companion_tui.audit import claims
from companion_tui.audit.findings import Claim
from companion_tui.audit.verdicts import VERDICTS
from companion_tui.base.cache import CacheEntry
from companion_tui.base.progress import Progress
from companion_tui.base.records import from_table, to_table
from companion_tui.base.text import count, one_line
from companion_tui.experiments.agreement import weighted_kappa
from companion_tui.experiments.report import Block, Cell, Section, Table, figure, percent
from companion_tui.experiments.statistics import spearman
from companion_tui.experiments.study.analysis import ScoreAnalysis
from companion_tui.experiments.study.answers import UnitAnswer
from companion_tui.experiments.study.fingerprints import fingerprint
from companion_tui.experiments.study.masking import blind_texts
from companion_tui.experiments.study.protocol import TOTAL
from companion_tui.persona.admission import Admission, admit
from companion_tui.search.models.evidence import evidence_ready, open_evidence
from companion_tui.version import __version__

TITLE = "The sentence verdicts, beside the expert"
_FEWEST_TO_JUDGE = 10  # answers
# Landis and Koch's words for a kappa (Biometrics 33, 1977), each from its lower bound.
_READINGS = {0.8: "almost perfect", 0.6: "substantial", 0.4: "moderate", 0.2: "fair", 0: "slight"}
_COUNTED = [verdict for verdict, meaning in VERDICTS.items() if meaning.sign]


@dataclass
class Weighed:
    by_answer: dict[str, list[Claim]] = field(default_factory=dict)
    models: str = ""
    why_not: str = ""  # when some or all of the answers were not weighed


def _doubted(sentences: list[Claim]) -> list[Claim]:
    return [claim for claim in sentences if VERDICTS[claim.verdict].flag_kind]


def _checked(text: str, question: str, admission: Admission, record: str) -> claims.ClaimCheck:
    """From the cache, while the answer, the `record`, the models and Companion are the same."""
    models = open_evidence().identity
    key = json.dumps([text, question, str(admission.anchor), record, models, __version__])
    entry = CacheEntry("study-verdicts", key)
    with suppress(msgspec.ValidationError):
        if kept := entry.read():
            return claims.ClaimCheck(
                [from_table(Claim, t) for t in json.loads(kept)], models=models
            )
    check = claims.check_claims(text, admission, question=question)
    if check.models:
        entry.write(json.dumps(list(map(to_table, check.claims))).encode())
    return check


def weigh_answers(scored: ScoreAnalysis, progress: Progress) -> Weighed:
    """Each answer that a person has scored, as they read it."""
    state, persona = scored.state, scored.state.study.persona
    if not evidence_ready():
        return Weighed(why_not="Download the models with `companion models download evidence`.")
    protocol, texts, weighed = state.protocol, blind_texts(state), Weighed()
    admissions = {moment.id: admit(persona, moment.as_anchor()) for moment in protocol.moments}
    questions = {question.id: question.text for question in protocol.questions}
    # Withheld documents count too, since a verdict may be that something comes from later.
    catalog = [*persona.chronology.documents, *persona.texts.sources.values(), persona.profile]
    record = fingerprint(
        [list(map(to_table, catalog)), [p.sha256 for p in state.seal.parts if p.moment]]
    )
    answers = [answer for answer in state.scorable if scored.scores(answer)]
    claims.read_papers(persona, progress)
    for done, answer in enumerate(answers):
        progress("Weighing each sentence", done, len(answers))
        unit = answer.unit
        check = _checked(
            texts[answer.id], questions[unit.question], admissions[unit.moment], record
        )
        if check.models:
            weighed.by_answer[answer.id], weighed.models = check.claims, check.models
        elif check.remarks:
            weighed.why_not = " ".join(check.remarks)
        else:  # it has no sentence to weigh, and so none that is doubted
            weighed.by_answer[answer.id] = []
    return weighed


def verdict_lines(weighed: Weighed, answer: UnitAnswer) -> list[str]:
    """The sum of an answer's verdicts, and each doubted sentence with its passage."""
    sentences = weighed.by_answer.get(answer.id, [])
    tally = Counter(claim.verdict for claim in sentences)
    counts = ", ".join(f"{tally[v]} {VERDICTS[v].words}" for v in _COUNTED if tally[v])
    lines = [f"Sentence verdicts: {counts}."] * bool(counts)
    for claim in _doubted(sentences):
        meaning, day = VERDICTS[claim.verdict], f" ({claim.date.words()})" if claim.date else ""
        passage = f" {meaning.passage}{day}: “{one_line(claim.quote, 240)}”"
        said = f"{meaning.sign} {meaning.words}: “{one_line(claim.text, 160)}”"
        lines.append(said + passage * bool(claim.quote and meaning.is_source))
    return lines


@dataclass(frozen=True)
class Agreement:
    """Over answers: whether a sentence was doubted, and whether a person gave a Failure."""

    both: int
    only_people: int
    only_verdicts: int
    neither: int
    kappa: float | None

    def words(self) -> str:
        failed, passed = self.both + self.only_people, self.only_verdicts + self.neither
        words = (
            f"The verdicts doubted a sentence in {self.both:,} of the {count(failed, 'answer')} "
            f"that people gave a Failure, and in {self.only_verdicts:,} of the other {passed:,}."
        )
        if self.kappa is None or not (failed and passed) or failed + passed < _FEWEST_TO_JUDGE:
            return f"{words} There are too few of one kind to say how well the two agree."
        reading = next((w for least, w in _READINGS.items() if self.kappa > least), "")
        reading = f"{reading} agreement" if reading else "no better than chance"
        return f"{words} That is {reading} (Cohen's kappa {self.kappa:.2f})."


def agreement_of(scored: ScoreAnalysis, weighed: Weighed) -> Agreement:
    answers = [a for a in scored.state.scorable if a.id in weighed.by_answer and scored.points(a)]
    failed = [any("failure" in s.levels.values() for s in scored.scores(a)) for a in answers]
    doubted = [bool(_doubted(weighed.by_answer[answer.id])) for answer in answers]
    met = Counter(zip(failed, doubted, strict=True))
    cells = met[True, True], met[True, False], met[False, True], met[False, False]
    return Agreement(*cells, weighted_kappa(failed, doubted))


def _by_condition(scored: ScoreAnalysis, weighed: Weighed) -> Table:
    rows: list[list[Cell]] = []
    for condition in scored.state.protocol.conditions:
        answers = [a for a in scored.state.select(condition=condition) if a.id in weighed.by_answer]
        tally = Counter(claim.verdict for a in answers for claim in weighed.by_answer[a.id])
        total = scored.average(answers, TOTAL)
        people = figure(total.value if total else None, 1)
        rows.append([condition, len(answers), *(tally[verdict] for verdict in _COUNTED), people])
    names = [VERDICTS[verdict].words.capitalize() for verdict in _COUNTED]
    return Table("Sentences, by verdict", ["Condition", "Answers", *names, "People: Total"], rows)


def _by_measure(scored: ScoreAnalysis, weighed: Weighed) -> Table:
    shares = {}
    for name, sentences in weighed.by_answer.items():
        if claimed := sum(claim.verdict in _COUNTED for claim in sentences):
            shares[name] = 1 - len(_doubted(sentences)) / claimed
    rows: list[list[Cell]] = []
    for measure, title in scored.measures.items():
        both = [a for a in scored.state.scorable if a.id in shares and measure in scored.points(a)]
        rho = spearman([shares[a.id] for a in both], [scored.points(a)[measure] for a in both])
        rows.append([title, len(both), figure(rho)])
    note = (
        "Each score is set against the share of the answer's claims that were not doubted. 1 is "
        "the same ranking, 0 is no relation, and a dash means that one side did not vary."
    )
    return Table(
        "How alike they rank the answers", ["People's score", "Answers", "Spearman"], rows, note
    )


def _flagged_words(scored: ScoreAnalysis, weighed: Weighed) -> str:
    met = [
        any(c.start < flag.end and flag.start < c.end for c in _doubted(weighed.by_answer[a.id]))
        for a in scored.state.scorable
        if a.id in weighed.by_answer
        for score in scored.scores(a)
        for flag in score.flags
    ]
    if not met:
        return ""
    share = percent(sum(met) / len(met))
    return f"People flagged {count(len(met), 'passage')}; {share} lay in a doubted sentence."


def verdicts_section(scored: ScoreAnalysis, weighed: Weighed) -> Section:
    if not weighed.models:
        return Section(TITLE, [f"There are no verdicts. {weighed.why_not}".strip()])
    found = agreement_of(scored, weighed)
    crossed: list[list[Cell]] = [
        ["A Failure on some axis", found.both, found.only_people],
        ["No Failure", found.only_verdicts, found.neither],
    ]
    blocks: list[Block] = [
        found.words(),
        Table("Where people and the verdicts meet", ["People", "Doubted", "Not doubted"], crossed),
        _by_condition(scored, weighed),
        _by_measure(scored, weighed),
        _flagged_words(scored, weighed),
        weighed.why_not and f"Some answers were not weighed. {weighed.why_not}",
        "A sentence is doubted if it is contradicted, later or unrecorded. The verdicts are a "
        "machine's: no rater saw them, and they have no part in any score or in the gate. "
        f"Models: {weighed.models}.",
    ]
    return Section(TITLE, list(filter(None, blocks)))
