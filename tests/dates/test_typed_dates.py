import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from companion_tui.base.errors import InputError
from companion_tui.dates.calendars import from_julian
from companion_tui.dates.day import MONTHS, Day
from companion_tui.dates.historical import HistoricalDate
from companion_tui.dates.typed import parse_anchor, parse_date, read_typed

LIFE = (HistoricalDate("1915"), HistoricalDate("1990"))
DAYS = st.integers(Day(1100, 1, 1).ordinal, Day(2025, 12, 31).ordinal).map(Day.from_ordinal)
GERMAN = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"
FRENCH = "janvier février mars avril mai juin juillet août septembre octobre novembre décembre"
SPANISH = "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"


@pytest.mark.parametrize(
    ("typed", "edtf"),
    [
        ("1 March 1848", "1848-03-01"),
        ("march 1st, 1848", "1848-03-01"),
        ("Monday, 3 May 1915", "1915-05-03"),
        ("the twenty-second day of September, A.D. 1862", "1862-09-22"),
        ("first of January, one thousand eight hundred and sixty-three", "1863-01-01"),
        ("Dec'r. 1st, 1804", "1804-12-01"),
        ("1^{st} Feb{y} 1800", "1800-02-01"),
        ("Friday morning, 3 May 1940", "1940-05-03"),
        ("Ninth Month 22, 1772", "1772-09-22"),
        ("16. Junius 1771", "1771-06-16"),
        ("3.–9. Mai 1941", "1941-05-03/1941-05-09"),
        ("1.º de Enero de 1857", "1857-01-01"),
        ("Sat 9/1/1943", "1943-01-09"),
        ("1848-3-1", "1848-03-01"),
        ("1848-03-01T10:00:00", "1848-03-01"),
        ("3/1848", "1848-03"),
        ("3.4.41", "1941-04-03"),
        ("3.IV.41", "1941-04-03"),
        ("3-Apr-41", "1941-04-03"),
        ("4/25/41", "1941-04-25"),
        ("May 3, '63", "1963-05-03"),
        ("spring 1943", "1943-21"),
        ("Herbst 1943", "1943-23"),
        ("winter 1943-44", "1943-24"),
        ("Christmas Eve 1943", "1943-12-24"),
        ("about 1943", "1943~"),
        ("c. 1943", "1943~"),
        ("um 1943", "1943~"),
        ("probably May 1943", "1943-05?"),
        ("late 1943", "1943"),
        ("the 1840s", "184X"),
        ("19th century", "18XX"),
        ("before 1850", "../1850"),
        ("1914-18", "1914/1918"),
        ("May 19-20, 1856", "1856-05-19/1856-05-20"),
        ("30 Dec 1914 - 23 Jan 1915", "1914-12-30/1915-01-23"),
        ("30 December to 2 January 1915", "1914-12-30/1915-01-02"),
        ("between 1940 and 1943", "1940/1943"),
        ("399 BC", "-0398"),
        ("15 March 44 BC", "-0043-03-15"),
        ("AD 79", "0079"),
        ("11 Feb 1731/2", "1732-02-11"),
        ("11 Feb 1731/2 O.S.", "1732-02-22"),
        ("25 October 1917 old style", "1917-11-07"),
        ("18 brumaire an VIII", "1799-11-09"),
        ("9 thermidor an II", "1794-07-27"),
        ("5th mo. 3, 1820", "1820-05-03"),
        ("3 7bre 1778", "1778-09-03"),
    ],
)
def test_dates_are_read_as_people_type_them(typed, edtf):
    assert str(parse_date(typed, LIFE)) == edtf


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("30 February 1848", "February has no such day"),
        ("1848-02-30", "February has no such day"),
        ("1848-13", "not a date in the calendar"),
        ("1850 to 1840", "not a date in the calendar"),
        ("3/4/1941", "3 April or 4 March"),
        ("3.4.41", "no century"),
        ("3 March", "has no year"),
        ("1848 or thereabouts, I think", "not a date that can be read"),
        ("", "No date"),
    ],
)
def test_an_impossible_or_ambiguous_date_is_refused_with_the_next_step(typed, cause):
    with pytest.raises(InputError, match=cause) as raised:
        parse_date(typed)
    assert raised.value.next_step.startswith("Type")


def test_an_anchor_is_the_last_possible_day():
    assert str(parse_anchor("1848")) == "1848-12-31"
    with pytest.raises(InputError, match="no last day"):
        parse_anchor("after 1848")


def test_the_stored_form_is_read_without_loading_the_reader():
    code = (
        "import sys; from companion_tui.dates.typed import parse_date; parse_date('1848-03');"
        "sys.exit('companion_tui.dates.tokens' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_julian_calendar_meets_the_gregorian_where_it_did():
    assert from_julian(1582, 10, 5) == Day(1582, 10, 15)
    assert from_julian(1752, 9, 3) == Day(1752, 9, 14)


@given(DAYS)
def test_any_day_is_read_back_in_each_language(day):
    year, month, d = day
    for wording in (
        f"{MONTHS[month - 1]} {d}, {year}",
        f"{d} {MONTHS[month - 1][:3].upper()}. {year}",
        f"den {d}. {GERMAN.split()[month - 1]} {year}",
        f"le {d} {FRENCH.split()[month - 1]} {year}",
        f"{d} de {SPANISH.split()[month - 1]} de {year}",
        f"{d}.{month}.{year}",
    ):
        assert str(parse_date(wording)) == str(day)


@given(DAYS, st.booleans())
def test_a_date_in_figures_is_never_read_as_earlier_than_it_is(day, month_first):
    first, second = (day.month, day.day) if month_first else (day.day, day.month)
    life = (HistoricalDate(f"{day.year - 30}"), HistoricalDate(f"{day.year + 40}"))
    date = read_typed(f"{first}/{second}/{day.year % 100:02}", life).date
    assert date.earliest <= day <= date.latest


@given(
    DAYS, st.sampled_from(["{y}", "{y}-{m}", "{y}-{m}-{d}~", "{y}-22", "{y}?", "../{y}", "{y}/.."])
)
def test_a_date_as_we_show_it_can_be_typed_back(day, form):
    date = HistoricalDate(form.format(y=day.year, m=f"{day.month:02}", d=f"{day.day:02}"))
    assert parse_date(date.words()) == date


SCRAPS = [
    "0",
    "1",
    "3rd",
    "29",
    "31",
    "99",
    "399",
    "1731/2",
    "1848",
    "1840s",
    "9999",
    "'63",
    "May",
    "Feb",
    "winter",
    "Easter",
    "Monday",
    "BC",
    "O.S.",
    "to",
    "-",
    "/",
    ".",
    "?",
    "~",
    "about",
    "before",
    "century",
    "3.4.41",
    "0/0/00",
    "2.XX.41",
    "1848-00-00",
    "mo.",
    "nivôse",
    "an",
    "II",
    "٣",
    "İ",
    "²",
    "[",
    "]",
]


@given(st.lists(st.sampled_from(SCRAPS), max_size=6).map(" ".join) | st.text(max_size=30))
def test_anything_typed_gives_a_date_or_says_why_not(typed):
    reading = read_typed(typed)
    assert reading.date or reading.query


def test_the_manuals_table_of_typed_dates_is_true():
    manual = (Path(__file__).parents[2] / "docs/reference/dates.md").read_text("utf-8")
    rows = manual[manual.index("| You type") :].partition("\n\n")[0].splitlines()[2:]
    assert rows
    for _, typed, stored, *_ in (row.split("|") for row in rows):
        assert {str(parse_date(text)) for text in typed.split("`")[1::2]} == {stored.strip(" `")}
