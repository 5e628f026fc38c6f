import pytest

from companion_tui.dates.historical import HistoricalDate
from companion_tui.persona.importing.importer import import_paths
from companion_tui.persona.importing.plan import ImportOptions


class Desk:
    """Nora, 1915 to 1990, and a box of files to bring in to her."""

    def __init__(self, persona, box):
        self.persona, self.box = persona, box

    def add(self, files, **options):
        """Write the files and import those alone. Returns every document, by its file's name."""
        for name, content in files.items():
            (self.box / name).parent.mkdir(parents=True, exist_ok=True)
            (self.box / name).write_bytes(content.encode() if isinstance(content, str) else content)
        paths = [self.box / name for name in files]
        self.report = import_paths(self.persona, paths, ImportOptions(**{"ocr": False} | options))
        sources = self.persona.texts.sources
        return {sources[d.source].name: d for d in self.persona.catalog.documents}

    def one(self, name, content, **options):
        return self.add({name: content}, **options)[name]

    @property
    def remarks(self):
        return " ".join(remark for outcome in self.report.outcomes for remark in outcome.remarks)

    def kept_with(self, document):
        source = self.persona.texts.sources[document.source]
        return [each.file.removeprefix("documents/") for each in source.attachments]


@pytest.fixture
def desk(make_persona, tmp_path):
    life = {"born": HistoricalDate("1915"), "died": HistoricalDate("1990")}
    persona = make_persona(name="Eleanor Whitlock", aliases=["Nora"], folder="nora", **life)
    return Desk(persona, tmp_path / "papers")
