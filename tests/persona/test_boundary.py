import asyncio
import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from companion_tui.archive.catalog import ROLES
from companion_tui.base.errors import InputError
from companion_tui.dates.historical import HistoricalDate
from companion_tui.encounter.encounter import Encounter
from companion_tui.persona.admission import admit
from companion_tui.persona.profile import Moment
from companion_tui.persona.registry import open_persona, persona_references
from companion_tui.prompt.configuration import Configuration
from tests.support.models import ScriptedModel, take_turn
from tests.support.personas import letter

# Each date with the last year that it may fall in, worked out apart from the code under test.
LAST_YEAR = {
    "1941-03-02": 1941, "1942": 1942, "1943-12-31": 1943, "1943~": 1944, "1943-24": 1944,
    "1942-12-30/1945-01-02": 1945, "194X": 1949, "1941/..": 9999, None: 9999,
}  # fmt: skip
folders = (f"writer-{number}" for number in itertools.count())


@settings(max_examples=40)
@given(
    letters=st.lists(
        st.tuples(st.sampled_from(list(LAST_YEAR)), st.sampled_from(ROLES)), max_size=6
    ),
    years=st.lists(st.integers(1940, 1950), min_size=1, max_size=3),
    context=st.sampled_from([2_000, 100_000]),
)
def test_nothing_of_a_withheld_document_reaches_any_request(make_persona, letters, years, context):
    persona = make_persona(
        *(
            letter(
                date,
                f"The harvest was poor, mark{n}text. " * 60,
                id=f"mark{n}id",
                title=f"mark{n}title",
                file_name=f"mark{n}file.txt",
                writer=f"mark{n}writer",
                note="markednote",
                role=role,
            )
            for n, (date, role) in enumerate(letters)
        ),
        folder=next(folders),
        died=HistoricalDate("1987"),
        description="markednote",
    )
    # The model repeats the marks that it is shown, so a leak through history would be seen too.
    model = ScriptedModel(
        lambda request: "Yes " + " ".join({w for w in request.as_text().split() if "mark" in w}),
        context=context,
    )
    encounter = Encounter.start(persona, persona.anchor(str(years[0])))
    for year in years:
        configuration = Configuration(persona, persona.anchor(str(year)), model, max_tokens=200)
        asyncio.run(take_turn(encounter, configuration, "How was the harvest?"))
        sent = model.requests[-1].as_text()
        assert "1987" not in sent and "markednote" not in sent
        for n, (date, role) in enumerate(letters):
            if LAST_YEAR[date] > year or role in ("biography", "editorial"):
                assert f"mark{n}" not in sent
            elif context > 2_000:
                assert f"mark{n}text" in sent


def test_vague_and_missing_dates_are_withheld_with_the_reason(make_persona):
    persona = make_persona(letter("1943", "One."), letter("1944", "Two."), letter(None, "Three."))
    admission = admit(persona, persona.anchor("1944-06-01"))
    assert [d.id for d in admission.documents] == ["letter-1"]
    assert (admission.admitted_count, admission.withheld_count) == (1, 2)
    assert [admission.verdict(d).reason for d in admission.withheld] == [
        "dated 1944, so it may be later",
        "undated, so it may be later",
    ]


def test_a_moment_sets_aside_older_letters_and_an_exception_is_recorded(make_persona):
    moment = Moment(
        id="war", title="War", anchor=HistoricalDate("1945"), since=HistoricalDate("1940")
    )
    persona = make_persona(
        letter("1938", "Before."),
        letter("1941", "During."),
        letter(None, "Undated.", exception="the postmark says 1942"),
        moments=[moment],
    )
    encounter = Encounter.start(persona, persona.anchor("war"))
    configuration = Configuration(persona, persona.anchor("war"), ScriptedModel())
    turn = asyncio.run(take_turn(encounter, configuration, "Well?"))
    assert turn.sent == ["letter-2", "letter-3"]
    assert encounter.transcript.receipts(turn)["letter-3"].exception == "the postmark says 1942"


def test_a_changed_original_is_refused_because_its_offsets_no_longer_hold(make_persona):
    persona = make_persona(letter("1943", "One."))
    (persona.folder / "documents/1.txt").write_text("A later letter. One.")
    with pytest.raises(InputError, match="has changed"):
        persona.text(persona.catalog.documents[0])


def test_work_on_a_bundled_persona_goes_to_the_users_folder(home):
    nora = open_persona("nora")
    shipped = (nora.bundled / "persona.toml").read_bytes()
    nora.save_profile(nora.profile.but(local_only=True))
    assert nora.folder.is_relative_to(home)
    assert (nora.bundled / "persona.toml").read_bytes() == shipped
    again = open_persona("nora")
    assert again.profile.local_only and again.text(again.catalog.documents[0])


def test_a_persona_made_elsewhere_is_listed_and_opens_by_its_folders_name(make_persona):
    persona = make_persona(letter("1943", "One."), folder="grandmother")
    assert persona.reference in persona_references()
    assert open_persona("grandmother").folder == persona.folder
    with pytest.raises(InputError, match="Choose one of nora"):
        open_persona("grandfather")
