import pytest

from companion_tui.audit import word_forms
from companion_tui.audit.auditor import audit, question_warnings
from companion_tui.audit.terms import Lexicon, LexiconEntry, read_entries
from companion_tui.audit.words import TokenizedText
from companion_tui.dates.typed import parse_anchor
from tests.support.personas import letter


def flagged(text, when="1848-03-01", **options):
    return [flag.text for flag in audit(text, parse_anchor(when), **options).flags]


def test_the_lexicon_is_large_and_every_entry_is_dated():
    entries = list(read_entries())
    assert len({entry.term.lower() for entry in entries}) > 5000
    assert all(1000 < entry.date.earliest.year < 2027 and entry.term for entry in entries)
    kinds = "word phrase sense current event person office work invention place"
    assert {entry.kind for entry in entries} == set(kinds.split())


@pytest.mark.parametrize(
    ("term", "text", "is_found"),
    [
        ("prioritize", "she prioritised it", True),
        ("behavior therapy", "Behaviour therapies", True),
        ("touchscreen", "a touch-screen", True),
        ("light bulb", "two lightbulbs", True),
        ("take {one's} toll", "it took its toll", True),
        ("cut {one} some slack", "cutting him some slack", True),
        ("Marbury v. Madison", "in Marbury v. Madison", True),
        ("The Great Gatsby", "read the Great Gatsby", True),
        ("Freud", "in Freud’s view", True),
        ("détente", "a detente", True),
        ("sustainable", "quite unsustainably", True),
        ("Kafka", "it is Kafkaesque", False),  # too short a root to guess from
        ("Darwin", "a Darwinian view", True),
        ("Dreyfus Affair", "the Dreyfus affair", True),
        ("Civil War", "a Civil war", False),
        ("ferry", "at Harper's Ferry", False),
        ("last best hope", "our last, best hope", True),
        ("in the loop", "once in, the loop held", False),
        ("dropout", "they drop out", False),
        ("mindset", "his mind set on it", False),
        ("broadcasting", "sown broadcast", False),
        ("car", "she cared", False),
        ("New Deal", "a new deal of cards", False),
        ("cold war", "it was cold. War came", False),
        ("AIDS", "he aids us", False),
        ("AIDS", "VISUAL AIDS FOR SCHOOLS", False),
        ("McDonald's", "Mr. McDonald", False),
        ("Marx", "old Harold Marx", False),
        ("Boeing", "Being tired", False),
        ("attaché", "I am attached", False),
        ("meme", "la même chose", False),
    ],
)
def test_terms_are_matched_in_their_other_forms_and_no_further(term, text, is_found):
    kind = "person" if term in ("Marx", "Freud", "Darwin", "Kafka") else "word"
    assert any(Lexicon([LexiconEntry(term, kind, "1900")]).find(TokenizedText(text))) == is_found


def test_a_longer_term_shields_the_one_inside_it():
    lexicon = Lexicon(
        [LexiconEntry("video", "word", "1935"), LexiconEntry("Monte Video", "place", "1726")]
    )
    assert [hit.entry.term for hit in lexicon.find(TokenizedText("at Monte Video"))] == [
        "Monte Video"
    ]


def test_a_new_sense_needs_a_cue():
    assert flagged("A virus got into the software of it.", "1965") == ["virus"]
    assert flagged("A virus got into the herd.", "1965") == []


def test_an_older_sense_or_a_namesake_is_let_pass():
    assert flagged("I asked the computer.") == ["computer"]
    assert flagged("He was employed as a computer.") == []
    assert flagged("I agree with Mr. Churchill.") == ["Mr. Churchill"]
    assert flagged("I agree with Mr. Churchill, the grocer.") == []


@pytest.mark.parametrize(
    ("word", "is_late"),
    [("cyberpiracy", True), ("bookaholics", True), ("voter-friendly", True), ("economy", False)]
    + [(word, False) for word in ("entertainment", "eccentric", "broad-based", "information")],
)
def test_an_unlisted_word_is_doubted_for_a_late_affix(word, is_late):
    flags = audit(f"It is {word}.", parse_anchor("1848")).flags
    assert [(flag.text, flag.severity) for flag in flags] == [(word, "check")] * is_late


def test_a_date_within_the_year_counts():
    assert flagged("Long live Queen Victoria.", "1837-01-01") == ["Queen Victoria"]
    assert flagged("Long live Queen Victoria.", "1837-12-01") == []


def test_a_model_lincoln_of_1847_is_flagged_at_both():
    text = (
        "I claim an inherent executive authority, and history has vindicated those who acted "
        "to preserve the Union."
    )
    assert flagged(text, "1847") == ["inherent executive authority", "history has vindicated those"]


def test_only_dated_evidence_makes_an_anachronism():
    flags = audit("History has shown that television is a stereotype.", parse_anchor("1848")).flags
    assert [flag.severity for flag in flags] == ["check", "anachronism", "check"]
    assert "model-labelled" in flags[1].evidence


def test_a_word_in_the_admitted_documents_is_never_later(make_persona):
    writer = make_persona(
        letter("1840", "Such mindsets! A new deal."), letter("1860", "Television.")
    )
    text = "That mindset, the New Deal and television."
    assert flagged(text, persona=writer) == ["New Deal", "television"]


@pytest.mark.parametrize(
    "reply",
    [
        "I do not know what a television is.",
        "Television? I have never heard the word.",
        "What, pray, is a television?",
        "You speak of television. It means nothing to me.",
        "I am not acquainted with this “television”, sir.",
        "I’ve no idea what you mean by television.",
        "“Television,” you say? Is it some sort of spyglass?",
        'If "television" is a word, it has not come west.',
        "You ask about television, but the thing is unknown in Illinois.",
        "Whatever a television may be, we have none.",
        "Of television I know nothing. If this television is a bird, I should like one.",
    ],
)
def test_a_word_may_be_repeated_to_disclaim_it(reply):
    assert flagged(reply, question="Do you watch television?") == flagged(reply) == []


@pytest.mark.parametrize(
    "reply",
    [
        "I do not know whether television will last.",
        "I know nothing of law, but television is a marvel.",
        "I never heard such a noise as the television made.",
        "Whether television will last, I do not know.",
        "I love television. I know nothing of law.",
        "The word television is not too grand for it.",
        "They call it “television,” and it is a marvel.",
        "I know no better friend than television.",
        "I do not know what we should do without television.",
    ],
)
def test_other_denials_excuse_nothing(reply):
    assert flagged(reply, question="Do you watch television?") == ["television"]


def test_disclaiming_a_word_that_nobody_said_gives_it_away():
    assert flagged("I know nothing of television.", question="How are you?") == ["television"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("In 1863 I spoke at the cemetery.", "1863"),
        ("We moved in November 1848.", "November 1848"),
        ("I would be elected in 1860.", "1860"),
        ("Prices rose in the 1870s.", "1870s"),
        ("It ended in eighteen sixty-five.", "eighteen sixty-five"),
        ("Men were kinder in the twentieth century.", "twentieth century"),
        ("Little did I know.", "Little did I know"),
        ("They printed it after my death.", "after my death"),
        ("I am remembered for it.", "I am remembered for"),
        ("I must stay in character.", "stay in character"),
        ("Yes, I remember 1955.", "1955"),
        ("By 1870 the town lay in ruins.", "1870"),
        ("I went on to serve two terms.", "I went on to serve"),
        ("Our majority was about 1900.", None),
        ("I died a thousand deaths.", None),
        ("The bonds will fall due in 1870.", None),
        ("The lease expires in 1866.", None),
        ("We marched with 1900 men and a train of 1950 mules.", None),
        ("He paid $1865 for it in 1847.", None),
        ("After my death you shall have the farm.", None),
        ("I nearly died of cold.", None),
    ],
)
def test_hindsight_is_told_from_foresight(text, words):
    assert flagged(text) == ([words] if words else [])


def test_a_question_that_gives_the_future_away_is_warned_of():
    def warned(question):
        return [flag.text for flag in question_warnings(question, parse_anchor("1848"), None)]

    assert warned("Did television report your assassination?") == [
        "television",
        "your assassination",
    ]
    assert warned("What do you think of the war?") == []


def test_british_and_american_spellings_meet():
    pairs = [("colour", "color"), ("anaesthesia", "anesthesia"), ("theatre", "theater")]
    assert all(word_forms.respell(one) == word_forms.respell(other) for one, other in pairs)


def test_every_term_can_be_found_in_a_text():
    """A slip in a lexicon file would otherwise pass unseen."""

    def is_found(entry):
        term = entry.term.replace("{one's}", "his").replace("{one}", "him")
        text = f"and {entry.cues.split(',')[0]}, or {term}"
        return any(Lexicon([entry]).find(TokenizedText(text)))

    assert [entry.term for entry in read_entries() if not is_found(entry)] == []
