import pytest

from tests.durability.fuzzing import PARSERS, fuzz, read
from tests.support.faults import LONG, Caps, needs_posix, suffer

ROUNDS = 5000 if LONG else 60


@needs_posix
@pytest.mark.parametrize("name", PARSERS)
def test_spoiled_input_is_read_or_plainly_refused_within_the_caps(name):
    outcome = suffer(Caps(cpu_seconds=ROUNDS // 3, more_megabytes=1000), fuzz, name, ROUNDS)
    assert outcome.exit_code == 0, f"{outcome.notes[-1:]}\n{outcome.error or 'It passed a cap.'}"
    assert len(outcome.notes) == ROUNDS


REPETITIOUS = {
    "sentences": "." * 300_000 + "a",
    "model's JSON": '{"facts": ["' + '\\"' * 100_000,
    "html": "<p>" + "<s" * 100_000,
    "splitter": "Dear Edith,\n\n" + "a\n" * 60_000,
    "audit": "History has shown that the internet " * 4000,
}


@needs_posix
@pytest.mark.parametrize("name", REPETITIOUS)
def test_long_repetition_stays_within_the_caps(name):
    outcome = suffer(Caps(cpu_seconds=20, more_megabytes=1000), read, name, REPETITIOUS[name])
    assert outcome.exit_code == 0, outcome.error or "It passed a cap."
