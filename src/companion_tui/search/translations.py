"""Matching a passage with its words in another language."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from companion_tui.archive.catalog import Document
from companion_tui.archive.passage import Passage
from companion_tui.base.errors import CompanionError
from companion_tui.persona.admission import Admission
from companion_tui.persona.persona import Persona
from companion_tui.search.index import best_of, index_of
from companion_tui.search.language import language_of
from companion_tui.search.models.embedding import Embedder
from companion_tui.search.models.meaning import open_meaning
from companion_tui.search.prose import prose_sentences
from companion_tui.search.reading import knowable, ready_meaning

_REACH = 400  # letters by which a translator may run ahead of the original, or fall behind
_MOST_SENTENCES = 6
_CHUNKS_READ = 3
_LEAST_COSINE = 0.72  # of a quotation with the sentence that it translates


def _runs(text: str, document: Document, start: int, end: int) -> list[Passage]:
    """Every short run of whole sentences that touch a stretch of a document."""
    spans = prose_sentences(text, max(0, start), end)
    return [
        Passage(document, first, last, text[first:last])
        for place, (first, _) in enumerate(spans)
        for _, last in spans[place : place + _MOST_SENTENCES]
    ]


def _nearest(embedder: Embedder, text: str, runs: list[Passage]) -> tuple[Passage, float]:
    """The run that is most like the text in meaning, among those of about its length."""
    runs = sorted(runs, key=lambda run: abs(np.log(len(run.text) / len(text))))[:16]
    cosines = embedder.embed_each([run.text for run in runs]) @ embedder.embed(text)
    return runs[int(cosines.argmax())], float(cosines.max())


def counterpart(persona: Persona, passage: Passage, other: Document) -> Passage | None:
    """The same sentences in the other document: by their meaning, or else by their place."""
    own, text = persona.text(passage.document), persona.text(other)
    start, end = (at * len(text) // len(own) for at in (passage.start, passage.end))
    if not (runs := _runs(text, other, start - _REACH, end + _REACH)):
        return None
    with suppress(CompanionError):
        return _nearest(open_meaning(multilingual=True).embedder, passage.text, runs)[0]
    return min(runs, key=lambda run: abs(run.start - start) + abs(run.end - end))


def with_translations(
    persona: Persona, documents: Sequence[Document], passages: Sequence[Passage]
) -> list[Passage]:
    """Each original followed by its linked translation, where both are among `documents`."""
    by_id = {document.id: document for document in documents}
    translations = {d.translation_of: d for d in documents if d.translation_of in by_id}
    paired: list[Passage] = []
    for passage in passages:
        document = passage.document
        shown = (p for p in paired if p.document.id == document.id)
        if any(p.start < passage.end and passage.start < p.end for p in shown):
            continue
        other = by_id.get(document.translation_of) or translations.get(document.id)
        beside = counterpart(persona, passage, other) if other else None
        pair = [passage, beside] if beside else [passage]
        paired += pair[::-1] if document.translation_of else pair
    return paired


def find_original(admission: Admission, quote: str) -> tuple[Passage | None, bool]:
    """The sentences that a quotation seems to translate, at any date, if they can be found.

    And, when there is no model to look with, whether the papers' language makes that likely.
    """
    persona, quoted_in = admission.persona, language_of(quote) or "English"
    whole = index_of(persona, knowable(persona))
    languages = zip(whole.documents, whole.languages, strict=True)
    others = [d for d, language in languages if (language or whole.language) not in ("", quoted_in)]
    if not others:
        return None, False
    index = index_of(persona, others)
    if (meaning := ready_meaning(index, multilingual=True)[0]) is None:
        return None, whole.language != quoted_in
    chunks = map(index.passage, best_of(meaning.likeness(quote, index), _CHUNKS_READ))
    stretches = (_runs(persona.text(c.document), c.document, c.start, c.end) for c in chunks)
    found = [_nearest(meaning.embedder, quote, runs) for runs in stretches if runs]
    best, cosine = max(found, key=lambda pair: pair[1], default=(None, 0.0))
    return best if cosine >= _LEAST_COSINE else None, False
