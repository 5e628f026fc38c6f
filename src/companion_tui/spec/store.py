"""Finding a persona's specifications, and judging whether one may be used at an anchor."""

import re
from dataclasses import dataclass

from companion_tui.base.files import explained
from companion_tui.base.stored import StoredFile, parse_cached
from companion_tui.base.text import count, digest
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.day import DAWN
from companion_tui.dates.historical import HistoricalDate
from companion_tui.persona.admission import Admission
from companion_tui.persona.persona import Persona
from companion_tui.spec.overlay import CorrectedSpec
from companion_tui.spec.records import Correction, Corrections, Specification

CORRECTIONS = "spec/corrections.toml"
_DAY = r"(-?\d{4}-\d\d-\d\d)"
_FILE_NAME = re.compile(rf"at-{_DAY}(?:-since-{_DAY})?\.toml")


def file_name(anchor: Anchor) -> str:
    return f"spec/at-{anchor.day}{f'-since-{anchor.since}' if anchor.since else ''}.toml"


def built_anchors(persona: Persona) -> list[Anchor]:
    """The anchors that have a specification, earliest first."""
    anchors = set()
    for folder in filter(None, [persona.folder, persona.bundled]):
        with explained("read", folder / "spec"):
            names = [path.name for path in folder.glob("spec/at-*.toml")]
        for match in filter(None, map(_FILE_NAME.fullmatch, names)):
            try:
                since = HistoricalDate(match[2]).earliest if match[2] else None
                anchors.add(Anchor(HistoricalDate(match[1]).latest, since))
            except ValueError:
                continue
    return sorted(anchors, key=lambda anchor: (anchor.day, anchor.since or DAWN))


def load_corrections(persona: Persona) -> list[Correction]:
    path = persona.path_to_read(CORRECTIONS)
    return StoredFile(Corrections, path).load().corrections if path.exists() else []


def load(persona: Persona, anchor: Anchor) -> CorrectedSpec:
    stored = StoredFile(Specification, persona.path_to_read(file_name(anchor))).load(parse_cached)
    return CorrectedSpec(stored, load_corrections(persona))


def objection(spec: CorrectedSpec, admission: Admission) -> str:
    """Why `spec` may not be given to the persona now, if there is a reason."""
    if spec.anchor.day > admission.anchor.day:
        return "is later than the anchor"
    for key in sorted(spec.rests_on):
        document, reading = admission.persona.document(key), spec.readings.get(key)
        if document is None or reading is None:
            return "rests on a document that is no longer in the catalog"
        if not admission.could_know(document):
            return f"rests on “{document.label}”, which is now withheld"
        if not document.is_own_words:
            return f"rests on “{document.label}”, which is no longer counted as their own words"
        if digest(admission.persona.text(document)) != reading.sha256:
            return f"rests on “{document.label}”, whose text has changed"
    return ""


def is_private(spec: CorrectedSpec, persona: Persona) -> bool:
    return any(document and document.private for document in map(persona.document, spec.rests_on))


def age_remark(spec: CorrectedSpec, admission: Admission) -> str:
    """A warning, when the specification has fallen behind the anchor or the documents."""
    unread = sum(d.is_own_words and d.id not in spec.readings for d in admission.documents)
    missing = f"has not read {count(unread, 'document')} of theirs"
    if spec.anchor.day < admission.anchor.day:
        older = f"The specification is older than the anchor: it is of {spec.anchor.words()}"
        return f"{older}, and {missing}." if unread else f"{older}."
    return f"The specification {missing}." if unread else ""


@dataclass(frozen=True)
class SpecChoice:
    spec: CorrectedSpec | None
    remark: str


def choose(admission: Admission, *, private: bool = True) -> SpecChoice:
    """The latest specification that may be used, with what the user should know about it."""
    persona, anchor = admission.persona, admission.anchor
    in_time = [built for built in built_anchors(persona) if built.day <= anchor.day]
    in_time.sort(key=lambda built: (built.day, built.since == anchor.since), reverse=True)
    remarks: list[str] = []
    for built in in_time:
        spec = load(persona, built)
        reason = objection(spec, admission)
        if not reason and not private and is_private(spec, persona):
            reason = "rests on private documents"
        if not reason:
            return SpecChoice(spec, " ".join([*remarks[:1], age_remark(spec, admission)]).strip())
        remarks.append(f"The specification of {built.words()} is not used: it {reason}.")
    remarks.append(f"No specification has been built for {anchor.words()} or earlier.")
    return SpecChoice(None, remarks[0])


def to_read(admission: Admission) -> SpecChoice:
    """The specification to show the curator, even if a conversation may not use it."""
    if not admission.persona.path_to_read(file_name(admission.anchor)).exists():
        return choose(admission)
    spec = load(admission.persona, admission.anchor)
    if reason := objection(spec, admission):
        return SpecChoice(spec, f"It is not used until it is built again, because it {reason}.")
    return SpecChoice(spec, age_remark(spec, admission))
