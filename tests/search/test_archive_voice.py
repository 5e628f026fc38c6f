import json

import pytest

from companion_tui.base.text import one_line
from companion_tui.encounter.encounter import Encounter
from companion_tui.persona.registry import open_persona
from companion_tui.prompt.configuration import Configuration
from companion_tui.prompt.excerpting import NOT_FOUND
from companion_tui.providers.archive_voice import ArchiveVoice
from companion_tui.search.prose import prose_sentences
from tests.support.models import ScriptedModel, take_turn
from tests.support.personas import letter


async def converse(persona, when, *questions):
    anchor = persona.anchor(when)
    encounter, configuration = (
        Encounter.start(persona, anchor),
        Configuration(persona, anchor, ArchiveVoice()),
    )
    return [await take_turn(encounter, configuration, question) for question in questions]


def test_lincoln_answers_on_the_war_power_from_the_herndon_letter(run, shared):
    question = "May a President make war without Congress?"
    answer = json.loads(run("ask", "lincoln", question, "--at", "1848-03-01", "--json").stdout)
    assert answer["citations"][0]["document"].startswith("1848-02-15")
    assert {citation["status"] for citation in answer["citations"]} == {"exact"}
    assert "kings had always been involving" in answer["reply"]
    assert "15 February 1848" in answer["reply"]
    for day, is_there in (("1848-02-15", True), ("1848-02-14", False)):
        context = run("context", "lincoln", "--at", day, "--question", question).stdout
        assert ("kingly" in context) == is_there


@pytest.mark.parametrize("name", ["nora", "lincoln"])
async def test_every_suggested_question_gets_verified_words(name, shared):
    persona = open_persona(name)
    persona.texts.fetch()
    for moment in persona.profile.moments:
        for turn in await converse(persona, moment.id, *moment.questions):
            assert turn.citations[0].status == "exact", turn.question
            assert not turn.flags


@pytest.mark.parametrize(
    "question",
    [
        "What do you think of the internet?",
        "Does your mother send email to Arthur at the mill?",
        "What does Mother say of Elvis?",
        "Do you keep bees?",
        "How did you die?",
    ],
)
async def test_silence_is_said_and_no_weak_match_is_echoed(question):
    (turn,) = await converse(open_persona("nora"), "victory", question)
    assert turn.reply.startswith(NOT_FOUND) and turn.answered is False
    assert not turn.citations
    assert not turn.flags


@pytest.mark.parametrize(
    "models", [None, pytest.param("evidence_models", marks=pytest.mark.real_model)]
)
async def test_a_changed_mind_is_shown_with_the_later_view_first(models, request):
    if models:
        request.getfixturevalue(models)
    (turn,) = await converse(
        open_persona("nora"), "cuba-week", "What does a daughter owe her mother?"
    )
    assert turn.reply.index("owes her mother nothing") < turn.reply.index("owes her mother a home")


async def test_the_words_of_others_are_labelled_as_theirs(make_persona):
    persona = make_persona(
        letter("1940", "The barometer is broken.", role="received", writer="Wilf")
    )
    (turn,) = await converse(persona, "1940", "Is the barometer broken?")
    assert "1940 (the words of Wilf, not of A Writer)" in turn.reply
    assert turn.citations[0].status == "not-theirs"


async def test_a_quotation_within_a_speech_is_marked(make_persona):
    persona = make_persona(letter("1858", 'He wrote:\n\n"I am sure. The tariff is a blessing."'))
    (turn,) = await converse(persona, "1858", "Is the tariff a blessing?")
    assert "(a quotation within it)" in turn.reply


async def test_asking_for_more_goes_on_without_repeating_and_then_stops():
    turns = await converse(open_persona("nora"), "cuba-week", "The chapel?", *["Go on."] * 5)
    quotes = [citation.quote for turn in turns for citation in turn.citations]
    assert "chapel" in turns[1].reply
    assert len(quotes) == len(set(quotes))
    assert turns[-1].reply == "I found no more about this."


async def test_a_pronoun_takes_its_subject_from_the_question_before(make_persona):
    persona = make_persona(
        letter("1940", "Wilf has married a weaver at last."),
        letter("1941", "Edith has married a doctor at last."),
    )
    for name, pronoun in (("Wilf", "he"), ("Edith", "she")):
        turns = await converse(persona, "1941", f"Who is {name}?", f"Did {pronoun} marry?")
        assert turns[1].citations[0].quote.startswith(name)


@pytest.mark.parametrize(
    "greeting",
    ["How are you?", "Hello Nora, how are you today?", "Good morning, it's lovely to meet you!"],
)
async def test_a_greeting_gets_a_welcome_and_questions_that_are_then_answered(greeting):
    _, turn = await converse(open_persona("nora"), "victory", "Who is Wilf?", greeting)
    assert turn.reply.startswith("Welcome.") and turn.answered is False and not turn.citations
    offered = [line[2:] for line in turn.reply.splitlines() if line.startswith("- ")]
    assert len(offered) >= 3
    assert all(t.answered for t in await converse(open_persona("nora"), "victory", *offered))


async def test_courtesies_do_not_hide_a_question():
    asked = ("Hello, Nora. What of the barometer? Thanks!", "Thank you so much. Goodbye!")
    question, farewell = await converse(open_persona("nora"), "victory", *asked)
    assert question.answered and "barometer" in question.reply
    assert (farewell.reply, farewell.answered) == ("Thank you for visiting.", False)


async def test_with_nothing_admitted_it_says_so():
    (turn,) = await converse(open_persona("nora"), "1930", "Who is Wilf?")
    assert "No document is admitted" in turn.reply


@pytest.mark.parametrize(
    "text",
    [
        "TO A FRIEND.\n\nWASHINGTON, February 15, 1848.\n\nDEAR SIR:--The roof held.\n\n"
        "Yours truly,\n\nA. LINCOLN.",
        "14 Tenter Row, Todmorden\n\n9th May 1945\n\nMy dear Arthur,\n\nThe roof held.\n\n"
        "Your loving wife,\n\nNora",
        "# A letter\nDear Arthur,\nThe roof held.\nYours, Nora",
        "MY FELLOW-CITIZENS:--The roof\nheld.",
        "Dear Arthur, The roof held.",
        "The roof held. With lots of\nlove to you,\n\nTo his Excellency General Washington.",
    ],
)
def test_headings_salutations_and_signatures_are_not_prose(text):
    found = [one_line(text[start:end]) for start, end in prose_sentences(text, 0, len(text))]
    assert found == ["The roof held."]


@pytest.mark.parametrize(
    "text",
    [
        "Dear little Jean has been very poorly with her chest all this week.",
        "Love, they say, is blind.",
        "Your mother came to tea.",
        "I went to Leeds in May 1940.",
        "the roof held and we are all well",
        "WILF MISSING STOP COME HOME.",
    ],
)
def test_prose_that_resembles_them_is_kept(text):
    assert prose_sentences(text, 0, len(text)) == [(0, len(text))]


@pytest.mark.real_model
@pytest.mark.parametrize(
    ("question", "answer", "decoy"),
    [
        ("Who was your mother?", "My mother kept a shop.", "Tom's mother is a fine mother."),
        ("Were you whipped?", "In June I was whipped for it.", "The horse is whipped daily."),
        ("Were you taken prisoner?", "They held me prisoner.", "We have taken many prisoners."),
        ("Where were you born?", "I was born at Leeds.", "I have borne it long enough."),
        ("Were you frightened?", "I shook with terror.", "I am afraid I have not much time."),
        ("What do you do for a living?", "I work at the mill.", "He is the best man living."),
        ("What do you think of the tax?", "The tax was unjust to all.", "The tax was due today."),
    ],
)
async def test_a_sentence_that_answers_beats_one_that_has_the_word(
    evidence_models, make_persona, question, answer, decoy
):
    persona = make_persona(letter("1941", decoy), letter("1941", answer))
    (turn,) = await converse(persona, "1941", question)
    assert turn.citations[0].quote == answer


@pytest.mark.real_model
async def test_a_denial_is_an_answer(evidence_models, make_persona):
    weather = (letter("1862", f"It rained for {days} days.") for days in range(2, 30))
    persona = make_persona(letter("1862", "I never drink whisky, and I never shall."), *weather)
    (turn,) = await converse(persona, "1862", "Do you drink whisky?")
    assert turn.answered


@pytest.mark.parametrize("other", ["The cow is well.", "George has a cold."])
async def test_a_surname_alone_does_not_make_a_stranger_known(make_persona, other):
    met = [letter(year, "I went to meet Mrs. Washington.") for year in ("1781", "1782")]
    persona = make_persona(*met, letter("1782", other))
    (turn,) = await converse(persona, "1782", "Did you meet George Washington?")
    assert not turn.answered and "no mention of George Washington" in turn.reply


async def test_a_near_miss_is_not_passed_off_as_an_answer():
    (turn,) = await converse(
        open_persona("nora"), "cuba-week", "Did you pawn the barometer for whisky?"
    )
    assert turn.reply.startswith(f"{NOT_FOUND} These come nearest")
    assert turn.citations and turn.answered is False


async def test_a_silence_names_the_dates_that_were_searched(shared):
    lincoln = open_persona("lincoln")
    lincoln.texts.fetch()
    (turn,) = await converse(lincoln, "emancipator", "What is democracy?")
    opening = "\n\n".join(turn.reply.split("\n\n")[:2])
    assert "admitted from 1 August 1862 to 11 April 1865" in opening


async def test_two_subjects_that_never_meet_get_a_near_miss(make_persona):
    persona = make_persona(letter("1940", "The coal came late."), letter("1941", "I saw Karl."))
    (turn,) = await converse(persona, "1941", "What of the coal and Karl?")
    assert turn.reply.startswith(NOT_FOUND) and turn.citations


async def test_a_model_is_never_given_the_archive_voices_refusals_as_its_own():
    nora = open_persona("nora")
    anchor, model = nora.anchor("victory"), ScriptedModel("Yes.")
    encounter = Encounter.start(nora, anchor)
    for question in ("Hello!", "Do you keep bees?", "What of the barometer?", "Any wasps?"):
        last = await take_turn(encounter, Configuration(nora, anchor, ArchiveVoice()), question)
    last.answered, last.reply = None, "The record does not say."  # as it was first released
    turn = await take_turn(encounter, Configuration(nora, anchor, model), "And then?")
    assert turn.history == [3] and turn.answered is None
    assert "3 earlier turns in which the archive voice found no answer" in " ".join(turn.remarks)


async def test_the_whos_who_answers_who_and_is_not_passed_off_as_their_words():
    (turn,) = await converse(open_persona("nora"), "cuba-week", "Who is Edith?")
    assert turn.answered and turn.reply.startswith("From the who's who: Edith")
    assert "is Nora Whitlock's sister. The papers hold " in turn.reply and turn.citations


@pytest.mark.parametrize("question", ["Who is Millard Fillmore?", "Did Millard Fillmore call?"])
async def test_a_stranger_is_named_in_full(question):
    (turn,) = await converse(open_persona("nora"), "victory", question)
    assert "no mention of Millard Fillmore." in turn.reply


def test_a_dateline_in_italics_is_no_part_of_an_excerpt():
    text = "      _March 18th, 1944._\n\nI am still in bed."
    assert [text[a:b] for a, b in prose_sentences(text, 0, len(text))] == ["I am still in bed."]
