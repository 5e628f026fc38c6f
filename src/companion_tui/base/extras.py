"""How to get an optional part. Companion is not on PyPI: it is installed from its own folder."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

Extra = Literal["local", "mcp", "ocr"]
_MODULES: dict[Extra, tuple[str, ...]] = {
    "local": ("xllamacpp", "gguf", "numpy"),
    "mcp": ("mcp",),
    "ocr": ("rapidocr", "onnxruntime"),
}


def has_extra(extra: Extra) -> bool:
    return all(map(find_spec, _MODULES[extra]))


def _install_command(extra: Extra) -> str:
    environment = Path(sys.prefix)
    if (environment.parent / "scripts" / "environment.py").is_file():
        return f"python scripts/environment.py add {extra}"
    # pipx and uv make the environment anew, so the extras that it has must be named again.
    wanted = ",".join(name for name in _MODULES if name == extra or has_extra(name))
    if (environment / "pipx_metadata.json").is_file():
        return f'pipx install --force ".[{wanted}]"'
    if (environment / "uv-receipt.toml").is_file():
        return f'uv tool install --force ".[{wanted}]"'
    return f'pip install ".[{extra}]"'


def install_advice(extra: Extra) -> str:
    """A sentence with the one command that suits the way in which this copy was installed."""
    return f"To add the {extra} extra, run `{_install_command(extra)}` in Companion's folder."
