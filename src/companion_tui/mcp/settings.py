"""The lines that tell a chat app how to start Companion."""

import json
import os
import sys
from collections.abc import Sequence

from companion_tui.base.text import slug
from companion_tui.dates.anchor import Anchor
from companion_tui.persona.persona import Persona

# A chat app starts us with almost none of the user's environment.
_PASSED_ON = (
    "COMPANION_HOME", "COMPANION_MODELS", "COMPANION_MIRROR", "COMPANION_OFFLINE",
    "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME",
)  # fmt: skip


def settings_lines(persona: Persona, anchor: Anchor, options: Sequence[str] = ()) -> str:
    """JSON, in the `mcpServers` form that most chat apps read."""
    when = anchor.moment or str(anchor.day)
    arguments = ["-m", "companion_tui", "mcp", persona.reference, "--at", when, *options]
    entry: dict[str, object] = {"command": sys.executable, "args": arguments}
    if environment := {name: os.environ[name] for name in _PASSED_ON if os.environ.get(name)}:
        entry["env"] = environment
    # The chat app shows this name to its model, and may take only ASCII.
    name = slug(persona.name_at(anchor), 24).encode("ascii", "ignore").decode().strip("-")
    fields = ",\n".join(f'      "{key}": {json.dumps(value)}' for key, value in entry.items())
    named = f'    "{name or "companion"}-{anchor.day}": {{'
    return "\n".join(["{", '  "mcpServers": {', named, fields, "    }", "  }", "}"])
