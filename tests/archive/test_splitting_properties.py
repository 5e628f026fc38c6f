from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.imitations import imitations
from benchmarks.splitting import read_text, score, score_anthologies, score_imitations
from companion_tui.archive.splitting.proposal import Hints
from companion_tui.archive.splitting.splitter import propose
from companion_tui.dates.day import MONTHS, Day

NORA = Hints("Nora Whitlock")
PROSE = "I have been kept in all week by the rain, and have done nothing but mend and read."
LINES = [
    PROSE, f"May 5th.--{PROSE}", f"2nd. {PROSE}", "3 May 1941", "31 February", "Tuesday", "3/4/41",
    "1941", "MAY 1941", "June", "30 Dec - 2 Jan", "399 BC", "9999-99-99", "IV.", "CHAPTER 2",
    "TO EDITH", "WILF TO NORA.", "To the same", "PREFACE", "NOTE.", "CONTENTS", "FOOTNOTES:",
    "A FALSE HOPE", "Dear Edith,", "Yours ever,", "Nora", "Wilf", "P.S. 9th May.", "[1] A note.",
    "[", "]", "* * *", "[Illustration]", "# Leeds", "She wrote:", "Leeds", "BY WILF HARTLEY",
    "[No date.]", "[Sidenote: Edith.]", "Letter 2.--" + PROSE * 3, '"Leeds, 3 May 1941.', '"Nora."',
    "10. " + PROSE, "Monday.--" + PROSE, "_May._--Rain.", "---", "4. WILF HARTLEY.", "A--B--C",
    "Sun 31/31/41", '"', "*** START OF THE PROJECT GUTENBERG EBOOK X ***",
    "*** END OF THE PROJECT GUTENBERG EBOOK X ***",
]  # fmt: skip
JUMBLES = st.lists(
    st.tuples(st.sampled_from(LINES) | st.text(max_size=12), st.integers(1, 5)), max_size=30
).map(lambda lines: "".join(line + "\n" * breaks for line, breaks in lines))


@given(JUMBLES, st.booleans())
def test_any_text_gives_ordered_documents_with_their_cuts_inside_them(text, split):
    proposals = propose(text, NORA, split=split)
    assert len(proposals) == 1 or (split and proposals)
    assert all(one.end <= following.start for one, following in pairwise(proposals))
    for proposal in proposals:
        edges = [proposal.start, *(edge for cut in proposal.cuts for edge in cut), proposal.end]
        assert edges == sorted(edges)
        assert edges[-1] <= len(text)


@given(JUMBLES)
def test_no_paragraph_falls_between_documents(text):
    inside = "".join(text[p.start : p.end] for p in propose(text, NORA))
    assert inside.count(PROSE) == text.count(PROSE)


@given(
    steps=st.lists(st.integers(0, 200), min_size=2, max_size=8),
    heading=st.sampled_from(
        ["", "TO EDITH.\n\n", "{n}.\n\n", "NEWS\n\nTO EDITH\n\n", "## Letter {n}\n\n"]
    ),
    dateline=st.sampled_from(["Leeds, {d} {m} {y}", "_{m} {d}, {y}._", "Leeds\n{d}.{i}.{y}"]),
    greeting=st.sampled_from(["Dear Edith,\n\n", "DEAR EDITH:--", "My dearest Edith,\n"]),
    closing=st.sampled_from(["Yours ever,\nNora", "NORA WHITLOCK.", "Your loving sister, Nora"]),
    gap=st.sampled_from([2, 3, 5]),
)
def test_letters_are_found_and_dated_in_any_layout(
    steps, heading, dateline, greeting, closing, gap
):
    text, expected, day = "", [], Day(1941, 1, 1)
    for n, step in enumerate(steps, 1):
        day = day.plus(step)
        expected.append((len(text), str(day), "primary"))
        when = dateline.format(d=day.day, m=MONTHS[day.month - 1], i=day.month, y=day.year)
        text += (
            f"{heading.format(n=n)}{when}\n\n{greeting}{PROSE} {PROSE}\n\n{closing}" + "\n" * gap
        )
    assert [(p.start, str(p.date), p.role) for p in propose(text, NORA)] == expected


def test_real_collections_are_split_and_dated_to_the_targets(shared):
    for keep_spacing in (True, False):
        s = score(shared / "corpora", keep_spacing)
        assert s.documents == 155
        assert min(s.found / s.documents, s.real / s.splits, s.right / s.documents) >= 0.97, (
            s.faults
        )
        assert s.too_early == 0


@pytest.mark.parametrize("book", list(imitations()), ids=lambda book: f"{book.name}, {book.what}")
def test_a_printed_layout_is_split_dated_and_attributed_with_its_editor_left_out(book):
    assert book.wanted
    assert score_imitations([book]).faults == []


def test_a_memoir_keeps_the_text_that_follows_a_letter_it_quotes(shared):
    text = read_text(shared / "corpora/contemporaries/douglass-my-bondage-and-my-freedom.txt")
    memoir = max(propose(text, Hints("Frederick Douglass")), key=lambda p: p.end - p.start)
    assert (memoir.role, memoir.date) == ("primary", None)
    assert memoir.end - memoir.start > 500_000
    assert sum(last - first for first, last in memoir.cuts) < 2000


def test_essays_that_quote_later_speeches_are_editorial(shared):
    text = read_text(shared / "corpora/lincoln/papers-vol1.txt")
    own = [p for p in propose(text, Hints("Abraham Lincoln")) if p.role != "editorial"]
    assert str(own[0].date) == "1832-03-09"
    assert not any("Gettysburg" in text[p.start : p.end] for p in own)


def test_speeches_in_anthologies_go_to_their_speakers_on_their_days(shared):
    scored = score_anthologies(shared / "corpora")
    assert scored.documents == 34
    assert scored.found == 34, scored.faults
    assert scored.too_early == 0
