"""A persona as one file: a ZIP of its own files, with a manifest."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from companion_tui.archive import limits
from companion_tui.archive.catalog import Catalog, Document, Source
from companion_tui.archive.readers.formats import PACK_SUFFIX
from companion_tui.archive.texts import kept_spans
from companion_tui.audit import rules
from companion_tui.base import toml_text
from companion_tui.base.errors import InputError
from companion_tui.base.files import draft_beside, explained, read_bytes, rename
from companion_tui.base.progress import Progress, no_progress
from companion_tui.base.records import Record, to_table
from companion_tui.base.stored import FORMAT, parse
from companion_tui.base.text import count, digest, one_line, slug
from companion_tui.encounter.transcript import DocumentReceipt, Transcript
from companion_tui.export.names import public_names, publicly_signed
from companion_tui.persona import earlier_texts
from companion_tui.persona.people import corrections
from companion_tui.persona.people.editing import for_sharing
from companion_tui.persona.persona import Persona
from companion_tui.version import __version__

MANIFEST = "pack.toml"
_SHA256 = re.compile(rb"[0-9a-f]{64}")
_SETTINGS = ("persona.toml", "prompt.md", "lexicon.toml", earlier_texts.BOUNDS_FILE)
_DRAWN_FROM_DOCUMENTS = ("spec", "studies", "gold")


class Manifest(Record, kw_only=True):
    format: int = FORMAT
    name: str
    folder: str  # what to call it on arrival
    id: str = ""  # the same for the same contents
    version: str = ""


@dataclass
class Packed:
    path: Path
    documents: int = 0
    encounters: int = 0
    remarks: list[str] = field(default_factory=list)

    def summary(self) -> str:
        return f"{count(self.documents, 'document')} and {count(self.encounters, 'encounter')}"


def usual_name(persona: Persona) -> str:
    return (slug(persona.folder.name) or "persona") + PACK_SUFFIX


def private_documents(persona: Persona) -> list[Document]:
    ids = {document.id for document in persona.catalog.documents if document.private}
    return [d for d in persona.catalog.documents if d.id in ids or d.translation_of in ids]


def privacy_warning(persona: Persona) -> str:
    private = private_documents(persona)
    if not private:
        return ""
    listed = "; ".join(one_line(d.label, 80) for d in private[:5]) + "; …" * (len(private) > 5)
    return f"{persona.name} has {count(len(private), 'private document')}: {listed}."


def pack(
    persona: Persona, path: Path, *, with_private: bool, progress: Progress = no_progress
) -> Packed:
    """Write the persona's own files to a ZIP: never the bin, consent, keys or caches."""
    path = path / usual_name(persona) if path.is_dir() else path
    if path.exists() and path.suffix.lower() != PACK_SUFFIX:
        raise InputError(
            f"{path} is another kind of file.", f"Choose a name ending in {PACK_SUFFIX}."
        )
    packed = Packed(path)
    hidden = set() if with_private else {document.id for document in private_documents(persona)}
    members: dict[str, bytes | Path] = {}
    catalog = _catalog_without(persona, hidden, members) if hidden else persona.catalog
    members["catalog.toml"] = _rendered(catalog)
    names = [name for name in _SETTINGS if persona.path_to_read(name).exists()]
    names += [file for source in catalog.sources for file in source.files if file not in members]
    drawn = [name for folder in _DRAWN_FROM_DOCUMENTS for name in _under(persona, folder)]
    members |= {name: persona.path_to_read(name) for name in names + drawn * (not hidden)}
    if signed := _rules_publicly_signed(persona):
        members[rules.FILE] = signed
    if persona.path_to_read(corrections.FILE).exists():
        whole = corrections.load_corrections(persona)
        shared = whole if with_private else for_sharing(persona, hidden)
        is_whole = shared == whole
        members[corrections.FILE] = (
            persona.path_to_read(corrections.FILE) if is_whole else _rendered(shared)
        )
        packed.remarks += [] if is_whole else ["Left out: the private part of the who's who."]
    encounters = [name for name in _under(persona, "encounters") if name.endswith(".toml")]
    earlier = {Path(name).stem.encode(): name for name in _under(persona, earlier_texts.FOLDER)}
    for name in encounters:
        if content := _packed_transcript(persona, persona.path_to_read(name), hidden, with_private):
            members[name] = content
            packed.encounters += 1
            # Only those that it cites: the others may be of documents that were removed on purpose.
            cited = (earlier.get(sha256) for sha256 in _SHA256.findall(content))
            members |= {file: persona.path_to_read(file) for file in cited if file}
    packed.documents = len(catalog.documents)
    left_out = [count(len(hidden), "private document")] * bool(hidden)
    if kept_back := len(encounters) - packed.encounters:
        left_out.append(f"{count(kept_back, 'encounter')} that may draw on something private")
    if hidden and drawn:
        left_out.append("the specification and studies, which may quote them")
    packed.remarks += [f"Left out: {'; '.join(left_out)}."] if left_out else []
    if pinned := sum(not source.file for source in catalog.sources):
        packed.remarks.append(f"{count(pinned, 'pinned download')} will be fetched on opening.")
    if persona.profile.local_only:
        packed.remarks.append(f"{persona.name} is local-only, and will be so where it is unpacked.")
    _write(persona, path, members, progress)
    return packed


def _rules_publicly_signed(persona: Persona) -> bytes:
    """Nothing if the file holds no login name, and can go as it is."""
    if not (path := persona.path_to_read(rules.FILE)).exists():
        return b""
    kept, public = parse(rules.Rules, read_bytes(path), path), public_names()
    signed = kept.but(rules=[rule.but(by=public(rule.by)) for rule in kept.rules])
    return b"" if signed == kept else _rendered(signed)


def _rendered(record: Record) -> bytes:
    return toml_text.render(to_table(record)).encode("utf-8", "replace")


def _under(persona: Persona, folder: str) -> Iterator[str]:
    for root in filter(None, (persona.bundled, persona.folder)):
        for path in sorted((root / folder).rglob("*")):
            steps = path.relative_to(root).parts
            is_hidden = any(step.startswith(".") for step in steps)  # the bin, locks and drafts
            if path.is_file() and not path.is_symlink() and not is_hidden:
                yield "/".join(steps)


def _catalog_without(
    persona: Persona, hidden: set[str], members: dict[str, bytes | Path]
) -> Catalog:
    """The catalog less the hidden documents. A file that holds one is packed with it blanked."""
    catalog = persona.catalog
    documents = [document for document in catalog.documents if document.id not in hidden]
    tainted = {document.source for document in catalog.documents if document.id in hidden}
    needed, sources = {document.source for document in documents}, []
    for source in (source for source in catalog.sources if source.id in needed):
        if source.id in tainted and source.files:
            content = _blanked(persona, source, hidden).encode()
            file = f"documents/extracts-{digest(content)[:12]}.txt"
            members[file] = content
            source = source.but(file=file, sha256=digest(content), encoding="utf-8", url="")
            source = source.but(name=f"{source.name}.txt", text_file="", text_sha256="")
            source.attachments = []
        sources.append(source)
    return catalog.but(sources=sources, documents=documents)


def _blanked(persona: Persona, source: Source, hidden: set[str]) -> str:
    """The source's text with only the shared documents left. Spaces keep the offsets true."""
    text = persona.texts.source_text(source.id)
    letters = [" "] * len(text)
    own = [document for document in persona.catalog.documents if document.source == source.id]
    for document in sorted(own, key=lambda document: document.id in hidden):
        for start, end in kept_spans(document):
            letters[start:end] = " " * (end - start) if document.id in hidden else text[start:end]
    return "".join(letters)


def _packed_transcript(persona: Persona, path: Path, hidden: set[str], with_private: bool) -> bytes:
    """The transcript's bytes for the pack, or none if it is private and must be left out."""
    content = read_bytes(path)
    try:
        transcript = parse(Transcript, content, path)
    except InputError:
        return b"" if hidden else content
    is_private = (
        any(turn.private for turn in transcript.turns)
        or any(attachment.private for attachment in transcript.attachments)
        or any(receipt.private or receipt.id in hidden for receipt in transcript.documents)
        # A document that has been joined or split since may now be part of a private one.
        or (hidden and any(_has_changed(persona, r) for r in transcript.documents))
    )
    if is_private and not with_private:
        return b""
    public, turns = public_names(), transcript.turns
    transcript.turns = [publicly_signed(turn, public) for turn in turns]
    if transcript.persona.reference == persona.reference:
        transcript.persona.reference = "../"
    elif transcript.turns == turns:
        return content
    return _rendered(transcript)


def _has_changed(persona: Persona, receipt: DocumentReceipt) -> bool:
    document = persona.document(receipt.id)
    return document is None or digest(persona.text(document)) != receipt.sha256


def _write(
    persona: Persona, path: Path, members: dict[str, bytes | Path], progress: Progress
) -> None:
    limits.check(len(members) + 1, limits.ARCHIVE_MEMBERS, "files")
    draft, hashes, size = draft_beside(path), [], 0
    with explained("save", path):
        try:
            with zipfile.ZipFile(draft, "x") as archive:
                for index, (name, member) in enumerate(members.items()):
                    progress(f"Packing {persona.name}", index, len(members))
                    content = member if isinstance(member, bytes) else read_bytes(member)
                    limits.check(size := size + len(content), limits.ARCHIVE_BYTES, "bytes")
                    hashes.append(name + digest(content))
                    # A large file that shrinks well would look like a ZIP bomb on arrival.
                    is_small = len(content) < limits.ARCHIVE_FREE_BYTES
                    method = zipfile.ZIP_DEFLATED if is_small else zipfile.ZIP_STORED
                    archive.writestr(name, content, method)
                manifest = Manifest(
                    name=persona.name,
                    folder=persona.folder.name,
                    id=digest("".join(hashes)),
                    version=__version__,
                )
                archive.writestr(MANIFEST, _rendered(manifest))
            rename(draft, path)
        finally:
            draft.unlink(missing_ok=True)
