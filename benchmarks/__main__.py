"""Run the benchmarks, each in a process of its own, and print rows for docs/benchmarks.md.

python -m benchmarks              all that need no language model
python -m benchmarks --models     those that do as well; slow without a graphics card
python -m benchmarks NAME...      only these
"""

import subprocess
import sys

WITHOUT_MODELS = [
    *("terminal", "screen", "catalog", "turns", "searching", "importing"),
    *("splitting", "retrieval", "caching", "audit", "lexicon", "evidence", "claims"),
]
WITH_MODELS = ["local_model"]


def main(arguments: list[str]) -> int:
    names = WITHOUT_MODELS + WITH_MODELS if arguments == ["--models"] else arguments
    if any(name.startswith("-") for name in names):
        sys.exit(__doc__)
    failures = 0
    for name in names or WITHOUT_MODELS:
        print(f"\n## {name}\n\n| What | Measured | Target |\n| --- | --- | --- |", flush=True)
        failures += subprocess.call([sys.executable, "-m", f"benchmarks.{name}"]) != 0
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
