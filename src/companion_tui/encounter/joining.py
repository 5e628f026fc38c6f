"""Taking up what another command has saved in the same transcript, so that both keep their work."""

from collections.abc import Iterable
from typing import Any

from companion_tui.base.records import Record
from companion_tui.encounter.receipts import insert_receipts
from companion_tui.encounter.seal import is_as_recorded, record_digest
from companion_tui.encounter.transcript import Transcript, Turn

_JOINED = ("persona", "prompts", "documents", "attachments", "turns")
_MARKS = ("flags", "rulings", "reviews", "taken_back")
_OF_THE_WHOLE = [name for name in Transcript.__struct_fields__ if name not in _JOINED]


class _Clash(Exception):
    """Both have changed one thing, in different ways."""


def join(base: Transcript | None, ours: Transcript, theirs: Transcript) -> dict[int, int] | None:
    """Make `ours` hold both sets of changes to `base`, and return its new turns' new numbers.

    Its new turns go after theirs, and each still follows the turn that it was asked after.
    If the changes clash it returns None, and `ours` is as it was. `theirs` is used up.
    """
    base = base or Transcript(persona=ours.persona)
    try:
        changes = _changes_to_take(base, ours, theirs)
    except _Clash:
        return None
    shared, numbers = len(base.turns), dict[int, int]()
    for was, turn in zip(base.turns, ours.turns, strict=False):
        if turn != was:  # it may have come to name more documents
            named = {each.document for each in turn.passages} | {f.document for f in turn.flags}
            insert_receipts(
                theirs, turn, [r for r in ours.receipts(turn).values() if r.id in named]
            )
    for record, values in changes:
        for name, value in values.items():
            setattr(record, name, value)
    theirs.turns[:shared] = ours.turns[:shared]  # whoever holds one of our turns still does
    for turn in ours.turns[shared:]:
        old, parent = turn.number, turn.parent or 0
        history = [numbers.get(number, number) for number in turn.history]
        copy_turn(turn, ours, theirs, numbers.get(parent, parent), history)
        numbers[old] = turn.number
    ours.persona.anchor = theirs.persona.anchor  # every turn is sealed with it
    ours.turns[:], ours.documents = theirs.turns, theirs.documents
    ours.prompts, ours.attachments = theirs.prompts, theirs.attachments
    return numbers


def _changes_to_take(
    base: Transcript, ours: Transcript, theirs: Transcript
) -> list[tuple[Record, dict[str, Any]]]:
    is_same_persona = theirs.persona.name == ours.persona.name and theirs.persona.reference in (
        base.persona.reference,
        ours.persona.reference,
    )
    if not is_same_persona or min(len(ours.turns), len(theirs.turns)) < len(base.turns):
        raise _Clash
    changes = [_changes(base, ours, theirs, _OF_THE_WHOLE)]
    for was, our, their in zip(base.turns, ours.turns, theirs.turns, strict=False):
        if (was.number, was.question, was.reply) != (their.number, their.question, their.reply):
            raise _Clash
        if their != was:
            changes.append(_changes(was, our, their, Turn.__struct_fields__))
    return changes


def _changes(
    base: Record, ours: Record, theirs: Record, names: Iterable[str]
) -> tuple[Record, dict[str, Any]]:
    values = {}
    for name in names:
        was, our, their = (getattr(record, name) for record in (base, ours, theirs))
        if their not in (was, our):
            values[name] = their if our == was else _both(name, was, our, their)
    return ours, values


def _both(name: str, was: Any, our: Any, their: Any) -> Any:
    """Two people may mark one turn: what either added is there, and what either removed is gone."""
    if name == "reviewed_by":
        return "; ".join(filter(None, _joined(*(names.split("; ") for names in (was, our, their)))))
    if name not in _MARKS:
        raise _Clash
    return _joined(was, our, their)


def _joined(was: list[Any], our: list[Any], their: list[Any]) -> list[Any]:
    kept = [each for each in our if each in their or each not in was]
    return [each for each in their if each not in was and each not in our] + kept


def copy_turn(
    turn: Turn, source: Transcript, target: Transcript, parent: int, history: list[int]
) -> None:
    """Give a turn of `source` the next number in `target`, and add it there with its receipts."""
    was_sealed, receipts = is_as_recorded(source, turn), source.receipts(turn)
    turn.number = target.turns[-1].number + 1 if target.turns else 1
    turn.parent, turn.history = parent, history
    prompts = {turn.prompt_sha256} - {prompt.sha256 for prompt in target.prompts}
    target.prompts += [prompt for prompt in source.prompts if prompt.sha256 in prompts]
    attached = set(turn.attachments) - {attachment.sha256 for attachment in target.attachments}
    target.attachments += [each for each in source.attachments if each.sha256 in attached]
    latest = target.receipts(turn)
    linked = [c.document for c in turn.citations] + [flag.document for flag in turn.flags]
    named = dict.fromkeys([*turn.sent, *linked, *(p.document for p in turn.passages)])
    for receipt in filter(None, map(receipts.get, named)):
        old = latest.get(receipt.id)
        if old is None or old.but(first_turn=receipt.first_turn) != receipt:
            target.documents.append(receipt.but(first_turn=turn.number))
    if was_sealed:
        turn.record_sha256 = record_digest(target, turn)
    target.turns.append(turn)
