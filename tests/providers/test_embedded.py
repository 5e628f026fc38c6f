"""The embedded server, with a real model."""

import asyncio
import contextlib
import subprocess
import sys
import time
from pathlib import Path

import httpx2
import msgspec
import pytest

from companion_tui.base.errors import InputError, ServiceError
from companion_tui.base.extras import has_extra
from companion_tui.prompt.structured import ask_json
from companion_tui.providers.choice import ModelChoice, connect
from companion_tui.providers.local import gguf_file, named
from companion_tui.providers.local.server import EmbeddedServer
from companion_tui.providers.request import DocumentBlock
from tests.support.asking import request
from tests.support.downloaded import lasting_home

needs_extra = pytest.mark.skipif(not has_extra("local"), reason="the local extra is not installed")
real_model = pytest.mark.real_model
LETTER = DocumentBlock(
    "document", "To a cousin", "1900", "The roof held all winter. " * 40, "letter-1"
)


@pytest.fixture(scope="session")
def weights():
    with lasting_home():
        return named.download(named.named_model("smollm2-135m"))


@pytest.fixture
async def local(weights):
    model = connect(ModelChoice(f"local:{weights}", context_tokens=1024))
    yield model
    await model.aclose()


@real_model
@needs_extra
async def test_a_real_model_answers_through_both_sdks(local):
    server = await local.start()
    address = await asyncio.to_thread(server.address)
    for kind in ("openai", "anthropic"):
        model = connect(ModelChoice(f"{kind}:smollm2", address))
        assert "did not accept the key" in (await model.complete(request())).ended.problem
        model.given_key = server.key
        model.call.extras = {"temperature": 0}
        assert await model.context_tokens() == 1024
        asked = request(LETTER, "Unrelated question: what is the capital of France?", max_tokens=16)
        reply = await model.complete(asked)
        assert "Paris" in reply.text
        assert reply.ended.usage.input_tokens > 240 and not reply.ended.prompt_cut
        assert "too long" in (await model.complete(request("word " * 2000))).ended.problem
    assert httpx2.get(f"{address}/props", trust_env=False).status_code == 401
    assert server.key not in " ".join(server.process.args)


@real_model
@needs_extra
async def test_it_starts_on_first_use_keeps_the_prefix_warm_and_restarts(local):
    class Answer(msgspec.Struct):
        held: bool

    assert local.server is None
    await local.complete(request(LETTER, "Did it hold?", max_tokens=2))
    usage = (await local.complete(request(LETTER, "And then?", max_tokens=2))).ended.usage
    assert usage.cache_read_tokens > 0.9 * usage.input_tokens
    local.server.process.kill()
    local.server.process.wait()
    assert isinstance(await ask_json(local, request("Did the roof hold?"), Answer), Answer)
    process = local.server.process
    await local.aclose()
    assert process.poll() is not None


_CRASHING_APP = """
import pathlib, sys
from companion_tui.providers.local.server import EmbeddedServer
server = EmbeddedServer(pathlib.Path(sys.argv[1]), 512)
server.address()
print(server.process.pid, flush=True)
sys.stdin.read()
"""


@real_model
@needs_extra
@pytest.mark.skipif(not Path("/proc/self").exists(), reason="there is no /proc to watch")
def test_the_server_does_not_outlive_a_crash(weights):
    def is_alive():
        with contextlib.suppress(OSError):
            return "zombie" not in status.read_text()
        return False

    pipe = subprocess.PIPE
    command = [sys.executable, "-c", _CRASHING_APP, weights]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe) as app:
        status = Path(f"/proc/{int(app.stdout.readline())}/status")
        assert is_alive()
        app.kill()
    deadline = time.monotonic() + 20
    while is_alive() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_alive()


@needs_extra
async def test_a_damaged_model_file_is_explained(tmp_path):
    (path := tmp_path / "half.gguf").write_bytes(b"GGUF\x03\0\0\0" + b"\x01" * 9)
    model = connect(ModelChoice(f"local:{path}"))
    assert "half.gguf could not be loaded" in (await model.complete(request())).ended.problem
    await model.aclose()
    path.write_text("<html>")
    with pytest.raises(InputError, match="not a GGUF"):
        gguf_file.describe(path)


def test_a_chat_template_is_not_allowed_to_tell_the_date():
    from jinja2 import Template

    template = (
        '{{- "Cutting Knowledge Date: December 2023\\n" }}\n'
        '{{- "Today Date: " ~ today ~ "\\n" -}}\n'
        "{{- system }}"
    )
    shown = Template(gguf_file.without_dates(template)).render(today="2026", system="It is 1848.")
    assert shown == "It is 1848."


def test_a_server_that_never_loads_is_stopped(tmp_path, monkeypatch):
    start, stuck = subprocess.Popen, [sys.executable, "-c", "import sys; sys.stdin.read()"]
    monkeypatch.setattr(subprocess, "Popen", lambda _, **options: start(stuck, **options))
    monkeypatch.setenv("COMPANION_TIMEOUT", "0.2")
    server = EmbeddedServer(tmp_path / "stuck.gguf", 1024)
    with pytest.raises(ServiceError, match="had not loaded after"):
        server.address()
    assert not server.is_running
    server.stop()
