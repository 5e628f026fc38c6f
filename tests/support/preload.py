"""What the server in `faults.py` loads once, so that its children need not."""

import gc
import pkgutil
from contextlib import suppress
from importlib import import_module

import companion_tui
from companion_tui.audit.auditor import warm

_NOT_NEEDED = (
    "companion_tui.tui",
    "companion_tui.__main__",
    "companion_tui.providers.local",
    "companion_tui.mcp",
)

for module in pkgutil.walk_packages(companion_tui.__path__, "companion_tui."):
    if not module.name.startswith(_NOT_NEEDED):
        with suppress(ImportError):  # an extra that is not installed
            import_module(module.name)
for library in ("filelock", "tomlkit", "openai.resources", "jinja2"):
    import_module(library)
warm()
gc.freeze()
