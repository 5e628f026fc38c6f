"""Ship the corrections made in the app to a bundled persona: `correct_bundled.py NAME`.

The app saves them in the data folder. This copies that catalog into `personas/`, and records the
former bounds of each changed text in `earlier.toml`, for the transcripts and studies that saw it.
"""

import sys

from companion_tui.base import toml_text
from companion_tui.base.records import Record, to_table
from companion_tui.base.text import digest
from companion_tui.persona.earlier_texts import BOUNDS_FILE, Bounds, earlier_bounds
from companion_tui.persona.persona import Persona
from companion_tui.persona.registry import open_persona


def main(name: str) -> None:
    corrected = open_persona(name)
    if corrected.bundled is None:
        sys.exit(f"{name} is not a bundled persona.")
    shipped = Persona(name, corrected.bundled)
    shipped.texts.fetch()
    if corrected.catalog.sources != shipped.catalog.sources:
        sys.exit("Its sources have changed. Only cuts and descriptions can be shipped.")
    earlier = earlier_bounds(shipped)
    for old in shipped.catalog.documents:
        if (new := corrected.document(old.id)) is None:
            sys.exit(f"{old.id} is gone, and transcripts may name it. Set it aside instead.")
        if corrected.text(new) != (text := shipped.text(old)):
            bounds = Bounds(id=old.id, sha256=digest(text), start=old.start, end=old.end)
            earlier.documents.append(bounds.but(cuts=old.cuts))
            print(old.id)
    files: dict[str, Record] = {"catalog.toml": corrected.catalog, BOUNDS_FILE: earlier}
    for file, record in files.items():
        shipped.path_to_write(file).write_bytes(toml_text.render(to_table(record)).encode())


if __name__ == "__main__":
    main(sys.argv[1])
