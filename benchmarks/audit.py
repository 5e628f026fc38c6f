"""The audit against each of its targets, with no model: `python -m benchmarks.audit [PART...]`."""

import json
import random
import re
import sqlite3
import sys
import tracemalloc
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import SHARED, report, scratch_home, seconds
from companion_tui.audit.auditor import audit, warm
from companion_tui.audit.findings import Flag
from companion_tui.audit.terms import lexicon
from companion_tui.base.text import sentences
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.typed import parse_anchor
from companion_tui.persona.admission import admit
from companion_tui.persona.persona import Persona
from companion_tui.persona.registry import open_persona

DATA = Path(__file__).with_name("data")
CORPORA = SHARED / "corpora"
# The lexicon was corrected against the other period texts, but never against these.
MEMOIRS = {"seacole": "1857", "hamerton": "1896", "sunity_devee": "1921"}


def ready(name: str) -> Persona:
    persona = open_persona(name)
    persona.texts.fetch()
    return persona


def book(name: str) -> str:
    """A Project Gutenberg text, without the modern header, credits and licence."""
    content = (CORPORA / name).read_bytes()
    text = content.decode("latin-1" if "rosher" in name else "utf-8-sig", "replace")
    body = re.split(r"\*\*\* ?(?:START|END) OF.*", text.replace("\r\n", "\n"))[1]
    return re.split(r"End of (?:the )?Project Gutenberg", body)[0][800:]


def tally(path: Path) -> tuple[list[bool], list[bool]]:
    """Whether any flag overlaps each anachronism, and whether each innocent sentence has one."""
    caught, flagged = [], []
    for line in path.read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        flags = audit(case["text"], parse_anchor(case["anchor"])).flags
        for span in case["spans"]:
            start = case["text"].index(span["text"])
            caught.append(any(f.start < start + len(span["text"]) and start < f.end for f in flags))
        if not case["spans"]:
            flagged.append(bool(flags))
    return caught, flagged


def score(path: Path) -> str:
    caught, flagged = tally(path)
    return (
        f"{sum(caught)} of {len(caught)} caught ({sum(caught) / len(caught):.0%}); "
        f"{sum(flagged)} of {len(flagged)} innocent flagged ({sum(flagged) / len(flagged):.0%})"
    )


def sentence_sets() -> None:
    for path in (SHARED / "dating/dev.jsonl", *sorted(DATA.glob("audit-*.jsonl"))):
        report(f"Anachronisms in {path.name}", score(path), "80% caught, at most 10% flagged")


def period_texts() -> Iterator[tuple[str, list[tuple[str, Anchor]]]]:
    yield "Rosher, at 1916", [(book("letters/rosher-naval-air-service.txt"), parse_anchor("1916"))]
    yield (
        "Stewart, at 1913",
        [(book("letters/stewart-woman-homesteader.txt"), parse_anchor("1913"))],
    )
    yield (
        "The Federalist, at 1788",
        [(book("hamilton/federalist-papers.txt"), parse_anchor("1788"))],
    )
    for subject, year in MEMOIRS.items():
        parts = (SHARED / "beyond-recall" / subject / f"{n}.txt" for n in ("training", "heldout"))
        text = "\n\n".join(part.read_text(encoding="utf-8") for part in parts)
        yield f"the memoir of {subject}, at {year} (held out)", [(text, parse_anchor(year))]
    papers = ready("lincoln-papers")
    own = [d for d in papers.chronology.dated if d.is_own_words and d.date]
    yield (
        "Lincoln, each paper at its date",
        [(papers.text(d), Anchor(d.date.latest)) for d in own if d.date],
    )


def per_thousand(flags: list[Flag], words: int) -> str:
    return f"{1000 * len(flags) / words:.2f} in 1,000 words ({len(flags)} in {words:,})"


def period_writing() -> None:
    for name, texts in period_texts():
        flags = [flag for text, anchor in texts for flag in audit(text, anchor).flags]
        words = sum(len(text.split()) for text, _ in texts)
        report(f"Flags on {name}", per_thousand(flags, words), "at most 1")


def own_phrases() -> None:
    """Other people's words cannot be a persona's future, so any such flag in them is chance."""
    texts = [book("hamilton/federalist-papers.txt"), book("letters/stewart-woman-homesteader.txt")]
    texts.append(book("contemporaries/american-eloquence-vol2.txt"))  # on his own subjects
    text = "\n\n".join(whole[20_000:140_000] for whole in texts)
    for name, when in (
        ("lincoln", "1848-03-01"),
        ("lincoln-papers", "1848-03-01"),
        ("nora", "1940"),
    ):
        flags = audit(text, parse_anchor(when), ready(name)).flags
        chance = [flag for flag in flags if (flag.by, flag.kind) == ("own-future", "phrase")]
        report(f"Chance own-future phrases, {name}", per_thousand(chance, len(text.split())))


def retyped(quote: str, chance: random.Random) -> str:
    """The same words as another hand might type them."""
    words = quote.split()
    if len(words) > 12 and chance.random() < 0.25:
        words[4:8] = [chance.choice(["...", "…", ". . .", "[…]"])]
    elif chance.random() < 0.15:
        words.insert(3, "[sic]")
    quote = " ".join(words)
    changes = [
        lambda text: text.replace("'", "’"),
        lambda text: text.replace("--", "—"),
        lambda text: text.replace("fi", "ﬁ"),
        lambda text: re.sub(r"\b([a-z]{4})([a-z]{4,})", "\\1-\n\\2", text, count=1),
        lambda text: re.sub(r"^([A-Z])(?=[a-z])", lambda m: f"[{m[1].lower()}]", text),
        lambda text: text.replace(" ", "\u00a0", 2).replace(";", ","),
    ]
    for change in chance.sample(changes, 3):
        quote = change(quote)
    opening, closing = chance.choice(['""', "“”", "«»"])
    if opening != '"':
        return f"I wrote {opening}{quote}{closing} and I meant it."
    return f'As I said, "{quote.replace(chr(34), chr(39))}"'


def quotations() -> None:
    persona, chance = ready("lincoln-papers"), random.Random(1848)
    anchor = persona.anchor("1865-04-15")
    texts = [persona.text(d) for d in admit(persona, anchor).documents if d.is_own_words]
    spans = [text[start:end] for text in texts for start, end in sentences(text)]
    sample = chance.sample([s for s in spans if 8 <= len(re.findall("[a-z]+", s)) <= 45], 1000)
    vocabulary = re.findall(r"\b[a-z]+\b", " ".join(sample))

    def statuses(replies: list[str]) -> str:
        found = [audit(reply, anchor, persona).citations for reply in replies]
        tally = Counter("/".join(c.status for c in citations) or "unseen" for citations in found)
        return ", ".join(f"{number} {status}" for status, number in tally.most_common())

    def changed(quote: str) -> str:
        old = chance.choice(list(re.finditer(r"[A-Za-z]+", quote)))
        new = next(w for w in chance.sample(vocabulary, 9) if w != old[0].lower())
        return f"I wrote “{' '.join((quote[: old.start()] + new + quote[old.end() :]).split())}”"

    report("1,000 true quotations", statuses([retyped(q, chance) for q in sample]), "990 exact")
    report("1,000 with one word changed", statuses([changed(q) for q in sample]), "none exact")


def speed() -> None:
    persona = ready("lincoln-papers")
    lexicon.cache_clear()
    tracemalloc.start()
    warm(persona)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    report("Memory for the lexicon, the seven volumes and their index", f"{held / 1e6:.0f} MB")
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE papers USING fts5(body, tokenize='porter unicode61')")
    volumes = [book(f"lincoln/papers-vol{number}.txt") for number in range(1, 8)]
    paragraphs = [(p,) for volume in volumes for p in volume.split("\n\n") if p.strip()]
    database.executemany("INSERT INTO papers VALUES (?)", paragraphs)
    query = "may president make war without consent congress alone power people".replace(
        " ", " OR "
    )
    ranked = "SELECT rowid FROM papers WHERE papers MATCH ? ORDER BY rank LIMIT 10"
    baseline = seconds(lambda: database.execute(ranked, [query]).fetchall())
    prose = book("lincoln/biography-charnwood-1916.txt")[300_000:].split()
    quotes = (
        ' I wrote "no one man should hold the power" and "we must never be enemies, but friends".'
    )
    anchor = persona.anchor("1848-03-01")

    def timed(text: str, repeats: int = 5) -> float:
        return seconds(lambda: audit(text, anchor, persona), repeats)

    ratio = timed(" ".join(prose[:285]) + quotes) / baseline
    report("A 300-word reply against the seven volumes", f"{ratio:.1f}x one FTS5 query", "10x")
    growth = timed(" ".join(prose[:30_000]), 1) / timed(" ".join(prose[:3000]), 2)
    report("Ten times the prose", f"{growth:.1f}x the time", "about 10x")
    units = ['"', "“a ", "' ", "[", "the ", "in 1900 ", "I ", "Aa ", "a", '"of the and to" ', "TV "]
    worst = max(timed(unit * 4000, 1) / max(timed(unit * 1000, 2), 0.005) for unit in units)
    report("Four times a repeated mark or word, at worst", f"{worst:.1f}x the time", "about 4x")
    for name, unit in (("quotation marks", '"'), ("one word", "a")):
        growth = timed(unit * 1_000_000, 1) / timed(unit * 250_000, 1)
        report(f"A megabyte of {name}, against a quarter", f"{growth:.1f}x the time", "about 4x")


PARTS = [sentence_sets, period_writing, own_phrases, quotations, speed]


def main(names: list[str] | None = None) -> None:
    with scratch_home():
        for part in PARTS:
            if not names or part.__name__ in names:
                part()


if __name__ == "__main__":
    main(sys.argv[1:])
