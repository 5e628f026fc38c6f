"""Layouts that editions and letter books really use. The sentences are written for these tests."""

import pytest

from companion_tui.archive.splitting.proposal import Hints
from companion_tui.archive.splitting.splitter import propose
from companion_tui.dates.historical import HistoricalDate

RAIN = "I have been kept in all week by the rain, and have done nothing but mend and read."
ROAD = "We took the upper road on account of the floods, and I was glad of my thick coat."
NORA = Hints("Nora Whitlock", ["Nora"], HistoricalDate("1917"), HistoricalDate("1994"))


def kept(text, proposal):
    words, position = "", proposal.start
    for start, end in proposal.cuts:
        words, position = words + text[position:start], end
    return words + text[position : proposal.end]


def documents(text, hints=NORA, **options):
    return [p for p in propose(text, hints, **options) if p.role != "editorial"]


def dates(text, hints=NORA, **options):
    return [str(p.date) for p in documents(text, hints, **options)]


def letter(dateline, to="Edith", by="Nora", body=RAIN):
    return f"{dateline}\n\nDear {to},\n\n{body}\n\nYours ever,\n{by}\n\n"


@pytest.mark.parametrize("line_break", ["\n\n", "\n"])
def test_a_letter_book_splits_at_each_dateline(line_break):
    text = letter("Todmorden, 3 May 1941") + letter("Leeds\n9th June 1941") + letter("2.7.41")
    text = text.replace("\n\n", line_break)
    assert dates(text) == ["1941-05-03", "1941-06-09", "1941-07-02"]
    assert [text[p.start :][:5] for p in documents(text)] == ["Todmo", "Leeds", "2.7.4"]


def test_dates_at_the_foot_stay_with_the_letter_above():
    text = "".join(
        f"Dear Edith,\n\n{RAIN}\n\nYours ever,\nNora\n\n{day} May 1941\n\n" for day in (3, 9)
    )
    assert dates(text) == ["1941-05-03", "1941-05-09"]


def test_a_diary_carries_month_and_year_over_the_new_year():
    entries = ["Dec. 30th (Lord's day).", "31st.", "1st.", "Tuesday, 3rd.--", "_Feb. 2._--"]
    text = "DECEMBER 1660\n\n" + "".join(f"{entry} {ROAD}\n\n" for entry in entries)
    assert dates(text, Hints("Samuel Pepys")) == [
        "1660-12-30", "1660-12-31", "1661-01-01", "1661-01-03", "1661-02-02",
    ]  # fmt: skip


def test_a_dual_year_heading_means_the_later_year():
    text = f"JANUARY 1659-1660\n\n{RAIN}\n\nJan. 1st. {ROAD}\n\n2nd. {ROAD}\n\n"
    text += f"FEBRUARY 1659-1660\n\n1st. {ROAD}\n"
    assert dates(text, Hints("Samuel Pepys")) == [
        "1660-01",
        "1660-01-01",
        "1660-01-02",
        "1660-02-01",
    ]


@pytest.mark.parametrize("form", ["{}\n\n{}", "## {}\n\n{}", "{}\n{}", "{}: {}", "**{}**\n\n{}"])
def test_a_diary_splits_however_its_dates_are_set(form):
    days = ["Monday, 29 December 1941", "31 December", "2 January", "January 5th"]
    bodies = [RAIN, "Snow.", ROAD, RAIN]
    text = "My diary\n\n" + "\n\n".join(map(form.format, days, bodies))
    assert dates(text) == ["1941-12-29", "1941-12-31", "1942-01-02", "1942-01-05"]


def test_german_letters_with_numbers_and_addressees():
    body = "Ich habe die ganze Woche im Hause gesessen, und es regnet noch immer."
    text = "Vorwort.\n\nDiese Briefe sind hier zum ersten Mal nach der Handschrift gedruckt.\n\n"
    for heading, dateline in [
        ("1. An Schiller.", "Weimar, den 24. Juni 1794."),
        ("2. An denselben.", "Jena, d. 3ten Octbr. 94."),
        ("3. Schiller an Goethe.", "Jena, am 1. März 1795"),
    ]:
        text += f"{heading}\n\n{dateline}\n\n{body}\n\n"
    found = documents(text, Hints("Johann Wolfgang von Goethe"))
    assert [(str(p.date), p.role, p.title) for p in found] == [
        ("1794-06-24", "primary", "To Schiller"),
        ("1794-10-03", "primary", "To Schiller"),
        ("1795-03-01", "received", "From Schiller"),
    ]


def test_french_and_spanish_letters():
    french = "".join(
        f"{number}\n\nA MADAME DUPIN, A PARIS\n\nNohant, {day} 1830.\n\nMa chère maman,\n\n"
        "Je suis restée toute la semaine à la maison, et il pleut encore.\n\n"
        for number, day in [("I", "1er février"), ("II", "le 12 août")]
    )
    assert dates(french, Hints("George Sand")) == ["1830-02-01", "1830-08-12"]
    spanish = "".join(
        f"Carta a Santander\n\nLima, a {day} de 1825\n\nMi querido general:\n\n"
        "He pasado toda la semana en casa, y sigue lloviendo sin parar.\n\n"
        for day in ["6 de enero", "9 de febrero"]
    )
    found = documents(spanish, Hints("Simón Bolívar"))
    assert [(str(p.date), p.recipient) for p in found] == [
        ("1825-01-06", "Santander"),
        ("1825-02-09", "Santander"),
    ]


def test_an_editors_commentary_and_topic_titles_do_not_reach_the_text():
    comment = (
        "     She would never see him again, as it proved, for the\n     squadron left in May."
    )
    text = "PREFACE\n\nShe lived to see the Wall come down, and these are her letters.\n\n\n\n\n"
    for topic, day in [("HER BROTHER'S LAST LEAVE", "3 May 1941"), ("A FALSE HOPE", "9 May 1941")]:
        body = f"{RAIN}[1] Wilf [killed in 1944] is well [sic]."
        text += f"{topic}\n\nTO EDITH HARTLEY.\n\n{letter(day, body=body)}{comment}\n\n"
        text += "[1] The mill closed in 1958.\n\n\n\n\n"
    found = documents(text)
    assert [text[p.start :][:7] for p in found] == ["HER BRO", "A FALSE"]
    for proposal in found:
        assert proposal.title == "To Edith Hartley"
        assert (
            kept(text, proposal).strip()
            == letter(proposal.date_wording, body=f"{RAIN} Wilf is well [sic].").strip()
        )


def test_a_table_of_contents_holds_no_documents():
    text = "CONTENTS\n\nTo Edith, 3 May 1941\n\nTo Edith, 9 May 1941\n\nTo Wilf, 2 June 1941\n\n"
    text += "".join(f"TO EDITH\n\n{letter(day)}" for day in ["3 May 1941", "9 May 1941"])
    assert dates(text) == ["1941-05-03", "1941-05-09"]


@pytest.mark.parametrize(
    "later", ["9th May\n\n", "9 May 1941\n\n", "May 9th.--", "Friday.--", "P.S. 9th May. "]
)
def test_a_letter_written_over_days_is_one_document_known_at_its_last(later):
    text = letter("3 May 1941", body=f"{RAIN}\n\n{later}{ROAD}")
    assert dates(text) == ["1941-05-03/1941-05-09"]


def test_dates_that_a_letter_mentions_do_not_date_it():
    body = f"Yours of 2 April 1941 came late.\n\nOn 4 June 1942 we mean to move.\n\n1st. {RAIN}"
    assert dates(letter("3 May 1941", body=body)) == ["1941-05-03"]
    assert dates(letter("Tenter Row", body=body)) == ["None"]


def test_an_ordinary_letter_keeps_every_character():
    text = letter("3 May 1941", body="We sail [i] Monday [sic], price 3[/ each [b [or so].")
    (proposal,) = propose(text, NORA)
    assert kept(text, proposal) == text


@pytest.mark.parametrize("heading", ["CHAPTER {}. Summer 193{}", "# Part {}: 193{}", "{}\n\n193{}"])
def test_a_memoir_is_one_undated_document(heading):
    quoted = f"She wrote:\n\n{letter('3 May 1931', to='Nora', by='Edith')}"
    text = "".join(f"{heading.format('I' * n, n)}\n\n{RAIN}\n\n{ROAD}\n\n" for n in (1, 2, 3))
    assert dates(text) == dates(text + quoted + ROAD) == ["None"]


def test_without_splitting_a_volume_is_not_known_before_its_last_letter():
    text = letter("3 May 1941") + letter("9 June 1943") + letter("2 July 1950")
    assert dates(text, split=False) == ["1941-05-03/1950-07-02"]


@pytest.mark.parametrize(
    ("name", "dateline", "expected"),
    [
        ("1943-05-02-to-edith.txt", "Tenter Row", "1943-05-02"),
        ("Letter 3 May 1943.docx", "Tenter Row", "1943-05-03"),
        ("edith_19430502.pdf", "Tenter Row", "1943-05-02"),
        ("1943-05 edith.txt", "Tenter Row", "1943-05"),
        ("about-1943.txt", "Tenter Row", "1943~"),
        ("1943 edith.txt", "3 May", "1943-05-03"),
        ("1943.txt", "3 May 1950", "1950-05-03"),
        ("IMG_1943.jpg", "Tenter Row", "None"),
        ("letter-12.txt", "3 May", "None"),
    ],
)
def test_a_file_name_dates_only_what_the_text_leaves_open(name, dateline, expected):
    assert dates(letter(dateline), Hints("Nora Whitlock", file_name=name)) == [expected]


def _with_odd_one(odd):
    days = ["1 May 1941", "2 May 1941", "3 May 1941", odd, "20 May 1941", "21 May 1941"]
    return documents("".join(map(letter, days)))[3]


@pytest.mark.parametrize(
    ("printed", "date"),
    [
        ("9 May 1914", "1941-05-09"),
        ("9 May 1940", "1941-05-09"),
        ("9 May 1961", "1941-05-09"),
        ("9 May 1942", "1942-05-09"),  # moving it back on one sign could let the future in
        ("9 March 1941", "1941-03-09"),
        ("32 May 1941", "1941-05"),
        ("Tenter Row", "1941"),
    ],
)
def test_a_doubtful_date_is_queried_and_made_safe(printed, date):
    proposal = _with_odd_one(printed)
    assert str(proposal.date) == date
    assert proposal.queries


def test_a_date_outside_the_life_is_queried_and_never_admitted_early():
    (early,), (late,) = documents(letter("3 May 1841")), documents(letter("3 May 1999"))
    assert early.date is None
    assert "before the birth" in early.queries[0]
    assert "after the death" in late.queries[0]


def test_the_order_of_day_and_month_is_learnt_from_the_file_or_asked():
    (alone,) = documents(letter("3/4/41"))
    assert str(alone.date) == "1941-03-04/1941-04-03"
    assert "Which order" in alone.queries[0]
    assert dates(letter("3/4/41") + letter("25/4/41"))[0] == "1941-04-03"
    assert dates(letter("3/4/41") + letter("4/25/41"))[0] == "1941-03-04"


def test_a_letter_with_no_year_before_a_long_silence_is_widened():
    found = dates(letter("3 May 1941") + letter("9 June") + letter("2 July 1945"))
    assert found[1] == "1941-06-09/1945-07-02"


@pytest.mark.parametrize(
    ("to", "by", "role", "writer"),
    [
        ("Edith", "Nora", "primary", "Nora Whitlock"),
        ("Jean", "Mother", "primary", "Nora Whitlock"),
        ("Edith", "N. W.", "primary", "Nora Whitlock"),
        ("Nora", "Wilf", "received", "Wilf"),
        ("Nora", "May", "received", "May"),
        ("Mrs Whitlock", "Matthias", "received", "Matthias"),
        ("Edith", "Wilf", "context", "Wilf"),
        ("Edith", "Arthur Whitlock", "context", "Arthur Whitlock"),
    ],
)
def test_greeting_and_signature_say_whose_words_they_are(to, by, role, writer):
    (proposal,) = documents(letter("3 May 1941", to=to, by=by))
    assert (proposal.role, proposal.writer) == (role, writer)
    assert bool(proposal.hold) == (role == "context")


def test_headings_say_whose_words_they_are():
    headings = [
        "HAMILTON TO JAY.",
        "JAY TO HAMILTON.",
        "JAY TO MADISON.",
        "JAY TO LEE AND HAMILTON.",
    ]
    text = "".join(f"{heading}\n\nMay 3, 1780.\n\nSir:\n\n{RAIN}\n\n" for heading in headings)
    roles = [p.role for p in documents(text, Hints("Alexander Hamilton"))]
    assert roles == ["primary", "received", "context", "received"]


def test_an_unsigned_letter_to_the_persona_is_not_credited_to_them():
    (proposal,) = documents(f"3 May 1941\n\nDear Nora,\n\n{RAIN}\n")
    assert (proposal.role, proposal.writer, proposal.title) == ("received", "", "A letter received")


def test_a_bare_weekday_is_widened_when_more_than_one_week_would_fit():
    days = ["1 May 1941", "2 May", "Monday", "21 May", "22 May", "Saturday", "26 May"]
    found = dates("".join(f"{day}.--{RAIN}\n\n" for day in days))
    assert (found[2], found[5]) == ("1941-05-05/1941-05-19", "1941-05-24")


def test_a_numbered_list_in_a_letter_is_not_a_run_of_days():
    body = "\n\n".join(f"{number}. {RAIN}" for number in range(1, 7))
    assert dates(letter("3 May 1941", body=f"{ROAD}\n\n{body}")) == ["1941-05-03"]


def test_a_date_broken_by_the_margin_is_read_whole():
    dateline = "TO EDITH HARTLEY. FOURTEEN TENTER ROW, TODMORDEN, YORKS., NOV.\n26, 1941"
    assert dates(letter(dateline)) == ["1941-11-26"]


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("# Granny's last letter before the LATER flood", ""),
        ("Her last letter before the LATER flood", ""),
        ("Transcribed by LATER hands, 12 March 2019", ""),
        ("", "Note: Granny told me in 1985 about the LATER flood."),
        ("", "Translated by her niece, March 2019. The LATER flood was in 1944."),
        ("", "Übersetzt von LATER, 3. Mai 2019"),
    ],
)
def test_what_a_transcriber_adds_to_a_letter_is_cut_and_does_not_date_it(above, below):
    text = f"{above}\n\n{letter('7 June 1940')}{below}\n"
    (proposal,) = propose(text, NORA)
    assert str(proposal.date) == "1940-06-07"
    assert "LATER" not in kept(text, proposal) + proposal.title
    assert letter("7 June 1940").strip() in kept(text, proposal)


def test_an_unsigned_letter_that_speaks_of_the_persona_is_queried():
    (proposal,) = propose(f"3 May 1941\n\nDear Wilf,\n\nNora must not hear of it. {RAIN}\n", NORA)
    assert "Whose is it?" in proposal.queries[0]


@pytest.mark.parametrize(
    ("opening", "added", "date"),
    [
        ("October the 5 1962 Dear Sister", "", "1962-10-05"),
        ("Liebe Tante!   Köln, 4. Febr. 1943\n\n", "", "1943-02-04"),
        ("Versailles 8/1 71\n\nTheure Mutter!\n\n", "", "1971-01-08"),
        ("Sevilla a 20 de Julio de 1.936\n\nQuerida madre:\n\n", "", "1936-07-20"),
        ("7 Sept. 1940\n\nDear Edith,\n\n", "Continued Tuesday 10th.", "1940-09-07/1940-09-10"),
        ("Lima, 15 de marzo del 58\n\nQuerida Ana:\n\n", "Día 17.", "1958-03-15/1958-03-17"),
        ("3 May 1941\n\nDear Edith,\n\n", "Next day.", "1941-05-03/1941-05-04"),
        ("13. II. 1944\n\nLiebe Anna!\n\n", "14.2.", "1944-02-13/1944-02-14"),
        ("Y.M.C.A.\nNov. 11th\n1948\n\nDear Edith,\n\n", "", "1948-11-11"),
        (
            "Our ref: 12/4/66\n\n21 May 1967\n\nDear Sir,\n\nRe: yours of 1 May 1967\n\n",
            "",
            "1967-05-21",
        ),
        ("Saturday\n\nDear Edith,\n\n", "[Postmark: 3 May 1941]", "1941-05-03"),
        ("17 April 1961\n\nDear Edith,\n\n", "\n\nMay", "1961-04-17"),
    ],
)
def test_a_lone_letter_is_dated_however_it_opens_or_goes_on(opening, added, date):
    rest = f"{added} {ROAD}" if added.endswith(".") else added
    assert dates(f"{opening} {RAIN}\n\n{rest}\n") == [date]


def test_the_other_files_give_a_lone_letter_its_century():
    assert dates(letter("12.3.17"), Hints("Nora Whitlock", near=1916)) == ["1917-03-12"]


def test_a_title_page_does_not_date_a_diary():
    front = f"A DIARY\n\nLONDON\n1993\n\n\n\nPREFACE\n\n{ROAD}\n\n\n\n"
    days = "".join(f"{day}.--{RAIN}\n\n" for day in ("Dec. 30", "Jan. 1, 1941", "Jan. 2"))
    assert dates(front + days) == ["1940-12-30", "1941-01-01", "1941-01-02"]


def test_a_letter_in_french_puts_the_day_first():
    text = "Alger, 1/8/1962\n\nChère Edith,\n\nJe suis restée toute la semaine à la maison.\n"
    assert dates(text) == ["1962-08-01"]


def test_an_entry_run_into_the_one_before_widens_it():
    text = f"May 1, 1941.--{RAIN} May 9, 1941.--{ROAD}\n\nMay 12.--{RAIN}\n\nMay 13.--{ROAD}\n"
    assert dates(text) == ["1941-05-01/1941-05-09", "1941-05-12", "1941-05-13"]


def test_letters_in_single_quotation_marks_are_split():
    form = "'TO EDITH.\n\n'DEAR EDITH,\n\n'{}\n\n'Yours ever,\n\n'NORA.'\n\n'May {}, 1941.'\n\n"
    text = "".join(form.format(RAIN, day) for day in (1, 2, 3))
    assert dates(text) == ["1941-05-01", "1941-05-02", "1941-05-03"]


def test_a_note_headed_by_a_year_alone_is_dated():
    assert dates("1941\n\nYours,\nNora\n") == ["1941"]
