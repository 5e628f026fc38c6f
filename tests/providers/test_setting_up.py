"""`doctor`, `models`, and pasting without a terminal."""

import json
import tomllib

from companion_tui.providers import prices
from companion_tui.providers.discovery import LOCAL_SERVERS
from companion_tui.providers.served.endpoint import USUAL_ADDRESSES
from tests.support.personas import letter
from tests.support.servers import KEYS, Fail, Say

PASTE = ["--model", "paste", "--allow-remote"]


def checks_in(result):
    return {check["name"]: check for check in json.loads(result.stdout)["checks"]}


def test_ask_shows_tokens_cache_use_and_a_known_cost(serve, run):
    server = serve(Say("Good day.", prompt_tokens=4_000, cached_tokens=3_000))
    with prices.start_own_table().open("a") as table:
        table.write('"openai:mine" = { input = 10, output = 0, cache_read = 1 }\n')
    result = run("ask", "nora", "Well?", "--model", "openai:mine", "--base-url", server.url)
    assert "4,000 sent (3,000 from the cache)" in result.stderr
    assert "about $0.013" in result.stderr


def test_servers_are_looked_for_only_on_request(serve, run, monkeypatch):
    ollama, other = serve(pages={"/v1/models": {"data": [{"id": "small:3b"}]}}), serve(hosted=True)
    for kind in LOCAL_SERVERS:
        monkeypatch.setitem(USUAL_ADDRESSES, kind, (ollama if kind == "ollama" else other).url)
    quiet = run("doctor").output + run("models").output
    assert ollama.traffic == other.traffic == []
    assert "key in environment" in quiet and not any(key in quiet for key in KEYS.values())
    assert checks_in(run("doctor", "--servers", "--json"))["Local servers"]["detail"] == (
        "ollama:small:3b"
    )
    assert "ollama:small:3b" in run("models", "--servers").stdout
    assert run("models", "list", ollama.url).stdout == "openai:small:3b\n"


def test_doctor_names_what_is_broken_and_how_to_mend_it(run, home, make_persona):
    (make_persona(letter("1900", "Text")).folder / "documents" / "1.txt").unlink()
    (home / "config").mkdir(exist_ok=True)
    (home / "config" / "prices.toml").write_text("[model")
    checks = checks_in(run("doctor", "--json"))
    assert {name for name, c in checks.items() if c["state"] == "broken"} == {"Settings", "writer"}
    assert "prices.toml" in checks["Settings"]["detail"]
    assert "ANTHROPIC_API_KEY" in checks["anthropic:ID"]["mend"]


def test_doctor_tries_a_named_model(serve, run):
    server = serve(Fail(401), "Good day.")
    failed = run("doctor", *server.options())
    assert failed.exit_code == 3 and "did not accept the key" in " ".join(failed.stdout.split())
    assert "4,096" in checks_in(run("doctor", "--json", *server.options()))["Connection"]["detail"]


def test_a_local_model_is_never_downloaded_unasked(run, home):
    result = run("ask", "nora", "Well?", "--model", "local")
    assert result.exit_code == 3 and not (home / "data" / "downloads").exists()
    assert "the local extra" in result.stderr or "GB of memory" in result.stderr


def test_paste_works_in_two_steps_and_is_checked_like_any_reply(run, make_persona, tmp_path):
    writer = make_persona(letter("1900", "The roof held through all the winter storms."))
    visit, prompt, reply = (tmp_path / name for name in ("visit.toml", "prompt.txt", "reply.txt"))
    options = [*PASTE, "--save", visit, "--prompt-file", prompt]
    assert run("ask", writer.folder, "The roof?", *options).exit_code == 0
    assert "winter storms" in prompt.read_text() and not visit.exists()

    said = "I wrote “The roof held through all the winter storms.” That was before 1950."
    reply.write_text(said, encoding="utf-16")
    other = run("ask", writer.folder, "The walls?", *options, "--reply-file", reply)
    assert other.exit_code == 3 and "prompt has changed" in other.stderr
    assert run("ask", writer.folder, "The roof?", *options, "--reply-file", reply).exit_code == 0
    turn = tomllib.loads(visit.read_text())["turn"][-1]
    assert (turn["reply"], turn["model"], turn["citation"][0]["status"]) == (said, "paste", "exact")
    assert any("1950" in flag["text"] for flag in turn["flag"])


def test_paste_needs_consent_and_uses_the_standard_streams(run):
    refused = run("ask", "nora", "Well?", "--model", "paste")
    assert (refused.exit_code, refused.stdout) == (2, "")
    prompt = run("ask", "nora", "Well?", *PASTE).stdout
    second = ["ask", "nora", "Well?", *PASTE, "--reply-file", "-", "--json"]
    assert json.loads(run(*second, stdin="Well enough.").stdout)["reply"] == "Well enough."
    assert "the prompt itself" in run(*second, stdin=prompt).stderr
