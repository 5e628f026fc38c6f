"""The whole protocol, on the real papers."""

import csv
import json
import subprocess
import sys
import time
from collections import Counter
from itertools import count
from pathlib import Path

from companion_tui.persona.admission import admit
from tests.support.servers import Say
from tests.support.studies import by_condition, give_scores, standing_of, succeed


def test_sixty_units_go_through_a_kill_and_a_resume_to_a_report(run, shared, serve, tmp_path):
    numbers, folder = count(1), tmp_path / "prism"

    def numbered(body):
        return f"This is reply {next(numbers)}."

    server = serve(*[numbered] * 23, *[Say("Half a", then="hang")] * 4, numbered)
    succeed(run, "new", folder, "--persona", "lincoln", *server.options())
    assert (
        "4 moments × 3 conditions × 5 questions = 60 units" in succeed(run, "seal", folder).stdout
    )
    assert not server.requests

    command = [sys.executable, "-m", "companion_tui", "study", "run", folder]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        try:  # once all four workers hang, the first 23 answers are on disk
            deadline = time.monotonic() + 180
            while len(server.requests) < 27 and child.poll() is None:
                assert time.monotonic() < deadline
                time.sleep(0.05)
        finally:
            child.kill()
    kept = {path: path.read_bytes() for path in (folder / "answers").glob("*.toml")}
    assert len(kept) == 23

    assert "Resuming: 23 of 60" in succeed(run, "run", folder).stderr
    assert json.loads(succeed(run, "run", folder, "--json").stdout)["outcomes"]["complete"] == 60
    assert all(path.read_bytes() == content for path, content in kept.items())
    sent = Counter(json.dumps(request.body["messages"]) for request in server.requests)
    assert Counter(sent.values()) == {1: 56, 2: 4}  # twice, only if the kill cut its reply off
    assert all(len(json.loads(messages)) == 2 for messages in sent)  # a prompt and one question

    standing = standing_of(folder)
    assert len({answer.reply for answer in standing.answers}) == 60
    for moment in standing.protocol.moments:
        admitted = {d.id for d in admit(standing.study.persona, moment.as_anchor()).documents}
        own, later, bare = (
            [answer.unit for answer in standing.select(moment=moment.id, condition=condition)]
            for condition in ("primary", "biography", "bare")
        )
        assert all(unit.sent and {s.document for s in unit.sent} <= admitted for unit in own)
        assert {s.document for unit in later for s in unit.sent} == {"1916-charnwood"}
        assert not any(unit.sent for unit in bare)
        for first, second in zip(own, later, strict=True):
            assert 0.85 < second.source_tokens / first.source_tokens < 1.05

    assert run("study", "gate", folder).exit_code == 1
    give_scores(run, folder, by_condition(primary="high", biography="moderate", bare="failure"))
    page, markdown, _, scores = map(Path, succeed(run, "report", folder).stdout.splitlines())
    assert "<svg" in page.read_text("utf-8")
    text = markdown.read_text("utf-8")
    assert "Lord Charnwood (1916)" in text and "stand-in" in text and "was kept: 4." in text
    assert len(list(csv.DictReader(scores.read_text("utf-8-sig").splitlines()))) == 60
    succeed(run, "gate", folder)
