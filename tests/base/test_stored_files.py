import errno
import os
import tomllib

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from companion_tui.base.errors import ConflictError, InputError
from companion_tui.base.files import inside
from companion_tui.base.stored import StoredFile
from companion_tui.base.text import for_display, reflow, sentences
from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter.transcript import Subject, Transcript, Turn

BY_HAND = """\
# For the exhibition.
format = 1
gallery = "east"

[persona]
name = 'Abraham Lincoln'
anchor = 1848-03-01   # before the convention

[[turn]]
question = "May he?"
reply = "No."
prompt_cut = false
wall = 3
"""


def transcript(*replies):
    subject = Subject(name="A Writer", anchor=HistoricalDate("1848-03-01"))
    return Transcript(persona=subject, turns=[Turn(question="Well?", reply=r) for r in replies])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "visit.toml"


@given(st.text(st.one_of(st.sampled_from("\"'\\\r\n\t\x00\x1b []"), st.characters(codec="utf-8"))))
@example("\nDear Sir")
@example("a\r\nb\rc")
@example('he wrote """no"""')
@example("ends in \\")
def test_any_text_is_saved_exactly_and_saving_again_changes_no_byte(path, reply):
    path.unlink(missing_ok=True)
    StoredFile(Transcript, path).save(transcript(reply))
    first = path.read_bytes()
    assert tomllib.loads(first.decode())["turn"][0].get("reply", "") == reply
    file = StoredFile(Transcript, path)
    file.save(file.load())
    assert path.read_bytes() == first


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_persons_comments_and_unknown_keys_survive_a_new_turn(path, newline):
    path.write_bytes(BY_HAND.replace("\n", newline).encode())
    file = StoredFile(Transcript, path)
    record = file.load()
    file.save(record)
    assert path.read_bytes() == BY_HAND.replace("\n", newline).encode()

    record.turns.append(record.turns[0].but(number=2, parent=1, reply="One.\nTwo.", unknown={}))
    file.save(record)
    assert path.read_text().startswith(BY_HAND)
    assert StoredFile(Transcript, path).load().turns[1].reply == "One.\nTwo."


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (BY_HAND.replace('"No."', '"No.').encode(), "line 11"),
        (BY_HAND.replace("format = 1", "format = 2").encode(), "newer Companion"),
        (BY_HAND.replace("1848-03-01", '"1848-02-30"').encode(), "not in the calendar"),
        (BY_HAND.replace('"No."', "7").encode(), r"turn\[0\].reply"),
        (BY_HAND.replace("wall = 3", "parent = 9").encode(), "missing turn"),
        (b"\xff\xfe\x00", "not UTF-8"),
        (b"", "persona"),
    ],
)
def test_a_damaged_file_is_explained_and_never_overwritten(path, content, cause):
    path.write_bytes(content)
    file = StoredFile(Transcript, path)
    with pytest.raises(InputError, match=cause) as raised:
        file.load()
    assert "visit.toml" in str(raised.value)
    with pytest.raises(ConflictError):
        file.save(transcript("New."))
    assert path.read_bytes() == content


def test_a_full_disk_leaves_the_old_file_and_no_litter(path, monkeypatch):
    file = StoredFile(Transcript, path)
    file.save(transcript("One."))
    before = path.read_bytes()

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="Free some disk space"):
        file.save(transcript("One.", "Two."))
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("name", ["../outside.txt", "/outside.txt", "link/outside.txt", "a\0b"])
def test_a_name_cannot_lead_out_of_its_folder(tmp_path, name):
    (tmp_path / "persona").mkdir()
    (tmp_path / "persona/link").symlink_to(tmp_path)
    with pytest.raises(InputError, match="outside"):
        inside(tmp_path / "persona", name)


@given(st.text())
def test_display_keeps_every_offset_and_drops_every_escape(text):
    shown = for_display(reflow(text + "\x1b[2J\x9b\u202e\r"))
    assert len(shown) == len(text) + 7
    assert not set(shown) & set("\x1b\x9b\u202e\r\t")


def test_sentences_do_not_end_at_titles_or_initials():
    text = 'Mr. W. H. Herndon wrote.  "Is it so?" he asked. It is.\n\nYours'
    assert [text[a:b] for a, b in sentences(text)] == [
        "Mr. W. H. Herndon wrote.",
        '"Is it so?" he asked.',
        "It is.",
        "Yours",
    ]
