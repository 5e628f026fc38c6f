"""Reading and writing a turn at a time gives just what doing the whole file at once would."""

import pytest

from companion_tui.base.errors import InputError
from companion_tui.base.stored import StoredFile
from companion_tui.encounter import transcript_file
from companion_tui.encounter.transcript import Transcript, Turn
from companion_tui.encounter.transcript_file import TranscriptFile

HEAD = 'format = 1\n\n[persona]\nname = "A Writer"\nanchor = "1945"\n'
TURN = '\n[[turn]]\nquestion = "Why {}?"\nreply = "{}"\n'
LONG = HEAD + "".join(TURN.format(number, "Because. " * 100) for number in range(80))
FILES = {
    "long": LONG,
    "with comments": LONG.replace("[persona]", "# Mine\n[persona]").replace('3?"', '3?"  # Ask'),
    "a date under an unknown key": LONG + "seen = 1999-01-02\n",
    "a table after the turns": LONG + "\n[mine]\nshelf = 3\n",
    "a turn's heading in a reply": HEAD
    + '\n[[turn]]\nquestion = """a\n[[turn]]\nquestion = "b"\n"""',
    "Windows line ends": LONG.replace("\n", "\r\n"),
    "no turns": HEAD.replace("\n\n", "\nturn = []\n\n"),
}


@pytest.mark.parametrize("name", FILES)
def test_it_reads_and_saves_as_the_whole_file_would(tmp_path, name):
    path = tmp_path / "visit.toml"
    path.write_bytes(content := FILES[name].encode())
    whole = StoredFile(Transcript, path)
    for _ in ("parsed", "cached"):
        transcript = (file := TranscriptFile(path)).load()
        assert transcript == whole.load()
    file.save(transcript)
    assert path.read_bytes() == content
    transcript.title = "A visit"
    for turn in transcript.turns[3:4]:
        turn.reviewed_by = "A curator"
    number = len(transcript.turns) + 1
    transcript.turns.append(Turn(number=number, question="And?"))
    transcript.__post_init__()
    file.save(transcript)
    assert whole.load() == transcript == TranscriptFile(path).load()
    assert path.read_text().count("#") == FILES[name].count("#")


def test_only_changed_turns_are_parsed_again_and_damage_is_still_named(tmp_path, monkeypatch):
    path, parsed, parse = tmp_path / "visit.toml", [], transcript_file._turn
    path.write_text(LONG)
    TranscriptFile(path).load()
    monkeypatch.setattr(transcript_file, "_turn", lambda text: parsed.append(text) or parse(text))
    path.write_text(LONG.replace("Why 7?", "How?"))
    assert TranscriptFile(path).load().turns[7].question == "How?" and len(parsed) == 1
    path.write_text(LONG.replace('Why 7?"', "Why 7?"))
    with pytest.raises(InputError, match="line 36"):
        TranscriptFile(path).load()
