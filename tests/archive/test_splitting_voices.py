"""Whose words, and of what day: narrators, relatives' notes and carried years."""

from datetime import date, timedelta

import pytest

from benchmarks.splitting import read_text
from companion_tui.archive.splitting.paragraphs import describe_paragraphs, doubt_paragraphs
from companion_tui.archive.splitting.proposal import Hints
from companion_tui.archive.splitting.splitter import propose
from tests.archive.test_splitting_layouts import NORA, RAIN, ROAD, dates, documents, kept, letter

TOLD = (
    "The winter that followed was a hard one for Miss Whitlock, whose friends saw little of her\n"
    "until the spring. The mill had closed, and the family afterwards removed to Leeds."
)
LIFE = f"""CHAPTER IV

{TOLD} She wrote to her sister:

"Todmorden, 19 September 1941.

"Dear Edith,

"{RAIN}

"Yours ever,

"Nora."

{TOLD} On October 3d she wrote:

"...{ROAD}"

{TOLD} On October 9th Wilf Hartley writes:

"...I have been posted to the coast, and I shall not be home before my birthday."

{TOLD} A few days later she writes:

"...I am glad of the wool, and I have begun a scarf for you with my own hands."

{TOLD} She wrote again:

"Leeds, October 29.

"Dear Edith,

"{RAIN}

"Nora."
"""


def test_a_narrators_extracts_get_the_dates_and_writers_that_introduce_them():
    found = documents(LIFE)
    assert [(str(p.date), p.role, p.writer) for p in found] == [
        ("1941-09-19", "primary", "Nora Whitlock"),
        ("1941-10-03", "primary", "Nora Whitlock"),
        ("1941-10-09", "context", "Wilf Hartley"),
        ("1941-10-09/1941-10-29", "primary", "Nora Whitlock"),
        ("1941-10-29", "primary", "Nora Whitlock"),
    ]
    assert found[2].hold
    assert "undated" in found[3].queries[0]
    assert not any("afterwards" in kept(LIFE, p) or "Chapter" in p.title for p in found)


def test_an_extract_from_long_after_is_not_dated_by_its_neighbours():
    assert dates(LIFE.replace("A few days later", "Many years later"))[3] == "None"


def test_the_curators_tools_see_the_narrator_as_the_splitter_does():
    described, doubts = describe_paragraphs(LIFE, NORA), doubt_paragraphs(LIFE, NORA)
    for paragraph, doubt in zip(described, doubts, strict=True):
        words = LIFE[paragraph.start : paragraph.end]
        assert ("in quotation marks" in paragraph.setting) == words.startswith('"')
        assert (doubt.editors >= 0.5) == (not words.startswith('"'))
        assert (doubt.anothers > 0.5) == ("posted to the coast" in words)


@pytest.mark.parametrize(
    "note",
    [
        "Wilf was lost at sea in 1944.",
        "Wilf d. 1944",
        "(Wilf Hartley, 1915-1944)",
        "I found this behind the clock.",
        "They were married on 3 June 1946.",
        "*The Blitz\nI believe Nora heard of it from the postman.",
    ],
)
@pytest.mark.parametrize("postscript", ["", "P.S. Send the wool.\n\n"])
def test_what_follows_a_signature_is_left_out_and_queried_but_a_postscript_stays(note, postscript):
    own = letter("3 May 1941") + postscript
    text = own + note
    (proposal,) = propose(text, NORA)
    assert (proposal.role, str(proposal.date), proposal.hold) == ("primary", "1941-05-03", "")
    assert kept(text, proposal).strip() == own.strip()
    assert "follows the signature" in proposal.queries[0]


@pytest.mark.parametrize(
    ("ending", "writer"),
    [
        ("Best of luck. Ned", "Ned"),
        ("My love to you all\n\tMabel", "Mabel"),
        ("I must catch the post. Cecil", "Cecil"),
        ("\nE. Hartley", "E. Hartley"),
        ("XXXXXX Nora", "Nora Whitlock"),
        ("Your loving sister.\n\tXXXXXXXX Nora", "Nora Whitlock"),
    ],
)
def test_a_letter_is_its_signers(ending, writer):
    (proposal,) = propose(f"3 May 1941\n\nDear Edith\n{RAIN}\n{ending}\n", NORA)
    assert proposal.writer == writer
    assert (proposal.role == "primary") == (writer == "Nora Whitlock") == (not proposal.hold)


def test_a_note_that_greets_her_by_name_alone_is_received():
    (proposal,) = propose(f"Mrs Whitlock,\n\n{RAIN}\n\nE. Hartley\n", NORA)
    assert (proposal.role, proposal.writer) == ("received", "E. Hartley")


def test_a_relatives_account_of_her_is_a_biography():
    text = "Nora Whitlock was born in Todmorden on May 8th, 1917.\n\nShe died in 1994.\n"
    assert propose(text, NORA)[0].role == "biography"


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ("Date of birth: 4 March 1917", "None"),
        ("Married 4 March 1939\n9 June 1947", "1947-06-09"),
        ("Your letter of 4 March 1939", "None"),
        ("Ref. 20417/9.6.1947", "1947-06-09"),
    ],
)
def test_a_labelled_date_or_a_number_beside_the_date_is_not_the_dateline(head, expected):
    assert dates(letter(head)) == [expected]


def test_an_entry_headed_by_no_date_is_not_sent_with_the_day_before():
    text = f"2 May 1941\n{RAIN}\n\n3 May 1941\n{ROAD}\n\nVJ Day\nThe lamps are lit.\n"
    assert dates(text) == ["1941-05-02", "1941-05-03", "None"]


def test_titles_keep_names_whole_and_tell_entries_apart():
    heading = "To Mrs. Jane Hartley and Mrs. Bell:\n\n"
    found = documents(heading + letter("3 May 1941") + heading + letter("9 May 1941"))
    assert found[0].title == "To Mrs. Jane Hartley and Mrs. Bell"
    found = documents(f"May 1, 1941.--{RAIN}\n\nMay 2.--Snow on the tops.\n")
    assert [p.title for p in found] == [
        "Diary: “I have been kept in all week by…”",
        "Diary: “Snow on the tops”",
    ]


def test_slips_of_the_month_do_not_carry_a_diary_into_later_years():
    days = [date(1864, 4, 1) + timedelta(step) for step in range(61)]
    printed = [day - timedelta(61 * (n % 5 == 4)) for n, day in enumerate(days)]
    text = "1864\n\n" + "".join(f"{day:%B} {day.day}.--{RAIN}\n\n" for day in printed)
    found = documents(text, Hints("A Writer"))
    assert [str(p.date) for p in found] == [str(day) for day in printed]
    assert found[4].queries


def test_a_weekday_shows_how_many_years_a_gap_has_passed():
    days = ["May 1, 1861", "Thursday, May 2", "Monday, May 9", "Tuesday, May 10", "Friday, May 13"]
    days += ["Saturday, May 14", "Sunday, May 15"]
    text = "".join(f"{day}.--{RAIN}\n\n" for day in days)
    assert dates(text, Hints("A Writer"))[1:4] == ["1861-05-02", "1864-05-09", "1864-05-10"]


def test_a_real_life_and_letters_gives_up_its_letters_and_keeps_back_its_narrator(shared):
    text = read_text(shared / "evaluation/editions/lee.txt")
    own = [p for p in propose(text, Hints("Robert E. Lee")) if p.role == "primary" and p.date]
    (extract,) = [p for p in own if "I am glad to hear that Rob is improving" in kept(text, p)]
    assert str(extract.date) == "1865-10-03"
    assert len(own) > 200
    assert not any("his duties as college president" in kept(text, p) for p in own)
