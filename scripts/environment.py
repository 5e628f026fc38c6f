"""Make `.venv` from the locked versions if needed, then run the app or the tests in it.

python scripts/environment.py run [ARGUMENTS]     companion
python scripts/environment.py test [ARGUMENTS]    pytest
python scripts/environment.py add EXTRA...        install local, mcp or ocr
python scripts/environment.py lock                lock versions anew (needs uv)
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LOCKS = {"run": ROOT / "requirements/run.txt", "test": ROOT / "requirements/test.txt"}


def succeeds(*command: object) -> bool:
    """Installers write to stderr, so that the app's own output can be piped."""
    return subprocess.call([str(part) for part in command], cwd=ROOT, stdout=sys.stderr) == 0


def with_uv(*arguments: object) -> bool:
    uv = shutil.which("uv")
    return uv is not None and succeeds(uv, "--quiet", *arguments)


def install(*arguments: object) -> None:
    if not (
        with_uv("pip", "install", "--python", PYTHON, *arguments)
        or (
            succeeds(PYTHON, "-c", "import ensurepip; ensurepip.bootstrap()")
            and succeeds(PYTHON, "-m", "pip", "install", "--quiet", *arguments)
        )
    ):
        sys.exit("The libraries could not be installed. Check the connection and run this again.")


def prepare(purpose: str) -> None:
    described = LOCKS[purpose].read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    stamp = VENV / f"ready-{hashlib.sha256(described).hexdigest()[:16]}"
    if stamp.exists() and PYTHON.exists():
        return
    print("Setting up .venv. This happens once.", file=sys.stderr)
    is_recent = sys.version_info >= (3, 11)
    if not (
        PYTHON.exists()
        or with_uv("venv", "--clear", "--python", sys.executable if is_recent else "3.11", VENV)
        or (is_recent and succeeds(sys.executable, "-m", "venv", "--clear", VENV))
    ):
        sys.exit("Companion needs Python 3.11 or later, with its venv module. Install that first.")
    install("--requirement", LOCKS[purpose])
    install("--no-deps", "--editable", ".")
    stamp.touch()


def lock() -> None:
    compile_ = ["pip", "compile", "pyproject.toml", "--universal", "--python-version", "3.11"]
    compile_ += ["--no-header", "--no-annotate"]
    if not (
        with_uv(*compile_, "--all-extras", "--group", "dev", "-o", LOCKS["test"])
        and with_uv(*compile_, "--constraint", LOCKS["test"], "-o", LOCKS["run"])
    ):
        sys.exit("Locking failed. It needs uv and a connection.")


def main(purpose: str = "", *arguments: str) -> None:
    if purpose in LOCKS:
        prepare(purpose)
        command = [str(PYTHON), "-m", "companion_tui" if purpose == "run" else "pytest", *arguments]
        if purpose == "test":
            os.chdir(ROOT)
            command += [] if arguments else ["--numprocesses", "auto", "--dist", "loadfile"]
        if os.name == "nt":
            sys.exit(subprocess.call(command))
        os.execv(PYTHON, command)
    elif purpose == "add" and arguments:
        prepare("run")
        install("--constraint", LOCKS["test"], "--editable", f".[{','.join(arguments)}]")
    elif purpose == "lock":
        lock()
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])
