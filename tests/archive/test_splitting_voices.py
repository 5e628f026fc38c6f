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


def diary(*days):
    return "".join(day + "\n\n" if day.isdigit() else f"{day}.--{RAIN}\n\n" for day in days)


def test_weekdays_that_are_one_day_out_do_not_take_a_diary_back_a_year():
    days = ["Thursday, 28th September", "Friday, 29th", "Saturday, 30th September"]
    days += ["Sunday, 1st October", "Monday, 2nd October"]
    found = dates(diary("September 16, 1798", "September 19", *days), Hints("A Writer"))
    assert found[2:] == ["1798-09-28", "1798-09-29", "1798-09-30", "1798-10-01", "1798-10-02"]


def test_one_day_out_of_order_does_not_fill_a_year_that_has_no_heading():
    days = ["January 19", "February 3", "January 24", "January 25", "Monday, May 22", "December 15"]
    found = dates(diary("1847", *days, "1849", "January 6"), Hints("A Writer"))
    assert [day[:4] for day in found] == ["1847"] * 6 + ["1849"]


@pytest.mark.parametrize(("after", "year"), [("April 2, 1705", "1705"), ("April 2, 1704", "1704")])
def test_the_old_year_kept_into_february_is_mended_unless_the_book_goes_back(after, year):
    before = [f"{month} 3, 1704" for month in ("August", "September", "October", "December")]
    text = diary(*before, "February 9, 1704", "February 21, 1704", after)
    found = documents(text, Hints("A Writer"))[4:6]
    assert [str(p.date) for p in found] == [f"{year}-02-09", f"{year}-02-21"]


def test_an_entry_that_gives_only_its_year_is_not_sent_with_the_day_before():
    text = diary("December 12, 1941", "December 18", "December 23") + f"1942. {ROAD}\n\n"
    assert dates(text + diary("March 2, 1942"))[2:4] == ["1941-12-23", "1942"]


def test_a_house_number_is_not_the_day():
    assert dates(letter("Mill Lane 13, August 4, 1942")) == ["1942-08-04"]


def test_a_chapter_that_names_last_year_does_not_date_a_letter_early():
    first = LIFE.replace("October 29.", "January 25, 1942.")
    second = f"\n\n\nCHAPTER V\n\nOLD FRIENDS, 1941.\n\n{TOLD} She wrote:\n\n"
    found = documents(first + second + letter("March 1.") + letter("October 4, 1941"))
    assert str(found[-2].date).endswith("1942-03-01")


@pytest.mark.parametrize(
    "lead",
    [
        "In the preface to her book she writes:",
        "Of this period of her life she writes:",
        "When they asked her at the mill what she thought of it, she said:",
    ],
)
def test_words_from_a_book_or_from_memory_are_not_dated_by_their_neighbours(lead):
    found = documents(LIFE.replace("A few days later she writes:", lead))
    assert not any("begun a scarf" in kept(LIFE, p) for p in found[:3])
    assert [str(p.date) for p in found if p.date][3:] == ["1941-10-29"]


@pytest.mark.parametrize(
    ("lead", "role", "writer"),
    [
        ("In his reply Professor Whitlock says:", "context", "Professor Whitlock"),
        ("Colonel Bell, in a letter of that week, to the mill, says:", "context", "Colonel Bell"),
        ("A neighbouring clergyman wrote:", "context", "A neighbouring clergyman"),
        ("Then came a letter written to Miss Whitlock:", "received", "Another writer"),
    ],
)
def test_the_narrator_shows_whose_words_follow(lead, role, writer):
    found = documents(LIFE.replace("A few days later she writes:", lead))[3]
    assert (found.role, found.writer) == (role, writer)


def test_a_narrator_in_brackets_opens_a_new_document_with_each_date():
    later = f"[And again on May 6, 1942:--]\n\n{ROAD} I hope you are well.\n\n"
    text = letter("3 May 1941") + f"9 May 1941\n\nDear Edith,\n\n{RAIN}\n\n" + later
    assert dates(text + letter("9 June 1942"))[1:3] == ["1941-05-09", "1942-05-06"]


def test_a_footnotes_later_paragraphs_are_the_editors():
    entries = f"May 1, 1941.--{RAIN}[1]\n\nMay 2.--{ROAD}[2]\n\n"
    notes = "[1] It was a wet spring.\n\nI believe the mill was flooded.\n\n[2] By Stoodley.\n\n"
    text = entries + notes + diary("May 3", "May 4")
    assert dates(text) == [f"1941-05-0{day}" for day in (1, 2, 3, 4)]
    assert not any("flooded" in kept(text, p) for p in documents(text))


def test_the_text_between_footnotes_is_theirs_if_it_holds_the_second_mark():
    body = f"{RAIN}[1]\n\n[1] It was a wet spring.\n\n{ROAD}[2]\n\n[2] By Stoodley."
    text = letter("3 May 1941", body=body) + letter("9 May 1941")
    assert ROAD in kept(text, documents(text)[0])


def test_an_index_holds_no_document():
    index = "\n\nINDEX.\n\nBell, Mrs., letter to, 52.\n\nMay 3, 1941.--I go to Leeds, 9.\n"
    text = "".join(letter(f"{day} June 1941") for day in range(1, 7)) + index
    assert dates(text) == [f"1941-06-0{day}" for day in range(1, 7)]


@pytest.mark.parametrize(("year", "queried"), [(1941, False), (1942, True)])
def test_a_year_is_queried_if_the_days_that_the_writer_names_never_fit_it(year, queried):
    text = "".join(f"May {day}, {year}.--To-day is Sunday. {RAIN}\n\n" for day in (4, 11, 18))
    assert any("Is the year right?" in query for query in documents(text)[0].queries) == queried


def test_a_bracket_that_may_be_the_writers_is_cut_and_queried():
    text = f"May 1, 1941.--{RAIN} Wilf [you have heard me speak of him] came.\n\n"
    text += f"May 2.--{ROAD} Wilf [her future husband] went.\n\n"
    first, second = documents(text)
    assert "heard me" not in kept(text, first)
    assert "may be theirs" in first.queries[0]
    assert not second.queries


def test_an_entry_that_ends_in_a_farewell_is_still_a_diarys():
    text = diary("May 1, 1941", "May 2") + "Adieu, and good night\n\n" + diary("May 3", "May 4")
    assert [p.title[:6] for p in documents(text)] == ["Diary:"] * 4


def unsigned(*bodies):
    return "".join(f"March {n}, 1943.\n\n{body}\n\n" for n, body in enumerate(bodies, 1))


def test_a_run_of_unsigned_letters_that_speak_of_the_persona_is_held():
    own = "".join(letter(f"Todmorden, {day} May 1941") for day in range(1, 9))
    about = "I took Nora to the doctor today. I think that Nora is stronger than she was."
    found = documents(own + unsigned(about, about, ROAD, about, about))
    assert [p.role for p in found] == ["primary"] * 8 + ["context"] * 5
    assert all(p.hold and "Whose is it?" in p.queries[-1] for p in found[8:])


@pytest.mark.parametrize(
    ("said", "times"),
    [("I took Nora out today, and Nora was good.", 2), ("I met Aunt Nora and Nora Pickles.", 5)],
)
def test_a_namesake_in_a_diary_does_not_give_it_to_somebody_else(said, times):
    found = documents(unsigned(*[RAIN] * 4, *[f"{said} {ROAD}"] * times, *[RAIN] * 4))
    assert [p.role for p in found] == ["primary"] * (8 + times)
