from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from companion_tui.audit.findings import Citation, Flag
from companion_tui.base.errors import InputError
from companion_tui.base.text import for_display
from companion_tui.dates.anchor import Anchor
from companion_tui.persona.admission import admit
from companion_tui.tui import desktop
from companion_tui.tui.dialogs.account import grounds_for_withholding
from companion_tui.tui.sources.documents import _short_date
from companion_tui.tui.widgets.reply_layout import lay_out, lay_out_more
from companion_tui.tui.widgets.wrapping import LazyRows, flowing, wrap, wrap_indented
from tests.support.desk import at_desk
from tests.support.personas import letter
from tests.support.tui import screen_text, until, words_in

texts = st.text(st.sampled_from("ab  \n東\u0308[/\t\x1b”."), max_size=120)


@given(texts, st.integers(2, 30))
def test_wrapping_loses_nothing_and_every_row_fits(text, width):
    text = for_display(text)
    rows = [text[start:end] for start, end in wrap(text, width)]
    assert "".join(rows) == text.replace("\n", "")
    assert all(cell_len(row.rstrip()) <= width for row in rows)


@given(texts, st.integers(8, 30), st.integers(0, 130), st.integers(0, 130))
def test_each_shown_letter_of_a_reply_knows_its_own_offset(text, width, one, other):
    start, end = sorted((one, other))  # a transcript edited by hand may point past the end
    marks = [
        Citation(quote="", status="absent", start=start, end=end),
        Flag(text="", start=start // 2, end=end, kind="word"),
    ]
    rows = lay_out(text, marks, str, None, width)
    shown = [
        (offset, letter)
        for row in rows
        for offset, letter in zip(row.offsets, row.content.plain, strict=False)
        if letter in "ab東"
    ]
    assert shown == [(offset, letter) for offset, letter in enumerate(text) if letter in "ab東"]
    assert all(any(row.is_note_of(mark) for row in rows) for mark in marks)


def indented(text, width):
    rows = wrap_indented(flowing(text), width)
    return [(" " * row.indent + "".join(p for _, p in row.pieces)).rstrip() for row in rows]


def test_indented_prose_flows_under_its_indent_and_verse_keeps_its_lines():
    prose = (
        "    We walked up to the top farm on Sunday and found that\n"
        "    Arthur had been there before us, and had mended the\n"
        "    gate.\n"
    )
    assert indented(prose + " " * 50 + "Your loving Nora", 36) == [
        "    We walked up to the top farm on",
        "    Sunday and found that Arthur had",
        "    been there before us, and had",
        "    mended the gate.",
        " " * 20 + "Your loving Nora",
    ]
    verse = ["  The snow lies deep upon the moor and all the roads are white,"] * 2
    assert indented("\n".join(verse), 70) == verse
    assert indented("  " + "word " * 20, 40)[1].startswith("word")  # a first line's indent alone


lines = st.builds(
    lambda indent, words: " " * indent + " ".join(words),
    st.sampled_from([0, 0, 3, 40]),
    st.lists(st.sampled_from(["a", "Word", "longer", "東京", "x" * 20]), max_size=14),
)


@given(st.lists(lines, max_size=8).map("\n".join), st.integers(2, 60))
def test_indented_rows_fit_and_every_letter_keeps_its_offset(text, width):
    rows = wrap_indented(flowing(text), width)
    shown = [pair for row in rows for at, piece in row.pieces for pair in enumerate(piece, at)]
    assert [p for p in shown if p[1] != " "] == [p for p in enumerate(text) if p[1] not in " \n"]
    assert all(cell_len(row) <= width for row in indented(text, width))


def test_a_streaming_reply_is_laid_out_as_the_whole_would_be_but_only_at_its_end():
    text = "\nA first line.\n\n" + "Word after word. " * 60 + "\n\n  - a point " + "and more " * 7
    rows = []
    for end in range(1, len(text), 7):
        before, rows = rows, lay_out_more(rows, text[:end], 30)
        assert rows == lay_out(text[:end], [], str, None, 30)
        if 600 < end < 1000:
            assert all(old is new for old, new in zip(before[:-4], rows, strict=False))


def test_notes_follow_the_whole_reply_and_the_current_one_is_given_in_full():
    flag = Flag(text="word", start=0, end=4, kind="word", reason="Why.", evidence="Proof.")
    resting, current = (lay_out("word word\n\n" * 9, [flag], str, on, 60) for on in (None, flag))
    assert resting[-1].is_note_of(flag) and "Proof." not in resting[-1].content.plain
    assert "Why. Proof." in current[-1].content.plain and len(current) == len(resting)


def test_scrolling_back_through_unwrapped_text_skips_and_repeats_no_row():
    text = "\n\n".join(f"Paragraph {n}. " + "word " * (n % 90) for n in range(400))
    rows = LazyRows(text, 30)
    y, offsets = rows.settle(rows.y_of(len(text)), 10), []
    while True:
        offsets.append(rows.row(y).start)
        if y == 0:
            break
        y = rows.settle(y - 1, 10)
    assert offsets[::-1] == [start for start, _ in wrap(text, 30)]


async def test_the_source_shows_lit_words_deep_in_a_long_text_with_page_and_labels(make_persona):
    text = "Filler and more filler.\n\n" * 8000 + "The needle is here.\n\n" + "After.\n\n" * 900
    persona = make_persona(letter("1941", text, unchecked=True, translation_of="other"))
    persona.catalog.sources[0].pages = [0, 1000, 150_000]
    at = text.index("needle")
    async with at_desk(persona, size=(120, 30)) as pilot:
        view = pilot.app.screen.panes.sources.view
        view.show(persona, persona.catalog.documents[0], (at, at + 6))
        await until(pilot, "▌The needle is here.")
        assert "translation · unchecked · page 3" in screen_text(pilot.app)
        await pilot.resize_terminal(80, 24)
        await until(pilot, lambda: view.size.width < 40 and "needle" in words_in(view))


@pytest.mark.parametrize(("name", "suffix"), [("Scan 1.PDF", ".pdf"), ("letter.command", ".txt")])
def test_an_original_opens_as_a_copy_and_never_as_a_program(tmp_path, monkeypatch, name, suffix):
    original, launched = tmp_path / "original", []
    original.write_bytes(b"content")
    monkeypatch.setattr(desktop.sys, "platform", "linux")
    monkeypatch.setattr(desktop.subprocess, "Popen", lambda command, **_: launched.append(command))
    monkeypatch.setattr(desktop.shutil, "which", lambda _: "viewer")
    desktop.open_original(original, name)
    ((_, copy),) = launched
    assert copy != original and copy.suffix == suffix and copy.read_bytes() == b"content"
    monkeypatch.setattr(desktop.shutil, "which", lambda _: None)
    with pytest.raises(InputError, match="No viewer"):
        desktop.open_original(original, name)


def test_the_quick_count_of_what_is_withheld_agrees_with_each_documents_verdict(make_persona):
    dates = [
        "1940",
        "1943~",
        "194X",
        "1944-06",
        "1944-06-01",
        "1950",
        "1944-12-30/1945-01-23",
        None,
    ]
    kinds = [{}, {"role": "editorial"}, {"hold": "Doubtful"}, {"exception": "Wanted"}]
    persona = make_persona(*(letter(date, "Text.", **kind) for date in dates for kind in kinds))
    days = [persona.anchor(when).day for when in ("1930", "1944-06-01", "1944", "1945", "1960")]
    for anchor in (Anchor(day, since) for day in days for since in (None, days[1])):
        admission = admit(persona, anchor)
        slowly = Counter(admission.verdict(document).ground for document in admission.withheld)
        assert grounds_for_withholding(admission) == slowly


@pytest.mark.parametrize(
    ("date", "shown"),
    [("1914-11-14/1914-11-15", "Nov 1914"), ("1914-10-30/1914-11-15", "1914"), (None, "undated")],
)
def test_a_listed_date_is_as_close_as_it_can_truly_be(make_persona, date, shown):
    assert _short_date(make_persona(letter(date, "Rain.")).catalog.documents[0]) == shown
