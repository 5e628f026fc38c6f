"""Small personas, built without the importer."""

from companion_tui.archive.catalog import Catalog, Document, Source
from companion_tui.base.text import clean, digest
from companion_tui.dates.historical import HistoricalDate
from companion_tui.persona.profile import Profile
from companion_tui.persona.registry import create_persona


def letter(date, text, **fields):
    """`date` is EDTF or None. Other `Document` fields may be given by name."""
    return {"date": HistoricalDate(date) if date else None, "text": clean(text), **fields}


def build_persona(folder, letters, name="A Writer", **profile):
    persona = create_persona(folder, Profile(name=name, **profile))
    (folder / "documents").mkdir()
    catalog = Catalog()
    for number, fields in enumerate(letters, 1):
        fields = {"id": f"letter-{number}", "title": f"Letter {number}", **fields}
        text = fields.pop("text")
        file_name = fields.pop("file_name", f"{number}.txt")
        file = f"documents/{file_name}"
        (folder / file).write_bytes(text.encode())
        catalog.sources.append(
            Source(id=str(number), name=file_name, sha256=digest(text), file=file)
        )
        catalog.documents.append(Document(source=str(number), start=0, end=len(text), **fields))
    persona.save_catalog(catalog)
    return persona
