import json

import pytest

from companion_tui.archive.readers import scans
from companion_tui.archive.readers.extract import Page
from companion_tui.base.file_names import safe_name
from companion_tui.base.home import cache_dir
from companion_tui.base.progress import Cancelled
from companion_tui.dates.historical import HistoricalDate
from companion_tui.persona.importing.importer import apply_import, import_paths, plan_import
from companion_tui.persona.importing.plan import AWAITING_TRANSCRIPT, ImportOptions
from companion_tui.persona.registry import bundled_dir, open_persona
from tests.support.files import pdf, picture, zipped

NO_OCR = ImportOptions(ocr=False)


def note(day):
    return f"Todmorden, {day} May 1943\n\nDear Edith,\n\nThe roof held again.\n\nYours,\nNora\n"


@pytest.fixture
def box(tmp_path):
    def fill(files):
        (tmp_path / "box").mkdir(exist_ok=True)
        for name, content in files.items():
            (tmp_path / "box" / name).write_bytes(
                content.encode() if isinstance(content, str) else content
            )
        return tmp_path / "box"

    return fill


@pytest.fixture
def nora(make_persona):
    return make_persona(name="Nora Whitlock")


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_sample_catalog_is_what_the_importer_makes(nora):
    import_paths(nora, [bundled_dir() / "nora/documents"])
    shipped = open_persona("nora").catalog
    assert nora.catalog.sources == shipped.sources
    for made, kept in zip(nora.catalog.documents, shipped.documents, strict=True):
        assert made.but(cuts=[], queries=[]) == kept.but(cuts=[], queries=[])
    assert not any("role:" in nora.text(document) for document in nora.catalog.documents)


def test_one_bad_file_does_not_stop_a_folder(run, box, tmp_path):
    folder = box({"good.txt": note(3), "empty.txt": "", "broken.pdf": "%PDF-", "song.wav": "x"})
    made = run("new", tmp_path / "p", "--name", "Nora Whitlock", folder, "--json")
    statuses = sorted(file["status"] for file in json.loads(made.stdout)["files"])
    assert (made.exit_code, statuses) == (0, ["added", "failed", "failed", "skipped"])
    for when, admitted in (("1943-05-02", False), ("1943-05-03", True)):
        (row,) = json.loads(run("docs", tmp_path / "p", "--at", when, "--json").stdout)
        assert (row["date"], row["line"], row["admitted"]) == ("1943-05-03", 1, admitted)
    assert (tmp_path / "p/documents/good.txt").read_bytes() == note(3).encode()


def test_no_persona_is_left_when_nothing_can_be_read(run, tmp_path):
    made = run("new", tmp_path / "p", "--name", "Nora", tmp_path / "absent.txt")
    assert made.exit_code == 2
    assert "absent.txt" in made.stderr
    assert not (tmp_path / "p").exists()


def test_importing_again_changes_nothing_and_keeps_corrections(nora, box):
    folder = box({"a.txt": note(3), "b.pdf": pdf([note(4)]), "c.png": picture()})
    import_paths(nora, [folder], NO_OCR)
    corrected = [d.but(date=HistoricalDate("1950")) for d in nora.catalog.documents]
    nora.save_catalog(nora.catalog.but(documents=corrected))
    before = snapshot(nora.folder)
    assert len(import_paths(nora, [folder, nora.folder], NO_OCR).having("unchanged")) == 6
    assert snapshot(nora.folder) == before


def test_a_cancelled_import_keeps_its_work_and_resumes(nora, box):
    folder = box({f"{name}.txt": note(day) for day, name in enumerate("abc", 1)})

    def stop_at_c(label, done, total):
        if "c.txt" in label:
            raise Cancelled

    assert import_paths(nora, [folder], progress=stop_at_c).cancelled
    again = import_paths(open_persona(nora.reference), [folder])
    assert [outcome.status for outcome in again.outcomes] == ["unchanged", "unchanged", "added"]


def test_a_plan_writes_nothing_and_is_applied_beside_another_windows_work(nora, box):
    folder, before = box({"a.txt": note(3), "b.txt": note(4)}), snapshot(nora.folder)
    plan = plan_import(nora, [folder / "a.txt"])
    assert snapshot(nora.folder) == before
    plan.sources[0].documents[0].title = "Edited"
    import_paths(open_persona(nora.reference), [folder / "b.txt"])
    apply_import(nora, plan)
    assert [d.id for d in nora.catalog.documents] == ["b", "a"]
    assert nora.document("a").title == "Edited"


def test_pages_are_one_held_letter_until_its_transcript_comes(nora, box):
    folder = box({"card-p1.png": picture(1), "card-p2.png": picture(2)})
    (waiting,) = import_paths(nora, [folder], NO_OCR).documents
    assert waiting.hold == AWAITING_TRANSCRIPT
    nora.save_catalog(nora.catalog.but(documents=[waiting.but(private=True)]))
    import_paths(nora, [box({"card.txt": note(3)}) / "card.txt"], NO_OCR)
    (letter,), (source,) = nora.catalog.documents, nora.catalog.sources
    assert (letter.hold, letter.private, str(letter.date)) == ("", True, "1943-05-03")
    assert [p.name for p in nora.texts.originals(source)] == [
        "card.txt",
        "card-p1.png",
        "card-p2.png",
    ]


def test_a_translation_takes_its_originals_date_and_is_not_her_words(nora, box):
    import_paths(nora, [box({"brief.txt": note(3), "brief.en.txt": "It held."})])
    translation = nora.document("brief-en")
    assert (translation.translation_of, str(translation.date)) == ("brief", "1943-05-03")
    assert not translation.is_own_words


def test_stated_people_decide_the_role_and_a_bad_date_is_never_guessed(nora, box):
    rows = "1943-05-03,Nora Whitlock,Edith,Yes\n1943,Edith,Nora,No\n1943-02-30,Edith,Wilf,Well\n"
    own, received, other = import_paths(
        nora, [box({"a.csv": f"date,from,to,text\n{rows}"})]
    ).documents
    assert (own.role, received.role, nora.text(received)) == ("primary", "received", "No")
    assert other.hold and other.date is None and other.queries


def test_a_footnotes_date_neither_dates_the_letter_nor_stays_in_it(nora, box):
    page = "<p class=footnote>London, 1 June 1901</p>" + note(3).replace("\n\n", "<p>")
    (letter,) = import_paths(nora, [box({"a.html": page})]).documents
    assert str(letter.date) == "1943-05-03"
    assert "1901" not in nora.text(letter)


def test_archives_keep_to_their_own_paths_depth_and_size(nora, box, tmp_path):
    nested = zipped({"deep.txt": note(9)})
    for _ in range(3):
        nested = zipped({"inner.zip": nested})
    mixed = zipped({"../out.txt": note(1), "x/a.txt": note(2), "y/A.txt": note(3)})
    huge = zipped({"a.txt": b" " * 21_000_000})
    folder = box({"mixed.zip": mixed, "nested.zip": nested, "huge.zip": huge})
    (tmp_path / "secret.txt").write_text(note(5))
    (folder / "link.txt").symlink_to(tmp_path / "secret.txt")
    report = import_paths(nora, [folder])
    assert (len(report.having("failed")), len(report.having("skipped"))) == (3, 1)
    kept = sorted(path.name.lower() for path in (nora.folder / "documents").iterdir())
    assert kept == ["a-2.txt", "a.txt"]


@pytest.mark.parametrize(
    ("name", "safe"),
    [("CON.txt", "_CON.txt"), ("why: 3/4?.txt", "why_ 3_4_.txt"), ("a. ", "a"), ("..", "file")],
)
def test_stored_names_are_safe_on_every_system(name, safe):
    assert safe_name(name) == safe


def test_the_catalog_cache_follows_edits_and_survives_damage(nora, box, monkeypatch):
    monkeypatch.setattr("companion_tui.base.stored.WORTH_CACHING", 0)
    import_paths(nora, [box({"a.txt": note(3)})])
    assert open_persona(nora.reference).catalog == nora.catalog
    with monkeypatch.context() as without_parser:
        without_parser.delattr("companion_tui.base.stored.parse")
        assert open_persona(nora.reference).catalog == nora.catalog
    for entry in (cache_dir() / "parsed").iterdir():
        entry.write_bytes(entry.read_bytes().replace(b"1943", b"1843"))
    assert open_persona(nora.reference).catalog == nora.catalog
    path = nora.folder / "catalog.toml"
    path.write_text(path.read_text().replace("1943-05-03", "1944-05-03"))
    assert str(open_persona(nora.reference).document("a").date) == "1944-05-03"


def test_dates_as_spreadsheets_write_them(nora, box):
    sheet = "date,text\n19430502,One\n1943-05-02 00:00:00,Two\n15828,Three\n"
    documents = import_paths(nora, [box({"a.csv": sheet})]).documents
    assert [str(d.date) for d in documents] == ["1943-05-02", "1943-05-02", "None"]
    assert "count of days" in documents[2].queries[0]


def test_a_picture_added_later_joins_its_transcript(nora, box):
    import_paths(nora, [box({"card.txt": note(3)})])
    import_paths(nora, [box({"card.png": picture()}) / "card.png"], NO_OCR)
    (source,) = nora.catalog.sources
    assert [path.name for path in nora.texts.originals(source)] == ["card.txt", "card.png"]


def test_unread_pages_come_in_once_ocr_is_there_and_corrections_stay(nora, box, monkeypatch):
    folder = box({"a.pdf": pdf([note(3), None])})
    (letter,) = import_paths(nora, [folder], NO_OCR).documents
    assert "Page 2" in letter.queries[0]
    nora.save_catalog(nora.catalog.but(documents=[letter.but(title="Corrected")]))
    scanned = Page("P.S. So did the wall.", machine_read=True)
    monkeypatch.setattr(scans, "is_available", lambda: True)
    monkeypatch.setattr(scans, "read_scan", lambda _, o: scanned if o.ocr else Page(unread=True))
    import_paths(nora, [folder])
    (letter,) = nora.catalog.documents
    assert (letter.title, letter.unchecked, letter.queries) == ("Corrected", True, [])
    assert nora.texts.page(letter, nora.text(letter).index("the wall")) == 2


@pytest.mark.skipif(not scans.is_available(), reason="the ocr extra is not installed")
def test_typescript_is_read_by_machine_and_marked_unchecked(nora, shared):
    (recipe,) = import_paths(nora, [shared / "formats/typewritten.png"]).documents
    assert recipe.unchecked
    assert nora.text(recipe).startswith("Linzensoep à la Waterman")
