"""Letters in another language: finding them, their translations, and a model's own."""

import pytest

from companion_tui.audit.auditor import audit
from tests.search.test_archive_voice import converse
from tests.support.personas import letter

FEAR = "Wir hatten in der Nacht große Angst vor den Bomben und saßen im Keller."
FLOUR = "Das Mehl ist sehr teuer geworden, und wir backen nur noch am Sonntag."
IN_ENGLISH = "We were very frightened of the bombs in the night and sat in the cellar."


@pytest.fixture
def persona(make_persona):
    return make_persona(
        letter("1943", FEAR),
        letter("1943", FLOUR),
        letter("1943", "Der Hund ist mit dem Knecht auf die Weide gelaufen und kam nicht wieder."),
        letter("1950", "Wir haben im Mai ein Haus am See gekauft, und es hat einen Garten."),
    )


def cited(persona, quote):
    findings = audit(f"As I wrote, “{quote}”", persona.anchor("1944"), persona)
    return findings.citations[0], findings.flags


@pytest.mark.real_model
async def test_an_english_question_finds_a_german_letter(multilingual_model, persona):
    asked = ("Were you afraid in the air raids?", "Was bread expensive?", "Did you play tennis?")
    fear, flour, tennis = await converse(persona, "1944", *asked)
    assert (fear.citations[0].quote, flour.citations[0].quote) == (FEAR, FLOUR)
    assert (fear.answered, flour.answered, tennis.answered) == (True, True, False)


async def test_without_the_model_it_is_offered_and_the_record_is_not_called_silent(persona):
    (turn,) = await converse(persona, "1944", "Were you afraid of the air raids?")
    assert turn.answered is False and "not all are in your language" in turn.reply
    assert any("companion models download multilingual" in remark for remark in turn.remarks)


@pytest.mark.parametrize("question", ["Were you in the cellar?", "Wart ihr im Keller?"])
async def test_a_linked_translation_stands_beside_its_original(make_persona, question):
    persona = make_persona(
        letter("1943", FEAR), letter("1943", IN_ENGLISH, translation_of="letter-1")
    )
    (turn,) = await converse(persona, "1944", question)
    assert [citation.quote for citation in turn.citations] == [FEAR, IN_ENGLISH]
    assert turn.reply.endswith("(a translation)") and not turn.flags


async def test_a_withheld_translation_is_not_shown(make_persona):
    later = letter("1990", IN_ENGLISH, translation_of="letter-1", hold="not checked")
    (turn,) = await converse(make_persona(letter("1943", FEAR), later), "1944", "Im Keller?")
    assert [citation.quote for citation in turn.citations] == [FEAR]


@pytest.mark.real_model
def test_a_quotation_that_a_model_translated_is_labelled_so(multilingual_model, persona):
    citation, flags = cited(persona, IN_ENGLISH)
    assert (citation.status, citation.standing) == ("altered", "translated")
    assert citation.source_text == FEAR and not flags
    later, flags = cited(persona, "We bought a house by the lake in May, and it has a garden.")
    assert later.status == "later" and "withheld" in flags[0].reason
    invented, flags = cited(persona, "I have always thought that the war was a great mistake.")
    assert invented.standing == "absent" and flags


def test_without_the_model_such_a_quotation_is_only_not_found(persona, make_persona):
    citation, flags = cited(persona, IN_ENGLISH)
    assert (citation.status, citation.standing) == ("absent", "perhaps translated")
    assert "may be a translation" in flags[0].reason
    english = make_persona(letter("1943", "It was a wet day and we stayed in."), folder="english")
    assert cited(english, IN_ENGLISH)[0].standing == "absent"
