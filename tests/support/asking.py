"""Small requests, and a keyring that lives in memory."""

import keyring.backend

from companion_tui.providers.choice import connect
from companion_tui.providers.request import Message, Origin, Request


def request(*parts, persona=None, documents=None, system="Be yourself.", **fields):
    sent = persona.catalog.documents if persona and documents is None else documents
    origins = (Origin(persona, tuple(sent)),) if persona else ()
    return Request(system, (Message("user", parts or ("How are you?",)),), origins, **fields)


async def reply_from(server, kind="openai", asked=None):
    return await connect(server.choice(kind, allow_remote=True)).complete(asked or request())


class MemoryKeyring(keyring.backend.KeyringBackend):
    priority = 1

    def __init__(self):
        super().__init__()
        self.held = {}

    def get_password(self, service, username):
        return self.held.get(username)

    def set_password(self, service, username, password):
        self.held[username] = password

    def delete_password(self, service, username):
        del self.held[username]


def use_memory_keyring(monkeypatch):
    monkeypatch.setattr("keyring.core._keyring_backend", ring := MemoryKeyring())
    return ring.held


def files_in(*folders):
    return b"".join(p.read_bytes() for folder in folders for p in folder.rglob("*") if p.is_file())
