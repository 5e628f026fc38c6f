"""Whether each new fact adds to, updates, retires or repeats an earlier one.

Facts are entered in date order, and each is compared only with those before it.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import msgspec

from companion_tui.base.errors import ServiceError
from companion_tui.persona.admission import Admission
from companion_tui.prompt.request import make_request
from companion_tui.prompt.schemas import list_of, one_of, shape
from companion_tui.prompt.templates import filled
from companion_tui.providers.request import DocumentBlock, Message, Origin, Request
from companion_tui.spec.mask import Mask
from companion_tui.spec.model_cache import CachedModel
from companion_tui.spec.records import Action, Fact, Tally
from companion_tui.spec.similarity import likeness, stems

_ACTIONS: dict[str, Action] = {
    "different": "adds",
    "same": "repeats",
    "changed": "updates",
    "opposite": "retires",
}
_LEAST_LIKENESS = 0.25
_SHORTLIST = 40


class PairRelation(msgspec.Struct):
    pair: int
    relation: str


class PairRelations(msgspec.Struct):
    verdicts: list[PairRelation]


class Reconciler:
    def __init__(
        self, asker: CachedModel, admission: Admission, origin: Origin, tally: Tally
    ) -> None:
        self.asker, self.origin, self.tally = asker, origin, tally
        self.admission, self.mask = admission, Mask(origin.persona.profile)
        self.facts: dict[str, Fact] = {}
        self._standing: dict[str, Fact] = {}
        self._by_stem: dict[str, list[str]] = defaultdict(list)

    def _kin(self, fact: Fact) -> list[Fact]:
        """The standing facts that are most like it in wording."""
        shared = Counter(key for stem in sorted(stems(fact.object)) for key in self._by_stem[stem])
        near = [self._standing[key] for key, _ in shared.most_common() if key in self._standing]
        scored = [(likeness(old.object, fact.object), old) for old in near[:_SHORTLIST]]
        scored.sort(key=lambda row: (-row[0], row[1].predicate != fact.predicate))
        return [old for score, old in scored if score >= _LEAST_LIKENESS]

    def _request(self, pairs: Sequence[tuple[Fact, Fact]]) -> Request:
        lines = [
            f"{number}. Earlier: {old.words}. Later: {new.words}."
            for number, (old, new) in enumerate(pairs, 1)
        ]
        numbers = list(range(1, len(pairs) + 1))
        verdict = shape(pair=one_of(numbers), relation=one_of(list(_ACTIONS)))
        block = DocumentBlock("interpretation", "Pairs", "", self.mask("\n".join(lines)))
        return make_request(
            filled("spec/reconcile.md").strip(),
            (Message("user", (block,)),),
            (self.origin,),
            max_tokens=100 + 30 * len(pairs),
            schema=shape(verdicts=list_of(verdict, len(pairs), len(pairs))),
            admission=self.admission,
        )

    async def _verdicts(self, pairs: Sequence[tuple[Fact, Fact]]) -> list[Action]:
        answer = (
            await self.asker.ask_or_skip(self._request(pairs), PairRelations) if pairs else None
        )
        verdicts = [] if answer is None or isinstance(answer, ServiceError) else answer.verdicts
        given = {v.pair: _ACTIONS.get(v.relation.casefold()) for v in verdicts}
        actions = [given.get(number) for number in range(1, len(pairs) + 1)]
        self.tally.unanswered += actions.count(None)
        return [action or "adds" for action in actions]

    async def enter(self, new_facts: Sequence[Fact]) -> None:
        """Enter the facts of one passage."""
        new_facts = [fact for fact in new_facts if fact.id not in self.facts]
        judged: list[tuple[Fact, Fact, Action]] = []
        pairs = []
        for new in new_facts:
            kin = self._kin(new)
            if twin := next((k for k in kin if k.words.casefold() == new.words.casefold()), None):
                judged.append((twin, new, "repeats"))
            elif self.asker.is_small:  # its time goes on the one pair that could mark a change
                pairs += [(old, new) for old in kin if old.document != new.document][:1]
            else:
                pairs += [(old, new) for old in kin[:3]]
        actions = await self._verdicts(pairs)
        judged += [(*pair, action) for pair, action in zip(pairs, actions, strict=True)]
        for fact in new_facts:
            for old, new, action in judged:
                if new.id == fact.id and self._may(action, old, new):
                    fact = fact.but(action=action, earlier=old.id)
                    break
            self._keep(fact)

    def _may(self, action: Action, old: Fact, new: Fact) -> bool:
        if action == "adds" or old.id not in self._standing:
            return False
        # A contradiction within one document is a tension, and not a change of mind.
        return action == "repeats" or old.document != new.document

    def _keep(self, fact: Fact) -> None:
        self.facts[fact.id] = fact
        if fact.action == "repeats":
            return
        self._standing.pop(fact.earlier, None)
        self._standing[fact.id] = fact
        for stem in stems(fact.object):
            self._by_stem[stem].append(fact.id)
