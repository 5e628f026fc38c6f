"""Before a question is asked: where its passage comes from, and whether the answer leaks."""

from collections.abc import Sequence
from pathlib import Path

from companion_tui.audit.words import keys_of
from companion_tui.base.text import count
from companion_tui.experiments.heldout.battery import Question, held_out, load_battery
from companion_tui.experiments.heldout.conditions import Materials
from companion_tui.experiments.heldout.leaks import find_leaks, shared_run
from companion_tui.persona.admission import Admission
from companion_tui.spec import brief


def traced(
    path: Path, most: int | None, admission: Admission, *, remote: bool
) -> tuple[list[Question], list[str]]:
    """A battery's questions, each with its document, and notices. Private passages stay here."""
    persona = admission.persona
    questions, passageless = load_battery(path)
    questions = questions[:most]
    texts = {d.id: " ".join(keys_of(persona.text(d))) for d in held_out(admission)}
    private = [d for d in persona.chronology.documents if remote and d.private]
    passages = {question.id: question.passage for question in questions}
    in_private = find_leaks(passages, ((d.id, persona.text(d)) for d in private))
    kept, untraced = [], 0
    for question in questions:
        words = " ".join(keys_of(question.passage))
        holders = [key for key, text in texts.items() if words in text]
        untraced += not holders
        if not in_private[question.id] and all(
            d.id not in (question.document, *holders) for d in private
        ):
            kept.append(question.but(document=holders[0] if holders else question.document))
    counts = {
        "Left out for having no held-out passage": passageless,
        "Left out as private": len(questions) - len(kept),
        "With a passage that is not word for word in the later writing": untraced,
    }
    return kept, [f"{why}: {count(n, 'question')}." for why, n in counts.items() if n]


def audited(questions: Sequence[Question], materials: Materials) -> list[Question]:
    """Each with its leaks: seven words of its passage in anything that a condition may give."""
    admission = materials.admission
    given = [(d.label, admission.persona.text(d)) for d in admission.documents]
    if spec := materials.spec:
        given.append(("the specification", brief.brief(spec)))
        given.append(("the facts", "\n".join(fact.words for fact in spec.ledger.standing)))
    leaks = find_leaks({question.id: question.passage for question in questions}, given)
    for question in questions:
        own = {name: " ".join(m.get(question.id, ())) for name, m in materials.memories.items()}
        for name, text in {"the question itself": question.text, **own}.items():
            if run := shared_run(question.passage, text):
                leaks[question.id].append(f"{name}: “{run}”")
    return [question.but(leaks=leaks[question.id]) for question in questions]
