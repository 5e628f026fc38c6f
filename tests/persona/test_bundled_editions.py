"""The personas whose catalogs are written by `scripts/write_catalogs.py`."""

import re

import pytest

from companion_tui.persona.admission import admit
from companion_tui.persona.registry import open_persona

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
