"""Questions about a time: reading it, choosing by date, and the digest."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from companion_tui.dates.day import Day
from companion_tui.prompt.excerpting import NOT_FOUND
from companion_tui.search.period import read_period
from tests.search.test_archive_voice import converse
from tests.support.personas import letter

TODAY = Day(1944, 10, 11)  # a Wednesday


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("What did you do yesterday?", "10 October 1944"),
        ("And the day before yesterday?", "9 October 1944"),
        ("Where were you last Sunday?", "8 October 1944"),
        ("How has your week been?", "4 to 11 October 1944"),
        ("What happened last month?", "September 1944"),
        ("What happened three days ago?", "8 October 1944"),
        ("How was the spring of 1944?", "March to May 1944"),
        ("How was last summer?", "June to August 1944"),
        ("How was last autumn?", "September to November 1943"),
        ("How was the winter of 1940-41?", "December 1940 to February 1941"),
        (
            "How was winter 1941?",
            "December 1940 to February 1941 or December 1941 to February 1942",
        ),
        ("How did you spend Christmas 1942?", "24 to 26 December 1942"),
        ("How did you spend Christmas?", "24 to 26 December 1943"),
        ("What did you do at Easter?", "7 to 10 April 1944"),
        ("What happened on 3 September 1939?", "3 September 1939"),
        ("What happened on April 12th?", "12 April 1944"),
        ("What did you do in May?", "May 1944"),
        ("Where were you on D-Day?", "6 to 7 June 1944"),
        ("What did you do on your 21st birthday?", "2 March 1939"),
        ("What was 1940 like?", "1940"),
        ("What were the 1930s like?", "1930 to 1939"),
        ("What happened between 1939 and 1941?", "1939 to 1941"),
        ("What did you do before 1939?", "the time up to 31 December 1938"),
        ("What has happened since June?", "1 June to 11 October 1944"),
        ("What was Christmas like in 1941?", "24 to 26 December 1941"),
        ("What did you do in mid-June?", "10 to 21 June 1944"),
        ("How was your spring?", "March to May 1944"),
        ("What have you been up to?", "11 September to 11 October 1944"),
        ("How do you keep Christmas?", None),
        ("What was your first winter like?", None),
        ("May a President make war?", None),
        ("Did you march, or fall ill?", None),
        ("What of the fall of France?", None),
        ("Did you lead 1500 men?", None),
        ("Is the spring in the sofa broken?", None),
        ("Who is April?", None),
        ("How is Jan?", None),
    ],
)
def test_a_time_is_read_from_the_anchor(question, words):
    period, _ = read_period(question, TODAY, Day(1918, 3, 2))
    assert (period and period.words()) == words


@given(
    st.lists(
        st.sampled_from(
            [
                "in",
                "on",
                "the",
                "last",
                "this",
                "that",
                "next",
                "before",
                "after",
                "since",
                "late",
                "0",
                "99",
                "31st",
                "1944",
                "1944-02-31",
                "1944-00",
                "2099",
                "February",
                "winter",
                "Easter",
                "birthday",
                "your",
                "days",
                "ago",
                "year",
                "to",
                "-",
                "MAY",
                "İ",
                "ſ",
            ]
        )
    ),
    st.sampled_from([TODAY, Day(-43, 3, 15), Day(1, 1, 1), Day(2000, 2, 29)]),
)
def test_any_words_give_a_period_in_order_or_none(words, today):
    period, _ = read_period(" ".join(words), today, Day(today.year - 4, 2, 28))
    assert period is None or (period.first <= period.last and period.words())


@pytest.fixture
def diary(make_persona):
    return make_persona(
        letter("1942-12-29", "The coal came late. For Christmas dinner we had a rabbit."),
        letter("1943-07-04", "We cut the hay in the top field, and I drove the cart home."),
        letter("1944-03-09", "Peter was born at dawn, and I have never been so tired or so glad."),
        letter("1944-04-03", "We moved into the house with the pear tree, and I lit the range."),
        letter("1944-05-20", "The hens came in a crate, and I built them a run of old doors."),
        letter("1944-10-10", "I walked to the mill and back, and the coal had not come."),
    )


def dates(persona, turn):
    return [str(persona.document(citation.document).date) for citation in turn.citations]


async def test_a_period_is_a_dated_digest_in_order_of_time(diary):
    (turn,) = await converse(diary, str(TODAY), "What happened in the spring of 1944?")
    assert turn.answered and turn.reply.startswith("From March to May 1944, word for word:")
    assert dates(diary, turn) == ["1944-03-09", "1944-04-03", "1944-05-20"]
    assert {citation.status for citation in turn.citations} == {"exact"}


@pytest.mark.parametrize(
    ("questions", "date"),
    [
        (["What did you do yesterday?"], "1944-10-10"),
        (["What have you been doing lately?"], "1944-10-10"),
        (["How did you spend Christmas 1942?"], "1942-12-29"),
        (["What did you have at Christmas?"], "1942-12-29"),
        (["What of the coal?"], "1944-10-10"),
        (["What of the coal in 1942?"], "1942-12-29"),
        (["What happened in January 1943?", "What did you do that summer?"], "1943-07-04"),
    ],
)
async def test_the_time_chooses_the_document(diary, questions, date):
    *_, turn = await converse(diary, str(TODAY), *questions)
    assert turn.answered and dates(diary, turn)[0] == date


async def test_a_time_without_documents_is_not_answered_from_another(diary):
    asked = ("What happened in 1941?", "What of the hens in 1942?", "What happened in 1950?")
    empty, elsewhen, future = await converse(diary, str(TODAY), *asked)
    assert all(t.reply.startswith(NOT_FOUND) and not t.answered for t in (empty, elsewhen, future))
    assert dates(diary, empty) == ["1942-12-29"]
    assert "still to come" in future.reply and not future.citations


def test_a_models_context_gets_the_period_and_the_latest_letters(run, make_persona):
    days = [Day(1940, 1, 1).plus(7 * n) for n in range(150)]
    text = "We dug the garden and mended the fence, and then it rained. " * 5
    persona = make_persona(*(letter(str(day), f"{text}Day {day}.") for day in days))
    asked = ("--question", "What happened in June 1940?", "--context-tokens", 4_000)
    sent = run("context", persona.folder, "--at", "1943", *asked).stdout
    assert all(f"Day {day}" in sent for day in days if day[:2] == (1940, 6) or day == days[-1])
    assert "Day 1941-06" not in sent


def test_answered_is_in_the_json_and_the_transcript(run, diary, tmp_path):
    for question, answered in (("What of the hens?", True), ("Hello!", False)):
        turn = run("ask", diary.folder, question, "--json", "--save", tmp_path / "visit.toml")
        assert json.loads(turn.stdout)["answered"] is answered
    saved = (tmp_path / "visit.toml").read_text("utf-8")
    assert (saved.count("answered = true"), saved.count("answered = false")) == (1, 1)
