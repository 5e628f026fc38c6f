"""A new study, ready to seal, and the edits that the guided form makes to one."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import reduce
from pathlib import Path

from companion_tui.audit.auditor import question_warnings
from companion_tui.base import bookmarks, toml_text
from companion_tui.base.errors import InputError
from companion_tui.base.files import write_atomic
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.records import from_table, to_table
from companion_tui.base.text import clean, slug, unused_id
from companion_tui.experiments.study.chatbots import (
    check_matched,
    match_words,
    moments_in,
    questions_in,
    read_chatbot,
)
from companion_tui.experiments.study.conditions import CONDITIONS, USUAL_CONDITIONS, Condition
from companion_tui.experiments.study.protocol import (
    Axis,
    Chatbot,
    Prediction,
    Protocol,
    Question,
    StudyModel,
)
from companion_tui.experiments.study.study import Study, is_study, reference_from, trust
from companion_tui.persona.admission import admit
from companion_tui.persona.moments import moments_of
from companion_tui.persona.persona import Persona
from companion_tui.persona.profile import Moment
from companion_tui.persona.registry import saved_dir
from companion_tui.prompt.bare import BARE_FRAMING, STUDY_FRAMING
from companion_tui.prompt.limit import usual_limit
from companion_tui.prompt.templates import template, template_table
from companion_tui.providers.choice import ModelChoice, connect
from companion_tui.spec import store

_FEWEST_PAIRS = 6  # with which a signed-rank test can reach 0.05
_HEADER = """\
# A study's protocol. Change what you like, here or in the app, until you seal it.
# After that, a change needs `companion study seal FOLDER --amend REASON`, and is reported.
"""


def usual_questions(persona: Persona) -> list[Question]:
    sets = template_table("study/questions.toml")["questions"]
    return [Question(id=k, text=v) for k, v in sets.get(persona.name, sets["anyone"]).items()]


def id_from(text: str, taken: Iterable[str]) -> str:
    longest = sorted(dict.fromkeys(slug(text, 400).split("-")), key=len, reverse=True)[:2]
    return unused_id(slug(" ".join(longest), 30) or "question", set(taken))


def with_question(questions: Sequence[Question], text: str) -> list[Question]:
    if not text.strip():
        raise InputError("The question is empty.", "Type a question.")
    name = id_from(text, (question.id for question in questions))
    return [*questions, Question(id=name, text=clean(text).strip())]


def with_wording(study: Study, old: Question, text: str) -> list[Question]:
    """Its id follows its words until the seal. After that, an amendment knows it by its id."""
    asked = study.protocol.questions
    is_named = study.files("seals") or text == old.text
    name = old.id if is_named else id_from(text, (q.id for q in asked if q is not old))
    return [q.but(id=name, text=text) if q is old else q for q in asked]


def with_conditions(protocol: Protocol, conditions: Iterable[Condition]) -> Protocol:
    """The usual predictions come and go with their conditions, and the gate follows them."""
    wanted = set(conditions)
    added = wanted - set(protocol.conditions)
    chatbots = [chatbot for chatbot in protocol.chatbots if chatbot.name in wanted]
    usual = (from_table(Prediction, t) for t in template_table("study/rubric.toml")["prediction"])
    own = {prediction.id for prediction in protocol.predictions}
    new = [p for p in usual if added & {p.higher, p.lower} and p.id not in own]
    gated = protocol.gate.condition
    if "conversation" in added or gated not in wanted:
        likely = ["conversation", "primary", "spec", *(c.name for c in chatbots), *CONDITIONS]
        gated = next((name for name in likely if name in wanted), gated)
    return protocol.but(
        conditions=[name for name in CONDITIONS if name in wanted] + [c.name for c in chatbots],
        chatbots=chatbots,
        predictions=[p for p in [*protocol.predictions, *new] if {p.higher, p.lower} <= wanted],
        gate=protocol.gate.but(condition=gated),
    )


def with_biographies(protocol: Protocol, biographies: Sequence[str]) -> Protocol:
    """The condition comes and goes with its documents."""
    wanted = {*protocol.conditions, "biography"} - (set() if biographies else {"biography"})
    return with_conditions(protocol.but(biographies=list(biographies)), wanted)


def with_chatbot(protocol: Protocol, chatbot: Chatbot) -> Protocol:
    protocol = protocol.but(chatbots=[*protocol.chatbots, chatbot])
    return with_conditions(protocol, [*protocol.conditions, chatbot.name])


def with_design_of(protocol: Protocol, chatbot: Chatbot, persona: Persona) -> Protocol:
    """With the file's questions and its moments, or the study's last if it names none."""
    moments = moments_in([chatbot], persona) or protocol.moments[-1:]
    return protocol.but(
        moments=[moment.but(setting="", questions=[]) for moment in moments],
        questions=reduce(with_question, questions_in([chatbot]), list[Question]()),
    )


def biographies_of(persona: Persona) -> list[str]:
    return [d.id for d in persona.chronology.documents if d.role == "biography"]


def find_biography(persona: Persona, name: str, progress: Progress = no_progress) -> list[str]:
    """The id of one of the persona's biographies, or of those made by adding a file to it."""
    from companion_tui.persona.importing.importer import import_paths
    from companion_tui.persona.importing.plan import ImportOptions

    if name in biographies_of(persona):
        return [name]
    path, before = Path(name).expanduser(), biographies_of(persona)
    if path.is_file():
        import_paths(persona, [path], ImportOptions(role="biography", split=False), progress)
    found = [known for known in biographies_of(persona) if known not in before] or [
        d.id
        for d in persona.chronology.documents
        if d.role == "biography" and persona.texts.sources[d.source].name == path.name
    ]
    if not found:
        raise InputError(
            f"{name} is not a biography of {persona.name}, nor a file that could be added as one.",
            f"Name a file with text in it{', or one of: ' if before else ''}{', '.join(before)}.",
        )
    return found


def new_study(
    folder: Path,
    persona: Persona,
    choices: Sequence[ModelChoice],
    *,
    moments: Sequence[Moment] = (),
    questions: Sequence[str] = (),
    biographies: Sequence[str] = (),
    conditions: Sequence[str] = (),
    repeats: int = 1,
    max_tokens: int = 700,
) -> Study:
    """A condition is one of ours, or a file, whose moments and questions serve if none is given."""
    if is_study(folder) or (folder / "prompt.md").exists():
        raise InputError(f"{folder} already holds a study or a prompt.", "Choose another folder.")
    for choice in choices:
        connect(choice)  # a mistyped model is better found now than after sealing
    chatbots: list[Chatbot] = []
    for name in dict.fromkeys(name for name in conditions if name not in CONDITIONS):
        chatbots.append(read_chatbot(Path(name).expanduser(), persona, [c.name for c in chatbots]))
    moments = moments or moments_in(chatbots, persona) or moments_of(persona)
    asked = reduce(with_question, questions or questions_in(chatbots), list[Question]())
    rubric = template_table("study/rubric.toml")
    protocol = Protocol(
        title=f"{persona.name} through the Prism",
        persona=reference_from(folder, persona),
        conditions=[],
        bare_prompt=template(BARE_FRAMING).strip(),
        repeats=repeats,
        max_tokens=max_tokens,
        request_tokens=max((c.request_tokens or c.context_tokens for c in choices), default=0)
        or usual_limit(),
        exclude=["refused", "incomplete", "prompt-cut"],
        models=[StudyModel.of(choice) for choice in choices],
        moments=[m.but(setting="", questions=[]) for m in moments],
        questions=asked or usual_questions(persona),
        axes=[from_table(Axis, table) for table in rubric["axis"]],
        chatbots=chatbots,
        earlier_names=persona.profile.earlier_names,
    )
    books = list(biographies or biographies_of(persona))
    ours = {*(conditions or USUAL_CONDITIONS), *["biography"] * bool(biographies)}
    ours -= {"biography"} if not (books or conditions) else set()
    protocol = protocol.but(biographies=books if "biography" in ours else [])
    protocol = with_conditions(protocol, [*(ours & set(CONDITIONS)), *(c.name for c in chatbots)])
    if faults := protocol.faults():
        raise InputError(f"This study could not be sealed. {' '.join(faults)}")
    check_matched(protocol)
    write_atomic(folder / "study.toml", _HEADER + toml_text.render(to_table(protocol)))
    study = Study(folder)
    if not study.persona_prompt:
        write_atomic(study.path("prompt.md"), template(STUDY_FRAMING))
    for model in protocol.models:
        trust(study, model)
    bookmarks.remember("study", folder)
    return study


def known_studies(*others: Path) -> list[Study]:
    found = []
    for folder in [*others, *sorted(saved_dir().glob("*/studies/*")), *bookmarks.recall("study")]:
        with suppress(InputError):
            if (study := Study(folder.resolve())).protocol:
                found.append(study)
    return list({study.folder: study for study in found}.values())


def studies_of(persona: Persona) -> list[Study]:
    found = []
    for study in known_studies(*sorted(persona.path_to_write("studies").glob("*"))):
        with suppress(InputError):
            if study.persona.folder == persona.folder:
                found.append(study)
    return found


def giveaways(study: Study, question: Question) -> list[str]:
    """What in a question tells the earliest moment of its future."""
    first = min(study.protocol.moments, key=lambda m: m.anchor.latest, default=None)
    flags = question_warnings(question.text, first.as_anchor(), study.persona) if first else []
    return [f"“{flag.text}” may give the future away. {flag.reason}".strip() for flag in flags]


def advice(study: Study) -> list[str]:
    """What a curator should know before sealing. None of it stops the seal."""
    protocol = study.protocol
    numbered = enumerate(protocol.questions, 1)
    lines = [f"Question {n}: {line}" for n, q in numbered for line in giveaways(study, q)]
    if protocol.pasted:
        lines.append(
            "Whoever pastes sees each answer's condition, so have someone else score them."
        )
    if protocol.is_rehearsal:
        lines.append("With the archive voice this is a rehearsal, which can never pass the gate.")
    if "biography" not in protocol.conditions and not biographies_of(study.persona):
        lines.append("There is no biography, so that condition is left out.")
    if "bare" in protocol.conditions and not protocol.bare_prompt:
        lines.append("With no bare_prompt in study.toml, bare is coached against anachronism.")
    lines += [match_words(chatbot, protocol) for chatbot in protocol.chatbots]
    lines += [
        f"The spec condition has no specification for {moment.anchor.words()}. Build one with "
        "`companion spec build` before you seal."
        for moment in protocol.moments
        if "spec" in protocol.conditions
        and not store.choose(admit(study.persona, moment.as_anchor())).spec
    ]
    if protocol.predictions and len(protocol.moments) * len(protocol.questions) < _FEWEST_PAIRS:
        lines.append("With so few moments and questions, every prediction will come out unclear.")
    return lines
