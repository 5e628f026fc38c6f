"""The facts of a life that a specification found, as entries for the who's who."""

import re
from collections.abc import Iterator

from companion_tui.base.errors import CompanionError
from companion_tui.persona.admission import Admission, admit
from companion_tui.persona.people import WhosWho, everything, whos_who
from companion_tui.persona.people.corrections import Entry, Kind, load_corrections
from companion_tui.persona.persona import Persona
from companion_tui.spec import store
from companion_tui.spec.overlay import CorrectedSpec
from companion_tui.spec.records import Fact

SOURCE = "the specification"
_OWN: dict[str, Kind] = {"works as": "work", "lives in": "home", "owns": "owns"}
_RELATIONS = {
    "is married to": ("spouse", "husband", "wife"),
    "is child of": ("parent", "mother", "father"),
    "is parent of": ("child", "daughter", "son"),
    "is sibling of": ("sibling", "sister", "brother"),
}
_NAME = re.compile(r"(?:(?:Mrs?|Dr|[A-Z])\. )*[^\W\d_a-z][\w’'-]*(?: [^\W\d_a-z][\w’'-]*)*")


def _relative(fact: Fact, admission: Admission, known: WhosWho) -> Iterator[tuple[str, Kind, str]]:
    """Only a name that is in the document, and never in place of a relation that is known."""
    name, document = _NAME.match(fact.object), admission.persona.document(fact.document)
    if not (name and document):
        return
    text = " ".join(f"{document.recipient} {admission.persona.text(document)}".split())
    found = known.find(name[0]) or known.find(name[0].split()[0])
    if (
        name[0] not in text
        or len(found) > 1
        or any(p.relation not in ("", "friend") for p in found)
    ):
        return
    either, *words = _RELATIONS[fact.predicate]
    said = re.match(rf"\W*(?:\w+ ){{0,3}}?({'|'.join(words)})\b", fact.object[name.end() :])
    if not found:
        yield name[0], "name", name[0]
    yield found[0].handle if found else name[0], "relation", said[1] if said else either


def entries(spec: CorrectedSpec, admission: Admission, *, private: bool) -> list[Entry]:
    """What the curator has struck from the who's who is not proposed again."""
    known, made = whos_who(admission, private=private), []
    struck = {(r.person, r.kind, r.value) for r in load_corrections(admission.persona).removals}
    is_private = store.is_private(spec, admission.persona)
    for fact in spec.ledger.standing:
        rows = list(_relative(fact, admission, known)) if fact.predicate in _RELATIONS else []
        if fact.predicate in _OWN:
            rows.append(("", _OWN[fact.predicate], fact.object))
        if fact.predicate == "is married to":
            rows.append(("", "married", f"to {fact.object.partition(',')[0]}"))
        made += [
            Entry(person=person, kind=kind, value=value, source=SOURCE, private=is_private).but(
                document=fact.document, quote=fact.quote
            )
            for person, kind, value in rows
            if struck.isdisjoint({(person, kind, value), (person, None, "")})
        ]
    return made


def _entries_at(admission: Admission, *, private: bool) -> list[Entry]:
    try:
        spec = store.choose(admission, private=private).spec
    except CompanionError:  # a damaged file is reported where the specification is asked for
        return []
    return entries(spec, admission, private=private) if spec else []


def whos_who_with_life(admission: Admission, *, private: bool = True) -> WhosWho:
    """The who's who, with the facts of the specification that may be used at this anchor."""
    return whos_who(admission, private=private, more=_entries_at(admission, private=private))


def everything_with_life(persona: Persona) -> WhosWho:
    """For the curator's eyes, with the facts of every specification."""
    found = (
        entry
        for anchor in store.built_anchors(persona)
        for entry in _entries_at(admit(persona, anchor), private=True)
    )
    return everything(persona, more=list({(e.person, e.kind, e.value): e for e in found}.values()))
