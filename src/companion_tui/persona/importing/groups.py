"""Which files make up one letter: its pages, its transcript, its translation. Names decide."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from companion_tui.archive.readers import formats
from companion_tui.archive.readers.extract import ReadOptions, few
from companion_tui.base.errors import InputError
from companion_tui.persona.importing.likeness import Transcripts
from companion_tui.persona.importing.plan import InputFile

_SIDES = {"front": 1, "recto": 1, "back": 2, "verso": 2}
_PAGE = re.compile(
    r"(.+?)[-_ .,(]+(?:(?:p|pg|page|seite|pagina)[-_ .]*([0-9]{1,3})|([0-9]{1,2}) ?of ?[0-9]{1,2}"
    r"|(front|recto|back|verso))\)?",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(.+?)[-_ (]+([0-9]{1,2})\)?")
_WHOLE_DATE = re.compile(
    r"[0-9]{4}[-_.]?[0-9]{2}[-_.]?[0-9]{2}|^[0-9]{2}[01][0-9][0-3][0-9](?![0-9])"
)
_ENVELOPE = re.compile(r"(?i)(?:(.*?)[-_ .,(]+)?(?:envelope|env|umschlag|kuvert|enveloppe)\)?")
_TRANSCRIPT = re.compile(r"(?i)[-_ .(]+transcript(?:ion)?\)?$|\.(?:jpe?g|png|tiff?|heic|pdf)$")
_TRANSLATION = re.compile(
    r"(?i)(?:(?:english )?translation|übersetzung)(?: of| von)?[-_ ]+(.+)"
    r"|(.+?)[-_ .(]+(?:(?:english|englische|german|french|spanish|en)[-_ ]+)?"
    r"(?:translation|translated|übersetzung)(?:[-_ ]+(?:(?:in)?to[-_ ])?english)?\)?"
)
_LANGUAGE = re.compile(r"(?i)(.+?)(?:\.(?:en|de|fr|es)|[-_ .(]+(?:en|english)\)?)")
_OF_A_KIND = re.compile(
    r"(?:scan|photo|foto|image|picture|bild|original|transcri|typed)\w*|te?xts?|page|alto|jpe?gs?"
    r"|xml|word"
)
PAIRED = "Paired by a likeness of name or date with"
_MOST_OPENED = 12
_TYPED = ("plain", "markdown", "docx", "odt", "rtf")


@dataclass
class Group:
    name: str  # without suffix or page number
    texts: list[InputFile] = field(default_factory=list)
    pictures: list[InputFile] = field(default_factory=list)
    translation_of: str = ""  # the name of another group
    envelopes: list[InputFile] = field(default_factory=list)
    queries: list[str] = field(default_factory=list)

    @property
    def items(self) -> list[InputFile]:
        return [*self.texts, *self.pictures, *self.envelopes]


def stem(name: str) -> str:
    suffix = formats.suffix_of(name)
    return _TRANSCRIPT.sub("", name[: -len(suffix)] if suffix in formats.SUFFIXES else name)


def letter_name(file_name: str) -> str:
    """What the files of one letter have in common."""
    return _page(stem(file_name))[0].casefold()


def envelope_of(name: str) -> str:
    """The letter's name in `card-envelope`, or nothing if this is not an envelope's name."""
    match = _ENVELOPE.fullmatch(name)
    return match[1] or name if match else ""


def _page(name: str) -> tuple[str, int]:
    if match := _PAGE.fullmatch(name):
        return match[1], _SIDES[match[4].lower()] if match[4] else int(match[2] or match[3])
    return name, 0


def _reader(item: InputFile) -> str:
    return formats.READERS.get(formats.suffix_of(item.name), "")


def is_typed(file_name: str) -> bool:
    """Whether a file of this name could be the transcript of a picture."""
    return formats.READERS.get(formats.suffix_of(file_name)) in _TYPED


def is_layout_xml(item: InputFile) -> bool:
    with suppress(InputError):
        return _reader(item) in ("tei", "layout_xml") and formats.is_layout_xml(
            item.name, item.read()
        )
    return False


def worth_seeing(originals: list[Path]) -> list[Path]:
    """A letter's pictures, if it has any, since its transcript is on the screen already."""
    return ([path for path in originals if not is_typed(path.name)] or originals)[:_MOST_OPENED]


def _is_scan(item: InputFile) -> bool:
    with suppress(InputError):
        extract = formats.read(item.name, item.read(), ReadOptions(ocr=False))
        return bool(extract.machine_read) or not extract.text.strip()
    return False


def group(
    items: Sequence[InputFile], known_names: set[str], pair_alike: bool = True
) -> list[Group]:
    """The files, grouped by letter. Translations come last, so that their originals exist."""
    transcripts = {item for item in items if is_typed(item.name) or is_layout_xml(item)}
    typed = {(item.folder, stem(item.name).casefold()) for item in transcripts}
    letters: dict[tuple[str, str], Group] = {}
    groups = []
    for item in sorted(items, key=lambda item: _letter_and_page(item, typed)[1]):
        name, page = _letter_and_page(item, typed)
        key = (item.folder, name.casefold())
        is_picture = _reader(item) == "picture" or (
            _reader(item) == "pdf" and key in typed and _is_scan(item)
        )
        letter = letters.get(key)
        is_second_copy = letter and letter.texts and not page
        if not is_picture and (item not in transcripts or is_second_copy):
            groups.append(Group(stem(item.name), [item]))
            continue
        if letter is None:
            groups.append(letter := letters.setdefault(key, Group(name)))
        (letter.pictures if is_picture else letter.texts).append(item)
    groups = _with_envelopes(groups, letters)
    if pair_alike:
        groups = _paired(groups, transcripts)
    names = known_names | {found.name.casefold() for found in groups}
    for found in groups:
        language = _LANGUAGE.fullmatch(found.name)
        if match := _TRANSLATION.fullmatch(found.name):
            found.translation_of = match[1] or match[2]
        elif language and language[1].casefold() in names:
            found.translation_of = language[1]
    return sorted(groups, key=lambda found: (bool(found.translation_of), natural(found.name)))


def _with_envelopes(groups: list[Group], letters: dict[tuple[str, str], Group]) -> list[Group]:
    kept = []
    for found in groups:
        letter = letters.get((found.items[0].folder, envelope_of(found.name).casefold()))
        if letter and letter is not found:
            letter.envelopes += found.items
        else:
            kept.append(found)
    return kept


def _paired(groups: list[Group], transcripts: set[InputFile]) -> list[Group]:
    """Give pictures without a transcript to the one without pictures whose name is most alike.

    The two may be in one folder, or in folders such as `scans` and `typed` in the same import.
    """
    alone = [found for found in groups if not found.texts]
    if not alone:
        return groups
    wanting: dict[str, list[Group]] = {}
    for found in groups:
        if found.texts and found.texts[0] in transcripts and not found.pictures:
            wanting.setdefault(found.name, []).append(found)
    names, taken = Transcripts(wanting), set()
    for pictures in sorted(alone, key=lambda found: natural(found.name)):
        unnumbered = match[1] if (match := _NUMBERED.fullmatch(pictures.name)) else pictures.name
        letters = wanting.get(names.like(pictures.name) or names.like(unnumbered), [])
        folder = pictures.pictures[0].folder
        letters = [each for each in letters if _are_near(each.texts[0].folder, folder)]
        if len(letters) == 1:
            letters[0].pictures += pictures.pictures
            letters[0].envelopes += pictures.envelopes
            listed = few([item.name for item in letters[0].pictures], 4)
            letters[0].queries = [f"{PAIRED} {listed}. Are those its pictures?"]
            taken.add(id(pictures))
    return [found for found in groups if id(found) not in taken]


def _are_near(a: str, b: str) -> bool:
    """The same folder but for words that name a kind of file: `1941 scans` and `1941/typed`."""
    first, second = (
        [word for word in re.findall(r"[^\W_]+", folder.lower()) if not _OF_A_KIND.fullmatch(word)]
        for folder in (a, b)
    )
    return first == second


def natural(name: str) -> str:
    """A key that puts `scan 9` before `scan 10`."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(8), name)


def _letter_and_page(item: InputFile, typed: set[tuple[str, str]]) -> tuple[str, int]:
    """The letter's name and the page number that a file's name gives.

    A bare number is a page only on a picture named after a transcript or a whole date.
    """
    name = stem(item.name)
    match = _NUMBERED.fullmatch(name) if _reader(item) == "picture" else None
    if match and (item.folder, name.casefold()) not in typed and not _PAGE.fullmatch(name):
        is_named = (item.folder, match[1].casefold()) in typed
        if is_named or _WHOLE_DATE.search(match[1]):
            return match[1], int(match[2])
    return _page(name)
