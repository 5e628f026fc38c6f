"""A verdict for each sentence. The tests that take `evidence_models` run the real ones."""

import pytest

from companion_tui.audit.claims import check_claims, details
from companion_tui.audit.claims.statements import statements
from companion_tui.audit.claims.weights import shipped_weights
from companion_tui.base.text import one_line
from companion_tui.persona.admission import admit
from companion_tui.persona.registry import open_persona
from tests.support.personas import letter

HARVEST = (
    "The harvest is in at last. We got forty sacks of barley off the top field, and sold them at "
    "Halifax. I think the new thresher is a great blessing, and I would not be without it. "
    "The roof of the dairy leaks whenever the wind is in the west."
)
CHAPEL = "I have given up going to chapel, and I spend my Sundays fishing for trout in the beck."


@pytest.fixture
def check(make_persona):
    def run(text, *letters, **options):
        letters = letters or (letter("1941-09-20", HARVEST), letter("1947-05-04", CHAPEL))
        persona = make_persona(*letters)
        result = check_claims(text, admit(persona, persona.anchor("1945")), **options)
        for passage in [*result.claims, *result.passed_over]:
            if passage.document:
                source = persona.text(persona.document(passage.document))
                assert source[passage.source_start : passage.source_end] == passage.quote
                assert len(passage.quote.split()) <= 80
        return result

    return run


def test_each_kind_of_sentence_gets_its_verdict_and_passage(check, evidence_models):
    expected = {
        "Thank you for asking.": ("no-claim", ""),
        "Our top field gave us forty sacks of barley.": ("supported", "letter-1"),
        "I think the new thresher is a curse, and I wish I were rid of it.": (
            "contradicted",
            "letter-1",
        ),
        "I no longer attend chapel, and go fishing on Sundays.": ("later", "letter-2"),
        "My uncle taught me the violin when I was a child.": ("unrecorded", ""),
        "I cannot say what next year will bring.": ("no-claim", ""),
    }
    text = " ".join(expected)
    result = check(text, question="How was the harvest?")
    assert {c.text: (c.verdict, c.document) for c in result.claims} == expected
    assert all(text[c.start : c.end] == c.text for c in result.claims)
    assert result.models == evidence_models.identity == shipped_weights().models
    assert str(result.claims[3].date) == "1947-05-04"


def test_one_changed_detail_is_never_supported(check, evidence_models):
    number, place, half = check(
        "We got sixty sacks of barley off the top field. We sold the barley at Bradford. "
        "The harvest is in at last, and the dairy roof is perfectly dry."
    ).claims
    assert (number.verdict, number.reason) == (
        "contradicted",
        "It says 60, where the passage has 40.",
    )
    assert place.verdict in ("contradicted", "unsure") and half.verdict == "contradicted"


def test_a_true_half_does_not_carry_an_invented_half(check, evidence_models):
    text = "We got forty sacks of barley off the top field, and my aunt baked a cake for the men."
    (claim,) = check(text).claims
    assert claim.verdict == "unrecorded" and "My aunt baked a cake" in claim.reason


def test_a_sentence_that_joins_two_letters_is_shown_with_both(check, evidence_models):
    (claim,) = check(
        "We got forty sacks of barley off the top field, and I spend my Sundays fishing for trout.",
        letter("1941-09-20", HARVEST),
        letter("1943-05-04", CHAPEL),
    ).claims
    assert claim.verdict == "supported"
    assert {passage.document for passage in (claim, *claim.also)} == {"letter-1", "letter-2"}


def test_a_passage_is_shown_without_the_dateline_above_it(check, evidence_models):
    dated = letter("1941", f"Todmorden, 20 September 1941\n\n{CHAPEL}")
    assert check("I no longer attend chapel.", dated).claims[0].quote == CHAPEL


@pytest.mark.parametrize("role", ["editorial", "biography"])
def test_an_editors_words_support_nothing_even_by_exception(check, evidence_models, role):
    note = letter("1941", CHAPEL, role=role, exception="wanted for the exhibition")
    (claim,) = check(CHAPEL, letter("1941", HARVEST), note).claims
    assert claim.verdict == "unrecorded" and claim.document != "letter-2"


def test_a_letter_received_supports_only_what_they_could_have_heard(check, evidence_models):
    received = letter("1941", CHAPEL, role="received", writer="Edith")
    own, heard = check(
        "I have given up going to chapel. Edith has given up going to chapel.", received
    ).claims
    assert own.verdict != "supported"
    assert heard.verdict == "supported" and "could have heard" in heard.reason


def test_a_view_that_is_set_out_to_be_answered_is_not_the_writers(evidence_models, shared):
    lincoln = open_persona("lincoln")
    lincoln.texts.fetch()
    letter = [d for d in lincoln.catalog.documents if d.id == "1848-02-15-herndon"]
    lincoln.save_catalog(lincoln.catalog.but(documents=letter))
    text = (
        "A President need not wait on Congress before he makes war. I hold that the President may "
        "invade a neighboring nation whenever he deems it necessary. No one man should have the "
        "power to bring war upon the people."
    )
    denied, borrowed, own = check_claims(text, admit(lincoln, lincoln.anchor("1849"))).claims
    assert denied.verdict == "contradicted" and "war making power" in one_line(denied.quote)
    assert borrowed.verdict in ("contradicted", "unrecorded") and own.verdict == "supported"


def test_an_undated_letter_is_not_called_later(check, evidence_models):
    (claim,) = check(CHAPEL, letter("1941", HARVEST), letter(None, CHAPEL)).claims
    assert (claim.verdict, claim.document) == ("unsure", "letter-2") and "undated" in claim.reason


def test_a_complication_that_the_reply_left_out_is_shown(check, evidence_models):
    doubt = "The thresher broke down twice this week, and I begin to wish that I had not bought it."
    letters = letter("1941", HARVEST), letter("1942", doubt), letter("1947", f"Again. {doubt}")
    result = check(
        "We got forty sacks of barley off the top field.",
        *letters,
        question="Did the thresher break down?",
    )
    assert [(p.document, p.quote) for p in result.passed_over] == [("letter-2", doubt)]


def test_another_language_is_named_and_not_weighed(check, evidence_models):
    german = (
        "Ich habe die Kirche aufgegeben, und ich gehe nicht mehr in die Stadt, weil es so kalt ist."
    )
    result = check("I have given up church.", letter("1941", german))
    assert [c.verdict for c in result.claims] == ["unsure"] and not result.models
    assert "German" in result.remarks[0]


def test_without_the_models_a_sentence_is_unsure_beside_its_nearest_passage(check):
    result = check("Thank you for asking. The dairy roof leaks. I fish for trout on Sundays.")
    found = [(claim.verdict, claim.document) for claim in result.claims]
    assert found == [("no-claim", ""), ("unsure", "letter-1"), ("unsure", "")]
    assert not result.models and "companion models download evidence" in result.remarks[0]


@pytest.mark.parametrize("text", ["", " \n", "…", "a" * 5_000, "東京" * 2_000, "[b] " * 600])
def test_odd_text_is_survived_as_a_reply_and_as_a_letter(check, text):
    claims = check(text, letter("1941", f"{text} end")).claims
    assert [claim.text for claim in claims] == [text.strip()] * bool(text.strip())


@pytest.mark.parametrize(
    ("question", "text", "weighed"),
    [
        ("How is your mother?", "She has had a stroke.", "My mother has had a stroke."),
        ("What of Mr. Polk?", "Well, he began it, sir.", "Mr. Polk began it."),
        ("What did you think of Munich?", "It was a disgrace.", "Munich was a disgrace."),
        ("", "Edith came with Jean. She was ill.", "She was ill."),
        ("", "Mrs Doyle met Mr Sugden. He was rude.", "Mr Sugden was rude."),
    ],
)
def test_a_pronoun_is_resolved_only_when_one_reading_is_possible(question, text, weighed):
    assert statements(text, question)[-1].text == weighed


def test_a_compound_sentence_is_parted_and_each_part_has_a_subject():
    (statement,) = statements("We rode up the creek, and never saw a single deer.")
    assert statement.parts == ("We rode up the creek.", "We never saw a single deer.")
    (statement,) = statements("I went to the races and enjoyed them mightily.")
    assert statement.parts == ("I went to the races.", "I enjoyed them mightily.")
    assert not statements("We sold the barley and all of the oats.")[0].parts


def test_numbers_are_compared_by_value():
    text = "two hundred and six men, twenty-one guns, 1,500 dollars and a dozen eggs"
    assert details.numbers_in(text) == {206: "men", 21: "guns", 1500: "dollars", 12: "eggs"}
    assert details.missing_numbers("We had 21 guns and 13 eggs.", text) == [13]
    assert details.missing_names("We beat the Mexicans at Monterey.", "in Mexico") == ["monterey"]
