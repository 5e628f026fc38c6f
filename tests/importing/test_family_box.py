"""What a relative's typing-up adds to old letters must not reach the persona."""

import csv
import json

import pytest

from companion_tui.archive.catalog import Document
from companion_tui.archive.splitting.splitter import propose
from companion_tui.base.progress import Cancelled
from companion_tui.dates.historical import HistoricalDate
from companion_tui.persona.editing import cuts
from companion_tui.persona.editing.draft import Draft
from companion_tui.persona.editing.editor import Editor
from companion_tui.persona.editing.metadata import revise_all
from companion_tui.persona.editing.queue import find_problems, scan_texts
from companion_tui.persona.editing.retype import retype
from companion_tui.persona.importing.hindsight import HINDSIGHT, find_hindsight
from companion_tui.persona.importing.importer import apply_import, import_paths, plan_import
from companion_tui.persona.importing.plan import ImportOptions
from tests.support.files import pdf, picture

NO_OCR = ImportOptions(ocr=False)
LOOKING_BACK = "I have been ill since the coronation in 1953."


def note(body="The roof held.", date="2 May 1943", to="Edith", by="Nora"):
    return f"{date}\n\nDear {to},\n\n{body}\n\nYours,\n{by}\n".lstrip()


@pytest.fixture
def nora(make_persona):
    return make_persona(name="Nora Whitlock")


@pytest.fixture
def box(tmp_path):
    def fill(files):
        (tmp_path / "box").mkdir()
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            (tmp_path / "box" / name).write_bytes(data)
        return tmp_path / "box"

    return fill


@pytest.fixture
def bring(nora, box):
    def go(files):
        import_paths(nora, [box(files)], NO_OCR)
        return Editor(nora)

    return go


def change(editor, **changes):
    editor.apply("edit", revise_all(editor.catalog, editor.catalog.documents, **changes))
    return editor.catalog.documents[0]


@pytest.mark.parametrize(
    ("words", "year"),
    [
        ("Transcribed by her niece, 12 March 2019", 2019),
        ("Typed up 3/4/1998.", 1998),
        ("She told me in 1985 that she was afraid.", 1985),
        ("Now, in\n1985, I look back.", 1985),
        ("Sie starb im Jahre 1990.", 1990),
        ("© 2020 The family", 2020),
        ("I will come. He died in May 1944.", 1944),
        ("They emigrated in 1951.", 1951),
        ("Her funeral in 1953 made us sad.", 1953),
        ("It may be amended in 1964.", None),
        ("Yours, which asked what I and all of my friends here think of the poll of 1944.", None),
        ("The lease runs until 1947.", None),
        ("I was told that it will be over in 1945.", None),
        ("They were paid in 1900 instalments, and had 2000 men.", None),
        ("It was cold in 1943.", None),
        ("It was a sum of 1950.50 dollars.", None),
        ("It was cold. The election is in 1944.", None),
    ],
)
def test_only_a_later_year_that_is_spoken_of_as_past_is_hindsight(words, year):
    document = Document(id="", title="", source="", start=0, end=0, date=HistoricalDate("1943"))
    found = find_hindsight(document, words)
    assert (found and found.year) == year


def test_hindsight_is_withheld_and_the_report_says_why(run, nora, box):
    folder = box({"1943-05-02.txt": note(LOOKING_BACK, date=""), "b.txt": note()})
    assert "It looks back on 1953" in run("add", nora.folder, folder).stderr
    sent = run("context", nora.folder, "--at", "1944").stdout
    assert "roof" in sent
    assert "coronation" not in sent


@pytest.mark.parametrize(
    "answer", [{"reviewed": True}, {"hold": ""}, {"date": HistoricalDate("1954")}]
)
def test_the_curator_has_the_last_word_on_hindsight(bring, answer):
    editor = bring({"a.txt": note(LOOKING_BACK)})
    assert editor.catalog.documents[0].hold == HINDSIGHT
    assert change(editor, **answer).queries == []
    assert change(editor, role="received").hold == ""


def test_marking_the_words_as_an_editors_lifts_the_hold_and_undo_restores_it(bring):
    editor = bring({"a.txt": note(LOOKING_BACK)})
    [document] = editor.catalog.documents
    at = editor.source_text(document).index(LOOKING_BACK)
    marked = document.but(cuts=[(at, at + len(LOOKING_BACK))])
    editor.apply("cut", cuts.replaced(editor.catalog, [document], [marked]))
    assert editor.catalog.documents[0].hold == ""
    editor.undo()
    assert editor.catalog.documents[0].hold == HINDSIGHT


def test_a_date_guessed_too_early_is_caught(bring):
    editor = bring({"a.txt": note(LOOKING_BACK, date="")})
    for guess in ("1950", "1951"):
        document = change(editor, date=HistoricalDate(guess))
        assert (document.hold, len(document.queries)) == (HINDSIGHT, 1)


def test_a_letter_between_others_is_queued_and_a_role_does_not_let_its_hindsight_in(bring):
    between = {"to": "Karl", "by": "Lotte"}
    editor = bring({"a.txt": note(LOOKING_BACK, **between), "b.txt": note(**between)})
    assert set(find_problems(editor, scan_texts(editor))) == {"a", "b"}
    change(editor, role="context")
    assert [document.hold for document in editor.catalog.documents] == [HINDSIGHT, ""]
    assert set(find_problems(editor, scan_texts(editor))) == {"a"}


def test_a_later_year_in_a_file_name_is_not_made_a_title(bring):
    editor = bring({"scanned 2019.txt": "2 May 1943\n\nThe roof held again last night.\n"})
    assert "2019" not in editor.catalog.documents[0].title


def test_a_transcript_typed_in_the_app_is_read_as_a_file_would_be(bring):
    editor = bring({"1940-01-01.png": picture()})
    typed = note("Wilf is well. [He was killed in 1944. Ed.] The roof held.")
    editor.apply("type", retype(editor, editor.catalog.documents[0], typed))
    [document] = editor.catalog.documents
    assert (str(document.date), document.hold) == ("1943-05-02", "")
    assert "killed" not in editor.text(document)
    editor.apply("type", retype(editor, document, note(LOOKING_BACK)))
    assert editor.catalog.documents[0].hold == HINDSIGHT


@pytest.mark.parametrize(
    "name", ["Brief (English translation)", "Translation of Brief", "Brief translated into English"]
)
def test_a_translation_is_linked_in_the_preview_and_after_it(nora, box, name):
    files = {"Brief.txt": note("Das Dach hielt."), f"{name}.txt": note(LOOKING_BACK, date="")}
    draft = Draft(nora.profile, plan_import(nora, [box(files)]))
    original, translation = draft.catalog.documents
    assert (translation.date, translation.translation_of) == (original.date, original.id)
    apply_import(nora, draft.plan())
    original, translation = nora.catalog.documents
    assert (translation.date, translation.translation_of) == (original.date, "brief")
    assert (original.hold, translation.hold) == ("", HINDSIGHT)


def test_files_that_share_only_a_name_are_not_queried(bring):
    editor = bring({"scan.png": picture(), "scan.pdf": pdf([note("The roof held. " * 5)])})
    assert not any("Keep both" in q for d in editor.catalog.documents for q in d.queries)


def test_the_century_comes_from_the_other_letters_in_the_box(bring):
    files = {"a.txt": note(date="23.3.17"), "a.en.txt": "Yes.", "z.txt": note(date="2 May 1916")}
    dates = {d.id: str(d.date) for d in bring(files).catalog.documents}
    assert dates == {"a": "1917-03-23", "a-en": "1917-03-23", "z": "1916-05-02"}


def test_stopping_keeps_a_letter_that_was_waiting_for_its_century(nora, box):
    def stop(label, done, total):
        if "z.txt" in label:
            raise Cancelled

    folder = box({"a.txt": note(date="23.3.17"), "z.txt": note()})
    assert import_paths(nora, [folder], NO_OCR, stop).cancelled
    assert [document.id for document in nora.catalog.documents] == ["a"]


def test_a_fault_in_the_splitter_costs_only_that_file(nora, box, monkeypatch):
    def brittle(text, *args, **flags):
        return [][0] if "odd" in text else propose(text, *args, **flags)

    monkeypatch.setattr("companion_tui.persona.importing.documents.propose", brittle)
    report = import_paths(nora, [box({"a.txt": note("It is odd."), "b.txt": note()})])
    assert [outcome.status for outcome in report.outcomes] == ["failed", "added"]


def test_vague_dates_are_listed_in_words(run, nora, bring):
    bring({"a.txt": note(date="Spring 1950"), "about 1943.txt": note(date=""), "c.txt": note()})
    listed = [line[2:].split("  ")[0] for line in run("docs", nora.folder).stdout.splitlines()]
    assert listed == ["1943-05-02", "about 1943", "spring 1950"]


def test_an_id_that_a_spreadsheet_could_not_spell_comes_back(run, nora, bring, tmp_path):
    bring({"Łódź 東京.txt": note()})
    rows = list(csv.DictReader(run("catalog", nora.folder, "--export", "-").stdout.splitlines()))
    with (tmp_path / "s.csv").open("w", encoding="cp1252", errors="replace") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerow(rows[0] | {"private": "yes"})
    result = run("catalog", nora.folder, "--import", tmp_path / "s.csv", "--json")
    assert [change["field"] for change in json.loads(result.stdout)] == ["private"]


@pytest.mark.parametrize("named", [["."], [".", "."], ["nora", "."], [".", "a.txt"]])
def test_new_never_writes_into_the_folder_of_letters(run, box, named):
    folder = box({"a.txt": note()})
    refused = run("new", *(folder / name for name in named), "--name", "Nora")
    assert refused.exit_code == 2 and f'companion new "{folder}-persona"' in refused.stderr
    assert [path.name for path in folder.iterdir()] == ["a.txt"]


def test_an_export_takes_its_kind_from_the_file_name(run, tmp_path):
    visit = tmp_path / "visit.toml"
    run("ask", "nora", "What of the war?", "--at", "1945", "--save", visit)
    assert run("export", visit, "--out", tmp_path / "page.HTML").exit_code == 0
    assert "<html" in (tmp_path / "page.HTML").read_text("utf-8")
    assert "--to" in run("export", visit, "--out", tmp_path / "page.pdf").stderr
