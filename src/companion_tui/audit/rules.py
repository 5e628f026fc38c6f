"""A curator's own rules, kept in the persona's `lexicon.toml`. They overrule every check."""

from collections.abc import Iterator
from typing import Literal

import msgspec

from companion_tui.audit.findings import Flag, flag_at
from companion_tui.audit.terms import Lexicon, LexiconEntry
from companion_tui.audit.words import TokenizedText, keys_of
from companion_tui.base.errors import InputError
from companion_tui.base.records import Record
from companion_tui.base.stored import FORMAT, StoredFile
from companion_tui.base.text import Span, one_line
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.historical import HistoricalDate
from companion_tui.persona.persona import Persona

FILE = "lexicon.toml"


class Rule(Record, kw_only=True):
    """A curator's ruling on a term. A ban holds at earlier dates too, and a pass at later ones."""

    text: str
    verdict: Literal["flag", "allow"]
    at: HistoricalDate | None = None  # without it, the rule holds at every anchor
    kind: str = ""
    note: str = ""
    by: str = ""

    def holds_at(self, anchor: Anchor) -> bool:
        if self.at is None:
            return True
        is_flag = self.verdict == "flag"
        return anchor.day <= self.at.latest if is_flag else anchor.day >= self.at.earliest


class Rules(Record, kw_only=True):
    format: int = FORMAT
    rules: list[Rule] = msgspec.field(default_factory=list, name="rule")


def load_rules(persona: Persona) -> Rules:
    path = persona.path_to_read(FILE)
    return StoredFile(Rules, path).load() if path.exists() else Rules()


def keep_rule(persona: Persona, flag: Flag, anchor: Anchor) -> Rule:
    """Keep a verdict for later replies. It replaces the rules that it contradicts or repeats."""
    if flag.status == "suggested":
        raise InputError("This suggestion has no verdict yet.", "Confirm or dismiss it first.")
    if not keys_of(flag.text):
        raise InputError("This flag marks no word.", "Flag a word or phrase to make a rule of it.")
    rule = Rule(
        text=one_line(flag.text),
        verdict="flag" if flag.status == "confirmed" else "allow",
        at=HistoricalDate(str(anchor.day)),
        kind=flag.kind,
        note=flag.note or (flag.reason if flag.status == "confirmed" else ""),
        by=flag.decided_by or (flag.by if flag.judge == "human" else ""),
    )
    file = StoredFile(Rules, persona.path_to_write(FILE))
    kept = file.load() if file.path.exists() else load_rules(persona)
    same = [r for r in kept.rules if keys_of(r.text) == keys_of(rule.text)]
    in_force = [r for r in same if r.holds_at(anchor)]
    if in_force and all(r.verdict == rule.verdict for r in in_force):
        return in_force[0]
    stale = in_force + [r for r in same if r.verdict == rule.verdict]
    file.save(kept.but(rules=[*(r for r in kept.rules if r not in stale), rule]))
    return rule


def _uses(rules: list[Rule], text: TokenizedText) -> Iterator[tuple[Rule, Span]]:
    by_text = {rule.text.lower(): rule for rule in rules if keys_of(rule.text)}
    if by_text:
        for hit in Lexicon((LexiconEntry(term, "rule", "") for term in by_text), literal=True).find(
            text
        ):
            yield by_text[hit.entry.term], text.span(hit.first, hit.stop)


def apply_rules(rules: Rules, text: TokenizedText, anchor: Anchor) -> tuple[list[Flag], list[Span]]:
    """The flags that the rules raise, and the spans that they allow."""
    in_force = [rule for rule in rules.rules if rule.holds_at(anchor)]
    flags = [
        flag_at(text.text, span, rule.kind or "phrase", "rule").but(
            severity="anachronism" if rule.at else "check",
            reason=rule.note or "A curator's rule flags this.",
            evidence=f"A rule in {FILE}"
            + (f", kept by {rule.by}" if rule.by else "")
            + (f", for anchors up to {rule.at.words()}." if rule.at else "."),
        )
        for rule, span in _uses([r for r in in_force if r.verdict == "flag"], text)
    ]
    return flags, [span for _, span in _uses([r for r in in_force if r.verdict == "allow"], text)]
