"""An import that has been read and not yet written, as a catalog that can be changed."""

from dataclasses import replace
from pathlib import Path

from companion_tui.archive.catalog import Catalog, Document, Source, SourceFile
from companion_tui.base.file_names import safe_name
from companion_tui.base.files import write_atomic
from companion_tui.base.home import cache_dir
from companion_tui.base.text import digest
from companion_tui.persona.editing.editor import EditableCatalog
from companion_tui.persona.importing.groups import letter_name
from companion_tui.persona.importing.merge import link
from companion_tui.persona.importing.plan import ImportPlan, PlannedSource
from companion_tui.persona.profile import Profile


class Draft(EditableCatalog):
    def __init__(self, profile: Profile, plan: ImportPlan) -> None:
        super().__init__()
        self._profile, self._plan = profile, plan
        self._planned = {f"file-{number}": each for number, each in enumerate(plan.sources)}
        self._items = {
            sha256: item
            for each in plan.sources
            for sha256, item in zip(each.hashes, each.items, strict=True)
        }
        self._texts: dict[str, str] = {}  # retyped, by hash
        self._move(
            Catalog(),
            Catalog(
                sources=[_source(key, each) for key, each in self._planned.items()],
                documents=[
                    document.but(id=f"{key}-{number}", source=key)
                    for key, each in self._planned.items()
                    for number, document in enumerate(each.documents)
                ],
            ),
        )
        self._originals: dict[str, str] = {}  # the names that translations gave, by id
        self._link_translations()

    def _link_translations(self) -> None:
        by_name: dict[str, list[Document]] = {}
        for document in self.catalog.documents:
            if document.role != "editorial" and not document.translation_of:
                by_name.setdefault(letter_name(self.source(document).name), []).append(document)
        for document in self.catalog.documents:
            originals = by_name.get(letter_name(document.translation_of), [])
            if document.translation_of and len(originals) == 1:
                self._originals[originals[0].id] = document.translation_of
                link(document, self.text(document), originals[0])

    @property
    def catalog(self) -> Catalog:
        return self._catalog

    @property
    def profile(self) -> Profile:
        return self._profile

    def source(self, document: Document) -> Source:
        return self._sources[document.source]

    def source_text(self, document: Document) -> str:
        extract = self._planned[document.source].extract
        return self._texts.get(self.source(document).text_sha256, extract.text if extract else "")

    def originals(self, document: Document) -> list[Path]:
        """Paths to copies of the document's original files, which may be inside a ZIP."""
        paths = []
        for original in self.source(document).originals:
            item = self._items[original.sha256]
            paths.append(cache_dir() / "viewing" / original.sha256[:12] / safe_name(item.name))
            write_atomic(paths[-1], item.read())
        return paths

    def with_text(self, source: Source, text: str) -> Source:
        self._texts[digest(text)] = text
        return source.but(text_sha256=digest(text))

    def _move(self, before: Catalog, after: Catalog) -> None:
        self._catalog, self._sources = after, {source.id: source for source in after.sources}

    def _move_profile(self, before: Profile, after: Profile) -> None:
        self._profile = after

    def plan(self) -> ImportPlan:
        """The plan with every change made to it."""
        documents: dict[str, list[Document]] = {key: [] for key in self._sources}
        for document in self.catalog.documents:
            original = self._originals.get(document.translation_of, document.translation_of)
            documents[document.source].append(document.but(translation_of=original))
        sources = []
        for key, source in self._sources.items():
            planned, hashes = self._planned[key], [each.sha256 for each in source.originals]
            extract = planned.extract
            if extract and source.text_sha256:
                extract = replace(extract, text=self._texts[source.text_sha256], encoding="")
                extract.remarks = []  # they were about the text that has been replaced
                extract.pages, extract.page_numbers = source.pages, source.page_numbers
            items = [self._items[sha256] for sha256 in hashes]
            sources.append(
                PlannedSource(items, hashes, planned.name, extract, documents[key], source.citation)
            )
        return replace(self._plan, sources=sources)


def _source(key: str, planned: PlannedSource) -> Source:
    first, *others = (
        SourceFile(file=item.name, sha256=sha256)
        for item, sha256 in zip(planned.items, planned.hashes, strict=True)
    )
    source = Source(id=key, name=first.file, file=first.file, sha256=first.sha256)
    if planned.extract:
        source.pages, source.page_numbers = planned.extract.pages, planned.extract.page_numbers
    return source.but(attachments=others, citation=planned.citation)
