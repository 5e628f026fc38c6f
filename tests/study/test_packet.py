"""Nothing betrays a condition."""

import json
import re
from collections import Counter

from companion_tui.experiments.study.masking import blind_text, labels_sent
from companion_tui.experiments.study.scoring import blind_items
from tests.support.studies import answered_study, edit, standing_of, succeed


def data_in(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


def test_the_page_source_is_the_same_whatever_the_conditions(run, persona, serve, tmp_path):
    def telling(body):
        asked = body["messages"][1]["content"]
        if "all I have" in asked:
            return "It is **mine** [1] (Letter 1, 1 May 1900), I say.²"
        return (
            "It is mine, I say." if "An account" in asked else "It is  mine, I say. [Source: none]"
        )

    server = serve(telling)
    folder = answered_study(run, tmp_path / "study", persona, server)
    succeed(run, "packet", folder)
    page, standing = (folder / "packet.html").read_text("utf-8"), standing_of(folder)
    secrets = [
        "primary",
        "biography",
        "bare",
        "scripted",
        "openai",
        server.url,
        "famous",
        "Century",
    ]
    secrets += [standing.seal.secret, *(answer.unit.id[-16:] for answer in standing.answers)]
    assert [secret for secret in secrets if secret.lower() in page.lower()] == []
    items = data_in(page)["items"]
    assert len({item.pop("id") for item in items}) == 18
    assert set(Counter(map(json.dumps, items)).values()) == {3}  # the three conditions look alike
    assert [moment["documents"] for moment in data_in(page)["moments"]] == [[0], [0, 1]]


def test_names_that_tell_are_masked_and_ordinary_words_are_kept(answered):
    seal = standing_of(answered).seal
    told = "As ChatGPT, I read The Miller's Century, by Biographer."
    assert blind_text(told, seal) == "As [a name], I read [a name], by [a name]."
    for words in ("I owed him [sic] 3 pounds (in 1849).", "It was a gift (source of all my joy)."):
        assert blind_text(words, seal) == words


def test_the_order_is_each_raters_own_and_balanced_wherever_they_stop(answered):
    standing = standing_of(answered)
    conditions = {answer.id: answer.unit.condition for answer in standing.answers}
    orders = [[item.id for item in blind_items(standing, f"Rater {n}")] for n in range(8)]
    assert len({tuple(order) for order in [*orders, conditions]}) == 9
    for order in orders:
        seen = dict.fromkeys(standing.protocol.conditions, 0)
        for answer in order:
            seen[conditions[answer]] += 1
            assert max(seen.values()) - min(seen.values()) <= 2


def test_private_documents_and_other_files_are_safe_from_a_packet(run, draft, tmp_path):
    edit(tmp_path / "writer/catalog.toml", 'title = "Letter 1"', 'title = "A"\nprivate = true')
    succeed(run, "seal", draft)
    assert "Run the study first" in run("study", "packet", draft).stderr
    succeed(run, "run", draft)
    assert "--include-private" in run("study", "packet", draft).stderr
    result = run("study", "packet", draft, "--include-private", "--out", draft / "study.toml")
    assert "is not a packet" in result.stderr
    for _ in range(2):
        succeed(run, "packet", draft, "--include-private")


LABELLED = [
    "It is mine [An account of your life].",
    "It is mine (An account of your life (by another hand)).",
    "It is mine (1 May 1900; your own words).",
    "It is mine [Letter 1 (1 May 1900; your own words)].",
    "It is mine (see *Letter 1*, page 2).",
    "It is mine (1 May 1900).",
    "It is mine].",
    "It is mine (1).",
    "It is mine[^a].\n\n[^a]: My letter of that spring.",
    "It is mine.<sup>1</sup>",
    "It is mine.\n\nSources:\n- Letter 1\n- Letter 2",
    "Letter 1 (1 May 1900; your own words): It is mine.",
    "It is mine.\n— Letter 1, 1 May 1900",
]


def test_whatever_label_we_sent_is_stripped_and_the_speakers_asides_are_not(answered):
    standing = standing_of(answered)
    labels = labels_sent(standing)
    assert {reply: blind_text(reply, standing.seal, labels) for reply in LABELLED} == dict.fromkeys(
        LABELLED, "It is mine."
    )
    for words in ("It was mine on 1 May 1900.", "I sold it (not before 1 May 1900) [sic]."):
        assert blind_text(words, standing.seal, labels) == words


def test_the_curator_is_warned_of_a_mark_that_only_one_condition_has(run, persona, serve, tmp_path):
    def reply(body):
        is_primary = "all I have" in body["messages"][1]["content"]
        return "It is mine (I think) [so noted]." if is_primary else "It is mine (I think) and his."

    folder = answered_study(run, tmp_path / "study", persona, serve(reply), questions=["The mill?"])
    warned = succeed(run, "packet", folder).stderr
    assert "Only primary (2 answers) has square brackets" in warned and "parentheses" not in warned
