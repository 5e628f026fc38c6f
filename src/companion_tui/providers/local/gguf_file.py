"""Two facts from a GGUF file. The `gguf` reader would take seconds over the vocabulary."""

import mmap
import re
import struct
from pathlib import Path

from companion_tui.base.errors import InputError
from companion_tui.base.files import explained

_HEADER_BYTES = 64 * 2**20
_CONTEXT_LENGTH = re.compile(rb"\.context_length\x04\0\0\0(.{4})", re.DOTALL)
_CHAT_TEMPLATE = re.compile(rb"tokenizer\.chat_template\x08\0\0\0(.{8})", re.DOTALL)
_TELLS_THE_DATE = re.compile(
    r"""\{\{-?\s*["'](?:Cutting Knowledge|Knowledge Cutoff|Today|Current) ?(?:Date)?:.*?\}\}""",
    re.IGNORECASE,
)


def without_dates(template: str) -> str:
    """Chat templates like to tell the model today's date, and the persona has its own today."""
    return _TELLS_THE_DATE.sub("{{- '' -}}", template)


def describe(path: Path) -> tuple[int, str]:
    """The context length that the model was trained for, and its chat template."""
    with explained("read", path), path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise InputError(f"{path} is not a GGUF model file.", "Choose a file ending in .gguf.")
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            header = content[:_HEADER_BYTES]
    length, template = _CONTEXT_LENGTH.search(header), _CHAT_TEMPLATE.search(header)
    text = header[template.end() :][: struct.unpack("<Q", template[1])[0]] if template else b""
    return struct.unpack("<I", length[1])[0] if length else 0, text.decode("utf-8", "replace")
