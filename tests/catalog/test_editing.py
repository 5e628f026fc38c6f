import pytest
from hypothesis import given
from hypothesis import strategies as st

from companion_tui.archive.readers.extract import Extract
from companion_tui.archive.splitting.attribution import NOT_THEIRS
from companion_tui.base.errors import ConflictError, InputError
from companion_tui.base.home import bundled_dir
from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.rebuild import rebuild_request
from companion_tui.encounter.verify import verify
from companion_tui.persona.editing import cuts, profiles
from companion_tui.persona.editing.draft import Draft
from companion_tui.persona.editing.editor import Editor
from companion_tui.persona.editing.metadata import remove, revise_all
from companion_tui.persona.editing.queue import find_problems, scan_texts
from companion_tui.persona.editing.retype import retype
from companion_tui.persona.importing.importer import apply_import, import_paths, plan_import
from companion_tui.persona.importing.plan import (
    SET_ASIDE,
    ImportOptions,
    ImportPlan,
    InputFile,
    PlannedSource,
)
from companion_tui.persona.registry import open_persona
from companion_tui.prompt.configuration import framing_template
from tests.support.encounters import converse
from tests.support.files import pdf, picture, zipped
from tests.support.personas import letter
from tests.support.shoebox import (
    LETTER_BOOK,
    NORA,
    ORCHARD,
    PARKIN,
    ROOF,
    dates,
    imported,
    note,
    shoebox,
)

NO_OCR = ImportOptions(ocr=False)


def change(editor, index, **changes):
    editor.apply("edit", revise_all(editor.catalog, [editor.catalog.documents[index]], **changes))


def retyped(editor, index, old, new):
    document = editor.catalog.documents[index]
    editor.apply("retype", retype(editor, document, editor.text(document).replace(old, new)))


def kinds(editor):
    found = find_problems(editor, scan_texts(editor))
    return {key: [concern.kind for concern in own] for key, own in found.items()}


@pytest.fixture
def book(tmp_path):
    return Editor(imported(tmp_path, {"book.txt": LETTER_BOOK}))


def reopened(editor):
    return Editor(open_persona(editor.persona.reference))


def test_undo_restores_the_file_byte_for_byte_and_redo_repeats(book):
    path = book.persona.folder / "catalog.toml"
    before = path.read_bytes()
    change(book, 0, date=HistoricalDate("1942"), private=True)
    retyped(book, 0, "gale", "great gale")
    book.apply("join", cuts.join(book, book.catalog.documents))
    after = path.read_bytes()
    assert [book.undo() for _ in range(3)] == ["join", "retype", "edit"]
    assert path.read_bytes() == before
    assert [book.redo() for _ in range(3)] and path.read_bytes() == after != before


def test_edits_to_a_bundled_persona_go_to_the_data_folder(home):
    original = (bundled_dir() / "nora/catalog.toml").read_bytes()
    editor = Editor(open_persona("nora"))
    retyped(editor, 0, "Edith", "Edie")
    editor.set_prompt("", "It is $date.")
    again = open_persona("nora")
    assert "Edie" in again.text(again.catalog.documents[0]) and again.folder.is_relative_to(home)
    assert framing_template(again) == "It is $date."
    assert (bundled_dir() / "nora/catalog.toml").read_bytes() == original
    editor.undo()
    assert framing_template(again).startswith("You are")


def test_two_windows_keep_each_others_work_and_undo_only_their_own(book):
    other = reopened(book)
    other.catalog  # noqa: B018 - it has looked, and is now behind
    change(book, 0, title="The gale")
    change(other, 0, pinned=True)
    book.undo()
    first = reopened(book).catalog.documents[0]
    assert (first.title, first.pinned) == ("To Edith", True)


@pytest.mark.parametrize(
    "second",
    [
        lambda e: change(e, 0, title="Hens"),
        lambda e: e.apply("join", cuts.join(e, e.catalog.documents)),
        lambda e: retyped(e, 1, "council", "Corporation"),
        lambda e: e.set_profile("name", e.profile.but(name="N. Hartley")),
        lambda e: e.set_prompt("", "Theirs, on $date"),
    ],
)
def test_two_windows_that_clash_overwrite_nothing(book, second):
    other = reopened(book)
    other.text(other.catalog.documents[0])
    change(book, 0, title="The gale")
    retyped(book, 0, "gale", "great gale")
    book.set_profile("name", book.profile.but(name="Nora W."))
    book.set_prompt("", "Mine, on $date")
    files = [book.persona.folder / name for name in ("catalog.toml", "persona.toml", "prompt.md")]
    before = [file.read_bytes() for file in files]
    with pytest.raises(ConflictError, match="another window"):
        second(other)
    assert [file.read_bytes() for file in files] == before


def test_a_joined_letter_is_not_known_before_its_last_part_and_splits_back(book):
    change(book, 1, private=True)
    second = book.catalog.documents[1]
    book.apply("join", cuts.join(book, book.catalog.documents))
    (whole,) = book.catalog.documents
    assert dates(book.persona) == ["1941-03-02/1950-07-09"] and whole.private
    book.apply("split", cuts.split(book, whole, second.start))
    assert dates(book.persona) == ["1941-03-02", "1950-07-09"]
    assert [ORCHARD in book.text(d) for d in book.catalog.documents] == [False, True]
    assert book.catalog.documents[1].line == second.line


def test_a_part_with_no_date_of_its_own_does_not_inherit_one(book):
    first = book.catalog.documents[0]
    book.apply("split", cuts.split(book, first, LETTER_BOOK.index(ROOF)))
    assert dates(book.persona) == ["1941-03-02", None, "1950-07-09"]
    with pytest.raises(InputError, match="stands between"):
        cuts.join(book, book.catalog.documents[::2])


def test_lines_can_be_given_to_the_editor_and_taken_back(book):
    first = book.catalog.documents[0]
    lines = cuts.lines_of(first, LETTER_BOOK, 40)
    assert "".join(LETTER_BOOK[a:b] for a, b in lines) == book.text(first)
    span = next((a, b) for a, b in lines if "roof" in LETTER_BOOK[a:b])
    cut = cuts.with_span_toggled(first, LETTER_BOOK, span)
    assert "roof" not in book.text(cut) and "hens" in book.text(cut)
    assert cuts.with_span_toggled(cut, LETTER_BOOK, span) == first


def test_pictures_become_one_letter_that_is_dated_by_its_transcript(tmp_path):
    pictures = {"IMG_7.png": picture(1), "IMG_9.png": picture(2)}
    editor = Editor(imported(tmp_path, pictures))
    editor.apply("join", cuts.join(editor, editor.catalog.documents[::-1]))
    assert kinds(editor) == {"img-9": ["transcript", "undated"]}
    editor.apply("type", retype(editor, editor.catalog.documents[0], note("2 March 1941", ROOF)))
    (document,) = editor.catalog.documents
    assert (document.title, str(document.date), document.hold) == ("To Edith", "1941-03-02", "")
    assert [path.read_bytes() for path in editor.originals(document)] == [picture(2), picture(1)]
    before = editor.catalog
    import_paths(editor.persona, [tmp_path / "box"], NO_OCR)
    assert reopened(editor).catalog == before and not kinds(editor)


def test_a_transcript_that_reads_later_than_the_catalog_is_queried(book):
    retyped(book, 0, "March 1941", "March 1947")
    assert dates(book.persona)[0] == "1941-03-02"
    assert book.catalog.documents[0].queries == ["Its own text seems to be later: 2 March 1947."]


def test_retyping_keeps_page_numbers_true(tmp_path):
    editor = Editor(imported(tmp_path, {"a.pdf": pdf([ROOF, ORCHARD, PARKIN])}))
    retyped(editor, 0, "The roof", "After all that we had feared, the roof")
    document, texts = editor.catalog.documents[0], editor.persona.texts
    edges = [editor.text(document).index(word) for word in ("ns.", "We have", "ng.", "Here")]
    assert [texts.page(document, at) for at in edges] == [1, 2, 2, 3]


WORDS = st.text("ab \n", max_size=30)


@given(st.lists(WORDS, min_size=7, max_size=7), WORDS.filter(str.strip))
def test_retyping_gives_exactly_the_typed_text_and_moves_nothing_else(book, pieces, typed):
    before, _, note_1, _, note_2, _, after = pieces
    ends = [len("".join(pieces[:n])) for n in range(8)]
    blank = book.catalog.documents[0]
    documents = [
        blank.but(start=0, end=ends[1]),
        blank.but(start=ends[1], end=ends[6], cuts=[(ends[2], ends[3]), (ends[4], ends[5])]),
        blank.but(start=ends[6], end=ends[7]),
    ]
    source = PlannedSource(
        [InputFile("", "a.txt", bytes)], ["0"], "a", Extract("".join(pieces)), documents
    )
    draft = Draft(NORA, ImportPlan([source]))
    draft.apply("retype", retype(draft, draft.catalog.documents[1], typed))
    middle = draft.catalog.documents[1]
    assert [draft.text(d) for d in draft.catalog.documents] == [before, typed, after]
    assert [draft.source_text(middle)[x:y] for x, y in middle.cuts] == [note_1, note_2]


def test_a_corrected_transcript_leaves_older_citations_sound(book, tmp_path, run):
    path = converse(book.persona, tmp_path / "visit.toml", ("1945", "The roof?")).path
    retyped(book, 0, "roof held", "roofs all held")
    encounter = Encounter.open(path)
    turn = encounter.transcript.turns[0]
    assert turn.citations[0].status == "exact" and verify(encounter) == []
    assert rebuild_request(encounter, turn).sha256() == turn.request_sha256
    page = run("export", path, "--to", "html").stdout
    assert "two of the hens" in page  # the document is shown as the turn saw it
    assert "Altered quotation" in page and "The roofs all held" in page
    for kept in (book.persona.folder / "read/earlier").iterdir():
        kept.write_text(kept.read_text() + " Forged.")
    assert "has changed" in str(verify(Encounter.open(path))[0])


def test_verify_tells_when_a_split_shows_that_a_later_letter_was_sent(book, tmp_path):
    at = book.catalog.documents[1].start
    book.apply("join", cuts.join(book, book.catalog.documents))
    change(book, 0, date=HistoricalDate("1941"))
    path = converse(book.persona, tmp_path / "visit.toml", ("1945", "The roof?")).path
    book.apply("split", cuts.split(book, book.catalog.documents[0], at))
    (fault,) = verify(Encounter.open(path))
    assert "withheld: written after the anchor" in fault.cause


def test_a_translation_follows_its_original(make_persona):
    editor = Editor(make_persona(letter("1941", "Das Dach hielt."), letter("1930", "It held.")))
    change(editor, 1, translation_of="letter-1")
    assert dates(editor.persona) == ["1941", "1941"]
    change(editor, 0, date=HistoricalDate("1950"), private=True)
    translation = editor.catalog.documents[1]
    assert (str(translation.date), translation.private) == ("1950", True)
    assert not translation.is_own_words
    for wrong in ("letter-2", "letter-1", "nothing"):
        with pytest.raises(InputError):
            change(editor, 0, translation_of=wrong)


def test_the_queue_empties_as_its_questions_are_answered(tmp_path):
    between_others = "---\nwriter: Wilf\nrecipient: Edith\ndate: 1942\n---\nAll well here."
    files = {"a.txt": note("3/4/41", ROOF), "b.txt": note("", PARKIN), "c.txt": between_others}
    editor = Editor(imported(tmp_path, files))
    assert kinds(editor) == {"a": ["query"], "b": ["undated"], "c": ["query"]}
    change(editor, 0, date=HistoricalDate("1941-04-03"))
    change(editor, 1, reviewed=True)
    change(editor, 2, role="context")
    assert kinds(editor) == {} and not editor.catalog.documents[2].hold
    change(editor, 1, date=HistoricalDate("1841"))
    assert kinds(editor) == {"b": ["life"]}


def test_a_role_releases_a_letter_between_others_but_not_one_set_aside(make_persona):
    held = [letter("1941", ROOF, role="context", hold=why) for why in (NOT_THEIRS, SET_ASIDE)]
    editor = Editor(make_persona(*held))
    editor.apply("", revise_all(editor.catalog, editor.catalog.documents, role="received"))
    assert [document.hold for document in editor.catalog.documents] == ["", SET_ASIDE]


def test_duplicates_are_found_through_typos_but_a_shared_form_is_not_one(make_persona):
    text = " ".join([ROOF, ORCHARD, PARKIN])
    editor = Editor(
        make_persona(
            letter("1941", text),
            letter(None, text.upper().replace("COUNCIL", "C0UNCIL"), role="received"),
            letter("1950", text.replace("orchard", "field").replace("parkin", "bread")),
            letter("1941", ROOF),
        )
    )
    assert scan_texts(editor).twins == {"letter-1": "letter-2", "letter-2": "letter-1"}
    change(editor, 1, hold=SET_ASIDE)
    assert kinds(editor) == {}


def test_what_is_corrected_in_a_preview_is_what_comes_in(book, tmp_path):
    files = {
        "a.txt": note("", PARKIN),
        "b.png": picture(),
        "c.txt": "Tax return.",
        "d.png": picture(9),
    }
    box = shoebox(tmp_path / "more", files)
    draft = Draft(book.profile, plan_import(book.persona, [box], NO_OCR))
    draft.apply("remove", remove(draft.catalog, draft.catalog.documents[2:3]))
    draft.apply("join", cuts.join(draft, draft.catalog.documents[:2]))
    change(draft, 0, date=HistoricalDate("1943~"))
    draft.apply("type", retype(draft, draft.catalog.documents[1], note("1 May 1944", "Rain.")))
    apply_import(book.persona, draft.plan())
    again = reopened(book)
    assert dates(again.persona)[2:] == ["1943~", "1944-05-01"]
    joined, typed = again.catalog.documents[2:]
    assert PARKIN in again.text(joined) and "Rain." in again.text(typed)
    assert [path.name for path in again.originals(joined)] == ["a.txt", "b.png"]


def test_lost_and_altered_files_are_found_again_by_their_contents(tmp_path, run):
    files = {"a.txt": note("2 March 1941", ROOF), "b.pdf": pdf([ORCHARD]), "c.txt": PARKIN}
    persona = imported(tmp_path, files)
    for name in ("documents/a.txt", "documents/b.pdf", "read/b.pdf.txt"):
        (persona.folder / name).unlink()
    (persona.folder / "documents/c.txt").write_text("Altered")
    assert run("catalog", persona.folder, "--json").stdout.count('"missing"') == 3
    attic = shoebox(tmp_path / "attic", {"x.txt": files["a.txt"]})
    result = run("catalog", persona.folder, "--find", attic)
    assert result.exit_code == 2 and "Put back 1 file. Still missing: b.pdf" in result.stdout
    shoebox(attic, {"old.zip": zipped(files)})
    assert run("catalog", persona.folder, "--find", attic).exit_code == 0
    again = open_persona(persona.reference)
    assert [again.text(d) for d in again.catalog.documents[1:]] == [ORCHARD, PARKIN]
    assert (persona.folder / "documents/c-changed.txt").read_text() == "Altered"


def test_moments_keep_their_ids_and_never_pass_for_dates():
    profile = profiles.with_moment(NORA, None, title="1943", anchor="June 1943")
    profile = profiles.with_moment(profile, profile.moments[0], title="Mid-war", anchor="1943")
    profile = profiles.with_usual_anchor(profile, "mid-war")
    assert profile.default_anchor == profile.moments[0].id == "moment-1943"
    assert profiles.without_moment(profile, profile.moments[0]) == NORA
    with pytest.raises(InputError, match="begins after"):
        profiles.with_moment(NORA, None, title="War", anchor="1943", since="1944")
