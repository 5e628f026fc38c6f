"""Real browsers. A test skips where its browser is not installed."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest


@contextmanager
def chromium():
    """While it is open this thread has a running event loop, so `asyncio.run` needs another."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        offline = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = playwright.chromium.launch(executable_path=program, args=offline)
        yield browser
        browser.close()


@contextmanager
def watched(browser):
    """A context with its own storage. It fails if a page fetches anything, or a script breaks."""
    trouble, local = [], ("file:", "blob:", "data:")
    context = browser.new_context(accept_downloads=True)
    context.on("request", lambda r: r.url.startswith(local) or trouble.append(r.url))
    context.on("weberror", lambda found: trouble.append(found.error))
    context.on("dialog", lambda d: (d.type == "alert" and trouble.append(d.message), d.accept()))
    yield context
    context.close()
    assert not trouble


_FIREFOX_SETTINGS = {
    "marionette.port": 0,  # any that is free, which it then writes in the profile
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
}


class Marionette:
    """Enough of Firefox's remote protocol, in which a message is its length, a colon and JSON."""

    def __init__(self, connection):
        self._stream = connection.makefile("rwb")
        self._receive()
        self.send("WebDriver:NewSession")
        # Under automation all files share one origin. A historian's Firefox gives each its own.
        self.send("Marionette:SetContext", value="chrome")
        self.evaluate("Services.prefs.setBoolPref('security.fileuri.strict_origin_policy', true)")
        self.send("Marionette:SetContext", value="content")

    def _receive(self):
        size = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(size)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, command, parameters]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result

    def type(self, text):
        keys = text.replace("\n", "\ue007").replace("\x1b", "\ue00c")
        presses = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.send(
            "WebDriver:PerformActions", actions=[{"type": "key", "id": "k", "actions": presses}]
        )

    def evaluate(self, script):
        return self.send("WebDriver:ExecuteScript", script=f"return {script}", args=[])["value"]


@contextmanager
def firefox(profile):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("Firefox is not installed")
    profile.mkdir(exist_ok=True)
    settings = (f'user_pref("{k}", {json.dumps(v)});\n' for k, v in _FIREFOX_SETTINGS.items())
    (profile / "user.js").write_text("".join(settings))
    (port := profile / "MarionetteActivePort").unlink(missing_ok=True)
    command = [program, "--headless", "--marionette", "--remote-allow-system-access", "--no-remote"]
    command += ["--profile", profile]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + 120
        while not (port.exists() and port.read_text().strip()):
            assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
            time.sleep(0.1)
        with socket.create_connection(("127.0.0.1", int(port.read_text())), 120) as connection:
            yield (browser := Marionette(connection))
            browser.send("Marionette:Quit")
        process.wait(60)
    finally:
        process.kill()
        process.wait()
