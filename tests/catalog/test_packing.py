import stat
import zipfile

import pytest

from companion_tui.archive import limits
from companion_tui.base.errors import InputError
from companion_tui.encounter import library
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.verify import verify
from companion_tui.persona.editing.editor import Editor
from companion_tui.persona.editing.metadata import remove, revise_all
from companion_tui.persona.editing.retype import retype
from companion_tui.persona.registry import open_persona
from tests.support.encounters import converse
from tests.support.files import picture, zipped
from tests.support.shoebox import LETTER_BOOK, PARKIN, imported, note, shoebox


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def persona(tmp_path):
    files = {"book.txt": LETTER_BOOK, "parkin.txt": note("1 May 1952", PARKIN)}
    persona = imported(tmp_path, files | {"parkin.png": picture()})
    for name, when in (("early", "1945"), ("late", "1955"), ("binned", "1945")):
        converse(persona, persona.folder / f"encounters/{name}.toml", (when, "The roof?"))
    library.move_to_bin(persona.folder / "encounters/binned.toml")
    shoebox(persona.folder, {"spec/a.toml": "orchard", "tax.txt": "mine"})
    return persona


@pytest.fixture
def packed(run, persona, tmp_path):
    assert run("pack", persona.folder, "--out", tmp_path).stdout.strip().endswith("gran.companion")
    return tmp_path / "gran.companion"


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    return lambda: monkeypatch.setenv("COMPANION_HOME", str(tmp_path / "other-machine"))


def test_a_pack_opens_on_another_machine_with_its_receipts_sound(run, persona, packed, elsewhere):
    assert sorted(members(packed)) == [
        "catalog.toml", "documents/book.txt", "documents/parkin.png", "documents/parkin.txt",
        "encounters/early.toml", "encounters/late.toml", "pack.toml", "persona.toml", "spec/a.toml",
    ]  # fmt: skip
    elsewhere()
    assert [run("unpack", packed).stdout for _ in "12"] == ["gran\n", "gran\n"]
    arrived = open_persona("gran")
    assert arrived.catalog == persona.catalog and arrived.folder != persona.folder
    encounter = Encounter.open(arrived.folder / "encounters/late.toml")
    assert encounter.persona().folder == arrived.folder and verify(encounter) == []


def test_a_bundled_persona_arrives_beside_the_bundled_one_with_its_corrections(
    run, tmp_path, elsewhere
):
    editor = Editor(open_persona("nora"))
    converse(editor.persona, editor.persona.folder / "encounters/a.toml", ("1939", "Munich?"))
    editor.apply("", retype(editor, editor.catalog.documents[0], "Corrected."))
    run("pack", "nora", "--out", tmp_path / "n.companion")
    elsewhere()
    assert run("unpack", tmp_path / "n.companion").stdout == "nora-2\n"
    arrived = open_persona("nora-2")
    assert arrived.text(arrived.catalog.documents[0]) == "Corrected."
    encounter = Encounter.open(arrived.folder / "encounters/a.toml")
    assert encounter.persona().reference == "nora-2" and verify(encounter) == []


def test_private_documents_need_a_decision_and_can_leave_no_trace(run, persona, tmp_path):
    editor, out = Editor(persona), tmp_path / "a.companion"
    editor.apply("", retype(editor, editor.catalog.documents[1], "The orchard, retyped."))
    editor.apply("", revise_all(editor.catalog, editor.catalog.documents[1:], private=True))
    refused = run("pack", persona.folder, "--out", out)
    assert refused.exit_code == 2 and "2 private documents" in refused.stderr and not out.exists()
    run("pack", persona.folder, "--out", out, "--include-private")
    assert {"spec/a.toml", "encounters/late.toml", "documents/parkin.png"} <= set(members(out))
    told = run("pack", persona.folder, "--out", out, "--without-private").stderr
    everything = repr(members(out)).lower()
    assert "1 encounter that may" in told and "spec/" not in everything
    assert not [word for word in ("orchard", "parkin", "1950") if word in everything]
    run("unpack", out, tmp_path / "new")
    assert verify(Encounter.open(tmp_path / "new/encounters/early.toml")) == []


def test_a_removed_document_does_not_travel(run, persona, tmp_path):
    editor = Editor(persona)
    editor.apply("", revise_all(editor.catalog, editor.catalog.documents[1:], private=True))
    with pytest.raises(InputError, match="Set it aside"):
        remove(editor.catalog, editor.catalog.documents[1:2])
    editor.apply("", retype(editor, editor.catalog.documents[2], "Parkin, retyped."))
    editor.apply("", remove(editor.catalog, editor.catalog.documents[2:]))
    (persona.folder / "encounters/late.toml").unlink()
    run("pack", persona.folder, "--out", tmp_path / "a.companion", "--include-private")
    assert "parkin" not in repr(members(tmp_path / "a.companion")).lower()


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.mark.parametrize(
    "name",
    ["../out.txt", "a/../../out.txt", "ABSOLUTE", "..\\out.txt", "C:out.txt", "a/NUL.txt",
     ".git/config", link("read"), "catalog.toml/under-a-file"],
    ids=str,
)  # fmt: skip
def test_an_unsafe_member_is_refused_and_nothing_is_written(run, packed, tmp_path, name):
    name = str(tmp_path / "out.txt") if name == "ABSOLUTE" else name
    packed.write_bytes(zipped(members(packed) | {name: b".."}))
    before = set(tmp_path.rglob("*"))
    assert run("unpack", packed, tmp_path / "new").exit_code == 2
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda m: zipped(m)[:-40], "damaged or incomplete"),
        (lambda m: zipped({"a.txt": "Dear Edith"}), "not a packed persona"),
        (lambda m: zipped(m | {"pack.toml": "format = 99"}), "newer Companion"),
        (lambda m: zipped(m | {"big": bytes(limits.ARCHIVE_FREE_BYTES + 1)}), "would expand"),
        (lambda m: zipped({k: v for k, v in m.items() if "png" not in k}), "lacks documents/"),
    ],
)
def test_a_bad_pack_is_refused_with_its_cause(run, packed, tmp_path, spoil, cause):
    packed.write_bytes(spoil(members(packed)))
    result = run("unpack", packed, tmp_path / "new")
    assert result.exit_code == 2 and cause in result.stderr and not (tmp_path / "new").exists()


def test_a_pack_cannot_choose_its_own_folder(run, packed, home):
    packed.write_bytes(zipped(members(packed) | {"pack.toml": 'name = "A"\nfolder = "../../x"'}))
    assert run("unpack", packed).stdout == "x\n" and (home / "data/personas/x").is_dir()


def test_neither_command_overwrites_other_work(run, persona, packed, tmp_path):
    assert "not empty" in run("unpack", packed, persona.folder).stderr
    assert run("pack", persona.folder, "--out", persona.folder / "tax.txt").exit_code == 2
    assert (persona.folder / "tax.txt").read_text() == "mine"
