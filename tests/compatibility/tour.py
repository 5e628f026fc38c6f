"""One use of every command that prints JSON. It leaves behind a file of nearly every kind."""

import csv
import json
from pathlib import Path

from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.review import gold, judging
from companion_tui.encounter.transcript import Review
from tests.support import specs, studies
from tests.support.personas import build_persona, letter

REPLY = 'I wrote "I value thrift in the kitchen" and I saw it on the internet in 1999.'
LIFE = letter("1990", "She always valued thrift.", role="biography", title="A Life", id="life")
# With these a held-out test is long enough to have questions of both kinds.
LATER = (
    letter("1952-03-03", "I decided to keep the allotment, because the rhubarb would not move."),
    letter("1953-06-02", "I refused to buy a television, and we went up on the moor instead."),
    letter("1954-07-04", "Our butcher in Halifax gave up the ration books on the fourth, at last."),
)
QUESTION = "What of thrift in the kitchen?"


def take_tour(run, serve):
    """Yields each command's name with what it printed. Files go in the current folder."""
    build_persona(Path("writer").resolve(), [*specs.LETTERS, *LATER, LIFE])
    Path("card.txt").write_text("Leeds, 3 May 1941\n\nDear Sister,\n\nThe roof held.\n")
    Path("card.html").write_text("<p>4 May 1941</p><p>The hens are laying.</p>")
    Path("reply.txt").write_text(REPLY)
    talker, reader = serve(REPLY).options(), serve(specs.reader_on_the_wire).options()
    at, moments = ["--at", "1945"], ["--at", "1941", "--at", "1945"]

    def printed(name, *arguments, exit_code=0):
        result = run(*name.split(), *arguments, "--json")
        assert result.exit_code == exit_code, f"{name}: {result.stdout}{result.stderr}"
        return name, json.loads(result.stdout)

    yield printed("new", "other", "--name", "Another Writer", "card.txt")
    yield printed("add", "writer", "card.html")
    yield printed("personas")
    yield printed("docs", "writer", *at)
    yield printed("catalog", "writer")
    yield printed("people", "writer")
    yield printed("search", "writer", "thrift")
    yield printed("context", "writer", *at, "--question", QUESTION)
    yield printed("check", "reply.txt", *at, "--persona", "writer")
    case = json.dumps({"id": "1", "anchor": "1848", "text": REPLY})
    yield "check --jsonl", json.loads(run("check", "-", "--jsonl", stdin=case).stdout)

    Path("log.txt").write_text(f"Q: {QUESTION}\nA: {REPLY}\n")
    yield printed("check", "log.txt", *at, "--persona", "writer")
    yield printed("review", "log.txt", "--persona", "writer", *at)
    _accept(Path("log-review.toml"))
    yield printed("gold", "writer", "log.txt", "--out", "gold-check.toml")

    yield printed("spec build", "writer", *at, *reader)
    yield printed("spec build", "writer", "--at", "1949", *reader)
    assert run("spec", "add", "writer", "She counts the cost first.", *at).exit_code == 0
    yield printed("spec show", "writer", *at)
    yield printed("spec compare", "writer", "1945", "1949")
    yield printed("spec test", "writer", *at, "--condition", "C2a", "--questions", "6", *reader)
    assert run("spec", "packet", "writer", *at, "--out", "sheet.csv").exit_code == 0
    yield printed("spec score", "writer", _scored(Path("sheet.csv")), *at, "--rater", "A script")
    (judgments,) = Path("writer/spec/tests").glob("*/judgments.csv")
    yield printed("spec report", judgments, "--baseline", "C5")

    visit = ["--save", "writer/encounters/visit.toml"]
    yield printed("ask", "writer", QUESTION, *at, *visit, "--spec", "on", *talker)
    yield printed("ask", "writer", QUESTION, "--at", "1941", *visit)
    yield printed("replay", visit[1], "--out", "replayed.toml")
    yield printed("diff", visit[1], "replayed.toml")
    yield printed("verify", visit[1])
    yield printed("verify", visit[1], "--persona", "other", exit_code=1)
    yield printed("compare", "writer", QUESTION, *moments)
    room = ["--with", "writer@1941", "--with", "writer@1949", "--hear", "--table", "card.txt"]
    yield printed("committee", QUESTION, *room, "--save", "writer/encounters/room.toml", *talker)

    asked = ["--question", QUESTION]
    yield printed("study new", "study", "--persona", "writer", *moments, *asked, *talker)
    yield printed("study propose", "nora")
    yield printed("study seal", "study")
    yield printed("study run", "study")
    yield printed("study gate", "study", exit_code=1)
    yield printed("study packet", "study", "--out", "packet.html")
    scores = studies.score_file(Path("study").resolve(), rater="A script")
    yield printed("study score", "study", scores)
    yield printed("study report", "study")

    run("models", "prices")
    yield printed("models")
    yield printed("models list")
    yield printed("models consent")
    yield printed("doctor")


def _accept(path):
    review = Encounter.open(path)
    (turn,) = review.transcript.turns
    judging.set_review(turn, Review(by="A script", decision="accepted", note="It will do."))
    review.save()
    gold.keep(review, [turn])


def _scored(sheet):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | {"score": "3"} for row in csv.DictReader(file)]
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return sheet
