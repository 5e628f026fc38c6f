"""The cache and the fallbacks, with a stand-in for the model. The benchmark runs the real one."""

import numpy as np
import pytest

from companion_tui.archive import downloads
from companion_tui.base.home import cache_dir
from companion_tui.base.progress import Cancelled
from companion_tui.persona.registry import open_persona
from companion_tui.search import reading
from companion_tui.search.find import search
from companion_tui.search.models import meaning
from companion_tui.search.models.embedding import Embedder
from companion_tui.search.reading import knowable, read_for_meaning
from companion_tui.search.vectors import Meaning
from tests.support.personas import letter


class FruitEmbedder(Embedder):
    """It knows one thing: that a pear is a fruit."""

    def __init__(self):
        self.key, self.width, self.read = "fruit", 2, []

    def embed(self, text):
        self.read.append(text)
        return np.array([1, 0] if "pear" in text or "fruit" in text else [0, 1], np.float32)


@pytest.fixture
def embedder(monkeypatch):
    embedder = FruitEmbedder()
    for module in (reading, meaning):
        monkeypatch.setattr(module, "open_meaning", lambda *_, **__: Meaning(embedder))
    return embedder


@pytest.fixture
def folder(make_persona):
    return str(make_persona(letter("1940", "It rained."), letter("1941", "We had a pear.")).folder)


def fruit(folder):
    persona = open_persona(folder)
    return [p.text for p in search(persona, knowable(persona), "fruit").passages]


def test_meaning_finds_what_words_cannot_and_embeds_each_text_once(embedder, folder):
    assert fruit(folder) == fruit(folder) == ["We had a pear."]
    assert embedder.read.count("We had a pear.") == 1


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-1], lambda b: b[:4] + b[:3:-1]])
def test_a_damaged_cache_is_made_again(embedder, folder, damage):
    fruit(folder)
    for path in [*cache_dir().glob("vectors/*"), *cache_dir().glob("index/*")]:
        path.write_bytes(damage(path.read_bytes()))
    assert fruit(folder) == ["We had a pear."]
    assert embedder.read.count("We had a pear.") == 2


def test_a_cache_that_cannot_be_written_is_harmless(embedder, folder):
    cache_dir().mkdir(exist_ok=True)
    (cache_dir() / "vectors-1").write_text("A file is in the way.")
    assert fruit(folder) == ["We had a pear."]


def test_a_large_corpus_is_never_embedded_unannounced(embedder, make_persona):
    persona = make_persona(
        letter("1940", " ".join(f"A pear fell on day {n}." for n in range(3_000)))
    )
    found = search(persona, knowable(persona), "fruit")
    assert "words alone" in found.method
    assert not embedder.read

    def stop_midway(label, done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        read_for_meaning(persona, knowable(persona), stop_midway)
    read_for_meaning(persona, knowable(persona))
    assert len(embedder.read) == len(set(embedder.read))
    assert search(persona, knowable(persona), "fruit").passages


def test_without_the_models_words_still_work_and_search_says_so(run):
    result = run("search", "nora", "barometer")
    assert "barometer" in result.stdout
    assert "words alone" in result.stderr
    assert "companion models download evidence" in result.stderr
    assert run("search", "nora", "barometer", "--meaning").exit_code == 3


def test_meaning_can_be_got_ready_without_a_query(embedder, folder, run):
    result = run("search", folder, "--meaning")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "We had a pear." in embedder.read


def test_neither_a_turn_nor_a_search_downloads(run, monkeypatch):
    monkeypatch.setattr(downloads, "fetch", lambda *_, **__: pytest.fail("downloaded"))
    assert "barometer" in run("ask", "nora", "What of the barometer?", "--at", "victory").stdout
    assert "barometer" in run("search", "nora", "barometer").stdout


def test_a_chosen_model_is_checked_and_remembered(run, tmp_path):
    assert run("search", "nora", "pear", "--embedding-model", tmp_path).exit_code == 2
    for name in ("model.onnx", "tokenizer.json"):
        (tmp_path / name).write_text("broken")
    run("search", "nora", "pear", "--embedding-model", tmp_path)
    assert "model.onnx cannot be used" in run("search", "nora", "pear").stderr
    assert "turned off" in run("search", "nora", "pear", "--embedding-model", "none").stderr


@pytest.mark.real_model
def test_the_pinned_model_finds_an_answer_in_other_words(evidence_models, run, make_persona):
    texts = ("The rent is due.", "I play the violin in an orchestra.", "It rained all day.")
    persona = make_persona(*(letter("1940", text) for text in texts))
    asked = ("search", persona.folder, "Which musical instrument?", "--limit", 1)
    assert "violin" in run(*asked).stdout
    assert run(*asked, "--words").stdout == ""


def test_a_command_reads_a_large_corpus_by_itself_and_says_so(embedder, run, make_persona):
    text = " ".join(f"A pear fell on day {n}." for n in range(3_000))
    result = run("ask", make_persona(letter("1940", text)).folder, "Any fruit?")
    assert "Reading the documents" in result.stderr and "words alone" not in result.stderr
    assert "A pear fell" in result.stdout
