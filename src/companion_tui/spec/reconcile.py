"""Whether each fact adds to, updates, retires or repeats an earlier one.

A large model reads the dated facts as one list. A small one is shown the likeliest pairs.
"""

from collections.abc import Iterable, Sequence

import msgspec

from companion_tui.base.errors import ServiceError
from companion_tui.base.text import estimate_tokens
from companion_tui.persona.admission import Admission
from companion_tui.prompt.request import make_request
from companion_tui.prompt.schemas import NUMBER, Schema, list_of, one_of, shape
from companion_tui.prompt.templates import filled
from companion_tui.providers.request import DocumentBlock, Message, Origin, Request
from companion_tui.spec.mask import Mask
from companion_tui.spec.model_cache import CachedModel, packed
from companion_tui.spec.records import Action, Fact, Tally
from companion_tui.spec.similarity import Nearness

_ACTIONS: dict[str, Action] = {
    "different": "adds",
    "same": "repeats",
    "changed": "updates",
    "opposite": "retires",
}
_MOST_LISTED = 24_000  # tokens
_FEW = 4  # earlier facts: so few are all compared, however unlike they seem
Link = tuple[Fact, Fact, Action]  # the earlier, the later, and what the later does to it


class PairRelation(msgspec.Struct):
    pair: int
    relation: str


class PairRelations(msgspec.Struct):
    verdicts: list[PairRelation]


class FactLink(msgspec.Struct):
    later: int
    earlier: int
    relation: str


class FactLinks(msgspec.Struct):
    links: list[FactLink]


def _tokens(fact: Fact) -> int:
    return estimate_tokens(fact.dated) + 3


def runs(asker: CachedModel, facts: Sequence[Fact]) -> list[list[Fact]]:
    """The facts for each of a large model's requests. Several leave room for earlier facts."""
    room = asker.room(_MOST_LISTED)
    return list(packed(facts, _tokens, room if sum(map(_tokens, facts)) <= room else room // 2))


class Reconciler:
    """Facts are entered in date order, and each is compared only with those before it."""

    def __init__(
        self, asker: CachedModel, admission: Admission, origin: Origin, tally: Tally
    ) -> None:
        self.asker, self.origin, self.tally = asker, origin, tally
        self.admission, self.mask = admission, Mask.at(admission)
        self.facts: dict[str, Fact] = {}
        self._standing: dict[str, Fact] = {}
        self._by_words: dict[str, Fact] = {}
        self._nearness = Nearness()

    def _request(self, name: str, lines: Iterable[str], tokens: int, schema: Schema) -> Request:
        text = "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))
        return make_request(
            filled(f"spec/{name}.md").strip(),
            (Message("user", (DocumentBlock("interpretation", "Facts", "", self.mask(text)),)),),
            (self.origin,),
            max_tokens=min(tokens, self.asker.reply_room),
            schema=schema,
            admission=self.admission,
        )

    def _kin(self, fact: Fact) -> list[tuple[float, Fact]]:
        """The standing facts of other documents, nearest first. From 1 up, they are near."""
        others = [old for old in self._standing.values() if old.document != fact.document]
        scores = self._nearness(fact.gist, [old.gist for old in others])
        return sorted(zip(scores, others, strict=True), key=lambda row: -row[0])

    async def _links_by_pairs(self, new_facts: Sequence[Fact]) -> list[Link]:
        pairs = []
        for new in (fact for fact in new_facts if not self._twin(fact)):
            kin = self._kin(new)
            near = kin if len(kin) <= _FEW else [row for row in kin[:2] if row[0] >= 1]
            pairs += [(old, new) for _, old in near]
        if not pairs:
            return []
        numbers = list(range(1, len(pairs) + 1))
        verdict = shape(pair=one_of(numbers), relation=one_of(list(_ACTIONS)))
        request = self._request(
            "reconcile",
            (f"Earlier: {old.words}. Later: {new.words}." for old, new in pairs),
            100 + 30 * len(pairs),
            shape(verdicts=list_of(verdict, len(pairs), len(pairs))),
        )
        answer = await self.asker.ask_or_skip(request, PairRelations)
        verdicts = [] if isinstance(answer, ServiceError) else answer.verdicts
        given = {v.pair: _ACTIONS.get(v.relation.casefold()) for v in verdicts}
        actions = [given.get(number) for number in numbers]
        self.tally.unanswered += actions.count(None)
        return [(*pair, action) for pair, action in zip(pairs, actions, strict=True) if action]

    def _earlier(self, new_facts: Sequence[Fact]) -> list[Fact]:
        """As many standing facts as fit beside the new ones: each one's nearest, then its next."""
        room = self.asker.room(_MOST_LISTED) - sum(map(_tokens, new_facts))
        if sum(map(_tokens, self._standing.values())) <= room:
            return list(self._standing.values())
        ranked = zip(*(self._kin(new) for new in new_facts), strict=False)
        nearest = {old.id: old for rank in ranked for _, old in rank}
        kept = {old.id for old in next(packed(nearest.values(), _tokens, room), [])}
        return [old for old in self._standing.values() if old.id in kept]

    async def _links_in_a_list(self, new_facts: Sequence[Fact]) -> list[Link]:
        listed = [*self._earlier(new_facts), *new_facts]
        if len({fact.document for fact in listed}) < 2:
            return []
        link = shape(later=NUMBER, earlier=NUMBER, relation=one_of(list(_ACTIONS)[1:]))
        lines, schema = (fact.dated for fact in listed), shape(links=list_of(link, len(listed)))
        request = self._request("changes", lines, 500 + 25 * len(listed), schema)
        if isinstance(answer := await self.asker.ask_or_skip(request, FactLinks), ServiceError):
            self.tally.unanswered += len(new_facts)
            return []
        return [
            (listed[each.earlier - 1], listed[each.later - 1], action)
            for each in answer.links
            if 1 <= each.earlier < each.later <= len(listed)
            and (action := _ACTIONS.get(each.relation.casefold()))
        ]

    async def enter(self, new_facts: Sequence[Fact]) -> None:
        """Enter the facts of one passage or, for a large model, of one of the `runs`."""
        new_facts = [fact for fact in new_facts if fact.id not in self.facts]
        find = self._links_by_pairs if self.asker.is_small else self._links_in_a_list
        links = await find(new_facts)
        for fact in new_facts:
            own = [(self._first(old), action) for old, new, action in links if new.id == fact.id]
            self._keep(self._linked(fact, [row for row in own if row[0].id in self._standing]))

    def _twin(self, fact: Fact) -> Fact | None:
        twin = self._by_words.get(fact.words.casefold())
        return twin if twin and twin.id in self._standing else None

    def _first(self, fact: Fact) -> Fact:
        """The fact that this one repeats, or itself."""
        entered = self.facts.get(fact.id, fact)
        return self.facts[entered.earlier] if entered.action == "repeats" else entered

    def _linked(self, fact: Fact, links: Sequence[tuple[Fact, Action]]) -> Fact:
        # A contradiction within one document is a tension, and not a change of mind.
        ended = {
            old.id: action
            for old, action in links
            if action in ("updates", "retires") and old.document != fact.document
        }
        if ended:
            first, *others = ended
            return fact.but(action=ended[first], earlier=first, also_ends=others)
        same = self._twin(fact) or next((old for old, action in links if action == "repeats"), None)
        return fact.but(action="repeats", earlier=same.id) if same else fact

    def _keep(self, fact: Fact) -> None:
        self.facts[fact.id] = fact
        if fact.action != "repeats":
            for key in fact.ends:
                del self._standing[key]
            self._standing[fact.id] = self._by_words[fact.words.casefold()] = fact
