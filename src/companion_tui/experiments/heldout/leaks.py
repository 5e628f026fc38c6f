"""Seven words in a row, shared between an answer and something that a model is given."""

from collections.abc import Iterable, Iterator, Mapping

from companion_tui.audit.words import keys_of

RUN = 7
Run = tuple[str, ...]


def _runs(text: str) -> Iterator[Run]:
    words = keys_of(text)
    return zip(*(words[start:] for start in range(RUN)), strict=False)


def shared_run(one: str, other: str) -> str:
    """The first run that both have, or nothing."""
    theirs = set(_runs(other))
    return next((" ".join(run) for run in _runs(one) if run in theirs), "")


def find_leaks(
    passages: Mapping[str, str], given: Iterable[tuple[str, str]]
) -> dict[str, list[str]]:
    """For each passage by key, where it shows in the named texts that are `given`."""
    owners: dict[Run, list[str]] = {}
    for key, passage in passages.items():
        for run in _runs(passage):
            owners.setdefault(run, []).append(key)
    found: dict[str, dict[str, str]] = {key: {} for key in passages}
    for name, text in given:
        for run in filter(owners.__contains__, _runs(text)):
            for key in owners[run]:
                found[key].setdefault(name, f"{name}: “{' '.join(run)}”")
    return {key: list(places.values()) for key, places in found.items()}
