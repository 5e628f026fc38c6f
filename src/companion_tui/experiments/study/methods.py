"""How a study was made: its record, and a methods paragraph that can be quoted."""

from statistics import fmean, median

from companion_tui.base.text import count
from companion_tui.experiments.report import Block, Blockquote, Cell, Notice, Section, Table, figure
from companion_tui.experiments.study.analysis import ScoreAnalysis
from companion_tui.experiments.study.answers import OUTCOMES, StudyState
from companion_tui.experiments.study.seal import Seal, amendment_words, before_any_answer
from companion_tui.experiments.study.sections import series_of

PRISM = (
    "Thomas, Halpern and Martin, The Mask and the Mirror, 2026, "
    "https://github.com/jethomasphd/THE_COMPANION_DOSSIER"
)
BY_PASTE = (
    "A person carried prompts to a chat site, and pasted back its replies. Companion cannot check "
    "which model wrote them, what the site added or left out, whether each chat was new, or "
    "whether a reply was edited. Whoever pasted them saw their conditions, and cannot score blind."
)
_MODERN = 1970  # a biography before this is not the modern one that the protocol asks for
_EXCLUDED = {"refused": "refusals", "incomplete": "cut replies", "prompt-cut": "shortened prompts"}


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def biography_words(seal: Seal) -> str:
    if "biography" not in seal.protocol.conditions:
        return ""
    books = [
        b.title
        + f", by {b.writer}" * (b.writer not in b.title)
        + (f" ({b.year})" if b.year else " (undated)")
        for b in seal.biographies
    ]
    words = f"The later account, a recorded exception to the anchor, was {_listed(books)}."
    if all(0 < biography.year < _MODERN for biography in seal.biographies):
        words += " The protocol calls for a modern biography, so this is a stand-in."
    return words


def conditions_words(seal: Seal) -> str:
    given = "; ".join(f"{name}, {seal.protocol.gives(name)}" for name in seal.protocol.conditions)
    return f"The conditions were these: {given}. {biography_words(seal)}".strip()


def _prompts(seal: Seal) -> list[Block]:
    protocol = seal.protocol
    has_own = {"conversation", *["bare"] * bool(protocol.bare_prompt)}
    blocks: list[Block] = []
    if sharing := [name for name in protocol.asked if name not in has_own]:
        blocks.append(Blockquote(f"The prompt of {_listed(sharing)}", seal.prompt.strip()))
    if "bare" in protocol.asked and protocol.bare_prompt:
        blocks.append(Blockquote("The prompt of bare", protocol.bare_prompt))
    if "conversation" in protocol.asked:
        blocks.append(
            "The conversation condition had the persona's usual prompt and each moment's setting, "
            f"as sent by Companion {seal.version}."
        )
    return blocks


def record_section(state: StudyState, seals: list[Seal]) -> Section:
    protocol, rows = state.protocol, list[list[Cell]]()
    for model, condition in series_of(protocol):
        answers = state.select(condition=condition, model=model)
        outcomes = [answer.outcome for answer in answers]
        tokens = figure(fmean(answer.unit.source_tokens for answer in answers), 0)
        name = f"{condition}, {model}" if model else condition
        rows.append([name, *map(outcomes.count, OUTCOMES), tokens])
    asked = state.study.results.times_asked()
    again = sum(asked[answer.unit.id] > 1 for answer in state.answers)
    note = f"Sent again after a failure or a stop, before any answer was kept: {again:,}."
    names = [outcome.replace("-", " ").capitalize() for outcome in OUTCOMES]
    blocks: list[Block] = [
        Table("What came back", ["Condition", *names, "Source tokens, mean"], rows, note)
    ]
    if state.cards:
        raters: list[list[Cell]] = [
            [
                card.label,
                len(card.scores),
                figure(median(s.seconds for s in card.scores) or None, 0),
            ]
            for card in state.cards
        ]
        blocks.append(Table("Who scored", ["Rater", "Answers", "Seconds each, median"], raters))
    rubric = [[a.title, f"{a.weight:g}%", a.high, a.moderate, a.failure] for a in protocol.axes]
    blocks += [
        Table("The rubric", ["Axis", "Weight", "High", "Moderate", "Failure"], rubric),
        Table("The questions", ["Id", "Question"], [[q.id, q.text] for q in protocol.questions]),
        *_prompts(state.seal),
        f"Sealed {seals[0].sealed_at}, by the curator's clock, with SHA-256 {seals[0].sha256}. "
        "Only a deposit made elsewhere can prove that date.",
        *(Notice(f"{amendment_words(seal)} SHA-256 {seal.sha256}.") for seal in seals[1:]),
    ]
    return Section("The record", blocks)


def methods_paragraph(state: StudyState, seals: list[Seal]) -> str:
    seal, protocol, people = state.seal, state.protocol, len(state.scores("human"))
    excluded = _listed([*(_EXCLUDED[rule] for rule in protocol.exclude), "empty replies"])
    weights = _listed([f"{axis.title.lower()} ({axis.weight:g}%)" for axis in protocol.axes])
    scored = len({answer for given in state.scores("human").values() for answer in given})
    unlimited = ["", *protocol.pasted]
    limits = sorted({unit.max_tokens for unit in seal.units if unit.model not in unlimited})
    sentences = [
        "This was a rehearsal, with excerpts in place of a model." * protocol.is_rehearsal,
        f"Following the Prism protocol, {_listed(state.answerers)} "
        f"answered as {seal.name}{', who is fiction,' * seal.fiction} on "
        f"{_listed([moment.anchor.words() for moment in protocol.moments])} "
        f"({protocol.size_words}).",
        conditions_words(seal),
        "Each unit that Companion sent was a fresh conversation with a limit of "
        f"{' or '.join(f'{n:,}' for n in limits)} tokens." * bool(limits),
        BY_PASTE * bool(protocol.pasted),
        f"The protocol was sealed {before_any_answer(seals[0])} (SHA-256 {seals[0].sha256[:16]}…)"
        + (f", and has {count(len(seals) - 1, 'amendment')}." if len(seals) > 1 else "."),
        f"Excluding {excluded} left {count(len(state.scorable), 'answer')}"
        + (f"; {len(state.unanswered):,} had not been asked." if state.unanswered else "."),
        f"Of these, {scored:,} were scored by {count(people, 'person', 'people')}, shuffled and "
        f"with the condition and model hidden, on {weights}."
        if people
        else f"No person has scored them yet. The rubric is {weights}.",
        ScoreAnalysis.by_people(state).blinding_words(),
        "High, Moderate and Failure count as 100, 50 and 0; “cannot judge” is missing; voice is "
        "not scored. Raters, repeats and models are averaged for each question at each moment. "
        "Conditions are compared on those pairs, with Student's 95% intervals and Wilcoxon's "
        "signed-rank test. Both treat the pairs as independent, though they share questions and "
        "moments.",
    ]
    return " ".join(filter(None, sentences))


def citation(seal: Seal) -> str:
    return (
        f"{seal.protocol.title}. {seal.sealed_at[:4]}. Sealed study {seal.sha256[:16]}, run with "
        f"Companion {seal.version}. Protocol: {PRISM}."
    )
