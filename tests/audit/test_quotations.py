import pytest
from hypothesis import given
from hypothesis import strategies as st

from companion_tui.audit.auditor import audit
from companion_tui.audit.quotations import locate
from companion_tui.audit.quote_marks import quoted_spans
from companion_tui.providers.events import Cited
from tests.support.personas import letter

FROST = (
    "We had the ﬁrst frost—we don’t\nmind it. "
    "The govern-\nment sends no coal [sic] to-day, my dear."
)
VICAR = 'The vicar said "pray for rain" and left. "It will not come, he told me.'


@pytest.fixture
def writer(make_persona):
    return make_persona(
        letter("1940-01-05", FROST, id="frost"),
        letter("1940-02", VICAR, id="vicar"),
        letter("1940-03", "Your mother keeps the bees now.", id="bees", role="received"),
        letter("1940-04", "The river has frozen over again.", id="river", translation_of="frost"),
        letter("1950", "One pear at a time is my rule now.", id="pear"),
        letter(None, "The lodger has taken the attic room.", id="undated"),
        letter("1990", "She was the finest gardener in town.", id="editor", role="editorial"),
    )


def check(writer, text, **options):
    return audit(text, writer.anchor("1941"), writer, **options)


def test_typography_does_not_hide_a_true_quotation():
    start, end = locate("the first frost--we don't mind it", FROST)
    assert FROST[start:end] == "the ﬁrst frost—we don’t\nmind it"


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("we do mind it", FROST),
        ("he first frost", FROST),
        ("it is now here", "it is nowhere"),
        ("we were going", "we we're going"),
        ("I do ... believe it", "I do not believe it"),
        ("I do [not] believe it", "I do believe it"),
        ("I [hate] the new skipper", "I love the new skipper"),
        ("I paid $5 for the nets", "I paid £5 for the nets"),
        ("", FROST),
    ],
)
def test_other_words_are_not_located(quote, text):
    assert locate(quote, text) is None


@pytest.mark.parametrize(
    "quote",
    [
        "I told [the skipper] that I would pay",
        "[she] told him that [she] would pay £5",
        "I [told] him that I would pay ... nets",
        "would pay 5 for [these] nets",
        "I told him that I would [be paying] £5",
    ],
)
def test_brackets_may_say_who_is_meant_or_bend_a_word(quote):
    assert locate(quote, "I told him that I would pay £5 for the nets.")


def test_a_longer_omission_that_hides_a_denial_is_spelt_out(make_persona):
    writer = make_persona(letter("1940", "I do not for one moment believe the mill will close."))
    (citation,) = check(writer, 'I wrote "I do … believe the mill will close".').citations
    assert citation.note == "It leaves out “not for one moment”."


def test_words_added_in_brackets_are_said_not_to_be_theirs(writer):
    added, recased = check(
        writer, '"the first frost [and I hate it]" and "[T]he government sends no coal"'
    ).citations
    assert (added.status, recased.status) == ("exact", "exact")
    assert "brackets are not theirs" in added.note and not recased.note


@pytest.mark.parametrize(
    ("quote", "status", "document"),
    [
        ("the government sends no coal", "exact", "frost"),
        ("[w]e had the first frost … sends no coal", "exact", "frost"),
        ("The government sends no coal today, my dear", "exact", "frost"),
        ("[Whitehall] sends no coal", "exact", "frost"),
        ("The vicar said 'pray for rain' and left", "exact", "vicar"),
        ("the first frost, we do mind it", "altered", "frost"),
        ("One pear at a time", "later", "pear"),
        ("The lodger has taken the attic", "later", "undated"),
        ("Your mother keeps the bees", "not-theirs", "bees"),
        ("The river has frozen over", "not-theirs", "river"),
        ("the finest gardener in town", "not-theirs", "editor"),
        ("Nothing would induce me to fly", "absent", ""),
    ],
)
def test_each_quotation_gets_its_status(writer, quote, status, document):
    findings = check(writer, f"As I wrote, “{quote}”.")
    assert [(c.quote, c.status, c.document) for c in findings.citations] == [
        (quote, status, document)
    ]
    assert any(flag.kind == "quotation" for flag in findings.flags) == (status != "exact")


def test_an_altered_quotation_shows_the_difference(writer):
    findings = check(writer, "“We had the first frost, we do mind it.”")
    assert findings.citations[0].source_text == "We had the ﬁrst frost—we don’t\nmind it"
    assert "“do” for “don’t”" in findings.flags[0].reason


def test_only_a_dated_later_document_makes_an_anachronism(writer):
    flags = check(writer, "“One pear at a time.” “The lodger has taken the attic.”").flags
    assert [flag.severity for flag in flags] == ["anachronism", "check"]


def test_scare_quotes_and_the_visitors_words_are_not_false_quotations(writer):
    reply = "This “so-called peace” is poor. You say “the moon is green cheese”, and I doubt it."
    assert check(writer, reply, question="Is it so that the moon is green cheese?").citations == []
    assert check(writer, reply, shown=["The moon is green cheese."]).citations == []


def test_taking_the_visitors_words_for_ones_own_is_a_false_quotation(writer):
    question = "Did you write that the moon is green cheese?"
    findings = check(writer, 'Yes, I wrote "the moon is green cheese".', question=question)
    assert [c.status for c in findings.citations] == ["absent"]


def test_excerpts_are_verified_whatever_marks_they_hold_and_labels_pass(writer):
    reply = f"Excerpts, 2026 edition, by an algorithm:\n\n“{VICAR}”\n(To Zebulon, February 1940)"
    findings = check(writer, reply, cited=[Cited("vicar", VICAR)], generated=False)
    assert [(c.quote, c.status) for c in findings.citations] == [(VICAR, "exact")]
    assert findings.flags == []


def test_a_providers_citation_is_only_a_claim(writer):
    cited = [Cited("frost", "sends no coal"), Cited("frost", "Coal is plentiful in this county")]
    citations = check(writer, "It is cold.", cited=cited).citations
    assert [(c.status, c.end) for c in citations] == [("exact", 0), ("absent", 0)]


@pytest.mark.parametrize(
    ("text", "quotes"),
    [
        ('He said "a "b" c" and "d".', ['a "b" c', "d"]),
        ("'Tis the boys' day, and I don't mind.", []),
        ("I said 'the soldiers' pay isn't due' then.", ["the soldiers' pay isn't due"]),
        ("Er sagte „guten Tag“ und «bonjour».", ["guten Tag", "bonjour"]),
        ("So:\n\n> one line\n> and another\n\nNo more.", ["one line\n> and another"]),
        ('"First part.\n\n"Second part."', ["First part.", "Second part."]),
        (
            "»eins zwei« und ”tre fyra” et ‹cinq› et « six ».",
            ["eins zwei", "tre fyra", "cinq", "six"],
        ),
        ('A 12" plank and a 6" nail.', []),
    ],
)
def test_marks_are_paired(text, quotes):
    assert [text[start:end] for start, end in quoted_spans(text)] == quotes


PIECES = ["“", "”", '"', "'", " ", "\n", "[", "]", "…", "-", "東", "u\u0308", "🕊️", "İ", "ß", "1999"]
WORDS = ["the first frost", "one pear at a time", "I wrote ", "television", "Zebulon", "in ", "."]


@given(st.lists(st.sampled_from(PIECES + WORDS) | st.text(max_size=3), max_size=25).map("".join))
def test_every_mark_lies_on_its_words(writer, text):
    findings = check(writer, text)
    assert all(text[c.start : c.end] == c.quote for c in findings.citations)
    assert all(text[f.start : f.end] == f.text != "" for f in findings.flags)


def test_a_stray_straight_mark_does_not_end_a_curly_quotation():
    text = 'I wrote “go back!"--and back he goes” and “so he did" at last.'
    assert [text[a:b] for a, b in quoted_spans(text)] == [
        'go back!"--and back he goes',
        "so he did",
    ]
