from concurrent.futures import ThreadPoolExecutor

import pytest

from companion_tui.audit.auditor import audit
from companion_tui.audit.review import avoiding
from companion_tui.audit.rules import keep_rule, load_rules
from companion_tui.audit.word_index import index_of
from companion_tui.base.errors import InputError
from companion_tui.dates.anchor import Anchor
from companion_tui.dates.day import Day
from companion_tui.persona.registry import open_persona
from tests.support.personas import letter


@pytest.fixture
def writer(make_persona):
    return make_persona(
        letter("1930", "We pickled the walnuts under the stairs with Mabel."),
        letter("1940", "Jean has twelve hens at Otley.", recipient="Doris"),
        letter(
            "1950", "It is a debt with no rent book. Clifford is well, and so are we.", id="debt"
        ),
        letter(None, "I keep turning the collar of it.", id="undated"),
    )


def flags(writer, text, when="1941", **options):
    return audit(text, writer.anchor(when), writer, **options).flags


def test_a_later_phrase_links_to_its_document(writer):
    [flag] = flags(writer, "Grief is like a debt with no rent book, you see.")
    assert (flag.text, flag.severity) == ("a debt with no rent book", "anachronism")
    text = writer.text(writer.document(flag.document))
    assert text[flag.source_start : flag.source_end] == flag.text
    assert flags(writer, "Grief is like a debt with no rent book.", "1951") == []


def test_an_undated_document_is_only_worth_a_look(writer):
    [flag] = flags(writer, "I am turning the collar again.")
    assert (flag.severity, flag.document) == ("check", "undated")


def test_ordinary_runs_of_words_are_not_anyones_future(writer):
    assert flags(writer, "It is a cold day. Jean is well, and so are we.") == []


def test_what_is_earlier_than_the_moment_is_not_later(writer):
    moment = Anchor(Day(1941, 1, 1), since=Day(1939, 1, 1))
    findings = audit("I wrote “We pickled the walnuts under the stairs” to Mabel.", moment, writer)
    assert [c.status for c in findings.citations] == ["exact"]
    assert findings.flags == []


def test_a_name_from_a_later_letter_links_to_it(writer):
    [flag] = flags(writer, "I saw Clifford today.")
    assert (flag.text, flag.kind, flag.document) == ("Clifford", "name", "debt")


def test_a_public_figure_may_be_named_but_not_met(make_persona):
    writer = make_persona(letter("1950", "They talk of Roosevelt and of Chamberlain."))
    assert flags(writer, "Mr. Chamberlain tells us that it is peace.") == []
    assert [f.kind for f in flags(writer, "I met Mr. Chamberlain.")] == ["not-in-record"]


def test_invented_memories_are_flagged(writer):
    found = flags(writer, "Beatrice and I took 14 geese to Whitby with Uncle Tom Hardcastle.")
    assert [flag.text for flag in found] == ["Beatrice", "14", "Whitby", "Tom Hardcastle"]
    assert {(flag.kind, flag.severity) for flag in found} == {("not-in-record", "check")}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("I told Doris that Jean's 12 hens were at Otley in 1940.", {}),
        ("We went to Whitby.", {"question": "Did you go to Whitby?"}),
        ("We went to Whitby.", {"shown": ["A postcard from Whitby."]}),
        ("I do not recall any Whitby. Were we in England at Christmas?", {}),
        ("Sadly we stayed at home. Cabbages were dear.", {}),
    ],
)
def test_what_is_recorded_or_was_said_is_not_invented(writer, text, options):
    assert flags(writer, text, **options) == []


def test_one_index_serves_every_anchor_and_thread_until_the_catalog_changes(writer):
    with ThreadPoolExecutor(4) as pool:
        found = list(
            pool.map(lambda year: flags(writer, "I saw Clifford.", year), ["1941", "1951"] * 4)
        )
    assert [len(each) for each in found] == [1, 0] * 4
    index = index_of(writer)
    flags(writer, "I saw Clifford.", "1935")
    assert index_of(writer) is index
    writer.save_catalog(writer.catalog.but(documents=writer.catalog.documents[:2]))
    assert flags(writer, "I saw Clifford.", "1951")[0].kind == "not-in-record"


def test_the_wider_record_clears_a_phrase_and_its_absence_lowers_the_claim(make_persona, tmp_path):
    phrase = "a debt with no rent book"
    make_persona(letter("1935", f"I call it {phrase}."), folder="wider")
    later = letter("1950", f"It is {phrase}.")
    cleared = make_persona(later, folder="a", wider_record=str(tmp_path / "wider"))
    assert flags(cleared, f"Say {phrase}.") == []
    assert [flag.severity for flag in flags(cleared, f"Say {phrase}.", "1934")] == ["anachronism"]
    quoted = audit(f"I wrote “{phrase}”.", cleared.anchor("1941"), cleared)
    assert "1935" in quoted.citations[0].note
    assert quoted.flags == []
    alone = make_persona(later, folder="b", wider_record="not-here")
    assert [flag.severity for flag in flags(alone, f"Say {phrase}.")] == ["check"]


def test_lincoln_in_1848_may_divide_a_house_but_has_no_better_angels(shared):
    lincoln = open_persona("lincoln")
    lincoln.texts.fetch()
    text = "A house divided against itself cannot stand, so I trust our better angels."
    [flag] = flags(lincoln, text, "1848-03-01")
    assert (flag.text, flag.severity) == ("better angels", "anachronism")
    assert str(lincoln.document(flag.document).date) == "1861-03-04"


def test_a_dismissed_flag_stays_dismissed_from_that_date_on(writer):
    [flag] = flags(writer, "A fine website.")
    keep_rule(writer, flag.but(status="dismissed"), writer.anchor("1941"))
    assert flags(writer, "Such Websites!", "1945") == []
    assert len(flags(writer, "A fine website.", "1935")) == 1


def test_a_confirmed_flag_is_raised_up_to_that_date_and_can_be_reversed(writer):
    [flag] = flags(writer, "A fine website.")
    own = flag.but(text="hens", status="confirmed", note="She said fowls.")
    for _ in range(2):
        keep_rule(writer, own, writer.anchor("1941"))
    assert [(f.by, f.reason) for f in flags(writer, "The hens.")] == [("rule", "She said fowls.")]
    assert flags(writer, "The hens.", "1942") == []
    keep_rule(writer, own.but(status="dismissed"), writer.anchor("1941"))
    assert [rule.verdict for rule in load_rules(writer).rules] == ["allow"]


def test_a_suggestion_cannot_become_a_rule(writer):
    with pytest.raises(InputError, match="no verdict"):
        keep_rule(writer, flags(writer, "A website.")[0], writer.anchor("1941"))


def test_damaged_rules_are_reported_and_left_alone(writer):
    path = writer.path_to_write("lexicon.toml")
    path.write_text('[[rule]]\ntext = "open')
    findings = audit("A website.", writer.anchor("1941"), writer)
    assert "lexicon.toml" in findings.remarks[0]
    with pytest.raises(InputError):
        keep_rule(writer, findings.flags[0].but(status="confirmed"), writer.anchor("1941"))
    assert path.read_text() == '[[rule]]\ntext = "open'


def test_asking_again_names_the_words_but_not_the_future(writer):
    phrase, word = flags(writer, "Call it a debt with no rent book, on a website.")
    instruction = avoiding([phrase, word.but(status="dismissed")])
    assert phrase.text in instruction
    assert not any(leak in instruction for leak in ("website", "1950", "Letter"))
    assert avoiding([]) == ""
