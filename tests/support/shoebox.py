"""Small folders of papers, and personas imported from them."""

from companion_tui.dates.historical import HistoricalDate
from companion_tui.persona.importing.importer import import_new
from companion_tui.persona.profile import Profile

NORA = Profile(name="Nora Whitlock", born=HistoricalDate("1917"), died=HistoricalDate("1994"))
ROOF = "The roof held through the gale, and we lost only the hen house and two of the hens."
ORCHARD = "We have sold the orchard to the council at a shameful price, and I am not speaking."
PARKIN = "Here is the receipt for parkin, which wants a week in the tin before it is any good."


def note(date, body):
    dateline = f"Todmorden, {date}\n\n" if date else ""
    return f"{dateline}Dear Edith,\n\n{body}\n\nYour loving sister,\nNora\n"


LETTER_BOOK = "\n\n".join([note("2 March 1941", ROOF), note("9 July 1950", ORCHARD)])


def shoebox(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def imported(tmp_path, files, **options):
    from companion_tui.persona.importing.plan import ImportOptions

    box = shoebox(tmp_path / "box", files)
    return import_new(tmp_path / "gran", NORA, [box], ImportOptions(ocr=False, **options))[0]


def dates(persona):
    return [str(document.date) if document.date else None for document in persona.catalog.documents]
