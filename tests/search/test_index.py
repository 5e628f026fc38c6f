"""The index on disk, and the chunks that it offers to the checks."""

import pytest

from companion_tui.base.home import cache_dir
from companion_tui.persona.registry import open_persona
from companion_tui.search import index
from companion_tui.search.chunks import clauses_of
from tests.support.personas import letter


@pytest.fixture
def persona(make_persona):
    texts = ("We picked the pears.", "The pear tree fell on the shed.", "It rained on the shed.")
    return make_persona(*(letter(f"194{n}", text) for n, text in enumerate(texts)))


def found(searched, *words):
    best = index.best_of(searched.words.scores(dict.fromkeys(words, 1.0)), 5)
    return [searched.passage(chunk).text for chunk in best]


def pears(persona):
    return found(index.index_of(persona, persona.chronology.documents), "pear", "tree")


def test_an_index_knows_just_the_documents_given(persona):
    first, second, third = persona.chronology.documents
    some, others = (index.index_of(persona, [first, other]) for other in (third, second))
    assert found(some, "pear") == ["We picked the pears."]
    assert found(some, "sheds") == ["It rained on the shed."]
    assert (found(some, "tree"), some.rarity("tree")) == ([], 1)
    assert others.rarity("pear") < others.rarity("tree")
    assert found(index.index_of(persona, []), "pear") == []


def test_the_same_documents_are_kept_apart_as_chunks_and_as_clauses(make_persona):
    persona = make_persona(letter("1940", "We picked the pears. It rained."))
    for opened in (persona, open_persona(str(persona.folder))):
        documents = opened.chronology.documents
        assert found(index.index_of(opened, documents), "pear") == [
            "We picked the pears. It rained."
        ]
        by_clause = index.index_of(opened, documents, clauses_of)
        assert found(by_clause, "pear") == ["We picked the pears."]


def test_a_second_opening_reads_no_document_again(persona, monkeypatch):
    first = pears(persona)
    monkeypatch.setattr(index, "_entry", lambda *given: pytest.fail("read again"))
    assert pears(open_persona(str(persona.folder))) == first


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-1], lambda b: b[:40] + b[:39:-1]])
def test_a_damaged_index_is_made_again(persona, damage):
    pears(persona)
    (path,) = cache_dir().glob("index/*")
    path.write_bytes(damage(path.read_bytes()))
    assert pears(open_persona(str(persona.folder)))[0] == "The pear tree fell on the shed."


def test_a_cut_leaves_the_index_at_once(persona):
    pears(persona)
    first, second, third = persona.catalog.documents
    cut = second.but(cuts=[(second.start, second.start + len("The pear tree "))])
    persona.save_catalog(persona.catalog.but(documents=[first, cut, third]))
    assert pears(persona) == ["We picked the pears."]
