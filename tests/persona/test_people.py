import asyncio
import itertools
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from companion_tui import Conversation
from companion_tui.base.errors import ConflictError, InputError
from companion_tui.encounter.encounter import Encounter
from companion_tui.encounter.rebuild import rebuild_request
from companion_tui.export.pack import pack
from companion_tui.persona.admission import admit
from companion_tui.persona.people import everything, gedcom, understand, whos_who
from companion_tui.persona.people.corrections import Entry
from companion_tui.persona.people.editing import PeopleEditor
from companion_tui.persona.registry import open_persona
from companion_tui.prompt.configuration import Configuration
from tests.support.family import LETTERS, TREE
from tests.support.models import ScriptedModel, take_turn
from tests.support.personas import letter

folders = (f"writer-{number}" for number in itertools.count())


@pytest.fixture
def nora(make_persona):
    return make_persona(*LETTERS, name="Nora Whitlock")


@pytest.fixture
def tree(tmp_path):
    (path := tmp_path / "tree.ged").write_text(TREE)
    return path


def at(persona, when, **options):
    return whos_who(admit(persona, persona.anchor(when)), **options)


def relations(who):
    return {person.name: person.relation for person in who.people}


def stated(who):
    return [[(f.kind, f.value) for f in p.facts] + [p.name] for p in (who.own, *who.people)]


def sent(persona, when, question, visitor="", encounter=None, **options):
    model, anchor = ScriptedModel(**options), persona.anchor(when)
    configuration = Configuration(persona, anchor, model, visitor=visitor)
    turn = asyncio.run(
        take_turn(encounter or Encounter.start(persona, anchor), configuration, question)
    )
    return model.requests[-1].as_text(), turn


def test_each_relationship_and_nickname_is_known_from_its_own_letter(nora):
    assert relations(at(nora, "1937")) == {"Arthur Whitlock": ""}
    assert relations(at(nora, "1940")) == {"Arthur Whitlock": "husband", "Wilf": "brother"}
    (edith,) = at(nora, "1944").find("Edie")
    assert (edith.name, edith.relation) == ("Edith Hartley", "sister")
    assert at(nora, "1978").own.names == ["Nora Whitlock", "Nora"]
    assert "Granny" in at(nora, "1979").own.names
    assert relations(at(nora, "1979"))["Susan"] == "grandchild"


def test_the_sample_persona_has_her_family_and_address():
    who = everything(open_persona("nora"))
    assert list(relations(who).items())[:3] == [
        ("Edith Hartley", "sister"),
        ("Arthur Whitlock", "husband"),
        ("Jean Whitlock", "child"),
    ]
    assert who.own.facts_of("place")[0].value == "14 Tenter Row, Todmorden"
    assert not who.find("Manchester") and not who.find("Fridays")


@pytest.mark.parametrize(
    "text",
    [
        'Mrs Ackroyd said, "I shall ask my brother Wilf about it."',
        "Do not be anxious about\nyour son.\n\nNora",
        "He has stayed here since his Papa and Mama went to York.",
        "We must stand by our sister States.",
        "I met her mother, and then my sister Edith's lodger.",
    ],
)
def test_other_peoples_relations_are_not_the_personas(make_persona, text):
    persona = make_persona(letter("1940", f"Dear Mr Sugden,\n\n{text}"), name="Nora Whitlock")
    assert relations(everything(persona)) == {"Mr Sugden": ""}


@pytest.mark.parametrize(
    ("text", "relation"),
    [
        ("Jean says that Uncle Wilf is a marvel.", "brother"),
        ("You are the best little brother in England.", "brother"),
        ("You were always a good boy.", "brother"),
        ("You are to tell the other girl.", "sibling"),
        ("You are a credit to your mother.", "sibling"),
        ('Mother said, "You are a good girl."', "sibling"),
    ],
)
def test_a_sibling_is_a_brother_once_the_letters_say_so(make_persona, text, relation):
    signed = f"Dear Wilf,\n\n{text}\n\nYour loving sister,\nNora"
    who = everything(make_persona(letter("1940", signed), name="Nora Whitlock"))
    assert relations(who)["Wilf"] == relation
    said = {"brother": "Wilf is Nora Whitlock's brother.", "sibling": "is the sister of Wilf."}
    assert said[relation] in understand(who, "Who is Wilf?").lead


def test_a_journal_has_its_reader_and_its_stops_and_no_wrapped_line_for_a_name(make_persona):
    entries = (
        "I have arrived at _Chantilly_. I would not lose your\ndear company, if I could help it.",
        "It is late. Adieu, my Polly, till my\nreturn.",
        "I wish, my Polly, you were here. Adieu. I will say more on my\nreturn.",
    )
    who = everything(make_persona(*(letter(f"1782-10-0{n + 1}", t) for n, t in enumerate(entries))))
    assert [person.name for person in who.people] == ["Polly"]
    assert [(fact.kind, fact.value) for fact in who.own.facts] == [("place", "Chantilly")]


def test_a_relation_entered_with_a_name_is_dated_again_with_it(nora):
    editor = PeopleEditor(nora)
    editor.add_person("Mr Sugden", "employer", "1945")
    sugden = editor.person("Mr Sugden")
    editor.redate(sugden, sugden.facts_of("name")[0], "1941")
    assert relations(at(nora, "1941"))["Mr Sugden"] == "employer"


def test_one_person_is_listed_once_and_a_wife_apart_from_her_husband(make_persona):
    first = "Then Greenwood said no. Mrs Greenwood came with my aunt Suky and Miss Caty Vans."
    second = "Mr Greenwood called, and Mrs Greenwood. Aunt Sukey told Miss Caty all about it."
    texts = zip(("1940", "1941", "1942", "1943"), [first, second] * 2, strict=True)
    persona = make_persona(*(letter(*each) for each in texts), name="Nora Whitlock")
    names = {"Aunt Sukey", "Miss Caty Vans", "Mr Greenwood", "Mrs Greenwood"}
    assert len(everything(persona).people) == 4
    assert len({everything(persona).find(name)[0] for name in names}) == 4


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ("Did you have any brothers or sisters?", {"Edith Hartley", "Wilf"}),
        ("How many sisters do you have?", {"Edith Hartley"}),
        ("Tell me about your family.", {"Arthur Whitlock", "Edith Hartley", "Wilf"}),
        ("Do you have any grandchildren?", set()),  # not yet
        ("Did you have a dog?", set()),
    ],
)
def test_a_question_about_the_family_names_those_known_by_then(nora, question, named):
    asked = understand(at(nora, "1945"), question)
    assert {person.name for person in asked.people} == named
    assert bool(asked.passages) == ("may have been others" in asked.lead) == bool(named)


def test_who_and_where_are_answered_with_their_own_words(nora):
    who = at(nora, "1945")
    asked = understand(who, "who is edie?")
    assert (asked.asks, asked.passages[0].text) == ("who", "You are the only sister I have.")
    assert "My brother Wilf" in understand(who, "Who is your brother?").passages[0].text
    assert understand(who, "Where did you live in 1940?").lead.count("14 Tenter Row") == 1
    assert understand(who, "Where do you live?").lead == "Nora Whitlock wrote from Leeds."
    assert not understand(who, "Where did you live in 1950?").passages
    assert not understand(who, "Who is Susan?").people
    assert not understand(who, "Who is Arthur afraid of?").asks


@pytest.mark.parametrize(
    ("when", "visitor", "question", "rewritten"),
    [
        ("1945", "Susan", "Did you miss Grandad?", "Did you miss Arthur?"),
        ("1945", "your granddaughter", "Tell me about my grandpa", "Tell me about Arthur"),
        ("1937", "Susan", "Did you like Grandad?", "Did you like Grandad?"),
        ("1945", "", "Did you miss Grandad?", "Did you miss Grandad?"),
        ("1980", "Susan", "What do you think of me?", "What do you think of Susan?"),
        ("1945", "Susan", "What do you think of me?", "What do you think of me?"),
    ],
)
def test_a_visitors_words_mean_only_those_known_by_then(nora, when, visitor, question, rewritten):
    assert understand(at(nora, when), question, visitor).question == rewritten


def test_a_visitor_from_after_the_anchor_is_recorded_and_never_sent(nora):
    encounter = Encounter.start(nora, nora.anchor("1945"))
    text, turn = sent(nora, "1945", "How is Grandad?", "Susan, granddaughter", encounter)
    assert turn.visitor == "Susan, granddaughter"
    assert "The question is about Arthur Whitlock" in text
    assert "Susan" not in text and "grandchild" not in text and "granddaughter" not in text
    assert rebuild_request(encounter, turn).sha256() == turn.request_sha256
    assert "The visitor is Susan" in sent(nora, "1980", "How are you?", "Susan")[0]


def test_a_turn_that_saw_a_fact_since_removed_is_not_sent_again(nora):
    editor, encounter = PeopleEditor(nora), Encounter.start(nora, nora.anchor("1945"))
    editor.add_person("Matthias Reuter", "friend", "1944")
    assert "Matthias" in sent(nora, "1945", "Well?", encounter=encounter)[0]
    editor.add_fact(editor.person("Matthias"), "work", "nurseryman", "1944")
    assert sent(nora, "1945", "And?", encounter=encounter)[1].history == [1]
    editor.remove(editor.person("Matthias"))
    assert sent(nora, "1945", "So?", encounter=encounter)[1].history == []


NAMES = ["Edith", "Edith Hartley", "Edith Reuter", "Mrs Reuter", "Wilf", "Mother"]
LETTER = st.fixed_dictionaries(
    {
        "year": st.sampled_from([1940, 1944, 1950, None]),
        "role": st.sampled_from(["primary", "primary", "received", "biography"]),
        "private": st.booleans(),
        "names": st.tuples(*[st.sampled_from(NAMES)] * 3),
        "kin": st.sampled_from(["sister", "wife", "mother", "friend"]),
        "place": st.sampled_from(["Leeds", "Todmorden", "Nelson"]),
    }
)


@settings(max_examples=30)
@given(st.lists(LETTER, max_size=6), st.sampled_from([1941, 1945, 1951]), st.booleans())
def test_withheld_and_private_letters_have_no_say_in_the_whos_who(
    make_persona, drawn, year, remote
):
    def told(letters):
        persona = make_persona(
            *(
                letter(
                    each["year"] and str(each["year"]),
                    "{place}, 1 May 1940\n\nDear {0},\n\nI saw my {kin} {1} today, and {2} said "
                    "she was well.\n\nYour loving {kin},\nNora".format(*each["names"], **each),
                    role=each["role"],
                    private=each["private"],
                    recipient=each["names"][1],
                    writer=each["names"][2],
                )
                for each in letters
            ),
            name="Nora Whitlock",
            folder=next(folders),
        )
        return stated(at(persona, str(year), private=not remote))

    admitted = [
        each
        for each in drawn
        if (each["year"] or 9999) <= year
        and each["role"] != "biography"
        and not (remote and each["private"])
    ]
    assert told(drawn) == told(admitted)


@settings(max_examples=15)
@given(st.integers(1937, 1996), st.sampled_from(["", "Susan", "Jean", "grandson"]))
def test_no_later_birth_marriage_or_death_in_a_tree_is_sent(make_persona, tree, year, visitor):
    persona = make_persona(LETTERS[0], name="Nora Whitlock", folder=next(folders))
    PeopleEditor(persona).bring_tree(tree)
    text, _ = sent(persona, str(year), "How is everybody?", visitor)
    known_from = {
        "husband": 1938, "joiner": 1938, "Jean": 1940, "January 1944": 1944, "Reuter": 1952,
        "brother-in-law": 1952, "Susan": 1972, "granddaughter": 1972, "February 1981": 1981,
        "Wilf Hartley": 1921, "Grandad": 9999, "died 1994": 9999, "Liesel": 9999, "to 1975": 9999,
    }  # fmt: skip
    assert {word for word in known_from if word in text} == {
        word for word, first in known_from.items() if first <= year
    }


def test_a_tree_joins_the_people_of_the_letters_and_can_be_brought_again(nora, tree):
    editor = PeopleEditor(nora)
    said = editor.bring_tree(tree)
    assert "6 relatives" in said and "withheld until you date them: 1 fact" in said
    before = (nora.folder / "people.toml").read_bytes()
    editor.bring_tree(tree)
    assert (nora.folder / "people.toml").read_bytes() == before
    (wilf,) = everything(nora).find("Wilf")
    assert wilf.name == "Wilf Hartley" and wilf.facts_of("relation")[0].evidence


def test_namesakes_in_a_tree_stay_apart(nora, tree):
    tree.write_text(TREE.replace("Jean /Whitlock/\n1 SEX F", "Arthur /Whitlock/\n1 SEX M"))
    PeopleEditor(nora).bring_tree(tree)
    assert {p.relation for p in everything(nora).find("Arthur Whitlock")} >= {"husband", "son"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\x89PNG\r\n", "is not GEDCOM"),
        (TREE[:300].encode(), "cut short"),
        (TREE.replace("1 SEX F", "5 SEX F").encode(), "damaged at line 6"),
        (TREE.replace("Nora", "Dora").encode(), "no people called Nora Whitlock"),
        (TREE.encode() * 20, "the limit is 10,000"),
    ],
    ids=["empty", "picture", "cut", "levels", "stranger", "large"],
)
def test_a_bad_tree_is_refused_and_nothing_changes(nora, tree, monkeypatch, content, cause):
    monkeypatch.setattr(gedcom, "MOST_BYTES", 10_000)
    tree.write_bytes(content)
    with pytest.raises(InputError, match=cause):
        PeopleEditor(nora).bring_tree(tree)
    assert not (nora.folder / "people.toml").exists()


def test_no_break_spaces_lose_no_line_of_a_tree(nora, tree):
    usual = gedcom.read_tree(tree, nora)
    tree.write_text(TREE.replace("2 DATE ", "2\xa0DATE\xa0"), "utf-8")
    assert gedcom.read_tree(tree, nora) == usual


def test_a_tree_is_read_in_each_of_its_encodings(nora, tree):
    text = TREE.replace("Matthias /Reuter/", "Matthias /Müller/")
    ansel = text.replace("1 GEDC", "1 CHAR ANSEL\n1 GEDC").encode().replace("ü".encode(), b"\xe8u")
    for content in (text.encode("utf-16"), text.encode("utf-8-sig"), ansel):
        tree.write_bytes(content)
        assert "Matthias Müller" in {e.value for e in gedcom.read_tree(tree, nora).entries}


@pytest.mark.parametrize(
    ("written", "edtf"),
    [
        ("8 May 1890", "1890-05-08"),
        ("ABT 1914", "1914~"),
        ("BEF 1850", "../1850"),
        ("BET 1850 AND MAR 1852", "1850/1852-03"),
        ("11 FEB 1731/32", "1732-02-11"),
        ("@#DHEBREW@ 5700", "None"),
        ("31 FEB 1900", "None"),
    ],
)
def test_gedcom_dates_keep_their_doubt(written, edtf):
    assert str(gedcom.read_date(written)) == edtf


def test_corrections_hold_from_their_dates_and_can_be_undone(nora):
    editor = PeopleEditor(nora)
    editor.rename(editor.person("Edith"), "Edith Reuter", "1952")
    editor.add_fact(editor.person("Edith Reuter"), "relation", "Schwester", "1919")
    assert relations(at(nora, "1951"))["Edith Hartley"] == "sister"
    assert relations(at(nora, "1952"))["Edith Reuter"] == "sister"
    assert "Edith" not in str(stated(at(nora, "1943")))
    arthur = editor.person("Arthur")
    editor.redate(arthur, arthur.facts_of("relation")[0], "4 June 1938")
    assert relations(at(nora, "1938")) == {"Arthur Whitlock": "husband"}
    editor.add_fact(editor.person("Wilf"), "died", "January 1944", "1930")
    assert not at(nora, "1943").find("Wilf")[0].facts_of("died")
    editor.merge(editor.person("Wilf"), editor.person("Susan"))
    assert "Susan" not in str(stated(at(nora, "1945")))
    assert everything(nora).find("Wilf") == everything(nora).find("Susan")
    editor.undo()
    editor.remove(editor.person("Susan"))
    assert list(relations(everything(nora))) == ["Arthur Whitlock", "Edith Reuter", "Wilf"]


def test_another_windows_corrections_are_not_overwritten(nora):
    first, second = PeopleEditor(nora), PeopleEditor(nora)
    first.add_person("Mr Sugden", "employer", "1941")
    with pytest.raises(ConflictError):
        second.add_person("Mr Pickles", "", "1941")


def test_a_fact_from_elsewhere_stands_or_falls_with_its_quotation(nora):
    def work(when, quote):
        entry = Entry(person="Wilf", kind="work", value="airman", document="letter-3", quote=quote)
        return [f.value for f in at(nora, when, more=[entry]).find("Wilf")[0].facts_of("work")]

    assert work("1945", "only sister") == ["airman"]
    assert work("1943", "only sister") == work("1945", "words never written") == []


def test_what_is_private_is_kept_from_a_service_and_from_a_pack(nora, tmp_path):
    editor = PeopleEditor(nora)
    editor.add_person("Matthias Reuter", "friend", "1944", private=True)
    editor.add_person("Mr Sugden", "employer", "1941")
    text, turn = sent(nora, "1945", "Well?")
    assert "Matthias" in text and turn.private
    text, turn = sent(nora, "1945", "Well?", service="example.org")
    assert "Sugden" in text and "Matthias" not in text and not turn.private
    for with_private in (True, False):
        path = pack(nora, tmp_path, with_private=with_private).path
        packed = zipfile.ZipFile(path).read("people.toml").decode()
        assert packed.startswith("format = ") and "Sugden" in packed
        assert ("Matthias" in packed) == with_private


def test_the_command_lists_corrects_and_brings_a_tree(run, nora, tree):
    assert "Arthur Whitlock: husband · 2 letters" in run("people", nora.folder).stdout
    assert run("people", nora.folder, "Susan", "--at", "1945").exit_code == 2
    refused = run("people", nora.folder, "Edith", "--relation", "sister")
    assert refused.exit_code == 2 and "date from which" in refused.stderr
    assert run("people", nora.folder, "--gedcom", tree).exit_code == 0
    (wilf,) = json.loads(run("people", nora.folder, "Wilf", "--at", "1943", "--json").stdout)[
        "people"
    ]
    assert "died" not in {fact["kind"] for fact in wilf["facts"]}
    assert "My brother Wilf" in run("people", nora.folder, "Wilf").stdout


def test_every_front_end_records_the_visitor(run, nora, tmp_path):
    saved = tmp_path / "visit.toml"
    run("ask", nora.folder, "Well?", "--at", "1980", "--visitor", "Susan", "--save", saved)
    said = run("chat", nora.folder, "--save", saved, stdin="And?\n/visitor Edie\nSo?\n").stdout
    assert "You ask as Edith Hartley" in said
    with Conversation(nora.folder, save=saved, visitor="") as conversation:
        assert conversation.ask("Then?")["visitor"] == ""
    turns = Encounter.open(saved).transcript.turns
    assert [turn.visitor for turn in turns] == ["Susan", "Susan", "Edie", ""]
    assert run("verify", saved).exit_code == 0
