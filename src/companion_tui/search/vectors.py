"""Search by meaning: each chunk's vector, made once and kept in the cache."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from companion_tui.base.cache import CacheEntry
from companion_tui.base.progress import Progress
from companion_tui.base.text import digest, without_underscores
from companion_tui.search.index import Index, Numbers, Scores
from companion_tui.search.models.embedding import SCALE, Embedder
from companion_tui.search.models.weights import Floats

_BLOCK = 64  # chunks to a cache file, which is the most that stopping can lose
_MOST_THREADS = 4


def _blocks(texts: list[str]) -> Iterator[list[str]]:
    return (texts[first : first + _BLOCK] for first in range(0, len(texts), _BLOCK))


class Meaning:
    """Vectors are kept by their text as they are made, and then gathered in a persona's store."""

    def __init__(self, embedder: Embedder, purpose: str = "search by meaning") -> None:
        self.embedder, self._purpose = embedder, purpose

    def _entry(self, texts: list[str]) -> CacheEntry:
        key = digest("\0".join([self.embedder.key, *texts]))
        return CacheEntry("vectors", key, made_from=key.encode())

    def _embedded(self, texts: list[str]) -> bytes:
        if (content := self._entry(texts).read()) is None:
            content = self.embedder.embed_all(list(map(without_underscores, texts))).tobytes()
            self._entry(texts).write(content)
        return content

    def can_read(self, index: Index, most_words: float) -> bool:
        """Whether no more than `most_words` of these documents have yet to be embedded."""
        if self.embedder.key in index.vectors:
            return True
        for place in index.store(self.embedder.key).lacking(index.keys):
            for texts in _blocks(index.chunk_texts(place)):
                if not self._entry(texts).path.exists():
                    most_words -= sum(len(text.split()) for text in texts)
            if most_words < 0:
                return False
        return True

    def read(self, index: Index, progress: Progress) -> None:
        """Embed what has not been. It can be stopped, and goes on later from where it was."""
        if self.embedder.key in index.vectors:
            return
        store = index.store(self.embedder.key)
        lacking = {index.keys[p]: index.chunk_texts(p) for p in store.lacking(index.keys)}
        done, total = 0, sum(map(len, lacking.values()))
        pool = ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1))
        try:
            jobs = [[pool.submit(self._embedded, b) for b in _blocks(t)] for t in lacking.values()]
            for key, blocks in zip(lacking, jobs, strict=True):
                for block in blocks:
                    progress(f"Reading the documents for {self._purpose}, once only", done, total)
                    done += len(block.result()) // self.embedder.width
                store.entries[key] = b"".join(block.result() for block in blocks)
        finally:
            pool.shutdown(cancel_futures=True)
        if lacking:
            store.save(index.keys_in_use)
        vectors = np.frombuffer(b"".join(store.entries[key] for key in index.keys), np.int8)
        index.vectors[self.embedder.key] = vectors.reshape(len(index), self.embedder.width)

    def likeness(self, sentence: str, index: Index) -> Scores:
        """The cosine of the sentence with every chunk, in order. `read` comes first."""
        return self.cosines(self.embedder.embed(sentence), index)

    def cosines(self, vector: Floats, index: Index) -> Scores:
        wanted = vector / np.float32(SCALE)
        cosines: Scores = np.einsum("ij,j->i", index.vectors[self.embedder.key], wanted)
        return cosines.astype(np.float64)

    def commonness(self, index: Index) -> Scores:
        """Each chunk's mean cosine with all of them."""
        mean = index.vectors[self.embedder.key].mean(axis=0, dtype=np.float32)
        return self.cosines(mean / np.float32(SCALE), index)

    def typicality(self, chunks: Numbers, index: Index) -> Scores:
        """How much nearer each of all the chunks is to these than to the rest."""
        vectors = index.vectors[self.embedder.key]
        lean = vectors[chunks].mean(axis=0, dtype=np.float32) - vectors.mean(0, dtype=np.float32)
        return self.cosines(lean / (np.linalg.norm(lean) or np.float32(1)), index)
