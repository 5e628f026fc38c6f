"""Search by meaning: each chunk's vector, made once and cached by the hash of its content."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from companion_tui.base.cache import CacheEntry
from companion_tui.base.progress import Progress
from companion_tui.base.text import digest
from companion_tui.search.chunks import Chunks
from companion_tui.search.embedding import SCALE, Embedder, Vectors

_BLOCK = 64  # chunks to a cache file, which is the most that stopping can lose
_MOST_THREADS = 4


def _blocks(chunks: Chunks) -> Iterator[list[str]]:
    texts = chunks.texts()
    return (texts[first : first + _BLOCK] for first in range(0, len(texts), _BLOCK))


class Meaning:
    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder

    def _entry(self, texts: list[str]) -> CacheEntry:
        key = digest("\0".join([self.embedder.key, *texts]))
        return CacheEntry("vectors", key, made_from=key.encode())

    def _cached(self, texts: list[str]) -> Vectors | None:
        if (content := self._entry(texts).read()) is None:
            return None
        return np.frombuffer(content, np.int8).reshape(len(texts), self.embedder.width)

    def _vectors(self, texts: list[str]) -> Vectors:
        if (vectors := self._cached(texts)) is None:
            vectors = self.embedder.embed_all(texts)
            self._entry(texts).write(vectors.tobytes())
        return vectors

    def _lacking(self, documents: Sequence[Chunks]) -> list[Chunks]:
        return [p for p in documents if len(p) and self.embedder.key not in p.vectors]

    def can_read(self, documents: Sequence[Chunks], most_words: float) -> bool:
        """Whether no more than `most_words` of these documents have yet to be embedded."""
        for chunks in self._lacking(documents):
            blocks = [(texts, self._cached(texts)) for texts in _blocks(chunks)]
            found = [vectors for _, vectors in blocks if vectors is not None]
            if len(found) == len(blocks):
                chunks.vectors[self.embedder.key] = np.concatenate(found)
            most_words -= sum(chunks.sizes) * (1 - sum(map(len, found)) / len(chunks))
            if most_words < 0:
                return False
        return True

    def read(self, documents: Sequence[Chunks], progress: Progress) -> None:
        """Embed what has not been. It can be stopped, and goes on later from where it was."""
        lacking = self._lacking(documents)
        done, total = 0, sum(map(len, lacking))
        pool = ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1))
        try:
            jobs = [[pool.submit(self._vectors, texts) for texts in _blocks(p)] for p in lacking]
            for chunks, blocks in zip(lacking, jobs, strict=True):
                for block in blocks:
                    progress("Reading the documents for search by meaning, once only", done, total)
                    done += len(block.result())
                chunks.vectors[self.embedder.key] = np.concatenate([b.result() for b in blocks])
        finally:
            pool.shutdown(cancel_futures=True)

    def likeness(self, sentence: str, documents: Sequence[Chunks]) -> list[float]:
        """The cosine of the sentence with every chunk, in order. `read` comes first."""
        wanted = self.embedder.embed(sentence) / SCALE
        scores = [p.vectors[self.embedder.key] @ wanted for p in documents if len(p)]
        return list(np.concatenate(scores).tolist())

    def compare(self, sentence: str, texts: Sequence[str]) -> list[float]:
        wanted = self.embedder.embed(sentence)
        return [float(self.embedder.embed(text) @ wanted) for text in texts]
