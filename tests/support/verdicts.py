"""A stand-in for the evidence models, which gives the verdicts that it is told to."""

import threading

from companion_tui.audit import claims
from companion_tui.audit.findings import Claim
from companion_tui.audit.verdicts import evidence_in, with_passage
from companion_tui.base.text import sentences
from tests.support.personas import letter

LETTERS = [
    letter("1941-03-02", "The roof held through the gale. We lost the hen house.", title="Gale"),
    letter("1943-05-01", "I will never keep bees. The orchard is a sore trial.", title="Bees"),
    letter("1950-07-09", "We have sold the orchard to the Zetland council.", title="Sale"),
]
REPLY = "Good day. The roof stood. I love my bees. The trees are sold. I once met a bishop."
SCRIPT = {
    "Good day": ("no-claim", ""),
    "roof": ("supported", "The roof held through the gale."),
    "bees": ("contradicted", "I will never keep bees."),
    "sold": ("later", "We have sold the orchard to the Zetland council."),
    "bishop": ("unrecorded", ""),
}


def passage(persona, words):
    for document in persona.catalog.documents:
        if (at := (text := persona.text(document)).find(words)) >= 0:
            return evidence_in(document, text, (at, at + len(words)))
    raise AssertionError(f"{words!r} is in no document")


class ScriptedVerdicts:
    """`script` maps words of a sentence to its verdict and passage. Clear `gate` to hold it up."""

    def __init__(self, monkeypatch, script=SCRIPT, passed_over=("The orchard is a sore trial.",)):
        self.script, self.passed_over, self.calls = script, passed_over, []
        self.gate = threading.Event()
        self.gate.set()
        monkeypatch.setattr(claims, "check_claims", self)

    def __call__(self, text, admission, *, question="", earlier=(), **options):
        self.calls.append((text, question, list(earlier)))
        assert self.gate.wait(60)
        found = []
        for start, end in sentences(text):
            scripted = (v for words, v in self.script.items() if words in text[start:end])
            verdict, quote = next(scripted, ("unsure", ""))
            claim = Claim(text=text[start:end], start=start, end=end, verdict=verdict)
            if quote:
                claim = with_passage(claim, passage(admission.persona, quote))
                claim.reason = f"A letter reads: {quote}"
            found.append(claim)
        others = [passage(admission.persona, words) for words in self.passed_over]
        return claims.ClaimCheck(found, others, "scripted models")
