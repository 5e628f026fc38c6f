"""Fetching the models when asked, and mending them when damaged."""

import json
import os
import subprocess
import sys

import pytest

from companion_tui.base.errors import ServiceError
from companion_tui.search.models import store
from companion_tui.search.models.evidence import EvidenceModels, evidence_ready, open_evidence
from companion_tui.search.models.onnx_file import GRAPH, TENSORS
from companion_tui.search.models.pinned import EVIDENCE, RERANKER
from tests.support.small_download import FILES, small_download


@pytest.fixture
def hub(monkeypatch):
    with small_download(monkeypatch) as hub:
        yield hub


def flip_a_byte(path, *, unseen=False):
    before = path.stat()
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns + (0 if unseen else 10**9)))


def evidence_check(run):
    checks = json.loads(run("doctor", "--json").stdout)["checks"]
    return next(check for check in checks if check["name"] == "Evidence models")


def test_without_them_the_error_gives_the_command_and_the_size(run):
    assert not evidence_ready()
    with pytest.raises(ServiceError, match=r"companion models download evidence` \(493 MB\)"):
        open_evidence()
    assert evidence_check(run)["state"] == "absent"


@pytest.mark.parametrize("name", ["evidence", "multilingual"])
def test_offline_nothing_is_fetched_and_the_way_by_hand_is_given(run, name):
    result = run("models", "download", name)
    assert result.exit_code == 3
    assert "COMPANION_OFFLINE" in result.stderr
    assert "by hand" in result.stderr


def test_they_are_downloaded_once_and_can_be_removed(hub, run):
    assert "3 MB" in run("models", "download", "evidence").stderr
    assert run("models", "download", "evidence").exit_code == 0
    assert hub.asked == [("tokenizer.json", 0), ("model.onnx", 0)]
    assert evidence_ready((hub.model,))
    run("models", "remove", "evidence")
    assert not evidence_ready((hub.model,))


def test_a_mirror_spares_the_network(hub, run, tmp_path, monkeypatch):
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)
    monkeypatch.setenv("COMPANION_MIRROR", str(tmp_path))
    run("models", "download", "evidence")
    assert evidence_ready((hub.model,))
    assert hub.asked == []


@pytest.mark.parametrize(
    "damage", [lambda path: path.write_bytes(b"cut"), lambda path: flip_a_byte(path, unseen=True)]
)
def test_only_the_damaged_file_is_fetched_again(hub, run, damage):
    run("models", "download", "evidence")
    path = store.checked_path(hub.model, hub.model.weights)
    damage(path)
    with pytest.raises(ServiceError, match="damaged"):
        store.verify((hub.model,))
    run("models", "download", "evidence")
    assert hub.asked[2:] == [("model.onnx", 0)]
    assert path.read_bytes() == FILES["model.onnx"]


def test_damage_found_in_use_downloads_nothing_and_renews_the_offer(hub, run):
    run("models", "download", "evidence")
    flip_a_byte(store.checked_path(hub.model, hub.model.weights))
    with pytest.raises(ServiceError, match=r"damaged.*companion models download evidence"):
        store.checked_path(hub.model, hub.model.weights)
    assert not evidence_ready((hub.model,))
    assert len(hub.asked) == 2


def test_doctor_tells_damaged_from_absent(run):
    store.models_dir().mkdir(parents=True)
    for model in EVIDENCE:
        for file in model.files:
            store.path_of(file).write_bytes(b"cut")
    check = evidence_check(run)
    assert check["state"] == "broken"
    assert "damaged" in check["detail"]


@pytest.mark.real_model
def test_doctor_tries_the_real_ones(evidence_models, run):
    assert evidence_check(run)["state"] == "ok"


@pytest.mark.real_model
def test_a_damaged_graph_is_built_again(evidence_models, evidence_folder, monkeypatch, tmp_path):
    expected = evidence_models.rerank("Was it wet?", ["It rained."])
    monkeypatch.setenv("COMPANION_MODELS", str(tmp_path))
    monkeypatch.setenv("COMPANION_MIRROR", str(evidence_folder))
    store.download((RERANKER,))
    for name in (TENSORS, GRAPH):
        flip_a_byte(path := store.prepared(RERANKER) / name, unseen=True)
        damaged = path.read_bytes()
        assert EvidenceModels().rerank("Was it wet?", ["It rained."]) == expected
        assert path.read_bytes() != damaged
    store.remove((RERANKER,))


@pytest.mark.real_model
def test_opening_the_app_loads_no_model(evidence_models):
    script = """
import asyncio, sys
from companion_tui.persona.registry import open_persona
from companion_tui.search.models.evidence import open_evidence
from tests.support.tui import running, settled, until

async def main():
    open_evidence().identity
    async with running(lambda app: app.open_persona(open_persona("nora"))) as pilot:
        await until(pilot, "Nora")
        await settled(pilot)

asyncio.run(main())
print(sorted({"onnxruntime", "tokenizers"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
