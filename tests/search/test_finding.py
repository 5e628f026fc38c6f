import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from companion_tui.persona.admission import admit
from companion_tui.persona.registry import open_persona
from companion_tui.search.chunks import chunks_of
from companion_tui.search.find import find_passages, search
from companion_tui.search.language import language_of
from companion_tui.search.query import read_query
from companion_tui.search.reading import knowable
from companion_tui.search.statement import statement_of
from tests.support.personas import letter


def results(persona, when, query, **options):
    passages = find_passages(admit(persona, persona.anchor(when)), query, **options)
    return [(p.document.id, p.start, p.end, p.score) for p in passages]


def test_withheld_documents_change_no_score_even_after_being_searched(make_persona):
    early = [
        letter("1940", text) for text in ("The pear fell.", "The apple fell.", "Rain.", "Sun.")
    ]
    alone = make_persona(*early, folder="alone")
    with_later = make_persona(*early, letter("1950", "Apple, apple, apple."))
    assert results(with_later, "1950", "apple")[0][0] == "letter-5"
    assert results(with_later, "1940", "pear apple") == results(alone, "1940", "pear apple")


def test_threads_at_different_anchors_get_what_a_fresh_index_gives():
    moments = ["last-summer", "cuba-week", "victory", "staying-behind"]
    fresh = [results(open_persona("nora"), moment, "German pear") for moment in moments]
    nora = open_persona("nora")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda m: results(nora, m, "German pear"), moments * 5)) == fresh * 5


def test_among_cannot_let_a_withheld_document_in(make_persona):
    persona = make_persona(letter("1940", "A pear."), letter("1950", "Another pear."))
    found = results(persona, "1945", "pear", among=persona.catalog.documents)
    assert [result[0] for result in found] == ["letter-1"]


def test_a_corrected_catalog_is_searched_as_corrected(make_persona):
    persona = make_persona(letter("1940", "A pear. An editor's quince."))
    assert results(persona, "1940", "quince")
    cut = persona.catalog.documents[0].but(end=7)
    persona.save_catalog(persona.catalog.but(documents=[cut]))
    assert not results(persona, "1940", "quince")


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("The ﬁrst frost came.", "first"),
        ("Self-government is right.", "what's self-government?"),
        ("Grüße aus Köln.", "Koln"),
        ("我们昨天到了东京，天气很好。", "东京"),
        ("Wir haben die Briefe und das Paket von dir.", "Briefen"),
        ("To be or not to be.", "to be"),
        ("The mill is NEAR us.", 'NEAR( "mill* AND'),
    ],
)
def test_words_are_found_however_they_are_written(make_persona, text, query):
    persona = make_persona(letter("1940", "Nothing here."), letter("1940", text))
    assert results(persona, "1940", query)[0][0] == "letter-2"


def test_any_query_gives_separate_exact_passages_of_at_most_200_words():
    nora = open_persona("nora")

    @given(st.text(max_size=30))
    def check(noise):
        passages = search(nora, knowable(nora), f"mother {noise}", 20).passages
        assert passages
        for one in passages:
            assert one.text == nora.text(one.document)[one.start : one.end]
            assert len(one.text.split()) <= 200
            others = [p for p in passages if p.document is one.document and p is not one]
            assert all(p.end <= one.start or one.end <= p.start for p in others)

    check()


@pytest.mark.parametrize(
    "text", ["word " * 1_000, "x" * 9_000, "a " * 500 + "y" * 9_000, "Go. " * 300], ids=len
)
def test_chunks_are_short_and_lose_nothing(text):
    chunks = [text[start:end] for start, end, _ in chunks_of(text)]
    assert "".join("".join(chunks).split()) == "".join(text.split())
    assert all(len(chunk.split()) <= 66 and len(chunk) < 4_100 for chunk in chunks)


@pytest.mark.parametrize(
    ("question", "sentence"),
    [
        ("Does Lincoln trust his generals?", "Do I trust my generals?"),
        ("Who was the author's partner?", "Who was my partner?"),
        ("Do you trust your generals?", "Do I trust my generals?"),
        ("Were you afraid, Lincoln?", "Was I afraid?"),
        ("Hello! Tell me about your dog.", "my dog."),
        ("Is Mary Lincoln with her sons?", "Is Mary Lincoln with her sons?"),
    ],
)
def test_a_question_about_the_writer_is_put_in_the_first_person(question, sentence):
    assert read_query(question, ["Abraham Lincoln"]).sentence == sentence


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Was denkst du über den Krieg?", "German"),
        ("Que pensez-vous de la guerre?", "French"),
        ("What was the war for?", "English"),
        ("Что вы думаете о войне?", "a language written in Cyrillic"),
        ("Munich", ""),
    ],
)
def test_the_language_is_named_only_when_it_shows(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    ("words", "courtesy"),
    [
        ("Hello! My name is Sam and I'm doing a school project.", "greeting"),
        ("Hi there! Is it okay if I ask you a few things?", "greeting"),
        ("Good evening! How are you feeling today?", "greeting"),
        ("Thanks, that was really interesting. Bye for now!", "farewell"),
        ("Lovely talking to you, goodbye.", "farewell"),
        ("Hello, tell me of the mill", ""),
        ("Thanks. And the mill?", ""),
        ("Was it hard to say goodbye?", ""),
    ],
)
def test_a_courtesy_is_told_from_a_question(words, courtesy):
    assert read_query(words).courtesy == courtesy


def test_search_says_when_the_languages_differ(run):
    result = run("search", "nora", "Was denkst du über den Krieg?")
    assert "in German, and the documents in English" in result.stderr


def test_search_without_an_anchor_covers_all_but_later_hands(run, make_persona):
    persona = make_persona(
        letter("1940", "A pear."),
        letter(None, "An undated pear."),
        letter("1990", "Her pear.", role="biography"),
    )

    def found(*options):
        output = run("search", persona.folder, "pear", "--json", *options).stdout
        return {result["document"]: result["text"] for result in json.loads(output)}

    assert found() == {"letter-1": "A pear.", "letter-2": "An undated pear."}
    assert found("--at", "1995") == {"letter-1": "A pear."}
    assert found("--at", "1930") == {}
    assert len(found("--limit", 1)) == 1


def test_an_empty_query_is_refused(run):
    assert run("search", "nora", " ").exit_code == 2


@pytest.mark.parametrize(
    ("question", "statement"),
    [
        ("Have you ever been to Paris?", "I have been to Paris."),
        ("Do you have any pets?", "I have some pets."),
        ("Why did you leave the city?", "I did leave the city."),
        ("Which school did you go to?", "I did go to some school."),
        ("Was your plane ever hit?", "My plane was hit."),
        ("What is your mother like?", "This is about my mother."),
        ("What do you think of the tax?", "I have an opinion of the tax."),
    ],
)
def test_a_question_becomes_the_statement_that_an_answer_bears_out(question, statement):
    assert statement_of(read_query(question).sentence) == statement


@pytest.mark.parametrize(
    ("question", "year"),
    [
        ("Why did the war start?", 1861),
        ("What caused the war?", 1861),
        ("Why did the war with Mexico start?", 1848),
        ("Why did the war start in 1848?", 1848),
    ],
)
def test_the_war_is_the_latest_that_they_wrote_much_of(make_persona, question, year):
    persona = make_persona(
        letter("1848-01", "The cause of the war with Mexico is plain: he meant to start the war."),
        *(letter(f"1848-0{month}", "I voted against the war.") for month in range(2, 9)),
        letter("1861-03", "If there is a war, it will be of your own making."),
        letter("1861-07", "They fired on the fort, and so we have war."),
        letter("1880-01", "The cats are at war again."),
    )
    found = search(persona, persona.catalog.documents, question, today=persona.anchor("1880").day)
    years = [passage.document.date.latest.year for passage in found.passages]
    assert next(each for each in years if each != 1880) == year
