"""What every benchmark needs: the test data, a scratch home, and a fair stopwatch."""

import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

SHARED = Path(__file__).parents[2] / "shared"


@contextmanager
def scratch_home() -> Iterator[Path]:
    """An empty `COMPANION_HOME` with no keys, and the test data as the mirror."""
    if not SHARED.is_dir():
        sys.exit("The benchmarks need the test data beside the project, in ../shared.")
    before = dict(os.environ)
    with tempfile.TemporaryDirectory() as folder:
        for name in before:
            if name.startswith(("ANTHROPIC_", "OPENAI_")):
                del os.environ[name]
        os.environ.update(COMPANION_HOME=folder, COMPANION_MIRROR=str(SHARED / "corpora"))
        try:
            yield Path(folder)
        finally:
            os.environ.clear()
            os.environ.update(before)


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The least CPU time of several runs, which a busy machine disturbs least."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


def report(what: str, figure: str, target: str = "") -> None:
    """One row of the table in docs/benchmarks.md."""
    print(f"| {what} | {figure} | {target} |", flush=True)
