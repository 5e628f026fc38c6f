"""The index on disk, and the chunks that it offers to the checks."""

import pytest

from companion_tui.base.home import cache_dir
from companion_tui.persona.registry import open_persona
from companion_tui.search import index
from companion_tui.search.retrieve import rarity, retrieve
from tests.support.personas import letter


@pytest.fixture
def persona(make_persona):
    texts = ("We picked the pears.", "The pear tree fell on the shed.", "It rained on the shed.")
    return make_persona(*(letter(f"194{n}", text) for n, text in enumerate(texts)))


def pears(persona):
    (found,) = retrieve(persona, persona.chronology.documents, ["A pear tree"], 5)
    return [match.text for match in found]


def test_each_text_gets_its_best_chunks_among_just_the_documents_given(persona):
    first, second, third = persona.chronology.documents
    pear, shed, nothing = retrieve(persona, [first, third], ["pear", "sheds", "zeppelin"], 5)
    assert ([m.document for m in pear], [m.document for m in shed]) == ([first], [third])
    assert (pear[0].word_score > 0, pear[0].cosine, nothing) == (True, None, [])
    assert rarity(persona, [first, third], ["tree"]) == [1]
    assert rarity(persona, [first, second], ["pear"]) < rarity(persona, [first, second], ["tree"])
    assert retrieve(persona, [], ["pear"], 5) == [[]]


def test_a_second_opening_reads_no_document_again(persona, monkeypatch):
    first = pears(persona)
    monkeypatch.setattr(index, "chunks_of", lambda text: pytest.fail("read again"))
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
