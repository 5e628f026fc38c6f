"""What the walk knows about the section that it is in."""

from dataclasses import dataclass

from companion_tui.archive.splitting import cues
from companion_tui.archive.splitting.layout import Layout
from companion_tui.archive.splitting.names import words_of
from companion_tui.archive.splitting.sections import Section
from companion_tui.dates.vocabulary import fold
from companion_tui.dates.written import WrittenDate


@dataclass
class Within:
    """What kind of section is open, worked out once."""

    letter: bool = False
    diary: bool = False
    chapter: bool = False
    apparatus: bool = False
    listing: bool = False
    latest: WrittenDate | None = None

    @classmethod
    def of(cls, section: Section, layout: Layout) -> "Within":
        kinds = {piece.kind for piece in section.head}
        titles = " ".join(piece.plain for piece in section.head if piece.kind == "title")
        is_paper = any(fold(word) in cues.GENRES - cues.DIARIES for word in words_of(titles))
        is_numbered = section.is_numbered and section.has_dateline and not layout.is_diary
        is_letter = section.is_letter or "address" in kinds or is_numbered
        is_entry = section.has_dateline or any(p.kind == "entry" for p in section.body[:1])
        return cls(
            letter=is_letter,
            diary=not is_letter and not is_paper and (is_entry or "marker" in kinds),
            chapter=section.is_chapter,
            apparatus=section.is_apparatus,
            listing=section.is_apparatus
            and any(cues.LISTING.search(p.plain) for p in section.head),
            latest=next((piece.date for piece in reversed(section.opening) if piece.date), None),
        )
