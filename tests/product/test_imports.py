"""Heavy libraries load only when they are needed."""

import subprocess
import sys

import pytest

HEAVY = {"anthropic", "openai", "httpx2", "textual", "pypdf", "pypdfium2", "keyring", "PIL"}
RUN = """
import sys
from companion_tui.cli.root import companion
companion.main(sys.argv[1:], standalone_mode=False)
print("\\n", *sys.modules)
"""


@pytest.mark.parametrize("arguments", [["--help"], ["ask", "nora", "What of the war?"]])
def test_a_command_loads_no_library_that_it_does_not_use(arguments):
    ran = subprocess.run([sys.executable, "-c", RUN, *arguments], capture_output=True, check=True)
    loaded = set(ran.stdout.decode().splitlines()[-1].split())
    assert "click" in loaded and not loaded & HEAVY
