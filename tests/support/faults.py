"""Running work in a child process that is killed, starved of disk, or capped.

Children are forked from a server that has the product loaded, so each costs milliseconds.
"""

import errno
import itertools
import multiprocessing
import os
import signal
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from companion_tui.base.errors import CompanionError

LONG = bool(os.environ.get("COMPANION_LONG_TESTS"))
needs_posix = pytest.mark.skipif(os.name != "posix", reason="it needs signals and resource limits")
_WRITING = os.O_WRONLY | os.O_RDWR


def _changes_the_disk(event, arguments):
    if event not in ("open", "os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.truncate"):
        return False
    if isinstance(arguments[0], int) or Path(os.fsdecode(arguments[0])).parent.name == "locks":
        return False  # a lock dies with its holder
    if event == "open":
        return bool(arguments[2] & _WRITING)
    return os.path.lexists(arguments[0]) != (event == "os.mkdir")


@dataclass
class Kill:
    """SIGKILL at the nth point where the disk is in a new state. With 0, only count them.

    Those are just after a file is opened for writing, and so emptied, and just before anything is
    renamed, removed or made. Between them, nothing changes but the content of an open file.
    """

    nth: int
    calls: int = 0
    struck: bool = False

    def arm(self):
        points = itertools.count(1)

        def point():
            self.calls = next(points)
            if self.calls == self.nth:
                os.kill(os.getpid(), signal.SIGKILL)

        def opened(*profile_event):
            sys.setprofile(None)  # left on, it would slow the work several times over
            point()

        def watch(event, arguments):
            if _changes_the_disk(event, arguments):
                if event == "open":
                    sys.setprofile(opened)  # it is first called once the file is open
                else:
                    point()

        sys.addaudithook(watch)


@dataclass
class FullDisk:
    """The kernel cuts every write short at this size of file."""

    size: int

    def arm(self):
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (self.size, self.size))


@dataclass
class ReadOnly:
    """Refuses writes under a folder, which permissions cannot do when the tests run as root."""

    folder: Path

    def arm(self):
        def refuse(event, arguments):
            writes = event == "open" and arguments[2] & _WRITING
            changes = writes or event in ("os.mkdir", "os.rename", "os.remove")
            if changes and str(arguments[0]).startswith(str(self.folder)):
                raise OSError(errno.EROFS, os.strerror(errno.EROFS))

        sys.addaudithook(refuse)


@dataclass
class Caps:
    cpu_seconds: int
    more_megabytes: int

    def arm(self):
        import resource

        resource.setrlimit(resource.RLIMIT_CPU, (self.cpu_seconds, self.cpu_seconds + 1))
        if (statm := Path("/proc/self/statm")).exists():
            held = int(statm.read_text().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (held + self.more_megabytes * 2**20,) * 2)


@dataclass
class Outcome:
    exit_code: int  # minus the signal's number, if one ended it
    notes: list[str]  # what the work had reported by then
    error: str  # the message, or the traceback of an error that is not ours
    disk_calls: int


def _child(work, arguments, fault, environment, folder, pipe):
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    fault.arm()
    code, message = 0, ""
    try:
        work(pipe.send, *arguments)
    except CompanionError as error:
        code, message = error.exit_code, str(error)
    except BaseException:
        code, message = 70, traceback.format_exc()
    pipe.send((message, getattr(fault, "calls", 0)))
    os._exit(code)


def suffer(fault, work, *arguments):
    """Call `work(note, *arguments)` in a child. `note(text)` reaches us even if it then dies."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pytest", "tests.support.preload"])
    ours, theirs = context.Pipe(duplex=False)
    with TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.chdir(Path(__file__).parents[2])  # where the server finds `tests`
        child = context.Process(
            target=_child, args=(work, arguments, fault, dict(os.environ), folder, theirs)
        )
        child.start()
        theirs.close()
        notes, ending = [], ("", 0)
        while True:
            try:
                note = ours.recv()
            except (EOFError, OSError):
                break
            if isinstance(note, tuple):
                ending = note
            else:
                notes.append(note)
        child.join()
    return Outcome(child.exitcode, notes, *ending)
