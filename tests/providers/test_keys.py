import pytest

from companion_tui.providers.served.endpoint import Endpoint
from tests.support.asking import files_in, reply_from, use_memory_keyring
from tests.support.servers import KEYS, Fail, Say

both_wires = pytest.mark.parametrize("kind", ["anthropic", "openai"])
OWN_KEY = "key-for-this-server-alone"


def everything_heard(server):
    return str([(request.headers, request.content) for request in server.traffic])


@both_wires
async def test_a_providers_key_goes_to_that_provider_alone(serve, kind, monkeypatch):
    hosted, other = serve(hosted=True), serve()
    for name in ("ANTHROPIC_AUTH_TOKEN", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "secret-thing")
    monkeypatch.setenv(
        f"{kind.upper()}_CUSTOM_HEADERS", "Authorization: secret-thing\nX-Gate: secret-thing"
    )
    assert (await reply_from(other, kind)).is_sound
    assert not any(secret in everything_heard(other) for secret in [*KEYS.values(), "secret-thing"])
    await reply_from(hosted, kind)
    assert [name for name, key in KEYS.items() if key in everything_heard(hosted)] == [kind]


@both_wires
async def test_the_environment_cannot_redirect_a_request(serve, kind, monkeypatch):
    hosted, other = serve(hosted=True), serve()
    for name in (f"{kind.upper()}_BASE_URL", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, other.url)
    assert (await reply_from(hosted, kind)).is_sound
    assert other.traffic == []


@both_wires
async def test_a_redirect_is_not_followed(serve, kind):
    other = serve()
    server = serve(Fail(307, headers={"location": f"{other.url}/v1/messages"}))
    assert "redirected" in (await reply_from(server, kind)).ended.problem
    assert other.traffic == []


async def test_another_server_gets_the_key_named_for_its_address(serve, monkeypatch):
    server, other = serve(Fail(401), "Good day."), serve()
    name = Endpoint.named(server.url).key_name
    assert name in (await reply_from(server)).ended.problem
    monkeypatch.setenv(name, OWN_KEY)
    await reply_from(server)
    await reply_from(other)
    assert server.requests[-1].headers["authorization"] == f"Bearer {OWN_KEY}"
    assert OWN_KEY not in everything_heard(other)


@both_wires
def test_a_key_that_is_echoed_reaches_no_output_or_file(serve, run, home, tmp_path, kind):
    key = KEYS[kind]
    echoes = [Fail(400, f"{'x' * 285} {key}"), Fail(401, key[:20]), Say([f"Is {key[:9]}", key[9:]])]
    server, shown = serve(*echoes, hosted=True), ""
    for _ in echoes:
        options = ["--save", tmp_path / "visit.toml", "--allow-remote", *server.options(kind)]
        shown += run("ask", "nora", "Well?", *options).output
    assert "Is [key removed]" in shown
    assert key[:12] not in shown and key[:12].encode() not in files_in(home, tmp_path)


@pytest.mark.parametrize(("key", "words"), [("", "no key"), ("sk-one two", "Copy it again")])
async def test_a_missing_or_mangled_key_is_explained(serve, monkeypatch, key, words):
    server = serve(hosted=True)
    monkeypatch.setenv("OPENAI_API_KEY", key)
    problem = (await reply_from(server)).ended.problem
    assert words in problem and "OPENAI_API_KEY" in problem and "sk-" not in problem
    assert server.traffic == []


def test_a_key_is_kept_in_the_keyring_and_in_no_file(serve, run, home, monkeypatch):
    held, server = use_memory_keyring(monkeypatch), serve()
    assert run("models", "key", server.url, stdin=OWN_KEY + "\n").exit_code == 0
    run("ask", "nora", "Well?", *server.options())
    assert OWN_KEY in everything_heard(server) and OWN_KEY.encode() not in files_in(home)
    run("models", "key", server.url, "--forget")
    assert held == {}


def test_without_a_keyring_the_variable_is_named(run):
    result = run("models", "key", "anthropic", stdin=OWN_KEY)
    assert result.exit_code == 2 and "ANTHROPIC_API_KEY" in result.stderr
