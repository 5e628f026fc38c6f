"""The bundled personas that are cut from whole editions."""

import re

import pytest

from companion_tui.experiments.study.fingerprints import changes_between, parts_of, use_sealed_texts
from companion_tui.experiments.study.study import Study
from companion_tui.persona.admission import admit
from companion_tui.persona.earlier_texts import earlier_bounds, text_as_it_was, with_documents
from companion_tui.persona.registry import open_persona
from tests.support.encounters import converse
from tests.support.models import ScriptedModel
from tests.support.studies import succeed

NAMES = ["lincoln-papers", "lincoln-contemporaries", "hamilton", "stewart", "douglass"]
EDITORS_WORDS = re.compile(r"Gutenberg|BORN,? 1\d{3}|\[(?:Footnote|Note \d|Illustration)|\bEd\.\)")


@pytest.mark.parametrize("name", NAMES)
def test_each_moment_admits_more_than_the_last_and_names_no_later_year(name):
    persona = open_persona(name)
    counts = [admit(persona, m.as_anchor()).admitted_count for m in persona.profile.moments]
    assert counts[0] > 0
    assert counts == sorted(set(counts))
    for moment in persona.profile.moments:
        years = re.findall(r"\d{4}", " ".join([moment.setting, *moment.questions]))
        assert all(int(year) <= moment.anchor.latest.year for year in years)


@pytest.mark.parametrize("name", NAMES)
def test_no_editors_words_are_in_what_can_be_admitted(name, shared):
    persona = open_persona(name)
    persona.texts.fetch()
    for document in admit(persona, persona.anchor("1999")).documents:
        assert not EDITORS_WORDS.search(persona.text(document)), document.id
        assert not re.search(r"(?i)\b(?:last|first) (?:public|written|inaugural)", document.title)


def test_the_whole_papers_date_the_key_documents_as_lincoln_does():
    papers = open_persona("lincoln-papers").catalog.documents
    for key in open_persona("lincoln").catalog.documents:
        (same,) = (d for d in papers if d.source == key.source and d.start <= key.start < d.end)
        assert (same.date, same.role) == (key.date, key.role), key.id


def test_the_contemporaries_are_context_beside_the_same_key_documents():
    key = open_persona("lincoln").catalog.documents
    documents = open_persona("lincoln-contemporaries").catalog.documents
    assert [d.id for d in documents[: len(key)]] == [d.id for d in key]
    assert [d.role for d in documents[len(key) :]] == ["context"] * 33


@pytest.fixture
def uncorrected(shared):
    """`lincoln-papers` as it was first shipped, with a later editor's note in the Peoria speech."""
    persona = open_persona("lincoln-papers")
    persona.texts.fetch()
    earlier = earlier_bounds(persona).documents
    return with_documents(persona, [b.applied_to(persona.document(b.id)) for b in earlier])


def test_every_earlier_text_can_still_be_read(uncorrected):
    persona = open_persona("lincoln-papers")
    for bounds in earlier_bounds(persona).documents:
        then = text_as_it_was(persona, bounds.id, bounds.sha256)
        assert then == uncorrected.text(uncorrected.document(bounds.id))
        assert then != persona.text(persona.document(bounds.id))


def test_a_turn_that_quoted_the_editor_verifies_and_says_so(uncorrected, tmp_path, run):
    model = ScriptedModel('I said "a prime example of the irony and hypocrisy of politics".')
    path = tmp_path / "visit.toml"
    converse(uncorrected, path, ("1855", "The royally appointed Governor of Georgia?"), model=model)
    result = run("verify", path)
    assert result.exit_code == 0
    assert "was exact, and is now not-theirs" in result.stdout


def test_a_study_reads_the_texts_that_it_sealed(uncorrected, tmp_path, run):
    folder = tmp_path / "study"
    succeed(run, "new", folder, "--persona", "lincoln-papers", "--at", "1843", "--question", "Why?")
    old, new = Study(folder), Study(folder)
    old.persona = uncorrected
    sealed = parts_of(old)
    assert changes_between(sealed, parts_of(new))
    use_sealed_texts(new, sealed)
    assert changes_between(sealed, parts_of(new)) == []
