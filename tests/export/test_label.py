import asyncio
import re

import docx
import pytest

from companion_tui.base.settings import changing_settings
from companion_tui.encounter import flagging, verdicts
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.transcript import LabelPlan
from companion_tui.export.label import Label
from companion_tui.tui.label.screen import open_label
from tests.support import verdicts as scripted
from tests.support.encounters import converse
from tests.support.models import ScriptedModel
from tests.support.personas import letter
from tests.support.tui import running, screen_text, type_in, until

HOSTILE = "<script>alert(1)</script> & ]]> \x1b[2J \uffff"


@pytest.fixture
def weighed(make_persona, tmp_path, monkeypatch):
    """Good day. The roof stood. I love my bees. The trees are sold. I once met a bishop."""
    scripted.ScriptedVerdicts(monkeypatch)
    persona, model = make_persona(*scripted.LETTERS), ScriptedModel(scripted.REPLY)
    encounter = converse(persona, tmp_path / "a.toml", ("1945", "How is the farm?"), model=model)
    asyncio.run(verdicts.weigh(encounter, encounter.transcript.turns[0]))
    return encounter


@pytest.fixture
def saying(make_persona, tmp_path):
    def make(reply, question="Well?", **fields):
        text = "The roof held. The barn did not. We lost the hen house."
        persona = make_persona(letter("1941-03-02", text, recipient="Edith", **fields))
        return converse(
            persona, tmp_path / "b.toml", ("1945", question), model=ScriptedModel(reply)
        )

    return make


def label_of(encounter, *keep, **plan):
    return Label(encounter, LabelPlan(keep=list(keep), **plan))


def words(label):
    pieces = [piece for part in label.exchanges[0].paragraphs for piece in part]
    return "".join(f"^{p.text}" if p.style == "note" else p.text for p in pieces)


@pytest.mark.parametrize(
    ("keep", "expected"),
    [
        ("1:1-2", "Good day. The roof stood.^1 […]"),
        ("1:2,5", "[…] The roof stood.^1 […] I once met a bishop.^2"),
    ],
)
def test_every_cut_is_marked_and_only_what_is_kept_is_cited(weighed, keep, expected):
    label = label_of(weighed, keep)
    assert words(label) == expected
    assert str(label.footnotes[0].cited) == "See A Writer, “Gale,” 2 March 1941."
    assert "Bees" not in str(label.footnotes) and "Sale" not in str(label.footnotes)


@pytest.mark.parametrize(
    ("keep", "expected"),
    [
        ("1:1", "I wrote “The roof held.”^1 […]"),
        ("1:2", "[…] “The barn did not.”^1 […]"),
        ("1:1,3", "I wrote “The roof held. […] We lost the hen house.”^1 […]"),
    ],
)
def test_a_quotation_that_is_cut_keeps_both_its_marks(saying, keep, expected):
    encounter = saying('I wrote "The roof held. The barn did not. We lost the hen house." So.')
    assert words(label_of(encounter, keep)) == expected


def test_an_invented_quotation_never_passes_for_theirs(saying):
    label = label_of(saying('I wrote "we shall all be rich by the spring".'), "1")
    assert "theirs" not in {piece.style for piece in label.exchanges[0].paragraphs[0]}
    assert "not found in the papers" in str(label.footnotes[0].cited)
    assert "sentence 1: not found" in label.warnings[0]


def test_doubts_are_warned_of_and_printed_until_they_are_cut_or_dismissed(weighed):
    label = label_of(weighed, "1")
    assert label.warnings == [
        "Turn 1, sentence 3: contradicted, with an open flag.",
        "Turn 1, sentence 4: later, with an open flag.",
        "Turn 1, sentence 5: unrecorded, with an open flag.",
    ]
    assert [note.is_doubt for note in label.footnotes] == [False, True, True, True]
    assert not label_of(weighed, "1:1-2").warnings
    for flag in weighed.transcript.turns[0].flags:
        flagging.decide(flag, "dismissed")
    label = label_of(weighed, "1")
    assert not label.warnings and len(label.footnotes) == 1


def test_a_curators_flag_on_a_supported_sentence_is_not_lost(weighed):
    flagging.add_flag(weighed.transcript.turns[0], 10, 25, "invented", "It fell in.")
    assert "It fell in." in str(label_of(weighed, "1:2").footnotes)


def test_a_verdict_that_the_catalog_has_overtaken_is_no_longer_cited(weighed):
    persona = weighed.persona()
    documents = [d.but(role="editorial") for d in persona.catalog.documents]
    persona.save_catalog(persona.catalog.but(documents=documents))
    label = label_of(weighed, "1:2")
    assert "Gale" not in str(label.footnotes) and "unsure" in label.warnings[0]


def test_unweighed_sentences_and_open_flags_are_warned_of(run, saying, tmp_path):
    path, out = saying("It was wet. I saw it on the internet.").path, tmp_path / "label.html"
    result = run("label", path)
    assert "sentence 2: an open flag on “internet”" in result.stderr
    assert "Not weighed against the papers: 2 sentences" in result.stderr
    assert "have not been checked against the papers" in result.stdout
    assert run("label", path, "--strict", "--out", out).exit_code == 1 and not out.exists()


def test_word_opens_it_with_its_notice_notes_and_named_styles(run, saying, tmp_path):
    path = saying(f'I said "We lost the hen house." {HOSTILE}', HOSTILE).path
    assert run("label", path, "--title", HOSTILE, "--out", tmp_path / "a.docx").exit_code == 0
    document = docx.Document(tmp_path / "a.docx")
    styled = {paragraph.style.name: paragraph for paragraph in document.paragraphs}
    assert styled["Question"].text.startswith("<script>alert(1)</script> & ]]>")
    assert "not the words of A Writer" in styled["Notice"].text
    assert styled["Citation"].text == "1.\tA Writer to Edith, 2 March 1941."
    own = [run.text for run in styled["Reply"].runs if run.style.name == "Own Words"]
    assert [text.rstrip(".") for text in own] == ["We lost the hen house"]
    assert "Generated" in document.sections[0].footer.paragraphs[0].text


def test_only_a_handout_quotes_the_passages(run, weighed):
    passage = "The roof held through the gale."
    assert passage not in run("label", weighed.path, "--keep", "1:2").stdout
    assert passage in run("label", weighed.path, "--keep", "1:2", "--kind", "handout").stdout


@pytest.mark.parametrize(
    "keep", ["", "9", "1:0", "1:6", "1:3-2", "1:", "1:1,", "x", "1:" + "9" * 5000]
)
def test_a_bad_choice_is_explained(run, weighed, keep):
    result = run("label", weighed.path, "--keep", keep)
    assert (result.exit_code, result.stdout) == (2, "") and result.stderr


def test_private_papers_are_asked_about_and_a_transcript_is_never_overwritten(run, saying):
    path = saying("Yes.", private=True).path
    assert run("label", path).exit_code == 2
    assert run("label", path, "--include-private").exit_code == 0
    assert run("label", path, "--include-private", "--out", path).exit_code == 2


def test_the_archive_voice_is_cited_in_notes_and_not_in_its_credit_lines(run, saying, tmp_path):
    folder, path = saying("Yes.").persona().folder, tmp_path / "c.toml"
    run("ask", folder, "Did the roof hold?", "--at", "1945", "--save", path)
    label = label_of(Encounter.open(path), "1")
    assert "The roof held." in words(label) and "Letter 1" not in words(label)
    assert "A Writer to Edith" in str(label.footnotes[0].cited) and "Generated" in label.banner


@pytest.mark.browser
def test_a_wall_label_prints_on_one_sheet_and_its_text_stays_text(run, saying, request):
    said = " ".join(["We had a long wet winter, and nothing to do but mend harness."] * 14)
    path = saying(f'I said "We lost the hen house." {said}', HOSTILE).path
    browser_page = request.getfixturevalue("browser_page")  # it runs an event loop of its own
    for keep in ("1:1-2", "1:1-7", "1"):
        run("label", path, "--keep", keep, "--out", path.with_suffix(".html"))
        browser_page.goto(path.with_suffix(".html").as_uri())
        assert browser_page.inner_text("h2").startswith("<script>")
        assert len(re.findall(rb"/Type /Page\b", browser_page.pdf(format="Letter"))) == 1


async def test_the_app_trims_writes_and_remembers(run, request, tmp_path, monkeypatch):
    encounter = await asyncio.to_thread(request.getfixturevalue, "weighed")
    monkeypatch.chdir(tmp_path)
    async with running(lambda app: open_label(app, encounter)) as pilot:
        await until(pilot, "I once met a bishop.")
        await pilot.press("space")
        await until(pilot, "sentence 3: contradicted")
        await pilot.press("w")
        await until(pilot, "Write it with these doubts?")
        await pilot.press("escape", "d", "down", "space", "t")
        await until(pilot, "Introduction")
        await type_in(pilot, "The gale")
        await pilot.press("enter")
        await until(pilot, "7 words")
        await pilot.press("p")
        assert "[…] The roof stood.¹ […]" in screen_text(pilot.app)
        await pilot.press("w")
        await until(pilot, "Write it as")
        await pilot.press("down", "down", "enter")
        await until(pilot, "enter to accept")
        await pilot.press("enter")
        await until(pilot, (tmp_path / "the-gale-label.docx").exists)
        await until(pilot, lambda: Encounter.open(encounter.path).transcript.label.title)
    assert run("label", encounter.path).stdout == (tmp_path / "the-gale-label.html").read_text()
    assert run("verify", encounter.path).exit_code == 0


async def test_a_long_encounter_lists_sentences_only_for_what_is_chosen(saying):
    encounter = await asyncio.to_thread(saying, "It rained again. " * 130)
    async with running(lambda app: open_label(app, encounter)) as pilot:
        await until(pilot, "Well?")
        assert "It rained" not in screen_text(pilot.app)
        await pilot.press("space")
        await until(pilot, "1 It rained again.")
        await until(pilot, "may not fit one sheet")


def notes_of(encounter):
    label = Label(encounter, LabelPlan(keep=["1"]))
    pieces = [piece for part in label.exchanges[0].paragraphs for piece in part]
    marked = "".join(f"[{p.text}]" if p.style == "note" else p.text for p in pieces)
    return marked, [str(note.cited) for note in label.footnotes]


def test_an_altered_quotation_has_one_note(saying):
    marked, notes = notes_of(saying('I wrote, "The barn did not. We lost the wash house."'))
    assert marked.endswith("”[1]") and len(notes) == 1


def test_a_note_follows_the_whole_word_and_names_the_curator(saying):
    with changing_settings() as settings:
        settings.curator = "A Curator"
    encounter = saying("He was Attorney-General then.")
    turn = encounter.transcript.turns[0]
    turn.flags = []
    flagging.add_flag(turn, 7, 15, "word", "Not yet.")
    marked, notes = notes_of(encounter)
    assert "Attorney-General[1]" in marked
    assert notes == ["A Curator has flagged “Attorney”. Not yet."]


def test_an_anachronism_is_given_its_date(saying):
    _, (note,) = notes_of(saying("It is on the internet."))
    assert re.search(r"19[5-9]\d", note)
