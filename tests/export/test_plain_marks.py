"""Gutenberg's marks are drawn as what they stand for, and the stored text keeps them."""

import re

import pytest

from companion_tui.base.plain_marks import read_marks, without_marks
from companion_tui.encounter.transcript import LabelPlan
from companion_tui.export.html import to_html
from companion_tui.export.label import Label
from companion_tui.export.label_files import label_html
from companion_tui.export.publication import Publication
from tests.support.desk import at_desk, last_reply, lit_words
from tests.support.encounters import converse
from tests.support.models import ScriptedModel
from tests.support.personas import letter
from tests.support.tui import until, words_in

WRITTEN = "I _do not care. Not_ a bit--so M^rs Ackroyd may keep the hens"
SHOWN = "I do not care. Not a bit—so Mrs Ackroyd may keep the hens"


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (WRITTEN, SHOWN),
        ("of a pair_, cut", "of a pair, cut"),
        ("Mr. B---- on the 1^st of Nov^{r}.", "Mr. B—— on the 1st of Novr."),
        *((same, same) for same in ("B____ and a_b", "2^n ^ 10^6", "* * *", "-" * 9, "use --at")),
    ],
)
def test_marks_are_read_and_the_length_is_kept(written, shown):
    assert without_marks(written) == shown
    assert len(read_marks(written).text) == len(written)


@pytest.fixture
def quoting(make_persona, tmp_path):
    persona = make_persona(letter("1941", f"_Sunday_--{WRITTEN}."))
    model = ScriptedModel(f"I wrote, “{WRITTEN}.”")
    return converse(persona, tmp_path / "a.toml", ("1945", "The hens?"), model=model)


def test_published_pages_are_typeset_and_say_once_that_they_quote_as_written(quoting):
    label = label_html(Label(quoting, LabelPlan(keep=["1"])))
    for page in (label, to_html(Publication(quoting, quoting.transcript.turns))):
        words = re.sub(r"<sup>.*?</sup>|<[^>]*>", "", page.partition("<body")[2])
        assert SHOWN in words and not re.search(r"_|\^|--", words)
        assert words.count("quoted as written") == 1
    assert WRITTEN in quoting.path.read_text("utf-8")


async def test_the_reply_and_its_source_are_typeset_on_screen(quoting):
    async with at_desk(quoting.path, size=(160, 48)) as pilot:
        await until(pilot, lambda: SHOWN in words_in(last_reply(pilot)))
        await until(
            pilot, lambda: f"Sunday—{SHOWN}" in words_in(pilot.app.screen.panes.sources.view)
        )
        assert lit_words(pilot).rstrip(".") == WRITTEN
